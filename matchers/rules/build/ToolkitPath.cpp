#include "matchers/project/Commands.h"
#include "matchers/project/Guards.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef UsualRoot = "/usr/local/cuda";

StringRef takeVersion(StringRef Text) {
  return Text.take_while([](char Next) { return isDigit(Next) || Next == '.'; }).rtrim('.');
}

bool isTooOld(StringRef Written, const VersionRange &Versions) {
  Version Named;
  return !Named.tryParse(Written) && Named.getMajor() < Versions.Oldest.getMajor();
}

/// `/usr/local/cuda-6.5` and `/opt/cuda/4.2/cuda`
void checkVersionedRoot(BuildChecker &Text, const Statement &In, StringRef Word) {
  for (size_t At = 0; (At = Word.find_insensitive("/cuda", At)) != StringRef::npos; ++At) {
    StringRef Rest = Word.drop_front(At + strlen("/cuda")).ltrim("-_/");
    StringRef Number = takeVersion(Rest);
    Rest = Rest.drop_front(Number.size());
    if (Rest.starts_with("/cuda/") || Rest == "/cuda")
      Rest.consume_front("/cuda");
    StringRef Folder = Rest.ltrim('/').take_while(isAlnum);
    StringRef Root = between(Word.begin(), Rest.begin());
    Root = Root.substr(Root.find_last_of("=:,\"'") + 1);
    if (Root.starts_with("-I") || Root.starts_with("-L"))
      Root = Root.drop_front(2);
    if (!Number.contains('.') || !isTooOld(Number, Text.versions()) || !Root.starts_with("/") ||
        Root.starts_with("/Developer/") || Root.contains('$') ||
        (!Rest.empty() && !StringRef("/:\"'}").contains(Rest[0])) ||
        (Root.size() != UsualRoot.size() + 1 + Number.size() &&
         !is_contained({"", "bin", "include", "lib", "lib64"}, Folder)))
      continue;
    Fix Change = replacement(In, Root, UsualRoot);
    if (!Root.starts_with(UsualRoot))
      Change.Assumption = "the toolkit is at " + UsualRoot.str();
    Text.report(In, Root, formatv("the build looks for CUDA {0}", Number), Change);
  }
}

/// `$(VCTargetsPath)\BuildCustomizations\CUDA 4.2.props`
void checkCustomization(BuildChecker &Text, const Statement &In) {
  for (auto [Before, Word] : zip(In.Words, drop_begin(In.Words))) {
    StringRef Number = takeVersion(Word.Text);
    if (!Before.Text.ends_with("BuildCustomizations\\CUDA") || !isTooOld(Number, Text.versions()))
      continue;
    const Version &Target = Text.versions().Target;
    Version New(Target.getMajor(), Target.getMinor().value_or(0));
    Text.report(In, Number, formatv("the build looks for CUDA {0}", Number),
                replacement(In, Number, New.getAsString()));
  }
}

bool isToolkitRoot(BuildChecker &Text, const Statement &In, StringRef Path) {
  auto IsUsual = [](StringRef Next) {
    Next = Next.rtrim('/');
    return Next.consume_front(UsualRoot) && Next.ltrim("-.0123456789").empty();
  };
  std::vector<StringRef> Names = referencesIn(Path);
  if (Names.size() != 1 || !Path.starts_with("$") || !Path.rtrim(")}").ends_with(Names[0]))
    return IsUsual(Path);
  // `$(shell which nvcc)` leads to the toolkit, and `$(shell pwd)` does not.
  auto NamesToolkit = [](const WrittenWord &Word) {
    return Word.Text.contains_insensitive("nvcc") || Word.Text.contains(UsualRoot);
  };
  std::vector<StringRef> Values;
  for (const Statement *Source : Text.assignmentsTo(Names[0], In))
    if (Source->Words.size() == 1 ||
        (!Source->Words.empty() && none_of(Source->Words, NamesToolkit)))
      Values.push_back(Source->Words[0].Text);
  // `CUDA_DIR = src/cuda` is the project's own, and conda's toolkit has no lib64.
  return any_of(Values, IsUsual) ||
         (namesToolkitRoot(Names[0]) && !In.File->text().contains_insensitive("conda") &&
          all_of(Values, [](StringRef Value) {
            return Value.starts_with("/") && Value.contains_insensitive("cuda");
          }));
}

/// Whether the function that works on a word may change its end, as `$(patsubst %,-L%,...)` cannot.
bool mayChangeEnd(const Statement &In, const WrittenWord &Word) {
  if (Word.Function != "patsubst")
    return is_contained({"addsuffix", "subst", "join"}, Word.Function);
  return Word.Argument < 2 || In.Whole.contains("64") ||
         any_of(
             In.Words,
             [](const WrittenWord &Other) {
               return Other.Function == "patsubst" && Other.Argument < 2 &&
                      (Other.Argument ? !Other.Text.ends_with("%") : Other.Text != "%");
             });
}

/// Whether the build makes a longer name of the value, as in `$(CUDA_LIB)64`.
bool isExtendedLater(BuildChecker &Text, const Statement &In) {
  SetVector<const Statement *> Holders;
  Holders.insert(&In);
  auto ExtendsString = [](const Statement *Next) {
    return Next->Appends && (Next->Keyword == "string" || Next->Language == BuildFileKind::Shell) &&
           !Next->Words.empty() && StringRef("6$").contains(Next->Words[0].Text.front());
  };
  for (size_t Done = 0; Done < Holders.size(); ++Done) {
    if (any_of(Text.assignmentsTo(Holders[Done]->Name, *Holders[Done]), ExtendsString))
      return true;
    for (const Statement *User : Text.usesOf(*Holders[Done]))
      for (const WrittenWord &Word : User->Words)
        for (StringRef Name : referencesIn(Word.Text)) {
          if (Name != Holders[Done]->Name)
            continue;
          StringRef After = between(Name.end(), Word.Text.end()).ltrim(")}\"'");
          // In `$(NAME:lib=lib64)` and `${NAME/lib/lib64}` the reference goes on.
          bool IsSubstituted = Name.end() != Word.Text.end() && Name.begin()[-1] != '$' &&
                               StringRef(":/%").contains(*Name.end());
          if (IsSubstituted || (User->Keyword == "string" && !User->Appends) ||
              mayChangeEnd(*User, Word) ||
              (!After.empty() && (isNameChar(After[0]) || After[0] == '$')))
            return true;
          if (After.empty() && User->What == Statement::Assignment)
            Holders.insert(User);
        }
  }
  return false;
}

void checkLibraryFolder(BuildChecker &Text, const Statement &In, const WrittenWord &Word) {
  size_t At = (Word.Text.str() + "/").rfind("/lib/");
  if (At == StringRef::npos || !Word.isPlain())
    return;
  StringRef Root = Word.Text.take_front(At);
  Root = Root.substr(Root.find_last_of("=,") + 1);
  Root.consume_front("-L");
  if (!isToolkitRoot(Text, In, Root) || (Word.Text.ends_with("/lib") && isExtendedLater(Text, In)))
    return;
  // A build that names both folders has its reason.
  for (const Statement &Other : Text.beside(In))
    if (mentions(Other, (Root + "/lib64").str()) &&
        (&Other == &In || (In.What == Statement::Assignment && Other.Name == In.Name)))
      return;
  Fix Change;
  insertAfter(In, Word.Text.substr(At, strlen("/lib")), "64", Change);
  Text.report(In, Word.Text, "the toolkit's libraries are in lib64, not lib", Change);
}

/// `find_library(... PATHS ${CUDA_ROOT}/lib)`. On Debian, CMake does not try lib64 by itself.
void checkSearch(BuildChecker &Text, const Statement &In) {
  for (const WrittenWord &Word : In.Words)
    if (StringRef Root = Word.Text; Root.consume_back("/lib") &&
                                    namesToolkitRoot(variableIn({Root})) && !isForOtherSystem(In) &&
                                    !In.File->text().contains("lib64")) {
      std::string Wider = Word.Outer.str();
      Wider.insert(Word.Text.end() - Word.Outer.begin(), "64");
      Fix Change = replacement(In, Word.Outer, Wider + " " + Word.Outer.str());
      if (!Word.Quote || Word.Outer != Word.Text)
        Text.report(In, Word.Text, "the toolkit's libraries are in lib64, not lib", Change);
    }
}

void planToolkitPath(Planner &Plan) {
  BuildChecker Text(Plan);
  for (const Statement *Next : Text.inFilesWith({"cuda", "CUDA"})) {
    if (Next->Language == BuildFileKind::VisualStudio) {
      checkCustomization(Text, *Next);
      continue;
    }
    if (Next->Name == "find_library")
      checkSearch(Text, *Next);
    // A search through several places, or a test of one, comes to no harm.
    if (Next->What == Statement::Test || Next->Name.starts_with("find_") ||
        Next->File->path().ends_with("/FindCUDA.cmake"))
      continue;
    for (const WrittenWord &Word : Next->Words) {
      if (!Word.Text.contains('/') || isForOtherSystem(*Next))
        continue;
      if (Word.isPlain() && none_of(Next->Guards, [](const BuildGuard &Condition) {
            return Condition.Holds && Condition.Test.contains("/cuda");
          }))
        checkVersionedRoot(Text, *Next, Word.Text);
      if (Word.Text.contains("/lib") && !dependsOnProcessor(*Next))
        checkLibraryFolder(Text, *Next, Word);
    }
  }
}

const RuleRegistration ToolkitPathRule({
    .Name = "old-toolkit-path",
    .Summary = "the build looks in an old toolkit's folder, or in lib instead of lib64",
    .Needed = from<7000>,
    .Plan = planToolkitPath,
    .Symptoms =
        {{.Pattern = "cannot find -l(cudart|cublas|cufft|curand|cusparse)|/nvcc: (No such "
                     "file|.*not found)|cuda(_runtime(_api)?)?\\.h: No such file",
          .Cause =
              "The build does not look where the toolkit is, or looks in lib instead of lib64.",
          .IsFallback = true}},
});

} // namespace
} // namespace cuda_migrate
