#include "matchers/rules/warp/StatementEdits.h"

#include "matchers/source/Edits.h"
#include "matchers/source/Style.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Past a comment that ends the line, which stays with its statement.
unsigned pastComment(const SourceFile &File, unsigned Offset) {
  return Offset + File.text().slice(Offset, File.lineAfter(Offset)).rtrim().size();
}

} // namespace

bool StatementEdits::isInMacro(const Span &Where) const {
  return P.file(Where.File).macroAround(Where.Begin);
}

void StatementEdits::open(const Span &Where, Layer Depth, std::string Text) {
  int64_t Length = Where.End - Where.Begin;
  Insertions[Where.start()].emplace((UINT_MAX - Length) * Layers + Depth, std::move(Text));
}

void StatementEdits::close(const Span &Where, Layer Depth, std::string Text) {
  int64_t Length = Where.End - Where.Begin;
  unsigned End =
      Depth == Operand || isInMacro(Where) ? Where.End : pastComment(P.file(Where.File), Where.End);
  Insertions[{Where.File, End, End}].emplace((Length - UINT_MAX) * Layers - Depth, std::move(Text));
}

std::string StatementEdits::separatorIn(const Span &Statement) {
  if (isInMacro(Statement))
    return " ";
  const SourceFile &File = P.file(Statement.File);
  for (unsigned Offset : {Statement.Begin, Statement.End}) {
    Tokens Line =
        File.tokensIn(File.lineStart(File.lineOf(Offset)), File.lineStart(File.lineOf(Offset) + 1));
    if (!Line.empty() && !Statement.contains(spanOf(File, Line)))
      Crowded.push_back(spanOf(File, Line));
  }
  return (File.lineEnding() + File.indentAt(Statement.Begin)).str();
}

void StatementEdits::enclose(const Span &Statement) {
  if (!Enclosed.insert(Statement).second)
    return;
  // A macro may leave the semicolon to its user.
  bool IsOpen = isInMacro(Statement) && !is_contained(";}", P.text(Statement).back());
  std::string Separator = separatorIn(Statement);
  open(Statement, Brace, IsOpen ? "do { " : isInMacro(Statement) ? "{ " : "{" + Separator);
  close(Statement, Brace, IsOpen ? "; } while (0)" : Separator + "}");
  if (!isInMacro(Statement))
    Crowded.push_back(
        {Statement.File, Statement.Begin, pastComment(P.file(Statement.File), Statement.End)});
}

void StatementEdits::before(const Span &Statement, const std::string &Added) {
  const SourceFile &File = P.file(Statement.File);
  if (!File.inDirective(Statement.Begin))
    return open(Statement, Neighbour, Added + separatorIn(Statement));
  // `#pragma unroll` must stay next to its loop.
  unsigned Line = File.lineOf(Statement.Begin);
  open({File.path(), File.lineStart(Line), Statement.End}, Neighbour,
       (File.indentAt(File.lineStart(Line + 1)) + Added + File.lineEnding()).str());
}

void StatementEdits::after(const Span &Statement, const std::string &Added) {
  // Statements of two configurations may end together.
  if (!Enclosed.contains(Statement) && !Followers.emplace(Statement.finish(), Added).second)
    return;
  bool IsOpen = isInMacro(Statement) && !is_contained(";{}", P.text(Statement).back());
  close(Statement, Neighbour,
        IsOpen ? "; " + StringRef(Added).drop_back().str() : separatorIn(Statement) + Added);
  // What follows an opening brace goes further in.
  if (P.text(Statement) == "{" && !isInMacro(Statement))
    Crowded.push_back(
        {Statement.File, Statement.End, pastComment(P.file(Statement.File), Statement.End)});
}

void StatementEdits::surround(const Span &Expression, std::string Before, std::string After) {
  open(Expression, Operand, std::move(Before));
  close(Expression, Operand, std::move(After));
}

void StatementEdits::writeTo(Fix &Change) const {
  std::set<Edit> Edits = Replacements;
  for (const auto &[Where, Texts] : Insertions)
    if (std::string Text = join(make_second_range(Texts), ""); !Text.empty())
      Edits.insert({Where, Text});
  if (!Crowded.empty() && Definition.valid())
    Edits = withLineBreaks(P.file(Definition.File), Definition, Edits, Crowded);
  Change.Edits.merge(Edits);
}

} // namespace cuda_migrate
