#include "matchers/rules/warp/lockstep/Interpreter.h"

#include "llvm/ADT/bit.h"

using namespace clang;

namespace cuda_migrate::lockstep {
namespace {

/// Past the nodes that compute nothing.
const Expr *unwrapped(const Expr *Node) {
  for (const Expr *Before = nullptr;
       Node && !isa<ImplicitCastExpr, DeclRefExpr, BinaryOperator, MemberExpr>(Node) &&
       std::exchange(Before, Node) != Node;) {
    Node = Node->IgnoreParens();
    if (const auto *Full = dyn_cast<FullExpr>(Node))
      Node = Full->getSubExpr();
    else if (const auto *Temporary = dyn_cast<CXXBindTemporaryExpr>(Node))
      Node = Temporary->getSubExpr();
    else if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Node))
      Node = Default->getExpr();
    else if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Node))
      Node = Default->getExpr();
    else if (const auto *Argument = dyn_cast<SubstNonTypeTemplateParmExpr>(Node))
      Node = Argument->getReplacement();
    else if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(Node))
      Node = Opaque->getSourceExpr();
    else if (const auto *List = dyn_cast<ParenListExpr>(Node); List && List->getNumExprs() == 1)
      Node = List->getExpr(0);
  }
  return Node && !Node->getType().isNull() ? Node : nullptr;
}

/// Null unless the type is a pointer or an array.
QualType elementType(QualType Type) {
  const ArrayType *Array = Type->getAsArrayTypeUnsafe();
  return Array ? Array->getElementType() : Type->getPointeeType();
}

std::optional<LaneValue> literalOf(Traits &Code, const Expr *Node) {
  if (const auto *Integer = dyn_cast<IntegerLiteral>(Node))
    return LaneValue::uniform(int64_t(Integer->getValue().getLimitedValue()));
  if (const auto *Real = dyn_cast<FloatingLiteral>(Node))
    return LaneValue::uniform(llvm::bit_cast<int64_t>(Real->getValueAsApproximateDouble()));
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr>(Node))
    return LaneValue::uniform(0);
  if (std::optional<int64_t> Constant = Code.constantAt(Node))
    return LaneValue::uniform(*Constant);
  return std::nullopt;
}

} // namespace

LaneValue Interpreter::valueOf(const Expr *Node) {
  Node = unwrapped(Node);
  if (!Node || !State.Active)
    return fresh();
  ++Steps;
  QualType Type = Node->getType();
  if (const auto *Cast = dyn_cast<CastExpr>(Node); Cast && !Cast->isGLValue())
    return conversion(Cast);
  if (const LaneValue *Address = knownLocal(Node)) {
    ++Steps;
    return load(LaneValue(*Address), Type, Node);
  }
  if (const auto *Operation = dyn_cast<BinaryOperator>(Node)) {
    if (Operation->isAssignmentOp())
      return assign(Operation).second;
    if (Operation->isLogicalOp())
      return truthOf(Operation, {});
    if (Operation->isCommaOp()) {
      discard(Operation->getLHS());
      return valueOf(Operation->getRHS());
    }
    LaneValue First = valueOf(Operation->getLHS());
    return binary(Operation->getOpcode(), Operation->getLHS(), First, Operation->getRHS(),
                  valueOf(Operation->getRHS()));
  }
  if (const auto *Operation = dyn_cast<UnaryOperator>(Node))
    return unary(Operation);
  if (std::optional<LaneValue> Constant = literalOf(Code, Node))
    return *Constant;
  if (isa<PseudoObjectExpr, MemberExpr, MSPropertyRefExpr>(Node))
    if (auto [Variable, Axis] = builtinAxis(Node); !Axis.empty())
      return builtin(Variable, Axis[0] - 'x');
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Node)) {
    const Expr *Then = Choice->getTrueExpr(), *Else = Choice->getFalseExpr();
    return choose(
        Node, Type,
        truthOf(Choice->getCond(),
                {Code.has(Else, Traits::Memory), Code.has(Then, Traits::Memory)}),
        [&] { return valueOf(Then); }, [&] { return valueOf(Else); });
  }
  if (const auto *Use = dyn_cast<DeclRefExpr>(Node);
      Use && isa<NonTypeTemplateParmDecl>(Use->getDecl()))
    return guess(Type, uint64_t(Use->getDecl()));
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Node))
    return valueOf(Temporary->getSubExpr());
  if (const auto *Call = dyn_cast<CallExpr>(Node); Call && !Call->isGLValue())
    return call(Call);
  if (isa<DeclRefExpr, ArraySubscriptExpr, MemberExpr, CallExpr, CastExpr>(Node))
    return load(addressOf(Node), Type, Node);
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(Node))
    return construct(Construction);
  if (isa<CXXThisExpr>(Node))
    return This;
  if (isa<InitListExpr>(Node)) {
    LaneValue Address = region(Node, Space::Local);
    initialise(Address, Type, Node);
    return load(Address, Type, Node);
  }
  if (const auto *Lambda = dyn_cast<LambdaExpr>(Node)) {
    Bound[Lambda->getLambdaClass()] = This;
    for (const LambdaCapture &Capture : Lambda->captures())
      if (Lambda->isInitCapture(&Capture))
        declare(cast<VarDecl>(Capture.getCapturedVar()));
    return region(Node, Space::Local);
  }
  if (const auto *Statements = dyn_cast<StmtExpr>(Node)) {
    execute(Statements->getSubStmt());
    return fresh();
  }
  if (!isa<UnaryExprOrTypeTraitExpr, PseudoObjectExpr>(Node))
    for (const Stmt *Part : Node->children())
      discard(dyn_cast_if_present<Expr>(Part));
  if (isLibraryBarrier(U, Node))
    State.synchronizeAll();
  return fresh(Node->isInstantiationDependent() ? LaneValue::Error : LaneValue::None);
}

LaneValue Interpreter::addressOf(const Expr *Node) {
  Node = unwrapped(Node);
  if (!Node || !State.Active)
    return fresh();
  ++Steps;
  if (const LaneValue *Address = knownLocal(Node))
    return *Address;
  if (const auto *Use = dyn_cast<DeclRefExpr>(Node); Use && !literalOf(Code, Node))
    return addressOf(Use->getDecl());
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node))
    return elementOf(Element);
  if (const auto *Member = dyn_cast<MemberExpr>(Node); Member && !literalOf(Code, Node)) {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    if (!Field)
      return addressOf(Member->getMemberDecl());
    LaneValue Object =
        Member->isArrow() ? valueOf(Member->getBase()) : addressOf(Member->getBase());
    LaneValue Address = calculate(BO_Add, Object, LaneValue::uniform(offsetOf(Field)));
    return Field->getType()->isReferenceType() ? load(Address, U.context().VoidPtrTy, Node)
                                               : Address;
  }
  if (const auto *Operation = dyn_cast<UnaryOperator>(Node)) {
    if (Operation->getOpcode() == UO_Deref)
      return valueOf(Operation->getSubExpr());
    if (Operation->isPrefix())
      return increment(Operation).first;
  }
  if (const auto *Operation = dyn_cast<BinaryOperator>(Node)) {
    if (Operation->isAssignmentOp())
      return assign(Operation).first;
    if (Operation->isCommaOp()) {
      discard(Operation->getLHS());
      return addressOf(Operation->getRHS());
    }
  }
  if (const auto *Cast = dyn_cast<CastExpr>(Node); Cast && Cast->isGLValue())
    return conversion(Cast);
  if (const auto *Call = dyn_cast<CallExpr>(Node); Call && Call->isGLValue())
    return call(Call);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Node); Choice && Choice->isGLValue())
    return choose(
        Node, U.context().VoidPtrTy, truthOf(Choice->getCond(), {}),
        [&] { return addressOf(Choice->getTrueExpr()); },
        [&] { return addressOf(Choice->getFalseExpr()); });
  LaneValue Value = valueOf(Node);
  if (Node->getType()->isRecordType() || Node->getType()->isArrayType() ||
      (Value.Sources & LaneValue::Error))
    return Value;
  LaneValue Temporary = region(Node, Space::Local);
  store(Temporary, Value, Node->getType(), Node);
  return Temporary;
}

void Interpreter::discard(const Expr *Node) {
  if (Node && Node->isGLValue())
    addressOf(Node);
  else
    valueOf(Node);
}

LaneValue Interpreter::advance(const LaneValue &Pointer, LaneValue Index, QualType Element) const {
  // An unsigned index that has wrapped round stays in its array.
  Index = convert(std::move(Index), {}, {.Bits = 32});
  LaneValue Address =
      calculate(BO_Add, Pointer, calculate(BO_Mul, Index, LaneValue::uniform(sizeOf(Element))));
  keepToSlices(Address, State.Active);
  return Address;
}

LaneValue Interpreter::elementOf(const ArraySubscriptExpr *Element) {
  const Expr *Base = Element->getLHS(), *Position = Element->getRHS();
  if (Base->getType()->isIntegerType())
    std::swap(Base, Position);
  QualType Type = elementType(Base->getType());
  LaneValue Pointer = valueOf(Base), Index = valueOf(Position);
  if (Type.isNull())
    return fresh(LaneValue::Error);
  LaneValue Address = advance(Pointer, Index, Type);
  const ConstantArrayType *Array = U.context().getAsConstantArrayType(bare(Base)->getType());
  if (Array && isa<ArraySubscriptExpr>(bare(Base)) && !(Index.Sources & LaneValue::Guess))
    for (unsigned Lane = 0; Lane < LaneCount; ++Lane)
      if (hasLane(State.Active & ~Index.Unsure, Lane) &&
          Index[Lane] >= int64_t(Array->getZExtSize()))
        PastRow = Element;
  if (!Array || !Index.Unsure || Address.isBounded())
    return Address;
  // An index from data stays within the declared length.
  Index.Base = Index.Base.mapped([&](int64_t Number, unsigned Lane) {
    return hasLane(Index.Unsure, Lane) ? llvm::mod(Number, Index.Step) : Number;
  });
  Index.Spread = int64_t(Array->getZExtSize()) - 1;
  return advance(Pointer, Index, Type);
}

LaneValue Interpreter::conversion(const CastExpr *Cast) {
  const Expr *Operand = Cast->getSubExpr();
  if (Cast->getCastKind() == CK_ToVoid) {
    discard(Operand);
    return fresh();
  }
  LaneValue Value = Cast->isGLValue() || Cast->getCastKind() == CK_ArrayToPointerDecay
                        ? addressOf(Operand)
                        : valueOf(Operand);
  if (Cast->getCastKind() == CK_DerivedToBase || Cast->getCastKind() == CK_UncheckedDerivedToBase) {
    QualType From = Operand->getType();
    const CXXRecordDecl *Derived =
        From->isPointerType() ? From->getPointeeCXXRecordDecl() : From->getAsCXXRecordDecl();
    for (const CXXBaseSpecifier *Base : Cast->path()) {
      Value = calculate(BO_Add, Value, LaneValue::uniform(offsetOf(Derived, Base->getType())));
      Derived = Base->getType()->getAsCXXRecordDecl();
    }
  }
  if (Cast->isGLValue() || Cast->getCastKind() == CK_LValueToRValue)
    return Value;
  return convert(std::move(Value), numberType(Operand->getType()), numberType(Cast->getType()));
}

LaneValue Interpreter::unary(const UnaryOperator *Operation) {
  const Expr *Operand = Operation->getSubExpr();
  NumberType Type = numberType(Operation->getType());
  switch (Operation->getOpcode()) {
  case UO_AddrOf:
    return addressOf(Operand);
  case UO_Deref:
    return load(valueOf(Operand), Operation->getType(), Operation);
  case UO_Minus:
    return calculate(BO_Sub, LaneValue::uniform(0), valueOf(Operand), Type);
  case UO_Not:
    return calculate(BO_Sub, LaneValue::uniform(-1), valueOf(Operand), Type);
  case UO_LNot:
    return truthOf(Operation, {});
  default:
    return Operation->isIncrementDecrementOp() ? increment(Operation).second : valueOf(Operand);
  }
}

LaneValue Interpreter::binary(BinaryOperatorKind Kind, const Expr *Left, const LaneValue &First,
                              const Expr *Right, const LaneValue &Second) {
  QualType LeftElement = elementType(Left->getType()), RightElement = elementType(Right->getType());
  if (Kind == BO_Sub && !RightElement.isNull())
    return calculate(BO_Div, calculate(BO_Sub, First, Second),
                     LaneValue::uniform(sizeOf(RightElement)));
  if (Kind == BO_Add && !RightElement.isNull())
    return advance(Second, First, RightElement);
  if (BinaryOperator::isAdditiveOp(Kind) && !LeftElement.isNull())
    return advance(First, calculate(Kind, LaneValue::uniform(0), Second), LeftElement);
  // In the first block, `blockIdx.x * n` does not rest on the guess for `n`.
  for (const LaneValue *Factor : {&First, &Second})
    if (Kind == BO_Mul && Factor->Sources == LaneValue::Launch && Factor->commonTo(WholeWarp) == 0)
      return *Factor;
  NumberType LeftType = numberType(Left->getType()), RightType = numberType(Right->getType());
  // A compound assignment and a template have no conversions in the AST.
  NumberType Common = RightType.IsReal ? RightType : LeftType;
  return calculate(Kind, convert(First, LeftType, Common), convert(Second, RightType, Common),
                   Common);
}

std::pair<LaneValue, LaneValue> Interpreter::assign(const BinaryOperator *Assignment) {
  const Expr *Target = Assignment->getLHS(), *Source = Assignment->getRHS();
  QualType Type = Target->getType();
  LaneValue Value = valueOf(Source), Address = addressOf(Target);
  NumberType Computed = numberType(Source->getType());
  if (Assignment->isCompoundAssignmentOp()) {
    Value = binary(BinaryOperator::getOpForCompoundAssignment(Assignment->getOpcode()), Target,
                   load(Address, Type, Target), Source, Value);
    Computed.IsReal |= numberType(Type).IsReal;
  }
  Value = convert(std::move(Value), Computed, numberType(Type));
  store(Address, Value, Type, Target);
  Log.LeftRow |= Target == std::exchange(PastRow, nullptr);
  return {Address, Value};
}

std::pair<LaneValue, LaneValue> Interpreter::increment(const UnaryOperator *Operation) {
  const Expr *Target = Operation->getSubExpr();
  QualType Type = Target->getType();
  LaneValue Address = addressOf(Target), Old = load(Address, Type, Target);
  LaneValue Step = LaneValue::uniform(Operation->isIncrementOp() ? 1 : -1);
  LaneValue New =
      Type->isPointerType()
          ? advance(Old, Step, Type->getPointeeType())
          : calculate(BO_Add, Old, convert(Step, {}, numberType(Type)), numberType(Type));
  store(Address, New, Type, Target);
  return {Address, Operation->isPrefix() ? New : Old};
}

void Interpreter::initialise(const LaneValue &Address, QualType Type, const Expr *Initial) {
  const auto *List = dyn_cast_if_present<InitListExpr>(unwrapped(Initial));
  if (Type->isReferenceType())
    return store(Address, addressOf(Initial), U.context().VoidPtrTy, Initial);
  if (!List) {
    LaneValue Value = valueOf(Initial);
    return store(Address, convert(Value, numberType(Initial->getType()), numberType(Type)), Type,
                 Initial);
  }
  store(Address, fresh(), Type, Initial);
  auto Part = [&](int64_t Offset) {
    return calculate(BO_Add, Address, LaneValue::uniform(Offset));
  };
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (const ArrayType *Array = Type->getAsArrayTypeUnsafe()) {
    for (auto [Index, Given] : llvm::enumerate(List->inits()))
      initialise(Part(Index * sizeOf(Array->getElementType())), Array->getElementType(), Given);
  } else if (Record && List->getNumInits() == Record->getNumFields() &&
             !(List->isSemanticForm() && List->isTransparent())) {
    for (auto [Field, Given] : llvm::zip(Record->fields(), List->inits()))
      initialise(Part(offsetOf(Field)), Field->getType(), Given);
  } else if (List->getNumInits() == 1) {
    initialise(Address, Type, List->getInit(0));
  } else {
    for (const Expr *Given : List->inits())
      discard(Given);
  }
}

} // namespace cuda_migrate::lockstep
