#include "matchers/plan/Planner.h"
#include "matchers/project/Readers.h"
#include "matchers/source/DoubleBytes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr const char *Message = "this Shift-JIS or GBK character ends in a backslash byte";

void checkFalseBackslash(Planner &Plan, const SourceFile &File, StringRef CommentMark) {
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
      Plan.leave(Where, Message + std::string(", which gcc reads as an escape"),
                 "convert the file with 'iconv -f CP932 -t UTF-8', or -f GBK");
    else if (!IsCode && Rest.trim().empty() && Text.slice(Start, At).contains(CommentMark) &&
             !Following.split('\n').first.trim().empty())
      Plan.report(Where, Message + std::string(", so the comment swallows the next line"),
                  Fix{{{Where.finish(), "."}}});
  }
}

/// A character by itself may also be a Latin-1 letter before a backslash. It matters where the
/// comment would swallow a statement.
void checkLoneCharacters(Planner &Plan, const SourceFile &File) {
  StringRef Text = File.text();
  for (size_t At = Text.find('\\', 1); At != StringRef::npos; At = Text.find('\\', At + 1)) {
    if (isASCII(Text[At - 1]))
      continue;
    auto Offset = unsigned(At);
    StringRef Line = Text.slice(File.lineStart(File.lineOf(Offset)), At);
    auto [Rest, Following] = Text.substr(At + 1).split('\n');
    StringRef Next = Following.split('\n').first.split("//").first.trim();
    bool IsCode = Next.starts_with("#") || Next.find_first_of(";{}") != StringRef::npos;
    const UTF8 *Start = Line.bytes_begin();
    if (IsCode && Rest.trim().empty() && Line.contains("//") &&
        !isLegalUTF8String(&Start, Line.bytes_end()) &&
        !is_contained(falseBackslashesIn(Text), Offset)) {
      Span Where{File.path(), Offset - 1, Offset + 1};
      Plan.report(Where, "this comment ends in a backslash byte, and swallows the next line",
                  Fix{.Edits = {{Where.finish(), "."}},
                      .Assumption = "the file is in Shift-JIS or GBK, and not in Latin-1"});
    }
  }
}

void planFalseBackslash(Planner &Plan) {
  for (const auto &File : make_second_range(Plan.program().Files)) {
    checkFalseBackslash(Plan, *File, "//");
    checkLoneCharacters(Plan, *File);
  }
  for (const auto &[Path, File] : Plan.program().OtherFiles)
    if (buildFileKind(Path) == BuildFileKind::Make)
      checkFalseBackslash(Plan, *File, "#");
}

const RuleRegistration FalseBackslashRule({
    .Name = "false-backslash",
    .Summary = "a Shift-JIS or GBK character ends in a backslash byte",
    .Harm = Severity::WrongResult,
    .Needed = from<0>,
    .Plan = planFalseBackslash,
});

} // namespace
} // namespace cuda_migrate
