#include "matchers/ast/Indexer.h"

#include "matchers/ast/DeviceSymbols.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Index/USRGeneration.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda_migrate {
namespace {

class UseVisitor : public DynamicRecursiveASTVisitor {
public:
  UseVisitor(Unit &Indexed, bool WithFunctions)
      : Uses{LocationSet(Indexed.sources())}, U(Indexed), ListsFunctions(WithFunctions) {}

  bool TraverseDecl(Decl *Declared) override {
    llvm::SaveAndRestore Restore(InHostCode);
    if (isa_and_present<FunctionDecl>(Declared))
      InHostCode = !Declared->hasAttr<CUDAGlobalAttr>() && !Declared->hasAttr<CUDADeviceAttr>();
    return DynamicRecursiveASTVisitor::TraverseDecl(Declared);
  }

  bool VisitNamedDecl(NamedDecl *Declared) override { return resolved(Declared->getLocation()); }

  bool VisitFunctionDecl(FunctionDecl *Declared) override {
    if (!ListsFunctions || Declared != asWritten(Declared))
      return true;
    bool Defined = Declared->isThisDeclarationADefinition();
    U.index().Functions.push_back({linkId(U, Declared), Declared->getQualifiedNameAsString(),
                                   Defined,
                                   Defined && Declared->isExternallyVisible() &&
                                       !Declared->isInlined() && !Declared->isTemplated()});
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *Use) override {
    return refer(Use->getDecl(), Use->getLocation());
  }
  bool VisitMemberExpr(MemberExpr *Use) override {
    return refer(Use->getMemberDecl(), Use->getMemberLoc());
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *Use) override {
    return refer(Use->getConstructor(), Use->getLocation());
  }

  bool VisitOverloadExpr(OverloadExpr *Use) override {
    for (NamedDecl *Candidate : Use->decls())
      refer(Candidate->getUnderlyingDecl(), Use->getNameLoc());
    Uses.Dependent.insert(Use->getNameLoc());
    return true;
  }
  bool VisitCXXDependentScopeMemberExpr(CXXDependentScopeMemberExpr *Use) override {
    Uses.Dependent.insert(Use->getMemberLoc());
    return true;
  }
  bool VisitDependentScopeDeclRefExpr(DependentScopeDeclRefExpr *Use) override {
    Uses.Dependent.insert(Use->getLocation());
    return true;
  }

  bool TraverseConstructorInitializer(CXXCtorInitializer *Initializer) override {
    resolved(Initializer->getMemberLocation());
    return DynamicRecursiveASTVisitor::TraverseConstructorInitializer(Initializer);
  }
  bool VisitDesignatedInitExpr(DesignatedInitExpr *Initializer) override {
    for (const DesignatedInitExpr::Designator &Step : Initializer->designators())
      if (Step.isFieldDesignator())
        resolved(Step.getFieldLoc());
    return true;
  }
  bool VisitTagTypeLoc(TagTypeLoc Type) override {
    noteStandIn(Type.getDecl());
    return resolved(Type.getNameLoc());
  }

  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc Type) override {
    if (const TemplateDecl *Template = Type.getTypePtr()->getTemplateName().getAsTemplateDecl())
      noteStandIn(Template->getTemplatedDecl());
    return true;
  }

  ResolvedNames Uses;

private:
  bool resolved(SourceLocation Where) {
    if (Where.isValid())
      Uses.Resolved.insert(Where);
    return true;
  }

  void noteStandIn(const Decl *Used) {
    if (const auto *Mark = Used ? Used->getAttr<AnnotateAttr>() : nullptr)
      U.index().UsesStandIns |= Mark->getAnnotation() == "stand-in";
  }

  bool refer(const NamedDecl *Target, SourceLocation Where) {
    noteStandIn(Target);
    if (isDeviceSymbol(Target) && U.inProject(Target->getLocation()) &&
        Referred.insert({Target, Where, InHostCode}).second)
      U.index().References.push_back({U.expansion(Where), qualifiedName(Target), InHostCode});
    const FunctionDecl *Called = Target->getAsFunction();
    if (Called && ListsFunctions && Seen.insert(Called).second &&
        U.inProject(Called->getLocation()))
      U.index().CalledFunctions.insert(linkId(U, Called));
    return resolved(Target->getIdentifier() ? U.beforeToolkitMacros(Target->getName(), Where).second
                                            : Where);
  }

  Unit &U;
  bool ListsFunctions, InHostCode = true;
  llvm::DenseSet<const FunctionDecl *> Seen;
  /// The instances of a template repeat its references.
  llvm::DenseSet<std::tuple<const Decl *, SourceLocation, unsigned>> Referred;
};

} // namespace

ResolvedNames indexUses(Unit &U, bool WithFunctions) {
  UseVisitor Visitor(U, WithFunctions);
  U.traverse(Visitor);
  return std::move(Visitor.Uses);
}

const FunctionDecl *asWritten(const FunctionDecl *Function) {
  const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
  return Pattern ? Pattern : Function;
}

std::string linkId(const Unit &U, const NamedDecl *Declared) {
  if (const auto *Function = dyn_cast<FunctionDecl>(Declared))
    Declared = asWritten(Function);
  llvm::SmallString<128> Id;
  if (index::generateUSRForDecl(Declared->getCanonicalDecl(), Id))
    Id = Declared->getQualifiedNameAsString();
  // A USR tells files apart by their last component only.
  if (!Declared->isExternallyVisible())
    Id += U.expansion(Declared->getCanonicalDecl()->getLocation()).File.str();
  return Id.str().str();
}

} // namespace cuda_migrate
