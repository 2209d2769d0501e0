#include "matchers/project/Commands.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

enum class Form {
  Alone,     ///< Only nvcc ever had it.
  WithValue, ///< The same, and a value follows.
  Shared,    ///< Other tools have it too.
};

struct Flag {
  StringRef Name;
  Form Written;
  /// A toolkit that refuses it. Some earlier ones do too.
  Release Refused;
  StringRef Successor;
};

constexpr Flag Flags[] = {
    {"-deviceemu", Form::Alone, 3010},
    {"--device-emulation", Form::Alone, 3010},
    {"-multicore", Form::Shared, 5000},
    {"--multicore", Form::Shared, 5000},
    {"-foreign", Form::Shared, 7000},
    {"--foreign", Form::Shared, 7000},
    {"--host-compilation", Form::WithValue, 7000},
    {"-host-compilation", Form::WithValue, 7000},
    {"-Xopencc", Form::WithValue, 7000},
    {"--opencc-options", Form::WithValue, 7000},
    {"--target-cpu-architecture", Form::WithValue, 9000},
    {"-target-cpu-arch", Form::WithValue, 9000},
    {"--target-os-variant", Form::WithValue, 9000},
    {"-target-os-variant", Form::WithValue, 9000},
    {"-open64", Form::Shared, 7000},
    {"--open64", Form::Shared, 7000},
    {"-nvvm", Form::Shared, 7000},
    {"--nvvm", Form::Shared, 7000},
    {"--no-cpp-cudafe", Form::Alone, 7000},
    {"-malign-double", Form::Shared, 7000},
    {"-noalign", Form::Shared, 7000},
    {"-G0", Form::Shared, 7000, "-G"},
    {"-G1", Form::Shared, 7000, "-G"},
    {"-G2", Form::Shared, 7000, "-G"},
    {"-G3", Form::Shared, 7000, "-G"},
};

/// Values of `-std`.
constexpr Flag Standards[] = {
    {"c++0x", Form::Shared, 7000, "c++11"},  {"c++1y", Form::Shared, 9000, "c++14"},
    {"c++98", Form::Shared, 11000, "c++03"}, {"c++1z", Form::Shared, 11000, "c++17"},
    {"c++2a", Form::Shared, 12000, "c++20"},
};

constexpr StringRef PtxasOptions[] = {"-Xptxas", "--ptxas-options"};

/// FindCUDA's old flags stand behind options that are off.
bool isCopyOfFindCuda(const Statement &In) {
  return is_contained({"FindCUDA.cmake", "run_nvcc.cmake"}, sys::path::filename(In.File->path()));
}

class FlagEditor {
public:
  FlagEditor(BuildChecker &Builds, const Statement &Edited) : Text(Builds), In(Edited) {}

  void run() {
    for (size_t Index = 0; Index < In.Words.size(); ++Index)
      if (In.Words[Index].Text.starts_with("-") && In.Words[Index].isPlain() &&
          !Gone.contains(Index)) {
        checkTable(Index);
        checkStandard(Index);
        checkDebugLevel(Index);
        checkAbi(Index);
        checkLevel(Index);
      }
    if (Faults.empty())
      return;
    Error Stuck = removeWords(In, Gone, Change);
    Text.report(In, Faults, Stuck ? Expected<Fix>(std::move(Stuck)) : Change);
  }

private:
  void fault(StringRef Word, StringRef Name) {
    Faults.emplace_back(Word, formatv("nvcc no longer accepts '{0}'", Name));
  }

  /// A value in quotes may be several words.
  size_t endOfValue(const WrittenOption &Option) const {
    size_t Last = Option.Last;
    const char *Quote = In.Words[Last].Quote;
    while (Quote != In.Words[Option.First].Quote && Last + 1 < In.Words.size() &&
           In.Words[Last + 1].Quote == Quote)
      ++Last;
    return Last;
  }

  void checkTable(size_t Index) {
    StringRef Word = In.Words[Index].Text;
    bool IsOwn = !isForHostCompiler(In, Index);
    if (std::optional<WrittenOption> Option = optionAt(In, Index, {"-po"});
        Option && IsOwn && Text.versions().last() >= 7000 && Text.reachesNvcc(In))
      return removeOption(*Option);
    for (const Flag &Row : Flags) {
      if (Text.versions().last() < Row.Refused)
        continue;
      if (Row.Written == Form::WithValue) {
        if (std::optional<WrittenOption> Option = optionAt(In, Index, Row.Name))
          removeOption(*Option);
      } else if (Word == Row.Name && (Row.Written == Form::Alone || (IsOwn && isForNvcc()))) {
        fault(Word, Word);
        if (Row.Successor.empty())
          Gone.insert(Index);
        else
          replace(In, Word, Row.Successor, Change);
      }
    }
  }

  void checkStandard(size_t Index) {
    std::optional<WrittenOption> Option = optionAt(In, Index, {"-std", "--std"});
    for (const Flag &Row : Standards)
      if (Option && Option->Value == Row.Name && Text.versions().last() >= Row.Refused &&
          !isForHostCompiler(In, Index) && isForNvcc()) {
        fault(In.Words[Index].Text, "-std=" + Row.Name.str());
        replace(In, Option->Value, Row.Successor, Change);
      }
  }

  /// `--device-debug 0` and `-G=0`. Each level turned debugging on.
  void checkDebugLevel(size_t Index) {
    std::optional<WrittenOption> Option = optionAt(In, Index, {"-G", "--device-debug"});
    if (!Option || !is_contained({"0", "1", "2", "3"}, Option->Value) ||
        Text.versions().last() < 7000 || isForHostCompiler(In, Index) || !isForNvcc())
      return;
    Faults.emplace_back(Option->Name,
                        formatv("nvcc no longer accepts a level after '{0}'", Option->Name));
    if (Option->First == Option->Last)
      replace(In, In.Words[Index].Text, Option->Name, Change);
    else
      Gone.insert(Option->Last);
  }

  /// FindCUDA and CMake put host flags behind -Xcompiler themselves.
  bool isForNvcc() { return !In.Name.starts_with("CMAKE_CXX_") && Text.reachesNvcc(In); }

  void removeOption(const WrittenOption &Option) {
    fault(Option.Name, Option.Name);
    for (size_t Index = Option.First; Index <= endOfValue(Option); ++Index)
      Gone.insert(Index);
  }

  /// At the end of a variable, that takes every use: `$(FLAGS)$(LEVEL)` gives -O its level.
  bool isBeforeOption(size_t Index) {
    auto OptionFollows = [](const Statement &Line, size_t At) {
      return At + 1 < Line.Words.size() && Line.Words[At + 1].Text.starts_with("-");
    };
    if (Index + 1 < In.Words.size())
      return OptionFollows(In, Index);
    Statements Users = Text.usesOf(In);
    return !Users.empty() && all_of(Users, [&](const Statement *User) {
      return all_of(enumerate(User->Words), [&](const auto &Next) {
        return !is_contained(referencesIn(Next.value().Text), In.Name) ||
               (variableIn(Next.value()) == In.Name && OptionFollows(*User, Next.index()));
      });
    });
  }

  /// To GCC, which may share the variable, `-O` has always meant `-O1`.
  void checkLevel(size_t Index) {
    StringRef Word = In.Words[Index].Text;
    if (Word != "-O" || Text.versions().last() < 7000 || isForHostCompiler(In, Index) ||
        !isBeforeOption(Index) || !isForNvcc())
      return;
    Faults.emplace_back(Word, "nvcc no longer accepts '-O' without a level");
    replace(In, Word, "-O1", Change);
  }

  /// `-Xptxas -abi=no`, `-Xptxas "-abi=no -v"` and `-Xptxas=-v,-abi=no`
  void checkAbi(size_t Index) {
    StringRef Word = In.Words[Index].Text;
    size_t At = Word.find("-abi=no");
    if (At == StringRef::npos || Text.versions().last() < 9000 ||
        !isPassedOn(In, Index, PtxasOptions))
      return;
    StringRef Abi = Word.substr(At, strlen("-abi=no"));
    fault(Abi, "-Xptxas -abi=no");
    auto SharesQuotes = [&](size_t Other) {
      return Other < In.Words.size() && In.Words[Other].Quote == In.Words[Index].Quote;
    };
    bool FollowsOption = Index && is_contained(PtxasOptions, In.Words[Index - 1].Text.rtrim('='));
    if (Word.drop_front(At + Abi.size()).starts_with(","))
      return replace(In, Word.substr(At, Abi.size() + 1), "", Change);
    if (Word.take_front(At).ends_with(","))
      return replace(In, Word.substr(At - 1, Abi.size() + 1), "", Change);
    Gone.insert(Index);
    if (At == 0 && FollowsOption &&
        (SharesQuotes(Index - 1) || !In.Words[Index].Quote || !SharesQuotes(Index + 1)))
      Gone.insert(Index - 1);
  }

  BuildChecker &Text;
  const Statement &In;
  std::vector<std::pair<StringRef, std::string>> Faults;
  std::set<size_t> Gone;
  Fix Change;
};

void planRemovedFlag(Planner &Plan) {
  // The value of -Xopencc may look like a folder, as -LIST:source=on does.
  BuildChecker Text(Plan, Effect::Options | Effect::Folders);
  Text.includeSettings();
  std::vector<StringRef> Spellings = {"-abi=no", "-po ", "-po=", "-O ", "-O\n",          "-O\r",
                                      "-O'",     "-O\"", "-G ",  "-G=", "--device-debug"};
  append_range(Spellings, map_range(Standards, std::mem_fn(&Flag::Name)));
  append_range(Spellings, map_range(Flags, std::mem_fn(&Flag::Name)));
  for (const Statement *Next : Text.inFilesWith(Spellings))
    if (Next->What != Statement::Test && !isCopyOfFindCuda(*Next))
      FlagEditor(Text, *Next).run();
}

const RuleRegistration RemovedFlagRule({
    .Name = "removed-flag",
    .Summary = "the build passes nvcc an option that was removed",
    .Needed = from<3010>,
    .Plan = planRemovedFlag,
    .Symptoms = {{.Pattern = "nvcc fatal.*Unknown option '([^' ]+)",
                  .Cause = "nvcc no longer accepts this option.",
                  .IsFixed =
                      [](StringRef Option) {
                        return Option == "-po" ||
                               is_contained(map_range(Flags, std::mem_fn(&Flag::Name)), Option);
                      }},
                 {.Pattern = "nvcc fatal.*(Unknown option|expected a number)",
                  .Cause = "nvcc no longer accepts this option, or it is a host compiler option "
                           "and needs -Xcompiler.",
                  .Command = Symptom::Manual,
                  .IsFallback = true}},
});

} // namespace
} // namespace cuda_migrate
