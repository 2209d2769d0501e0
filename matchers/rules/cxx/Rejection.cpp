#include "matchers/rules/cxx/Rejection.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// What a proposal cannot hold.
struct Terms {
  Span Where;
  std::string Message;
  Leniency Unless;
  bool NeedsCxx11 = false;
};

bool isInstance(const Decl *Declared) {
  if (const auto *Function = dyn_cast<FunctionDecl>(Declared))
    return Function->isTemplateInstantiation();
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Declared))
    return clang::isTemplateInstantiation(Class->getTemplateSpecializationKind());
  const auto *Variable = dyn_cast<VarDecl>(Declared);
  return Variable && clang::isTemplateInstantiation(Variable->getTemplateSpecializationKind());
}

bool isForDeviceOnly(const Decl *Declared) {
  if (const auto *Function = dyn_cast<FunctionDecl>(Declared))
    return runsOnlyOnDevice(Function);
  return any_of(Declared->attrs(), [](const Attr *Next) {
    return isa<CUDADeviceAttr, CUDAConstantAttr>(Next) && !Next->isImplicit();
  });
}

} // namespace

void reject(Unit &U, const Rejection &Fault) {
  if (isInGuessedBranch(U.index(), Fault.Found.Where))
    return;
  U.propose(Fault.Found);
  U.record(Terms{Fault.Found.Where, Fault.Found.Message, Fault.Unless, Fault.NeedsCxx11});
}

bool isAsBuilt(const UnitCommand &Command) {
  return Command.Assumed.empty() && !Command.Standalone && !Command.ForNvrtc;
}

void reportRejections(Planner &Plan) {
  std::vector<Proposal> Agreed = Plan.agreedProposals();
  if (Agreed.empty())
    return;
  const Program &P = Plan.program();
  Dialects Builds(P);
  std::map<std::pair<Span, std::string>, bool> Refused;
  for (const Parse &Done : P.Parses)
    for (const Terms &Fault : Done.Index->Facts.all<Terms>())
      if (isAsBuilt(Done.Command) && !Builds.allAccept(Done.Command, Fault.Unless))
        Refused[{Fault.Where, Fault.Message}] = Fault.NeedsCxx11;

  for (Proposal &Found : Agreed) {
    auto NeedsCxx11 = Refused.find({Found.Where, Found.Message});
    if (NeedsCxx11 == Refused.end())
      continue;
    if (NeedsCxx11->second)
      for (ParseId Id : Plan.readersOf(Found.Where.File))
        if (llvm::any_of(Builds.of(P.command(Id)),
                         [](const Dialect &Used) { return Used.Year < 2011; }))
          Found.Reason = "the new form needs C++11, and " + P.displayPath(P.command(Id).File) +
                         " is built as C++98";
    Plan.report(Found);
  }
}

void Rejections::finish() {
  std::set<Span> Seen;
  for (const Rejection &Fault : Written)
    if (Seen.insert(Fault.Found.Where).second)
      reject(U, Fault);
  for (Rejection &Fault : OfInstances)
    if (Seen.insert(Fault.Found.Where).second) {
      Fault.Found.Reason = "this depends on a template's arguments, and an edit would change its "
                           "other instantiations too";
      reject(U, Fault);
    }
}

void Rejections::add(const Match &M, Rejection Fault) {
  (llvm::any_of(M.enclosingDecls(), isInstance) ? OfInstances : Written)
      .push_back(std::move(Fault));
}

void Rejections::addForHost(const Match &M, Rejection Fault) {
  const FunctionDecl *Function = M.function();
  bool MayBeOnDevice =
      Function && U.context().getLangOpts().CUDA && !areSpecifiersUnderstood(U, Function);
  if (llvm::none_of(M.enclosingDecls(), isForDeviceOnly) && !MayBeOnDevice)
    add(M, std::move(Fault));
}

Span editable(const Unit &U, const Stmt *Node) {
  Span Where = writtenSpan(U, Node);
  return Where.valid() && !U.file(Where.File).macroAround(Where.Begin) ? Where : Span();
}

std::set<Edit> surround(const Span &Where, std::string Before, std::string After) {
  std::set<Edit> Edits = {{Where.start(), std::move(Before)}};
  if (!After.empty())
    Edits.insert({Where.finish(), std::move(After)});
  return Edits;
}

std::set<Edit> castTo(const std::string &Type, const Expr *Value, const Span &Where) {
  bool IsLoose = isa<BinaryOperator, AbstractConditionalOperator, CXXOperatorCallExpr>(
      Value->IgnoreImplicit());
  return surround(Where, "(" + Type + (IsLoose ? ")(" : ")"), IsLoose ? ")" : "");
}

} // namespace cuda_migrate
