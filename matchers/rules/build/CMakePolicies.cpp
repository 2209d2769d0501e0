#include "matchers/rules/build/CMakePolicies.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool makesTarget(const Statement &Call) {
  return is_contained({"add_executable", "add_library", "add_custom_target", "cuda_add_executable",
                       "cuda_add_library"},
                      Call.Keyword);
}

/// The file whose version holds for another: itself, or the nearest list above it that names one.
StringRef governorOf(StringRef Path, const StringSet<> &Versioned) {
  if (Versioned.contains(Path))
    return Path;
  while (!(Path = sys::path::parent_path(Path)).empty())
    if (auto List = Versioned.find((Path + "/CMakeLists.txt").str()); List != Versioned.end())
      return List->first();
  return "";
}

} // namespace

std::string argumentOf(const Statement &Call, size_t Index) {
  return Index < Call.Arguments.size() ? unquoted(Call.Arguments[Index]) : "";
}

bool hasArgument(const Statement &Call, ArrayRef<StringRef> Sought) {
  return any_of(Call.Arguments,
                [&](StringRef Next) { return is_contained(Sought, unquoted(Next)); });
}

StringRef versionNamedBy(const Statement &Call) {
  if (Call.Name != "cmake_minimum_required" && Call.Name != "cmake_policy")
    return "";
  for (auto [Before, Next] : zip(Call.Words, drop_begin(Call.Words, Call.Words.empty() ? 0 : 1)))
    if (Before.Text == "VERSION")
      return Next.Text.contains("...") ? Next.Text.split("...").second : Next.Text;
  return "";
}

CMakeProject::CMakeProject(const Program &Whole, StringRef Top) : P(Whole) {
  for (const auto &[Path, File] : P.OtherFiles)
    if (isWithin(Path, Top) && buildFileKind(Path) == BuildFileKind::CMake)
      for (const Statement &Call : statementsOf(File).All)
        if (!Call.Keyword.empty())
          Calls.push_back(&Call);
  StringSet<> Macros;
  for (const Statement *Call : Calls) {
    std::string First = argumentOf(*Call, 0);
    if (Call->What == Statement::Assignment)
      Variables[Call->Name].push_back(Call);
    else if (Call->Keyword == "option")
      Variables[First].push_back(Call);
    else if (makesTarget(*Call))
      Targets[First].push_back(Call);
    else if (Call->Keyword == "macro" || Call->Keyword == "function")
      Macros.insert(StringRef(First).lower());
  }
  for (const Statement *Call : Calls)
    if (Macros.contains(Call->Keyword) || Call->Keyword == "externalproject_add" ||
        (StringRef(Call->Keyword).contains("_add_") && !makesTarget(*Call)))
      ComputedTargets.insert(argumentOf(*Call, 0));
  for (const BuildCommand &Command : P.Builds.Commands)
    if (Command.What == BuildCommand::CMakeTarget && isWithin(Command.File, Top) &&
        P.text(Command.Words[1].Where).contains('$'))
      ComputedTargets.insert(Command.Words[1].Text);
}

bool CMakeProject::calls(ArrayRef<StringRef> Commands) const {
  return any_of(Calls,
                [&](const Statement *Call) { return is_contained(Commands, Call->Keyword); });
}

bool CMakeProject::mentions(StringRef Text) const {
  return any_of(Calls, [&](const Statement *Call) { return Call->Line.contains(Text); });
}

PolicyReview::PolicyReview(const CMakeProject &Whole, const Statement &Versioning, Version Old)
    : Project(Whole), VersionCall(Versioning), Named(Old) {
  StringSet<> Versioned;
  for (const Statement *Call : Project.Calls)
    if (!versionNamedBy(*Call).empty())
      Versioned.insert(Call->File->path());
  // A later version in the same file takes over.
  const Statement *End = nullptr;
  for (const Statement *Call : Project.Calls)
    if (!End && Call->File == VersionCall.File && Call > &VersionCall && Call->Guards.empty() &&
        !versionNamedBy(*Call).empty())
      End = Call;
  bool GoesOn = !End || Project.mentions("PUSH");
  for (const Statement *Call : Project.Calls)
    if (governorOf(Call->File->path(), Versioned) == VersionCall.File->path() &&
        (Call->File == VersionCall.File ? Call > &VersionCall && (GoesOn || Call < End) : GoesOn))
      Governed.push_back(Call);
}

bool PolicyReview::turnsOn(unsigned Policy, Version Since) const {
  std::string Name = formatv("CMP{0,0+4}", Policy);
  return Named < Since &&
         none_of(
             Governed,
             [&](const Statement *Call) {
               return Call->File == VersionCall.File && Call->Keyword == "cmake_policy" &&
                      argumentOf(*Call, 0) == "SET" && argumentOf(*Call, 1) == Name;
             });
}

void PolicyReview::assume(unsigned Policy, const Statement &Call, const Twine &Needed) {
  if (!Change.safe())
    Change.Assumption += ", and ";
  Change.Assumption += formatv("{0} ({1}, policy CMP{2,0+4})", Needed.str(),
                               Project.P.displayPlace(Call.span(Call.Line)), Policy);
}

} // namespace cuda_migrate
