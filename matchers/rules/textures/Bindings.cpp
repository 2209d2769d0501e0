#include "matchers/rules/textures/Bindings.h"

#include "matchers/project/BuildEdits.h"
#include "matchers/source/Edits.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr StringRef Lookups[] = {"cudaGetTextureReference", "cudaGetSurfaceReference"};
constexpr StringRef Binds[] = {"cudaBindTexture", "cudaBindTexture2D", "cudaBindTextureToArray",
                               "cudaBindTextureToMipmappedArray", "cudaBindSurfaceToArray"};

bool mayNameSymbol(Planner &Plan, StringRef Identifier) {
  return any_of(Plan.program().Parses,
                [&](const Parse &Done) {
                  return any_of(Done.Index->Symbols, [&](const DeviceSymbol &Symbol) {
                    return Symbol.Identifier == Identifier;
                  });
                }) ||
         Plan.unseenSpelling(Identifier) ||
         any_of(Plan.spellingsOf(Identifier), [&](const Span &Spelling) {
           return Plan.program().file(Spelling.File).inDirective(Spelling.Begin);
         });
}

} // namespace

std::optional<Span> spellingOfAny(Planner &Plan, ArrayRef<StringRef> Identifiers) {
  for (StringRef Identifier : Identifiers)
    for (const Span &Where : Plan.spellingsOf(Identifier))
      if (!isForeign(Plan.program().file(Where.File)))
        return Where;
  return std::nullopt;
}

IndirectUses::IndirectUses(Planner &Planning)
    : Plan(Planning), P(Planning.program()), HasBinds(spellingOfAny(Plan, Binds)),
      HasDriverLookups(spellingOfAny(Plan, DriverLookups)) {
  findSoughtNames();
  findAssembly();
}

void IndirectUses::findSoughtNames() {
  std::set<Span> Direct;
  for (const Parse &Done : P.Parses)
    for (const NamedReference &Use : Done.Index->Facts.all<NamedReference>())
      if (!P.file(Use.Callee.File).macroAround(Use.Callee.Begin))
        Direct.insert(Use.Callee);
  for (StringRef Lookup : Lookups)
    for (const Span &Call : Plan.spellingsOf(Lookup)) {
      const SourceFile &File = P.file(Call.File);
      if (isForeign(File) || !isForNewToolkits(Plan, Call))
        continue;
      Plan.needParsed(Call);
      Tokens Rest = File.tokensIn(Call.End, File.text().size());
      Tokens Name = splitOutsideBrackets(Rest.take_front(closingBracket(Rest).value_or(0))
                                             .drop_front(closingBracket(Rest).has_value()),
                                         tok::comma)
                        .back();
      if (Direct.contains(Call) || (!Name.empty() && Name[0].is(tok::amp)))
        continue;
      if (Name.size() == 1 && Name[0].isString())
        Sought.insert(Name[0].unquoted().str());
      else
        SeeksAnyName = true;
    }
}

void reportUnknownLookups(Planner &Plan) {
  for (StringRef Lookup : Lookups)
    for (const Span &Callee : Plan.spellingsOf(Lookup)) {
      const SourceFile &File = Plan.program().file(Callee.File);
      std::optional<WrittenCall> Call = callAt(File, Callee);
      if (!Call || Call->Arguments.size() != 2 || isForeign(File) ||
          !isForNewToolkits(Plan, Callee))
        continue;
      Tokens Given = Plan.program().tokens(Call->Arguments[1]);
      if (Given.size() != 1 || !Given[0].isString())
        continue;
      StringRef Name = Given[0].unquoted();
      if (!Name.starts_with("_Z") && !mayNameSymbol(Plan, Name.substr(Name.rfind(':') + 1)))
        Plan.leave(Call->Arguments[1],
                   ("no texture or surface of the project is named '" + Name + "'").str(),
                   "the lookup finds only those that were migrated with it; add the file that "
                   "declares this one, and run fix again");
    }
}

/// An instruction such as tex or suld has its reference right after a bracket: `[image, {%1}]`.
void IndirectUses::findAssembly() {
  for (StringRef Keyword : {"asm", "__asm", "__asm__"})
    for (const Span &Statement : P.spellingsOf(Keyword)) {
      const SourceFile &File = P.file(Statement.File);
      Tokens Rest = File.tokensIn(Statement.End, UINT_MAX).drop_while([](const RawToken &Token) {
        return Token.isIdentifier();
      });
      std::string Text;
      for (const RawToken &Token : Rest.take_front(closingBracket(Rest).value_or(0)))
        Text += Token.isString() ? Token.unquoted() : Token.is(tok::hash) ? "#" : "";
      for (StringRef Operand : drop_begin(split(Text, '[')))
        InAssembly.emplace(Operand.ltrim().take_while([](char Next) {
          return isAlnum(Next) || Next == '_' || Next == '#';
        }),
                           Statement);
    }
}

bool IndirectUses::isBoundByDriver(const ReferenceVariable &Variable) const {
  return HasDriverLookups && !HasBinds && !P.spellingsOf('"' + Variable.Name + '"').empty();
}

std::set<std::string> IndirectUses::soughtNames(const ReferenceVariable &Variable) const {
  if (SeeksAnyName)
    return {Variable.Name};
  std::set<std::string> Names;
  for (StringRef Name : Sought)
    if (Name.substr(Name.rfind(':') + 1) == Variable.Name)
      Names.emplace(Name);
  return Names;
}

bool IndirectUses::isShared(ParseId Id, const ReferenceVariable &Variable) const {
  return !Variable.IsStatic && isCompiledSeparately(P, P.command(Id).File) &&
         any_of(P.Parses, [&](const Parse &Done) {
           return any_of(Done.Index->Facts.all<ReferenceVariable>(),
                         [&](const ReferenceVariable &Other) {
                           return Other.IsExtern && Other.Name == Variable.Name;
                         });
         });
}

std::optional<Span> IndirectUses::assemblyWith(ParseId Id,
                                               const ReferenceVariable &Variable) const {
  // A macro may make the name with `#`, and a namespace mangles it.
  std::string Mangled = utostr(Variable.Name.size()) + Variable.Name;
  for (const auto &[Name, Statement] : InAssembly)
    if ((Name == Variable.Name || Name == "#" ||
         (StringRef(Name).starts_with("_Z") && StringRef(Name).contains(Mangled))) &&
        P.index(Id).Files.contains(Statement.File))
      return Statement;
  return std::nullopt;
}

} // namespace cuda_migrate
