#include "matchers/rules/symbols/Carriers.h"

#include "matchers/ast/DeviceSymbols.h"
#include "matchers/ast/Indexer.h"
#include "matchers/rules/symbols/Containers.h"

#include "clang/AST/DeclCXX.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// What an array holds or a pointer points to; null for other types.
QualType innerType(QualType Type) {
  if (const ArrayType *Array = Type->getAsArrayTypeUnsafe())
    return Array->getElementType().withCVRQualifiers(Type.getCVRQualifiers());
  return Type->isPointerType() ? Type->getPointeeType() : QualType();
}

bool isPlainChar(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Char_S) ||
         Type->isSpecificBuiltinType(BuiltinType::Char_U);
}

/// The struct's name and its fields. Empty unless another unit could define the same struct.
std::string layoutOf(const RecordDecl *Record) {
  const auto *Class = dyn_cast<CXXRecordDecl>(Record);
  const NamedDecl *Named =
      Record->getIdentifier() ? cast<NamedDecl>(Record) : Record->getTypedefNameForAnonDecl();
  if (!Named || Record->isInAnonymousNamespace() || Record->getParentFunctionOrMethod() ||
      (Class && (Class->isDependentContext() || Class->getTemplateSpecializationKind())))
    return "";
  std::string Layout = Named->getQualifiedNameAsString();
  // C and C++ print other types in different ways.
  for (const FieldDecl *Field : Record->fields())
    Layout += " " + Field->getNameAsString() + (isText(Field->getType()) ? "*" : "");
  return Layout;
}

class DeclRecorder {
public:
  explicit DeclRecorder(Unit &Parsed) : U(Parsed) {}

  void addDeclarator(const DeclaratorDecl *Declared) {
    // `char *a, *b` share their `char`.
    Declarators[Declared->getTypeSpecStartLoc()].insert(Declared->getLocation());
    if (const auto *Function = dyn_cast<FunctionDecl>(Declared)) {
      addFunction(Function);
    } else if (isa<VarDecl, FieldDecl>(Declared) && canCarryName(Declared->getType()) &&
               !isDeviceSymbol(Declared)) {
      CarrierDecl &Carrier = add(Declared, carrierId(U, Declared), Declared->getTypeSourceInfo());
      Carrier.What = isa<FieldDecl>(Declared) ? CarrierDecl::Field : CarrierDecl::Variable;
      if (const auto *Field = dyn_cast<FieldDecl>(Declared))
        Carrier.Layout = layoutOf(Field->getParent());
      if (const DeclContext *Function = Declared->getParentFunctionOrMethod())
        Carrier.Scope = U.expansion(cast<Decl>(Function)->getSourceRange());
    }
  }

  void finish() {
    for (auto &[TypeStart, Carrier] : Found) {
      if (Declarators[TypeStart].size() > 1 && Carrier.Retype.Where.valid())
        Carrier.Retypable = false;
      U.record(Carrier);
    }
  }

private:
  CarrierDecl &add(const DeclaratorDecl *Declared, std::string Id, const TypeSourceInfo *Written) {
    return add(Declared, std::move(Id), Written ? Written->getTypeLoc() : TypeLoc());
  }

  CarrierDecl &add(const DeclaratorDecl *Declared, std::string Id, TypeLoc Written) {
    CarrierDecl Carrier{.Id = std::move(Id),
                        .Name = Declared->getNameAsString(),
                        .Where = U.expansion(Declared->getLocation())};
    if (Written)
      planRetype(Declared, Written, Carrier);
    return Found.emplace_back(Declared->getTypeSpecStartLoc(), Carrier).second;
  }

  void addFunction(const FunctionDecl *Function) {
    const FunctionDecl *Written = asWritten(Function);
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    // Overriders, and the language itself, call these with a signature that they fix.
    bool Rigid = (Method && Method->isVirtual()) || Function->isOverloadedOperator() ||
                 isa<CXXConversionDecl>(Function) || Function->isMain() ||
                 Written->getNumParams() != Function->getNumParams();
    auto Describe = [&](CarrierDecl &Carrier, CarrierDecl::Kind What) {
      Carrier.What = What;
      Carrier.FunctionId = linkId(U, Function);
      Carrier.FunctionName = Function->getQualifiedNameAsString();
      Carrier.HasCLinkage = Function->isExternC();
      Carrier.IsExternal = Function->isExternallyVisible();
      Carrier.InDefinition = Function->isThisDeclarationADefinition();
      Carrier.Retypable &= !Rigid;
    };
    if (canCarryName(Function->getReturnType())) {
      FunctionTypeLoc Type = Written->getFunctionTypeLoc();
      Describe(add(Function, carrierId(U, Function), Type ? Type.getReturnLoc() : TypeLoc()),
               CarrierDecl::Result);
    }
    for (auto [Index, Parameter] : enumerate(Function->parameters())) {
      if (!canCarryName(Parameter->getType()))
        continue;
      const ParmVarDecl *Pattern = Rigid ? Parameter : Written->getParamDecl(Index);
      CarrierDecl &Carrier =
          add(Pattern, parameterId(U, Function, Index), Pattern->getTypeSourceInfo());
      if (isa<TemplateTypeParmType>(Pattern->getType().getNonReferenceType()))
        Carrier.IsGeneric = Carrier.Retypable = Function->getPrimaryTemplate() != nullptr;
      Describe(Carrier, CarrierDecl::Parameter);
      Carrier.Scope = U.expansion(Written->getSourceRange());
      if (!Rigid && !Pattern->hasDefaultArg() && Pattern->getBeginLoc().isFileID() &&
          Written->hasWrittenPrototype() && isText(Parameter->getType()))
        Carrier.CompanionAt = U.spelling(Pattern->getBeginLoc()).start();
    }
  }

  /// Finds the edit that makes the declared type, or the type of its elements, `const void *`.
  void planRetype(const DeclaratorDecl *Declared, TypeLoc Type, CarrierDecl &Carrier) const {
    // The written type may be `auto`.
    if (holdsAddresses(isa<FunctionDecl>(Declared) ? Type.getType() : Declared->getType())) {
      Carrier.IsVoidPointer = Carrier.Retypable = true;
      return;
    }
    QualType Element = Type.getType().getNonReferenceType();
    while (!innerType(Element).isNull() && !Element->isVoidPointerType())
      Element = innerType(Element);
    Carrier.IsVoidPointer = Element->isVoidPointerType();

    TypeLoc Around;
    while (Type.getUnqualifiedLoc().getAs<PointerTypeLoc>() ||
           Type.getUnqualifiedLoc().getAs<ArrayTypeLoc>() || Type.getAs<ReferenceTypeLoc>()) {
      Around = Type.getUnqualifiedLoc();
      Type = Around.getNextTypeLoc();
    }
    SourceRange Range = Type.getSourceRange();
    Span Name = U.spelling(Range);
    if (!Name.valid() || Range.getBegin().isMacroID() || Range.getEnd().isMacroID())
      return;
    bool IsConst = Type.getType().isLocalConstQualified();
    if (Type.getUnqualifiedLoc().getAs<BuiltinTypeLoc>() && Around &&
        Around.getAs<PointerTypeLoc>()) {
      Carrier.Retype = {Name, IsConst ? "void" : "const void"};
      Carrier.Retypable = true;
    } else if (isStdString(Type.getType())) {
      planStringRetype(Declared, Name, IsConst, Around, Carrier);
    }
  }

  void planStringRetype(const DeclaratorDecl *Declared, Span Name, bool IsConst, TypeLoc Around,
                        CarrierDecl &Carrier) const {
    const auto *Variable = dyn_cast<VarDecl>(Declared);
    const auto *Built =
        Variable ? dyn_cast_if_present<CXXConstructExpr>(Variable->getInit()) : nullptr;
    // A string starts empty by itself, and a pointer does not.
    if (isa<FieldDecl>(Declared) || (Built && Built->getNumArgs() == 0) ||
        (Around && Around.getAs<PointerTypeLoc>()))
      return;
    const SourceFile &File = U.file(Name.File);
    if (Tokens Before = File.tokensIn(0, Name.Begin);
        !Before.empty() && Before.back().Text == "const")
      Name.Begin = Before.back().Begin;
    Tokens Rest = File.tokensIn(Name.End, File.text().size());
    while (!Rest.empty() && (Rest[0].Text == "const" || Rest[0].is(tok::amp)))
      Rest = Rest.drop_front();
    if (Rest.empty() || (Around && Around.getAs<ReferenceTypeLoc>() && !IsConst))
      return;
    Name.End = Rest[0].Begin;
    Carrier.Retype = {Name, "const void *"};
    Carrier.Retypable = true;
  }

  Unit &U;
  std::map<SourceLocation, std::set<SourceLocation>> Declarators;
  std::vector<std::pair<SourceLocation, CarrierDecl>> Found;
};

} // namespace

bool isStdString(QualType Type) {
  const CXXRecordDecl *Class = Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
  return Class && Class->getIdentifier() && Class->getName() == "basic_string" &&
         Class->isInStdNamespace();
}

bool isText(QualType Type) {
  if (Type.isNull())
    return false;
  Type = Type.getNonReferenceType();
  return isStdString(Type) || (!innerType(Type).isNull() && isPlainChar(innerType(Type)));
}

bool canCarryName(QualType Type) {
  for (QualType Inner = Type.isNull() ? Type : Type.getNonReferenceType(); !Inner.isNull();
       Inner = innerType(Inner))
    if (isText(Inner) || Inner->isVoidPointerType())
      return true;
  return isAddressContainer(Type);
}

bool allowsWrites(QualType Type) {
  if (Type->isLValueReferenceType() && !Type.getNonReferenceType().isConstQualified())
    return true;
  Type = Type.getNonReferenceType();
  return Type->isPointerType() && !Type->getPointeeType().isConstQualified();
}

std::string carrierId(const Unit &U, const ValueDecl *Declared) {
  if (!U.inProject(Declared->getLocation()))
    return "";
  if (const auto *Parameter = dyn_cast<ParmVarDecl>(Declared))
    if (const auto *Function = dyn_cast<FunctionDecl>(Parameter->getDeclContext()))
      return parameterId(U, Function, Parameter->getFunctionScopeIndex());
  const auto *Variable = dyn_cast<VarDecl>(Declared);
  if (isa<FunctionDecl>(Declared) || (Variable && Variable->hasLinkage()))
    return linkId(U, Declared);
  Span Used = U.expansion(Declared->getLocation());
  return Used.File.str() + ":" + std::to_string(Used.Begin) + ":" + Declared->getNameAsString();
}

std::string parameterId(const Unit &U, const FunctionDecl *Function, unsigned Index) {
  if (!U.inProject(Function->getLocation()))
    return "";
  return linkId(U, Function) + ":" + std::to_string(Index);
}

void recordCarrierDecls(Unit &U) {
  DeclRecorder Recorder(U);
  for (const NamedDecl *Declared : U.code().Declarations)
    if (isa<DeclaratorDecl>(Declared) && !isa<ParmVarDecl>(Declared))
      Recorder.addDeclarator(cast<DeclaratorDecl>(Declared));
  Recorder.finish();
}

} // namespace cuda_migrate
