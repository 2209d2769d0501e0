#include "matchers/plan/Planner.h"
#include "matchers/project/Readers.h"
#include "matchers/source/DoubleBytes.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr const char *Message = "this Shift-JIS or GBK character ends in the byte of a backslash";

void check(Planner &Plan, const SourceFile &File, StringRef CommentMark) {
  StringRef Text = File.text();
  for (unsigned At : falseBackslashesIn(Text)) {
    Span Where{File.path(), At - 1, At + 1};
    unsigned Start = File.lineStart(File.lineOf(At));
    auto [Rest, Following] = Text.substr(At + 1).split('\n');
    bool IsCode = CommentMark == "//" &&
                  any_of(File.tokensIn(Start, UINT_MAX).take_while([&](const RawToken &Token) {
                    return Token.Begin <= At;
                  }),
                         [&](const RawToken &Token) { return At < Token.end(); });
    // Those who built with gcc have doubled it.
    if (IsCode && !Rest.starts_with("\\"))
      Plan.leave(Where, Message + std::string(", which gcc takes for an escape"),
                 "convert the file with 'iconv -f CP932 -t UTF-8', or -f GBK");
    else if (!IsCode && Rest.trim().empty() && Text.slice(Start, At).contains(CommentMark) &&
             !Following.split('\n').first.trim().empty())
      Plan.report(Where, Message + std::string(", so the comment swallows the next line"),
                  Fix{{{Where.finish(), "."}}});
  }
}

void plan(Planner &Plan) {
  for (const auto &File : make_second_range(Plan.program().Files))
    check(Plan, *File, "//");
  for (const auto &[Path, File] : Plan.program().OtherFiles)
    if (buildFileKind(Path) == BuildFileKind::Make)
      check(Plan, *File, "#");
}

const RuleRegistration FalseBackslashRule({
    .Name = "false-backslash",
    .Summary = "a Shift-JIS or GBK character ends in the byte of a backslash",
    .Needed = from<0>,
    .Plan = plan,
});

} // namespace
} // namespace cuda_migrate
