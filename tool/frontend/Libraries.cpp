#include "tool/frontend/Libraries.h"

#include "matchers/ast/Syntax.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTMutationListener.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Frontend/CompilerInstance.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// Tells whether an instance of a template can name something of the project. It then may
/// instantiate the project's templates, or use its functors.
class ProjectReach : DynamicRecursiveASTVisitor {
public:
  ProjectReach(const Unit &Parsed, LibraryDepth Wanted) : U(Parsed), Depth(Wanted) {}

  bool from(const Decl *Declared) {
    if (auto Known = Answers.find(Declared); Known != Answers.end())
      return Known->second;
    const DeclContext *Parent = Declared->getDeclContext()->getRedeclContext();
    // A global type such as float3 brings in the project's operators.
    bool IsOwn = U.inProject(Declared->getLocation()) || Parent->isTranslationUnit();
    if (IsOwn && Depth == LibraryDepth::Findings) {
      // The entry ends a recursion through the members.
      Answers[Declared] = false;
      bool Brings = bearsOnFindings(Declared);
      return Answers[Declared] = Brings;
    }
    bool Reaches = IsOwn || !TraverseTemplateArguments(argumentsOf(Declared)) ||
                   (!Parent->isFileContext() && from(cast<Decl>(Parent)));
    return Answers[Declared] = Reaches;
  }

private:
  bool bearsOnFindings(const Decl *Declared) {
    const auto *Class = dyn_cast<CXXRecordDecl>(Declared);
    if (!Class)
      return !isa<EnumDecl>(Declared);
    if (!(Class = Class->getDefinition()))
      return true;
    return (Class->getTemplateInstantiationPattern() && !Class->isLambda()) ||
           llvm::any_of(Class->bases(),
                        [&](const CXXBaseSpecifier &Base) { return reaches(Base.getType()); }) ||
           llvm::any_of(Class->decls(), [&](const Decl *Member) {
             const auto *Value = dyn_cast<ValueDecl>(Member);
             const auto *Alias = dyn_cast<TypedefNameDecl>(Member);
             const auto *Method = dyn_cast<CXXMethodDecl>(Member);
             return isa<TemplateDecl>(Member) || (Method && !isPlainDeviceCode(Method)) ||
                    (Value && reaches(Value->getType())) ||
                    (Alias && reaches(Alias->getUnderlyingType()));
           });
  }

  /// It uses only device functions that are defined here, so a kernel's call shows no new fault.
  bool isPlainDeviceCode(const FunctionDecl *Function, unsigned Calls = 0) const {
    constexpr unsigned MostCalls = 4;
    if (Function->isTrivial() || (Function->isImplicit() && isa<CXXMethodDecl>(Function)))
      return true;
    if (!Function->hasAttr<CUDADeviceAttr>() || !U.inProject(Function->getLocation()))
      return Function->hasAttr<CUDADeviceAttr>();
    std::vector<const Stmt *> Code = descendants(Function->getBody());
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        llvm::append_range(Code, descendants(Initializer->getInit()));
    return Function->getBody() && Calls < MostCalls &&
           llvm::all_of(
               Code,
               [&](const Stmt *Node) {
                 const Decl *Used = nullptr;
                 if (const auto *Construction = dyn_cast<CXXConstructExpr>(Node))
                   Used = Construction->getConstructor();
                 else if (isa<DeclRefExpr, MemberExpr>(Node))
                   Used = cast<Expr>(Node)->getReferencedDeclOfCallee();
                 if (const auto *Variable = dyn_cast_if_present<VarDecl>(Used))
                   return Variable->hasLocalStorage();
                 if (const auto *Callee = dyn_cast_if_present<FunctionDecl>(Used))
                   return isPlainDeviceCode(Callee, Calls + 1);
                 return !isa<RecoveryExpr, AsmStmt>(Node);
               });
  }

  bool reaches(QualType Type) { return !TraverseType(Type.getCanonicalType()); }

  static ArrayRef<TemplateArgument> argumentsOf(const Decl *Declared) {
    if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(Declared))
      return Class->getTemplateArgs().asArray();
    const auto *Function = dyn_cast<FunctionDecl>(Declared);
    const TemplateArgumentList *List =
        Function ? Function->getTemplateSpecializationArgs() : nullptr;
    return List ? List->asArray() : ArrayRef<TemplateArgument>();
  }

  bool VisitTagType(TagType *Type) override { return !from(Type->getDecl()); }
  bool TraverseTemplateName(TemplateName Name) override {
    return Name.getAsTemplateDecl() && !from(Name.getAsTemplateDecl());
  }
  bool TraverseTemplateArgument(const TemplateArgument &Argument) override {
    return Argument.getKind() == TemplateArgument::Declaration
               ? !from(Argument.getAsDecl())
               : DynamicRecursiveASTVisitor::TraverseTemplateArgument(Argument);
  }

  const Unit &U;
  LibraryDepth Depth;
  llvm::DenseMap<const Decl *, bool> Answers;
};

/// A library's templates are parsed only once they are instantiated.
class TemplateDelayer : public PPCallbacks {
public:
  TemplateDelayer(LangOptions &Changed, const Unit &Parsed) : Options(Changed), U(Parsed) {}

  void FileChanged(SourceLocation Where, FileChangeReason, SrcMgr::CharacteristicKind,
                   FileID) override {
    Options.DelayedTemplateParsing = Options.CPlusPlus && !U.inProject(Where);
  }

private:
  LangOptions &Options;
  const Unit &U;
};

class BodySkipper : public ASTConsumer, ASTMutationListener {
public:
  BodySkipper(Unit &Parsed, LibraryDepth Wanted) : U(Parsed), Depth(Wanted) {}

private:
  bool shouldSkipFunctionBody(Decl *Function) override {
    if (!U.inProject(Function->getLocation()))
      return isBodyNeedless(Function);
    // A library finds these by the types of their arguments.
    if (const FunctionDecl *Own = Function->getAsFunction();
        Own && !isa<CXXMethodDecl>(Own) && (!Own->getIdentifier() || Own->getName() == "swap"))
      Depth = LibraryDepth::Errors;
    return false;
  }

  ASTMutationListener *GetASTMutationListener() override { return this; }

  /// An instance that seems to have a body already is not instantiated.
  void DeclarationMarkedUsed(const Decl *Used) override {
    const auto *Function = dyn_cast<FunctionDecl>(Used);
    if (Function && Function->getTemplateSpecializationKind() == TSK_ImplicitInstantiation &&
        !Function->isConstexpr() && !Function->isDefaulted() && !Function->isDefined() &&
        !Function->getReturnType()->getContainedDeducedType() && !isNeeded(Function))
      const_cast<FunctionDecl *>(Function)->setHasSkippedBody();
  }

  bool isNeeded(const FunctionDecl *Instance) {
    bool MayFail = ForErrors.from(Instance);
    if (!MayFail || Depth == LibraryDepth::Errors || ForFindings.from(Instance))
      return MayFail;
    if (!std::exchange(HasSkimmed, true))
      U.record(SkimmedLibrary());
    return false;
  }

  Unit &U;
  LibraryDepth Depth;
  ProjectReach ForErrors{U, LibraryDepth::Errors}, ForFindings{U, LibraryDepth::Findings};
  bool HasSkimmed = false;
};

} // namespace

// Clang itself keeps the bodies that give a constant or a type.
bool isBodyNeedless(const Decl *Function) { return !Function->isTemplated(); }

std::unique_ptr<ASTConsumer> skipLibraryBodies(CompilerInstance &Compiler, Unit &Parsed,
                                               LibraryDepth Depth) {
  Compiler.getFrontendOpts().SkipFunctionBodies = true;
  Compiler.getPreprocessor().addPPCallbacks(
      std::make_unique<TemplateDelayer>(Compiler.getLangOpts(), Parsed));
  return std::make_unique<BodySkipper>(Parsed, Depth);
}

} // namespace cuda_migrate
