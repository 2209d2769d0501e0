#include "matchers/ast/LeakedMacros.h"

#include "matchers/ast/Unit.h"

using namespace clang;

namespace cuda_migrate {

bool LeakedMacros::leaks(const Token &Name, const clang::MacroDefinition &Definition) const {
  const MacroInfo *Macro = Definition.getMacroInfo();
  const SourceManager &SM = U.sources();
  return Macro && U.inProject(Macro->getDefinitionLoc()) && !U.inProject(Name.getLocation()) &&
         !U.inProject(SM.getSpellingLoc(Name.getLocation()));
}

void LeakedMacros::noteTest(const Token &Name, const clang::MacroDefinition &Definition) {
  if (!leaks(Name, Definition))
    return;
  Tested.insert(Name.getIdentifierInfo()->getName());
  if (Definition.getMacroInfo()->isUsedForHeaderGuard())
    Replaced.insert(U.sources().getFileID(U.sources().getExpansionLoc(Name.getLocation())));
}

void LeakedMacros::MacroExpands(const Token &Name, const clang::MacroDefinition &Definition,
                                SourceRange, const MacroArgs *) {
  if (!leaks(Name, Definition))
    return;
  const IdentifierInfo *Spelled = Name.getIdentifierInfo();
  // To redefine a keyword or a reserved name is to aim at other code. A header that `-I` finds may
  // be written for the project's macro.
  if (!U.sources().isInSystemHeader(U.sources().getExpansionLoc(Name.getLocation())) ||
      U.preprocessor().isParsingIfOrElifDirective() || Spelled->getName().starts_with("_") ||
      Spelled->isKeyword(U.preprocessor().getLangOpts()))
    Tested.insert(Spelled->getName());
  else
    Expansions.push_back({Spelled->getName(), Definition.getMacroInfo(),
                          U.sources().getExpansionLoc(Name.getLocation())});
}

std::pair<FileID, unsigned> LeakedMacros::lineAt(SourceLocation Where) const {
  Where = U.sources().getExpansionLoc(Where);
  return {U.sources().getFileID(Where), U.sources().getExpansionLineNumber(Where)};
}

void LeakedMacros::noteError(SourceLocation Where) {
  if (Where.isValid() && !Expansions.empty() && !U.inProject(Where))
    LinesWithErrors.insert(lineAt(Where));
}

std::vector<LeakedMacros::Expansion> LeakedMacros::harmful() const {
  llvm::StringSet<> Names;
  for (const auto &[Name, Macro, Where] : Expansions) {
    // The parser skips the bodies of a library's functions, and sees no error there. But no name of
    // Thrust, CUB or libcu++ can be a number.
    bool IsNumber = Macro->isObjectLike() && llvm::any_of(Macro->tokens(), [](const Token &Next) {
                      return Next.is(tok::numeric_constant);
                    });
    if (!Tested.contains(Name) &&
        ((IsNumber && U.sources().getFilename(Where).contains("/cccl/")) ||
         (!LinesWithErrors.empty() && LinesWithErrors.contains(lineAt(Where)))))
      Names.insert(Name);
  }
  // To hide one of these would also undo the library's own definition.
  for (FileID Header : Names.empty() ? llvm::DenseSet<FileID>() : Replaced)
    for (SourceFile Text("", U.sources().getBufferData(Header).str());
         const cuda_migrate::MacroDefinition &Own : Text.macros())
      Names.erase(Own.Name);
  std::vector<Expansion> Harmful;
  llvm::copy_if(Expansions, std::back_inserter(Harmful),
                [&](const Expansion &Next) { return Names.contains(Next.Name); });
  return Harmful;
}

} // namespace cuda_migrate
