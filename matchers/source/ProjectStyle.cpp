#include "matchers/source/ProjectStyle.h"

#include "matchers/model/Failure.h"
#include "matchers/source/Disk.h"

#include "llvm/Support/Path.h"

using namespace llvm;
namespace format = clang::format;

namespace cuda_migrate {

Expected<format::FormatStyle> projectStyleFor(const std::string &Path) {
  constexpr int64_t MaxWidth = 100;
  constexpr unsigned MaxColumns = 1000;
  for (StringRef Dir = Path; !(Dir = sys::path::parent_path(Dir)).empty();)
    for (StringRef Name : {"/.clang-format", "/_clang-format"})
      noteConsulted(Dir + Name);
  // Without a handler, libFormat prints the wrong line as it is.
  Expected<format::FormatStyle> Style =
      format::getStyle("file", Path + ".cpp", "none", "", nullptr, /*AllowUnknownOptions=*/true,
                       [](const SMDiagnostic &, void *) {});
  if (!Style)
    return Style;
  const std::pair<StringRef, int64_t> Widths[] = {
      {"IndentWidth", Style->IndentWidth},
      {"TabWidth", Style->TabWidth},
      {"ContinuationIndentWidth", Style->ContinuationIndentWidth},
      {"ConstructorInitializerIndentWidth", Style->ConstructorInitializerIndentWidth},
      {"BracedInitializerIndentWidth", Style->BracedInitializerIndentWidth},
      {"ObjCBlockIndentWidth", Style->ObjCBlockIndentWidth},
      {"PPIndentWidth", Style->PPIndentWidth},
      {"AccessModifierOffset", Style->AccessModifierOffset},
      {"SpacesBeforeTrailingComments", Style->SpacesBeforeTrailingComments},
      {"SpacesInLineCommentPrefix", Style->SpacesInLineCommentPrefix.Minimum}};
  for (auto [Name, Width] : Widths)
    if (std::abs(Width) > MaxWidth)
      return failure("its {0} is {1}, and the limit is {2}", Name, Width, MaxWidth);
  // A huge limit is a way to say none, but a macro's backslashes would be moved out to it.
  Style->ColumnLimit = std::min(Style->ColumnLimit, MaxColumns);
  return Style;
}

} // namespace cuda_migrate
