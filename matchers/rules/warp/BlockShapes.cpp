#include "matchers/rules/warp/BlockShapes.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// By the tokens, which include those that the parser dropped. A copy of the whole hides its axes.
bool readsOnlyFirstAxis(const Unit &U) {
  return llvm::all_of(
      llvm::zip(U.identifiers(), llvm::drop_begin(U.identifiers(), !U.identifiers().empty())),
      [](const auto &Pair) {
        const auto &[Name, Next] = Pair;
        return Name.Name != "threadIdx" || (Next.Follows == Identifier::Object && Next.Name == "x");
      });
}

/// Follows a `dim3` back through variables, fields, parameters and results.
class RowSeeker {
public:
  explicit RowSeeker(const Unit &Parsed) : U(Parsed) {}

  bool isRagged(const Expr *Block) {
    constexpr int64_t ThreadsOfWarp = 32;
    if (!Block)
      return false;
    Block = Block->IgnoreImplicit()->IgnoreParenCasts();
    if (const auto *Made = dyn_cast<CXXConstructExpr>(Block); Made && Made->getNumArgs() == 3)
      return (constantOf(U, Made->getArg(1)) != 1 || constantOf(U, Made->getArg(2)) != 1) &&
             constantOf(U, Made->getArg(0)).value_or(1) % ThreadsOfWarp != 0;
    if (const FunctionDecl *Callee = isa<CallExpr>(Block) ? calledBy(Block) : nullptr)
      return Seen.insert(Callee).second && llvm::any_of(nodesOf(U, Callee), [&](const Stmt *Node) {
               return isa<ReturnStmt>(Node) && isRagged(cast<ReturnStmt>(Node)->getRetValue());
             });
    if (!isNamed(Block->getType(), "dim3"))
      return false;
    if (isa<DeclRefExpr, MemberExpr>(Block))
      return isRagged(dyn_cast<ValueDecl>(Block->getReferencedDeclOfCallee()));
    return llvm::any_of(Block->children(), [&](const Stmt *Part) {
      return isRagged(dyn_cast_if_present<Expr>(Part));
    });
  }

private:
  bool isRagged(const ValueDecl *Holder) {
    if (!Holder || !Holder->getIdentifier() || !Seen.insert(Holder).second)
      return false;
    const auto *Variable = dyn_cast<VarDecl>(Holder);
    return (Variable && isRagged(Variable->getAnyInitializer())) || isPassedRagged(Holder) ||
           startsRagged(dyn_cast<FieldDecl>(Holder)) ||
           llvm::any_of(U.usesOf(Holder->getName()), [&](const NameUse &Use) {
             return Use.Target == Holder && makesRagged(userOf(U, Use.Node), Use.Node);
           });
  }

  bool startsRagged(const FieldDecl *Field) {
    if (!Field)
      return false;
    for (const FunctionDecl *Function : U.code().Definitions)
      if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
        for (const CXXCtorInitializer *Part : Constructor->inits())
          if (Part->getMember() == Field && isRagged(Part->getInit()))
            return true;
    return isRagged(Field->getInClassInitializer());
  }

  bool isPassedRagged(const ValueDecl *Holder) {
    const auto *Parameter = dyn_cast<ParmVarDecl>(Holder);
    const auto *Function = dyn_cast<FunctionDecl>(Holder->getDeclContext());
    return Parameter && Function && Function->getIdentifier() &&
           llvm::any_of(U.usesOf(Function->getName()), [&](const NameUse &Use) {
             unsigned Position = Parameter->getFunctionScopeIndex();
             return Position < Use.Arguments.size() && isRagged(Use.Arguments[Position]);
           });
  }

  /// `block = ...`, or `block.y = ...`.
  bool makesRagged(const Stmt *User, const Expr *Block) {
    if (const auto *Whole = dyn_cast_if_present<CXXOperatorCallExpr>(User))
      return Whole->isAssignmentOp() && bare(Whole->getArg(0)) == Block &&
             isRagged(Whole->getArg(1));
    const auto *Axis = dyn_cast_if_present<MemberExpr>(User);
    if (!Axis || !isa<FieldDecl>(Axis->getMemberDecl()) ||
        Axis->getMemberDecl()->getName() == "x" || !mayWrite(U, Axis))
      return false;
    const auto *Store = dyn_cast_if_present<BinaryOperator>(userOf(U, Axis));
    return !Store || constantOf(U, Store->getRHS()) != 1;
  }

  const Unit &U;
  llvm::DenseSet<const Decl *> Seen;
};

} // namespace

bool warpsFollowFirstAxis(const Unit &U) {
  RowSeeker Rows(U);
  return readsOnlyFirstAxis(U) && llvm::none_of(llvm::make_second_range(U.code().Launches),
                                                [&](const CUDAKernelCallExpr *Launch) {
                                                  const CallExpr *Sizes = Launch->getConfig();
                                                  return Sizes && Sizes->getNumArgs() > 1 &&
                                                         Rows.isRagged(Sizes->getArg(1));
                                                });
}

} // namespace cuda_migrate
