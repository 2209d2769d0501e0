#include "matchers/rules/symbols/Containers.h"

#include "matchers/ast/DeviceSymbols.h"
#include "matchers/rules/symbols/Sources.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cuda_migrate {
namespace {

using Values = std::vector<const Expr *>;

constexpr StringRef KeyAndValue[] = {"pair", "map", "multimap", "unordered_map",
                                     "unordered_multimap"};
constexpr StringRef AccessFunctions[] = {"get",  "begin", "end",  "cbegin", "cend",
                                         "next", "prev",  "move", "forward"};

bool isStandard(const Decl *Declared) {
  const NamespaceDecl *Outermost = nullptr;
  for (const DeclContext *Around = Declared->getDeclContext(); Around; Around = Around->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(Around))
      Outermost = Namespace;
  return Outermost && (Outermost->getName() == "std" || Outermost->getName() == "__gnu_cxx");
}

bool callsStandard(const Expr *Value, ArrayRef<StringRef> Names) {
  const auto *Call = dyn_cast<CallExpr>(Value);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && !isa<CXXMethodDecl>(Callee) && Callee->getIdentifier() &&
         is_contained(Names, Callee->getName()) && isStandard(Callee);
}

/// Without references, array bounds and pointers, but for a pointer to `void`.
QualType innermost(QualType Type) {
  Type = Type.getNonReferenceType();
  while ((Type->isArrayType() || Type->isPointerType()) && !Type->isVoidPointerType())
    Type = Type->isArrayType() ? Type->getAsArrayTypeUnsafe()->getElementType()
                               : Type->getPointeeType();
  return Type;
}

/// The types that an instance of a standard template holds.
SmallVector<QualType, 2> partsOf(QualType Type) {
  const auto *Class =
      dyn_cast_if_present<ClassTemplateSpecializationDecl>(Type->getAsCXXRecordDecl());
  if (!Class || !isStandard(Class))
    return {};
  ArrayRef<TemplateArgument> Given = Class->getTemplateArgs().asArray();
  if (!Given.empty() && Given[0].getKind() == TemplateArgument::Pack)
    Given = Given[0].pack_elements();
  else
    Given = Given.take_front(is_contained(KeyAndValue, Class->getName()) ? 2 : 1);
  SmallVector<QualType, 2> Parts;
  for (const TemplateArgument &Argument : Given)
    if (Argument.getKind() == TemplateArgument::Type)
      Parts.push_back(Argument.getAsType());
  return Parts;
}

unsigned countAddresses(QualType Type) {
  Type = innermost(Type);
  unsigned Count = isConstVoidPointer(Type) ? 1 : 0;
  for (QualType Part : partsOf(Type))
    Count += countAddresses(Part);
  return Count;
}

/// The members of a container's element. There is one, unless that is a pair or a tuple.
SmallVector<QualType, 2> membersOfElement(QualType Container) {
  SmallVector<QualType, 2> Members = {Container};
  while (Members.size() == 1 && !partsOf(innermost(Members[0])).empty())
    Members = partsOf(innermost(Members[0]));
  return Members;
}

/// The members of a pair or tuple that is made on the spot. Empty for anything else.
ArrayRef<const Expr *> membersGiven(const Expr *Value) {
  Value = withoutConversions(Value);
  if (callsStandard(Value, {"make_pair", "make_tuple"}))
    return {cast<CallExpr>(Value)->getArgs(), cast<CallExpr>(Value)->getNumArgs()};
  const auto *Built = dyn_cast<CXXConstructExpr>(Value);
  if (Built && partsOf(Built->getType()).size() > 1)
    return {Built->getArgs(), Built->getNumArgs()};
  return {};
}

/// For a template such as `emplace`, whose parameters take the types of the arguments.
void addForwarded(QualType Container, ArrayRef<const Expr *> Given, Values &Stored) {
  SmallVector<QualType, 2> Members = membersOfElement(Container);
  bool IsRange = Given.size() == 2 && isAddressContainer(Given[0]->getType());
  if (Members.size() > 1 && Members.size() == Given.size() && !IsRange) {
    for (auto [Member, Argument] : llvm::zip_equal(Members, Given))
      if (holdsAddresses(Member))
        Stored.push_back(Argument);
    return;
  }
  for (const Expr *Argument : Given) {
    QualType Type = Argument->getType();
    if (Argument->isDefaultArgument() || Type->isIntegralOrEnumerationType())
      continue;
    if (holdsAddresses(Type) || (Members.size() == 1 && !Type->isRecordType()))
      Stored.push_back(Argument);
    else if (!membersGiven(Argument).empty())
      addForwarded(Container, membersGiven(Argument), Stored);
    else
      Stored.push_back(nullptr);
  }
}

Values storedIn(QualType Container, const FunctionDecl *Callee, ArrayRef<const Expr *> Given) {
  Values Stored;
  if (!Callee || Callee->getPrimaryTemplate()) {
    addForwarded(Container, Given, Stored);
    return Stored;
  }
  for (const Expr *Argument : Given)
    if (holdsAddresses(Argument->getType()) && !Argument->isDefaultArgument())
      Stored.push_back(Argument);
  return Stored;
}

} // namespace

bool holdsAddresses(QualType Type) { return !Type.isNull() && countAddresses(Type) == 1; }

bool isAddressContainer(QualType Type) {
  return holdsAddresses(Type) && !innermost(Type)->isVoidPointerType();
}

const Expr *containerOf(const Expr *Access) {
  const Expr *Object = nullptr;
  const Decl *Member = nullptr;
  if (const auto *Field = dyn_cast<MemberExpr>(Access)) {
    Object = Field->getBase();
    Member = dyn_cast<FieldDecl>(Field->getMemberDecl());
  } else if (const auto *Method = dyn_cast<CXXMemberCallExpr>(Access)) {
    Object = Method->getImplicitObjectArgument();
    Member = Method->getDirectCallee();
  } else if (isa<CXXOperatorCallExpr>(Access) || callsStandard(Access, AccessFunctions)) {
    const auto *Call = cast<CallExpr>(Access);
    Object = Call->getNumArgs() > 0 ? Call->getArg(0) : nullptr;
    Member = Call->getDirectCallee();
  }
  if (!Object || !Member)
    return nullptr;
  Object = Object->IgnoreImplicit()->IgnoreParenImpCasts();
  return isAddressContainer(Object->getType()) && isStandard(Member) ? Object : nullptr;
}

std::vector<const Expr *> storedBy(const CallExpr *Call) {
  ArrayRef<const Expr *> Given(Call->getArgs(), Call->getNumArgs());
  Values Stored = storedIn(containerOf(Call)->getType(), Call->getDirectCallee(),
                           isa<CXXMemberCallExpr>(Call) ? Given : Given.drop_front());
  // Through a result that is not followed, anything may be stored.
  if (countAddresses(Call->getType()) > 1)
    Stored.push_back(nullptr);
  return Stored;
}

std::optional<std::vector<const Expr *>> contentsOf(const Expr *Made) {
  if (!isAddressContainer(Made->getType()))
    return std::nullopt;
  if (const auto *List = dyn_cast<CXXStdInitializerListExpr>(Made))
    return Values{List->getSubExpr()};
  if (const auto *Built = dyn_cast<CXXConstructExpr>(Made))
    return storedIn(Made->getType(), Built->getConstructor(),
                    {Built->getArgs(), Built->getNumArgs()});
  if (callsStandard(Made, {"make_pair", "make_tuple"}))
    return storedIn(Made->getType(), nullptr, membersGiven(Made));
  return std::nullopt;
}

} // namespace cuda_migrate
