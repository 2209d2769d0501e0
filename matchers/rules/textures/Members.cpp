#include "matchers/rules/textures/Members.h"

#include "matchers/ast/Matching.h"
#include "matchers/model/Failure.h"
#include "matchers/rules/textures/Types.h"
#include "matchers/source/Edits.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cuda_migrate {
namespace {

bool isMemberReference(const Unit &U, const Decl *Declared) {
  const auto *Variable = dyn_cast<VarDecl>(Declared);
  return Variable && Variable->isStaticDataMember() && isReferenceType(U, Variable->getType());
}

/// As its class spells it.
const VarDecl *writtenMember(const VarDecl *Member) {
  while (const VarDecl *Pattern = Member->getInstantiatedFromStaticDataMember())
    Member = Pattern;
  return Member->getFirstDecl();
}

void addMemberDeclaration(Unit &U, const VarDecl *Member) {
  const auto *Class = cast<CXXRecordDecl>(Member->getDeclContext());
  MemberUse Fact{U.expansion(Member->getLocation()),
                 writtenMember(Member)->getQualifiedNameAsString()};
  const SourceFile &File = U.file(Fact.Where.File);
  RawToken End = tokenAfter(File, Fact.Where);
  Span Type = U.expansion(Member->getTypeSourceInfo()->getTypeLoc().getSourceRange());
  Span Whole = U.expansion({Member->getOuterLocStart(), Member->getLocation()});
  bool IsAlone = llvm::none_of(Member->getLexicalDeclContext()->decls(), [&](const Decl *Other) {
    return Other != Member && Other->getBeginLoc() == Member->getBeginLoc();
  });
  auto Position = llvm::count_if(Class->decls(), [&](const Decl *Other) {
    return isMemberReference(U, Other) && Other->getLocation() < Member->getLocation();
  });
  if (!IsAlone || !End.is(tok::semi) || Member->getLocation().isMacroID() ||
      Member->getType().hasQualifiers() || !Class->getIdentifier() ||
      Member->getTemplateSpecializationKind() == TSK_ExplicitSpecialization)
    Fact.Obstacle = "is not a plain declaration of one member";
  else if (!Member->isFirstDecl())
    Fact.Edits = {removal(File, {Whole.File, Whole.Begin, End.end()})};
  else
    Fact.Edits = {{Type.start(), "__host__ __device__ "},
                  {{Whole.File, Fact.Where.Begin, End.end()},
                   llvm::formatv("&{0}() {{ return memberTexture<{1}, {2}>({0}); }",
                                 Member->getName(), Class->getName(), Position)
                       .str()}};
  U.record(Fact);
}

void addMemberUse(Unit &U, const ValueDecl *Named, SourceLocation Name) {
  if (!isMemberReference(U, Named))
    return;
  const auto *Member = cast<VarDecl>(Named);
  MemberUse Fact{U.expansion(Name), writtenMember(Member)->getQualifiedNameAsString()};
  if (!Member->getDeclContext()->isDependentContext())
    Fact.Instance = Member->getQualifiedNameAsString();
  if (Span Written = U.spelling(Name); Written.valid())
    Fact.Edits = {{Written.finish(), "()"}};
  else
    Fact.Obstacle = "has a name that a macro builds with ##";
  U.record(Fact);
}

/// `Keys<T>::ref`, in a template that may have no instance.
void addDependentUse(Unit &U, const DependentScopeDeclRefExpr *Use) {
  NestedNameSpecifier Scope = Use->getQualifier();
  const auto *Written = Scope.getKind() == NestedNameSpecifier::Kind::Type
                            ? Scope.getAsType()->getAs<TemplateSpecializationType>()
                            : nullptr;
  if (const auto *Template = dyn_cast_if_present<ClassTemplateDecl>(
          Written ? Written->getTemplateName().getAsTemplateDecl() : nullptr))
    if (const CXXRecordDecl *Class = Template->getTemplatedDecl()->getDefinition())
      for (const NamedDecl *Member : Class->lookup(Use->getDeclName()))
        if (isa<VarDecl>(Member))
          addMemberUse(U, cast<VarDecl>(Member), Use->getLocation());
}

} // namespace

void matchMembers(Finder &Find) {
  Find.on(varDecl(unless(isTemplateInstantiation())), [](const Match &M) {
    if (isMemberReference(M.U, M.get<VarDecl>()))
      addMemberDeclaration(M.U, M.get<VarDecl>());
  });
  auto IsMember = satisfies<ValueDecl>(
      [&U = Find.unit()](const ValueDecl &Named) { return isMemberReference(U, &Named); });
  Find.on(declRefExpr(to(valueDecl(IsMember))), [](const Match &M) {
    addMemberUse(M.U, M.get<DeclRefExpr>()->getDecl(), M.get<DeclRefExpr>()->getLocation());
  });
  Find.on(memberExpr(member(IsMember)), [](const Match &M) {
    addMemberUse(M.U, M.get<MemberExpr>()->getMemberDecl(), M.get<MemberExpr>()->getMemberLoc());
  });
  Find.on(dependentScopeDeclRefExpr(),
          [](const Match &M) { addDependentUse(M.U, M.get<DependentScopeDeclRefExpr>()); });
}

llvm::Error convertMembers(Planner &Plan, ArrayRef<std::pair<ParseId, MemberUse>> Uses,
                           Fix &Change) {
  const Program &P = Plan.program();
  std::map<std::string, std::string> Users;
  for (const auto &[Id, Use] : Uses) {
    if (!Use.Obstacle.empty())
      return failure("'{0}' at {1} {2}", Use.Name, P.displayPlace(Use.Where), Use.Obstacle);
    for (const Span &Spelling : P.spellingsOf(StringRef(Use.Name).rsplit(':').second))
      Plan.needParsedAsCuda(Spelling);
    // Each unit has a handle of its own, and the linker keeps one of their inline functions.
    const std::string &Unit = P.command(Id).File;
    if (const std::string &First = Users.try_emplace(Use.Instance, Unit).first->second;
        !Use.Instance.empty() && First != Unit && Plan.links().mayLinkTogether(First, Unit))
      return failure("'{0}' is used by both {1} and {2}; give its kernels a cudaTextureObject_t",
                     Use.Instance, P.displayPath(First), P.displayPath(Unit));
    for (const Edit &Next : Use.Edits) {
      std::erase_if(Change.Edits, [&](const Edit &Inner) {
        return Next.Text.empty() && Next.Where.contains(Inner.Where);
      });
      Change.Edits.insert(Next);
    }
  }
  return llvm::Error::success();
}

} // namespace cuda_migrate
