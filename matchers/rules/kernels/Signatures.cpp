#include "matchers/rules/kernels/Signatures.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/Mangle.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cuda_migrate {
namespace {

void addOwnNames(const Unit &U, const Decl *Declared, std::set<std::string> &Names) {
  if (const auto *Template = dyn_cast<ClassTemplateDecl>(Declared))
    Declared = Template->getTemplatedDecl();
  if (isa<TagDecl, TypedefNameDecl, NamespaceDecl>(Declared) &&
      cast<NamedDecl>(Declared)->getIdentifier() &&
      U.inProject(Declared->getCanonicalDecl()->getLocation()))
    Names.insert(cast<NamedDecl>(Declared)->getNameAsString());
  if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(Declared))
    for (const Decl *Member : cast<DeclContext>(Declared)->noload_decls())
      addOwnNames(U, Member, Names);
}

std::string mangle(const Unit &U, MangleContext &Mangler, const FunctionDecl *Kernel) {
  if (!Mangler.shouldMangleDeclName(Kernel))
    return Kernel->getNameAsString();
  std::string Mangled;
  llvm::raw_string_ostream Out(Mangled);
  Mangler.mangleName(GlobalDecl(Kernel, KernelReferenceKind::Kernel), Out);
  // nvcc names an anonymous namespace after the file, between two hashes.
  StringRef File = llvm::sys::path::filename(U.pathOf(U.sources().getMainFileID()));
  std::string Anonymous = llvm::formatv("_GLOBAL__N__00000000_{0}_{1}_00000000", File.size(),
                                        std::string(File.size(), '_'));
  return llvm::join(llvm::split(Mangled, mangledPart("_GLOBAL__N_1")), mangledPart(Anonymous));
}

KernelParameter describe(const Unit &U, const ParmVarDecl *Parameter) {
  KernelParameter Result{Parameter->getNameAsString()};
  if (Parameter->getLocation().isFileID() && !Parameter->isParameterPack() &&
      !Parameter->isInvalidDecl())
    Result.Where = U.spelling(Parameter->getLocation());
  llvm::raw_string_ostream Out(Result.Declaration);
  Parameter->getType().print(Out, U.context().getPrintingPolicy(), Result.Name);
  return Result;
}

} // namespace

void collectSignatures(Unit &U) {
  std::unique_ptr<MangleContext> Mangler(U.context().createMangleContext());
  std::set<std::string> OwnNames;
  for (const Decl *Declared : U.topLevel())
    addOwnNames(U, Declared, OwnNames);

  forEachKernel(U, [&](const FunctionDecl *Kernel) {
    if (!Kernel->doesThisDeclarationHaveABody() || Kernel->param_empty())
      return;
    KernelSignature Fact{.Name = Kernel->getNameAsString(),
                         .Where = U.expansion(Kernel->getLocation()),
                         .Extent = U.expansion(Kernel->getSourceRange()),
                         .Body = bodyStartOf(U, Kernel),
                         .IsEntryPoint = Kernel->isExternC()};
    if (const FunctionTemplateDecl *Template = Kernel->getDescribedFunctionTemplate()) {
      for (const FunctionDecl *Instance : Template->specializations())
        if (Instance->isTemplateInstantiation() && !Instance->isInvalidDecl() &&
            !Instance->isDependentContext())
          Fact.Mangled.insert(mangle(U, *Mangler, Instance));
    } else if (!Kernel->isDependentContext()) {
      // Where a type is unknown, the name alone may already be too long.
      Fact.Mangled.insert(Kernel->isInvalidDecl() ? "_Z" + mangledPart(Fact.Name)
                                                  : mangle(U, *Mangler, Kernel));
    }
    for (const ParmVarDecl *Parameter : Kernel->parameters())
      Fact.Parameters.push_back(describe(U, Parameter));
    for (StringRef Mangled : Fact.Mangled)
      for (const std::string &Name : OwnNames)
        if (Mangled.contains(mangledPart(Name)))
          Fact.OwnNames.insert(Name);
    U.record(Fact);
  });
}

} // namespace cuda_migrate
