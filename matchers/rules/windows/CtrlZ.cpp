#include "matchers/plan/Planner.h"
#include "matchers/project/Readers.h"
#include "matchers/source/EndOfFileMark.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

void checkCtrlZ(Planner &Plan, const SourceFile &File, StringRef CommentMark, StringRef Readers) {
  std::optional<size_t> At = endOfFileMarkIn(File.text());
  if (!At)
    return;
  // In a comment it does no harm.
  if (File.text().slice(File.lineStart(File.lineOf(*At)), *At).contains(CommentMark))
    return;
  Span Rest{File.path(), unsigned(*At), unsigned(File.text().size())};
  Plan.report({File.path(), Rest.Begin, Rest.Begin + 1},
              ("the file ends in Ctrl-Z, which " + Readers).str(), Fix{{{Rest, ""}}});
}

void planCtrlZ(Planner &Plan) {
  for (const auto &File : make_second_range(Plan.program().Files))
    checkCtrlZ(Plan, *File, "//", "gcc and nvcc reject");
  for (const auto &[Path, File] : Plan.program().OtherFiles)
    if (is_contained({BuildFileKind::Make, BuildFileKind::CMake}, buildFileKind(Path)))
      checkCtrlZ(Plan, *File, "#", "make and CMake read as text");
}

const RuleRegistration CtrlZRule({
    .Name = "ctrl-z",
    .Summary = "a file ends in Ctrl-Z, the DOS end-of-file mark",
    .Needed = from<0>,
    .Plan = planCtrlZ,
});

} // namespace
} // namespace cuda_migrate
