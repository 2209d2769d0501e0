#include "matchers/project/Guards.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr unsigned OldestGcc = 6;
constexpr StringRef HostCompilerOptions[] = {"-ccbin", "--compiler-bindir"};

/// The `-4.4` of `/usr/bin/g++-4.4`.
StringRef oldSuffixOf(StringRef Word) {
  auto [Program, Number] = Word.rsplit('-');
  StringRef Name = Program.substr(Program.find_last_of("/=") + 1);
  Version Named;
  bool IsSystems = !Program.contains('/') || Program.drop_back(Name.size()).ends_with("/usr/bin/");
  return is_contained({"gcc", "g++", "gfortran"}, Name) && IsSystems && !Named.tryParse(Number) &&
                 Named.getMajor() < OldestGcc
             ? Word.drop_front(Program.size())
             : "";
}

/// The `4.4` of `/opt/gcc-4.4/bin`, `/opt/gcc/4.4.7/bin/g++` and `/opt/local/bin/g++-4.4`.
StringRef oldVersionInPath(StringRef Path) {
  // A cross compiler or MPI's wrapper does more than g++.
  StringRef Last = sys::path::filename(Path.rtrim('/')).rtrim("-.0123456789");
  if (!is_contained({"", "bin", "gcc", "g++", "c++"}, Last))
    return "";
  for (StringRef Name : {"/gcc-", "/gcc/", "/g++-"}) {
    StringRef Number = Path.split(Name).second.split('/').first;
    if (Version Named;
        Path.starts_with("/") && !Named.tryParse(Number) && Named.getMajor() < OldestGcc)
      return Number;
  }
  return "";
}

std::vector<StringRef> hostCompilersOf(const Statement &In) {
  std::vector<StringRef> Values;
  for (size_t Index = 0; Index < In.Words.size(); ++Index)
    if (std::optional<WrittenOption> Option = optionAt(In, Index, HostCompilerOptions))
      Values.push_back(Option->Value);
  return Values;
}

/// nvcc rejects such a compiler wherever it is installed.
void checkPathForNvcc(BuildChecker &Text, const Statement &In, StringRef Value) {
  auto Report = [&](const Statement &Naming, StringRef Path) {
    if (StringRef Number = oldVersionInPath(Path);
        !Number.empty() && oldSuffixOf(Path).empty() && !isForOtherSystem(Naming))
      Text.report(In, Value,
                  formatv("GCC {0} is too old for CUDA {1}", Number, Text.versions().Target),
                  replacement(In, Value, "g++"));
  };
  Report(In, Value);
  // The variable keeps its value, since other commands may use it.
  if (std::vector<StringRef> Names = referencesIn(Value);
      Names.size() == 1 && Value.starts_with("$"))
    if (Statements Sources = Text.assignmentsTo(Names[0], In);
        Sources.size() == 1 && Sources[0]->Words.size() == 1 && Sources[0]->Keyword != "?=")
      Report(*Sources[0],
             (Sources[0]->Words[0].Text + between(Names[0].end(), Value.end()).ltrim(")}")).str());
}

void planOldHostCompiler(Planner &Plan) {
  BuildChecker Text(Plan);
  Text.includeSettings();
  if (!holdsCuda(Plan.program(), Plan.program().Root))
    return;
  for (const Statement *Next : Text.inFilesWith({"gcc-", "gcc/", "g++-", "gfortran-"})) {
    // A workflow or a Dockerfile installs the compiler that it names.
    if (buildFileKind(*Next->File) == BuildFileKind::Settings && !isQmakeFile(Next->File->path()))
      continue;
    for (StringRef Value : hostCompilersOf(*Next))
      checkPathForNvcc(Text, *Next, Value);
    for (auto [Index, Word] : enumerate(Next->Words)) {
      StringRef Suffix = oldSuffixOf(Word.Text);
      // As an argument, the name may be that of a package to install.
      bool IsProgram = Index == 0 || isPassedOn(*Next, Index, HostCompilerOptions);
      if (Suffix.empty() || !IsProgram || !Word.isPlain() || Next->What == Statement::Test ||
          Next->What == Statement::Prerequisites || isForOtherSystem(*Next))
        continue;
      Text.report(
          *Next, Word.Text,
          formatv("GCC {0} is too old for CUDA {1}", Suffix.drop_front(), Text.versions().Target),
          replacement(*Next, Suffix, ""));
    }
  }
}

const RuleRegistration OldHostCompilerRule({
    .Name = "old-host-compiler",
    .Summary = "the build names a GCC version that the toolkit does not support",
    .Needed = from<12000>,
    .Plan = planOldHostCompiler,
    .Symptoms = {{.Pattern = "Failed to preprocess host "
                             "compiler|(gcc|g[+][+])-?[3-9][.0-9]*: (No such file|.*not found)",
                  .Cause = "The build names a host compiler that is missing, or that the toolkit "
                           "does not support."}},
});

} // namespace
} // namespace cuda_migrate
