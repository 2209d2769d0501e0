#include "tool/options/Usage.h"

#include "tool/project/Scope.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr CommandUsage CommandUsages[] = {
    {"check", "[PATH...]", "print findings; exit 0 if there are none, 1 if there are",
     R"(Prints each finding with its fix, or with the reason why it needs a manual change,
and says whether the files compile after the fixes. It changes no source file.
Exit 0: there is no finding. Exit 1: there are findings. Exit 2: an error.)",
     R"(cuda-migrate check src
cuda-migrate check --format html > report.html
cuda-migrate check --since main --format concise
cuda-migrate check --write-baseline known.json)"},
    {"diff", "[PATH...]", "print the patch that fix would apply; exit 0 if it is empty, else 1",
     R"(Prints the patch that fix would apply, and changes no file.
Exit 0: the patch is empty. Exit 1: it is not. Exit 2: an error.)",
     R"(cuda-migrate diff > migration.patch
cuda-migrate diff --format mbox | git am)"},
    {"fix", "[PATH...]", "apply it and compile the result; exit 0 if no finding is left, else 1",
     R"(Applies the fixes, compiles the result, and prints the findings that are left.
diff shows the patch beforehand, and undo takes it back.
Exit 0: no finding is left. Exit 1: findings remain. Exit 2: an error.)",
     R"(cuda-migrate fix
cuda-migrate fix --interactive
cuda-migrate fix --oldest 11.8 --arch sm_80,sm_90)"},
    {"undo", "[PATH]", "take back the last fix; exit 1 if a file was edited since and is kept",
     R"(Takes back the last fix in the project around PATH; run again, the one before.
Exit 0: done. Exit 1: a file was edited since, and is kept. Exit 2: an error.)",
     "cuda-migrate undo"},
    {"verify", "[PATH]",
     "build a copy and explain its errors; exit 1 if the build or the run fails",
     R"(Builds a copy of the project with its own build files, explains the errors, and
can run the result. No other command runs commands of the project.
Exit 0: it works. Exit 1: the build or the run fails. Exit 2: an error.)",
     R"(cuda-migrate verify
cuda-migrate verify --run ./solver --expect expected.txt --tolerance 1e-5)"},
    {"doctor", "[PATH]", "say whether toolkit, compiler, driver, GPU and build fit; exit 1 if not",
     R"(Checks that nvcc, the host compiler, the driver, the GPU and the architectures in
the project's build files fit together.
Exit 0: they fit. Exit 1: there is a problem. Exit 2: an error.)",
     "cuda-migrate doctor"},
    {"rules", "", "list the rules",
     "Lists the rules by severity, and says which of them the options turn on.",
     "cuda-migrate rules --to 12"},
    {"explain", "RULE|API|-",
     "print a rule's page, what became of an API, or the causes of the errors on stdin",
     R"(Prints the page of a rule, or what became of a name of CUDA. With -, it reads a
build log from stdin, and gives the cause of each error that it knows.)",
     R"(cuda-migrate explain texture-reference
cuda-migrate explain cudaThreadSynchronize
make 2>&1 | cuda-migrate explain -)"},
    {"server", "", "run a language server on stdio",
     R"(Runs a language server on stdin and stdout, for an editor to start. It checks the
files that are open, and offers the fixes as code actions.)",
     "cuda-migrate server --to 12"},
};

constexpr OptionUsage OptionUsages[] = {
    {"--to", "VERSION", "check diff fix doctor rules server",
     "the target toolkit, 1.1 to 13 (default: 13)"},
    {"--oldest", "VERSION", "check diff fix rules server",
     "the oldest toolkit that must build the result (default: the target)"},
    {"--arch", "ARCHS", "check diff fix verify doctor server",
     "the GPUs to build for: sm_80,sm_90, or native (default: the oldest)"},
    {"--select", "RULES", "check diff fix rules server",
     "run only these rules, separated by commas"},
    {"--ignore", "RULES", "check diff fix rules server", "do not run these rules"},
    {"--exclude", "GLOB", "check diff fix verify doctor server",
     "neither report on nor edit matching files and folders"},
    {"--signature-limit", "N", "check diff fix server",
     "the longest parameter name for long-kernel-signature (default: 128)"},
    {"--unsafe-fixes", "", "check diff fix server", "also apply fixes that rest on an assumption"},
    {"--interactive", "", "fix", "for fix: show each fix, and ask whether to apply it"},
    {"--format", "FORMAT", "check diff fix",
     "text, concise, json, sarif, github, gitlab, markdown, html or mbox"},
    {"--since", "REV", "check diff fix",
     "keep only the findings that changes since a Git revision touch or cause"},
    {"--baseline", "FILE", "check diff fix server",
     "neither report nor fix the findings in this file; 'none' for no file"},
    {"--write-baseline", "FILE", "check", "for check: record the present findings as known"},
    {"--exit-zero", "", "check diff fix",
     "exit 0 even if there are findings; an error still exits 2"},
    {"--statistics", "", "check diff fix", "count the findings by rule"},
    {"--color", "WHEN", "check diff fix verify rules explain", "auto, always or never"},
    {"--build", "COMMAND", "verify",
     "for verify: the shell command that builds (default: by the build files)"},
    {"--run", "COMMAND", "verify", "for verify: run this on the GPU, and fail on any CUDA error"},
    {"--expect", "FILE", "verify", "for verify: what the run must print on stdout"},
    {"--compare-with", "DIR", "verify",
     "for verify: compare the output with that of the old code under this toolkit"},
    {"--old-build", "COMMAND", "verify",
     "for verify: what builds the old code (default: as for the new)"},
    {"--tolerance", "X", "verify",
     "for verify: how far numbers in the output may differ, such as 1e-5"},
    {"--allow-writes", "", "verify",
     "for verify: do not make the project read-only to its build and run"},
    {"--races", "", "verify", "for verify: also look for races and bad barriers in the run"},
    {"--timeout", "SECONDS", "verify",
     "for verify: the longest that the run may take (default: 600)"},
    {"-p", "BUILD_DIR", "check diff fix verify doctor server",
     "the folder with compile_commands.json"},
    {"--cuda-path", "DIR", "check diff fix verify doctor server",
     "the CUDA Toolkit to parse and compile with, or 'none'"},
    {"-j", "N", "check diff fix verify server",
     "the number of parsers or compilers to run at once (default: one a core)"},
    {"--no-cache", "", "check diff fix server", "neither read nor write the cache"},
    {"--verbose", "", "check diff fix verify",
     "list each source file, its flags, their origin and its parse errors"},
    {"--help", "", "", "print this text, or after a command, the help on that command"},
    {"--version", "", "", "print the version"},
    {"--", "FLAGS", "check diff fix verify doctor server",
     "-D, -U, -I, -include, -x and -rdc for every source file, as nvcc or Clang spell them"},
};

void printUsageLine(raw_ostream &Out, StringRef Name, StringRef Value, StringRef Summary) {
  Out << formatv("  {0,-22}{1}\n", (Name + " " + Value).str(), Summary);
}

} // namespace

bool OptionUsage::isFor(StringRef Command) const {
  return is_contained(to_vector(split(Commands, ' ')), Command);
}

ArrayRef<CommandUsage> allCommands() { return CommandUsages; }

ArrayRef<OptionUsage> allOptions() { return OptionUsages; }

void printHelp(raw_ostream &Out) {
  Out << "cuda-migrate takes old CUDA code to a current toolkit.\n\n"
         "usage: cuda-migrate COMMAND [OPTION...] [PATH...] [-- FLAGS]\n\ncommands:\n";
  for (const CommandUsage &Next : CommandUsages)
    printUsageLine(Out, Next.Name, Next.Operands, Next.Summary);
  Out << "\noptions:\n";
  for (const OptionUsage &Next : OptionUsages)
    printUsageLine(Out, Next.Name, Next.Value, Next.Summary);
  Out << "\nPATH is the working directory unless given. Every command exits 2 on an error.\n"
         "Options can also be set in a "
      << ConfigurationName
      << " above the paths.\n"
         "'cuda-migrate COMMAND --help' gives the options of one command, and examples.\n";
}

void printHelp(raw_ostream &Out, StringRef Name) {
  const CommandUsage &Command = *std::ranges::find(CommandUsages, Name, &CommandUsage::Name);
  auto Own = make_filter_range(OptionUsages,
                               [&](const OptionUsage &Next) { return Next.isFor(Command.Name); });
  Out << "usage: cuda-migrate " << Command.Name << (Own.empty() ? "" : " [OPTION...]")
      << (Command.Operands.empty() ? "" : " ") << Command.Operands << "\n\n"
      << Command.Details << '\n';
  if (!Own.empty())
    Out << "\noptions:\n";
  for (const OptionUsage &Next : Own) {
    StringRef Summary = Next.Summary;
    Summary.consume_front(("for " + Command.Name + ": ").str());
    std::string Text = Summary.str();
    if (Next.Name == "--format" && Command.Name != "diff")
      Text = "text, concise, json, sarif, github, gitlab, markdown or html";
    printUsageLine(Out, Next.Name, Next.Value, Text);
  }
  Out << "\nexamples:\n";
  for (StringRef Line : split(Command.Examples, '\n'))
    Out << "  " << Line << '\n';
}

} // namespace cuda_migrate
