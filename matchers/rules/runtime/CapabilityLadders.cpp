#include "matchers/rules/runtime/CapabilityLadders.h"

#include "matchers/project/Switches.h"
#include "matchers/rules/runtime/CapabilityEvaluator.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cuda_migrate {
namespace {

using Number = std::optional<int64_t>;

/// As after `sm_`.
constexpr unsigned Capabilities[] = {10, 11, 12, 13, 20, 21, 30, 32, 35, 37, 50,  52,  53,  60,
                                     61, 62, 70, 72, 75, 80, 86, 87, 89, 90, 100, 103, 110, 120};

struct Gap {
  Span Where;
  /// What was taken for the major number.
  Origins Major;
  /// The GPUs after the last one that is served.
  std::set<unsigned> Unserved;
  bool IsTable = false;
};

class Ladders {
public:
  explicit Ladders(Unit &Parsed) : U(Parsed), Reader(Parsed) {}

  /// Several `if` in a row count as one.
  void checkBlock(const CompoundStmt *Block) {
    for (ArrayRef<Stmt *> Rest(Block->body_begin(), Block->body_end()); !Rest.empty();) {
      ArrayRef<Stmt *> Run = Rest.take_while([&](const Stmt *Next) { return testsMajor(Next); });
      if (!Run.empty())
        checkTests(Run);
      Rest = Rest.drop_front(std::max<size_t>(Run.size(), 1));
    }
  }

  void checkSwitch(const SwitchStmt *Switch) {
    CapabilityEvaluator Values(U, Reader);
    if (!dependsOnMajor(Switch->getCond()))
      return;
    std::set<Number> Labels;
    for (const SwitchCase *Label = Switch->getSwitchCaseList(); Label;
         Label = Label->getNextSwitchCase()) {
      const auto *Case = dyn_cast<CaseStmt>(Label);
      if (!Case || Case->getRHS())
        return;
      Labels.insert(constantOf(U, Case->getLHS()));
    }
    if (llvm::count_if(Switch->getBody()->children(), llvm::IsaPred<SwitchCase>) > 1 &&
        !Labels.contains(std::nullopt) &&
        lacksGeneralCase({Switch}, {Switch->getBody()}, /*NamesGpus=*/true))
      record(Switch, Values, [&](unsigned Capability) {
        Number Value = Values.on(Capability, Switch->getCond());
        return !Value || Labels.contains(Value);
      });
  }

  void checkTable(const ArraySubscriptExpr *Element) {
    const auto *Table =
        U.context().getAsConstantArrayType(Element->getBase()->IgnoreParenImpCasts()->getType());
    constexpr uint64_t EnoughRows = 13;
    if (!Table || Table->getLimitedSize() >= EnoughRows || !dependsOnMajor(Element->getIdx()))
      return;
    CapabilityEvaluator Values(U, Reader);
    record(Element, Values, [&](unsigned Capability) {
      return Values.on(Capability, Element->getIdx()) < int64_t(Table->getLimitedSize());
    });
  }

private:
  bool dependsOnMajor(const Expr *Value) {
    CapabilityEvaluator Values(U, Reader);
    Values.on(Capabilities[0], Value);
    return !Values.majors().empty();
  }

  bool testsMajor(const Stmt *Node) {
    const auto *Choice = dyn_cast<IfStmt>(Node);
    return Choice && dependsOnMajor(Choice->getCond());
  }

  void checkTests(ArrayRef<Stmt *> Run) {
    std::vector<const Expr *> Tests;
    std::vector<const Stmt *> Arms;
    for (const Stmt *Next : Run) {
      for (const IfStmt *Choice; (Choice = dyn_cast_if_present<IfStmt>(Next));
           Next = Choice->getElse()) {
        if (!Choice->getCond())
          return;
        Tests.push_back(Choice->getCond());
        if (!refuses(Choice->getThen()))
          Arms.push_back(Choice->getThen());
      }
      if (Next)
        return;
    }
    bool NamesGpus = llvm::any_of(descendants(Tests.back()), [](const Stmt *Node) {
      const auto *Test = dyn_cast<BinaryOperator>(Node);
      return Test && Test->getOpcode() == BO_EQ;
    });
    CapabilityEvaluator Values(U, Reader);
    if (Arms.size() > 1 && lacksGeneralCase({Run.begin(), Run.end()}, Arms, NamesGpus))
      record(Run[0], Values, [&](unsigned Capability) {
        return llvm::any_of(Tests,
                            [&](const Expr *Test) { return Values.on(Capability, Test) != 0; });
      });
  }

  /// An arm that stops the program gives no result.
  static bool refuses(const Stmt *Arm) {
    const auto *Block = dyn_cast<CompoundStmt>(Arm);
    const auto *Last = dyn_cast<Expr>(Block && !Block->body_empty() ? Block->body_back() : Arm);
    const auto *Call = Last ? dyn_cast<CallExpr>(bare(Last)) : nullptr;
    return (Last && isa<CXXThrowExpr>(bare(Last))) ||
           (Call && Call->getDirectCallee() && Call->getDirectCallee()->isNoReturn());
  }

  /// Zero, null and -1 say that there is no value yet. False is a value.
  bool isPlaceholder(const Expr *Value) const {
    if (!Value || Value->getType()->isBooleanType())
      return false;
    Value = Value->IgnoreParenCasts();
    const auto *Real = dyn_cast<FloatingLiteral>(Value);
    return isa<GNUNullExpr, CXXNullPtrLiteralExpr>(Value) || (Real && Real->getValue().isZero()) ||
           (!isa<DeclRefExpr>(Value) && constantOf(U, Value).value_or(1) <= 0);
  }

  /// Whether code outside the ladder gives it a value, or asks whether it got one.
  bool hasOtherSource(const ValueDecl *Result, const llvm::DenseSet<const Stmt *> &Inside,
                      bool NamesGpus) const {
    std::vector<const Expr *> Values;
    if (const auto *Parameter = dyn_cast<ParmVarDecl>(Result)) {
      if (!isWritable(Parameter->getType()))
        return true;
    } else if (const auto *Variable = dyn_cast<VarDecl>(Result)) {
      if (const Expr *First = Variable->getAnyInitializer())
        Values.push_back(First);
    } else if (const auto *Field = dyn_cast<FieldDecl>(Result)) {
      if (Field->hasInClassInitializer())
        Values.push_back(Field->getInClassInitializer());
      for (const FunctionDecl *Function : U.code().Definitions)
        if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
          for (const CXXCtorInitializer *Given : Constructor->inits())
            if (Given->isWritten() && Given->getMember() == Field)
              Values.push_back(Given->getInit());
    }
    for (const NameUse &Use : U.usesOf(identifierOf(Result))) {
      if (Use.Target != Result || Inside.contains(Use.Node))
        continue;
      const Stmt *User = userOf(U, Use.Node);
      const auto *Unary = dyn_cast_if_present<UnaryOperator>(User);
      const auto *Binary = dyn_cast_if_present<BinaryOperator>(User);
      if (isa_and_present<IfStmt, ConditionalOperator>(User) ||
          (Unary && Unary->getOpcode() == UO_LNot) ||
          (Binary && Binary->isComparisonOp() &&
           (isPlaceholder(Binary->getLHS()) || isPlaceholder(Binary->getRHS()))))
        return true;
      if (const Expr *Value =
              assignedAt(U, Unary && Unary->getOpcode() == UO_Deref ? Unary : Use.Node))
        Values.push_back(Value);
    }
    // Beside upper bounds, zero may well be what later GPUs need.
    return llvm::any_of(Values,
                        [&](const Expr *Value) { return !NamesGpus || !isPlaceholder(Value); });
  }

  /// The variables and fields that an arm assigns. Null stands for the function's result.
  std::set<const ValueDecl *> resultsOf(const Stmt *Arm) const {
    std::set<const ValueDecl *> Found;
    for (const Stmt *Node : descendants(Arm)) {
      if (const auto *Return = dyn_cast<ReturnStmt>(Node); Return && Return->getRetValue())
        Found.insert(nullptr);
      const auto *Store = dyn_cast<BinaryOperator>(Node);
      const Expr *Target =
          Store && Store->getOpcode() == BO_Assign ? bare(Store->getLHS()) : nullptr;
      if (const auto *Through = dyn_cast_if_present<UnaryOperator>(Target))
        Target = bare(Through->getSubExpr());
      if (const NameUse *Use = Target ? U.useAt(Target) : nullptr;
          Use && isa_and_present<ValueDecl>(Use->Target))
        Found.insert(cast<ValueDecl>(Use->Target));
    }
    return Found;
  }

  bool doesWork(const Stmt *Arm) const {
    return llvm::any_of(descendants(Arm), [&](const Stmt *Node) {
      const auto *Call = dyn_cast<CallExpr>(Node);
      const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
      return Callee && U.inProject(Callee->getLocation()) && !Callee->isVariadic() &&
             Callee->getIdentifier() && Callee->getReturnType()->isVoidType() &&
             llvm::none_of(Call->arguments(), [](const Expr *Given) {
               return isa<clang::StringLiteral>(bare(Given));
             });
    });
  }

  bool lacksGeneralCase(const std::vector<const Stmt *> &Whole, ArrayRef<const Stmt *> Arms,
                        bool NamesGpus) const {
    llvm::DenseSet<const Stmt *> Inside;
    for (const Stmt *Part : Whole)
      Inside.insert_range(descendants(Part));
    std::set<const ValueDecl *> Shared = resultsOf(Arms[0]);
    for (const Stmt *Arm : Arms)
      std::erase_if(Shared, [Own = resultsOf(Arm)](const ValueDecl *Result) {
        return !Own.contains(Result);
      });
    const Stmt *Next = statementAfter(U, Whole.back());
    if (Shared.empty())
      return NamesGpus && llvm::all_of(Arms, [&](const Stmt *Arm) { return doesWork(Arm); }) &&
             !(Next && llvm::any_of(Inside, llvm::IsaPred<ReturnStmt>));
    const auto *Return = dyn_cast_if_present<ReturnStmt>(Next);
    return llvm::any_of(Shared, [&](const ValueDecl *Result) {
      return Result ? !hasOtherSource(Result, Inside, NamesGpus)
                    : NamesGpus && Return && isPlaceholder(Return->getRetValue());
    });
  }

  void record(const Stmt *At, const CapabilityEvaluator &Values,
              llvm::function_ref<bool(unsigned)> Serves) {
    Gap Found{.Where = U.expansion(At->getBeginLoc()), .IsTable = isa<ArraySubscriptExpr>(At)};
    VersionFormula Known = Reader.conditionsAt(At);
    for (unsigned Capability : llvm::reverse(Capabilities)) {
      if (Serves(Capability)) {
        Found.Major = Values.majors();
        return U.record(Found);
      }
      if (Known.canBe(true, Capability / 10))
        Found.Unserved.insert(Capability);
    }
  }

  Unit &U;
  VersionReader Reader;
};

} // namespace

void matchCapabilityLadders(Finder &Find) {
  if (llvm::none_of(Find.unit().identifiers(), [](const Identifier &Next) {
        return Next.Name.contains_insensitive("major") || Next.Name.ends_with("Capability");
      }))
    return;
  auto &All = Find.state<Ladders>();
  auto IsOnHost = [](const Match &M) { return M.function() && !runsOnlyOnDevice(M.function()); };
  Find.on(compoundStmt(), [&All, IsOnHost](const Match &M) {
    if (IsOnHost(M))
      All.checkBlock(M.get<CompoundStmt>());
  });
  Find.on(switchStmt(), [&All, IsOnHost](const Match &M) {
    if (IsOnHost(M))
      All.checkSwitch(M.get<SwitchStmt>());
  });
  Find.on(arraySubscriptExpr(), [&All, IsOnHost](const Match &M) {
    if (IsOnHost(M))
      All.checkTable(M.get<ArraySubscriptExpr>());
  });
}

void reportCapabilityLadders(Planner &Plan, ValueFlows &Flows) {
  const Program &P = Plan.program();
  auto IsTarget = [&](unsigned Capability) {
    const std::vector<std::string> &Chosen = Plan.options().Architectures;
    if (Chosen.empty())
      return Capability * 10 >= oldestArchitecture(Plan.options().Versions.Target);
    return llvm::any_of(Chosen,
                        [&](StringRef Name) { return architectureNumber(Name) == Capability; });
  };
  std::set<Span> Reported;
  for (const Parse &Done : P.Parses)
    for (const Gap &Found : Done.Index->Facts.all<Gap>()) {
      auto First = llvm::find_if(Found.Unserved, IsTarget);
      if (First == Found.Unserved.end() || !Found.Where.valid() || !P.has(Found.Where.File) ||
          !Flows.mayHold(Found.Major, Origin::DeviceMajor) || !Reported.insert(Found.Where).second)
        continue;
      Plan.leave(
          Found.Where,
          llvm::formatv(
              Found.IsTable
                  ? "this table has no row for compute capability {0}.{1}, so the "
                    "index is out of bounds"
                  : "no branch here matches compute capability {0}.{1}, so its code is skipped",
              *First / 10, *First % 10),
          Found.IsTable ? "add rows, and clamp the index to the last one"
                        : "add a branch for newer GPUs, such as an else or a default");
    }
}

} // namespace cuda_migrate
