#include "matchers/model/Failure.h"
#include "matchers/project/BuildEdits.h"
#include "matchers/project/Commands.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr Release OutputEndsLink = 10000;
constexpr StringRef DryRun = "-dryrun";

bool isGiven(const BuildCommand &Command, StringRef Short, StringRef Long) {
  return any_of(Command.Words, [&](const Word &Next) {
    return is_contained({Short, Long}, StringRef(Next.Text).split('=').first);
  });
}

bool removesFiles(const Statement &Next) {
  return !Next.Words.empty() && is_contained({"rm", "$(RM)", "${RM}"},
                                             sys::path::filename(Next.Words[0].Text.ltrim("@-")));
}

bool isOneSource(StringRef Name) {
  return Name.ends_with(".cu") && Name.find_first_of("$%*") == StringRef::npos;
}

/// The name that `--cuda` once gave its output, as the file's other statements expect it.
StringRef expectedSuffix(const BuildChecker &Text, const Statement &Translate, StringRef Source) {
  StringRef Found;
  for (const Statement &Next : make_filter_range(Text.beside(Translate), std::not_fn(removesFiles)))
    for (const WrittenWord &Word : Next.Words) {
      if (StringRef Stem = sys::path::filename(Word.Text);
          Stem.consume_back(".cpp.ii") &&
          (Stem == Source || !isOneSource(Stem) || !isOneSource(Source)))
        return "";
      for (StringRef Suffix : {".cpp", ".c"})
        if (StringRef Stem = sys::path::filename(Word.Text);
            Found.empty() && Stem.consume_back(Suffix) &&
            (Stem == Source || (!Source.ends_with(".cu") && Stem.ends_with(".cu"))))
          Found = Suffix;
    }
  return Found;
}

Expected<Fix> nameOutput(const BuildCommand &Command, const Statement &Written,
                         const WrittenWord &Source, StringRef Suffix) {
  if (Suffix == ".c")
    return failure("the output is now C++; compile NAME.cu.cpp.ii instead of NAME.cu.c");
  StringRef Name = sys::path::filename(Source.Text);
  if (Source.Quote || !Source.isPlain() || (Name != "$<" && Name.contains('$')) ||
      isGiven(Command, "-odir", "--output-directory"))
    return failure("name the output with -o");
  Fix Change;
  insertAfter(Written, Source.Outer, " -o " + (Name == "$<" ? "$(<F)" : Name.str()) + ".cpp",
              Change);
  return Change;
}

void checkTranslation(BuildChecker &Text, const BuildCommand &Command) {
  if (!runsNvcc(Command) || !hasWord(Command, {"-cuda", "--cuda"}) ||
      isGiven(Command, "-o", "--output-file"))
    return;
  const Statement *Written = Text.writtenAs(Command);
  if (!Written)
    return;
  auto IsSource = [](const WrittenWord &Word) {
    return Word.Text.ends_with(".cu") || Word.Text == "$<";
  };
  const WrittenWord &Source = count_if(Written->Words, IsSource) == 1
                                  ? *find_if(Written->Words, IsSource)
                                  : Written->Words[0];
  StringRef Suffix = expectedSuffix(Text, *Written, sys::path::filename(Source.Text));
  if (!Suffix.empty())
    Text.report(*Written, Source.Text,
                "nvcc --cuda now writes NAME.cu.cpp.ii, and the build reads NAME.cu" + Suffix.str(),
                IsSource(Source) ? nameOutput(Command, *Written, Source, Suffix)
                                 : failure("name the output of each source with -o"));
}

/// `nvcc -dryrun x.cu 2>&1 | sed 's/.*-o "a.out"//'`, unless a filter before it moves the `-o`
/// back.
bool cutsAtOutput(StringRef Pipeline) {
  return Pipeline.split(".*-o").second.contains("a.out") &&
         !Pipeline.split(".*-o").first.contains("a.out");
}

void checkDryRuns(Planner &Plan, const std::shared_ptr<const SourceFile> &File) {
  StringRef Text = File->text();
  if (!Text.contains(DryRun) || !Text.contains("a.out") || !Text.contains_insensitive("nvcc"))
    return;
  bool IsReported = false;
  for (const Statement &Command : statementsOf(File).All)
    for (StringRef Argument : Command.Arguments) {
      StringRef Option = Argument.substr(Argument.find(DryRun), DryRun.size());
      if (Option.empty() || Command.Line.empty() ||
          !cutsAtOutput(between(Option.end(), Command.Line.end())))
        continue;
      Plan.leave(Command.span(Option),
                 "this reads the libraries after the -o in nvcc's link line, but -o now comes last",
                 "read them from between -Wl,--start-group and -Wl,--end-group, and leave out the "
                 "object files");
      IsReported = true;
    }
  if (!IsReported)
    Plan.note(File->path(), Plan.program().displayPath(File->path()) +
                                " reads the link line of 'nvcc -dryrun', which now ends with its "
                                "-o; check that it still finds the libraries");
}

void planChangedNvccOutput(Planner &Plan) {
  BuildChecker Text(Plan, Effect::Targets | Effect::Options);
  for (const BuildCommand &Command : Plan.program().Builds.Commands)
    checkTranslation(Text, Command);
  if (Text.versions().last() >= OutputEndsLink)
    for (const auto &File : make_second_range(Plan.program().OtherFiles))
      checkDryRuns(Plan, File);
}

const RuleRegistration ChangedNvccOutputRule({
    .Name = "changed-nvcc-output",
    .Summary = "a build reads the output of nvcc --cuda or --dryrun, which has changed",
    .Needed = from<7000>,
    .Plan = planChangedNvccOutput,
    .Symptoms = {{.Pattern = "\\.cu\\.c(pp)?: No such file",
                  .Cause = "nvcc --cuda now names its output NAME.cu.cpp.ii."}},
});

} // namespace
} // namespace cuda_migrate
