#include "matchers/ast/WideTypes.h"

#include "matchers/ast/Syntax.h"
#include "matchers/ast/WordSize.h"

#include "clang/AST/DeclCXX.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cuda_migrate {
namespace {

bool isLong(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Long) ||
         Type->isSpecificBuiltinType(BuiltinType::ULong);
}

Widening ofLong(const Unit &U, QualType Type) {
  Widening Found = Widening::Long;
  for (const auto *Alias = Type->getAs<TypedefType>(); Alias;
       Alias = Alias->desugar()->getAs<TypedefType>()) {
    const TypedefNameDecl *Declared = Alias->getDecl();
    StringRef Name = Declared->getName();
    Name.consume_back("_t");
    bool IsOwn = U.inProject(Declared->getLocation());
    // The system makes these a `long long` in a 32-bit program.
    if (!IsOwn && (Name.contains("64") || Name.ends_with("intmax")))
      return Widening::None;
    if (!IsOwn && !llvm::is_contained({"ulong", "u_long", "__u_long"}, Name))
      return Widening::Size;
    if (IsOwn && (Name.ends_with("32") || llvm::is_contained({"DWORD", "UINT4"}, Name)) &&
        !isConditionalType(U, Type, SourceLocation()))
      Found = Widening::NamedLong;
  }
  // The type of `sizeof`, and of a difference of pointers.
  return Type->getAs<PredefinedSugarType>() && Found == Widening::Long ? Widening::Size : Found;
}

Widening ofRecord(const Unit &U, const RecordDecl *Record) {
  if (!Record || !Record->isCompleteDefinition() || Record->isInvalidDecl())
    return Widening::None;
  if (!U.inProject(Record->getLocation())) {
    StringRef Vector = Record->getName().rtrim("1234");
    return Vector == "long" || Vector == "ulong" ? Widening::Long : Widening::None;
  }
  const ASTContext &Context = U.context();
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
  Widening Found = Widening::None;
  uint64_t End = 0;
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
    for (const CXXBaseSpecifier &Base : Class->bases())
      Found = std::max(Found, wideningOf(U, Base.getType()));
  bool HasDouble = false, HasGap = false;
  for (const FieldDecl *Field : Record->fields()) {
    Found = std::max(Found, wideningOf(U, Field->getType()));
    uint64_t Start = Layout.getFieldOffset(Field->getFieldIndex());
    QualType Element = Context.getBaseElementType(Field->getType());
    bool IsDouble = Element->isArithmeticType() && Context.getTypeSize(Element) == 64;
    HasDouble |= IsDouble;
    HasGap |= IsDouble && End && Start >= End + 32;
    End = std::max(End, Start + Context.getTypeSize(Field->getType()));
  }
  HasGap |= HasDouble && uint64_t(Context.toBits(Layout.getSize())) >= End + 32;
  return HasGap ? std::max(Found, Widening::Padding) : Found;
}

} // namespace

Widening wideningOf(const Unit &U, QualType Type) {
  if (!isKnown(Type))
    return Widening::None;
  if (const ArrayType *Array = U.context().getAsArrayType(Type))
    return wideningOf(U, Array->getElementType());
  if (Type->isPointerType())
    return Widening::Pointer;
  return isLong(Type) ? ofLong(U, Type) : ofRecord(U, Type->getAsRecordDecl());
}

Widening wideningOf(const Unit &U, const Expr *Value) {
  Value = bare(Value);
  if (!isKnown(Value->getType()) || !isLong(Value->getType()))
    return Widening::None;
  // A constant without a suffix is a `long` only here, and a `long long` in a 32-bit program.
  if (const auto *Literal = dyn_cast<IntegerLiteral>(Value))
    return Literal->getValue().getActiveBits() > 32 ? Widening::None : Widening::Long;
  const auto *Operation = dyn_cast<BinaryOperator>(Value);
  if (!Operation || !Operation->getLHS()->getType()->isIntegerType() || Operation->isCommaOp())
    return wideningOf(U, Value->getType());
  if (Operation->isShiftOp() || Operation->isAssignmentOp())
    return wideningOf(U, Operation->getLHS());
  Widening Found = Widening::NamedLong;
  bool IsNamed = false;
  for (const Expr *Operand : {Operation->getLHS(), Operation->getRHS()})
    if (U.context().getTypeSize(bare(Operand)->getType()) == 64) {
      Widening Own = wideningOf(U, Operand);
      IsNamed |= Own == Widening::NamedLong;
      Found = std::min(Found, Own);
    }
  return IsNamed && Found == Widening::Long ? Widening::NamedLong : Found;
}

bool isWord(const Unit &U, QualType Type) {
  return isKnown(Type) && Type->isArithmeticType() && U.context().getTypeSize(Type) == 32 &&
         isUnderstood(U, Type);
}

QualType elementOf(const Expr *Pointer) {
  QualType Type = Pointer->IgnoreParenCasts()->getType();
  if (!isKnown(Type) || !(Type->isPointerType() || Type->isArrayType()))
    return {};
  Type = Type->isPointerType() ? Type->getPointeeType() : Type;
  while (const ArrayType *Array = Type->getAsArrayTypeUnsafe())
    Type = Array->getElementType();
  return Type->isVoidType() || Type->isFunctionType() ? QualType() : Type;
}

void recordWordSize(Unit &U, SourceLocation At, Widening Kind, const char *Message, QualType Type,
                    bool IsEvident) {
  Span Where = U.spelling(At).valid() ? U.spelling(At) : U.expansion(At);
  std::string Name = Type.getUnqualifiedType().getAsString(U.context().getPrintingPolicy());
  if (Where.valid())
    U.record(WordSizeUse{Where, llvm::formatv(Message, Name), Kind >= Widening::Long,
                         Kind == Widening::NamedLong || (Kind == Widening::Long && IsEvident)});
}

} // namespace cuda_migrate
