#include "matchers/ast/Syntax.h"

#include "clang/Lex/Lexer.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The parser keeps the parts of a call or a member access that it could not make sense of. This is
/// the token that follows them: `)`, or the member's name.
StringRef endingOf(const Unit &U, const RecoveryExpr *Failed) {
  ArrayRef<const Expr *> Parts = Failed->subExpressions();
  if (Parts.empty() || Failed->getEndLoc().isInvalid() ||
      Parts[0]->getEndLoc() == Failed->getEndLoc())
    return "";
  SourceLocation Last = U.sources().getSpellingLoc(Failed->getEndLoc());
  return {U.sources().getCharacterData(Last),
          Lexer::MeasureTokenLength(Last, U.sources(), U.context().getLangOpts())};
}

/// Null unless the node is a call.
const Expr *calleeIn(const Unit &U, const Stmt *Node) {
  if (const auto *Call = dyn_cast<CallExpr>(Node))
    return bare(Call->getCallee());
  const auto *Failed = dyn_cast<RecoveryExpr>(Node);
  return Failed && endingOf(U, Failed) == ")" ? bare(Failed->subExpressions()[0]) : nullptr;
}

std::vector<const Expr *> writtenArguments(const Expr *Call) {
  const auto *Made = dyn_cast<CallExpr>(Call);
  ArrayRef<const Expr *> All = Made ? ArrayRef(Made->getArgs(), Made->getNumArgs())
                                    : cast<RecoveryExpr>(Call)->subExpressions().drop_front();
  std::vector<const Expr *> Written;
  llvm::copy_if(All, std::back_inserter(Written), std::not_fn(llvm::IsaPred<CXXDefaultArgExpr>));
  return Written;
}

/// What the node itself tells. It has no identifier unless it is a name.
NameUse nameAt(const Unit &U, const Expr *Node) {
  NameUse Use{Node};
  DeclarationNameInfo Name;
  if (const auto *Direct = dyn_cast<DeclRefExpr>(Node)) {
    Name = Direct->getNameInfo();
    // C declares a function that it does not know.
    Use.Target = Direct->getDecl()->isImplicit() ? nullptr : Direct->getDecl();
  } else if (const auto *Member = dyn_cast<MemberExpr>(Node)) {
    Name = Member->getMemberNameInfo();
    Use.Target = Member->getMemberDecl();
    Use.Object = Member->getBase();
  } else if (const auto *Overloads = dyn_cast<OverloadExpr>(Node)) {
    Name = Overloads->getNameInfo();
  } else if (const auto *Qualified = dyn_cast<DependentScopeDeclRefExpr>(Node)) {
    Name = Qualified->getNameInfo();
  } else if (const auto *Dependent = dyn_cast<CXXDependentScopeMemberExpr>(Node)) {
    Name = Dependent->getMemberNameInfo();
    Use.Object = Dependent->isImplicitAccess() ? nullptr : Dependent->getBase();
  } else if (const auto *Failed = dyn_cast<RecoveryExpr>(Node);
             Failed && Failed->subExpressions().size() == 1 && !calleeIn(U, Failed)) {
    Use.Identifier = endingOf(U, Failed);
    Use.Name = Failed->getEndLoc();
    Use.Object = Failed->subExpressions()[0];
  }
  if (const IdentifierInfo *Identifier = Name.getName().getAsIdentifierInfo())
    std::tie(Use.Identifier, Use.Name) =
        U.beforeToolkitMacros(Identifier->getName(), Name.getLoc());
  return Use;
}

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

  bool VisitCallExpr(CallExpr *Call) override { return noteCall(Call); }
  bool VisitRecoveryExpr(RecoveryExpr *Failed) override {
    Code.Names.add(U, Failed, Function, nullptr);
    return noteCall(Failed);
  }

  bool VisitDeclRefExpr(DeclRefExpr *Use) override { return add(Use); }
  bool VisitOverloadExpr(OverloadExpr *Use) override { return add(Use); }
  bool VisitDependentScopeDeclRefExpr(DependentScopeDeclRefExpr *Use) override { return add(Use); }
  bool VisitMemberExpr(MemberExpr *Use) override { return add(Use); }
  bool VisitCXXDependentScopeMemberExpr(CXXDependentScopeMemberExpr *Use) override {
    return add(Use);
  }

  UnitCode Code;

private:
  bool noteCall(const Expr *Call) {
    if (const Expr *Callee = calleeIn(U, Call))
      Calls[Callee] = Call;
    return true;
  }

  bool add(const Expr *Node) {
    const Expr *Call = Calls.lookup(Node);
    if (Call)
      Calls.erase(Node);
    Code.Names.add(U, Node, Function, Call);
    return true;
  }

  const Unit &U;
  const FunctionDecl *Function = nullptr;
  /// By the callees that are still to be visited.
  llvm::DenseMap<const Expr *, const Expr *> Calls;
};

} // namespace

void NameUses::add(const Unit &U, const Expr *Node, const FunctionDecl *In, const Expr *Call) {
  NameUse Use = nameAt(U, Node);
  if (Use.Identifier.empty())
    return;
  ByName[Use.Identifier].Pending.push_back({Node, In, Call});
  if (Call || !isa_and_present<VarDecl, FieldDecl>(Use.Target))
    Callable[Use.Identifier].push_back({Node, In, Call});
}

NameUse NameUses::Mention::describe(const Unit &U) const {
  NameUse Use = nameAt(U, Node);
  Use.In = In;
  Use.Call = Call;
  if (Call)
    Use.Arguments = writtenArguments(Call);
  return Use;
}

void NameUses::visitCallable(const Unit &U,
                             llvm::function_ref<void(ArrayRef<NameUse>)> Visit) const {
  for (const std::vector<Mention> &Mentions : llvm::make_second_range(Callable))
    Visit(llvm::map_to_vector<0>(Mentions, [&](const Mention &Next) { return Next.describe(U); }));
}

ArrayRef<NameUse> NameUses::of(const Unit &U, StringRef Name) const {
  auto Found = ByName.find(Name);
  if (Found == ByName.end())
    return {};
  Uses &Its = Found->second;
  Its.Described.reserve(Its.Pending.size());
  for (const Mention &Next : std::exchange(Its.Pending, {})) {
    const NameUse &Use = Its.Described.emplace_back(Next.describe(U));
    ByNode[Use.Node] = &Use;
    if (Use.Call)
      ByNode[Use.Call] = &Use;
  }
  return Its.Described;
}

const NameUse *NameUses::at(const Unit &U, const Stmt *Node) const {
  if (const auto *Value = dyn_cast_if_present<Expr>(Node); Value && !ByNode.contains(Node)) {
    const Expr *Callee = calleeIn(U, Value);
    (void)of(U, nameAt(U, Callee ? Callee : Value).Identifier);
  }
  return ByNode.lookup(Node);
}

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
  return std::move(Lister.Code);
}

} // namespace cuda_migrate
