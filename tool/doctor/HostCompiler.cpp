#include "matchers/project/Shell.h"
#include "tool/doctor/Parts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr const char *HostCompilerSubject = "host compiler";
constexpr unsigned NewestGcc = 30, OldestGcc = 5;

/// A build may name any program, and only the system's own compilers are run.
bool isSystemCompiler(StringRef Name) {
  static const Regex Pattern("^(/usr/bin/)?(gcc|g[+][+]|cc|c[+][+]|clang|clang[+][+])(-[0-9.]+)?$");
  return Pattern.match(Name);
}

class Trial {
public:
  Trial(const Workbench &Work, const Nvcc &Used, bool AllowsAny)
      : Bench(Work), Chosen(Used), AllowsAnyCompiler(AllowsAny) {}

  /// `Compiler` is empty for nvcc's own choice. `Origin` says who named it.
  void check(const std::string &Compiler, const std::string &Origin, Checks &Report) {
    std::string Name = describe(Compiler) + (Origin.empty() ? "" : ", named by " + Origin + ",");
    Ending Built = build(Compiler);
    if (Built.Failure.empty()) {
      Report.push_back({Check::Fits, HostCompilerSubject, Name + " builds a program with nvcc"});
      return;
    }
    Report.push_back({Check::Problem, HostCompilerSubject,
                      Name + " cannot build a program with nvcc: " + firstError(Built),
                      adviceFor(Compiler, Built)});
  }

  bool hasProbe() const { return HasProbe; }

private:
  std::vector<std::string> nvccWith(const std::string &Compiler) const {
    std::vector<std::string> Words = {Chosen.Path};
    if (!Compiler.empty())
      append_values(Words, "-ccbin", Compiler);
    if (AllowsAnyCompiler)
      Words.emplace_back("-allow-unsupported-compiler");
    return Words;
  }

  /// For each GPU that the toolkit knows, and with PTX for the others.
  Ending build(const std::string &Compiler) {
    std::vector<std::string> Words = nvccWith(Compiler);
    std::set<GpuArchitecture> Own;
    for (const Gpu &Next : listGpus().Gpus)
      if (Chosen.compilesFor({Next.Architecture}) && Own.insert({Next.Architecture}).second)
        Words.push_back(formatv("-gencode=arch=compute_{0},code=sm_{0}", Next.Architecture));
    Words.push_back(
        formatv("-gencode=arch=compute_{0},code=compute_{0}", Chosen.Architectures.front().Number));
    append_values(Words, "probe.cu", "-o", HasProbe ? "other" : "probe");
    Ending Built = Bench.run(Words);
    HasProbe |= Built.Failure.empty();
    return Built;
  }

  /// The first line of `--version`, from the program that nvcc says it would run.
  std::string describe(const std::string &Compiler) const {
    std::vector<std::string> Words = nvccWith(Compiler);
    append_values(Words, "--dryrun", "-E", "probe.cu");
    Ending Steps = Bench.run(Words);
    std::string Program = Compiler.empty() ? environmentValue("NVCC_CCBIN") : Compiler;
    if (Program.empty())
      Program = "gcc";
    for (StringRef Line : split(Steps.Output, '\n'))
      if (Line.consume_front("#$ ") && Line.contains(" -E "))
        Program = shellWords(Line).front();
    Ending Answer = Bench.run({Program, "--version"});
    StringRef Title = StringRef(Answer.Output).split('\n').first.trim();
    return Answer.Failure.empty() && !Title.empty() ? Title.str() : Program;
  }

  std::string adviceFor(const std::string &Refused, const Ending &Built) {
    if (StringRef(Built.Output).contains("cuda_runtime.h: No such file") ||
        StringRef(Built.Output).contains("cannot find -lcuda"))
      return "the toolkit lacks its runtime; install the package with cuda_runtime.h and libcudart";
    std::vector<std::string> Others = {"g++"};
    for (unsigned Major = NewestGcc; Major >= OldestGcc; --Major)
      Others.push_back("g++-" + utostr(Major));
    for (const std::string &Other : Others)
      if (Other != Refused && sys::findProgramByName(Other) && build(Other).Failure.empty())
        return formatv("{0} works: give nvcc -ccbin {0}, or CMake -DCMAKE_CUDA_HOST_COMPILER={0}",
                       Other);
    return formatv("install a g++ that {0} supports and name it with nvcc's -ccbin, or install a "
                   "toolkit that is as new as the compiler and the C library",
                   nameOf(Chosen.Toolkit));
  }

  const Workbench &Bench;
  const Nvcc &Chosen;
  bool AllowsAnyCompiler, HasProbe = false;
};

} // namespace

bool checkHostCompiler(const Workbench &Bench, const Nvcc &Chosen, const Options &Given,
                       const BuildNeeds &Needs, Checks &Report) {
  Trial Trying(Bench, Chosen,
               Needs.AllowsAnyCompiler ||
                   is_contained(Given.ExtraWords, "-allow-unsupported-compiler"));
  // The configuration is the project's file, so its flags do not count.
  ArrayRef<std::string> Typed =
      ArrayRef(Given.Arguments).drop_until([](StringRef Word) { return Word == "--"; });
  if (SmallString<128> Named(hostCompilerOf(Typed)); !Named.empty()) {
    if (sys::path::has_parent_path(Named))
      (void)sys::fs::make_absolute(Named);
    Trying.check(std::string(Named), "-ccbin", Report);
    return Trying.hasProbe();
  }
  bool Tried = false;
  for (const auto &[Compiler, Place] : Needs.HostCompilers) {
    Tried |= isSystemCompiler(Compiler);
    if (isSystemCompiler(Compiler))
      Trying.check(Compiler, Place, Report);
    else
      Report.push_back({Check::Note, HostCompilerSubject,
                        Place + " names " + Compiler + ", which was not run",
                        "if you trust it: cuda-migrate doctor -- -ccbin " + Compiler});
  }
  if (Tried)
    return Trying.hasProbe();
  if (std::string Named = environmentValue("CUDAHOSTCXX"); Needs.UsesCMake && !Named.empty())
    Trying.check(Named, "CUDAHOSTCXX", Report);
  else
    Trying.check("", environmentValue("NVCC_CCBIN").empty() ? "" : "NVCC_CCBIN", Report);
  return Trying.hasProbe();
}

} // namespace cuda_migrate
