#include "matchers/ast/Indexer.h"
#include "matchers/rules/cxx/FunctionEnd.h"
#include "matchers/rules/cxx/Rejection.h"
#include "matchers/source/EntryPoint.h"

using namespace clang;

namespace cuda_migrate {
namespace {

struct FunctionUse {
  std::string Name;
  bool MayTakeResult = false;
};

/// What the callers of a reported function may expect.
struct OpenEnd {
  Span Where;
  std::string Name;
  bool MayHaveHiddenTaker = false;
  /// Other languages can call it for what its last call gives, or a library's users for that or for
  /// what it returns on other paths.
  bool ExportsLastResult = false, OffersResult = false;
  /// As in `FunctionEnd`.
  std::set<std::string> LastCalls;
};

/// A function of this name never returns.
struct Fatal {
  std::string Name;
};

/// Whether the body has a `return` that its AST may lack.
bool mayHideReturn(const Unit &U, const FunctionDecl *Function, const Span &Body) {
  const SourceFile &File = U.file(Body.File);
  // The host may never call a function whose `return` is only in the device pass.
  auto IsForDevice = [&](const RawToken &Token) {
    return Token.Text == "return" && !U.index().covers(spanOf(File, Token));
  };
  return !isUnderstood(U, Body) ||
         (runsOnDevice(Function) &&
          llvm::any_of(File.tokensIn(Body.Begin, Body.End), IsForDevice)) ||
         llvm::any_of(U.index().Errors,
                      [&](const ParseError &Error) { return Body.contains(Error.Where); });
}

/// Only its instances show which paths a template has, unless none returns a value.
bool isJudgedByInstances(const FunctionDecl *Pattern) {
  return Pattern->getReturnType()->isDependentType() ||
         llvm::any_of(descendants(Pattern->getBody()), llvm::IsaPred<ReturnStmt>);
}

/// The result of a last call stayed in its register, where a caller may have found it.
const CallExpr *lastCallWithResult(const CompoundStmt *Body) {
  const auto *Last = !Body || Body->body_empty() ? nullptr : dyn_cast<Expr>(Body->body_back());
  return Last && !Last->getType()->isVoidType() ? dyn_cast<CallExpr>(bare(Last)) : nullptr;
}

bool isThreadRoutine(const FunctionDecl *Function) {
  return Function && Function->getReturnType()->isVoidPointerType() &&
         Function->getNumParams() == 1 && Function->getParamDecl(0)->getType()->isVoidPointerType();
}

/// Those who join a thread expect null of it, unless it hands on an address or the project's
/// result.
bool mayGiveThreadResult(const Unit &U, const FunctionDecl *Function, const CallExpr *Last) {
  return isThreadRoutine(Function) && Last &&
         (Last->getType()->isPointerType() || !Last->getDirectCallee() ||
          U.inProject(Last->getDirectCallee()->getLocation()));
}

bool offersResult(const Unit &U, const FunctionDecl *Function, const CallExpr *Last) {
  bool HandsOn = Last && (!Last->getDirectCallee() || Last->getType()->isEnumeralType() ||
                          U.inProject(Last->getDirectCallee()->getLocation()));
  return Function->isExternallyVisible() &&
         (HandsOn || llvm::any_of(nodesOf(U, Function), llvm::IsaPred<ReturnStmt>));
}

bool overridesLibrary(const Unit &U, const CXXMethodDecl *Method) {
  return llvm::any_of(Method->overridden_methods(), [&](const CXXMethodDecl *Base) {
    return !U.inProject(Base->getLocation()) || overridesLibrary(U, Base);
  });
}

/// Whether a library or a range-based `for` may call it, so that the project never spells the call.
bool mayBeCalledUnseen(const Unit &U, const FunctionDecl *Function) {
  std::string Name = Function->getNameAsString();
  if (Name == "begin" || Name == "end")
    return true;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Function); Method && Method->isVirtual())
    return overridesLibrary(U, Method);
  return Function->isReferenced() && U.usesOf(Name).empty();
}

bool isOnlyOnDevice(const FunctionDecl *Function) {
  while (const auto *Outer =
             dyn_cast_if_present<FunctionDecl>(Function->getParentFunctionOrMethod()))
    Function = Outer;
  return runsOnlyOnDevice(Function);
}

std::vector<std::string> conditionsOf(const Unit &U, const Span &Where) {
  return Where.valid() ? U.file(Where.File).conditionsAt(Where.Begin) : std::vector<std::string>();
}

Edit returnAtEnd(const Unit &U, const CompoundStmt *Body, const std::string &Statement) {
  Span Close = U.spelling(Body->getRBracLoc());
  const SourceFile &File = U.file(Close.File);
  unsigned Line = File.lineStart(File.lineOf(Close.Begin));
  if (!File.text().slice(Line, Close.Begin).trim().empty())
    return {Close.start(), Statement + " "};
  Span First = Body->body_empty() ? Span() : U.expansion(Body->body_front()->getBeginLoc());
  std::string Indent = First.File == Close.File ? File.indentAt(First.Begin).str() : "";
  return {{Close.File, Line, Line},
          (Indent.empty() ? File.indentAt(Close.Begin).str() + "    " : Indent) + Statement +
              File.lineEnding().str()};
}

void checkDefinition(Unit &U, const FunctionDecl *Function) {
  QualType Result = Function->getReturnType();
  const FunctionDecl *Pattern = asWritten(Function);
  if (Result->isVoidType() || Result->isUndeducedType() || Function->isMain() ||
      Function->isInvalidDecl() || Function->isDefaulted() || Function->isNoReturn() ||
      Function->hasAttr<NakedAttr>() || isOnlyOnDevice(Function))
    return;
  const auto *Body = dyn_cast<CompoundStmt>(Function->getBody());
  if (Body && !Body->body_empty() && isa<ReturnStmt>(Body->body_back()))
    return;
  if (Pattern->isDependentContext() && (Pattern == Function) == isJudgedByInstances(Pattern))
    return;
  Span Written = U.expansion(Function->getBody()->getSourceRange());
  FunctionEnd End = endOf(U, Function);
  if (!Written.valid() || !End.IsReached || mayHideReturn(U, Function, Written))
    return;
  // The result may be void, or the function one for the device.
  if (!isUnderstood(U, Result) || !areSpecifiersUnderstood(U, Function) ||
      isInGuessedBranch(U.index(), Written))
    return;
  Proposal Found{
      U.expansion(Function->getLocation()),
      llvm::formatv("'{0}' ends without a return, which now crashes in an optimised build",
                    Function->getNameAsString())};
  if (!Function->getIdentifier() || !(Result->isBuiltinType() || Result->isPointerType()) ||
      Pattern->getReturnType()->isDependentType() || !Body || Body->getRBracLoc().isMacroID())
    Found.Reason = "return a value, or make the function void";
  else if (conditionsOf(U, U.expansion(Function->getReturnTypeSourceRange().getEnd())) !=
           conditionsOf(U, U.expansion(Body->getRBracLoc())))
    Found.Reason =
        "its return type or its end depends on an #if; add a return to each version that needs one";
  else
    Found.Edits = {returnAtEnd(U, Body, Result->isBooleanType() ? "return true;" : "return 0;")};
  const CallExpr *Last = lastCallWithResult(Body);
  if (isConditionalType(U, Result, Function->getReturnTypeSourceRange().getEnd()))
    Found.Assumption = "its return type is not void in any configuration";
  U.record(OpenEnd{Found.Where, Function->getNameAsString(),
                   mayBeCalledUnseen(U, Function) || mayGiveThreadResult(U, Function, Last),
                   Function->isExternC() && Last, offersResult(U, Function, Last), End.LastCalls});
  U.propose(std::move(Found));
}

bool isDiscarded(const Unit &U, const Stmt *Value) {
  const Stmt *User = userOf(U, Value);
  auto IsNot = [&](const Expr *Condition) { return bare(Condition) != Value; };
  if (const auto *Cast = dyn_cast_if_present<CastExpr>(User))
    return Cast->getType()->isVoidType();
  if (const auto *Choice = dyn_cast_if_present<IfStmt>(User))
    return IsNot(Choice->getCond());
  if (const auto *Loop = dyn_cast_if_present<ForStmt>(User))
    return IsNot(Loop->getCond());
  if (const auto *Loop = dyn_cast_if_present<WhileStmt>(User))
    return IsNot(Loop->getCond());
  if (const auto *Loop = dyn_cast_if_present<DoStmt>(User))
    return IsNot(Loop->getCond());
  if (isa_and_present<CompoundStmt>(User))
    return !isa_and_present<StmtExpr>(parentOf(U, User));
  return isa_and_present<SwitchCase, LabelStmt, CXXForRangeStmt>(User);
}

bool mayTakeResult(const Unit &U, const NameUse &Use) {
  return Use.Call ? !Use.Call->getType()->isVoidType() && !isDiscarded(U, Use.Call)
                  : !isThreadRoutine(dyn_cast_if_present<FunctionDecl>(Use.Target));
}

void collectMissingReturn(Unit &U) {
  U.code().Names.visitCallable(U, [&](ArrayRef<NameUse> Uses) {
    auto Own = llvm::make_filter_range(Uses, [&](const NameUse &Use) {
      return !Use.Target ||
             (isa<FunctionDecl>(Use.Target) && U.inProject(Use.Target->getLocation()));
    });
    if (!Own.empty())
      U.record(FunctionUse{Uses[0].Identifier.str(), llvm::any_of(Own, [&](const NameUse &Use) {
                             return mayTakeResult(U, Use);
                           })});
  });
  for (const FunctionDecl *Function : U.code().Definitions) {
    if (Function->isExternallyVisible() && neverReturns(Function))
      U.record(Fatal{Function->getNameAsString()});
    if (U.context().getLangOpts().CPlusPlus)
      checkDefinition(U, Function);
  }
}

/// Asks for each spelling of the name to be parsed, in whichever branch it is.
bool areAllUsesSeen(Planner &Plan, StringRef Name) {
  bool AllSeen = true;
  for (const Span &Use : Plan.ownSpellings(Name)) {
    Plan.needReaders(Use.File);
    AllSeen &= !Plan.unseenSpelling(Name, Use);
  }
  return AllSeen;
}

/// `IsResultTaken` has an entry for each name that the project uses.
StringRef doubtAboutCallers(Planner &Plan, const OpenEnd &Function,
                            const llvm::StringMap<bool> &IsResultTaken) {
  if (!areAllUsesSeen(Plan, Function.Name) || IsResultTaken.lookup(Function.Name) ||
      Function.MayHaveHiddenTaker)
    return "this value is right for the callers that use its result";
  return (Function.ExportsLastResult && !IsResultTaken.contains(Function.Name)) ||
                 (Function.OffersResult && !hasEntryPoint(Plan.program()))
             ? "no caller outside the project uses its result"
             : "";
}

void planMissingReturn(Planner &Plan) {
  std::vector<Proposal> Agreed = Plan.agreedProposals();
  if (Agreed.empty())
    return;
  const Program &P = Plan.program();
  llvm::StringMap<bool> IsResultTaken;
  std::map<Span, OpenEnd> Functions;
  std::set<std::string> Fatals;
  for (const Parse &Done : P.Parses) {
    for (const Fatal &Next : Done.Index->Facts.all<Fatal>())
      Fatals.insert(Next.Name);
    for (const FunctionUse &Use : Done.Index->Facts.all<FunctionUse>())
      IsResultTaken[Use.Name] |= Use.MayTakeResult;
    for (const OpenEnd &Next : Done.Index->Facts.all<OpenEnd>()) {
      OpenEnd &Known = Functions.try_emplace(Next.Where, Next).first->second;
      Known.MayHaveHiddenTaker |= Next.MayHaveHiddenTaker;
      Known.LastCalls.insert(Next.LastCalls.begin(), Next.LastCalls.end());
    }
  }
  for (Proposal &Found : Agreed) {
    if (llvm::none_of(Plan.readersOf(Found.Where.File), [&](ParseId Id) {
          return isAsBuilt(P.command(Id)) && P.index(Id).covers(Found.Where);
        }))
      continue;
    const std::set<std::string> &LastCalls = Functions[Found.Where].LastCalls;
    for (const std::string &Name : LastCalls)
      for (const Span &Definition : Name.empty() ? std::vector<Span>() : Plan.definitionsOf(Name))
        Plan.needReaders(Definition.File);
    if (std::ranges::includes(Fatals, LastCalls))
      continue;
    if (Found.Reason.empty())
      if (StringRef Doubt = doubtAboutCallers(Plan, Functions[Found.Where], IsResultTaken);
          !Doubt.empty())
        Found.Assumption += (Found.Assumption.empty() ? "" : ", and that ") + Doubt.str();
    Plan.report(Found);
  }
}

const RuleRegistration MissingReturnRule({
    .Name = "missing-return",
    .Summary = "a non-void C++ function ends without a return",
    .Harm = Severity::WrongResult,
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .FaultCompiles = true,
    .Collect = collectMissingReturn,
    .Plan = planMissingReturn,
});

} // namespace
} // namespace cuda_migrate
