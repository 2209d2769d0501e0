#include "matchers/plan/Spellings.h"
#include "matchers/project/Switches.h"
#include "matchers/source/Conditionals.h"
#include "matchers/source/Edits.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr StringRef Macro = "__CUDA_ARCH__";
constexpr unsigned FirstArchitecture = 100;

/// `__CUDA_ARCH__ == 350`, with the macro taken to the left.
struct ArchitectureTest {
  tok::TokenKind Operator;
  int64_t Number;
  /// The operator, and what makes it hold for later architectures too.
  Span Written;
  StringRef OrLater;
};

std::optional<ArchitectureTest> readTest(const SourceFile &File, const Condition &Test) {
  std::optional<Comparison> Sides = comparisonIn(File, Test);
  if (!Sides)
    return std::nullopt;
  auto IsMacro = [](Tokens Side) { return Side.size() == 1 && Side[0].Text == Macro; };
  bool IsLeft = IsMacro(Sides->Left);
  std::optional<int64_t> Number = numberIn(IsLeft ? Sides->Right : Sides->Left);
  if (!Number || (!IsLeft && !IsMacro(Sides->Right)))
    return std::nullopt;
  tok::TokenKind Operator = Sides->Operator.Kind;
  return ArchitectureTest{IsLeft ? Operator : mirrored(Operator), *Number,
                          spanOf(File, Sides->Operator), IsLeft ? ">=" : "<="};
}

std::vector<ArchitectureTest> testsIn(const SourceFile &File, const Condition &Whole) {
  std::vector<ArchitectureTest> Found;
  if (std::optional<ArchitectureTest> Test = readTest(File, Whole))
    Found.push_back(*Test);
  for (const Condition &Part : Whole.Operands)
    append_range(Found, testsIn(File, Part));
  return Found;
}

/// In the pass for this architecture. Other macros may have any value.
bool canBe(const SourceFile &File, const Condition &Whole, bool Value, unsigned Architecture) {
  if (Whole.Op == Condition::Not)
    return canBe(File, Whole.Operands[0], !Value, Architecture);
  auto PartCanBe = [&](const Condition &Part) { return canBe(File, Part, Value, Architecture); };
  if (Whole.Op != Condition::Test)
    return (Whole.Op == Condition::All) == Value ? all_of(Whole.Operands, PartCanBe)
                                                 : any_of(Whole.Operands, PartCanBe);
  if (std::optional<ArchitectureTest> Test = readTest(File, Whole))
    return holds(Architecture, Test->Operator, Test->Number) == Value;
  if (Whole.Text == Macro || Whole.Text == "defined(__CUDA_ARCH__)")
    return Value;
  std::optional<int64_t> Number = numberIn(File.tokensIn(Whole.Begin, Whole.End));
  return !Number || (*Number != 0) == Value;
}

/// Those that the user asks for, else those of the build as they will be after the fixes.
std::set<unsigned> targetsOf(const Planner &Plan) {
  std::set<unsigned> Found;
  for (StringRef Chosen : Plan.options().Architectures)
    Found.insert(architectureNumber(Chosen) * 10);
  if (!Found.empty())
    return Found;
  unsigned Oldest = oldestArchitecture(Plan.options().Versions.Target);
  for (const BuildCommand &Command : Plan.program().Builds.Commands)
    for (const Word &Next : Command.Words) {
      StringRef Text = Next.Text;
      StringRef Number = Text.split(Text.contains("compute_") ? "compute_" : "sm_").second;
      if (unsigned Value = 0; to_integer(Number.take_while(isDigit), Value, 10))
        Found.insert(std::max(Value * 10, Oldest));
    }
  return Found.empty() ? std::set{Oldest} : Found;
}

/// The arms of an `#if`, with those of the ones on the architecture that follow it directly.
struct Ladder {
  const SourceFile &File;
  const Conditional &First;
  std::vector<const Arm *> Arms;
  Span Whole;

  Tokens codeOf(const Arm &Branch) const {
    return File.tokensIn(Branch.Body.Begin, Branch.Body.End);
  }
  bool isOnArchitecture(const Arm &Branch) const { return !testsIn(File, Branch.Test).empty(); }

  bool doesWork(const Arm &Branch) const {
    Tokens Code = codeOf(Branch);
    return !Code.empty() && !(Code.size() > 1 && Code[0].is(tok::hash) &&
                              is_contained({"error", "warning", "pragma"}, Code[1].Text));
  }

  /// An arm that a macro of the build turns on is for another purpose, such as emulation.
  bool serves(unsigned Architecture) const {
    return any_of(Arms, [&](const Arm *Branch) {
      if (Branch->IsElse)
        return !codeOf(*Branch).empty();
      bool NamesMacro = textAt(File, Branch->Directive).contains(Macro);
      return NamesMacro ? canBe(File, Branch->Test, true, Architecture)
                        : !canBe(File, Branch->Test, false, Architecture);
    });
  }

  bool isReachedBy(unsigned Architecture) const {
    return all_of(First.Around, [&](const auto &Known) {
      return canBe(File, Known.first, Known.second, Architecture);
    });
  }

  std::vector<const Arm *> working() const {
    std::vector<const Arm *> Found;
    copy_if(Arms, std::back_inserter(Found),
            [&](const Arm *Branch) { return isOnArchitecture(*Branch) && doesWork(*Branch); });
    return Found;
  }
};

/// What a stretch of code gives: `return`, `#define NAME`, or `target =`.
std::set<std::string> resultsOf(const SourceFile &File, Tokens Code) {
  std::set<std::string> Found;
  std::string Target;
  for (auto [Index, Token] : enumerate(Code)) {
    // A bare `return` gives nothing: it keeps a GPU from the code that follows.
    if (Token.Text == "return" && Index + 1 < Code.size() && !Code[Index + 1].is(tok::semi))
      Found.insert("return");
    if (Index && Code[Index - 1].Text == "define" && File.inDirective(Token.Begin))
      Found.insert(("#define " + Token.Text).str());
    if (Token.is(tok::equal) || Token.is(tok::plusequal))
      Found.insert(Target + Token.Text.str());
    // The type before a declared name is no part of the target.
    if (Token.isIdentifier() && Index &&
        (Code[Index - 1].isIdentifier() || Code[Index - 1].is(tok::r_paren)))
      Target.clear();
    Target += Token.Text;
    if (is_contained({tok::semi, tok::l_brace, tok::r_brace, tok::comma}, Token.Kind) ||
        File.inDirective(Token.Begin))
      Target.clear();
  }
  return Found;
}

/// The tokens of the outermost braces around a span that are a function's, or else of the file.
Tokens functionAround(const SourceFile &File, const Span &Where) {
  Tokens All = File.tokens();
  for (size_t At = 1; At < All.size() && All[At].Begin < Where.Begin; ++At) {
    if (!All[At].is(tok::l_brace) || !(All[At - 1].is(tok::r_paren) || All[At - 1].Text == "const"))
      continue;
    Tokens Body = All.drop_front(At);
    Body = Body.take_front(closingBracket(Body).value_or(Body.size() - 1) + 1);
    if (Where.Begin < Body.back().Begin)
      return Body;
    At += Body.size() - 1;
  }
  return All;
}

enum class Role {
  /// Each arm gives the same thing, and no other code does.
  OnlySource,
  /// Other code gives that too, for the architectures without an arm.
  Override,
  Unknown,
};

/// Whether a macro has another definition, or the code asks whether it has one.
bool isOptional(const Program &P, StringRef Name, const Ladder &Steps) {
  return any_of(P.spellingsOf(Name), [&](const Span &Use) {
    Tokens Before = P.file(Use.File).tokensIn(0, Use.Begin);
    if (!Before.empty() && Before.back().is(tok::l_paren))
      Before = Before.drop_back();
    return !Steps.Whole.contains(Use) && !Before.empty() &&
           is_contained({"define", "defined", "ifdef", "ifndef"}, Before.back().Text);
  });
}

/// Whether `target =` can be the first value that the target gets. A variable must be declared in
/// the arms or without a value; memory must not be read in the arms, nor be used before them.
bool isFirstValue(const Ladder &Steps, Tokens Function, StringRef Result) {
  if (!Result.consume_back("=") || Result.ends_with("+"))
    return false;
  StringRef Place = Result.ltrim("*(");
  StringRef Name = Place.take_while([](char Next) { return isAlnum(Next) || Next == '_'; });
  auto IsName = [&](const RawToken &Token) { return Token.Text == Name; };
  std::vector<const RawToken *> Earlier;
  for (const RawToken &Token : Function)
    if (Token.Begin < Steps.Whole.Begin && IsName(Token))
      Earlier.push_back(&Token);
  auto IsDeclared = [&](const RawToken *Token) {
    return Token != Function.begin() && !Steps.File.inDirective(Token[-1].Begin) &&
           (Token[-1].isIdentifier() || Token[-1].is(tok::comma) || Token[-1].is(tok::star)) &&
           !is_contained({"else", "return"}, Token[-1].Text);
  };
  auto LacksValue = [&](const RawToken *Token) {
    return IsDeclared(Token) && is_contained({tok::semi, tok::comma, tok::l_square}, Token[1].Kind);
  };
  if (Earlier.size() == 1 && LacksValue(Earlier[0]))
    return true;
  return Earlier.empty() && all_of(Steps.working(), [&](const Arm *Branch) {
           Tokens Code = Steps.codeOf(*Branch);
           const RawToken *First = find_if(Code, IsName);
           return First != Code.end() &&
                  (Name == Result ? IsDeclared(First) : count_if(Code, IsName) == 1);
         });
}

Role roleOf(const Program &P, const Ladder &Steps) {
  const SourceFile &File = Steps.File;
  std::vector<const Arm *> Arms = Steps.working();
  std::set<std::string> Shared = resultsOf(File, Steps.codeOf(*Arms[0]));
  for (const Arm *Branch : drop_begin(Arms))
    std::erase_if(Shared, [Own = resultsOf(File, Steps.codeOf(*Branch))](
                              const std::string &Result) { return !Own.contains(Result); });
  Tokens Function = functionAround(File, Steps.Whole);
  std::set<std::string> Before =
      resultsOf(File, File.tokensIn(Function.front().Begin, Steps.Whole.Begin));
  std::set<std::string> After =
      resultsOf(File, File.tokensIn(Steps.Whole.End, Function.back().end()));
  // The code after arms that end in a bare `return` is for the other GPUs.
  auto Leaves = [&](const Arm *Branch) {
    Tokens Code = Steps.codeOf(*Branch);
    return Code.size() > 1 && Code.end()[-2].Text == "return";
  };
  if (all_of(Arms, Leaves) && File.tokensIn(Steps.Whole.End, Function.back().Begin).size() > 1)
    return Role::Override;
  if (Shared.empty())
    return Role::Unknown;
  // A `return` that follows is the general case.
  if ((Shared.contains("return") && After.contains("return")) ||
      all_of(Shared, [&](StringRef Result) {
        return Result.consume_front("#define ") && isOptional(P, Result, Steps);
      }))
    return Role::Override;
  bool IsAlone = any_of(Shared, [&](const std::string &Result) {
    if (After.contains(Result) || Result == "return")
      return !After.contains(Result);
    return !Before.contains(Result) &&
           (Result.starts_with("#define ") || isFirstValue(Steps, Function, Result));
  });
  return IsAlone ? Role::OnlySource : Role::Unknown;
}

/// Before: #if __CUDA_ARCH__ == 350    After: #if __CUDA_ARCH__ >= 350
void checkArchitectureLadder(Planner &Plan, const Ladder &Steps, unsigned Target,
                             int64_t NewestInFile, DeviceBodies &OnDevice) {
  const SourceFile &File = Steps.File;
  std::vector<const Arm *> Arms = Steps.working();
  if (Arms.empty() || Steps.serves(Target) || !Steps.isReachedBy(Target))
    return;
  const Arm *Newest = nullptr;
  unsigned Served = Target;
  while (!Newest && (Served -= 10) >= FirstArchitecture)
    if (auto Found =
            find_if(Arms, [&](const Arm *Next) { return canBe(File, Next->Test, true, Served); });
        Found != Arms.end())
      Newest = *Found;
  if (!Newest)
    return;
  std::vector<ArchitectureTest> Tests = testsIn(File, Newest->Test);
  auto Exact = find_if(Tests, [&](const ArchitectureTest &Test) {
    return Test.Operator == tok::equalequal && Test.Number == Served;
  });
  Role Use = roleOf(Plan.program(), Steps);
  // An upper bound says that later GPUs need nothing, and so does a test for one of them elsewhere.
  bool MayMeanLater = Exact != Tests.end() && Served >= NewestInFile;
  bool IsChoice = Arms.size() > 1 && (Exact != Tests.end() || Use == Role::OnlySource);
  if (Use == Role::Override || !(IsChoice || (MayMeanLater && OnDevice.contain(Steps.Whole))))
    return;

  Proposal Found{
      Steps.Arms[0]->Directive,
      formatv("no branch of this #if matches __CUDA_ARCH__ {0}, so its code is skipped", Target)};
  bool IsLast = Exact != Tests.end() && none_of(Steps.Arms, [&](const Arm *Branch) {
                  return any_of(testsIn(File, Branch->Test),
                                [&](const ArchitectureTest &Test) { return Test.Number > Served; });
                });
  if (!IsLast)
    Found.Reason = "add a branch for it, or an #else";
  else
    Found.Edits = {{Exact->Written, Exact->OrLater.str()}};
  if (Arms.size() == 1 || Use != Role::OnlySource || !MayMeanLater)
    Found.Assumption = formatv("newer GPUs need the code for __CUDA_ARCH__ {0} too", Served);
  if (Plan.isOurs(Found.Where))
    Plan.report(Found);
}

std::vector<Ladder> laddersOf(const SourceFile &File, ArrayRef<Conditional> All) {
  std::vector<Ladder> Found;
  for (const Conditional &Next : All) {
    if (all_of(Next.Arms, [&](const Arm &Branch) { return testsIn(File, Branch.Test).empty(); }))
      continue;
    auto Open = find_if(Found, [&](const Ladder &Earlier) {
      return Earlier.Whole.End <= Next.Whole.Begin && !Earlier.Arms.back()->IsElse &&
             File.tokensIn(Earlier.Whole.End, Next.Whole.Begin).empty();
    });
    Ladder &Steps = Open != Found.end() ? *Open : Found.emplace_back(File, Next);
    append_range(Steps.Arms, make_pointer_range(Next.Arms));
    Steps.Whole = {File.path(), Steps.First.Whole.Begin, Next.Whole.End};
  }
  return Found;
}

void planArchitectureLadder(Planner &Plan) {
  const Program &P = Plan.program();
  std::set<std::string> Paths;
  for (const Span &Use : P.spellingsOf(Macro))
    Paths.insert(Use.File);
  // Then the macro has the build's value: see defined-cuda-arch.
  if (Paths.empty() || any_of(P.Builds.Commands, [](const BuildCommand &Command) {
        return any_of(Command.Words, [](const Word &Next) {
          return StringRef(Next.Text).contains("D__CUDA_ARCH__");
        });
      }))
    return;
  std::set<unsigned> Targets = targetsOf(Plan);
  DeviceBodies OnDevice(P);
  for (const std::string &Path : Paths) {
    const SourceFile &File = P.file(Path);
    std::vector<Conditional> All = conditionalsOf(File);
    int64_t Newest = 0;
    for (const Conditional &Next : All)
      for (const Arm &Branch : Next.Arms)
        for (const ArchitectureTest &Test : testsIn(File, Branch.Test))
          if (is_contained({tok::equalequal, tok::greater, tok::greaterequal}, Test.Operator))
            Newest = std::max(Newest, Test.Number);
    for (const Ladder &Steps : laddersOf(File, All))
      if (auto Unserved = find_if(Targets, [&](unsigned Target) { return !Steps.serves(Target); });
          Unserved != Targets.end())
        checkArchitectureLadder(Plan, Steps, *Unserved, Newest, OnDevice);
  }
}

const RuleRegistration ArchitectureLadderRule({
    .Name = "missing-architecture-arm",
    .Summary = "an #if on __CUDA_ARCH__ has branches for old GPUs only",
    .Harm = Severity::WrongResult,
    .Needed = from<7000>,
    .FaultCompiles = true,
    .Plan = planArchitectureLadder,
});

} // namespace
} // namespace cuda_migrate
