#include "matchers/rules/runtime/Writes.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// What the toolkit stores through an argument, for a function or for the attribute it is asked.
struct Output {
  StringRef Name;
  unsigned Position;
  Origin::Kind What;
};

constexpr Output Outputs[] = {
    {"cuDeviceComputeCapability", 0, Origin::DeviceMajor},
    {"cuDeviceComputeCapability", 1, Origin::DeviceMinor},
    {"cudaDevAttrComputeCapabilityMajor", 0, Origin::DeviceMajor},
    {"cudaDevAttrComputeCapabilityMinor", 0, Origin::DeviceMinor},
    {"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR", 0, Origin::DeviceMajor},
    {"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR", 0, Origin::DeviceMinor},
    {"cudaDevAttrMaxRegistersPerBlock", 0, Origin::RegistersPerBlock},
    {"CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK", 0, Origin::RegistersPerBlock},
    {"cudaRuntimeGetVersion", 0, Origin::ToolkitVersion},
    {"cudaDriverGetVersion", 0, Origin::ToolkitVersion},
    {"cuDriverGetVersion", 0, Origin::ToolkitVersion},
    {"nvrtcVersion", 0, Origin::ToolkitMajor},
    {"nvrtcVersion", 1, Origin::ToolkitMinor},
};

Origin::Kind outputOf(const FunctionDecl *Callee, ArrayRef<const Expr *> Arguments,
                      unsigned Position) {
  const auto *Attribute =
      Arguments.size() > 1 ? dyn_cast<DeclRefExpr>(bare(Arguments[1])) : nullptr;
  for (const Output &Next : Outputs)
    if (Next.Position == Position &&
        (Next.Name == identifierOf(Callee) ||
         (Attribute && Next.Name == identifierOf(Attribute->getDecl()))))
      return Next.What;
  return Origin::Other;
}

/// An integer, or what points to some.
bool carriesNumber(QualType Type) {
  if (Type.isNull() || Type->isDependentType())
    return false;
  const clang::Type *Element = Type.getNonReferenceType()->getPointeeOrArrayElementType();
  return Element->isIntegerType() && !Element->isBooleanType() && !Element->isAnyCharacterType();
}

class WriteLister {
public:
  WriteLister(const Unit &Parsed, const FunctionDecl *In) : U(Parsed), Function(In) {}

  void initialize(const ValueDecl *Declared, const Expr *Value, const Stmt *At) {
    if (!Declared || !Value || !carriesNumber(Declared->getType()))
      return;
    Found[Declared].push_back({.At = At, .Value = Value, .Replaces = true});
    // What is written through the new name is not followed.
    if (const ValueDecl *Aliased = isWritable(Declared->getType()) ? storageOf(Value) : nullptr)
      Found[Aliased].push_back({.At = At});
  }

  void addAll(const Stmt *Code) {
    for (const Stmt *Node : descendants(Code))
      add(Node);
  }

  Writes Found;

private:
  void add(const Stmt *Node) {
    if (const auto *Declaration = dyn_cast<DeclStmt>(Node)) {
      for (const Decl *Declared : Declaration->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Declared))
          initialize(Variable, Variable->getInit(), Node);
    } else if (const auto *Binary = dyn_cast<BinaryOperator>(Node)) {
      addAssignment(Binary);
    } else if (const auto *Unary = dyn_cast<UnaryOperator>(Node);
               Unary && Unary->isIncrementDecrementOp()) {
      if (const ValueDecl *Stored = storageOf(Unary->getSubExpr()))
        Found[Stored].push_back({.At = Node});
    } else if (const auto *Return = dyn_cast<ReturnStmt>(Node)) {
      if (Function && Return->getRetValue() && carriesNumber(Function->getReturnType()))
        Found[Function].push_back({.At = Node, .Value = Return->getRetValue()});
    } else if (const auto *Call = dyn_cast<CallExpr>(Node)) {
      const FunctionDecl *Callee = Call->getDirectCallee();
      bool HasObject = isa<CXXOperatorCallExpr>(Call) && isa_and_present<CXXMethodDecl>(Callee);
      addArguments(Node, Callee,
                   ArrayRef(Call->getArgs(), Call->getNumArgs()).drop_front(HasObject));
    } else if (const auto *Made = dyn_cast<CXXConstructExpr>(Node)) {
      addArguments(Node, Made->getConstructor(), {Made->getArgs(), Made->getNumArgs()});
    } else if (const auto *List = dyn_cast<InitListExpr>(Node)) {
      addFields(List);
    }
  }

  void addAssignment(const BinaryOperator *Assignment) {
    const ValueDecl *Stored =
        Assignment->isAssignmentOp() ? storageOf(Assignment->getLHS()) : nullptr;
    if (!Stored)
      return;
    bool IsPlain = Assignment->getOpcode() == BO_Assign;
    // Code gathers statuses with `|=`, which keeps the only one that is not zero.
    if (IsPlain || Assignment->getOpcode() == BO_OrAssign)
      Found[Stored].push_back({.At = Assignment,
                               .Value = Assignment->getRHS(),
                               .Replaces = IsPlain && variableOf(Assignment->getLHS())});
    if (!IsPlain)
      Found[Stored].push_back({.At = Assignment});
  }

  void addArguments(const Stmt *Call, const FunctionDecl *Callee,
                    ArrayRef<const Expr *> Arguments) {
    bool IsOwn = Callee && U.inProject(Callee->getLocation());
    for (auto [Position, Argument] : llvm::enumerate(Arguments)) {
      const ParmVarDecl *Parameter =
          Callee && Position < Callee->getNumParams() ? Callee->getParamDecl(Position) : nullptr;
      bool IsFollowed = IsOwn && Parameter && carriesNumber(Parameter->getType());
      if (IsFollowed)
        Found[Parameter].push_back({.At = Call, .Value = Argument, .IsArgument = true});
      const ValueDecl *Stored = storageOf(Argument);
      if (!Stored || !isWritable(Parameter ? Parameter->getType() : Argument->getType()))
        continue;
      Origin::Kind What = outputOf(Callee, Arguments, Position);
      Found[Stored].push_back({.At = Call,
                               .Through = IsFollowed && What == Origin::Other ? Parameter : nullptr,
                               .What = What});
    }
  }

  void addFields(const InitListExpr *List) {
    if (List->getType().isNull() || !List->getType()->isStructureOrClassType())
      return;
    const RecordDecl *Record = List->getType()->getAsRecordDecl();
    const auto *Class = dyn_cast<CXXRecordDecl>(Record);
    if (Class && (!Class->hasDefinition() || Class->getNumBases()))
      return;
    for (auto [Field, Value] : llvm::zip(Record->fields(), List->inits()))
      initialize(Field, Value, List);
  }

  const Unit &U;
  const FunctionDecl *Function;
};

} // namespace

StringRef identifierOf(const Decl *Declared) {
  const auto *Named = dyn_cast_if_present<NamedDecl>(Declared);
  return Named && Named->getIdentifier() ? Named->getName() : "";
}

bool isStatus(const Expr *Value) {
  Value = Value->IgnoreParenCasts();
  // In C an enumerator is an `int`.
  const auto *Name = dyn_cast<DeclRefExpr>(Value);
  if (Name && isa<EnumConstantDecl>(Name->getDecl()))
    return identifierOf(cast<Decl>(Name->getDecl()->getDeclContext())) == "cudaError";
  return isNamed(Value->getType(), "cudaError");
}

bool isWritable(QualType Type) {
  return Type->isPointerOrReferenceType() && !Type->getPointeeType().isConstQualified();
}

const ValueDecl *storageOf(const Expr *Value) {
  Value = Value->IgnoreParenCasts();
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Value))
    return storageOf(Element->getBase());
  if (const auto *Unary = dyn_cast<UnaryOperator>(Value))
    return llvm::is_contained({UO_Deref, UO_AddrOf}, Unary->getOpcode())
               ? storageOf(Unary->getSubExpr())
               : nullptr;
  const auto *Member = dyn_cast<MemberExpr>(Value);
  const ValueDecl *Declared = Member ? Member->getMemberDecl() : variableOf(Value);
  return isa_and_present<VarDecl, FieldDecl>(Declared) && carriesNumber(Declared->getType())
             ? Declared
             : nullptr;
}

Writes writesIn(const Unit &U, const Decl *Owner) {
  WriteLister Lister(U, dyn_cast<FunctionDecl>(Owner));
  if (const auto *Variable = dyn_cast<VarDecl>(Owner)) {
    Lister.initialize(Variable, Variable->getInit(), Variable->getInit());
    Lister.addAll(Variable->getInit());
  }
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Owner))
    for (const CXXCtorInitializer *Part : Constructor->inits()) {
      Lister.initialize(Part->getMember(), Part->getInit(), Part->getInit());
      Lister.addAll(Part->getInit());
    }
  Lister.addAll(Owner->getBody());
  return std::move(Lister.Found);
}

std::vector<const Write *> writesReaching(const Unit &U, const Expr *Use, ArrayRef<Write> All) {
  std::vector<const Write *> Every, Found;
  llvm::DenseMap<const Stmt *, std::vector<const Write *>> Within;
  for (const Write &Step : All) {
    Every.push_back(&Step);
    for (const Stmt *Around = Step.At; Around; Around = parentOf(U, Around))
      Within[Around].push_back(&Step);
  }
  const Stmt *Node = Use;
  for (const Stmt *Parent; (Parent = parentOf(U, Node)); Node = Parent) {
    if (isa<LabelStmt, LambdaExpr>(Parent))
      return Every;
    if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Parent)) {
      llvm::append_range(Found, Within.lookup(Parent));
      continue;
    }
    // A case of a `switch` starts past the statements before it.
    bool RunsInOrder =
        isa<CompoundStmt>(Parent) && llvm::none_of(Parent->children(), llvm::IsaPred<SwitchCase>);
    std::vector<const Stmt *> Before(Parent->child_begin(), llvm::find(Parent->children(), Node));
    for (const Stmt *Earlier : llvm::reverse(Before)) {
      if (isa_and_present<LabelStmt>(Earlier))
        return Every;
      std::vector<const Write *> Steps = Within.lookup(Earlier);
      llvm::append_range(Found, Steps);
      if (RunsInOrder && llvm::any_of(Steps, [&](const Write *Step) {
            return Step->Replaces && Step->At == Earlier;
          }))
        return Found;
    }
  }
  return Found;
}

const Expr *assignedAt(const Unit &U, const Expr *Target) {
  const auto *Store = dyn_cast_if_present<BinaryOperator>(userOf(U, Target));
  return Store && Store->getOpcode() == BO_Assign && bare(Store->getLHS()) == Target
             ? Store->getRHS()
             : nullptr;
}

const Stmt *statementAfter(const Unit &U, const Stmt *Statement) {
  const auto *Block = dyn_cast_if_present<CompoundStmt>(parentOf(U, Statement));
  if (!Block || Block->body_back() == Statement)
    return nullptr;
  return *std::next(llvm::find(Block->body(), Statement));
}

} // namespace cuda_migrate
