#include "matchers/source/Configured.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr StringRef Suffixes[] = {".cmake.in", ".in.cmake", ".cmakein",  ".cmake",
                                  ".in",       ".meson",    ".template", ".tmpl"};
constexpr StringRef Extensions[] = {".h",   ".hh",  ".hpp", ".hxx", ".cuh",
                                    ".inl", ".inc", ".cu",  ".c",   ".cpp"};
constexpr StringRef ConditionalDefines[] = {"cmakedefine", "cmakedefine01", "mesondefine"};
constexpr StringRef DeviceKeywords[] = {"__constant__", "__device__", "texture", "surface"};
constexpr size_t ShortestLine = 8;

/// The length of the `@NAME@` or `${NAME}` that the text starts with, or 0.
size_t placeholderLength(StringRef Text) {
  StringRef Open = Text.starts_with("@") ? "@" : "${", Close = Open == "@" ? "@" : "}";
  if (!Text.consume_front(Open))
    return 0;
  StringRef Name = Text.take_while([](char Next) { return isAlnum(Next) || Next == '_'; });
  if (Name.empty() || !Text.drop_front(Name.size()).starts_with(Close))
    return 0;
  return Open.size() + Name.size() + Close.size();
}

std::vector<StringRef> betweenPlaceholders(StringRef Line) {
  std::vector<StringRef> Parts;
  size_t Start = 0;
  for (size_t At = 0; At < Line.size(); At = std::max(At + 1, Start))
    if (size_t Length = placeholderLength(Line.substr(At))) {
      Parts.push_back(Line.slice(Start, At));
      Start = At + Length;
    }
  Parts.push_back(Line.substr(Start));
  return Parts;
}

void blank(std::string &View, unsigned Begin, unsigned End) {
  for (unsigned At = Begin; At < End; ++At)
    if (!isSpace(View[At]))
      View[At] = ' ';
}

/// Whether the build decides if the line defines its macro.
bool isConditionalDefine(const SourceFile &Template, Tokens Line) {
  if (Line.size() < 2 || !Line[0].is(tok::hash))
    return false;
  // Autoconf writes `#undef` for the purpose.
  return is_contained(ConditionalDefines, Line[1].Text) ||
         (Line[1].Text == "undef" && Template.macros().empty());
}

void maskLine(const SourceFile &Template, Tokens Line, std::string &View) {
  unsigned Begin = Line[0].Begin, End = Line.back().end();
  // A placeholder on a line of its own stands for whole lines.
  if (isConditionalDefine(Template, Line) ||
      placeholderLength(Template.text().substr(Begin)) == End - Begin)
    return blank(View, Begin, End);
  // In `class @EXPORT@ Name {`, it would be taken for the name.
  for (size_t At = 1; At + 3 < Line.size(); ++At)
    if (is_contained({"class", "struct"}, Line[At - 1].Text) && Line[At].Text == "@" &&
        Line[At + 2].Text == "@" && Line[At + 3].isIdentifier() &&
        (At + 4 == Line.size() || is_contained({tok::l_brace, tok::colon}, Line[At + 4].Kind)))
      blank(View, Line[At].Begin, Line[At + 2].end());
  for (const RawToken &Token : Line) {
    // The lexer takes the `$` of `a${B}` for a part of the name.
    unsigned At = Token.isIdentifier() ? Token.end() - 1 : Token.Begin;
    size_t Length = placeholderLength(StringRef(View).substr(At));
    for (size_t Next = At; Next < At + Length; ++Next)
      if (StringRef("@{}").contains(View[Next]))
        View[Next] = '$';
  }
}

} // namespace

std::string configuredPath(StringRef Path) {
  for (StringRef Suffix : Suffixes)
    if (StringRef Made = Path;
        Made.consume_back(Suffix) && is_contained(Extensions, sys::path::extension(Made)))
      return Made.str();
  StringRef Extension = sys::path::extension(Path);
  if (Extension == ".hin")
    return Path.drop_back(2).str();
  if (StringRef Stem = Path.drop_back(Extension.size());
      is_contained(Extensions, Extension) && Stem.consume_back(".in"))
    return (Stem + Extension).str();
  return "";
}

bool holdsCode(const SourceFile &Template) {
  for (Tokens Rest = Template.tokens(); Rest.size() > 1; Rest = Rest.drop_front()) {
    const RawToken &Token = Rest[0];
    if (Template.inDirective(Token.Begin))
      continue;
    bool IsCall = Token.isIdentifier() && Rest[1].is(tok::l_paren);
    bool IsInTable = Token.isString() && !Template.macroAround(Token.Begin) &&
                     betweenPlaceholders(Token.Text).size() == 1 && Token.Text != "\"C\"";
    if (IsCall || IsInTable || is_contained(DeviceKeywords, Token.Text))
      return true;
  }
  return false;
}

bool isConfiguredFrom(StringRef Text, StringRef Template) {
  size_t All = 0, Kept = 0;
  for (StringRef Line : split(Template, '\n')) {
    Line = Line.trim();
    // Any two headers may share directives, comments and braces.
    if (Line.size() < ShortestLine || StringRef("#/*").contains(Line[0]) ||
        placeholderLength(Line) == Line.size())
      continue;
    ++All;
    Kept += all_of(betweenPlaceholders(Line), [&](StringRef Part) { return Text.contains(Part); });
  }
  return Kept > 0 && Kept * 3 >= All;
}

void maskPlaceholders(const SourceFile &Template, std::string &View) {
  for (Tokens Rest = Template.tokens(); !Rest.empty();) {
    size_t Length = 1 + Rest.drop_front().take_until(std::mem_fn(&RawToken::StartsLine)).size();
    maskLine(Template, Rest.take_front(Length), View);
    Rest = Rest.drop_front(Length);
  }
}

} // namespace cuda_migrate
