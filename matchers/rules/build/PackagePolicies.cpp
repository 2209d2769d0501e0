#include "matchers/project/Commands.h"
#include "matchers/rules/build/CMakePolicies.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// CMake's own modules load these by name, and once got a project's copy.
constexpr StringRef LoadedModules[] = {"FindThreads",
                                       "FindBLAS",
                                       "FindZLIB",
                                       "FindX11",
                                       "FindOpenGL",
                                       "FindPkgConfig",
                                       "FindPackageMessage",
                                       "CheckIncludeFile",
                                       "CheckIncludeFiles",
                                       "CheckSymbolExists",
                                       "CheckLibraryExists",
                                       "CheckFunctionExists",
                                       "CheckCSourceCompiles",
                                       "CheckCXXSourceCompiles"};

bool hasModule(const CMakeProject &Project, const Twine &Name) {
  std::string Ending = ("/" + Name + ".cmake").str();
  return any_of(make_first_range(Project.P.OtherFiles),
                [&](StringRef Path) { return Path.ends_with(Ending); });
}

void reviewModules(PolicyReview &Review) {
  const CMakeProject &Project = Review.Project;
  auto Stock = find_if(Review.Governed, [&](const Statement *Call) {
    return Call->Keyword == "find_package" && !hasModule(Project, "Find" + argumentOf(*Call, 0));
  });
  if (Stock == Review.Governed.end() || !Project.Variables.contains("CMAKE_MODULE_PATH"))
    return;
  for (StringRef Name : LoadedModules)
    if (hasModule(Project, Name))
      Review.assume(17, **Stock, "CMake's modules do not need the project's own " + Name);
}

/// `/usr/lib/libz.so` was passed as `-lz`, for which the linker could choose another file.
void reviewSystemLibraries(PolicyReview &Review) {
  auto IsStatic = [](const WrittenWord &Word) {
    return Word.Text == "-static" || Word.Text.contains("-Bstatic") ||
           Word.Text.ends_with("SEARCH_START_STATIC") || Word.Text.ends_with("SEARCH_END_STATIC");
  };
  bool NamesOne = any_of(Review.Governed, [](const Statement *Call) {
    return any_of(Call->Words, [](const WrittenWord &Word) {
      return (Word.Text.starts_with("/usr/lib") || Word.Text.starts_with("/lib")) &&
             is_contained({".so", ".a"}, sys::path::extension(Word.Text));
    });
  });
  bool MayNameOne = NamesOne || Review.Project.calls({"find_library", "find_package"});
  for (const Statement *Call : Review.Governed)
    if ((MayNameOne && any_of(Call->Words, IsStatic)) ||
        (NamesOne && Call->Keyword == "link_directories"))
      return Review.assume(60, *Call, "the system's libraries may be linked by their paths");
}

void reviewLinkedName(PolicyReview &Review, const Statement &Call, StringRef Name) {
  const CMakeProject &Project = Review.Project;
  if (Name.contains("::") && !Name.contains('$') && !Project.Targets.contains(Name) &&
      !Project.calls({"find_package", "include", "pkg_check_modules"}) &&
      Review.turnsOn(28, Version(3, 0)))
    Review.assume(28, Call, "there is a target " + Name);
  if (!Name.starts_with("$<") || !Project.mentions("INTERFACE_INCLUDE_DIRECTORIES"))
    return;
  StringRef Inner = Name.rsplit(">:").second.rtrim('>');
  if (any_of(Project.Targets.lookup(Inner),
             [](const Statement *Maker) { return hasArgument(*Maker, {"IMPORTED"}); }) &&
      Review.turnsOn(27, Version(3, 0)))
    Review.assume(27, Call, "the include folders of " + Inner + " exist");
}

void reviewLink(PolicyReview &Review, const Statement &Call) {
  auto IsPadded = [](const Statement *In) {
    return any_of(In->Arguments,
                  [](StringRef Next) { return Next.starts_with("\" ") || Next.ends_with(" \""); });
  };
  bool HasPadding = IsPadded(&Call);
  for (const WrittenWord &Word : drop_begin(Call.Words)) {
    reviewLinkedName(Review, Call, Word.Text);
    // `set(LIBS "${LIBS} -lm")` starts with a space if LIBS was empty.
    for (const Statement *Setting : Review.Project.Variables.lookup(variableIn(Word)))
      HasPadding |= IsPadded(Setting) || Setting->Line.contains("} ");
  }
  if (HasPadding && Review.turnsOn(4, Version(2, 6)))
    Review.assume(4, Call, "no library's name starts or ends with a space");
}

/// An installed target may no longer refer to the project's folders, or to a relative one.
void reviewExportedFolders(PolicyReview &Review, const Statement &Call) {
  bool IsPublic = false;
  for (const WrittenWord &Word : Call.Words) {
    StringRef Dir = Word.Text;
    if (all_of(Dir, [](char Next) { return isUpper(Next) || Next == '_'; })) {
      IsPublic = Dir == "PUBLIC" || Dir == "INTERFACE" || Dir == "INTERFACE_INCLUDE_DIRECTORIES";
      continue;
    }
    bool IsOwn = Dir.contains("_SOURCE_DIR}") || Dir.contains("_BINARY_DIR}") ||
                 !StringRef("/$").contains(Dir[0]);
    if (!IsPublic || !IsOwn || Dir.contains("_INTERFACE:"))
      continue;
    if (Dir.contains("$<") && Review.turnsOn(41, Version(3, 0)))
      Review.assume(41, Call, "an installed target may refer to " + Dir);
    else if (Review.turnsOn(52, Version(3, 1)))
      Review.assume(52, Call, "an installed target may refer to " + Dir);
  }
}

} // namespace

void reviewPackages(PolicyReview &Review) {
  if (Review.turnsOn(17, Version(2, 8, 4)))
    reviewModules(Review);
  if (Review.turnsOn(60, Version(3, 3)))
    reviewSystemLibraries(Review);
  bool Exports = any_of(Review.Project.Calls, [](const Statement *Call) {
    return Call->Keyword == "install" && argumentOf(*Call, 0) == "EXPORT";
  });
  for (const Statement *Call : Review.Governed) {
    if (Call->Keyword == "target_link_libraries" && !Call->Words.empty())
      reviewLink(Review, *Call);
    if (Exports && (Call->Keyword == "target_include_directories" ||
                    hasArgument(*Call, {"INTERFACE_INCLUDE_DIRECTORIES"})))
      reviewExportedFolders(Review, *Call);
  }
}

} // namespace cuda_migrate
