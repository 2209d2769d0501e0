#include "matchers/rules/symbols/LiteralEditor.h"

#include "matchers/model/Failure.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

bool isIdentifierChar(char Next) { return isAlnum(Next) || Next == '_'; }

/// Text in a macro that makes a string from a parameter: `"sim_" #field`, or `QUOTE(field)`.
struct Stringification {
  std::string Prefix, Parameter, Suffix;

  static std::optional<Stringification> read(Tokens Text, const MacroDefinition &Macro) {
    Stringification Result;
    auto TakeStrings = [&](std::string &Into) {
      for (; !Text.empty() && Text[0].isString(); Text = Text.drop_front())
        Into += Text[0].unquoted();
    };
    TakeStrings(Result.Prefix);
    if (Text.size() >= 2 && Text[0].is(tok::hash)) {
      Result.Parameter = Text[1].Text;
      Text = Text.drop_front(2);
    } else if (Text.size() >= 4 && Text[1].is(tok::l_paren) && Text[3].is(tok::r_paren) &&
               Result.Prefix.empty()) {
      Result.Parameter = Text[2].Text;
      Text = Text.drop_front(4);
    }
    TakeStrings(Result.Suffix);
    if (!Text.empty() || !is_contained(Macro.Parameters, Result.Parameter))
      return std::nullopt;
    return Result;
  }

  /// The macro text that gives `Reference` when the string would have been `Value`.
  std::optional<std::string> rewrite(StringRef Value, StringRef Reference) const {
    if (!Value.consume_front(Prefix) || !Value.consume_back(Suffix) || Value.empty())
      return std::nullopt;
    std::string Name = Prefix + Value.str() + Suffix;
    size_t At = Reference.rfind(Name);
    if (Reference.ends_with("()")) // The name, not the same letters in `_symbol`.
      At = Reference.find(Name);
    if (At == StringRef::npos)
      return std::nullopt;
    std::string Before = Reference.take_front(At + Prefix.size()).str();
    std::string After = Reference.drop_front(At + Prefix.size() + Value.size()).str();
    return Before + (!Before.empty() && isIdentifierChar(Before.back()) ? "##" : "") + Parameter +
           (!After.empty() && isIdentifierChar(After.front()) ? "##" : "") + After;
  }
};

bool mentionsAny(Tokens Text, const std::vector<std::string> &Names) {
  return any_of(Text, [&](const RawToken &Token) { return is_contained(Names, Token.Text); });
}

bool isSetByBuild(const UnitCommand &Command, StringRef Name) {
  return any_of(Command.Flags.Defines,
                [&](StringRef Define) { return Define.split('=').first == Name; });
}

} // namespace

Span placeOf(const Program &P, const Source &Literal) {
  for (const Writing &Text : Literal.Writings) {
    const MacroDefinition *Macro = P.file(Text.Where.File).macroAround(Text.Where.Begin);
    if (!Macro || !mentionsAny(P.tokens(Text.Where), Macro->Parameters))
      return Text.Where;
  }
  return Literal.Writings.empty() && Literal.Whole.valid() ? Literal.Whole
                                                           : Literal.Where.Expansion;
}

std::optional<std::string> openMacroBehind(Planner &Plan, Seen<Source> Literal) {
  const Program &P = Plan.program();
  SetVector<StringRef> Names;
  auto AddIdentifiers = [&](const Span &Text, const MacroDefinition *Around) {
    for (const RawToken &Token : P.tokens(Text))
      if (Token.isIdentifier() && !(Around && is_contained(Around->Parameters, Token.Text)))
        Names.insert(Token.Text);
  };
  for (const Writing &Text : Literal->Writings)
    AddIdentifiers(Text.Where, P.file(Text.Where.File).macroAround(Text.Where.Begin));

  std::optional<std::string> Open;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
  for (size_t Next = 0; Next < Names.size(); ++Next) {
    std::string Name = Names[Next].str();
    if (isSetByBuild(P.command(Literal.Parse), Name))
      Open = Name;
    for (const auto &File : make_second_range(P.Files))
      for (const MacroDefinition &Macro : File->macros()) {
        if (Macro.Name != Name)
          continue;
        bool Reached = Plan.needParsed(Macro.Whole);
        if (!P.index(Literal.Parse).Files.contains(File->path()))
          continue;
        AddIdentifiers(Macro.Body, &Macro);
        bool IsDefault =
            Macro.Parameters.empty() &&
            is_contained(File->conditionsAt(Macro.Whole.Begin), "!defined(" + Name + ")");
        if (!Reached || IsDefault)
          Open = Name;
      }
  }
  return Open;
}

LiteralEditor::LiteralEditor(Planner &Planning, Resolver &Known, std::vector<Use> Uses)
    : Plan(Planning), P(Planning.program()), Symbols(Known), All(std::move(Uses)) {
  for (const Use &Next : All)
    for (const Writing &Text : Next.Named.Literal->Writings)
      ByText[Text.Where].emplace_back(&Next, &Text);
}

Expected<std::shared_ptr<const Fix>> LiteralEditor::fixFor(const Use &Wanted) {
  if (std::optional<std::string> Macro = openMacroBehind(Plan, Wanted.Named.Literal))
    return failure("the name comes from the macro {0}, which a build can override", *Macro);
  std::string Problem = "the string is not written in one place that can be edited";
  ArrayRef<Writing> Writings = Wanted.Named.Literal->Writings;
  for (auto [Depth, Text] : enumerate(Wanted.AsCompanion ? Writings.take_front() : Writings)) {
    auto [Entry, IsNew] = Attempts.try_emplace(Text.Where);
    Attempt &Tried = Entry->second;
    if (IsNew) {
      if (Expected<Fix> Made = edit(Text.Where, Depth == 0))
        Tried.Made = std::make_shared<Fix>(std::move(*Made));
      else
        Tried.Problem = toString(Made.takeError());
    }
    if (Tried.Made)
      return Tried.Made;
    Problem = Tried.Problem;
  }
  return failure("{0}", Problem);
}

Expected<Fix> LiteralEditor::edit(const Span &Text, bool BesideCall) {
  const MacroDefinition *Macro = P.file(Text.File).macroAround(Text.Begin);
  std::optional<Stringification> Made;
  if (Macro && mentionsAny(P.tokens(Text), Macro->Parameters) &&
      !(Made = Stringification::read(P.tokens(Text), *Macro)))
    return failure("the string is built by the macro {0}", Macro->Name);

  const auto &Uses = ByText.at(Text);
  Route Via = Route::Plain;
  for (const Use *Next : make_first_range(Uses)) {
    const auto &[Literal, Means] = Next->Named;
    if (!Means.Problem.empty())
      return failure("at {0}, '{1}' comes from the same source text: {2}",
                     P.displayPlace(Literal->Where.Expansion), Literal->Value, Means.Problem);
    Via = std::max(Via, References::routeTo(Means, Literal->Where));
    // A macro's parameter hides a name even behind `::`; so may whatever undid an earlier attempt.
    if ((Macro && !Made && is_contained(Macro->Parameters, Means.Targets[0]->Identifier)) ||
        Plan.wasWithdrawn(Literal->Whole) || Plan.wasWithdrawn(Literal->Where.Expansion))
      Via = std::max(Via, Route::LocalAccessor);
  }
  if (Error Shared = checkExpansions(Text, BesideCall))
    return Shared;

  Fix Change;
  std::vector<Resolution> Exported;
  for (const Use *Next : make_first_range(Uses)) {
    auto [Literal, Means] = Next->Named;
    if (Via == Route::ExportedAccessor) {
      Means = Symbols.forExport(Literal.Parse, Literal->Where, Means);
      if (!Means.Problem.empty())
        return failure("{0}", Means.Problem);
      Exported.push_back(Means);
    }
    Expected<std::string> Spelled =
        References(Plan).spell(Literal.Parse, Literal->Where, Means, Via, Next->Needed, Change);
    if (!Spelled)
      return Spelled.takeError();
    std::optional<std::string> Reference =
        Made ? Made->rewrite(Literal->Value, *Spelled) : *Spelled;
    if (Reference)
      Change.Edits.insert(Next->AsCompanion ? Edit{Text.start(), *Reference + ", "}
                                            : Edit{Text, *Reference});
    if (!Reference || Change.Edits.size() > 1)
      return failure("the uses of this code refer to different symbols");
  }
  if (Error Twice = checkAccessors(Exported))
    return Twice;
  return Change;
}

Error LiteralEditor::checkAccessors(ArrayRef<Resolution> Exported) {
  std::map<std::string, LinkGraph::Units> Homes;
  for (const Resolution &Means : Exported)
    for (Seen<DeviceSymbol> Symbol : Means.Targets)
      if (Plan.links().isCalled(P.command(Symbol.Parse).File))
        Homes[Symbol->Demangled].insert(P.command(Symbol.Parse).File);
  for (const auto &[Name, Units] : Homes)
    for (const std::string &Left : Units)
      for (const std::string &Right : Units)
        if (Left < Right && Plan.links().mayLinkTogether(Left, Right))
          return failure("{0} and {1} each have their own '{2}', and share this code",
                         P.displayPath(Left), P.displayPath(Right), Name);
  return Error::success();
}

Error LiteralEditor::checkExpansions(const Span &Text, bool BesideCall) {
  struct Count {
    unsigned Wanted = 0, All = 0;
  };
  std::map<ParseId, Count> Counts;
  std::set<std::pair<ParseId, unsigned>> Counted;
  for (auto [Next, Written] : ByText.at(Text)) {
    Seen<Source> Literal = Next->Named.Literal;
    Counts[Literal.Parse].All = std::max(Counts[Literal.Parse].All, Written->AllTokens);
    // Instances of a template repeat one literal.
    if (Counted.emplace(Literal.Parse, Literal->Occurrence).second)
      Counts[Literal.Parse].Wanted += Written->OwnTokens;
  }
  bool UsedAsText =
      any_of(make_second_range(Counts), [](const Count &Made) { return Made.Wanted < Made.All; });
  const MacroDefinition *Macro = P.file(Text.File).macroAround(Text.Begin);
  if (Macro && !BesideCall)
    UsedAsText |= any_of(Plan.readersOf(Text.File), [&](ParseId Id) {
      return !Counts.contains(Id) && P.index(Id).covers(Text) &&
             P.index(Id).ExpandedMacros.contains(Macro->Name);
    });
  if (UsedAsText)
    return failure("the same text is also used as a string");
  if (!Macro)
    return Error::success();
  std::set<std::string> Checked;
  return checkMacroUses(Macro->Name, Checked);
}

Error LiteralEditor::checkMacroUses(const std::string &Name, std::set<std::string> &Checked) {
  if (!Checked.insert(Name).second)
    return Error::success();
  for (const Span &Spelling : P.spellingsOf(Name)) {
    const SourceFile &File = P.file(Spelling.File);
    if (!File.inDirective(Spelling.Begin) && !Plan.needParsed(Spelling))
      return failure("the macro {0} is also used at {1}, which could not be analysed", Name,
                     P.displayPlace(Spelling));
    if (const MacroDefinition *Outer = File.macroAround(Spelling.Begin))
      if (Error Unseen = checkMacroUses(Outer->Name, Checked))
        return Unseen;
  }
  return Error::success();
}

} // namespace cuda_migrate
