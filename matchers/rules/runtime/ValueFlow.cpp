#include "matchers/rules/runtime/ValueFlow.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// A longer list is data, and no table of error codes.
constexpr unsigned LongestTable = 128;

struct Flow {
  std::string To;
  Origin From;
};

/// Some carrier gets a value of this kind. Most projects have none, and their flows are not read.
struct Carried {
  Origin::Kind What = Origin::Other;
};

Origin::Kind kindOfField(const FieldDecl *Field) {
  if (!llvm::is_contained({"cudaDeviceProp", "CUdevprop_st"}, identifierOf(Field->getParent())))
    return Origin::Other;
  return llvm::StringSwitch<Origin::Kind>(identifierOf(Field))
      .Case("major", Origin::DeviceMajor)
      .Case("minor", Origin::DeviceMinor)
      .Case("regsPerBlock", Origin::RegistersPerBlock)
      .Default(Origin::Other);
}

/// Only its own function sets it, but for a parameter's first value.
const VarDecl *asLocal(const ValueDecl *Declared) {
  const auto *Variable = dyn_cast<VarDecl>(Declared);
  if (!Variable || !Variable->hasLocalStorage())
    return nullptr;
  return isa<ParmVarDecl>(Variable) && isWritable(Variable->getType()) ? nullptr : Variable;
}

bool isToolkitVersion(const Unit &U, const IntegerLiteral *Number) {
  SourceLocation Where = Number->getLocation();
  const SourceManager &SM = U.sources();
  if (!Where.isMacroID() || Number->getValue().ult(1000))
    return false;
  while (SM.isMacroArgExpansion(Where))
    Where = SM.getImmediateSpellingLoc(Where);
  return Where.isMacroID() && llvm::is_contained({"CUDART_VERSION", "CUDA_VERSION"},
                                                 U.preprocessor().getImmediateMacroName(Where));
}

Origin literalOrigin(const Unit &U, const IntegerLiteral *Number) {
  if (isToolkitVersion(U, Number))
    return {Origin::ToolkitVersion};
  Origin Found{.What = Origin::Constant,
               .Value = int64_t(Number->getValue().getLimitedValue(INT_MAX))};
  if (Found.Value > 1 && Found.Value <= LastOldErrorCode)
    Found.Where = U.spelling(Number->getLocation());
  return Found;
}

Origin constantOrigin(const Unit &U, const Expr *Value) {
  std::optional<int64_t> Known = constantOf(U, Value);
  if (!Known)
    return {};
  return *Known && isStatus(Value) ? Origin{Origin::Status}
                                   : Origin{.What = Origin::Constant, .Value = *Known};
}

} // namespace

const Writes &Tracer::writesOf(const Decl *Owner) {
  auto [Entry, IsNew] = ByOwner.try_emplace(Owner);
  if (IsNew)
    Entry->second = writesIn(U, Owner);
  return Entry->second;
}

/// A function stands for its result. Overloads share a carrier where it has the same type.
const Origin &Tracer::carrier(const ValueDecl *Declared) {
  auto [Entry, IsNew] = Carriers.try_emplace(Declared);
  if (!IsNew)
    return Entry->second;
  const auto *Parameter = dyn_cast<ParmVarDecl>(Declared);
  const NamedDecl *Owner = Declared;
  if (Parameter && isa<FunctionDecl>(Parameter->getDeclContext()))
    Owner = cast<FunctionDecl>(Parameter->getDeclContext());
  std::string Id = Owner->getQualifiedNameAsString();
  if (!Owner->isExternallyVisible()) {
    Span First = U.expansion(Owner->getCanonicalDecl()->getLocation());
    Id += llvm::formatv("@{0}:{1}", First.File, First.Begin);
  }
  if (Parameter)
    Id += "#" + std::to_string(Parameter->getFunctionScopeIndex());
  const auto *Function = dyn_cast<FunctionDecl>(Declared);
  if (QualType Type = Function ? Function->getReturnType() : Declared->getType();
      Function || Parameter)
    Id += " " + Type.getCanonicalType().getUnqualifiedType().getAsString();
  Entry->second = {Origin::Carrier, Id, identifierOf(Owner).str()};
  return Entry->second;
}

void Tracer::traceLocal(const Expr *Use, const VarDecl *Local, Origins &Found) {
  const auto *In = dyn_cast_if_present<FunctionDecl>(Local->getParentFunctionOrMethod());
  if (!In || !In->getBody()) {
    Found.insert(Origin{});
    return;
  }
  auto [IsLost, IsNew] = Lost.try_emplace(Local);
  if (IsNew)
    IsLost->second = hasLostInitializer(U, Local) || hasLostUse(U, In, identifierOf(Local));
  if (IsLost->second)
    Found.insert({Origin::Unknown});
  if (isa<ParmVarDecl>(Local))
    Found.insert(carrier(Local));
  const Writes &All = writesOf(In);
  const auto *Own = All.find(Local);
  if (Own == All.end())
    return;
  if (HeedsOrder && Own->second.size() > 1 && Local->getType()->isIntegerType())
    for (const Write *Step : writesReaching(U, Use, Own->second))
      trace(*Step, Found);
  else
    for (const Write &Step : Own->second)
      trace(Step, Found);
}

/// `version / 1000` and `version % 1000 / 10`.
Origin::Kind Tracer::partOfVersion(const BinaryOperator *Arithmetic) {
  const auto *Divisor = dyn_cast<IntegerLiteral>(bare(Arithmetic->getRHS()));
  if (Arithmetic->getOpcode() != BO_Div || !Divisor)
    return Origin::Other;
  const Expr *Whole = bare(Arithmetic->getLHS());
  const auto *Rest = dyn_cast<BinaryOperator>(Whole);
  bool IsMinor = Divisor->getValue() == 10 && Rest && Rest->getOpcode() == BO_Rem;
  if (!IsMinor && Divisor->getValue() != 1000)
    return Origin::Other;
  Origins Found;
  llvm::SaveAndRestore Restore(Passed);
  trace(IsMinor ? Rest->getLHS() : Whole, Found);
  if (!hasOrigin(Found, Origin::ToolkitVersion))
    return Origin::Other;
  return IsMinor ? Origin::ToolkitMinor : Origin::ToolkitMajor;
}

void Tracer::trace(const Write &Step, Origins &Found) {
  if (!Passed.insert(&Step).second)
    return;
  if (Step.Value)
    trace(Step.Value, Found);
  else
    Found.insert(Step.Through ? carrier(Step.Through) : Origin{Step.What});
}

void Tracer::trace(const Expr *Value, Origins &Found) {
  const Expr *Inner = Value->IgnoreParenCasts();
  const auto *Name = dyn_cast<DeclRefExpr>(Inner);
  const auto *Enumerator = Name ? dyn_cast<EnumConstantDecl>(Name->getDecl()) : nullptr;
  const auto *Binary = dyn_cast<BinaryOperator>(Inner);
  const auto *Member = dyn_cast<MemberExpr>(Inner);
  const auto *Field = Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  const auto *Call = dyn_cast<CallExpr>(Inner);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  const ValueDecl *Stored = storageOf(Inner);
  if (Enumerator || (isa<UnaryOperator>(Inner) && !Stored && !isStatus(Inner))) {
    Found.insert(constantOrigin(U, Inner));
  } else if (isStatus(Inner)) {
    Found.insert({Origin::Status});
  } else if (const auto *Number = dyn_cast<IntegerLiteral>(Inner)) {
    Found.insert(literalOrigin(U, Number));
  } else if (const auto *List = dyn_cast<InitListExpr>(Inner);
             List && List->getNumInits() <= LongestTable) {
    for (const Expr *Element : List->inits())
      trace(Element, Found);
  } else if (const auto *Choice = dyn_cast<ConditionalOperator>(Inner)) {
    trace(Choice->getTrueExpr(), Found);
    trace(Choice->getFalseExpr(), Found);
  } else if (Binary && llvm::is_contained({BO_Assign, BO_Comma}, Binary->getOpcode())) {
    trace(Binary->getRHS(), Found);
  } else if (Binary) {
    Found.insert({partOfVersion(Binary)});
  } else if (Field && kindOfField(Field) != Origin::Other) {
    Found.insert({kindOfField(Field)});
  } else if (Callee && U.inProject(Callee->getLocation())) {
    Found.insert(carrier(Callee));
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Callee); Method && Method->isVirtual())
      Found.insert(Origin{});
  } else if (Stored && asLocal(Stored)) {
    traceLocal(Inner, asLocal(Stored), Found);
  } else {
    Found.insert(Stored && U.inProject(Stored->getLocation()) ? carrier(Stored) : Origin{});
  }
}

/// The order of statements takes the parent map, so it is heeded only where it can matter.
Origins Tracer::originsOf(const Write &Step, Origin::Kind LeastOfNote) {
  Origins Found;
  for (bool InOrder : {false, true}) {
    HeedsOrder = InOrder;
    Passed.clear();
    Found.clear();
    trace(Step, Found);
    if (Found.size() < 2 || Found.rbegin()->What < LeastOfNote)
      break;
  }
  return Found;
}

Origins Tracer::originsOf(const Expr *Value) {
  return originsOf({.Value = Value}, Origin::Carrier);
}

void Tracer::recordFlows(const Decl *Owner) {
  for (const auto &[Stored, Steps] : writesOf(Owner))
    for (const Write &Step : Steps) {
      if ((asLocal(Stored) && !Step.IsArgument) || !U.inProject(Stored->getLocation()))
        continue;
      for (const Origin &From : originsOf(Step, Origin::Status)) {
        if (!Recorded.emplace(carrier(Stored).Id, From).second)
          continue;
        U.record(Flow{carrier(Stored).Id, From});
        if (From.What > Origin::Carrier)
          U.record(Carried{From.What});
      }
    }
}

void collectValueFlows(Unit &U) {
  Tracer Values(U);
  bool DeviceMayHaveStatus = U.mentionsAny({"cudaGetLastError", "cudaPeekAtLastError"});
  for (const FunctionDecl *Function : U.code().Definitions)
    if (!Function->isDependentContext() &&
        (!runsOnlyOnDevice(Function) ||
         (DeviceMayHaveStatus && !Function->isTemplateInstantiation())))
      Values.recordFlows(Function);
  for (std::vector<const Decl *> Pending(U.topLevel().begin(), U.topLevel().end());
       !Pending.empty();) {
    const Decl *Next = Pending.back();
    Pending.pop_back();
    if (isa<NamespaceDecl, LinkageSpecDecl>(Next))
      llvm::append_range(Pending, cast<DeclContext>(Next)->decls());
    else if (isa<VarDecl>(Next) && !Next->isTemplated())
      Values.recordFlows(Next);
  }
}

bool ValueFlows::mayHold(const Origins &Start, Origin::Kind What) {
  if (!CarriedKinds) {
    CarriedKinds.emplace();
    for (const Parse &Done : P.Parses)
      for (const Carried &Next : Done.Index->Facts.all<Carried>())
        CarriedKinds->insert(Next.What);
  }
  return hasOrigin(Start, What) ||
         (CarriedKinds->contains(What) && hasOrigin(resolve(Start), What));
}

Origins ValueFlows::resolve(const Origins &Start) {
  if (!hasOrigin(Start, Origin::Carrier))
    return Start;
  if (!ByCarrier) {
    ByCarrier.emplace();
    for (const Parse &Done : P.Parses)
      for (Flow &Next : Done.Index->Facts.all<Flow>())
        (*ByCarrier)[Next.To].insert(std::move(Next.From));
  }
  Origins Found;
  for (std::vector<Origin> Pending(Start.begin(), Start.end()); !Pending.empty();) {
    Origin Next = std::move(Pending.back());
    Pending.pop_back();
    if (!Found.insert(Next).second || Next.What != Origin::Carrier)
      continue;
    if (auto Given = ByCarrier->find(Next.Id); Given != ByCarrier->end())
      llvm::append_range(Pending, Given->second);
    else
      Found.insert(Origin{});
  }
  return Found;
}

} // namespace cuda_migrate
