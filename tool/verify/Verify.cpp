#include "tool/verify/Verify.h"

#include "matchers/model/Failure.h"
#include "tool/machine/GpuArchitecture.h"
#include "tool/project/Database.h"
#include "tool/project/Tree.h"
#include "tool/report/Summary.h"
#include "tool/report/Text.h"
#include "tool/verify/Builder.h"
#include "tool/verify/OldSide.h"
#include "tool/verify/Run.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Sees that `nvcc` means the chosen toolkit's to every command, and returns its folder. No header
/// is read, so a script that stands for nvcc will do.
Expected<std::string> putNvccOnPath(const std::string &CudaPath) {
  std::string Named = CudaPath.empty() ? sys::Process::GetEnv("CUDA_PATH").value_or("") : CudaPath;
  if (Named == "none")
    return failure("verify needs nvcc, and the CUDA Toolkit is set to 'none'");
  ErrorOr<std::string> Nvcc = Named.empty() ? sys::findProgramByName("nvcc")
                                            : sys::findProgramByName("nvcc", {Named + "/bin"});
  bool IsOnPath = Nvcc && Named.empty();
  if (!Nvcc && Named.empty())
    Nvcc = sys::findProgramByName("nvcc", {"/usr/local/cuda/bin", "/opt/cuda/bin"});
  SmallString<128> Dir;
  if (!Nvcc || sys::fs::real_path(sys::path::parent_path(*Nvcc), Dir))
    return failure("verify needs nvcc, which is not {0}; name a CUDA Toolkit with --cuda-path",
                   Named.empty() ? "on PATH" : "in " + Named + "/bin");
  if (!IsOnPath)
    setenv("PATH", (Dir + ":" + sys::Process::GetEnv("PATH").value_or("")).str().c_str(), 1);
  return std::string(Dir);
}

Expected<std::vector<UnitCommand>> unitsIn(const Options &Given, const Program &P,
                                           const Scope &Wanted, const std::string &NvccDir) {
  UnitSettings Settings{.Extra = Given.Extra,
                        .Relocatable = Given.Relocatable,
                        .SystemDirs = {pathFrom(NvccDir, "../include"),
                                       pathFrom(NvccDir, "../include/cccl"), "/usr/include"}};
  if (Error Unread = readDatabase(Wanted, Given.DatabaseDir).moveInto(Settings.Database))
    return Unread;
  std::vector<UnitCommand> Units;
  UnitCatalog Catalog(P, Settings);
  for (const PlannedUnit &Unit : Catalog.units())
    if (Wanted.covers(Unit.Command.File))
      Units.push_back(Unit.Command);
  return Units;
}

/// Names the CUDA units that the builds seem to have passed over. True if that is all of them.
bool noteUnbuilt(const Program &P, const Copy &Work, ArrayRef<BuildSystem> Systems,
                 ArrayRef<UnitCommand> Units) {
  std::set<std::string> Sources;
  for (const UnitCommand &Unit : Units)
    if (Unit.Lang == Language::Cuda &&
        any_of(Systems, [&](const BuildSystem &Own) { return isWithin(Unit.File, Own.Dir); }))
      Sources.insert(Unit.File);
  std::vector<std::string> Unbuilt = Work.withoutCode({Sources.begin(), Sources.end()});
  if (Unbuilt.empty())
    return false;
  errs() << "note: the build did not compile " << printable(P.displayPath(Unbuilt[0]))
         << (Unbuilt.size() > 1 ? " and " + counted(Unbuilt.size() - 1, "other CUDA file") : "")
         << "; use --build to name another command\n";
  return Unbuilt.size() == Sources.size();
}

/// What is built, whichever the toolkit.
struct Subject {
  const Options &Given;
  const Program &P;
  std::string Dir;
  std::vector<UnitCommand> Units;
};

Error build(const Subject &What, const std::string &Command, const Copy &Work, Builder &Building) {
  auto [Given, P, Dir, Units] = What;
  if (!Command.empty())
    return Building.build({Dir, {{"sh", "-c", Command}}}, Units);
  std::vector<BuildSystem> Systems = findBuildSystems(P, Dir, Given.Jobs, Given.Verify.MakeJobs);
  if (Systems.empty() && Units.empty())
    return failure(
        "{0}: there is no build file and nothing to compile; give a command with --build",
        P.displayPath(Dir));
  for (const BuildSystem &System : Systems)
    if (Error Stuck = Building.build(System, Units))
      return Stuck;

  // Many builds leave CUDA out unless they are asked for it, and would then prove nothing.
  bool LeftCudaOut =
      !Systems.empty() && !Building.failed() &&
      any_of(Units, [](const UnitCommand &Unit) { return Unit.Lang == Language::Cuda; }) &&
      !Work.hasNewDeviceCode();
  if (LeftCudaOut)
    errs() << "note: the build generated no GPU code; use --build to name a command that does\n";
  else if (!Systems.empty() && !Building.failed())
    LeftCudaOut = noteUnbuilt(P, Work, Systems, Units) && !isWithin(Systems[0].Dir, Dir);
  std::erase_if(Units, [&](const UnitCommand &Unit) {
    return !(LeftCudaOut && Unit.Lang == Language::Cuda) &&
           any_of(Systems, [&](const BuildSystem &Own) { return isWithin(Unit.File, Own.Dir); });
  });
  return Building.compile(Units, /*Links=*/Systems.empty() && !Given.Verify.Run.empty());
}

/// Gives the site the sources from before the fix and the old toolkit, and builds it.
Error buildOld(Subject What, BuildSite &Old, const OldTexts &Texts, const std::string &Top,
               Release Toolkit) {
  const Options &Given = What.Given;
  if (Error Stuck = Old.make())
    return Stuck;
  for (const auto &[Path, Text] : Texts) {
    if (Error Stuck = Old.Files.replace(Path, Text))
      return Stuck;
    if (!Text)
      std::erase_if(What.Units, [&](const UnitCommand &Unit) { return Unit.File == Path; });
  }
  Old.useToolkit(Top);
  if (Error Stuck = Old.requireRelease(Toolkit))
    return Stuck;
  // Without any, nvcc's default has PTX, which runs on a later GPU too.
  std::vector<std::string> Architectures = Given.ForRules.Architectures;
  std::erase_if(Architectures,
                [&](StringRef Code) { return !GpuArchitecture::parse(Code)->isIn(Toolkit); });
  errs() << "the old code, with " << nameOf(Toolkit) << ":\n";
  Builder Building(Given, What.P, Old, Architectures);
  if (Error Stuck = build(What, Given.Verify.OldBuild, Old.Files, Building))
    return Stuck;
  if (Building.failed())
    return failure(
        "nothing was compared: the old code does not build with {0}. Name a toolkit that "
        "built it, or give --old-build a command that does",
        nameOf(Toolkit));
  return Error::success();
}

Error prepareComparison(const Subject &What, BuildSite &New, const std::string &NvccDir,
                        BuildSite &Old, const OldTexts &Texts) {
  SmallString<128> Real;
  const std::string &Named = What.Given.Verify.CompareWith;
  if (sys::fs::real_path(Named, Real) || !sys::fs::can_execute(Real + "/bin/nvcc"))
    return failure(
        "--compare-with {0}: there is no bin/nvcc; name the old CUDA Toolkit's top folder", Named);
  std::string Top(Real);
  Release OldToolkit = 0, NewToolkit = 0;
  if (Error Stuck = releaseOf(New, Top + "/bin/nvcc").moveInto(OldToolkit))
    return Stuck;
  if (Error Stuck = releaseOf(New, NvccDir + "/nvcc").moveInto(NewToolkit))
    return Stuck;
  if (Error Stuck = checkGpus(OldToolkit))
    return Stuck;
  if (Error Stuck = buildOld(What, Old, Texts, Top, OldToolkit))
    return Stuck;
  errs() << "the new code, with " << nameOf(NewToolkit) << ":\n";
  return New.requireRelease(NewToolkit);
}

} // namespace

Expected<ExitStatus> verify(const Options &Given) {
  if (Given.Operands.size() > 1)
    return failure("verify takes one path at most: the folder to build");
  std::optional<std::string> ExpectedOutput;
  if (!Given.Verify.Expect.empty())
    if (Error Unread = readBytes(Given.Verify.Expect).moveInto(ExpectedOutput))
      return createFileError(Given.Verify.Expect, std::move(Unread));
  Scope Wanted;
  Omissions Skipped;
  Program P;
  std::string NvccDir;
  std::vector<UnitCommand> Units;
  if (Error Stuck = Scope::create(Given.Operands, Given.Excluded).moveInto(Wanted))
    return Stuck;
  if (Error Stuck = putNvccOnPath(Given.CudaPath).moveInto(NvccDir))
    return Stuck;
  if (Error Stuck = loadTree(Wanted, Skipped).moveInto(P))
    return Stuck;
  if (!Skipped.Errors.empty() && Given.Verify.Build.empty())
    return failure("{0}", *Skipped.Errors.begin());
  if (Error Stuck = unitsIn(Given, P, Wanted, NvccDir).moveInto(Units))
    return Stuck;
  std::string Dir = Wanted.Paths[0];
  if (!sys::fs::is_directory(Dir))
    Dir = sys::path::parent_path(Dir).str();

  bool Compares = !Given.Verify.CompareWith.empty();
  OldTexts Texts;
  if (Compares)
    if (Error Stuck = readOldTexts(Wanted, P).moveInto(Texts))
      return Stuck;

  Runner Running;
  BuildSite New(Given, P, Wanted, Running), Old(Given, P, Wanted, Running);
  Subject What{Given, P, Dir, std::move(Units)};
  if (Error Stuck = New.make())
    return Stuck;
  if (Compares)
    if (Error Stuck = prepareComparison(What, New, NvccDir, Old, Texts))
      return Stuck;
  Builder Building(Given, P, New, Given.ForRules.Architectures);
  if (Error Stuck = build(What, Given.Verify.Build, New.Files, Building))
    return Stuck;
  if (Building.failed()) {
    errs() << "the build failed" << (Given.Verify.Run.empty() ? "" : ", so nothing was run")
           << (Given.Verbose ? "" : "; --verbose prints its whole output") << '\n';
    return Attention;
  }
  errs() << "the build succeeded\n";
  if (Given.Verify.Run.empty())
    return Clean;
  return runOnGpu(Given, New, Compares ? &Old : nullptr, Dir, ExpectedOutput);
}

} // namespace cuda_migrate
