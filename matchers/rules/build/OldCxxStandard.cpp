#include "matchers/model/Failure.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// The files that include the toolkit's Thrust or CUB. A project's own copy keeps its old needs.
std::vector<StringRef> usersOfThrust(const Program &P) {
  std::vector<StringRef> Folders = {"thrust/", "cub/"}, Users;
  for (StringRef Path : make_first_range(P.Files))
    if (Path.ends_with("/thrust/version.h") || Path.ends_with("/cub/cub.cuh"))
      erase(Folders, Path.ends_with(".h") ? "thrust/" : "cub/");
  for (const auto &[Path, File] : P.Files)
    if (any_of(File->includes(), [&](const Inclusion &Header) {
          return any_of(Folders, [&](StringRef Folder) { return Header.Name.starts_with(Folder); });
        }))
      Users.emplace_back(Path);
  return Users;
}

/// The `11` of `-std=c++11`, and of CMake's setting for CUDA.
StringRef oldStandardAt(const Statement &In, size_t Index) {
  StringRef Value = In.Words[Index].Text;
  if (std::optional<WrittenOption> Option = optionAt(In, Index, {"-std", "--std"}))
    Value = Option->Value.split("++").second;
  else if (In.Name != "CMAKE_CUDA_STANDARD")
    return "";
  return is_contained({"98", "03", "0x", "11", "1y", "14"}, Value) ? Value : "";
}

void plan(Planner &Plan) {
  BuildChecker Text(Plan);
  const Program &P = Plan.program();
  Statements All = Text.inFilesWith({"-std", "CUDA_STANDARD"});
  std::vector<StringRef> Users = All.empty() ? std::vector<StringRef>() : usersOfThrust(P);
  for (const Statement *Next : All)
    for (size_t Index = 0; Index < Next->Words.size() && Next->What != Statement::Test; ++Index) {
      StringRef Standard = oldStandardAt(*Next, Index);
      if (Standard.empty())
        continue;
      // FindCUDA hands the host's standard on to nvcc.
      bool ForNvcc = Next->Language == BuildFileKind::CMake || Text.reachesNvcc(*Next);
      if (none_of(Users, [&](StringRef User) {
            return isWithin(User, folderServedBy(P, *Next)) &&
                   (ForNvcc || languageOf(User) == Language::Cxx);
          }))
        continue;
      Text.report(*Next, Next->Words[Index].Text, "Thrust and CUB need C++17",
                  Text.versions().first() < 11000
                      ? failure("nvcc has C++17 only since CUDA 11")
                      : Expected<Fix>(replacement(*Next, Standard, "17")));
    }
}

const RuleRegistration OldCxxStandardRule({
    .Name = "old-cxx-standard",
    .Summary = "the build asks for a C++ standard that Thrust and CUB no longer take",
    .Needed = from<13000>,
    .Plan = plan,
    .Symptoms =
        {{.Pattern =
              "(Thrust|CUB|libcu[+][+]) requires at least C[+][+]|is not defined for option 'std'",
          .Cause = "The build asks for a C++ standard that the toolkit no longer takes."}},
});

} // namespace
} // namespace cuda_migrate
