#include "matchers/source/SourceFile.h"

#include "matchers/source/DoubleBytes.h"
#include "matchers/source/EndOfFileMark.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/DJB.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr llvm::StringLiteral ByteOrderMark = "\xEF\xBB\xBF";

/// Blanks the bytes that Windows compilers passed over: a last Ctrl-Z, and a false backslash that
/// would join the next line to a `//` comment. Nothing if the text has none.
std::optional<std::string> withoutWindowsBytes(StringRef Text) {
  std::optional<std::string> Corrected;
  for (size_t At : falseBackslashesIn(Text))
    if (Text.substr(At + 1).ltrim(" \t\r").starts_with('\n') &&
        Text.slice(Text.rfind('\n', At) + 1, At).contains("//"))
      (Corrected ? *Corrected : Corrected.emplace(Text))[At] = ' ';
  if (std::optional<size_t> At = endOfFileMarkIn(Text))
    (Corrected ? *Corrected : Corrected.emplace(Text))
        .replace(*At, Text.size(), Text.size() - *At, ' ');
  return Corrected;
}

std::vector<RawToken> lexFile(const std::string &Text) {
  std::optional<std::string> Corrected = withoutWindowsBytes(Text);
  std::vector<RawToken> All = lex(Corrected ? *Corrected : Text);
  for (RawToken &Token : All)
    Token.Text = StringRef(Text).substr(Token.Begin, Token.Text.size());
  return All;
}

Tokens firstLine(Tokens Text) {
  return Text.take_front(
      1 +
      Text.drop_front().take_until([](const RawToken &Next) { return Next.StartsLine; }).size());
}

bool startsDirective(const RawToken &Token) { return Token.StartsLine && Token.is(tok::hash); }

/// The number of tokens that spell three of these brackets, or 0.
size_t chevronTokens(Tokens Text, char Bracket) {
  size_t Count = 0;
  for (auto [Index, Token] : enumerate(Text.take_front(3))) {
    if (Token.Text.find_first_not_of(Bracket) != StringRef::npos)
      return 0;
    if ((Count += Token.Text.size()) == 3)
      return Index + 1;
  }
  return 0;
}

MacroDefinition readMacro(const std::string &Path, Tokens Definition) {
  MacroDefinition Macro{.Name = Definition[0].Text.str()};
  Macro.Whole = {Path, Definition[0].Begin, Definition.back().end()};
  Tokens Body = Definition.drop_front();
  if (!Body.empty() && Body[0].is(tok::l_paren) && Body[0].Begin == Definition[0].end()) {
    size_t Length = closingBracket(Body).value_or(0) + 1;
    for (const RawToken &Token : Body.take_front(Length))
      if (Token.isIdentifier() || Token.is(tok::ellipsis))
        Macro.Parameters.push_back(Token.isIdentifier() ? Token.Text.str() : "__VA_ARGS__");
    Body = Body.drop_front(Length);
  }
  Macro.Body = {Path, Body.empty() ? Macro.Whole.End : Body[0].Begin, Macro.Whole.End};
  return Macro;
}

} // namespace

SourceFile::SourceFile(std::string RealPath, std::string Bytes, bool HasSwitch)
    : Path(std::move(RealPath)), Text(std::move(Bytes)), Digest(xxh3_64bits(Text)),
      MostlyCrLf(text().count("\r\n") * 2 > text().count('\n')) {
  std::vector<RawToken> All = lexFile(Text);
  std::optional<size_t> Open;
  for (Tokens Rest = All; !Rest.empty();) {
    Tokens Line = firstLine(Rest);
    if (startsDirective(Line[0]) && Line.size() > 1)
      readDirective(Line, Open);
    Rest = Rest.drop_front(Line.size());
  }
  unsigned Constants = 0;
  for (Branch &Arm : Branches)
    Arm.Test.labelConstants(Path, Constants);
  findIncludeGuard(All);
  if (HasSwitch)
    IncludeGuard.reset();
  findPreambleEnd(All);
  findSplitChevrons(All);
  for (const RawToken &Token : All)
    if (Token.isIdentifier() || Token.isString())
      WordHashes.push_back(djbHash(Token.Text));
  std::ranges::sort(WordHashes);
  WordHashes.erase(llvm::unique(WordHashes), WordHashes.end());
  WordHashes.shrink_to_fit();
}

void SourceFile::readDirective(Tokens Line, std::optional<size_t> &Open) {
  Directives.emplace_back(Line[0].Begin, Line.back().end());
  StringRef Keyword = Line[1].Text;
  Tokens Operand = Line.drop_front(2);
  if (Keyword == "include" && !Operand.empty()) {
    StringRef Written = text().slice(Operand[0].Begin, Operand.back().end());
    if (Operand[0].isString())
      Includes.push_back({Operand[0].unquoted().str(), false, Line[0].Begin});
    else if (Written.consume_front("<"))
      Includes.push_back({Written.split('>').first.str(), true, Line[0].Begin});
  } else if (Keyword == "define" && !Operand.empty()) {
    Macros.push_back(readMacro(Path, Operand));
  }

  bool NextArm = is_contained({"elif", "elifdef", "elifndef", "else"}, Keyword);
  std::optional<size_t> Previous;
  if (Open && (NextArm || Keyword == "endif")) {
    Branches[*Open].End = Line[0].Begin;
    Previous = std::exchange(Open, Branches[*Open].Parent);
  }
  if ((NextArm && Previous) || is_contained({"if", "ifdef", "ifndef"}, Keyword)) {
    Branches.push_back({Condition::parse(Line.drop_front()), Line.back().end(),
                        unsigned(Text.size()) + 1, Open, Previous});
    Open = Branches.size() - 1;
  }
}

/// It holds all the code. Other directives, such as includes, may come before it.
void SourceFile::findIncludeGuard(Tokens All) {
  // In a file with nothing else, the bodies of macros are the code.
  bool OnlyMacros = all_of(All, [&](const RawToken &Token) {
    return inDirective(Token.Begin) || macroAround(Token.Begin);
  });
  auto IsCode = [&](const RawToken &Token) {
    return !inDirective(Token.Begin) && (OnlyMacros || !macroAround(Token.Begin));
  };
  Tokens Code = All.drop_until(IsCode);
  std::vector<const Branch *> Around;
  if (!Code.empty())
    Around = branchesAround(Code[0].Begin);
  else if (!Branches.empty())
    Around = {Branches.data()};
  if (Around.empty())
    return;
  const Branch &Outer = *Around[0];
  size_t Index = &Outer - Branches.data();
  auto Macro =
      partition_point(Macros, [&](const auto &Next) { return Next.Whole.Begin < Outer.Begin; });
  if (Macro != Macros.end() && Outer.Test.spell(true) == "!defined(" + Macro->Name + ")" &&
      Macro->Body.End - Macro->Body.Begin <= 1 && !Outer.Previous &&
      (!Code.empty() || Macro == Macros.begin()) &&
      none_of(Branches, [&](const Branch &Arm) { return Arm.Previous == Index; }) &&
      all_of(Code, [&](const RawToken &Token) {
        return (Macro->Whole.Begin <= Token.Begin && Token.Begin < Outer.End) || !IsCode(Token);
      }))
    std::tie(IncludeGuard, GuardMacro) = std::pair(Index, Macro->Name);
}

void SourceFile::findPreambleEnd(Tokens All) {
  PreambleEnd = text().starts_with(ByteOrderMark) ? ByteOrderMark.size() : 0;
  if (All.empty())
    return;
  // With no include to follow, go below the file's opening comment.
  StringRef Opening = text().take_front(All[0].Begin);
  StringRef Gap = Opening.contains('\r') ? "\r\n\r\n" : "\n\n";
  if (size_t Blank = Opening.rfind(Gap);
      Blank != StringRef::npos &&
      Opening.substr(Blank).count("*/") <= Opening.substr(Blank).count("/*"))
    PreambleEnd = Blank + Gap.size();

  auto DefinesGuard = [&](Tokens Line) {
    return IncludeGuard && Line[1].Text == "define" &&
           Branches[*IncludeGuard].Test.spell(true) == "!defined(" + Line[2].Text.str() + ")";
  };
  bool Pending = false;
  for (Tokens Rest = All; !Rest.empty() && startsDirective(Rest[0]);) {
    Tokens Line = firstLine(Rest);
    Rest = Rest.drop_front(Line.size());
    Pending |= Line.size() > 2 &&
               (Line[1].Text == "include" || Line[2].Text == "once" || DefinesGuard(Line));
    if (!Pending || !branchesAround(Line.back().end()).empty())
      continue;
    // Only comments lie between here and the next token.
    StringRef Between = text().slice(Line.back().end(), Rest.empty() ? Text.size() : Rest[0].Begin);
    size_t Break = Between.find('\n');
    if (Between.take_front(Break).count("/*") > Between.take_front(Break).count("*/"))
      Break = Between.find('\n', Between.find("*/"));
    PreambleEnd = Line.back().end() + (Break == StringRef::npos ? Between.size() : Break + 1);
    Pending = false;
  }
}

void SourceFile::findSplitChevrons(Tokens All) {
  bool InLaunch = false;
  for (size_t Index = 1; Index < All.size(); ++Index) {
    Tokens Rest = All.drop_front(Index);
    size_t Length = chevronTokens(Rest, InLaunch ? '>' : '<');
    if (!Length || All[Index - 1].Text == "operator")
      continue;
    if (InLaunch && !(Length < Rest.size() && Rest[Length].is(tok::l_paren)))
      continue;
    InLaunch = !InLaunch;
    unsigned Begin = Rest[0].Begin, End = Rest[Length - 1].end();
    if (End - Begin > 3 && !text().slice(Begin, End).contains('\n'))
      SplitChevrons.emplace_back(Begin, End);
    Index += Length - 1;
  }
}

Tokens SourceFile::tokens() const {
  if (CachedTokens.empty())
    CachedTokens = lexFile(Text);
  return CachedTokens;
}

Tokens SourceFile::tokensIn(unsigned Begin, unsigned End) const {
  Tokens All = tokens();
  return {std::ranges::lower_bound(All, Begin, {}, &RawToken::Begin),
          std::ranges::lower_bound(All, std::max(Begin, End), {}, &RawToken::Begin)};
}

std::vector<Span> SourceFile::spellingsOf(StringRef Identifier, NeighbourTest Fits) const {
  std::vector<Span> Found;
  uint32_t Hash = djbHash(Identifier);
  if (!std::ranges::binary_search(WordHashes, Hash))
    return Found;
  if (CachedWords.empty()) {
    for (auto [Index, Token] : enumerate(tokens()))
      if (Token.isIdentifier() || Token.isString())
        CachedWords.emplace_back(djbHash(Token.Text), Index);
    std::ranges::sort(CachedWords);
  }
  Tokens All = tokens();
  auto TokenAt = [&](unsigned Index) { return Index < All.size() ? All[Index] : RawToken(); };
  for (auto Word = lower_bound(CachedWords, std::pair(Hash, 0U));
       Word != CachedWords.end() && Word->first == Hash; ++Word)
    if (const RawToken &Token = All[Word->second];
        (!Fits || Fits(TokenAt(Word->second - 1), TokenAt(Word->second + 1))) &&
        Token.Text == Identifier)
      Found.push_back({Path, Token.Begin, Token.end()});
  return Found;
}

const MacroDefinition *SourceFile::macroAround(unsigned Offset) const {
  auto Next = partition_point(Macros, [&](const auto &Macro) { return Macro.Body.End <= Offset; });
  return Next != Macros.end() && Next->Body.Begin <= Offset ? &*Next : nullptr;
}

bool SourceFile::inDirective(unsigned Offset) const {
  auto Next = partition_point(Directives, [&](const auto &Line) { return Line.second <= Offset; });
  return Next != Directives.end() && Next->first <= Offset && !macroAround(Offset);
}

unsigned SourceFile::lineStart(unsigned Line) const {
  if (CachedLineStarts.empty()) {
    CachedLineStarts.push_back(0);
    for (auto [Offset, Byte] : enumerate(Text))
      if (Byte == '\n')
        CachedLineStarts.push_back(Offset + 1);
  }
  return Line <= CachedLineStarts.size() ? CachedLineStarts[Line - 1] : Text.size();
}

unsigned SourceFile::lineOf(unsigned Offset) const {
  lineStart(1);
  return upper_bound(CachedLineStarts, Offset) - CachedLineStarts.begin();
}

StringRef SourceFile::indentAt(unsigned Offset) const {
  return text().substr(lineStart(lineOf(Offset))).take_while([](char Next) {
    return Next == ' ' || Next == '\t';
  });
}

unsigned SourceFile::lineAfter(unsigned Offset) const {
  unsigned NextLine = lineStart(lineOf(Offset) + 1);
  StringRef Rest = text().slice(Offset, NextLine);
  bool Continues = Rest.count("/*") > Rest.count("*/") || Rest.rtrim().ends_with("\\");
  return Continues || !tokensIn(Offset, NextLine).empty() ? Offset : NextLine;
}

std::vector<const Branch *> SourceFile::branchesAround(unsigned Offset) const {
  size_t Started =
      partition_point(Branches, [&](const Branch &Arm) { return Arm.Begin <= Offset; }) -
      Branches.begin();
  std::vector<const Branch *> Around;
  if (!Started)
    return Around;
  for (std::optional<size_t> Index = Started - 1; Index; Index = Branches[*Index].Parent)
    if (Offset <= Branches[*Index].End && Index != IncludeGuard)
      Around.insert(Around.begin(), &Branches[*Index]);
  return Around;
}

std::vector<std::pair<const Condition *, bool>>
SourceFile::requirementsOf(const Branch &Arm) const {
  std::vector<std::pair<const Condition *, bool>> Required;
  if (Arm.Test.Op != Condition::All || !Arm.Test.Operands.empty())
    Required.emplace_back(&Arm.Test, true);
  for (std::optional<size_t> Index = Arm.Previous; Index; Index = Branches[*Index].Previous)
    Required.emplace_back(&Branches[*Index].Test, false);
  return Required;
}

std::vector<std::string> SourceFile::conditionsAt(unsigned Offset) const {
  std::vector<std::string> Conditions;
  for (const Branch *Arm : branchesAround(Offset))
    for (auto [Test, Value] : requirementsOf(*Arm))
      Conditions.push_back(Test->spell(Value));
  return Conditions;
}

bool SourceFile::assumeReached(unsigned Offset, Assumptions &Assumed) const {
  for (const Branch *Arm : branchesAround(Offset))
    for (auto [Test, Value] : requirementsOf(*Arm))
      if (!Test->assume(Value, Assumed))
        return false;
  return true;
}

std::vector<Assumptions> SourceFile::waysAround(unsigned Offset) const {
  std::vector<Assumptions> Ways;
  for (const Branch *Arm : branchesAround(Offset))
    for (auto [Test, Value] : requirementsOf(*Arm))
      if (Assumptions Way; Test->assume(!Value, Way) && !Way.empty())
        Ways.push_back(Way);
  return Ways;
}

std::optional<unsigned> SourceFile::outermostBranchAt(unsigned Offset) const {
  std::vector<const Branch *> Around = branchesAround(Offset);
  return Around.empty() ? std::nullopt : std::optional(lineAfter(Around[0]->Begin));
}

bool SourceFile::isForOtherToolkits(unsigned Offset, const VersionRange &Versions,
                                    Pass During) const {
  for (const Branch *Arm : branchesAround(Offset))
    for (auto [Test, Value] : requirementsOf(*Arm))
      if (!Test->canBe(Value, Versions, During))
        return true;
  return false;
}

std::optional<std::string> SourceFile::parserView(const Assumptions &Assumed) const {
  std::string View = withoutWindowsBytes(Text).value_or(Text);
  for (auto [Begin, End] : SplitChevrons)
    View.replace(Begin, End - Begin,
                 std::string(3, Text[Begin]) + std::string(End - Begin - 3, ' '));
  if (!Assumed.empty())
    for (auto [Index, Arm] : enumerate(Branches))
      if (Index != IncludeGuard)
        Arm.Test.impose(Assumed, View);
  return View == Text ? std::nullopt : std::optional(View);
}

} // namespace cuda_migrate
