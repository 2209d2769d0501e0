#include "matchers/rules/warp/lockstep/Exchanges.h"

#include "matchers/rules/warp/Sites.h"
#include "matchers/rules/warp/lockstep/Barriers.h"
#include "matchers/rules/warp/lockstep/Memo.h"

using namespace clang;

namespace cuda_migrate::lockstep {
namespace {

bool takesPointer(const FunctionDecl *Function, llvm::function_ref<bool(QualType)> IsSuch) {
  return llvm::any_of(Function->parameters(), [&](const ParmVarDecl *Parameter) {
    return Parameter->getType()->isPointerType() && IsSuch(Parameter->getType()->getPointeeType());
  });
}

bool isSharedName(const Unit &U, StringRef Name) {
  return llvm::any_of(U.usesOf(Name), [](const NameUse &Use) {
    const auto *Variable = dyn_cast_if_present<VarDecl>(Use.Target);
    return Variable && (Variable->hasAttr<CUDASharedAttr>() ||
                        (Variable->getType()->isPointerType() &&
                         Variable->getType()->getPointeeType().isVolatileQualified()));
  });
}

bool isMacroWithIndex(const Unit &U, StringRef Name) {
  const MacroInfo *Macro = U.preprocessor().getMacroInfo(U.preprocessor().getIdentifierInfo(Name));
  return Macro && U.inProject(Macro->getDefinitionLoc()) &&
         llvm::any_of(Macro->tokens(), [](const Token &Next) { return Next.is(tok::l_square); });
}

class Collector {
public:
  Collector(Unit &Parsed, Divergence &Analysis, Traits &Summaries)
      : U(Parsed), Lanes(Analysis), Code(Summaries), Placing(U, Lanes) {}

  void run() {
    for (const FunctionDecl *Function : Lanes.functions()) {
      noteSkippedUses(Function);
      if (!Code.canFollow(Function))
        continue;
      if (Function->hasAttr<CUDAGlobalAttr>())
        runKernel(Function);
      else if (!Lanes.isCalled(Function))
        runAlone(Function);
    }
    Placing.record();
    U.record(Runs);
  }

private:
  bool isShared(StringRef Name) {
    auto [Entry, IsNew] = SharedNames.try_emplace(Name);
    return IsNew ? Entry->second = isSharedName(U, Name) : Entry->second;
  }

  void noteSkippedUses(const FunctionDecl *Function) {
    for (Tokens Skipped : skippedIn(U, Function))
      for (const RawToken &Token : Skipped)
        if (Token.isIdentifier() &&
            (Token.Text == "volatile" || isShared(Token.Text) ||
             (Code.has(Function, Traits::Exchanges) && isMacroWithIndex(U, Token.Text))))
          Runs.Skipped.insert(spanOf(U.file(U.expansion(Function->getEndLoc()).File), Token));
  }

  void runKernel(const FunctionDecl *Kernel) {
    if (!Code.has(Kernel, Traits::Exchanges))
      return;
    if (!Launches)
      Launches = launchesIn(U);
    runRoot(Kernel, {}, Launches->contains(Kernel) ? LockstepCode::Launch : LockstepCode::None);
  }

  void runAlone(const FunctionDecl *Function) {
    bool TakesVolatile =
        takesPointer(Function, [](QualType To) { return To.isVolatileQualified(); });
    bool TakesShared = TakesVolatile || mayBeGivenShared(Function);
    if (!TakesShared && !Code.has(Function, Traits::Exchanges))
      return;
    if (!TakesVolatile && Code.has(Function, Traits::Exchanges))
      runWithEachThreadNumber(Function, {}, LockstepCode::None);
    if (TakesShared)
      runWithEachThreadNumber(Function, {.PointersAreShared = true},
                              TakesVolatile ? LockstepCode::None : LockstepCode::OtherUnit);
  }

  /// A function that does not ask for its thread's number is given it.
  void runWithEachThreadNumber(const FunctionDecl *Function, Trial Caller,
                               LockstepCode::Caller CalledBy) {
    if (Code.has(Function, Traits::ThreadIndex))
      return runRoot(Function, Caller, CalledBy);
    if (!Caller.PointersAreShared)
      return;
    for (const ParmVarDecl *Parameter : Function->parameters())
      if (Parameter->getType()->isIntegerType() && !Parameter->getType()->isBooleanType()) {
        Caller.ThreadNumber = Parameter;
        runRoot(Function, Caller, CalledBy);
      }
  }

  void runRoot(const FunctionDecl *Root, const Trial &Caller, LockstepCode::Caller CalledBy) {
    TrialLog Log;
    std::vector<Race> Races = recallRaces(
        U, Code, Root, Launches ? Launches->lookup(Root) : std::set<Launch>(), Caller, Log);
    if (Caller.ThreadNumber && Log.AllWriteOneElement)
      return;
    Placing.add(Races, {.Root = functionId(U, Root), .CalledBy = CalledBy});
    if (Log.GaveUp)
      Runs.Unfinished.insert(U.expansion(Root->getLocation()));
    if (!Root->hasAttr<CUDAGlobalAttr>() || Root->isDependentContext())
      return;
    for (const FunctionDecl *Function : Log.Entered)
      if (Function != Root || CalledBy == LockstepCode::Launch)
        Runs.Entered.insert(functionId(U, Function));
    for (const FunctionDecl *Function : Log.GivenShared)
      Runs.GivenShared.insert(functionId(U, Function));
  }

  Unit &U;
  Divergence &Lanes;
  Traits &Code;
  BarrierPlacer Placing;
  KernelRuns Runs;
  llvm::DenseMap<StringRef, bool> SharedNames;
  std::optional<llvm::DenseMap<const FunctionDecl *, std::set<Launch>>> Launches;
};

} // namespace

bool mayBeGivenShared(const FunctionDecl *Function) {
  return !Function->hasAttr<CUDAGlobalAttr>() && Function->isExternallyVisible() &&
         !Function->isInlined() && !Function->isTemplated() &&
         !Function->isTemplateInstantiation() &&
         takesPointer(Function, [](QualType To) { return !To.isConstQualified(); });
}

void collectLockstepCode(Unit &U, Divergence &Lanes, Traits &Code) {
  Collector(U, Lanes, Code).run();
}

} // namespace cuda_migrate::lockstep
