#include "matchers/model/Failure.h"
#include "matchers/project/BuildEdits.h"
#include "matchers/project/Commands.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// A file that includes one of the toolkit's libraries that need C++17.
struct User {
  StringRef File, Message;
  /// The host compiler reads it too.
  bool OnHost = false;
};

class Libraries {
public:
  /// A project's own copy keeps its old needs.
  explicit Libraries(const Program &P) {
    auto Has = [&](StringRef Ending) {
      return any_of(make_first_range(P.Files),
                    [&](StringRef Path) { return Path.ends_with(Ending); });
    };
    OwnThrust = Has("/thrust/version.h");
    OwnCub = Has("/cub/cub.cuh");
    OwnGroups = Has("/cooperative_groups.h");
    OwnLibcudacxx = any_of(make_first_range(P.Files),
                           [](StringRef Path) { return Path.contains("/cuda/std/"); });
  }

  /// Empty for any other header.
  StringRef messageFor(StringRef Header) const {
    if ((Header.starts_with("thrust/") && !OwnThrust) || (Header.starts_with("cub/") && !OwnCub))
      return "Thrust and CUB need C++17";
    if ((Header == "cooperative_groups.h" || Header.starts_with("cooperative_groups/")) &&
        !OwnGroups)
      return "cooperative groups need C++17";
    // Its headers have no ending, unlike those in a project's own folder cuda.
    if (Header.starts_with("cuda/") && !Header.contains('.') && !OwnLibcudacxx)
      return "libcu++ needs C++17";
    return "";
  }

private:
  bool OwnThrust, OwnCub, OwnGroups, OwnLibcudacxx;
};

std::vector<User> usersOfLibraries(Planner &Plan) {
  const Program &P = Plan.program();
  Libraries Known(P);
  std::vector<User> Users;
  for (const auto &[Path, File] : P.Files)
    for (const Inclusion &Header : File->includes()) {
      StringRef Message = Known.messageFor(Header.Name);
      if (Message.empty())
        continue;
      bool OnHost =
          languageOf(Path) == Language::Cxx || any_of(Plan.readersOf(Path), [&](ParseId Id) {
            return P.command(Id).Lang == Language::Cxx && P.command(Id).Assumed.empty() &&
                   P.index(Id).covers({Path, Header.Offset, Header.Offset});
          });
      Users.push_back({Path, Message, OnHost});
    }
  return Users;
}

bool isOld(StringRef Standard) {
  return is_contained({"98", "03", "0x", "11", "1y", "14"}, Standard);
}

class StandardPlanner {
public:
  explicit StandardPlanner(Planner &Planning) : Plan(Planning), Text(Plan) {}

  void run() {
    for (const Statement *Next : Text.inFilesWith({"-std", "CUDA_STANDARD", "CXX_STANDARD"}))
      for (size_t Index = 0; Index < Next->Words.size() && Next->What != Statement::Test; ++Index)
        check(*Next, Index);
  }

private:
  void check(const Statement &In, size_t Index) {
    StringRef Word = In.Words[Index].Text;
    bool IsProperty =
        Index && In.Name.starts_with("set_") && In.Words[Index - 1].Text == "CXX_STANDARD";
    if (std::optional<WrittenOption> Option = optionAt(In, Index, {"-std", "--std"})) {
      // FindCUDA hands the host's standard on to nvcc.
      if (StringRef Standard = Option->Value.split("++").second; isOld(Standard))
        report(In, Word, userOf(In, In.Language == BuildFileKind::CMake || Text.reachesNvcc(In)),
               replacement(In, Standard, "17"));
    } else if (isOld(Word) && In.Name == "CMAKE_CUDA_STANDARD") {
      report(In, Word, userOf(In, /*ForNvcc=*/true), replacement(In, Word, "17"));
    } else if (isOld(Word) && (IsProperty || In.Name == "CMAKE_CXX_STANDARD")) {
      checkCxxStandard(In, In.Words[Index]);
    }
  }

  /// CMake gives nvcc the C++ standard unless it has one for CUDA.
  void checkCxxStandard(const Statement &In, const WrittenWord &Value) {
    if (const User *OnHost = userOf(In, /*ForNvcc=*/false))
      return report(In, Value.Text, OnHost, replacement(In, Value.Text, "17"));
    if (In.Language != BuildFileKind::CMake || !passesStandardOn(In))
      return;
    // The C++ files keep their standard.
    Fix Change;
    if (In.Name == "set_target_properties")
      insertAfter(In, Value.Outer, " CUDA_STANDARD 17", Change);
    else if (In.Keyword == "set" && !In.Line.contains("PARENT_SCOPE"))
      Change.Edits.insert(lineBeside(Plan.program(), In.span(In.Line),
                                     "set(CMAKE_CUDA_STANDARD 17)",
                                     /*After=*/true));
    else
      replace(In, Value.Text, "17", Change);
    report(In, Value.Text, userOf(In, /*ForNvcc=*/true), Change);
  }

  bool passesStandardOn(const Statement &In) {
    const Program &P = Plan.program();
    StringRef Folder = folderServedBy(P, In);
    bool EnablesCuda = any_of(Text.inFilesWith({"CUDA"}), [](const Statement *Next) {
      return (Next->Name == "project" || Next->Name == "enable_language") &&
             hasWord(*Next, {"CUDA"});
    });
    // A target's property is an assignment without a line, after the call that sets it.
    bool HasOwn = any_of(Text.assignmentsTo("CMAKE_CUDA_STANDARD", In), [&](const Statement *Next) {
      return Next->Line.empty()
                 ? Next->File == In.File && (In.Keyword == "set" || isOfSameTarget(*Next, In))
                 : isWithin(Folder, folderServedBy(P, *Next)) || In.Keyword == "set";
    });
    return EnablesCuda && !HasOwn;
  }

  static bool isOfSameTarget(const Statement &Implied, const Statement &Call) {
    const Statement *Own = &Implied;
    while (Own->Line.empty())
      --Own;
    auto TargetOf = [](const Statement &Next) {
      return Next.Words[Next.Name == "set_property"].Text;
    };
    return TargetOf(*Own) == TargetOf(Call);
  }

  const User *userOf(const Statement &In, bool ForNvcc) {
    if (!Users)
      Users = usersOfLibraries(Plan);
    auto Found = find_if(*Users, [&](const User &Next) {
      return isWithin(Next.File, folderServedBy(Plan.program(), In)) && (ForNvcc || Next.OnHost);
    });
    return Found == Users->end() ? nullptr : &*Found;
  }

  void report(const Statement &In, StringRef Word, const User *Needing, Fix Change) {
    if (Needing)
      Text.report(In, Word, Needing->Message.str(),
                  Text.versions().first() < 11000
                      ? failure("nvcc supports C++17 only since CUDA 11")
                      : Expected<Fix>(std::move(Change)));
  }

  Planner &Plan;
  BuildChecker Text;
  std::optional<std::vector<User>> Users;
};

const RuleRegistration OldCxxStandardRule({
    .Name = "old-cxx-standard",
    .Summary = "the build asks for a C++ standard that the toolkit's libraries no longer support",
    .Needed = from<13000>,
    .ReadsHostUnits = true,
    .Plan = [](Planner &Plan) { StandardPlanner(Plan).run(); },
    .Symptoms =
        {{.Pattern =
              "(Thrust|CUB|libcu[+][+]) requires at least C[+][+]|is not defined for option 'std'",
          .Cause = "The build asks for a C++ standard that the toolkit no longer supports."}},
});

} // namespace
} // namespace cuda_migrate
