#include "matchers/model/Failure.h"
#include "matchers/project/Commands.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Guards.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"
#include "matchers/source/Edits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Each library of the SDK, and the start of the name of its main source.
constexpr std::pair<StringRef, StringRef> SdkLibraries[] = {{"cutil", "cutil."},
                                                            {"shrutil", "shrutils."},
                                                            {"paramgl", "paramgl."},
                                                            {"rendercheckgl", "rendercheck_gl."}};

/// The toolkit's own, with what shows that the code still uses one.
struct ToolkitLibrary {
  StringRef Name;
  Release Removed;
  StringRef Sign, Advice;
};

constexpr ToolkitLibrary ToolkitLibraries[] = {
    {"cublas_device", 10000},
    {"nvcuvenc", 7000, "NVEncoderAPI.h", "NVENC, of the Video Codec SDK"},
    {"nvgraph", 11000, "nvgraph.h", "cuGraph"},
    {"nppicom", 11000, "_JPEG", "nvJPEG"}};

/// NPP's one library became these.
constexpr StringRef PartsOfNpp = "-lnppial -lnppicc -lnppidei -lnppif -lnppig -lnppim -lnppist "
                                 "-lnppisu -lnppitc -lnppc";

bool listsLibraries(const Statement &In) {
  return In.Name.ends_with("link_libraries") ||
         (In.Language == BuildFileKind::CMake && In.What == Statement::Assignment &&
          StringRef(In.Name).contains_insensitive("lib"));
}

/// The `x` of `-lx`, `DIR/libx.a` and `x.lib`, and in CMake of `x`.
StringRef libraryIn(const Statement &In, StringRef Word) {
  if (Word.consume_front("-l"))
    return Word;
  StringRef Name = Word.substr(Word.find_last_of("/\\") + 1);
  if (Name.consume_back(".lib") ||
      ((Name.consume_back(".a") || Name.consume_back(".so")) && Name.consume_front("lib")))
    return Name;
  return listsLibraries(In) ? Word : "";
}

/// `-l cutil`, given to a compiler or kept for one, unlike `ls -l cutil`.
bool followsOption(const Statement &In, size_t Index) {
  if (!Index || In.Words[Index - 1].Text != "-l" ||
      (Index > 1 && In.Words[Index - 2].Text == "-Xlinker"))
    return false;
  StringRef First = In.Words[0].Text;
  return In.What == Statement::Assignment
             ? First.starts_with("-")
             : hasWord(In, {"-o"}) && (First.contains('$') || namesCompiler(First.ltrim("@-")));
}

/// Whether it is the stem with the SDK's endings: `cutil_x86_64D`, `cutil32`, `cutil_$(ARCH)`.
bool isVariantOf(StringRef Library, StringRef Stem) {
  if (!Library.consume_front_insensitive(Stem))
    return false;
  for (StringRef Ending : {"_", "x86_64", "i386", "i686", "32", "64", "D"})
    Library.consume_front(Ending);
  return Library.empty() || Library.starts_with("$");
}

class LibraryPlanner {
public:
  explicit LibraryPlanner(Planner &Plan) : Text(Plan), P(Plan.program()) {}

  void run() {
    std::vector<StringRef> Spellings = {"cutil",      "shrutil",       "shrUtils",
                                        "paramgl",    "rendercheckgl", "GLEW",
                                        "nvToolsExt", "CUDA_CUT_",     "-lnpp"};
    append_range(Spellings, map_range(ToolkitLibraries, std::mem_fn(&ToolkitLibrary::Name)));
    for (const Statement *Next : Text.inFilesWith(Spellings))
      if (isVainSearch(*Next))
        Unfound.insert("${" + Next->Words[0].Text.str() + "}");
    if (isGone("cutil"))
      Unfound.insert_range(std::array{"${CUDA_CUT_LIBRARY}", "${CUDA_CUT_LIBRARIES}"});
    if (isGone("nvToolsExt"))
      Unfound.insert("${CUDA_nvToolsExt_LIBRARY}");
    append_range(Spellings, Unfound.keys());
    for (const Statement *Next : Text.inFilesWith(Spellings))
      if ((Next->What == Statement::Assignment || Next->What == Statement::Command) &&
          !Next->File->path().ends_with("/FindCUDA.cmake"))
        check(*Next);
  }

private:
  bool hasFile(StringRef Start, bool MustBeSource) {
    auto [Entry, IsNew] = Found.try_emplace(Start);
    if (IsNew)
      Entry->second = any_of(make_first_range(P.Files), [&](StringRef Path) {
        return sys::path::filename(Path).starts_with_insensitive(Start) &&
               (!MustBeSource || languageOf(Path));
      });
    return Entry->second;
  }

  /// Also as CMake's imported target, and as a static library.
  const ToolkitLibrary *removedFromToolkit(StringRef Library) {
    Library.consume_front("CUDA::");
    Library.consume_back("_static");
    const auto *Row = std::ranges::find(ToolkitLibraries, Library, &ToolkitLibrary::Name);
    if (Row == std::end(ToolkitLibraries) || Text.versions().last() < Row->Removed ||
        hasFile(Row->Name, /*MustBeSource=*/true) || isOwnTarget(Library))
      return nullptr;
    return Row;
  }

  /// Null if the code has no use for the library.
  const SourceFile *userOf(const ToolkitLibrary &Library) const {
    for (const auto &File : make_second_range(P.Files)) {
      bool Includes = any_of(File->includes(),
                             [&](const Inclusion &Line) { return Line.Name == Library.Sign; });
      // NPP's header also has the functions that stay.
      if (Includes ||
          (Library.Name == "nppicom" && any_of(File->tokens(), [&](const RawToken &Token) {
             return Token.Text.starts_with("nppi") && Token.Text.contains(Library.Sign) &&
                    !Token.Text.contains("YCbCr");
           })))
        return File.get();
    }
    return nullptr;
  }

  bool isGone(StringRef Library) {
    if (const ToolkitLibrary *Removed = removedFromToolkit(Library))
      return !userOf(*Removed);
    if (Library == "nvToolsExt" || Library == "nvToolsExt64_1")
      return Text.versions().last() >= 12090;
    return any_of(SdkLibraries, [&](const auto &Row) {
      return isVariantOf(Library, Row.first) && !hasFile(Row.second, /*MustBeSource=*/true) &&
             !isOwnTarget(Library);
    });
  }

  /// `-l$(NAME)`, where each value is such a library.
  bool holdsGone(const Statement &In, StringRef Library) {
    Statements Values = Text.assignmentsTo(variableIn({Library}), In);
    return !Values.empty() && all_of(Values, [&](const Statement *Next) {
      return Next->Words.size() == 1 && isGone(Next->Words[0].Text);
    });
  }

  /// CMake stops if a target uses the result.
  bool isVainSearch(const Statement &In) {
    return In.Name.starts_with("find_") && In.Words.size() > 1 &&
           any_of(drop_begin(In.Words), [&](const WrittenWord &Word) {
             if (In.Name == "find_library")
               return isGone(Word.Text);
             return In.Name == "find_path" && Word.Text.starts_with("cutil") &&
                    Word.Text.ends_with(".h") && !hasFile(Word.Text, /*MustBeSource=*/false);
           });
  }

  bool isOwnTarget(StringRef Library) {
    return any_of(Text.inFilesWith(Library), [&](const Statement *Next) {
      return (Next->Name.ends_with("add_library") && !Next->Words.empty() &&
              Next->Words[0].Text == Library) ||
             (Next->What == Statement::Prerequisites &&
              Next->Name.ends_with("lib" + Library.str() + ".a"));
    });
  }

  /// The SDK's GLEW has the processor in its name, or lies in the SDK's `common/lib`.
  bool isSdksGlew(const Statement &In, StringRef Word, StringRef Library) {
    if (!isVariantOf(Library, "GLEW") || !Library.starts_with("GLEW") || isForOtherSystem(In) ||
        In.Language == BuildFileKind::VisualStudio)
      return false;
    if (Word.contains('/'))
      return Word.contains("/lib/linux") && !hasFile("glew.h", /*MustBeSource=*/false);
    return (Library.starts_with("GLEW_") || mentions(Text.sourcesOf(Library, In), "x86_64")) &&
           (!hasFile("glew.h", /*MustBeSource=*/false) || In.Whole.contains_insensitive("sdk"));
  }

  void check(const Statement &In) {
    std::vector<std::pair<StringRef, std::string>> Faults;
    std::set<size_t> Gone;
    Fix Change;
    for (auto [Index, Word] : enumerate(In.Words)) {
      bool IsFolder = In.Name.ends_with("include_directories") && Unfound.contains(Word.Text);
      StringRef Library =
          IsFolder || followsOption(In, Index) ? Word.Text : libraryIn(In, Word.Text);
      if (!Word.isPlain() || Library.empty() || (Index == 0 && In.Name == "target_link_libraries"))
        continue;
      const ToolkitLibrary *Removed = removedFromToolkit(Library);
      std::string Removal =
          Removed ? Removed->Name.str() + " was removed in " + nameOf(Removed->Removed) : "";
      if (const SourceFile *User = Removed ? userOf(*Removed) : nullptr;
          User && isLinked(In, Index)) {
        Text.report(In, Word.Text, Removal,
                    failure("{0} uses it; change that to {1}", P.displayPath(User->path()),
                            Removed->Advice));
      } else if (isSdksGlew(In, Word.Text, Library)) {
        Faults.emplace_back(Word.Text, "the SDK's copy of GLEW is gone");
        replace(In, Word.Text, Word.Text == Library ? "GLEW" : "-lGLEW", Change);
      } else if (is_contained({"-lnpp", "-lnppi"}, Word.Text) && Text.versions().first() >= 9000) {
        Faults.emplace_back(Word.Text, "NPP is now several libraries");
        replaceByWords(In, Word, (Library == "npp" ? "-lnpps " : "") + PartsOfNpp.str(), Change);
      } else if (Library == "CUDA::nvToolsExt" && isGone("nvToolsExt")) {
        Faults.emplace_back(Word.Text, "NVTX no longer has a library");
        replace(In, Word.Text, "CUDA::nvtx3", Change);
      } else if ((isGone(Library) || Unfound.contains(Library) ||
                  (Word.Text.starts_with("-l$") && holdsGone(In, Library))) &&
                 (IsFolder || isLinked(In, Index))) {
        bool IsNvtx = Library.contains_insensitive("nvToolsExt");
        if (!Removed)
          Removal = IsNvtx ? "NVTX no longer has a library" : "this library of the old SDK is gone";
        Faults.emplace_back(Word.Text, Removal);
        Gone.insert(Index);
        if (Index && is_contained({"debug", "optimized", "general", "-Xlinker", "-l"},
                                  In.Words[Index - 1].Text))
          Gone.insert(Index - 1);
      }
    }
    if (Faults.empty())
      return;
    if (In.Language == BuildFileKind::CMake && In.What == Statement::Command &&
        Gone.size() + In.Name.starts_with("target_") == In.Words.size())
      return Text.report(In, Faults, Fix{{removal(*In.File, In.span(In.Whole))}});
    Error Stuck = removeWords(In, Gone, Change);
    Text.report(In, Faults, Stuck ? Expected<Fix>(std::move(Stuck)) : Change);
  }

  /// A file's name may also be given to `cp` or `ar`.
  static bool isLinked(const Statement &In, size_t Index) {
    return In.What == Statement::Assignment || In.Words[Index].Text.starts_with("-l") ||
           listsLibraries(In) || hasWord(In, {"-o"});
  }

  BuildChecker Text;
  const Program &P;
  /// CMake's references to libraries that it will not find.
  StringSet<> Unfound;
  StringMap<bool> Found;
};

const RuleRegistration RemovedLibraryRule({
    .Name = "removed-library",
    .Summary = "the build links a library that was removed, such as the SDK's cutil",
    .Needed = from<5000>,
    .Plan = [](Planner &Plan) { LibraryPlanner(Plan).run(); },
    .Symptoms = {{.Pattern =
                      "cannot find "
                      "-l(cutil|shrutil|GLEW_|paramgl|rendercheck|nvToolsExt|npp[i:]|cublas_device|"
                      "nvgraph|nvcuvenc)",
                  .Cause = "This library came with an old toolkit or its SDK."},
                 {.Pattern = "cannot find -l(cudpp|tlshook)",
                  .Cause = "This library came with an old toolkit or its SDK, and the toolkit has "
                           "no replacement for it.",
                  .Command = Symptom::Manual}},
});

} // namespace
} // namespace cuda_migrate
