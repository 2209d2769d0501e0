// The part of FlowVisitor for uses that do not move a name: they print it, test it or write to it.
#include "matchers/rules/symbols/FlowVisitor.h"

#include "matchers/ast/DeviceSymbols.h"
#include "matchers/rules/symbols/Carriers.h"
#include "matchers/rules/symbols/Containers.h"
#include "matchers/rules/symbols/Names.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// A C function that writes text to its first argument.
struct TextFunction {
  enum Action { Format, Copy, Append };

  StringRef Name;
  Action Does;
  unsigned TextArgument;
};

constexpr TextFunction TextFunctions[] = {
    {"sprintf", TextFunction::Format, 1}, {"snprintf", TextFunction::Format, 2},
    {"strcpy", TextFunction::Copy, 1},    {"strncpy", TextFunction::Copy, 1},
    {"strcat", TextFunction::Append, 1},  {"strncat", TextFunction::Append, 1},
};

constexpr size_t KeepsAll = SIZE_MAX;

size_t constantOrZero(const Expr *Value, const ASTContext &Context) {
  Expr::EvalResult Result;
  if (Value->isValueDependent() || !Value->EvaluateAsInt(Result, Context) ||
      Result.Val.getInt().isNegative())
    return 0;
  return Result.Val.getInt().getLimitedValue();
}

bool isNullTest(const Stmt *User, ASTContext &Context) {
  if (const auto *Cast = dyn_cast_if_present<CastExpr>(User))
    return Cast->getCastKind() == CK_PointerToBoolean;
  if (const auto *Unary = dyn_cast_if_present<UnaryOperator>(User))
    return Unary->getOpcode() == UO_LNot;
  if (const auto *Binary = dyn_cast_if_present<BinaryOperator>(User)) {
    auto IsNull = [&](const Expr *Side) {
      return Side->IgnoreParenImpCasts()->isNullPointerConstant(Context,
                                                                Expr::NPC_ValueDependentIsNotNull);
    };
    return Binary->isLogicalOp() ||
           (Binary->isEqualityOp() && (IsNull(Binary->getLHS()) || IsNull(Binary->getRHS())));
  }
  return isa_and_present<IfStmt, ForStmt, WhileStmt>(User);
}

bool isCast(const Stmt *User, CastKind Kind) {
  const auto *Cast = dyn_cast_if_present<CastExpr>(User);
  return Cast && Cast->getCastKind() == Kind;
}

bool appendsToString(const Stmt *User) {
  if (const auto *Operator = dyn_cast_if_present<CXXOperatorCallExpr>(User))
    return Operator->getOperator() == OO_PlusEqual;
  const auto *Member = dyn_cast_if_present<MemberExpr>(User);
  return Member &&
         llvm::is_contained({"append", "push_back"}, Member->getMemberDecl()->getNameAsString());
}

} // namespace

bool FlowVisitor::visitTextFunction(const CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  if (!Callee || !Callee->getIdentifier() || !Callee->isExternC())
    return false;
  const auto *Known = std::ranges::find(TextFunctions, Callee->getName(), &TextFunction::Name);
  if (Known == std::end(TextFunctions) || Call->getNumArgs() <= Known->TextArgument)
    return false;

  // `buffer + 5 + n` leaves at least five characters alone.
  const Expr *Target = withoutConversions(Call->getArg(0));
  std::optional<size_t> Skipped;
  for (const BinaryOperator *Sum;
       (Sum = dyn_cast<BinaryOperator>(Target)) && Sum->getOpcode() == BO_Add;
       Target = withoutConversions(Sum->getLHS()))
    Skipped = Skipped.value_or(0) + constantOrZero(Sum->getRHS(), U.context());
  auto [Declared, Use] = accessedDecl(Target);
  std::string Id = Declared ? carrierId(U, Declared) : "";
  if (Id.empty())
    return false;

  Finder.claim(Use);
  const Expr *Text = Call->getArg(Known->TextArgument);
  const auto *Format = dyn_cast<clang::StringLiteral>(withoutConversions(Text));
  if (Skipped || Known->Does == TextFunction::Append) {
    U.record(CarrierWrite{Id, Skipped.value_or(KeepsAll)});
  } else if (Known->Does == TextFunction::Copy) {
    U.recordOnce(CarrierRead{Id});
    U.record(Flow{Id, Finder.sourcesOf(Text)});
  } else {
    flowFrom(Id, Source::Pattern,
             Format && Format->isOrdinary() ? formatPattern(Format->getString()) : "*");
  }
  return true;
}

void FlowVisitor::visitContainerCall(const CallExpr *Call) {
  auto IdOf = [&](const Expr *Container) {
    const ValueDecl *Declared = accessedDecl(Container).first;
    return Declared ? carrierId(U, Declared) : "";
  };
  auto LoseTrack = [&](const std::string &Id) {
    U.recordOnce(CarrierRead{Id});
    flowFrom(Id, Source::Opaque);
  };
  if (const Expr *Container = containerOf(Call)) {
    std::string Id = IdOf(Container);
    if (Id.empty())
      return;
    QualType Address = U.context().getPointerType(U.context().VoidTy.withConst());
    for (const Expr *Value : storedBy(Call))
      if (!Value)
        LoseTrack(Id);
      else
        flow(Id, holdsAddresses(Value->getType()) ? Value->getType() : Address, Value);
    // `emplace_back` returns the element, which a statement throws away.
    if (Ancestors.size() < 2 || !isa<Expr>(Ancestors.end()[-2]) ||
        isa<FullExpr>(Ancestors.end()[-2]))
      Finder.claim(Call);
    return;
  }
  // An algorithm can do anything with the elements.
  const FunctionDecl *Callee = Call->getDirectCallee();
  if ((Callee && U.inProject(Callee->getLocation())) || Call->isInstantiationDependent() ||
      contentsOf(Call))
    return;
  for (const Expr *Argument : Call->arguments())
    if (isAddressContainer(withoutConversions(Argument)->getType()))
      for (const Source &From : Finder.sourcesOf(Argument))
        if (From.What == Source::Carrier)
          LoseTrack(From.Value);
}

void FlowVisitor::recordNameAsPointer(const CastExpr *Cast) {
  if (!Cast->getType()->isVoidPointerType())
    return;
  const auto *Literal = dyn_cast<clang::StringLiteral>(withoutConversions(Cast));
  if (!Literal || !Literal->isOrdinary() || !looksLikeSymbolName(Literal->getString()))
    return;
  // To `memcpy` and its like, it is data.
  auto User = llvm::find_if_not(llvm::reverse(Ancestors), llvm::IsaPred<CastExpr, ParenExpr>);
  const auto *Call = User == Ancestors.rend() ? nullptr : dyn_cast<CallExpr>(*User);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (Callee && !isa<CXXMethodDecl>(Callee) && !U.inProject(Callee->getLocation()))
    return;
  U.record(NameAsPointer{Literal->getString().str(), U.spelling(Literal->getSourceRange())});
}

void FlowVisitor::visitOtherUse(const Expr *Use) {
  // Of a container, only the elements are read.
  if (Finder.isClaimed(Use) || !canCarryName(Use->getType()) || isAddressContainer(Use->getType()))
    return;
  const ValueDecl *Declared = accessedDecl(Use).first;
  std::string Id = Declared && !isDeviceSymbol(Declared) ? carrierId(U, Declared) : "";
  if (Id.empty())
    return;

  // Climb from a table to the one string that is used.
  ArrayRef<const Stmt *> Around = ArrayRef(Ancestors).drop_back();
  auto User = [&] { return Around.empty() ? nullptr : Around.back(); };
  auto Climb = [&] {
    Use = cast<Expr>(Around.back());
    Around = Around.drop_back();
  };
  while (isa_and_present<ParenExpr>(User()) ||
         (!isText(Use->getType()) && !Use->getType()->isVoidPointerType() &&
          (isa_and_present<ArraySubscriptExpr>(User()) || isCast(User(), CK_LValueToRValue) ||
           isCast(User(), CK_ArrayToPointerDecay))))
    Climb();

  QualType Type = Use->getType();
  bool IsBuffer = isText(Type) && !Type->isPointerType();
  if (isa_and_present<UnaryExprOrTypeTraitExpr>(User())) {
    if (IsBuffer)
      U.recordOnce(CarrierRead{Id});
    return;
  }
  if (isCast(User(), CK_LValueToRValue))
    Climb();
  if (!IsBuffer && isNullTest(User(), U.context()))
    return;
  U.recordOnce(CarrierRead{Id});

  // Clang adds no conversions in code that it cannot resolve.
  const auto *Whole = dyn_cast_if_present<Expr>(User());
  bool OnlyRead =
      U.context().getBaseElementType(Type).isConstQualified() ||
      (Use->isPRValue() && (isText(Type) || Type->isVoidPointerType())) ||
      (isCast(User(), CK_NoOp) && Whole->getType().isConstQualified()) ||
      (Whole && Whole->isTypeDependent() && Type->isPointerType() && !isa<UnaryOperator>(Whole));
  if (OnlyRead)
    return;
  if (isStdString(Type) && appendsToString(User()))
    U.record(CarrierWrite{Id, KeepsAll});
  else if (IsBuffer && isCast(User(), CK_ArrayToPointerDecay))
    visitBufferUse(Id, Around.drop_back());
  else
    escape(Id, Type);
}

void FlowVisitor::visitBufferUse(const std::string &Id, ArrayRef<const Stmt *> Around) {
  while (!Around.empty() && isa<ParenExpr, BinaryOperator>(Around.back()) &&
         (isa<ParenExpr>(Around.back()) || cast<BinaryOperator>(Around.back())->isAdditiveOp()))
    Around = Around.drop_back();
  const auto *User = Around.empty() ? nullptr : dyn_cast<Expr>(Around.back());
  if (const auto *Element = dyn_cast_if_present<ArraySubscriptExpr>(User)) {
    if (Around.size() < 2 || !isCast(Around.drop_back().back(), CK_LValueToRValue))
      U.record(CarrierWrite{Id, constantOrZero(Element->getIdx(), U.context())});
    return;
  }
  const auto *Call = dyn_cast_if_present<CallExpr>(User);
  bool Printed = Call && Call->getDirectCallee() &&
                 StringRef(Call->getDirectCallee()->getNameAsString()).ends_with("printf");
  if (Printed || (isa_and_present<CastExpr>(User) && !allowsWrites(User->getType())))
    return;
  // As `void *` it is memory, which proves nothing about text.
  if (User && User->getType()->isVoidPointerType())
    flowFrom(Id, Source::Opaque);
  else
    flowFrom(Id, Source::Pattern, "*");
}

} // namespace cuda_migrate
