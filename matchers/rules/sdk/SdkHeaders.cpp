#include "matchers/rules/sdk/SdkHeaders.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr char Opening[] = {
#embed "helpers/opening.h" suffix(, '\n', 0)
};

/// Each may use those before it. What precedes a file's first part lets it compile by itself.
constexpr char Families[] = {
#embed "helpers/common.h" suffix(, '\n', '\f', )
#embed "helpers/options.h" suffix(, '\n', '\f', )
#embed "helpers/devices.h" suffix(, '\n', '\f', )
#embed "helpers/comparisons.h" suffix(, '\n', '\f', )
#embed "helpers/files.h" suffix(, '\n', '\f', )
#embed "helpers/small_macros.h" suffix(, '\f', )
#embed "helpers/inline_checks.h" suffix(, '\f', )
#embed "helpers/checks.h" suffix(, '\f', )
#embed "helpers/graphics.h" suffix(, '\n', '\f', )
#embed "helpers/library.h" suffix(, '\f', )
#embed "helpers/threads.h" suffix(, '\n', '\f', )
#embed "helpers/shared_utilities.h" suffix(, '\f', )
#embed "helpers/samples.h" suffix(, '\f', )
#embed "helpers/sample_timers.h" suffix(, '\n', '\f', )
#embed "helpers/sample_files.h" suffix(, 0)
};

/// For each of those files.
constexpr SdkGeneration Generations[] = {
    SdkGeneration::Any,     SdkGeneration::Any,     SdkGeneration::Any,    SdkGeneration::Any,
    SdkGeneration::Any,     SdkGeneration::Any,     SdkGeneration::Cutil,  SdkGeneration::Cutil,
    SdkGeneration::Any,     SdkGeneration::Cutil,   SdkGeneration::Any,    SdkGeneration::Cutil,
    SdkGeneration::Samples, SdkGeneration::Samples, SdkGeneration::Samples};

constexpr char Math[] = {
#embed "helpers/vector_math.h" suffix(, 0)
};

constexpr StringRef Prefixes[] = {
    "cut", "cutil", "shr", "sdk", "CUT_", "_Convert", "findCuda", "findIntegrated", "getCmdLine"};

} // namespace

StringRef fileNameOf(StringRef Path) {
  return sys::path::filename(Path, sys::path::Style::windows);
}

bool looksLikeHelper(StringRef Name) {
  return any_of(Prefixes, [&](StringRef Prefix) {
    return Name.starts_with(Prefix) && Name.size() > Prefix.size() && isUpper(Name[Prefix.size()]);
  });
}

SdkHeader sdkHeaderKind(StringRef Name) {
  Name = fileNameOf(Name);
  if (Name == "cutil_math.h" || Name == "helper_math.h")
    return SdkHeader::Math;
  if (is_contained({"cutil.h", "cutil_inline.h", "cutil_inline_runtime.h", "cutil_inline_drvapi.h",
                    "cutil_inline_bankchecker.h", "cutil_gl_inline.h", "cutil_gl_error.h",
                    "multithreading.h", "shrUtils.h", "shrQATest.h", "sdkHelper.h", "helper_cuda.h",
                    "helper_cuda_gl.h", "helper_cuda_drvapi.h", "helper_functions.h",
                    "helper_string.h", "helper_timer.h", "helper_image.h"},
                   Name))
    return SdkHeader::Helpers;
  return is_contained({"rendercheck_gl.h", "rendercheckGL.h", "paramgl.h", "helper_gl.h",
                       "helper_cusolver.h", "nvMath.h", "nvVector.h", "nvMatrix.h",
                       "nvQuaternion.h", "cudpp.h"},
                      Name)
             ? SdkHeader::Unsupported
             : SdkHeader::None;
}

SdkGeneration generationOfHeader(StringRef Name) {
  Name = fileNameOf(Name);
  if (Name.starts_with("helper_") || Name == "sdkHelper.h")
    return SdkGeneration::Samples;
  return Name.starts_with("cutil") || Name.starts_with("shr") ? SdkGeneration::Cutil
                                                              : SdkGeneration::Any;
}

SdkGeneration generationOfHelper(StringRef Name) {
  SmallVector<StringRef> Files;
  StringRef(Families).split(Files, '\f');
  for (auto [File, Generation] : zip_equal(Files, Generations))
    for (StringRef Part : drop_begin(split(File, "//:"))) {
      auto [Names, Code] = Part.split('\n');
      // A part that is one `#include` line serves names of the toolkit's.
      bool IsInclude = Code.starts_with("#include") && !Code.trim().contains('\n');
      if (!IsInclude && is_contained(split(Names, ' '), Name))
        return Generation;
    }
  return SdkGeneration::Any;
}

std::string helperTemplate() {
  std::string Text = Opening;
  SmallVector<StringRef> Files;
  StringRef(Families).split(Files, '\f');
  for (StringRef File : Files)
    Text += File.substr(File.find("//:"));
  return Text + "//:\n\n// The end of the helpers.\n#endif\n";
}

StringRef mathTemplate() { return Math; }

} // namespace cuda_migrate
