#include "matchers/rules/sdk/OwnNames.h"

#include "matchers/ast/Matching.h"
#include "matchers/rules/sdk/SdkHeaders.h"

#include "clang/AST/DeclCXX.h"

using namespace clang;

namespace cuda_migrate {
namespace {

class NameRecorder {
public:
  explicit NameRecorder(Unit &Parsed) : U(Parsed) {
    SourceFile Helpers("", helperTemplate());
    for (const MacroDefinition &Macro : Helpers.macros())
      TakesArguments[Macro.Name] = Helpers.text()[Macro.Whole.Begin + Macro.Name.size()] == '(';
  }

  void add(const NamedDecl *Declared) {
    StringRef Name = writtenName(Declared);
    auto Macro = TakesArguments.find(Name);
    if (Macro == TakesArguments.end() || (Macro->second && isNumber(Declared)))
      return;
    // A copy of the SDK declares the very thing that the macro stands for.
    Span First = U.expansion(Declared->getCanonicalDecl()->getLocation());
    if (First.valid() && sdkHeaderKind(First.File) == SdkHeader::None)
      U.record(OwnName{Name.str()});
  }

private:
  /// No parenthesis follows its name, so a macro with parameters leaves it alone.
  static bool isNumber(const NamedDecl *Declared) {
    const auto *Value = dyn_cast<ValueDecl>(Declared);
    return isa<EnumConstantDecl>(Declared) ||
           (Value && !Value->getType().isNull() && Value->getType()->isArithmeticType());
  }

  /// The parser's stand-in for the SDK may already have replaced the name of a function.
  StringRef writtenName(const NamedDecl *Declared) const {
    SourceLocation Where = Declared->getLocation();
    const auto *Function = dyn_cast<FunctionDecl>(Declared);
    if (Function && Where.isMacroID() && !U.sources().isMacroArgExpansion(Where) &&
        (isa<CXXMethodDecl>(Function) || Function->isInlined() || Function->isStatic()))
      if (Span Macro = U.spelling(U.sources().getExpansionLoc(Where)); Macro.valid())
        return U.text(Macro);
    return Declared->getIdentifier() ? Declared->getName() : "";
  }

  Unit &U;
  llvm::StringMap<bool> TakesArguments;
};

} // namespace

void matchOwnNames(Finder &Find) {
  const Unit &U = Find.unit();
  bool UsesHelpers = false;
  for (const std::string &Path : llvm::make_first_range(U.index().Files))
    for (const Inclusion &Line : U.file(Path).includes())
      UsesHelpers |= sdkHeaderKind(Line.Name) == SdkHeader::Helpers ||
                     fileNameOf(Line.Name).starts_with(HelperStem);
  if (UsesHelpers)
    Find.on(namedDecl(unless(isImplicit())), [&Names = Find.state<NameRecorder>()](const Match &M) {
      Names.add(M.get<NamedDecl>());
    });
}

std::string withoutMacros(StringRef Text, const std::set<std::string> &Names) {
  SourceFile Header("", Text.str());
  std::string Rest = Text.str();
  for (const MacroDefinition &Macro : llvm::reverse(Header.macros()))
    if (Names.contains(Macro.Name)) {
      unsigned Begin = Header.lineStart(Header.lineOf(Macro.Whole.Begin));
      Rest.erase(Begin, Header.lineStart(Header.lineOf(Macro.Whole.End) + 1) - Begin);
    }
  return Rest;
}

} // namespace cuda_migrate
