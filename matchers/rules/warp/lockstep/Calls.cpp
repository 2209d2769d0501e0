#include "matchers/rules/warp/lockstep/Interpreter.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using llvm::SaveAndRestore;

namespace cuda_migrate::lockstep {
namespace {

/// A copy or an assignment that the compiler writes.
bool copiesMembers(const FunctionDecl *Callee) {
  const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee);
  const auto *Constructor = dyn_cast_if_present<CXXConstructorDecl>(Callee);
  return Method && !Method->isUserProvided() &&
         (Constructor ? Constructor->isCopyOrMoveConstructor()
                      : Method->isCopyAssignmentOperator() || Method->isMoveAssignmentOperator());
}

/// A barrier, a pipeline or CUB's storage, which orders its own accesses.
bool isLibraryObject(const Unit &U, QualType Type) {
  const RecordDecl *Class = Type->getAsRecordDecl();
  return Class && !U.inProject(Class->getLocation()) &&
         !Class->getDeclContext()->getRedeclContext()->isTranslationUnit();
}

} // namespace

std::vector<Race> Interpreter::run(const FunctionDecl *Root) {
  State.Active = llvm::maskTrailingOnes<LaneMask>(
      std::min<int64_t>(Setting.Given.threads() - int64_t(Setting.Warp) * LaneCount, LaneCount));
  At = pointAt(nullptr, Root);
  This = region(Root->getParent(), Space::Local);
  State.overwrite(This[0], This[0]).IsUniform = true;
  for (auto [Index, Parameter] : llvm::enumerate(Root->parameters())) {
    QualType Type = Parameter->getType();
    LaneValue Address = addressOf(Parameter), Value = guess(Type, uint64_t(Parameter));
    if (Parameter == Setting.ThreadNumber)
      Value = threadNumber();
    else if (Parameter == Setting.SmallParameter)
      Value = LaneValue::uniform(SmallGuess, LaneValue::Guess);
    else if (Index < Setting.Given.Arguments.size() && Setting.Given.Arguments[Index])
      Value = LaneValue::uniform(*Setting.Given.Arguments[Index], LaneValue::Launch);
    if (Type->isRecordType())
      State.overwrite(Address[0], Address[0]).IsUniform = true;
    else if (!Type->isReferenceType())
      store(Address, Value, Type, nullptr);
  }
  enter(Root);
  return std::move(Met.Races);
}

unsigned Interpreter::activationsOf(const FunctionDecl *Function) const {
  unsigned Count = 0;
  for (const Point *Outer = At; Outer; Outer = Outer->Parent)
    Count += Outer->IsCall && Outer->Function == Function;
  return Count;
}

bool Interpreter::canEnter(const FunctionDecl *Callee) {
  // Enough to halve a warp down to one lane. A tree of calls is cut by its steps.
  constexpr unsigned MostActivations = 7, MostStepsOfRecursion = 1 << 14;
  if (!Code.canFollow(Callee))
    return false;
  unsigned Active = activationsOf(Callee);
  return !Active || (Active < MostActivations && Steps < MostStepsOfRecursion &&
                     Code.has(Callee, Traits::Memory));
}

void Interpreter::enter(const FunctionDecl *Function) {
  Log.Entered.insert(Function);
  WarpState Done;
  SaveAndRestore Returns(Returned, &Done);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    for (const CXXCtorInitializer *Initializer : Constructor->inits()) {
      const FieldDecl *Field = Initializer->getMember();
      QualType Type = Field ? Field->getType() : Initializer->getInit()->getType();
      if (Type.isNull())
        continue;
      int64_t Offset = Field ? offsetOf(Field) : offsetOf(Constructor->getParent(), Type);
      initialise(calculate(BO_Add, This, LaneValue::uniform(Offset)), Type, Initializer->getInit());
    }
  execute(Function->getBody());
  State.merge(std::move(Done));
}

LaneValue Interpreter::invoke(const Expr *Node, const FunctionDecl *Callee, const LaneValue &Object,
                              Arguments Given) {
  // An argument may call the same function.
  std::vector<LaneValue> Values;
  for (auto [Parameter, Argument] : llvm::zip(Callee->parameters(), Given))
    Values.push_back(Parameter->getType()->isReferenceType() ? addressOf(Argument)
                                                             : valueOf(Argument));
  // A recursive call has variables of its own.
  std::optional<SaveAndRestore<decltype(Bound)>> CallersVariables;
  unsigned CallersDepth = RecursionDepth;
  if (activationsOf(Callee)) {
    CallersVariables.emplace(Bound);
    for (const Decl *Declared : llvm::make_first_range(CallersVariables->get()))
      if (Declared->getParentFunctionOrMethod() == Callee)
        Bound.erase(Declared);
    ++RecursionDepth;
  }
  for (auto [Parameter, Value] : llvm::zip(Callee->parameters(), Values))
    if (Parameter->getType()->isReferenceType())
      Bound[Parameter] = Value;
    else
      store(addressOf(Parameter), Value, Parameter->getType(), Node);
  {
    auto Captured = Bound.find(dyn_cast<CXXRecordDecl>(Callee->getParent()));
    SaveAndRestore Receiver(This, Captured == Bound.end() ? Object : Captured->second);
    SaveAndRestore Here(At, pointAt(Node, Callee));
    enter(Callee);
  }
  QualType Type = Callee->getReturnType();
  LaneValue Result = region(Callee, Space::Local);
  RecursionDepth = CallersDepth;
  if (!Type->isRecordType())
    return load(Result, Type->isReferenceType() ? U.context().VoidPtrTy : Type, Node);
  LaneValue Copy = region(Node, Space::Local);
  store(Copy, Result, Type, Node);
  return Copy;
}

void Interpreter::destroy(const VarDecl *Local, const Stmt *After) {
  const CXXRecordDecl *Class = Local && Local->hasLocalStorage() && Local->getInit()
                                   ? Local->getType()->getAsCXXRecordDecl()
                                   : nullptr;
  if (!Class || !Class->hasDefinition() || !Class->hasUserDeclaredDestructor() ||
      !Class->getDestructor() || !canEnter(Class->getDestructor()->getDefinition()))
    return;
  SaveAndRestore Here(At, pointAt(After));
  invoke(Local->getInit(), Class->getDestructor()->getDefinition(), addressOf(Local), {});
}

LaneValue Interpreter::construct(const CXXConstructExpr *Construction) {
  const FunctionDecl *Callee = calledBy(Construction);
  Arguments Given(Construction->getArgs(), Construction->getNumArgs());
  if (copiesMembers(Callee) && Given.size() == 1)
    return valueOf(Given[0]);
  LaneValue Object = region(Construction, Space::Local);
  store(Object, fresh(), Construction->getType(), Construction);
  if (canEnter(Callee))
    invoke(Construction, Callee, Object, Given);
  else if (!Given.empty())
    store(Object, callOpaque(Construction, Callee, Given), Construction->getType(), Construction);
  return Object;
}

LaneValue Interpreter::call(const CallExpr *Call) {
  const FunctionDecl *Callee = targetOf(Call);
  Arguments Given(Call->getArgs(), Call->getNumArgs());
  const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee);
  const Expr *Receiver = nullptr;
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(Call))
    Receiver = Member->getImplicitObjectArgument();
  else if (Method && isa<CXXOperatorCallExpr>(Call))
    Receiver = Given.consume_front();

  bool IsFollowed = Callee && canEnter(Callee) && !isa<CUDAKernelCallExpr>(Call);
  if (!IsFollowed)
    if (std::optional<LaneValue> Property = groupProperty(Call, Receiver))
      return *Property;
  LaneValue Object = !Receiver                              ? This
                     : Receiver->getType()->isPointerType() ? valueOf(Receiver)
                                                            : addressOf(Receiver);
  if (Receiver && copiesMembers(Callee) && Given.size() == 1) {
    store(Object, valueOf(Given[0]), Receiver->getType(), Receiver);
    return Object;
  }
  if (IsFollowed)
    return invoke(Call, Callee, Object, Given);
  // `uint3 t = threadIdx` converts, and the operators of `__half` assign.
  if (Receiver && Call->getType()->isRecordType() && isa<CXXConversionDecl>(Callee))
    return Object;
  LaneValue Result = callOpaque(Call, Callee, Given);
  if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Call);
      Receiver && Operator && Operator->isAssignmentOp())
    store(Object, fresh(), Receiver->getType(), Receiver);
  else if (isa_and_present<CXXConversionDecl>(Callee))
    note(Access::Read, Object, Receiver->getType(), Receiver);
  return Result;
}

LaneValue Interpreter::callOpaque(const Expr *Node, const FunctionDecl *Callee, Arguments Given) {
  StringRef Name = calleeName(Node);
  bool IsOwn = Callee && !Callee->isImplicit() && U.inProject(Callee->getLocation());
  std::vector<LaneValue> Values;
  std::vector<std::pair<LaneValue, const Expr *>> Changed;
  for (auto [Index, Argument] : llvm::enumerate(Given)) {
    QualType Type = Callee && Index < Callee->getNumParams()
                        ? Callee->getParamDecl(Index)->getType()
                        : QualType();
    if (isLibraryObject(U, Argument->getType())) {
      discard(Argument);
      Values.push_back(fresh());
      continue;
    }
    if (Type.isNull() || !Type->isLValueReferenceType() ||
        Type->getPointeeType().isConstQualified()) {
      Values.push_back(valueOf(Argument));
      continue;
    }
    Changed.emplace_back(addressOf(Argument), Argument);
    Values.push_back(load(Changed.back().first, Argument->getType(), Argument));
  }
  bool Swaps = Name == "swap" && Changed.size() == 2 && !Given[0]->getType()->isRecordType();
  for (auto [Index, Target] : llvm::enumerate(Changed))
    store(Target.first, Swaps ? Values[1 - Index] : fresh(), Target.second->getType(),
          Target.second);

  for (auto [Argument, Value] : llvm::zip(Given, Values)) {
    if (!Argument->getType()->isPointerType())
      continue;
    QualType Pointee = Argument->getType()->getPointeeType();
    LaneValue Anywhere = calculate(BO_Add, Value, fresh());
    if (isAtomicFunction(Name) && !IsOwn) {
      note(Access::Atomic, Value, Pointee, Argument);
    } else if (spaceOf(Value) == Space::Local && !Pointee.isConstQualified()) {
      store(Value, fresh(), Pointee, Argument);
    } else if (spaceOf(Value) == Space::Shared && !IsOwn && Callee &&
               Callee->getDeclContext()->getRedeclContext()->isTranslationUnit() &&
               !Name.starts_with("__")) {
      // As `sincosf` and `memcpy` do.
      note(Pointee.isConstQualified() ? Access::Read : Access::Write, Value, Pointee, Argument);
    } else if (spaceOf(Value) == Space::Shared && IsOwn && !Callee->hasBody()) {
      // Another unit defines the function, which may do anything to the array.
      Log.GivenShared.insert(Callee);
      note(Pointee.isConstQualified() ? Access::Read : Access::Write, Anywhere, Pointee, Argument);
      note(Access::Read, calculate(BO_Add, Value, fresh()), Pointee, Argument);
      std::erase_if(Met.Races, [&](const Race &Next) { return Next.Earlier->At == At; });
    }
  }

  bool IsUnknown = Node->isInstantiationDependent() || (IsOwn && Callee->hasBody());
  if (Name == "__syncwarp" && !Values.empty() && Values[0].commonTo(State.Active) != WholeWarp) {
    State.synchronizeActive([](const Access &) { return true; });
  } else if (isLibraryBarrier(U, Node) || (IsUnknown && Node == At->Statement) ||
             (IsOwn && Callee->hasBody() && Code.has(Callee, Traits::Barrier))) {
    State.synchronizeAll();
    IsBlind = false;
  }
  if (const auto *Call = dyn_cast<CallExpr>(Node); Call && !IsOwn)
    if (std::optional<LaneValue> Result = intrinsic(Call, Values))
      return *Result;

  unsigned Sources = IsUnknown ? LaneValue::Error : LaneValue::None;
  bool IsUniform = !Given.empty() && !isa<CXXMemberCallExpr>(Node) && !Node->isGLValue();
  for (auto [Argument, Value] : llvm::zip(Given, Values)) {
    Sources |= Value.Sources & LaneValue::Error;
    IsUniform &= Argument->getType()->isArithmeticType() && Value.commonTo(State.Active);
  }
  return IsUniform && !Sources && Node->getType()->isIntegerType() ? guess(Node->getType(), 0)
                                                                   : fresh(Sources);
}

} // namespace cuda_migrate::lockstep
