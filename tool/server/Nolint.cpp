#include "tool/server/Nolint.h"

#include "matchers/project/Statement.h"
#include "matchers/source/Suppressions.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Each token, whether it starts a line, and whether space precedes it, which `#` and `#define`
/// can tell.
std::vector<std::tuple<std::string, bool, bool>> preprocessorViewOf(const std::string &Text) {
  std::vector<std::tuple<std::string, bool, bool>> View;
  unsigned LastEnd = 0;
  for (const RawToken &Token : lex(Text)) {
    StringRef Gap = StringRef(Text).slice(LastEnd, Token.Begin);
    bool FollowsSpace = Token.StartsLine || Gap.find_first_not_of("\\\r\n") != StringRef::npos;
    View.emplace_back(Token.Text, Token.StartsLine, FollowsSpace);
    LastEnd = Token.end();
  }
  return View;
}

class NolintWriter {
public:
  NolintWriter(const SourceFile &Source, const Finding &Found)
      : File(Source), Rule(Found.Rule), Check((CheckPrefix + Found.Rule).str()),
        Line(File.lineOf(Found.Where.Begin)) {}

  /// Takes the first place where the comment leaves the tokens as they are.
  std::vector<Edit> inCode() const {
    auto Before = preprocessorViewOf(File.text().str());
    for (const Edit &Candidate : placesInCode()) {
      std::string Text = File.text().str().insert(Candidate.Where.Begin, Candidate.Text);
      if (preprocessorViewOf(Text) == Before &&
          Suppressions(SourceFile(File.path(), Text)).silences(Line, Rule))
        return {Candidate};
    }
    return {};
  }

  /// A comment line may even stand inside a continued string, but not inside a continued macro.
  std::vector<Edit> inFortran() const {
    if (textOfLine(Line - 1).rtrim().ends_with("\\"))
      return {};
    return {lineAbove("!", indentOf(Line))};
  }

  /// A comment inside a statement, or after it, could become a part of a value or end a command.
  std::vector<Edit> aroundStatement(unsigned First, unsigned Last, bool MayIndent) const {
    StringRef Indent = MayIndent ? indentOf(First) : "";
    if (First == Last)
      return {lineAbove("#", Indent)};
    if (isNextLineComment(First - 1, "#"))
      --First;
    return {insertion(textOfLine(First).begin(),
                      Indent + "# NOLINTBEGIN(" + Check + ")" + File.lineEnding()),
            insertion(textOfLine(Last).end(),
                      File.lineEnding() + Indent + "# NOLINTEND(" + Check + ")")};
  }

private:
  /// Without its line end or a byte-order mark. Empty for line 0.
  StringRef textOfLine(unsigned Number) const {
    if (Number == 0)
      return "";
    StringRef Text = File.text().slice(File.lineStart(Number), File.lineStart(Number + 1));
    Text.consume_front("\xEF\xBB\xBF");
    return Text.rtrim("\r\n");
  }

  StringRef indentOf(unsigned Number) const { return textOfLine(Number).take_while(isSpace); }

  Edit insertion(const char *Place, const Twine &Text) const {
    auto Offset = unsigned(Place - File.text().begin());
    return {{File.path(), Offset, Offset}, Text.str()};
  }

  /// Adds the check to a list that starts with `Opening` on a line.
  std::optional<Edit> joinList(unsigned Number, StringRef Opening) const {
    StringRef List = textOfLine(Number).split(Opening).second;
    if (!List.contains(')'))
      return std::nullopt;
    StringRef Names = List.split(')').first;
    return insertion(Names.end(), (Names.trim().empty() ? "" : ", ") + Check);
  }

  bool isNextLineComment(unsigned Number, StringRef Mark) const {
    return textOfLine(Number).ltrim().starts_with(Mark) && joinList(Number, "NOLINTNEXTLINE(");
  }

  Edit lineAbove(StringRef Mark, StringRef Indent) const {
    if (isNextLineComment(Line - 1, Mark))
      return *joinList(Line - 1, "NOLINTNEXTLINE(");
    return insertion(textOfLine(Line).begin(),
                     Indent + Mark + " NOLINTNEXTLINE(" + Check + ")" + File.lineEnding());
  }

  std::vector<Edit> placesInCode() const {
    std::vector<Edit> Places;
    for (const auto &Joined : {joinList(Line, "NOLINT("), joinList(Line - 1, "NOLINTNEXTLINE(")})
      if (Joined)
        Places.push_back(*Joined);
    StringRef Code = textOfLine(Line).rtrim();
    bool Continues = Code.consume_back("\\");
    bool MayBeC89 = is_contained({".c", ".h"}, sys::path::extension(File.path())) &&
                    !File.text().contains("//");
    std::string Comment = "NOLINT(" + Check + ")";
    if (!Continues && !MayBeC89)
      Places.push_back(insertion(Code.end(), " // " + Comment));
    Places.push_back(insertion(Code.rtrim().end(), " /* " + Comment + " */"));
    Places.push_back(insertion(indentOf(Line).end(), "/* " + Comment + " */ "));
    return Places;
  }

  const SourceFile &File;
  std::string Rule, Check;
  unsigned Line;
};

/// All the text of a statement. Empty for one that another implies.
StringRef extentOf(const Statement &Next) {
  if (Next.Language == BuildFileKind::Python)
    return Next.Value;
  // The value of make's `define` runs up to its `endef`.
  if (!Next.Line.empty() && !Next.Value.empty() && Next.Value.end() > Next.Line.end())
    return between(Next.Line.begin(), Next.Value.end());
  return Next.Line;
}

std::vector<Edit> nolintInBuildFile(const std::shared_ptr<const SourceFile> &File,
                                    const Finding &Found) {
  BuildFileKind Kind = buildFileKind(*File);
  // The others have no `#` comments, or are read as lines of unknown meaning.
  if (!is_contained(
          {BuildFileKind::Make, BuildFileKind::CMake, BuildFileKind::Shell, BuildFileKind::Python},
          Kind))
    return {};
  unsigned Line = File->lineOf(Found.Where.Begin), First = Line, Last = Line;
  bool IsInStatement = false;
  for (const Statement &Next : statementsOf(File).All) {
    StringRef Extent = extentOf(Next);
    if (Extent.empty())
      continue;
    Span Where = Next.span(Extent);
    if (File->lineOf(Where.Begin) > Last || File->lineOf(Where.End) < First)
      continue;
    IsInStatement = true;
    First = std::min(First, File->lineOf(Where.Begin));
    Last = std::max(Last, File->lineOf(Where.End));
  }
  // The line after the statement would be the first of its here-document.
  StringRef Text = File->text().slice(File->lineStart(First), File->lineStart(Last + 1));
  if (!IsInStatement || (Kind == BuildFileKind::Shell && First != Last && Text.contains("<<")))
    return {};
  // After a tab, make would pass the comment to the shell.
  return NolintWriter(*File, Found).aroundStatement(First, Last, Kind != BuildFileKind::Make);
}

} // namespace

std::vector<Edit> nolintFor(const Program &P, const Finding &Found) {
  const SourceFile &File = P.file(Found.Where.File);
  if (P.Files.contains(File.path()))
    return NolintWriter(File, Found).inCode();
  if (isFortran(File.path()))
    return NolintWriter(File, Found).inFortran();
  return nolintInBuildFile(P.OtherFiles.at(File.path()), Found);
}

} // namespace cuda_migrate
