#include "matchers/plan/VersionGuard.h"

#include "matchers/model/Failure.h"
#include "matchers/source/Edits.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

/// More than this is no longer a small diff.
constexpr size_t MaxLines = 12;

bool endsStatement(const RawToken &Token) {
  return is_contained({tok::semi, tok::l_brace, tok::r_brace}, Token.Kind);
}

/// The whole lines of the statement or the directive around some text. Invalid if a directive or a
/// comment keeps them from being repeated.
Span linesAround(const SourceFile &File, const Span &Text) {
  auto IsCode = [&](const RawToken &Token) {
    return !File.inDirective(Token.Begin) && !File.macroAround(Token.Begin);
  };
  Tokens Inside = File.tokensIn(Text.Begin, Text.End);
  const RawToken *First = Inside.begin(), *Last = Inside.end() - 1;
  bool InCode = IsCode(*First);
  auto IsCut = [&](const RawToken &Before, const RawToken &After) {
    return After.StartsLine &&
           (!InCode || endsStatement(Before) || !IsCode(Before) || !IsCode(After));
  };
  while (First != File.tokens().begin() && !IsCut(First[-1], *First))
    --First;
  while (Last + 1 != File.tokens().end() && !IsCut(*Last, Last[1]))
    ++Last;
  Span Lines{File.path(), First->Begin - unsigned(File.indentAt(First->Begin).size()),
             File.lineAfter(Last->end())};
  StringRef Above = File.text().take_front(Lines.Begin);
  Above.consume_front("\xEF\xBB\xBF");
  bool IsWhole = (Above.empty() || Above.ends_with("\n")) &&
                 (Lines.End == File.text().size() || textAt(File, Lines).ends_with("\n"));
  return IsWhole && (!InCode || std::all_of(First, Last, IsCode)) ? Lines : Span();
}

} // namespace

Expected<Fix> guardByVersion(const SourceFile &File, const Proposal &Proposed) {
  Release Successor = Proposed.Versions.Successor;
  Span Edited = Proposed.Where;
  Edited.End = std::max(Edited.End, Edited.Begin + 1);
  for (const Edit &Change : Proposed.Edits)
    Edited = {Change.Where.File == Edited.File ? Edited.File : "",
              std::min(Edited.Begin, Change.Where.Begin), std::max(Edited.End, Change.Where.End)};
  Span Lines = Edited.valid() ? linesAround(File, Edited) : Span();
  std::string Old = textAt(File, Lines).str(), New = Old, Break = File.lineEnding().str();
  if (!Lines.contains(Edited) || !Lines.valid() || count(Old, '\n') > ptrdiff_t(MaxLines) ||
      Successor > Proposed.Versions.Ended)
    return failure(
        "the new form needs {0}; raise --oldest, or write both forms under an #if on {1}",
        nameOf(Successor), Proposed.VersionMacro);
  for (const auto &[Where, Text] : reverse(Proposed.Edits))
    New.replace(Where.Begin - Lines.Begin, Where.End - Where.Begin, Text);

  std::string Test = formatv("#if {0} >= {1}", Proposed.VersionMacro, Successor);
  Fix Guarded{.Assumption = Proposed.Assumption};
  for (Helper Added : Proposed.Helpers) {
    Added.Open = Test;
    Added.Close = "#endif";
    Guarded.Helpers.insert(Added);
  }
  if (!Proposed.VersionHeader.empty()) {
    // Beside the guard if that is at file scope, and else under the tests that the use is under.
    bool IsDirective = StringRef(Old).ltrim().starts_with("#");
    std::vector<std::string> Tests = File.conditionsAt(Lines.Begin);
    Helper Line = IsDirective ? inclusion(File, Lines.Begin, Proposed.VersionHeader)
                              : inclusionFor(File, Lines.Begin, Proposed.VersionHeader);
    if (!IsDirective && !Tests.empty()) {
      Line.Open = "#if (" + join(Tests, ") && (") + ")";
      Line.Close = "#endif";
    }
    Guarded.Helpers.insert(Line);
  }
  auto AsLines = [&](const std::string &Text) {
    return Text.ends_with('\n') ? Text : Text + Break;
  };
  std::string Opening = Test + Break + AsLines(New) + "#else";
  if (StringRef(New).trim().empty())
    Opening = formatv("#if {0} < {1}", Proposed.VersionMacro, Successor);
  Guarded.Edits = {{Lines, Opening + Break + AsLines(Old) + "#endif" + Break}};
  return Guarded;
}

} // namespace cuda_migrate
