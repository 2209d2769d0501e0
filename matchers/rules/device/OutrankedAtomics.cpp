#include "matchers/rules/device/OutrankedAtomics.h"

#include "matchers/ast/Overloads.h"
#include "matchers/ast/Syntax.h"
#include "matchers/rules/device/UsualBodies.h"

#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr StringRef Atomics[] = {"atomicAdd", "atomicMin", "atomicMax", "atomicAnd",
                                 "atomicOr",  "atomicXor", "atomicCAS"};

QualType valueOf(const FunctionDecl *Atomic) {
  return Atomic->getParamDecl(0)->getType()->getPointeeType();
}

/// Whether CUDA had this overload with its first atomics.
bool isOriginal(const ASTContext &Context, const FunctionDecl *Builtin) {
  QualType Value = valueOf(Builtin);
  if (!Value->isIntegerType())
    return false;
  uint64_t Bits = Context.getTypeSize(Value);
  return Bits == 32 ||
         (Bits == 64 && llvm::is_contained({"atomicAdd", "atomicCAS"}, Builtin->getName()));
}

/// The function itself, or what a template has written out for this type.
const FunctionDecl *formFor(const FunctionDecl *Own, QualType Value) {
  if (const FunctionTemplateDecl *Template = Own->getDescribedFunctionTemplate())
    for (const FunctionDecl *Special : Template->specializations())
      if (Special->getTemplateSpecializationKind() == TSK_ExplicitSpecialization &&
          !valueOf(Special).isNull() &&
          Own->getASTContext().hasSameUnqualifiedType(valueOf(Special), Value))
        return Special;
  return Own;
}

/// Whether the calls lose nothing by getting CUDA's.
bool yieldsToBuiltin(const Unit &U, const FunctionDecl *Own, const FunctionDecl *Builtin) {
  const FunctionDecl *Defined = Own->getDefinition();
  Span Body = Defined ? U.expansion(Defined->getBody()->getSourceRange()) : Span();
  if (!Body.valid())
    return Own->isTemplated();
  const SourceFile &File = U.file(Body.File);
  auto PicksGpus = [](StringRef Test) {
    return Test.contains("__CUDA_ARCH__") && llvm::any_of(Test, llvm::isDigit);
  };
  if (llvm::any_of(File.conditionsAt(Body.Begin), PicksGpus))
    return true;
  // A template that is for all the types which CUDA lacks is not for float, which came early.
  if (Own->isTemplated() && valueOf(Builtin)->isSpecificBuiltinType(BuiltinType::Float))
    return true;
  Tokens Text = File.tokensIn(Body.Begin, Body.End);
  return Defined->getBody()->getBeginLoc().isFileID() && hasUsualBody(Defined, Text);
}

/// Before: atomicAdd(sum, x)    After: atomicAdd<>(sum, x)
void checkOutrankedAtomics(Unit &U, const NameUse &Use, const FunctionDecl *Builtin) {
  for (const FunctionDecl *Candidate : outrankedOverloads(U, Use)) {
    const FunctionDecl *Own = formFor(Candidate, valueOf(Builtin));
    if (yieldsToBuiltin(U, Own, Builtin))
      continue;
    Proposal Found{
        U.nameSpan(Use.Name),
        llvm::formatv("this call now resolves to CUDA's {0} for '{1}' instead of the project's",
                      Use.Identifier,
                      valueOf(Builtin).getAsString(U.context().getPrintingPolicy())),
        {8000}};
    if (!Candidate->isTemplated() || servesSeveralCalls(U, Use))
      Found.Reason = "if the project's version behaves differently, rename it and the calls to it";
    else
      Found.Edits = {{Found.Where.finish(), "<>"}};
    if (Own->isTemplated())
      Found.Assumption = "the call was written before CUDA had this overload";
    return U.propose(std::move(Found));
  }
}

} // namespace

void collectOutrankedAtomics(Unit &U) {
  for (StringRef Name : Atomics)
    for (const NameUse &Use : U.usesOf(Name))
      if (const auto *Builtin = dyn_cast_if_present<FunctionDecl>(Use.Target);
          Builtin && !Builtin->param_empty() && !valueOf(Builtin).isNull() &&
          !Builtin->getPrimaryTemplate() && !isOriginal(U.context(), Builtin))
        checkOutrankedAtomics(U, Use, Builtin);
}

} // namespace cuda_migrate
