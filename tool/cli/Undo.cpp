#include "matchers/model/Failure.h"
#include "tool/cli/Commands.h"
#include "tool/project/Printable.h"
#include "tool/project/Root.h"
#include "tool/report/Summary.h"
#include "tool/write/Journal.h"

#include "llvm/Support/FileSystem.h"

#include <filesystem>

using namespace llvm;

namespace cuda_migrate {

Expected<ExitStatus> undo(const Options &Given) {
  if (Given.Operands.size() > 1)
    return failure("undo takes one path at most: any in the project");
  Expected<Scope> Wanted = locateProject(Given.Operands);
  if (!Wanted)
    return Wanted.takeError();
  Expected<std::optional<Undone>> Result = undoLast(*Wanted);
  if (!Result)
    return Result.takeError();
  auto Shown = [&](const std::string &Path) {
    return printable(std::filesystem::path(Path).lexically_proximate(Wanted->WorkingDir).string());
  };
  const std::optional<Undone> &Last = *Result;
  if (!Last) {
    errs() << "nothing to undo in " << printable(Wanted->Paths[0]) << '\n';
    return Clean;
  }
  for (const auto &[Path, Copy] : Last->Kept)
    errs() << Shown(Path)
           << (sys::fs::exists(Path) ? " was edited after the fix and is kept"
                                     : " was deleted after the fix")
           << (Copy.empty() ? "" : "; its text from before the fix is in " + Shown(Copy)) << '\n';
  for (const std::string &Path : Last->StillNeeded)
    errs() << Shown(Path) << " came with the fix and is kept, since a kept file needs it\n";
  errs() << "restored " << counted(Last->Restored.size(), "file") << '\n';
  if (!Last->Replaced.empty())
    errs() << "the record was of version 1, which has no checksum; in case it was damaged, the "
              "texts that it replaced are in "
           << firstFew(to_vector(map_range(Last->Replaced, Shown))) << '\n';
  if (!Last->Kept.empty() && !Last->Restored.empty())
    errs() << "a kept file still holds its part of the fix, which may need what was just taken out "
              "of the others\n";
  return Last->Kept.empty() ? Clean : Attention;
}

} // namespace cuda_migrate
