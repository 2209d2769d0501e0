#include "matchers/ast/Syntax.h"

#include "clang/Lex/Lexer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda_migrate {
namespace {

class CodeLister : public DynamicRecursiveASTVisitor {
public:
  explicit CodeLister(const Unit &Listed) : U(Listed) {}

  bool TraverseDecl(Decl *Declared) override {
    llvm::SaveAndRestore Restore(Function);
    if (const auto *Entered = dyn_cast_if_present<FunctionDecl>(Declared)) {
      Function = Entered;
      if (Entered->doesThisDeclarationHaveABody() && Entered->getBody())
        Code.Definitions.push_back(Entered);
    }
    return DynamicRecursiveASTVisitor::TraverseDecl(Declared);
  }

  bool TraverseLambdaExpr(LambdaExpr *Lambda) override {
    llvm::SaveAndRestore Restore(Function,
                                 static_cast<const FunctionDecl *>(Lambda->getCallOperator()));
    Code.Definitions.push_back(Function);
    if (const FunctionTemplateDecl *Generic = Lambda->getDependentCallOperator())
      llvm::copy_if(Generic->specializations(), std::back_inserter(Code.LambdaInstances),
                    std::mem_fn(&FunctionDecl::doesThisDeclarationHaveABody));
    return DynamicRecursiveASTVisitor::TraverseLambdaExpr(Lambda);
  }

  bool VisitNamedDecl(NamedDecl *Declared) override {
    Code.Declarations.push_back(Declared);
    return true;
  }

  bool VisitCUDAKernelCallExpr(CUDAKernelCallExpr *Launch) override {
    Code.Launches.emplace_back(Function, Launch);
    return true;
  }

  bool VisitCallExpr(CallExpr *Call) override {
    noteCall(Call, Call->getCallee(), {Call->getArgs(), Call->getNumArgs()});
    return true;
  }

  /// The parser keeps the parts of a call or a member access that it could not make sense of.
  bool VisitRecoveryExpr(RecoveryExpr *Failed) override {
    ArrayRef<Expr *> Parts = Failed->subExpressions();
    if (Parts.empty() || Failed->getEndLoc().isInvalid())
      return true;
    const SourceManager &SM = U.sources();
    SourceLocation Last = SM.getSpellingLoc(Failed->getEndLoc());
    StringRef Text(SM.getCharacterData(Last),
                   Lexer::MeasureTokenLength(Last, SM, U.context().getLangOpts()));
    if (Parts[0]->getEndLoc() == Failed->getEndLoc())
      return true;
    if (Text == ")")
      noteCall(Failed, Parts[0], Parts.drop_front());
    else if (Parts.size() == 1)
      Code.ByName[Text].push_back({Failed, Text, Failed->getEndLoc(), nullptr, Function, Parts[0]});
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *Use) override {
    // C declares a function that it does not know.
    return add(Use, Use->getNameInfo(), Use->getDecl()->isImplicit() ? nullptr : Use->getDecl());
  }
  bool VisitOverloadExpr(OverloadExpr *Use) override { return add(Use, Use->getNameInfo()); }
  bool VisitDependentScopeDeclRefExpr(DependentScopeDeclRefExpr *Use) override {
    return add(Use, Use->getNameInfo());
  }
  bool VisitMemberExpr(MemberExpr *Use) override {
    return add(Use, Use->getMemberNameInfo(), Use->getMemberDecl(), Use->getBase());
  }
  bool VisitCXXDependentScopeMemberExpr(CXXDependentScopeMemberExpr *Use) override {
    return add(Use, Use->getMemberNameInfo(), nullptr,
               Use->isImplicitAccess() ? nullptr : Use->getBase());
  }

  UnitCode Code;

private:
  void noteCall(const Expr *Call, const Expr *Callee, ArrayRef<Expr *> Arguments) {
    NameUse &Use = Calls[bare(Callee)] = {.Call = Call};
    for (const Expr *Argument : Arguments)
      if (!isa<CXXDefaultArgExpr>(Argument))
        Use.Arguments.push_back(Argument);
  }

  bool add(const Expr *Node, const DeclarationNameInfo &Name, const NamedDecl *Target = nullptr,
           const Expr *Object = nullptr) {
    const IdentifierInfo *Identifier = Name.getName().getAsIdentifierInfo();
    if (!Identifier)
      return true;
    NameUse Called;
    if (auto Pending = Calls.find(Node); Pending != Calls.end()) {
      Called = std::move(Pending->second);
      Calls.erase(Pending);
    }
    auto [Written, Where] = U.beforeToolkitMacros(Identifier->getName(), Name.getLoc());
    Code.ByName[Written].push_back(
        {Node, Written, Where, Target, Function, Object, Called.Call, std::move(Called.Arguments)});
    return true;
  }

  const Unit &U;
  const FunctionDecl *Function = nullptr;
  llvm::DenseMap<const Expr *, NameUse> Calls;
};

} // namespace

std::vector<const NamedDecl *> candidatesOf(const NameUse &Use) {
  if (const auto *Overloads = dyn_cast<OverloadExpr>(Use.Node))
    return {Overloads->decls_begin(), Overloads->decls_end()};
  return Use.Target ? std::vector{Use.Target} : std::vector<const NamedDecl *>();
}

UnitCode listCode(const Unit &U) {
  CodeLister Lister(U);
  U.traverse(Lister);
  // An instance may hold more generic lambdas.
  for (size_t Next = 0; Next < Lister.Code.LambdaInstances.size(); ++Next)
    Lister.TraverseDecl(Lister.Code.LambdaInstances[Next]);
  size_t Uses = 0;
  for (const auto &Entry : Lister.Code.ByName)
    Uses += Entry.second.size();
  Lister.Code.ByNode.reserve(Uses);
  for (const auto &Entry : Lister.Code.ByName)
    for (const NameUse &Use : Entry.second) {
      Lister.Code.ByNode[Use.Node] = &Use;
      if (Use.Call)
        Lister.Code.ByNode[Use.Call] = &Use;
    }
  return std::move(Lister.Code);
}

} // namespace cuda_migrate
