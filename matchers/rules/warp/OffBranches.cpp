#include "matchers/rules/warp/OffBranches.h"

#include "matchers/rules/warp/Votes.h"

using namespace llvm;

namespace cuda_migrate {

/// The text of each macro of this name, and of each function that gives a value.
ArrayRef<Span> OffBranches::bodiesOf(StringRef Name) {
  auto [Known, IsNew] = Bodies.try_emplace(Name.str());
  if (IsNew && !isKeyword(Name))
    for (const Span &Defined : Plan.definitionsOf(Name)) {
      const SourceFile &File = P.file(Defined.File);
      if (tokenBefore(File, Defined).Text == "define") {
        const auto Macro = find_if(File.macros(), [&](const MacroDefinition &Next) {
          return Next.Body.valid() && Next.Whole.contains(Defined);
        });
        if (Macro != File.macros().end())
          Known->second.push_back(Macro->Body);
      } else if (auto Parameters = callAt(File, Defined); Parameters) {
        Tokens Rest = File.tokensIn(Parameters->Close.End, UINT_MAX);
        Tokens Body = Rest.take_front(closingBracket(Rest).value_or(0) + 1);
        if (tokenBefore(File, Defined).Text != "void" &&
            any_of(Body, [](const RawToken &Token) { return Token.Text == "return"; }))
          Known->second.push_back(spanOf(File, Body));
      }
    }
  return Known->second;
}

const std::optional<Span> &OffBranches::askFor(const WarpFunction &Function) {
  auto [Entry, IsNew] = UnparsedByFunction.try_emplace(Function.Id);
  std::optional<Span> &Unparsed = Entry->second;
  if (!IsNew)
    return Unparsed;
  SetVector<StringRef> Names;
  auto Ask = [&](const SourceFile &File, const RawToken &Token) {
    Span Where = spanOf(File, Token);
    const std::vector<ParseId> &Readers = Plan.readersOf(File.path());
    if (Readers.empty() || File.inDirective(Token.Begin) ||
        any_of(Readers, [&](ParseId Id) { return P.index(Id).covers(Where); }))
      return;
    if (Assumptions Needed; !Plan.isOurs(Where, Pass::Device) ||
                            !File.assumeReached(Token.Begin, Needed) || forcesConstant(Needed))
      return;
    Plan.needParsedAsCuda(Where);
    Unparsed = Where;
  };
  auto Read = [&](const Span &Text, bool IsOwn, bool HasOthers) {
    const SourceFile &File = P.file(Text.File);
    const MacroDefinition *Macro = File.macroAround(Text.Begin);
    for (const RawToken &Token : P.tokens(Text)) {
      bool Branches =
          isBranching(Token) || is_contained({"break", "continue", "return"}, Token.Text);
      // A call, an `asm` or an assignment may write a variable that a condition reads.
      bool Writes = IsOwn && (Token.is(clang::tok::l_paren) || Token.Text.ends_with("=") ||
                              Token.Text == "++" || Token.Text == "--");
      bool IsValue = Macro && Token.isIdentifier() && !isKeyword(Token.Text) &&
                     !is_contained(Macro->Parameters, Token.Text) &&
                     (Names.contains(Token.Text) || !bodiesOf(Token.Text).empty());
      // `Divergence` distrusts a branch inside a function that is called.
      bool IsWholeFunction = HasOthers && !Macro && Token.Begin == Text.Begin;
      if (((IsOwn || Macro) && (Branches || Token.Text == "threadIdx")) || Writes || IsValue ||
          IsWholeFunction)
        Ask(File, Token);
    }
    for (const RawToken &Token : P.tokens(Text))
      if (Token.isIdentifier())
        Names.insert(Token.Text);
  };
  for (const Span &Definition : Function.Definitions)
    if (Definition.valid())
      Read(Definition, /*IsOwn=*/true, /*HasOthers=*/false);
  // The list grows by the names in each body.
  DenseSet<ParseId> Readers;
  for (const Span &Definition : Function.Definitions)
    Readers.insert_range(Plan.readersOf(Definition.File));
  auto IsInReach = [&](const Span &Body) {
    return any_of(Plan.readersOf(Body.File), [&](ParseId Id) { return Readers.contains(Id); });
  };
  for (size_t Done = 0; Done < Names.size();) {
    auto Found = to_vector(make_filter_range(bodiesOf(Names[Done++]), IsInReach));
    for (const Span &Body : Found)
      Read(Body, /*IsOwn=*/false, /*HasOthers=*/Found.size() > 1);
  }
  return Unparsed;
}

} // namespace cuda_migrate
