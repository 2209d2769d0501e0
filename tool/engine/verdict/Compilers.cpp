#include "tool/engine/verdict/Compilers.h"

#include "matchers/source/Disk.h"
#include "tool/engine/verdict/Stage.h"
#include "tool/frontend/FileView.h"
#include "tool/project/Process.h"
#include "tool/project/Tree.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <deque>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Without a terminal, fewer files than this compile without a word.
constexpr size_t WorthALine = 8;

Version versionOf(const std::string &Toolkit) {
  std::string Text =
      expectedToOptional(readBytes(Toolkit + "/include/cuda_runtime_api.h")).value_or("");
  Release Number = 0;
  (void)StringRef(Text).split("#define CUDART_VERSION").second.ltrim().consumeInteger(10, Number);
  return Version(Number / 1000, Number % 1000 / 10);
}

std::string hostCompiler(Language Lang) {
  ErrorOr<std::string> Found = sys::findProgramByName(Lang == Language::C ? "gcc" : "g++");
  noteConsulted(Found ? *Found : "/usr/bin/g++");
  return Found ? *Found : "";
}

struct StoredCompilation {
  Lookups Read;
  Compilation Result;
};

} // namespace

/// The compilations of one state of the program, over one mirror.
class Compilers::Batch {
public:
  Batch(Compilers &Running, const Program &Project) : With(Running), P(Project), Files(P) {}

  Expected<std::vector<StoredCompilation>> run(ArrayRef<const BuiltUnit *> Units) {
    std::vector<StoredCompilation> Results(Units.size());
    std::set<std::string> Read;
    for (const BuiltUnit *Unit : Units)
      Read.insert(Unit->Reaches.begin(), Unit->Reaches.end());
    std::string Problem = toString(Files.make(Read));
    Running.Scratch = Files.scratch();
    std::vector<size_t> Ready, Again;
    for (auto [Index, Unit] : enumerate(Units)) {
      Stages.emplace_back(Files, Unit->Command, formatv("{0}/{1}", Files.scratch(), Index));
      Results[Index].Result.Failure = Problem.empty() ? toString(Stages[Index].make()) : Problem;
      if (Results[Index].Result.Failure.empty())
        Ready.push_back(Index);
    }
    bool HasFastMode = With.Toolkit >= Version(12, 9);
    if (Error Stopped = runSome(Units, Ready, HasFastMode, Results))
      return Stopped;
    // Some code compiles only once it is optimised, such as PTX that needs a constant.
    for (size_t Index : Ready)
      if (HasFastMode && Units[Index]->Command.Lang == Language::Cuda && FailedLate.contains(Index))
        Again.push_back(Index);
    if (Error Stopped = runSome(Units, Again, /*Fast=*/false, Results))
      return Stopped;
    if (any_of(Ready, [&](size_t Index) {
          return Units[Index]->Command.Lang == Language::Cuda && FailedOutside.contains(Index);
        }))
      if (Error Stopped = probe())
        return Stopped;
    return Results;
  }

private:
  Error runSome(ArrayRef<const BuiltUnit *> Units, ArrayRef<size_t> Chosen, bool Fast,
                std::vector<StoredCompilation> &Results) {
    std::vector<Job> Jobs;
    for (size_t Index : Chosen)
      Jobs.push_back(jobFor(*Units[Index], Stages[Index], Fast));
    Expected<std::vector<Ending>> Endings = Running.runAll(Jobs, With.Limits.Jobs);
    if (!Endings)
      return Endings.takeError();
    for (auto [Index, Ended] : zip_equal(Chosen, *Endings))
      Results[Index] = read(Index, Ended);
    return Error::success();
  }

  Job jobFor(const BuiltUnit &Unit, const Stage &Staged, bool Fast) const {
    // The limit on time holds even if this program is killed.
    constexpr const char *Script =
        R"(ulimit -c 0; ulimit -v {0} 2>/dev/null; ulimit -t {1} 2>/dev/null; mkdir -p tmp; )"
        R"(LC_ALL=C TMPDIR=tmp "$@" && rm -rf tmp unit.o)";
    Job Work{.Dir = Staged.folder(),
             .Words = {"sh", "-c",
                       formatv(Script, With.Limits.MemoryBytes >> 10, With.Limits.WallSeconds),
                       "sh"},
             .Limit = With.Limits.WallSeconds,
             .Stage = "compiling",
             .Sources = {P.displayPath(Unit.Command.File)}};
    std::vector<std::string> ForHost = Staged.preprocessorOptions();
    append_range(ForHost, Unit.Options.ForHostCompiler);
    append_values(ForHost, "-H", "-fmax-errors=100", "-fdiagnostics-color=never");
    append_range(Work.Words, Unit.Command.Lang == Language::Cuda ? nvccWords(Unit, ForHost, Fast)
                                                                 : hostWords(Unit, ForHost));
    Work.Words.push_back(Staged.source());
    return Work;
  }

  std::vector<std::string> nvccWords(const BuiltUnit &Unit, ArrayRef<std::string> ForHost,
                                     bool Fast) const {
    std::vector<std::string> Words = {With.Nvcc, Unit.Command.Relocatable ? "-dc" : "-c", "-o",
                                      "unit.o", "-Wno-deprecated-gpu-targets"};
    Words.push_back("-arch=sm_" + With.architectureFor(Unit));
    if (StringRef Year = StringRef(Unit.Options.Standard).take_back(2);
        is_contained({"03", "11", "14", "17", "20"}, Year))
      Words.push_back("-std=c++" + Year.str());
    append_range(Words, Unit.Options.ForNvcc);
    // The project's folders come before the toolkit's, as they do in its own build.
    for (size_t Index = 0; Index < ForHost.size(); ++Index)
      Words.push_back(ForHost[Index] == "-I" ? "-I" + ForHost[++Index]
                                             : "-Xcompiler=" + ForHost[Index]);
    if (Fast)
      Words.emplace_back("-Ofc=max");
    else
      append_values(Words, "-lineinfo", "--keep", "--keep-dir=tmp");
    return Words;
  }

  std::vector<std::string> hostWords(const BuiltUnit &Unit, ArrayRef<std::string> ForHost) const {
    std::vector<std::string> Words = {hostCompiler(Unit.Command.Lang), "-fsyntax-only"};
    if (!Unit.Options.Standard.empty())
      Words.push_back("-std=" + Unit.Options.Standard);
    append_range(Words, ForHost);
    if (is_contained(ForHost, "-D__NVCC__"))
      append_values(Words, "-D__CUDACC_VER_MAJOR__=" + utostr(With.Toolkit.getMajor()),
                    "-D__CUDACC_VER_MINOR__=" + utostr(With.Toolkit.getMinor().value_or(0)),
                    "-D__CUDACC_VER_BUILD__=0");
    for (StringRef Below : {"/include", "/include/cccl"})
      append_values(Words, "-idirafter", With.Tools.toolkit() + Below.str());
    return Words;
  }

  StoredCompilation read(size_t Index, const Ending &Ended) {
    const Stage &Staged = Stages[Index];
    StringMap<std::string> Paths;
    auto Resolve = [&](StringRef Path) {
      auto [Entry, IsNew] = Paths.try_emplace(Path);
      if (IsNew)
        Entry->second = Staged.original(Path);
      return Entry->second;
    };
    CompilerLog Log = readCompilerLog(Ended.Output, Resolve);
    StoredCompilation Stored;
    for (const std::string &Header : make_first_range(Log.Includers))
      Stored.Read[Header] = 0;
    auto IsError = [](const Diagnostic &Next) { return !Next.IsHostCall; };
    if (Ended.Failure.empty())
      std::erase_if(Log.Errors, IsError);
    else if (Ended.TimedOut || !Log.Breakdown.empty() || none_of(Log.Errors, IsError))
      Stored.Result.Failure = "the compiler " + Ended.Failure +
                              (Log.Breakdown.empty() ? "" : ": ") +
                              Staged.translate(P, Log.Breakdown);

    for (Diagnostic &Error : Log.Errors) {
      Error.Message = Staged.translate(P, Error.Message);
      if (StringRef(Error.Message).starts_with("ptxas") || StringRef(Error.Message).contains("asm"))
        FailedLate.insert(Index);
      if (!Error.Places.empty() && Error.Places[0].File.ends_with(".ptx")) {
        std::string Ptx =
            expectedToOptional(readBytes(Staged.folder() + "/" + Error.Places[0].File))
                .value_or("");
        Error.Places[0] = sourceOfPtxLine(Ptx, Error.Places[0].Line);
        Error.Places[0].File = Resolve(Error.Places[0].File);
      }
      if (Error.Places.empty())
        FailedLate.insert(Index);
      if (IsError(Error) && (Error.Places.empty() || !P.has(Error.Places[0].File)))
        FailedOutside.insert(Index);
      addIncluders(Error, Log.Includers);
    }
    if (!Stored.Result.Failure.empty() && !Ended.TimedOut)
      FailedOutside.insert(Index);
    if (Stored.Result.Failure.empty())
      Stored.Result.Errors = std::move(Log.Errors);
    return Stored;
  }

  /// nvcc does not say how it came to a header.
  void addIncluders(Diagnostic &Error, const std::map<std::string, std::string> &Includers) const {
    std::set<std::string> Visited;
    for (auto Step = Includers.find(Error.Places.empty() ? "" : Error.Places[0].File);
         Step != Includers.end() && !Step->first.empty() && Visited.insert(Step->first).second;
         Step = Includers.find(Step->second)) {
      if (!P.Files.contains(Step->second))
        continue;
      const SourceFile &File = P.file(Step->second);
      for (const Inclusion &Line : File.includes())
        if (sys::path::filename(Line.Name) == sys::path::filename(Step->first))
          Error.Places.push_back({File.path(), File.lineOf(Line.Offset)});
    }
  }

  /// An nvcc that refuses its host compiler fails on every file, through no fault of theirs.
  Error probe() {
    BuiltUnit Empty{{.File = "/dev/null"}};
    const Stage &Staged = Stages.emplace_back(Files, Empty.Command, Files.scratch() + "/probe");
    if (errorToBool(Staged.make()))
      return Error::success();
    Expected<Ending> Ended = Running.run(jobFor(Empty, Staged, /*Fast=*/false));
    if (!Ended || Ended->Failure.empty())
      return Ended.takeError();
    CompilerLog Log = readCompilerLog(Ended->Output, [](StringRef Path) { return Path.str(); });
    if (Log.Breakdown.empty())
      With.NvccProblem = "nvcc cannot compile an empty file: " +
                         (Log.Errors.empty() ? "it " + Ended->Failure : Log.Errors[0].Message);
    return Error::success();
  }

  Compilers &With;
  const Program &P;
  Runner Running;
  Mirror Files;
  std::deque<Stage> Stages;
  /// After the front end; and in no file of the project.
  std::set<size_t> FailedLate, FailedOutside;
};

Compilers::Compilers(const Toolchain &Chain, RuleOptions Chosen, WorkerLimits Allowed,
                     bool UseCache)
    : Tools(Chain), Options(std::move(Chosen)), Limits(Allowed),
      Store(UseCache ? Cache::usualFolder() : "", Tools.identity()) {
  if (Tools.toolkit().empty())
    return;
  Toolkit = versionOf(Tools.toolkit());
  // conda's nvcc is above the folder of its platform, and finds its parts only from there.
  std::string Top = Tools.toolkit();
  if (sys::path::filename(sys::path::parent_path(Top)) == "targets")
    Top = pathFrom(Top, "../..");
  noteConsulted(Top + "/bin/nvcc");
  if (sys::fs::can_execute(Top + "/bin/nvcc"))
    Nvcc = Top + "/bin/nvcc";
}

std::string Compilers::nvccName() const { return "nvcc " + Toolkit.getAsString(); }

std::string Compilers::whyUnusable(Language Lang) const {
  const Version &Target = Options.Versions.Target;
  if (Tools.toolkit().empty())
    return "no CUDA Toolkit was used";
  if (Toolkit.getMajor() != Target.getMajor() || (Target.getMinor() && Toolkit != Target))
    return formatv("the toolkit is CUDA {0}, and the target is {1}; --cuda-path names another",
                   Toolkit, Target);
  if (Lang == Language::Cuda)
    return Nvcc.empty() ? "the toolkit has no nvcc" : NvccProblem;
  return hostCompiler(Lang).empty() ? "gcc or g++ is not installed" : "";
}

std::string Compilers::architectureFor(const BuiltUnit &Unit) const {
  unsigned Oldest = oldestArchitecture(Toolkit) / 10;
  for (const std::string &Next : Unit.Options.Architectures)
    if (architectureNumber(Next) >= Oldest)
      return Next;
  if (!Options.Architectures.empty())
    return Options.Architectures.front();
  // The default of nvcc 11 and 12 is later than their oldest.
  return utostr(Toolkit.getMajor() == 11 || Toolkit.getMajor() == 12 ? 52 : Oldest);
}

std::string Compilers::keyOf(const Program &P, const Request &Wanted) const {
  const BuiltUnit &Unit = *Wanted.Unit;
  const UnitCommand &Command = Unit.Command;
  std::string Key = bytesOf(std::string("compilation"), P.WorkingDir, Command.File, Command.Lang,
                            Command.Relocatable, Command.Flags.Defines, Command.Flags.IncludeDirs,
                            Command.Flags.ForcedIncludes, Command.FoundDirs, Unit.Options,
                            architectureFor(Unit), Wanted.Index->MissingHeaders);
  for (const std::string &File : make_first_range(Wanted.Index->Files))
    Key += bytesOf(File, P.has(File) ? P.file(File).digest() : 0);
  for (StringRef Name : {"PATH", "CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "NVCC_CCBIN",
                         "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"})
    Key += bytesOf(sys::Process::GetEnv(Name).value_or(""));
  return Key;
}

Expected<std::vector<Compilation>> Compilers::compile(const Program &P,
                                                      ArrayRef<Request> Requests) {
  std::vector<Compilation> Results(Requests.size());
  std::vector<const BuiltUnit *> Pending;
  std::vector<size_t> Slots;
  FileView View(P);
  for (auto [Index, Next] : enumerate(Requests)) {
    if (auto Past = Store.load<StoredCompilation>(keyOf(P, Next));
        Past && View.confirms(Past->Read)) {
      Results[Index] = std::move(Past->Result);
      continue;
    }
    Pending.push_back(Next.Unit);
    Slots.push_back(Index);
  }
  if (Pending.empty())
    return Results;
  if (Pending.size() >= WorthALine && !errs().is_displayed())
    errs() << "compiling " << Pending.size() << " files\n";
  Expected<std::vector<StoredCompilation>> Done = Batch(*this, P).run(Pending);
  if (!Done)
    return Done.takeError();
  for (auto [Index, Stored] : zip_equal(Slots, *Done)) {
    Results[Index] = Stored.Result;
    Stored.Read[Nvcc] = 0;
    for (auto &[Path, Stamp] : Stored.Read)
      Stamp = View.look(Path).Stamp;
    // Only Clang tells where it has looked for a header.
    if (!NvccProblem.empty() || any_of(Stored.Result.Errors, [&](const Diagnostic &Next) {
          return !Next.missingHeader().empty() &&
                 !Requests[Index].Index->MissingHeaders.contains(std::string(Next.missingHeader()));
        }))
      noteUnrepeatable();
    if (Stored.Result.Failure.empty() && NvccProblem.empty() &&
        all_of(Stored.Result.Errors,
               [](const Diagnostic &Next) { return Next.missingHeader().empty(); }))
      Store.putPacked(keyOf(P, Requests[Index]), bytesOf(Stored));
  }
  return Results;
}

} // namespace cuda_migrate
