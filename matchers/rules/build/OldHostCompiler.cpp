#include "matchers/project/Guards.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr unsigned OldestGcc = 6;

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

void planOldHostCompiler(Planner &Plan) {
  BuildChecker Text(Plan);
  for (const Statement *Next : Text.inFilesWith({"gcc-", "g++-", "gfortran-"}))
    for (auto [Index, Word] : enumerate(Next->Words)) {
      StringRef Suffix = oldSuffixOf(Word.Text);
      // As an argument, the name may be that of a package to install.
      bool IsProgram = Index == 0 || isPassedOn(*Next, Index, {"-ccbin", "--compiler-bindir"});
      if (Suffix.empty() || !IsProgram || !Word.isPlain() || Next->What == Statement::Test ||
          Next->What == Statement::Prerequisites || isForOtherSystem(*Next) ||
          !holdsCuda(Plan.program(), Plan.program().Root))
        continue;
      Text.report(
          *Next, Word.Text,
          formatv("GCC {0} is too old for CUDA {1}", Suffix.drop_front(), Text.versions().Target),
          replacement(*Next, Suffix, ""));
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
