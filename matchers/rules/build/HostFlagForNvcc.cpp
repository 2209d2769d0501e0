#include "matchers/model/Failure.h"
#include "matchers/project/Commands.h"
#include "matchers/project/Guards.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef Forward = "-forward-unknown-to-host-compiler";

/// The common options of GCC that nvcc does not know.
bool isGccOption(StringRef Word) {
  return is_contained({"-ffast-math", "-funroll-loops", "-fomit-frame-pointer", "-fopenmp", "-fPIC",
                       "-fpic", "-fno-strict-aliasing", "-fpermissive", "-Wall", "-Wextra",
                       "-pedantic", "-pthread", "-g3", "-ggdb"},
                      Word) ||
         Word.starts_with("-march=") || Word.starts_with("-mtune=") || Word.starts_with("-msse");
}

/// Whether the word is an option of its command, and not the value of another.
bool standsAlone(const Statement &In, size_t Index) {
  const WrittenWord &Word = In.Words[Index];
  if (!Word.isPlain() || (Word.Quote && In.What == Statement::Command))
    return false;
  // A variable may hold the option that this is the value of.
  StringRef Before = Index ? In.Words[Index - 1].Text : "";
  return !isForHostCompiler(In, Index) && !Before.starts_with("-X") &&
         !Before.ends_with("-options") && !Before.contains_insensitive("xcompiler");
}

bool hasBareWerror(const Statement *In) {
  return any_of(enumerate(In->Words), [&](const auto &Word) {
    size_t Next = Word.index() + 1;
    return Word.value().Text == "-Werror" && standsAlone(*In, Word.index()) &&
           (Next == In->Words.size() || !isAlpha(In->Words[Next].Text[0]));
  });
}

class FlagFollower {
public:
  explicit FlagFollower(BuildChecker &Builds) : Text(Builds) {}

  void followFrom(const Statement &Start) {
    for (auto [Index, Word] : enumerate(Start.Words))
      if (isGccOption(Word.Text) && standsAlone(Start, Index))
        follow(Start, Word.Text);
  }

private:
  /// Only along statements for all settings and targets: the branches of two may never be taken
  /// together.
  void follow(const Statement &Start, StringRef Flag) {
    SetVector<const Statement *> Reached;
    Reached.insert(&Start);
    for (size_t Done = 0; Done < Reached.size();) {
      const Statement &Next = *Reached[Done++];
      if (isShellCommand(Next))
        check(Next, Flag);
      else if (Next.Guards.empty() && !Next.Whole.empty() && !isReplaced(Next))
        for (const Statement *User : Text.usesOf(Next))
          for (auto [Index, Word] : enumerate(User->Words))
            if (variableIn(Word) == Next.Name && standsAlone(*User, Index))
              Reached.insert(User);
    }
  }

  bool isReplaced(const Statement &Assignment) const {
    return any_of(Text.beside(Assignment), [&](const Statement &Later) {
      return &Later > &Assignment && Later.What == Statement::Assignment &&
             Later.Name == Assignment.Name && (Later.Keyword != "+=" || Later.Whole.empty());
    });
  }

  void check(const Statement &Command, StringRef Flag) {
    if (!Checked.insert(&Command).second || isForOtherSystem(Command))
      return;
    Statements Settings = settingsOfProgram(Text, Command);
    auto SetsNvcc = [](const Statement *In) { return isNvcc(In->Words[0].Text); };
    // A compiler that is nvcc only by an option mostly gets other flags with it.
    bool RunsNvcc = Settings.empty() ? SetsNvcc(&Command) : any_of(Settings, [&](const auto *In) {
      return SetsNvcc(In) && (In->Guards.empty() || all_of(Settings, SetsNvcc));
    });
    Statements Parts = RunsNvcc ? Text.withSources(Command) : Statements();
    if (!RunsNvcc || mentions(Parts, "-forward-unknown-"))
      return;
    Text.report(Command, Command.Words[0].Text,
                formatv("nvcc is given {0}, which is a host compiler option", Flag),
                any_of(Parts, hasBareWerror)
                    ? failure("put -Xcompiler before it, and before -Werror, which nvcc reads as "
                              "its own option with a value")
                    : forward(Command, Settings));
  }

  Expected<Fix> forward(const Statement &Command, const Statements &Settings) {
    if (Text.versions().first() < 10020)
      return failure("put -Xcompiler before it; nvcc can forward it automatically since CUDA 10.2");
    Statements Edited = {&Command};
    // Another compiler must not get the option.
    if (any_of(Settings, [](const Statement *In) { return !isNvcc(In->Words[0].Text); })) {
      Edited = Settings;
      erase_if(Edited, [](const Statement *In) { return !isNvcc(In->Words[0].Text); });
    }
    Fix Change;
    for (const Statement *In : Edited) {
      if (In != &Command && !isOnlyRun(*In))
        return failure("pass {0} to nvcc, in the configurations where nvcc is the compiler",
                       Forward);
      insertAfter(*In, In->Words[0].Outer, " " + Forward.str(), Change);
    }
    return Change;
  }

  /// A variable that also serves as a path cannot take an option.
  bool isOnlyRun(const Statement &Setting) {
    return Setting.Language == BuildFileKind::Make &&
           all_of(Text.usesOf(Setting), [&](const Statement *User) {
             return isShellCommand(*User) && variableIn(User->Words[0]) == Setting.Name;
           });
  }

  BuildChecker &Text;
  std::set<const Statement *> Checked;
};

void planHostFlagForNvcc(Planner &Plan) {
  BuildChecker Text(Plan, Effect::Options), Wider(Plan, Effect::Options);
  Wider.assumeComputedIncludes();
  FlagFollower Direct(Text), ThroughIncludes(Wider);
  for (const Statement *Next : Text.inFilesWith({" -", "=-"})) {
    bool Assigns = Next->What == Statement::Assignment && Next->Language == BuildFileKind::Make;
    if ((!Assigns && !isShellCommand(*Next)) ||
        none_of(Next->Words, [](const WrittenWord &Word) { return isGccOption(Word.Text); }))
      continue;
    // A Makefile that has no rules is read by one that has.
    bool IsFragment =
        Assigns && !Next->File->path().ends_with(".mk") &&
        none_of(Text.beside(*Next),
                [](const Statement &Other) {
                  return Other.What == Statement::Prerequisites || Other.What == Statement::Include;
                }) &&
        holdsCuda(Plan.program(), folderServedBy(Plan.program(), *Next));
    (IsFragment ? ThroughIncludes : Direct).followFrom(*Next);
  }
}

const RuleRegistration HostFlagForNvccRule({
    .Name = "host-flag-for-nvcc",
    .Summary = "nvcc is given a host compiler option, such as -ffast-math",
    .Needed = from<7000>,
    .Plan = planHostFlagForNvcc,
    .Symptoms =
        {{.Pattern =
              "nvcc fatal.*Unknown option '-(f[a-z]+-|fPIC|fopenmp|W[a-z]|march|msse|pthread)",
          .Cause = "This is a host compiler option, which nvcc does not accept."}},
});

} // namespace
} // namespace cuda_migrate
