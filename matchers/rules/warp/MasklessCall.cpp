#include "matchers/plan/Spellings.h"
#include "matchers/rules/warp/ImplicitCalls.h"
#include "matchers/rules/warp/OwnShuffles.h"
#include "matchers/rules/warp/lockstep/Lockstep.h"

#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr Release Deprecated = 9000;
constexpr StringRef Intrinsics[] = {"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor",
                                    "__any",  "__all",     "__ballot"};

/// A `shfl` or `vote` in inline PTX.
struct Instruction {
  /// Its name, and its semicolon.
  Span Name, End;
  /// The statement's last token before any clobbers, what opens a new input there, and its number.
  Span AfterInputs;
  std::string Separator;
  unsigned Operands = 0;
  bool IsPredicated = false;
};

/// One that some reading completes with `.sync`.
struct SyncedInstruction {
  Span Name;
};

/// `__ballot(1) == 0xffffffff` asks whether the warp is together, which is no vote.
struct ConvergenceTest {
  Span Name, Call;
};

/// A spelling that some reading takes for the project's own overload.
struct OwnOverload {
  Span Name;
};

/// Whether PTX that starts with an opcode is a shuffle or a vote with no `.sync` among its
/// qualifiers.
bool lacksSync(StringRef Text) {
  StringRef Opcode =
      Text.take_while([](char Next) { return llvm::isAlnum(Next) || Next == '.' || Next == '_'; });
  return (Opcode.starts_with("shfl.") || Opcode.starts_with("vote.")) && !Opcode.contains(".sync");
}

/// The rest of a string, joined with the strings that follow it.
std::string continued(StringRef Rest, const RawToken *Next, const RawToken *End) {
  std::string Text = Rest.drop_back().str();
  for (; Next != End && Next->isString(); ++Next)
    Text += Next->unquoted();
  return Text;
}

/// The instructions without `.sync` in the strings of one statement.
std::vector<Instruction> instructionsIn(const SourceFile &File, Tokens Statement) {
  std::vector<Instruction> Found;
  bool Predicated = false, AtStart = true;
  for (const RawToken &Token : Statement)
    for (unsigned Offset = 1; Token.isString() && Offset + 1 < Token.Text.size(); ++Offset) {
      StringRef Rest = Token.Text.substr(Offset);
      Span Here{File.path(), Token.Begin + Offset, Token.Begin + Offset + 1};
      if (Rest[0] == ';' && !Found.empty() && !Found.back().End.valid())
        Found.back().End = Here;
      if (AtStart && lacksSync(Rest) && lacksSync(continued(Rest, &Token + 1, Statement.end())))
        Found.push_back(
            {.Name = {Here.File, Here.Begin, Here.Begin + 4}, .IsPredicated = Predicated});
      Predicated = Rest[0] == '@' || (Predicated && Rest[0] != ';');
      AtStart = Rest[0] == '\\' || (!llvm::isAlnum(Rest[0]) && Rest[0] != '_' && Rest[0] != '.');
      Offset += Rest[0] == '\\';
    }
  return Found;
}

void collectAssembly(Unit &U, const GCCAsmStmt *Assembly,
                     llvm::function_ref<WarpSite(SourceLocation)> SiteAt) {
  SourceLocation Text = Assembly->getAsmStringExpr()->getBeginLoc();
  Span Whole = U.spelling({Text, Assembly->getRParenLoc()});
  if (!Whole.valid())
    return;
  const SourceFile &File = U.file(Whole.File);
  Tokens Inside = File.tokensIn(Whole.Begin, Whole.End).drop_back();
  // The third colon starts the clobbers.
  size_t Colons = 0, Length = 0;
  for (; Length < Inside.size(); ++Length) {
    if (Inside[Length].is(tok::l_paren))
      Length += closingBracket(Inside.drop_front(Length)).value_or(0);
    size_t More = Inside[Length].Text.take_while([](char Next) { return Next == ':'; }).size();
    if (Colons + More > 2)
      break;
    Colons += More;
  }
  Inside = Inside.take_front(Length);
  // A macro may give the `.sync`.
  std::string Expanded = Assembly->getAsmString();
  bool IsRight = llvm::none_of(llvm::seq(Expanded.size()), [&](size_t Offset) {
    return lacksSync(StringRef(Expanded).drop_front(Offset));
  });
  for (Instruction &Next : instructionsIn(File, Inside.take_while([](const RawToken &Token) {
         return !Token.Text.starts_with(":");
       }))) {
    if (IsRight) {
      U.record(SyncedInstruction{Next.Name});
      continue;
    }
    Next.AfterInputs = spanOf(File, Inside.back()).finish();
    Next.Separator = Assembly->getNumInputs() ? ", " : Colons == 2 ? " " : Colons == 1 ? " : " : "";
    Next.Operands = Assembly->getNumInputs() + Assembly->getNumOutputs();
    WarpSite Found = SiteAt(Text);
    Found.Where = Next.Name;
    U.record(Found);
    U.record(Next);
  }
}

bool testsConvergence(const Unit &U, const NameUse &Use) {
  const auto *Test = dyn_cast_if_present<BinaryOperator>(userOf(U, Use.Call));
  if (!Test || !Test->isEqualityOp() || Use.Arguments.size() != 1 ||
      constantOf(U, Use.Arguments[0]).value_or(0) == 0)
    return false;
  return uint32_t(constantOf(U, bare(Test->getLHS()) == Use.Call ? Test->getRHS() : Test->getLHS())
                      .value_or(0)) == UINT32_MAX;
}

bool mayBeOwn(const Unit &U, const NameUse &Use) {
  return Use.Object || llvm::any_of(candidatesOf(Use), [&](const NamedDecl *Declared) {
           return U.inProject(Declared->getLocation());
         });
}

/// For what is in no known device function: it gets one of its own, which anything may call.
WarpSite siteForAnyLanes(Unit &U, WarpSite::Kind What, SourceLocation Token) {
  WarpFunction Anywhere{.Id = "implicit code", .CanTakeMask = false, .IsCalledUnseen = true};
  U.record(Anywhere);
  return {.What = What, .Where = U.spelling(Token), .Function = Anywhere.Id};
}

/// Its other uses must not decide the mask of a macro that a possible device function uses too.
bool isMacroInDoubtfulFunction(const Unit &U, SourceLocation Token, const FunctionDecl *Function) {
  Span Where = U.spelling(Token);
  return Where.valid() && U.file(Where.File).macroAround(Where.Begin) && !runsOnDevice(Function) &&
         mayRunOnDevice(U, Function);
}

void fixCall(Planner &Plan, const Span &Name, const Mask &Lanes) {
  const SourceFile &File = Plan.program().file(Name.File);
  std::string New = textAt(File, Name).str() + "_sync(" + Lanes.Text + ", ";
  const MacroDefinition *Macro = File.macroAround(Name.Begin);
  RawToken Open = tokenAfter(File, Name);
  if (Macro && Macro->Body == Name && Macro->Parameters.empty()) {
    Lanes.Change->Edits.insert(
        {{{Name.File, Macro->Whole.Begin, unsigned(Macro->Whole.Begin + Macro->Name.size())},
          Macro->Name + "(...)"},
         {Name, New + "__VA_ARGS__)"}});
    return;
  }
  // What follows the parenthesis may get an edit of its own.
  Lanes.Change->Edits.insert({{Name.File, Name.Begin, Open.end()},
                              StringRef(File.text()).substr(Open.end()).starts_with(" ")
                                  ? StringRef(New).rtrim().str()
                                  : New});
}

void fixInstruction(const Instruction &Old, const Mask &Lanes) {
  std::string Operand = Lanes.Text;
  if (Lanes.Text != AllLanes) {
    Operand = "%" + llvm::utostr(Old.Operands);
    Lanes.Change->Edits.insert({Old.AfterInputs, Old.Separator + "\"r\"(" + Lanes.Text + ")"});
  }
  Lanes.Change->Edits.insert({{Old.Name.finish(), ".sync"}, {Old.End.start(), ", " + Operand}});
}

/// Asks for the parses that would show the uses, and returns the places of those in inline PTX.
std::vector<Span> findInstructions(Planner &Plan) {
  std::vector<Span> Found;
  for (StringRef Keyword : {"asm", "__asm__", "__asm"})
    for (const Span &Use : Plan.ownSpellings(Keyword, Pass::Device)) {
      const SourceFile &File = Plan.program().file(Use.File);
      Tokens Rest = File.tokensIn(Use.End, UINT_MAX).drop_while([](const RawToken &Token) {
        return Token.isIdentifier();
      });
      for (const Instruction &Next :
           instructionsIn(File, Rest.take_front(closingBracket(Rest).value_or(0))))
        if (Plan.isOurs(Next.Name, Pass::Device))
          Plan.needParsedAsCuda(Next.Name), Found.push_back(Next.Name);
    }
  return Found;
}

class CallPlanner {
public:
  explicit CallPlanner(Planner &Planning)
      : Plan(Planning), P(Planning.program()), Instructions(findInstructions(Plan)) {
    for (StringRef Name : Intrinsics)
      for (const Span &Use : Plan.ownSpellings(Name, Pass::Device))
        Plan.needParsedAsCuda(Use), Calls.push_back(Use);
  }

  void run() {
    if (Calls.empty() && Instructions.empty())
      return;
    Masks = lockstep::planAllMasks(Plan);
    for (const Parse &Done : P.Parses) {
      for (const OwnOverload &Use : Done.Index->Facts.all<OwnOverload>())
        Own.insert(Use.Name);
      for (const ConvergenceTest &Test : Done.Index->Facts.all<ConvergenceTest>())
        Convergence.emplace(Test.Name, Test.Call);
      for (const Instruction &Next : Done.Index->Facts.all<Instruction>())
        Parsed.emplace(Next.Name, Next);
      for (const SyncedInstruction &Next : Done.Index->Facts.all<SyncedInstruction>())
        Synced.insert(Next.Name);
    }
    // All masks wait for the new names, since they share their parameters.
    if (std::optional<Fix> Renames = renameOwnShuffles(Plan, Masks);
        Renames && Renames->safe() && Plan.options().Versions.first() >= Deprecated)
      FirstStep = std::make_shared<const Fix>(std::move(*Renames));
    for (const Span &Name : Calls)
      planCall(Name);
    for (const Span &Name : Instructions)
      planInstruction(Name);
  }

private:
  /// Reports what has no mask yet, or cannot have one. False if the site is to be fixed.
  bool isLeft(const Span &Name, const std::string &Message, StringRef Obstacle) {
    if (FirstStep) {
      Plan.report(Name, Message, FirstStep);
      return true;
    }
    if (Plan.options().Versions.first() < Deprecated)
      Obstacle = "the new form needs CUDA 9; raise --oldest, or write both forms under an #if on "
                 "CUDART_VERSION";
    else if (Obstacle.empty() && !Masks.contains(Name))
      Obstacle =
          "cannot tell which threads of the warp reach this call; --verbose lists parse errors";
    if (!Obstacle.empty())
      Plan.leave(Name, Message, Obstacle.str());
    return !Obstacle.empty();
  }

  void planCall(const Span &Name) {
    const SourceFile &File = P.file(Name.File);
    const MacroDefinition *Macro = File.macroAround(Name.Begin);
    std::string Message = P.text(Name).str() + " has no mask, and does not exist on sm_70 or later";
    bool IsCalled = tokenAfter(File, Name).is(tok::l_paren) || (Macro && Macro->Body == Name);
    if (!Masks.contains(Name) && !Convergence.contains(Name)) {
      if (Own.contains(Name) || Plan.isExplained(Name) || !IsCalled || isMember(File, Name) ||
          llvm::is_contained(Plan.definitionsOf(P.text(Name)), Name))
        return;
      // Nothing runs a macro that is never used.
      if (Macro && P.spellingsOf(Macro->Name).size() == 1)
        Masks[Name] = {ActiveLanes.str(), std::make_shared<Fix>()};
    }
    if (auto Test = Convergence.find(Name);
        Test != Convergence.end() && Plan.options().Versions.first() >= Deprecated)
      return Plan.report(Name, Message, Fix{.Edits = {{Test->second, "__activemask()"}}});
    if (isLeft(Name, Message,
               Own.contains(Name) ? "it may also call the project's own overload; rename that"
               : IsCalled         ? ""
                                  : "this call is built by a macro"))
      return;
    fixCall(Plan, Name, Masks[Name]);
    Plan.report(Name, Message, Masks[Name].Change);
  }

  void planInstruction(const Span &Name) {
    std::string Message = "the PTX instruction " + P.text(Name).str() +
                          " has no mask, and does not exist on sm_70 or later";
    auto Old = Parsed.find(Name);
    if (Old == Parsed.end() && Synced.contains(Name))
      return;
    bool IsOdd = Old != Parsed.end() && (Synced.contains(Name) || Old->second.IsPredicated ||
                                         !Old->second.End.valid() || Old->second.Separator.empty());
    if (isLeft(Name, Message,
               IsOdd ? "add .sync, and as the last operand a mask of the threads that execute it"
                     : ""))
      return;
    fixInstruction(Old->second, Masks[Name]);
    Plan.report(Name, Message, Masks[Name].Change);
  }

  Planner &Plan;
  const Program &P;
  std::vector<Span> Calls, Instructions;
  std::map<Span, Mask> Masks;
  std::set<Span> Own, Synced;
  std::shared_ptr<const Fix> FirstStep;
  std::map<Span, Span> Convergence;
  std::map<Span, Instruction> Parsed;
};

const RuleRegistration MasklessCallRule({
    .Name = lockstep::CallRule,
    .Summary = "a warp shuffle or vote lacks _sync and a mask",
    .Needed = from<Deprecated>,
    .Collect = collectWarpCode,
    .Plan = [](Planner &Plan) { CallPlanner(Plan).run(); },
    .Symptoms = {{.Pattern = "'__(shfl|shfl_up|shfl_down|shfl_xor|any|all|ballot)' is "
                             "undefined|'(vote|shfl)' without '.sync'",
                  .Cause = "Since sm_70 the threads of a warp need not run in lockstep, so a "
                           "shuffle or a vote must name them with a mask."}},
});

} // namespace

bool hasMasklessCalls(const Unit &U) {
  return llvm::any_of(Intrinsics, [&](StringRef Name) { return !U.usesOf(Name).empty(); });
}

void collectMasklessCalls(Unit &U, Divergence &Lanes) {
  collectOwnShuffles(U);
  llvm::DenseMap<const Stmt *, const NameUse *> Uses;
  for (StringRef Name : Intrinsics)
    for (const NameUse &Use : U.usesOf(Name)) {
      Uses[Use.Node] = &Use;
      if (Use.Call && !mayBeOwn(U, Use) &&
          (runsImplicitly(U, Use.Call) || isMacroInDoubtfulFunction(U, Use.Name, Use.In)))
        U.record(siteForAnyLanes(U, WarpSite::Intrinsic, Use.Name));
      else if (Use.In ? !mayRunOnDevice(U, Use.In) : mayBeOwn(U, Use))
        U.explain(Use.Name);
    }
  for (const FunctionDecl *Function : U.code().Definitions)
    for (const Stmt *Node : nodesOf(U, Function))
      if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Node);
          Assembly &&
          isMacroInDoubtfulFunction(U, Assembly->getAsmStringExpr()->getBeginLoc(), Function))
        collectAssembly(U, Assembly, [&](SourceLocation Text) {
          return siteForAnyLanes(U, WarpSite::Assembly, Text);
        });
  auto IsSite = [&](const Stmt *Node) { return isa<GCCAsmStmt>(Node) || Uses.contains(Node); };
  for (const FunctionDecl *Function : Lanes.functions())
    if (isa<CXXConstructorDecl>(Function) || llvm::any_of(nodesOf(U, Function), IsSite))
      Lanes.walk(Function, [&](const Stmt *Node, ArrayRef<Fork> Around) {
        if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Node))
          collectAssembly(U, Assembly, [&](SourceLocation Text) {
            return siteAt(U, WarpSite::Assembly, Text, Function, Around);
          });
        const NameUse *Use = Uses.lookup(Node);
        if (!Use || !Use->Call)
          return;
        Span Name = U.spelling(Use->Name);
        std::optional<WrittenCall> Call = writtenCall(U, *Use);
        if (mayBeOwn(U, *Use) && (Use->Target || Use->Object))
          U.record(OwnOverload{Name});
        else if (mayBeOwn(U, *Use))
          return;
        else if (Call && U.text(Name) == "__ballot" && testsConvergence(U, *Use))
          U.record(ConvergenceTest{Name, Call->whole()});
        else
          U.record(siteAt(U, WarpSite::Intrinsic, Use->Name, Function, Around));
      });
}

} // namespace cuda_migrate
