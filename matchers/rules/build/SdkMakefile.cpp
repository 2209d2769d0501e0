#include "matchers/rules/build/Architectures.h"
#include "matchers/rules/build/BuildChecker.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;
namespace path = sys::path;

namespace cuda_migrate {
namespace {

constexpr char Template[] = {
#embed "cuda_rules.mk"
    , 0};
constexpr StringRef TemplateArchitecture = "sm_75";

/// By its first line, since users may rename it.
bool isOurMakefile(const SourceFile &File) {
  return File.text().starts_with(StringRef(Template).split('\n').first);
}

/// Other projects have a common.mk too, but not these variables.
bool describesProgram(BuildChecker &Text, const Statement &Include) {
  auto Sets = [&](ArrayRef<StringRef> Starts) {
    return any_of(Text.beside(Include), [&](const Statement &Next) {
      return Next.What == Statement::Assignment &&
             any_of(Starts, [&](StringRef Start) { return Next.Name.starts_with(Start); });
    });
  };
  return Sets({"EXECUTABLE", "STATIC_LIB"}) && Sets({"CUFILES", "CCFILES", "CFILES"});
}

std::string placeFor(const Program &P, ArrayRef<const Statement *> Includes) {
  for (const auto &[Path, File] : P.OtherFiles)
    if (isOurMakefile(*File))
      return Path;
  StringRef Dir = path::parent_path(Includes[0]->File->path());
  while (
      !all_of(Includes, [&](const Statement *Next) { return isWithin(Next->File->path(), Dir); }))
    Dir = path::parent_path(Dir);
  std::string Path = (Dir + "/cuda_rules.mk").str();
  for (unsigned Attempt = 2; P.has(Path); ++Attempt)
    Path = (Dir + "/cuda_rules" + utostr(Attempt) + ".mk").str();
  return Path;
}

std::string rulesFor(const RuleOptions &Options) {
  std::string Rules =
      join(split(Template, TemplateArchitecture), "sm_" + targetArchitecture(Options));
  constexpr StringRef First = "-arch=$(CUDA_ARCH)";
  if (std::vector<std::string> Further = furtherGencodes(Options); !Further.empty())
    Rules.insert(Rules.find(First) + First.size(), " " + join(Further, " "));
  return Rules;
}

void planSdkMakefile(Planner &Plan) {
  // The fix supplies all the commands.
  BuildChecker Text(Plan, ~Effect::None);
  const Program &P = Plan.program();
  Statements Includes = Text.inFilesWith({"common.mk"});
  erase_if(Includes, [&](const Statement *Next) {
    return Next->What != Statement::Include || Next->Words.size() != 1 ||
           !Next->Words[0].Text.ends_with("/common.mk") || !describesProgram(Text, *Next) ||
           !Text.filesNamed(Next->Words[0].Text, *Next).empty();
  });
  if (Includes.empty())
    return;
  std::string Path = placeFor(P, Includes);
  for (const Statement *Next : Includes) {
    Fix Change;
    if (!P.has(Path))
      Change.Edits.insert({{Path, 0, 0}, rulesFor(Plan.options())});
    std::string Relative =
        std::filesystem::path(Path).lexically_relative(path::parent_path(Next->File->path()).str());
    replace(*Next, Next->Words[0].Text, join(split(Relative, ' '), "\\ "), Change);
    if (!Text.assignmentsTo("USECUDPP", *Next).empty())
      Change.Assumption = "CUDPP, which came with the SDK, is installed";
    Text.report(*Next, Next->Words[0].Text, "the SDK's common.mk is gone", Change);
  }
}

const RuleRegistration SdkMakefileRule({
    .Name = "sdk-makefile",
    .Summary = "a Makefile includes the old SDK's common.mk, which is gone",
    .Needed = from<5000>,
    .Plan = planSdkMakefile,
    .Symptoms = {{.Pattern = "common[a-z_]*\\.mk'?(: No such file|\\. +Stop|\\.$)",
                  .Cause = "The Makefile includes the old SDK's make rules, which are not part of "
                           "any toolkit."}},
});

} // namespace
} // namespace cuda_migrate
