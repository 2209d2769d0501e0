#include "matchers/rules/warp/lockstep/Interpreter.h"

#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace cuda_migrate::lockstep {
namespace {

/// For types that only a template's instance would tell.
constexpr int64_t AssumedSize = 4, AssumedLength = 1024, AssumedFieldSize = 1 << 20;

bool hasLayout(const RecordDecl *Record) {
  return Record && Record->isCompleteDefinition() && !Record->isInvalidDecl() &&
         !Record->isDependentType();
}

bool isAggregate(QualType Type) { return Type->isRecordType() || Type->isArrayType(); }

NumberType numberTypeOf(const ASTContext &Context, QualType Type) {
  if (Type.isNull() || Type->isDependentType())
    return {};
  if (Type->isRealFloatingType())
    return {.IsReal = true};
  if (!Type->isIntegralOrEnumerationType() || Type->isIncompleteType())
    return {};
  return {std::min(Context.getIntWidth(Type), 64U), Type->isSignedIntegerOrEnumerationType()};
}

int64_t bytesIn(const ASTContext &Context, QualType Type) {
  if (Type.isNull())
    return AssumedSize;
  if (const ArrayType *Array = Type->getAsArrayTypeUnsafe()) {
    const auto *Fixed = dyn_cast<ConstantArrayType>(Array);
    return (Fixed ? int64_t(Fixed->getZExtSize()) : AssumedLength) *
           bytesIn(Context, Array->getElementType());
  }
  if (Type->isDependentType() || Type->containsErrors() || Type->isIncompleteType() ||
      Type->isPlaceholderType() || Type->isUndeducedType() || Type->isFunctionType() ||
      (Type->isRecordType() && !hasLayout(Type->getAsRecordDecl())))
    return AssumedSize;
  return std::max<int64_t>(Context.getTypeSizeInChars(Type).getQuantity(), 1);
}

} // namespace

Layout Traits::findLayout(QualType Type) const {
  return {numberTypeOf(U.context(), Type), bytesIn(U.context(), Type)};
}

int64_t Interpreter::offsetOf(const FieldDecl *Field) const {
  if (!hasLayout(Field->getParent()) || Field->isInvalidDecl())
    return Field->getFieldIndex() * AssumedFieldSize;
  return int64_t(U.context().getFieldOffset(Field) / CHAR_BIT);
}

int64_t Interpreter::offsetOf(const CXXRecordDecl *Derived, QualType Base) const {
  if (hasLayout(Derived))
    for (const CXXBaseSpecifier &Direct : Derived->bases())
      if (!Direct.isVirtual() && U.context().hasSameUnqualifiedType(Direct.getType(), Base))
        return U.context()
            .getASTRecordLayout(Derived)
            .getBaseClassOffset(Base->getAsCXXRecordDecl())
            .getQuantity();
  return 0;
}

LaneValue Interpreter::region(uint64_t Key, Space Kind) {
  // The key of a local region is an address, which leaves the high bits free.
  if (Kind == Space::Local)
    Key += uint64_t(RecursionDepth) << 56;
  // DenseMap keeps the highest keys for itself.
  auto [Entry, IsNew] = Regions.try_emplace(Key >> 1, Spaces.size());
  if (IsNew)
    Spaces.push_back(Kind);
  return LaneValue::uniform(startOf(Entry->second));
}

Interpreter::Space Interpreter::spaceOf(const LaneValue &Address) const {
  if (!State.Active)
    return Space::Unknown;
  size_t Region = regionOf(Address[llvm::countr_zero(State.Active)]);
  return Region < Spaces.size() ? Spaces[Region] : Space::Unknown;
}

LaneValue Interpreter::guess(QualType Type, uint64_t Key) {
  if (Type->isPointerOrReferenceType())
    return region(~Key, Setting.PointersAreShared ? Space::Shared : Space::Global);
  if (Type->isRealFloatingType())
    return fresh();
  LaneValue Number = convert(LaneValue::uniform(Setting.Guess), {}, numberType(Type));
  Number.Sources = LaneValue::Guess;
  return Number;
}

void Interpreter::note(Access::Kind What, const LaneValue &Address, QualType Type, const Expr *Node,
                       std::optional<int64_t> Stored) {
  Space Kind = spaceOf(Address);
  if ((Kind != Space::Shared && Kind != Space::Global) || IsBlind || !Node ||
      (Address.Sources & (LaneValue::Error | LaneValue::Uninitialised)))
    return;
  // Blocks talk to each other through global memory too, so only an evident exchange counts there.
  bool IsOneElementEach = !(Address.Sources & LaneValue::Guess) && !Address.commonTo(State.Active);
  if (Kind == Space::Global && (Type.isConstQualified() || (Address.Unsure & State.Active) ||
                                !(Type.isVolatileQualified() || IsOneElementEach)))
    return;
  Access &Made = Log.Accesses.emplace_back(
      Access{.What = What,
             .Node = Node,
             .At = At,
             .Address = Address,
             .Size = sizeOf(Type),
             .Lanes = State.Active,
             .IsShared = Kind == Space::Shared,
             .IsVolatile = Type.isVolatileQualified(),
             .IsPeek = What == Access::Read &&
                       (IsPeeking || Code.has(At->Function, Traits::CompareAndSwap)),
             .Stored = Stored,
             .Serial = unsigned(Log.Accesses.size())});
  Made.findRange();
  Met.add(Made, State);
}

LaneValue Interpreter::load(const LaneValue &Address, QualType Type, const Expr *Node) {
  if (Type->isArrayType() || Type->isFunctionType())
    return Address;
  std::optional<int64_t> Common = Address.commonTo(State.Active);
  bool IsUniform = Common.has_value();
  if (spaceOf(Address) != Space::Local) {
    note(Access::Read, Address, Type, Node);
  } else {
    if (Type->isRecordType())
      return Address;
    const Variable *Held = Common ? State.variable(regionOf(*Common)) : nullptr;
    if (const LaneValue *Value = Held ? Held->at(*Common) : nullptr)
      return *Value;
    IsUniform = Held && Held->IsUniform;
  }
  if (Type->isRecordType()) {
    LaneValue Copy = region(Node, Space::Local);
    State.overwrite(Copy[0], Copy[0] + sizeOf(Type)).IsUniform = IsUniform;
    return Copy;
  }
  // The element of a lane that is alone is data all the same.
  IsUniform &= llvm::popcount(State.Active) > 1 || !(Address.Sources & LaneValue::Thread);
  if (IsUniform && !(Address.Sources & LaneValue::Error))
    return guess(Type, Address.hash());
  LaneValue Data = LaneValue::unknown(Address.hash(), Address.Sources & LaneValue::Error);
  if (NumberType Number = numberType(Type); !Number.IsSigned && Number.Bits <= CHAR_BIT)
    Data.Spread = (1 << Number.Bits) - 1;
  return Data;
}

void Interpreter::store(const LaneValue &Address, const LaneValue &Value, QualType Type,
                        const Expr *Node) {
  if (spaceOf(Address) != Space::Local)
    return note(Access::Write, Address, Type, Node,
                isAggregate(Type) ? std::nullopt : Value.commonTo(State.Active));
  int64_t Size = sizeOf(Type);
  std::optional<int64_t> Target = Address.commonTo(State.Active);
  if (!Target) {
    Access Range{.Address = Address, .Size = Size, .Lanes = State.Active};
    Range.findRange();
    if (regionOf(Range.Low) < Spaces.size())
      State.overwrite(Range.Low, Range.High).IsUniform = false;
    return;
  }
  if (!isAggregate(Type)) {
    // Most variables are real numbers that nothing is known of, and need no room.
    if (Value.Unsure == WholeWarp && Type->isRealFloatingType() &&
        !State.variable(regionOf(*Target)))
      return;
    State.overwrite(*Target, *Target + Size).Cells.emplace_back(*Target, Value);
    return;
  }
  std::optional<int64_t> Source = Value.commonTo(State.Active);
  const Variable *Held = Source ? State.variable(regionOf(*Source)) : nullptr;
  Variable Copied = Held ? *Held : Variable();
  Variable &Written = State.overwrite(*Target, *Target + Size);
  Written.IsUniform = Copied.IsUniform;
  for (auto &[Where, Part] : Copied.Cells)
    if (Where >= *Source && Where < *Source + Size)
      Written.Cells.emplace_back(Where - *Source + *Target, std::move(Part));
}

LaneValue Interpreter::addressOf(const ValueDecl *Declared) {
  if (auto Known = Bound.find(Declared); Known != Bound.end())
    return Known->second;
  if (const auto *Binding = dyn_cast<BindingDecl>(Declared); Binding && Binding->getBinding())
    return addressOf(Binding->getBinding());
  const auto *Named = dyn_cast<VarDecl>(Declared);
  if (!Named || Named->isInvalidDecl())
    return fresh(LaneValue::Error);
  // All dynamic shared arrays start at the same address.
  if (Named->hasAttr<CUDASharedAttr>())
    return Named->hasExternalStorage() ? region(this, Space::Shared) : region(Named, Space::Shared);
  if (Named->getIdentifier() && isBuiltinVariable(Named->getName()) && !Named->hasLocalStorage())
    return triple(Named, Named->getName());
  if (!Named->hasLocalStorage())
    return region(Named->getCanonicalDecl(), Space::Global);
  return Bound[Named] = region(Named->getCanonicalDecl(), Space::Local);
}

} // namespace cuda_migrate::lockstep
