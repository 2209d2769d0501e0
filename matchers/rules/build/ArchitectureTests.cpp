#include "matchers/project/Guards.h"
#include "matchers/rules/build/ArchitectureVariables.h"

#include "llvm/Support/FormatVariadic.h"

#include <fnmatch.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

StringRef comparedValue(const WrittenWord &Word) {
  // `test "x$arch" = xsm_20`
  return Word.Text.starts_with("x") ? Word.Text.drop_front() : Word.Text;
}

bool matches(const Statement &Test, const WrittenWord &Word, StringRef Value) {
  std::string Pattern = join(split(comparedValue(Word), '%'), "*");
  return Word.isPlain() &&
         (Test.Name.empty() ? Pattern == Value
                            : Pattern != "*" && !fnmatch(Pattern.c_str(), Value.str().c_str(), 0));
}

void extendTest(const Retargeting &Job, const Statement &Test, Retargeted &Done) {
  auto Match = find_if(
      Test.Words, [&](const WrittenWord &Word) { return matches(Test, Word, Done.Highest.Text); });
  bool Orders = any_of(Test.Words, [](const WrittenWord &Word) { return isOrdering(Word.Text); });
  if (Done.Highest.Text.empty() || Match == Test.Words.end() || Orders)
    return;
  std::string Value = respell(Job, Done.Highest);
  if (Test.Name != "case" && Test.Name != "filter")
    return replace(Test, comparedValue(*Match), Value, Done.Change);
  auto Last = find_if(reverse(Test.Words),
                      [&](const WrittenWord &Word) { return Word.Argument == Match->Argument; });
  StringRef Gap = Test.Name == "filter" ? " " : Last->Outer.begin()[-1] == '|' ? "|" : " | ";
  insertAfter(Test, Last->Outer, (Gap + (Match->Text.starts_with("x") ? "x" : "") + Value).str(),
              Done.Change);
}

} // namespace

void keepTestsTrue(Retargeting &Job, RetargetedMap &Edited) {
  std::map<Retargeted *, Statements> Tests;
  for (const Statement *Next : Job.Text.inFilesWith({""})) {
    if (Next->What != Statement::Test ||
        none_of(Next->Words, [](const WrittenWord &Word) { return any_of(Word.Text, isDigit); }))
      continue;
    std::vector<StringRef> Terms;
    for (const WrittenWord &Word : Next->Words) {
      append_range(Terms, referencesIn(Word.Text));
      if (Next->Language == BuildFileKind::CMake)
        Terms.push_back(Word.Text);
    }
    if (Retargeted *Done = highestAmong(Edited, Job.sourcesOfTerms(Terms, *Next)))
      Tests[Done].push_back(Next);
  }
  for (const auto &[Done, Found] : Tests) {
    auto KnowsNew = [&](const Statement *Test) {
      return any_of(Test->Words, [&](const WrittenWord &Word) {
        return matches(*Test, Word, respell(Job, Done->Highest));
      });
    };
    // In a chain of alternatives, the new value may have an arm already.
    bool HasArm = any_of(
        Found, [&](const Statement *Test) { return Test->Name != "filter" && KnowsNew(Test); });
    for (const Statement *Test : Found)
      if (!KnowsNew(Test) && (Test->Name == "filter" || !HasArm))
        extendTest(Job, *Test, *Done);
  }
}

void checkComputedNames(Retargeting &Job, RetargetedMap &Edited) {
  for (const Statement *Named : Job.Text.inFilesWith({"_$(", "_${"})) {
    if (Named->What != Statement::Assignment || Named->Name.empty() || !isDigit(Named->Name.back()))
      continue;
    for (auto &[In, Done] : Edited)
      if (StringRef Stem = Named->Name;
          !Done.Highest.Text.empty() && Stem.consume_back(Done.Highest.Text) && !Stem.empty() &&
          Named->File->text().contains((Stem + "$").str()) &&
          !Job.Text.assignmentsTo(Named->Name, *In).empty() &&
          Job.Text.assignmentsTo(Stem.str() + respell(Job, Done.Highest), *In).empty()) {
        Done.Selects = true;
        Done.Obstacle = formatv("the value selects the variable {0}; first add {1}{2}", Named->Name,
                                Stem, respell(Job, Done.Highest));
      }
  }
}

} // namespace cuda_migrate
