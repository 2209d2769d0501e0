#include "matchers/ast/Matching.h"
#include "matchers/model/Failure.h"
#include "matchers/plan/Planner.h"

#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr Era StagedLaunchVersions{10010, 7000};
constexpr StringRef Configure = "cudaConfigureCall", Setup = "cudaSetupArgument",
                    Launch = "cudaLaunch";

/// Follows the integer variables that a block computes offsets with.
class Offsets {
public:
  explicit Offsets(const Unit &Parsed) : U(Parsed) {}

  std::optional<int64_t> valueOf(const Expr *Node) const {
    if (std::optional<int64_t> Constant = constantOf(U, Node))
      return Constant;
    Node = Node->IgnoreParenCasts();
    if (const VarDecl *Variable = variableOf(Node))
      return Known.contains(Variable) ? std::optional(Known.at(Variable)) : std::nullopt;
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    std::optional<int64_t> Left = Binary ? valueOf(Binary->getLHS()) : std::nullopt;
    std::optional<int64_t> Right = Binary ? valueOf(Binary->getRHS()) : std::nullopt;
    if (Binary && Binary->getOpcode() == BO_Assign)
      return Right;
    if (!Left || !Right)
      return std::nullopt;
    switch (Binary->isCompoundAssignmentOp()
                ? BinaryOperator::getOpForCompoundAssignment(Binary->getOpcode())
                : Binary->getOpcode()) {
    case BO_Add:
      return *Left + *Right;
    case BO_Sub:
      return *Left - *Right;
    case BO_Mul:
      return *Left * *Right;
    case BO_And:
      return *Left & *Right;
    case BO_Div:
      return *Right > 0 ? std::optional(*Left / *Right) : std::nullopt;
    default:
      return std::nullopt;
    }
  }

  void run(const Stmt *Statement) {
    const auto *Assignment =
        dyn_cast<BinaryOperator>(isa<Expr>(Statement) ? bare(cast<Expr>(Statement)) : Statement);
    std::optional<int64_t> Value =
        Assignment && Assignment->isAssignmentOp() ? valueOf(Assignment) : std::nullopt;
    for (const Stmt *Node : descendants(Statement))
      if (const auto *Use = dyn_cast<DeclRefExpr>(Node);
          Use && mayWrite(U, Use) &&
          !llvm::is_contained({Configure, Setup}, calleeName(parentOf(U, Use))))
        Known.erase(Use->getDecl());
    if (const VarDecl *Variable = Value ? variableOf(Assignment->getLHS()) : nullptr)
      Known[Variable] = *Value;
    if (const auto *Declaration = dyn_cast<DeclStmt>(Statement))
      for (const Decl *Next : Declaration->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Next);
            Variable && Variable->hasLocalStorage() && Variable->getInit())
          if (std::optional<int64_t> First = valueOf(Variable->getInit()))
            Known[Variable] = *First;
  }

private:
  const Unit &U;
  std::map<const ValueDecl *, int64_t> Known;
};

bool mayWriteAnywhere(const Stmt *Node) {
  const auto *Binary = dyn_cast<BinaryOperator>(Node);
  const auto *Unary = dyn_cast<UnaryOperator>(Node);
  const Expr *Place = Binary && Binary->isAssignmentOp()         ? Binary->getLHS()
                      : Unary && Unary->isIncrementDecrementOp() ? Unary->getSubExpr()
                                                                 : nullptr;
  const VarDecl *Named = variableOf(Place);
  return isa<CallExpr, RecoveryExpr>(Node) ||
         (Place && (!Named || Named->getType()->isReferenceType()));
}

struct Argument {
  /// As an expression of the parameter's size, where it is one; and as a pointer to its bytes.
  const Expr *Value = nullptr;
  std::string Pointer;
  std::optional<int64_t> Size;
};

/// Before: cudaConfigureCall(g, b); cudaSetupArgument(&n, 4, 0); cudaLaunch("k");    After: k<<<g,
/// b>>>(n);
class LaunchRewriter {
public:
  LaunchRewriter(const Unit &Parsed, const NameUse &Launched, unsigned &NamesTaken)
      : U(Parsed), Last(Launched), Arrays(NamesTaken) {}

  llvm::Error rewrite(Proposal &Found) {
    if (llvm::Error Stuck = findSteps())
      return Stuck;
    if (llvm::Error Stuck = findKernel())
      return Stuck;
    if (!isAllUnderstood())
      return failure(
          "it depends on declarations that were not found; --verbose lists parse errors");
    if (llvm::Error Stuck = checkArguments())
      return Stuck;
    for (const NameUse *Step : Steps)
      Found.Edits.insert(withoutStep(*Step));
    if (Unspelled || !writtenCall(U, Last))
      return failure("this launch is built by a macro");
    if (!writeChevrons(Found))
      writeLaunchKernel(Found);
    return Unspelled ? failure("this launch is built by a macro") : llvm::Error::success();
  }

  /// The configuration, then the arguments.
  std::vector<const NameUse *> Steps;

private:
  std::string text(const Expr *Node) {
    Span Where = writtenSpan(U, Node);
    Unspelled |= !Where.valid() || U.file(Where.File).macroAround(Where.Begin);
    return Where.valid() ? U.text(Where).str() : "";
  }

  const NameUse *stepIn(const Stmt *Statement, StringRef Name) const {
    const auto *Found = llvm::find_if(U.usesOf(Name), [&](const NameUse &Use) {
      return Use.Call && statementAround(U, Use.Call) == Statement;
    });
    return Found == U.usesOf(Name).end() ? nullptr : Found;
  }

  /// Whether the statement always makes the call.
  bool alwaysRuns(const Stmt *Statement, const Expr *Call) const {
    const auto *Branch = dyn_cast<IfStmt>(Statement);
    return Statement->getBeginLoc().isMacroID() || isa<Expr, DeclStmt, ReturnStmt>(Statement) ||
           (Branch && llvm::is_contained(descendants(Branch->getCond()), Call));
  }

  llvm::Error findSteps() {
    Statement = statementAround(U, Last.Call);
    if (!Statement || Last.Arguments.size() != 1 || !alwaysRuns(Statement, Last.Call))
      return failure("it is not in the same block as its cudaConfigureCall; use cudaLaunchKernel");
    Offsets Computed(U);
    for (const Stmt *Next :
         llvm::make_range(parentOf(U, Statement)->child_begin(),
                          llvm::find(parentOf(U, Statement)->children(), Statement))) {
      const NameUse *Step = stepIn(Next, Configure);
      if (Step || stepIn(Next, Launch))
        Steps.clear(), ByOffset.clear(), Between.clear();
      if (!Step && !Steps.empty() && (Step = stepIn(Next, Setup))) {
        std::optional<int64_t> Offset =
            Step->Arguments.size() > 1 ? Computed.valueOf(Step->Arguments.back()) : std::nullopt;
        if (!Offset || !ByOffset.try_emplace(*Offset, argumentOf(*Step, Computed)).second)
          return failure("the offset of an argument is not known; use cudaLaunchKernel");
      }
      if (Step && !alwaysRuns(Next, Step->Call))
        return failure("one of the calls that set it up is conditional; use cudaLaunchKernel");
      if (Step)
        Steps.push_back(Step);
      else if (!Steps.empty())
        Between.push_back(Next);
      Computed.run(Next);
    }
    return Steps.empty() || Steps[0]->Arguments.size() < 2
               ? failure(
                     "it is not in the same block as its cudaConfigureCall; use cudaLaunchKernel")
               : llvm::Error::success();
  }

  Argument argumentOf(const NameUse &Step, const Offsets &Computed) {
    const Expr *First = bare(Step.Arguments[0]);
    if (Step.Arguments.size() == 3)
      return {addressed(First), text(First), Computed.valueOf(Step.Arguments[1])};
    return {First, First->isLValue() ? "&" + asOperand(text(First)) : "",
            isKnown(First->getType())
                ? std::optional(U.context().getTypeSizeInChars(First->getType()).getQuantity())
                : std::nullopt};
  }

  llvm::Error findKernel() {
    const Expr *Given = Last.Arguments[0]->IgnoreParenCasts();
    if (const auto *Literal = dyn_cast<clang::StringLiteral>(Given)) {
      for (auto [Symbol, Declared] : llvm::zip(U.index().Symbols, U.symbolDecls()))
        if (Symbol.Kind == SymbolKind::Kernel && Literal->isOrdinary() &&
            Symbol.OverloadCast.empty() &&
            (Symbol.Mangled == Literal->getString() || Symbol.Name == Literal->getString())) {
          Kernel = dyn_cast<FunctionDecl>(Declared);
          KernelName = (Symbol.Contested || llvm::any_of(Last.In->decls(),
                                                         [&](const Decl *Local) {
                                                           return isa<VarDecl>(Local) &&
                                                                  cast<VarDecl>(Local)->getName() ==
                                                                      Symbol.Identifier;
                                                         })
                            ? "::"
                            : "") +
                       Symbol.Name;
        }
      return Kernel ? llvm::Error::success()
                    : failure("this file declares no kernel of that name; declare it, and use "
                              "cudaLaunchKernel");
    }
    if (const Expr *Function = addressed(Given))
      Given = Function;
    KernelName = text(Given);
    if (const auto *Named = dyn_cast<DeclRefExpr>(Given))
      Kernel = dyn_cast<FunctionDecl>(Named->getDecl());
    return Kernel ? llvm::Error::success()
                  : failure("the kernel is not known here, and so neither are its parameters; use "
                            "cudaLaunchKernel");
  }

  /// The sizes, the offsets and all that runs between the steps.
  bool isAllUnderstood() const {
    Span Sequence = U.expansion({Steps[0]->Call->getBeginLoc(), Last.Call->getEndLoc()});
    if (!isUnderstood(U, Kernel) || !isUnderstood(U, Sequence, {Configure, Setup, Launch}))
      return false;
    for (const NameUse *Step : llvm::drop_begin(Steps))
      for (const Stmt *Node : descendants(Step->Arguments.back()))
        if (const VarDecl *Offset = isa<Expr>(Node) ? variableOf(cast<Expr>(Node)) : nullptr;
            Offset && hasLostUse(U, Last.In, Offset->getName()))
          return false;
    return true;
  }

  llvm::Error checkArguments() {
    if (ByOffset.size() != Kernel->getNumParams() ||
        !llvm::all_of(llvm::zip(llvm::make_second_range(ByOffset), Kernel->parameters()),
                      [&](const auto &Pair) {
                        QualType Type = std::get<1>(Pair)->getType();
                        return isKnown(Type) && !Type->isIncompleteType() &&
                               std::get<0>(Pair).Size ==
                                   U.context().getTypeSizeInChars(Type).getQuantity();
                      }))
      return failure("its arguments do not match the kernel's parameters one for one");
    // Each argument was copied when it was set up, and will now be read at the launch.
    for (const NameUse *Step : Steps)
      for (const Expr *Given :
           ArrayRef(Step->Arguments).take_front(Step == Steps[0] ? Step->Arguments.size() : 1))
        for (const Stmt *Node : descendants(Given)) {
          const VarDecl *Read = isa<DeclRefExpr>(Node) ? variableOf(cast<Expr>(Node)) : nullptr;
          const auto *Unary = dyn_cast<UnaryOperator>(Node);
          if ((Unary && Unary->isIncrementDecrementOp()) ||
              (isa<BinaryOperator>(Node) && cast<BinaryOperator>(Node)->isAssignmentOp()) ||
              (Step != Steps[0] && isa<CallExpr>(Node)))
            return failure(
                "an argument has a side effect; give each argument a variable of its own");
          for (const Stmt *Later : Between)
            if (Read && comesBefore(U, Step->Name, Later->getBeginLoc()) &&
                (llvm::any_of(usesIn(Later, Read),
                              [&](const Expr *Use) {
                                return mayWrite(U, Use) ||
                                       (!Read->getType()->isArithmeticType() &&
                                        Node != bare(Given) && Node != addressed(Given)) ||
                                       Read->getType()->isArrayType();
                              }) ||
                 llvm::any_of(descendants(Later), mayWriteAnywhere)))
              return failure("'{0}' may change between its cudaSetupArgument and the launch; give "
                             "each argument a variable of its own",
                             Read->getName());
        }
    return llvm::Error::success();
  }

  Edit withoutStep(const NameUse &Step) {
    const Stmt *Whole = statementAround(U, Step.Call);
    Span Where = statementSpan(U, Whole), Call = writtenSpan(U, Step.Call);
    Unspelled |= !Where.valid() || !Where.contains(Call);
    if (Unspelled)
      return {};
    bool OnlyChecks = Whole == Step.Call || Whole->getBeginLoc().isMacroID() ||
                      (isa<CallExpr>(Whole) && userOf(U, Step.Call) == Whole);
    return OnlyChecks ? removal(U.file(Where.File), Where) : Edit{Call, "cudaSuccess"};
  }

  std::vector<std::string> configuration() {
    std::vector<std::string> Texts;
    for (const Expr *Given : Steps[0]->Arguments)
      Texts.push_back(text(Given));
    return Texts;
  }

  bool writeChevrons(Proposal &Found) {
    std::vector<std::string> Values;
    for (auto [Given, Parameter] :
         llvm::zip(llvm::make_second_range(ByOffset), Kernel->parameters())) {
      QualType Wanted = Parameter->getType().getUnqualifiedType();
      if (!Given.Value ||
          !(U.context().hasSameUnqualifiedType(Given.Value->getType(), Wanted) ||
            (Wanted->isPointerType() && Given.Value->getType()->isPointerType() &&
             U.context().hasSameUnqualifiedType(Wanted->getPointeeType(),
                                                Given.Value->getType()->getPointeeType()))))
        return false;
      Values.push_back(text(Given.Value));
    }
    if (Statement != Last.Call || !U.context().getLangOpts().CUDA)
      return false;
    Found.Edits.insert({writtenSpan(U, Last.Call), llvm::formatv("{0}<<<{1}>>>({2})", KernelName,
                                                                 llvm::join(configuration(), ", "),
                                                                 llvm::join(Values, ", "))});
    return true;
  }

  void writeLaunchKernel(Proposal &Found) {
    Span Whole = statementSpan(U, Statement);
    const SourceFile &File = U.file(Whole.File);
    std::string Name;
    do
      Name = "arguments" + (++Arrays > 1 ? llvm::utostr(Arrays) : "");
    while (!File.spellingsOf(Name).empty());
    std::vector<std::string> Pointers, Sizes = configuration();
    std::string Copies;
    for (const Argument &Given : llvm::make_second_range(ByOffset)) {
      std::string Pointer = Given.Pointer;
      if (Pointer.empty()) {
        std::string Copy = Name + "_" + llvm::utostr(Pointers.size());
        Copies += llvm::formatv("{0} {1} = {2}; ",
                                Given.Value->getType().getAsString(U.context().getPrintingPolicy()),
                                Copy, text(Given.Value));
        Pointer = "&" + Copy;
      }
      Pointers.push_back(
          (Given.Value && !Given.Value->getType().isConstQualified() ? "" : "(void *)") + Pointer);
    }
    Sizes.resize(4, "0");
    std::string Call =
        llvm::formatv("cudaLaunchKernel((const void *){0}, {1}, {2}, {3}, {4}, {5})", KernelName,
                      Sizes[0], Sizes[1], Pointers.empty() ? "NULL" : Name, Sizes[2], Sizes[3]);
    Edit Before = statementBefore(
        File, Whole.Begin, Copies + "void *" + Name + "[] = {" + llvm::join(Pointers, ", ") + "};");
    Found.Edits.insert({writtenSpan(U, Last.Call), Call});
    if (!Pointers.empty())
      Found.Edits.insert(Before);
  }

  const Unit &U;
  const NameUse &Last;
  unsigned &Arrays;
  const Stmt *Statement = nullptr;
  std::map<int64_t, Argument> ByOffset;
  std::vector<const Stmt *> Between;
  const FunctionDecl *Kernel = nullptr;
  std::string KernelName;
  bool Unspelled = false;
};

struct Launches {
  Unit &U;
  /// How many arrays of arguments each function has got.
  std::map<const FunctionDecl *, unsigned> NamesTaken;

  void add(const NameUse &Use) {
    Proposal Found{U.spelling(Use.Name),
                   "cudaLaunch and the calls that prepare it were removed in CUDA 10.1",
                   StagedLaunchVersions};
    // A pasted name stays unexplained, and so is reported.
    if (!Found.Where.valid())
      return;
    LaunchRewriter Rewriter(U, Use, NamesTaken[Use.In]);
    Found.Reason = toString(Rewriter.rewrite(Found));
    for (const NameUse *Step : Rewriter.Steps)
      U.explain(Step->Name);
    for (StringRef Name : {Configure, Setup})
      for (const NameUse &Step : U.usesOf(Name))
        if (Step.In == Use.In && !Found.Reason.empty())
          U.explain(Step.Name);
    U.propose(Found);
  }
};

void matchStagedLaunch(Finder &Find) {
  Find.on(callOf({Launch}), [&All = Find.state<Launches>()](const Match &M) { All.add(M.use()); });
}

const RuleRegistration StagedLaunchRule({
    .Name = "staged-launch",
    .Summary = "a kernel is launched with cudaConfigureCall and cudaLaunch",
    .Needed = from<StagedLaunchVersions.Ended>,
    .Watched = {Configure, Setup, Launch},
    .Mentions = {Launch},
    .Match = matchStagedLaunch,
    .Plan = reportProposals,
    .Symptoms = {{.Pattern = "'(cudaConfigureCall|cudaSetupArgument|cudaLaunch)'" UNDECLARED,
                  .Cause = "The runtime no longer launches a kernel in stages. cudaLaunchKernel "
                           "does it in one call."}},
});

} // namespace
} // namespace cuda_migrate
