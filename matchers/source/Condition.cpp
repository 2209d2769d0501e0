#include "matchers/source/Condition.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr unsigned MaxNesting = 64;
constexpr char LabelMark = '@';

/// False if the test is on the toolkit's version or architecture, and cannot have this outcome.
bool testCanBe(StringRef Test, bool Value, const VersionRange &Versions, Pass During = Pass::Any) {
  if (During == Pass::Device && (Test == "defined(__CUDA_ARCH__)" || Test == "__CUDA_ARCH__"))
    return Value;
  SmallVector<StringRef> Parts;
  Test.split(Parts, ' ');
  unsigned Number = 0;
  if (Parts.size() != 3 || Parts[2].getAsInteger(10, Number))
    return true;
  unsigned Least = Versions.Oldest.getMajor(), Most = Versions.Target.getMajor();
  if (Parts[0] == "CUDART_VERSION" || Parts[0] == "CUDA_VERSION") {
    Least = Versions.first();
    Most = Versions.last();
  } else if (During == Pass::Device && Parts[0] == "__CUDA_ARCH__") {
    Least = oldestArchitecture(Versions.Oldest);
    Most = UINT_MAX;
  } else if (Parts[0] != "__CUDACC_VER_MAJOR__") {
    return true;
  }
  unsigned Nearest = std::clamp(Number, Least, std::max(Least, Most));
  return any_of(std::array{Least, Nearest, Most}, [&](unsigned Toolkit) {
    return StringSwitch<bool>(Parts[1])
               .Case("<", Toolkit < Number)
               .Case("<=", Toolkit <= Number)
               .Case(">", Toolkit > Number)
               .Case(">=", Toolkit >= Number)
               .Case("==", Toolkit == Number)
               .Case("!=", Toolkit != Number)
               .Default(Value) == Value;
  });
}

/// The compiler decides these tests, and no build can change them.
bool isPinned(StringRef Test) {
  return Test.contains("__CUDACC__") || Test.contains("__cplusplus");
}

bool hasOnlyPinnedTests(const Condition &Formula) {
  return Formula.Op == Condition::Test ? isPinned(Formula.Text)
                                       : all_of(Formula.Operands, hasOnlyPinnedTests);
}

bool isConstantOtherThan(StringRef Test, bool Value) {
  return Test.contains(LabelMark) && Test.starts_with('0') == Value;
}

/// Whether only a change of a constant, as in `#if 0 && X`, gives the formula this value.
bool needsOtherConstant(const Condition &Formula, bool Value) {
  if (Formula.Op == Condition::Test)
    return isConstantOtherThan(Formula.Text, Value);
  if (Formula.Op == Condition::Not)
    return needsOtherConstant(Formula.Operands[0], !Value);
  auto PartNeeds = [&](const Condition &Part) { return needsOtherConstant(Part, Value); };
  return (Formula.Op == Condition::All) == Value ? any_of(Formula.Operands, PartNeeds)
                                                 : all_of(Formula.Operands, PartNeeds);
}

bool isParenthesised(Tokens Text) {
  return !Text.empty() && Text[0].is(tok::l_paren) && closingBracket(Text) == Text.size() - 1;
}

std::optional<StringRef> definedName(Tokens Text) {
  if (Text.size() == 2 && Text[0].Text == "defined")
    return Text[1].Text;
  if (Text.size() == 4 && Text[0].Text == "defined" && isParenthesised(Text.drop_front()))
    return Text[2].Text;
  return std::nullopt;
}

Condition negated(Condition Operand) { return {.Op = Condition::Not, .Operands = {Operand}}; }

Condition parseTest(Tokens Text) {
  Condition Result{.Op = Condition::Test, .Begin = Text.front().Begin, .End = Text.back().end()};
  if (auto Name = definedName(Text))
    Result.Text = ("defined(" + *Name + ")").str();
  else
    Result.Text = join(map_range(Text, [](const RawToken &Token) { return Token.Text; }), " ");
  return Result;
}

Condition parseFormula(Tokens Text, unsigned Depth) {
  if (Text.empty())
    return {};
  if (Depth > MaxNesting || splitOutsideBrackets(Text, tok::question).size() > 1)
    return parseTest(Text);
  for (auto [Separator, Op] :
       {std::pair(tok::pipepipe, Condition::Any), std::pair(tok::ampamp, Condition::All)}) {
    std::vector<Tokens> Parts = splitOutsideBrackets(Text, Separator);
    if (Parts.size() == 1)
      continue;
    Condition Result{.Op = Op};
    for (Tokens Part : Parts)
      Result.Operands.push_back(parseFormula(Part, Depth + 1));
    return Result;
  }
  if (isParenthesised(Text))
    return parseFormula(Text.drop_front().drop_back(), Depth + 1);
  Tokens Rest = Text.drop_front();
  if (Text[0].is(tok::exclaim) && (Rest.size() == 1 || isParenthesised(Rest) || definedName(Rest)))
    return negated(parseFormula(Rest, Depth + 1));
  return parseTest(Text);
}

std::optional<bool> outcome(StringRef Test, const Assumptions &Assumed) {
  if (auto Found = Assumed.find(Test.str()); Found != Assumed.end())
    return Found->second;
  // `MODE == 1` rules out `MODE == 2`.
  if (size_t Equals = Test.find(" == "); Equals != StringRef::npos)
    for (const auto &[Other, Holds] : Assumed)
      if (Holds && StringRef(Other).starts_with(Test.take_front(Equals + 4)))
        return false;
  return std::nullopt;
}

std::string spellTest(StringRef Test, bool Value) {
  Test = Test.split(LabelMark).first;
  return ((Value ? "" : "!") + (Test.contains(' ') ? "(" + Test + ")" : Twine(Test))).str();
}

} // namespace

bool compatible(const Assumptions &Left, const Assumptions &Right) {
  return all_of(Left, [&](const auto &Entry) {
    return outcome(Entry.first, Right).value_or(Entry.second) == Entry.second;
  });
}

bool forcesConstant(const Assumptions &Assumed) {
  return any_of(Assumed,
                [](const auto &Entry) { return isConstantOtherThan(Entry.first, Entry.second); });
}

bool fitsToolkits(const Assumptions &Assumed, const VersionRange &Versions) {
  return all_of(Assumed,
                [&](const auto &Entry) { return testCanBe(Entry.first, Entry.second, Versions); });
}

bool testsLibraryVersion(StringRef Test) {
  VersionRange One{Version(13, 0), Version(13, 0)};
  if (!testCanBe(Test, true, One) || !testCanBe(Test, false, One) ||
      Test.contains("__CUDACC_VER__"))
    return false;
  std::string Words = Test.upper();
  auto Has = [&](StringRef Part) { return StringRef(Words).contains(Part); };
  return Has("__HAS_INCLUDE") || (!Test.starts_with("defined(") && (Has("VER") || Has("MAJOR")) &&
                                  any_of(std::array{"CU", "CCCL", "THRUST", "NPP", "NV"}, Has));
}

std::string describe(const Assumptions &Assumed) {
  std::vector<std::string> Tests;
  for (const auto &[Test, Value] : Assumed)
    Tests.push_back(spellTest(Test, Value));
  return join(Tests, " && ");
}

Condition Condition::parse(Tokens Directive) {
  StringRef Keyword = Directive[0].Text;
  if (Keyword == "else" || Directive.size() < 2)
    return {};
  if (!Keyword.ends_with("def"))
    return parseFormula(Directive.drop_front(), 0);
  Condition Defined{.Op = Test,
                    .Text = ("defined(" + Directive[1].Text + ")").str(),
                    .Begin = Directive[0].Begin,
                    .End = Directive[1].end(),
                    .Keyword = Keyword.starts_with("el") ? "elif " : "if "};
  if (!Keyword.ends_with("ndef"))
    return Defined;
  Defined.Keyword += '!';
  return negated(Defined);
}

bool Condition::assume(bool Value, Assumptions &Assumed) const {
  if (Op == Test) {
    if (outcome(Text, Assumed).value_or(Value) != Value)
      return false;
    if (!isPinned(Text))
      Assumed[Text] = Value;
    return true;
  }
  if (Op == Not)
    return Operands[0].assume(!Value, Assumed);
  if ((Op == All) == Value)
    return all_of(Operands, [&](const Condition &Part) { return Part.assume(Value, Assumed); });
  auto AssumeOne = [&](bool WithOtherConstant) {
    for (const Condition &Part : Operands)
      if (Assumptions Attempt = Assumed; !hasOnlyPinnedTests(Part) &&
                                         needsOtherConstant(Part, Value) == WithOtherConstant &&
                                         Part.assume(Value, Attempt)) {
        Assumed = Attempt;
        return true;
      }
    return false;
  };
  // A constant comes last, since code that needs another counts as dead.
  return AssumeOne(false) || any_of(Operands, hasOnlyPinnedTests) || AssumeOne(true);
}

void Condition::impose(const Assumptions &Assumed, std::string &FileText) const {
  for (const Condition &Part : Operands)
    Part.impose(Assumed, FileText);
  std::optional<bool> Value = Op == Test ? outcome(Text, Assumed) : std::nullopt;
  if (!Value)
    return;
  for (unsigned Offset = Begin; Offset < End; ++Offset)
    if (!StringRef("\\\r\n").contains(FileText[Offset]))
      FileText[Offset] = ' ';
  std::string Forced = Keyword + (*Value ? '1' : '0');
  FileText.replace(Begin, Forced.size(), Forced);
}

void Condition::labelConstants(StringRef File, unsigned &Count) {
  for (Condition &Part : Operands)
    Part.labelConstants(File, Count);
  if (Op == Test && all_of(Text, isDigit))
    Text += (Twine(LabelMark) + File + Twine(Count++)).str();
}

bool Condition::canBe(bool Value, const VersionRange &Versions, Pass During) const {
  if (Op == Test)
    return testCanBe(Text, Value, Versions, During);
  if (Op == Not)
    return Operands[0].canBe(!Value, Versions, During);
  auto PartCanBe = [&](const Condition &Part) { return Part.canBe(Value, Versions, During); };
  return (Op == All) == Value ? all_of(Operands, PartCanBe) : any_of(Operands, PartCanBe);
}

std::string Condition::spell(bool Value) const {
  if (Op == Test)
    return spellTest(Text, Value);
  if (Op == Not)
    return Operands[0].spell(!Value);
  auto Parts = map_range(Operands, [](const Condition &Part) { return Part.spell(true); });
  return (Value ? "(" : "!(") + join(Parts, Op == All ? " && " : " || ") + ")";
}

} // namespace cuda_migrate
