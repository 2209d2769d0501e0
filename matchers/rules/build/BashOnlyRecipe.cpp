#include "matchers/rules/build/BuildChecker.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// `src/*.{cu,cpp}`
bool hasBraceList(const WrittenWord &Word) {
  auto [Before, Rest] = Word.Text.split('{');
  return Word.isPlain() && !Word.Quote && !Before.ends_with("$") &&
         Before.find_first_of("\"'") == StringRef::npos && !Before.starts_with("-") &&
         Rest.contains('}') && Rest.split('}').first.contains(',');
}

/// Before the first line that is no comment.
Edit shellSetting(const SourceFile &File) {
  StringRef Rest = File.text();
  Rest.consume_front("\xEF\xBB\xBF");
  StringRef Start = Rest;
  while (Rest.starts_with("#"))
    Rest = Rest.split('\n').second;
  // A comment right above a line is about that line.
  bool IsHeading = Rest.data() != Start.data() && Rest.split('\n').first.trim().empty();
  auto Offset = unsigned(File.text().size() - (IsHeading ? Rest.split('\n').second : Start).size());
  return {{File.path(), Offset, Offset},
          ("SHELL := /bin/bash" + File.lineEnding() + File.lineEnding()).str()};
}

void planBashOnlyRecipe(Planner &Plan) {
  BuildChecker Text(Plan);
  for (const Statement *Next : Text.inFilesWith({"{"})) {
    if (Next->Language != BuildFileKind::Make || Next->What != Statement::Command)
      continue;
    auto Word = find_if(Next->Words, hasBraceList);
    if (Word != Next->Words.end() && Text.reachesNvcc(*Next) &&
        Text.assignmentsTo("SHELL", *Next).empty())
      Text.report(*Next, Word->Text, "make runs this with /bin/sh, which may not expand braces",
                  Fix{{shellSetting(*Next->File)}});
  }
}

const RuleRegistration BashOnlyRecipeRule({
    .Name = "bash-only-recipe",
    .Summary = "a Makefile recipe for nvcc uses brace expansion, which /bin/sh often lacks",
    .Needed = [](const VersionRange &) { return true; },
    .Plan = planBashOnlyRecipe,
    .Symptoms = {{.Pattern = "[{][^ ]*,[^ ]*[}][^ ]*: No such file",
                  .Cause =
                      "make runs its recipes with /bin/sh, which does not expand braces here."}},
});

} // namespace
} // namespace cuda_migrate
