#include "matchers/model/Failure.h"
#include "matchers/project/Commands.h"
#include "matchers/project/CopyUses.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"
#include "matchers/source/Edits.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

StringRef titleOf(StringRef Library) { return Library == "cub" ? "CUB" : "Thrust"; }

/// CMake's command goes too if it is left without a folder.
Error removeFolders(const Statement &In, const std::set<size_t> &Gone, Fix &Change) {
  auto Stays = [&](const auto &Word) {
    return !Gone.contains(Word.index()) &&
           !(Word.index() == 0 && In.Name == "target_include_directories") &&
           !is_contained({"PUBLIC", "PRIVATE", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"},
                         Word.value().Text);
  };
  if (In.What != Statement::Command || In.Language != BuildFileKind::CMake || In.Whole.empty() ||
      any_of(enumerate(In.Words), Stays))
    return removeWords(In, Gone, Change);
  Change.Edits.insert(removal(*In.File, In.span(In.Whole)));
  return Error::success();
}

/// Before: nvcc -Ithird_party/cub main.cu    After: nvcc main.cu
Expected<Fix> takeOffBuild(BuildChecker &Text, const LibraryCopy &Copy, const CopyUses &Uses) {
  const Program &P = Text.program();
  std::vector<LibraryCopy> All = libraryCopies(P);
  bool ServesOthers = any_of(make_first_range(P.Files), [&](const std::string &Path) {
    return isWithin(Path, Copy.IncludeDir) && !isInCopy(All, Path);
  });
  bool IsStuck = Uses.Flags.empty() ? Uses.Lines.empty() : ServesOthers;
  if (IsStuck)
    return failure("delete the folder {0}, since the toolkit has {1}, and run again",
                   P.displayPath(Copy.Folder), titleOf(Copy.Library));

  Fix Change{.Assumption = formatv("the project has not changed its copy in {0}",
                                   P.displayPath(Copy.Folder))};
  for (const auto &[In, Words] : Uses.Flags)
    if (Error Stuck = removeFolders(*In, Words, Change))
      return Stuck;
  if (!Change.Edits.empty() && !Text.sideEffectOf(Change).empty())
    return failure("{0}", Text.sideEffectOf(Change));
  for (auto [File, Line] : Uses.Lines) {
    std::string Name = "/" + Line->Name;
    size_t Start = Name.rfind("/" + Copy.Library.str() + "/");
    Name = Start == std::string::npos ? Copy.Library.str() + Name : Name.substr(Start + 1);
    Span Old = nameIn(*File, *Line);
    Change.Edits.insert({{Old.File, Old.Begin - 1, Old.End + 1}, "<" + Name + ">"});
  }
  return Change;
}

void reportCopies(Planner &Plan, BuildChecker &Text) {
  for (const LibraryCopy &Copy : libraryCopies(Plan.program())) {
    // Old Thrust had a CUB of its own.
    if (!isOldCopy(*Copy.Sign) || Copy.IncludeDir.ends_with("/cuda/detail"))
      continue;
    CopyUses Uses = usesOfCopy(Plan.program(), Copy);
    // A build may take the copy for older toolkits only.
    if (std::erase_if(Uses.Flags, [&](const auto &Flag) { return !Text.applies(*Flag.first); }) &&
        Uses.Flags.empty())
      Uses.MayBeOnPath = false;
    if (!Uses.empty())
      Plan.report({Copy.Sign->path(), 0, 0},
                  formatv("the project has its own copy of {0}, from before CUDA 13",
                          titleOf(Copy.Library)),
                  takeOffBuild(Text, Copy, Uses));
  }
}

bool downloads(const Statement &Next) {
  if (Next.Language == BuildFileKind::CMake)
    return is_contained({"fetchcontent_declare", "fetchcontent_populate", "externalproject_add",
                         "cpmaddpackage", "cpmfindpackage", "download_project"},
                        Next.Name) ||
           (Next.Name == "file" && hasWord(Next, {"DOWNLOAD"}));
  return hasWord(Next, {"wget", "curl", "clone"});
}

/// Thrust and CUB had releases of their own only until they became one library.
bool isAddressOf(StringRef Word, StringRef Library) {
  return Word.contains('/') && any_of(drop_begin(split(Word, '/')), [&](StringRef Part) {
           return namesRelease(Part.split('@').first.split('#').first.split("-$").first, Library);
         });
}

/// Whether only other toolkits are given the folder that CMake downloads into.
bool isForOtherToolkits(BuildChecker &Text, const Statement &Download) {
  std::string Folder = Download.Words[0].Text.lower() + "_SOURCE_DIR";
  Statements Users = Text.inFilesWith({Folder});
  std::erase_if(Users, [&](const Statement *Next) { return !mentions(*Next, Folder); });
  return !Users.empty() &&
         none_of(Users, [&](const Statement *User) { return Text.applies(*User); });
}

void reportDownloads(BuildChecker &Text) {
  std::vector<LibraryCopy> Copies = libraryCopies(Text.program());
  for (StringRef Library : {"cub", "thrust"})
    for (const Statement *Next :
         Text.inFilesWith({"/" + Library.str(), "/" + titleOf(Library).str()})) {
      if (!downloads(*Next) || isInCopy(Copies, Next->File->path()) || mentions(*Next, "cccl"))
        continue;
      auto Address = find_if(
          Next->Words, [&](const WrittenWord &Word) { return isAddressOf(Word.Text, Library); });
      if (Address != Next->Words.end() && !isForOtherToolkits(Text, *Next))
        Text.report(*Next, Address->Text,
                    formatv("the build downloads a {0} from before CUDA 13, which clashes with the "
                            "toolkit's",
                            titleOf(Library)),
                    failure("remove the download and its include folder, or keep them only for "
                            "toolkits before CUDA 11; then run again"));
    }
}

void planOldCcclCopy(Planner &Plan) {
  BuildChecker Text(Plan, Effect::Folders);
  reportCopies(Plan, Text);
  reportDownloads(Text);
}

const RuleRegistration OldCcclCopyRule({
    .Name = "old-cccl-copy",
    .Summary = "the project bundles or downloads an old Thrust or CUB",
    .Needed = from<13000>,
    .Plan = planOldCcclCopy,
    .Symptoms = {{.Pattern = "version of CUB in your include path is not compatible",
                  .Cause = "An old copy of CUB or Thrust is found before the toolkit's.",
                  .Command = "cuda-migrate fix --unsafe-fixes ."}},
});

} // namespace
} // namespace cuda_migrate
