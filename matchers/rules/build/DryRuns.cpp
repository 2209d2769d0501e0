#include "matchers/rules/build/DryRuns.h"

#include "matchers/project/Shell.h"
#include "matchers/project/Statement.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr Release OutputEndsLink = 10000;
constexpr StringRef Option = "-dryrun";
/// Has no double quote, square bracket or comma, so it reads the same in a script, make and m4.
constexpr StringRef OldOrderFilter = R"(sed -E 's/(-Wl.--start-group.*) (-o .a.out.)/\2 \1/')";

/// Whether the shell gives the option to a command of this line, and does not take it as text.
bool runsDry(const std::shared_ptr<const SourceFile> &File, const Span &Line) {
  return any_of(statementsOf(File).All, [&](const Statement &Next) {
    return is_contained({BuildFileKind::Shell, BuildFileKind::Make, BuildFileKind::Configure},
                        Next.Language) &&
           any_of(Next.Words, [&](const WrittenWord &Word) {
             return Word.Text.contains(Option) && !Word.Quote &&
                    Line.contains(Next.span(Word.Text));
           });
  });
}

/// The pipe that takes the output of the command around an offset, outside quotes and comments.
std::optional<size_t> pipeAfter(StringRef Line, size_t Offset) {
  char Quote = 0;
  for (size_t Index = 0; Index < Line.size(); ++Index) {
    char Next = Line[Index];
    if (Next == '\\' && Quote != '\'')
      ++Index;
    else if (Quote)
      Quote = Next == Quote ? '\0' : Quote;
    else if (Next == '"' || Next == '\'')
      Quote = Next;
    else if (Next == '#')
      break;
    else if (Index > Offset &&
             (Next == ';' || is_contained({"&&", "||", "|&"}, Line.substr(Index, 2))))
      return std::nullopt;
    else if (Index > Offset && Next == '|')
      return Index;
  }
  return std::nullopt;
}

/// Puts the old order back before the pipeline's own filters see the line. False if there is no
/// such pipeline.
bool checkPipeline(Planner &Plan, const Span &Line) {
  StringRef Text = Plan.program().text(Line);
  size_t Start = Text.find(Option);
  std::optional<size_t> Pipe = pipeAfter(Text, Start);
  if (!Pipe || !Text.substr(*Pipe).contains("a.out") || !Text.substr(*Pipe).contains(".*-o"))
    return false;
  auto At = [&](size_t Offset) { return unsigned(Line.Begin + Offset); };
  if (!Text.contains(OldOrderFilter))
    Plan.report(
        {Line.File, At(Start), At(Start + Option.size())},
        "this takes the libraries from behind the -o of nvcc's link line, which now ends it",
        Fix{{{{Line.File, At(*Pipe), At(*Pipe)}, "| " + OldOrderFilter.str() + " "}}});
  return true;
}

} // namespace

void checkDryRuns(Planner &Plan) {
  if (Plan.options().Versions.last() < OutputEndsLink)
    return;
  const Program &P = Plan.program();
  for (const auto &[Path, File] : P.OtherFiles) {
    StringRef Text = File->text();
    if (!Text.contains(Option) || !Text.contains("a.out") || !Text.contains_insensitive("nvcc"))
      continue;
    bool IsUnderstood = false, HasOtherReader = false;
    for (const Span &Line : logicalLines(*File)) {
      StringRef Written = P.text(Line).ltrim();
      if (!Written.contains(Option) || Written.starts_with("#"))
        continue;
      if (runsDry(File, Line) && checkPipeline(Plan, Line))
        IsUnderstood = true;
      else
        HasOtherReader |= Written.contains("a.out");
    }
    if (!IsUnderstood || HasOtherReader)
      Plan.note(Path, P.displayPath(Path) +
                          " reads the link line of 'nvcc -dryrun', which now ends with its "
                          "-o; check that it still finds the libraries");
  }
}

} // namespace cuda_migrate
