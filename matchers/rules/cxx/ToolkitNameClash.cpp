#include "matchers/rules/cxx/ToolkitNameClash.h"

#include "matchers/ast/Errors.h"
#include "matchers/ast/LeakedMacros.h"
#include "matchers/rules/cxx/Headers.h"
#include "matchers/rules/cxx/Rejection.h"

#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr StringRef Brought[] = {"cuda",    "cub",     "nv",       "int8_t",   "int16_t", "int32_t",
                                 "int64_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t"};

/// An `#include` that the preprocessor followed.
struct Included {
  const SourceFile *File;
  const Inclusion *Line;
  SourceLocation Where;
};

/// In the order of the unit.
std::vector<Included> inclusionsOf(const Unit &U) {
  std::vector<Included> All;
  for (const std::string &Path : llvm::make_first_range(U.index().Files))
    for (const Inclusion &Line : U.file(Path).includes())
      if (Span Start{Path, Line.Offset, Line.Offset}; U.index().covers(Start))
        All.push_back({&U.file(Path), &Line, U.locationOf(Start)});
  llvm::sort(All, [&](const Included &Left, const Included &Right) {
    return Left.Where != Right.Where && comesBefore(U, Left.Where, Right.Where);
  });
  return All;
}

bool isCccl(StringRef Header) {
  return Header.starts_with("thrust/") || Header.starts_with("cub/") || Header.starts_with("cuda/");
}

const NamedDecl *declaredIn(const Unit &U, const DeclContext *Scope, StringRef Name) {
  std::vector<const NamedDecl *> Found = Scope ? lookUp(U, Scope, Name) : decltype(Found)();
  return Found.empty() ? nullptr : Found[0];
}

const DeclContext *namespaceOf(const NamedDecl *Declared) {
  return Declared ? dyn_cast<NamespaceDecl>(Declared->getUnderlyingDecl()) : nullptr;
}

/// Null where only Clang's own CUDA headers declare it.
const NamedDecl *toolkits(const Unit &U, StringRef Name) {
  const NamedDecl *Found = declaredIn(U, U.context().getTranslationUnitDecl(), Name);
  return Found && !isOnlyClangs(U, Name) ? Found : nullptr;
}

bool isAmbiguous(const Unit &U, StringRef Name, bool InProject) {
  return llvm::any_of(U.index().Errors, [&](const ParseError &Error) {
    return Error.Id == diag::err_ambiguous_reference && Error.Name == Name &&
           U.index().Files.contains(Error.Where.File) == InProject;
  });
}

/// Puts a qualifier before names, with one finding for each file.
class Qualifiers {
public:
  Qualifiers(Unit &Parsed, std::string Said) : U(Parsed), Message(std::move(Said)) {}

  void add(SourceLocation Name, const std::string &Scope) {
    Span Where = U.spelling(Name);
    if (!Where.valid())
      return;
    const SourceFile &File = U.file(Where.File);
    if (tokenBefore(File, Where).Text == "namespace" && !tokenAfter(File, Where).is(tok::semi) &&
        !tokenAfter(File, Where).is(tok::coloncolon))
      return;
    // `:::` is read as other tokens.
    bool Touches = Scope == "::" && File.text().take_front(Where.Begin).ends_with(":");
    Proposal &Found = ByFile.try_emplace(Where.File, Where, Message).first->second;
    Found.Edits.insert({Where.start(), (Touches ? " " : "") + Scope});
    if (auto [Earlier, IsNew] = Chosen.try_emplace(Where, Scope); Earlier->second != Scope)
      Found.Reason = "the name is in a macro whose uses refer to different declarations";
  }

  void report() {
    for (const Proposal &Found : llvm::make_second_range(ByFile))
      reject(U, {Found});
  }

private:
  Unit &U;
  std::string Message;
  std::map<std::string, Proposal> ByFile;
  std::map<Span, std::string> Chosen;
};

/// The name after the `::` that follows an identifier, if there is one.
StringRef memberAfter(const Unit &U, size_t At) {
  ArrayRef<Identifier> Rest = U.identifiers().drop_front(At + 1);
  return !Rest.empty() && Rest[0].Follows == Identifier::Scope ? Rest[0].Name : "";
}

/// The scope whose name a use meant while the global one was not there. Null if it is not
/// ambiguous.
const DeclContext *meantScope(const Unit &U, const Identifier &Id, StringRef Member) {
  std::vector<const DeclContext *> Scopes = scopesAt(U, Id.Where), Rivals;
  bool IsContested = false;
  for (const DeclContext *Scope : Scopes) {
    const NamedDecl *Declared = declaredIn(U, Scope, Id.Name);
    if (!Declared || Scope->isTranslationUnit() || Scope->isStdNamespace())
      continue;
    // It hides the global one.
    if (!Scope->isFileContext() || Scope->Encloses(Scopes[0]))
      return nullptr;
    if (comesBefore(U, Id.Where, Declared->getCanonicalDecl()->getLocation()))
      continue;
    IsContested = true;
    if (Member.empty() || declaredIn(U, namespaceOf(Declared), Member))
      Rivals.push_back(Scope);
  }
  if (IsContested && Rivals.empty() && declaredIn(U, namespaceOf(toolkits(U, Id.Name)), Member))
    return U.context().getTranslationUnitDecl();
  return Rivals.size() == 1 ? Rivals[0] : nullptr;
}

/// Before: using namespace engine; cuda::start();    After: engine::cuda::start();
void qualifyUses(Unit &U, StringRef Name) {
  if (!isAmbiguous(U, Name, /*InProject=*/true) || !toolkits(U, Name))
    return;
  Qualifiers Added(U, llvm::formatv("'{0}' is now declared by the toolkit's headers too", Name));
  for (auto [At, Id] : llvm::enumerate(U.identifiers()))
    if (Id.Name == Name && Id.Follows == Identifier::None)
      if (const DeclContext *Scope = meantScope(U, Id, memberAfter(U, At))) {
        std::string Qualifier = qualify(Scope, "");
        if (Scope->isTranslationUnit() || !Qualifier.empty())
          Added.add(Id.Where, Qualifier.empty() ? "::" : Qualifier);
      }
  Added.report();
}

/// Before: namespace cuda { std::vector<int> v; }
/// After:  namespace cuda { ::std::vector<int> v; }
void qualifyStd(Unit &U) {
  const DeclContext *Cuda = namespaceOf(toolkits(U, "cuda"));
  const NamedDecl *Inner = declaredIn(U, Cuda, "std");
  if (!Inner || U.inProject(Inner->getCanonicalDecl()->getLocation()))
    return;
  Qualifiers Added(U, "in the project's namespace cuda, 'std' now means libcu++'s cuda::std");
  bool IsBroken = isAmbiguous(U, "std", /*InProject=*/true);
  for (auto [At, Id] : llvm::enumerate(U.identifiers())) {
    if (Id.Name != "std" || Id.Follows != Identifier::None ||
        !llvm::is_contained(scopesAt(U, Id.Where), Cuda->getPrimaryContext()))
      continue;
    StringRef Member = memberAfter(U, At);
    if (!Member.empty() && !stdDeclares(U, Member))
      continue;
    Added.add(Id.Where, "::");
    IsBroken |= !Member.empty() && !declaredIn(U, namespaceOf(Inner), Member) &&
                !comesBefore(U, Id.Where, Inner->getCanonicalDecl()->getLocation());
  }
  if (IsBroken)
    Added.report();
}

/// Whether the directive makes the name ambiguous from there on.
bool contests(const Unit &U, const UsingDirectiveDecl *Using, StringRef Name) {
  const NamedDecl *Own = declaredIn(U, Using->getNominatedNamespace(), Name);
  const NamedDecl *Theirs = Own ? toolkits(U, Name) : nullptr;
  if (!Theirs)
    return false;
  const auto *OwnType = dyn_cast<TypedefNameDecl>(Own->getUnderlyingDecl());
  const auto *TheirType = dyn_cast<TypedefNameDecl>(Theirs);
  return !OwnType || !TheirType ||
         !ASTContext::hasSameType(OwnType->getUnderlyingType(), TheirType->getUnderlyingType());
}

/// The toolkit's headers use the name too, so they must come before the directive.
void includeEarlier(Unit &U, const UsingDirectiveDecl *Using, StringRef Name) {
  bool IsRefused = isAmbiguous(U, Name, /*InProject=*/false);
  Span Directive = U.expansion(Using->getSourceRange());
  const SourceFile &File = U.file(Directive.File);
  Proposal Found{Directive, llvm::formatv("this makes '{0}' ambiguous in the toolkit's headers "
                                          "that follow",
                                          Name)};
  llvm::StringSet<> Seen;
  std::string Lines;
  for (auto [In, Line, Where] : inclusionsOf(U)) {
    // Clang reads cuda.h before any CUDA file, and so sees no error in it.
    bool Suffers =
        Line->Name == "cuda.h"
            ? Name == "uint32_t" || Name == "uint64_t"
            : IsRefused && Line->Angled && (isCccl(Line->Name) || Line->Name.starts_with("cuda"));
    if (!Seen.insert(Line->Name).second || !Suffers || comesBefore(U, Where, Using->getLocation()))
      continue;
    Lines += "#include <" + Line->Name + ">" + File.lineEnding().str();
    if (In == &File)
      Found.Edits.insert(removal(File, lineOf(File, *Line)));
    if (In != &File || llvm::any_of(File.macros(), [&](const MacroDefinition &Macro) {
          return Directive.End <= Macro.Whole.Begin && Macro.Whole.Begin < Line->Offset;
        }))
      Found.Assumption = "no macro that is defined after this line is meant for those headers";
    if (In->conditionsAt(Line->Offset) != File.conditionsAt(Directive.Begin))
      Found.Reason = "include " + Line->Name + " before it";
  }
  if (Lines.empty())
    return;
  if (File.columnOf(Directive.Begin) != File.indentAt(Directive.Begin).size() + 1)
    Lines.insert(0, File.lineEnding());
  Found.Edits.insert({Directive.start(), Lines});
  reject(U, {Found});
}

/// Whether the project's own stub or wrapper is what an error is about.
bool isAboutNvtx(const Unit &U, const ParseError &Error) {
  if (!U.index().Files.contains(Error.Where.File))
    return StringRef(Error.Where.File).contains("/nvtx3");
  const SourceFile &File = U.file(Error.Where.File);
  if (Error.Id == diag::err_ambiguous_reference)
    return declaredIn(U, namespaceOf(toolkits(U, "nvtx3")), Error.Name) != nullptr;
  return File.text().drop_front(Error.Where.Begin).starts_with_insensitive("nvtx") &&
         llvm::is_contained({diag::err_redefinition, diag::err_redefinition_different_typedef,
                             diag::err_redefinition_different_kind, diag::err_static_non_static,
                             diag::err_conflicting_types, diag::err_redefinition_of_enumerator,
                             diag::err_ovl_diff_return_type, diag::err_ovl_ambiguous_call},
                            Error.Id);
}

/// Thrust and CUB did not include NVTX, and a macro keeps it so.
void keepNvtxOut(Unit &U) {
  Preprocessor &PP = U.preprocessor();
  if (PP.isMacroDefined("CCCL_DISABLE_NVTX") || !PP.isMacroDefined("NVTX3_CPP_DEFINITIONS_V1_0") ||
      llvm::none_of(U.index().Errors,
                    [&](const ParseError &Error) { return isAboutNvtx(U, Error); }))
    return;
  for (auto [File, Line, Where] : inclusionsOf(U)) {
    if (!isCccl(Line->Name))
      continue;
    Span Start{File->path(), Line->Offset, Line->Offset};
    return reject(U, {{nameIn(*File, *Line),
                       "Thrust and CUB now include NVTX, which clashes with the project's own "
                       "definitions of its names",
                       {},
                       {{Start, "#define CCCL_DISABLE_NVTX" + File->lineEnding().str()}}}});
  }
}

} // namespace

bool comesWithToolkit(StringRef Name) { return llvm::is_contained(Brought, Name); }

void collectToolkitClashes(Unit &U) {
  if (!U.context().getLangOpts().CPlusPlus)
    return;
  for (const Decl *Top : U.topLevel())
    if (const auto *Using = dyn_cast<UsingDirectiveDecl>(Top);
        Using && !Using->getNominatedNamespace()->isStdNamespace())
      for (StringRef Name : Brought)
        if (contests(U, Using, Name))
          includeEarlier(U, Using, Name);
  if (U.index().Errors.empty())
    return;
  for (StringRef Name : Brought)
    qualifyUses(U, Name);
  if (U.mentionsAny(StringRef("cuda")))
    qualifyStd(U);
  // Such a macro breaks NVTX too.
  if (U.leakedMacros().harmful().empty())
    keepNvtxOut(U);
}

} // namespace cuda_migrate
