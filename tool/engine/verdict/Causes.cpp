#include "tool/engine/verdict/Causes.h"

#include "matchers/model/CompileError.h"
#include "matchers/model/Rule.h"
#include "matchers/source/Disk.h"
#include "tool/explain/Log.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Errors in templates quote types of any length.
constexpr size_t MaxMessageSize = 400;

Diagnosis diagnosisOf(const Diagnostic &Error) {
  // The symptoms are written for whole lines of a log.
  return diagnose("error: " + Error.Message);
}

/// Empty unless the error is that a name is not known.
StringRef undeclaredName(const Diagnostic &Error) {
  std::vector<StringRef> Names = quotedNames(Error.Message);
  bool Says = any_of(std::array{"\" is undefined", "was not declared", "' undeclared"},
                     [&](StringRef Words) { return StringRef(Error.Message).contains(Words); });
  return Says && !Names.empty() && !Error.Message.ends_with("in device code") ? Names[0] : "";
}

bool hasWord(StringRef Text, StringRef Word) {
  auto InWord = [](char Next) { return isAlnum(Next) || Next == '_'; };
  for (size_t At = Text.find(Word); At != StringRef::npos; At = Text.find(Word, At + 1))
    if ((At == 0 || !InWord(Text[At - 1])) &&
        Text.substr(At + Word.size()).take_while(InWord).empty())
      return true;
  return false;
}

bool isWatchedBy(StringRef RuleName, StringRef Name) {
  return any_of(allRules(), [&](const Rule &Next) {
    return Next.Name == RuleName && is_contained(Next.Watched, Name);
  });
}

bool isSyntaxError(StringRef Message) { return Message.starts_with("expected "); }

bool isPreprocessorError(const Diagnostic &Error) { return Error.Message.starts_with("#error"); }

std::string reasonFor(const Diagnostic &Error) {
  if (Error.IsHostCall)
    return "nvcc only warns, and then drops the call and the work that depends on it; mark the "
           "called function __host__ __device__";
  Diagnosis Known = diagnosisOf(Error);
  if (Known.Rule.empty())
    return "no rule knows this error, so it needs a manual change";
  return formatv("{0} No rule changes this use; see 'cuda-migrate explain {1}'", Known.Cause,
                 Known.Rule);
}

} // namespace

bool mayExplainErrors(const Finding &Found) {
  return none_of(allRules(),
                 [&](const Rule &Next) { return Next.Name == Found.Rule && Next.FaultCompiles; });
}

bool Causes::Line::spells(StringRef Name) const {
  return any_of(File->tokensIn(File->lineStart(Number), File->lineStart(Number + 1)),
                [&](const RawToken &Token) { return Token.isIdentifier() && Token.Text == Name; });
}

bool Causes::Line::touches(const Span &Where) const {
  if (Where.File != File->path())
    return false;
  return File->lineOf(Where.Begin) <= Number && Number <= File->lineOf(Where.End);
}

Causes::Causes(const Program &Project, const Scope &Asked, ArrayRef<Finding> Known)
    : P(Project), Wanted(Asked) {
  for (const Finding &Found : Known)
    if (mayExplainErrors(Found))
      Explanations.push_back(&Found);
}

std::optional<Causes::Line> Causes::lineAt(const Location &Place) const {
  if (!P.Files.contains(Place.File) || Place.Line == 0)
    return std::nullopt;
  return Line{&P.file(Place.File), Place.Line};
}

const ParseError *Causes::clangsViewOf(const Examined &Done, const Diagnostic &Error) const {
  std::optional<Line> At = Error.Places.empty() ? std::nullopt : lineAt(Error.Places[0]);
  StringRef Name = undeclaredName(Error);
  for (const ParseError &Other : Done.Index->Errors)
    if (At && At->touches(Other.Where) &&
        (Name.empty() || is_contained(quotedNames(Other.Message), Name)))
      return &Other;
  return nullptr;
}

bool Causes::explains(const Finding &Found, const Examined &Done, const Diagnostic &Error,
                      StringRef SymptomRule) const {
  bool IsItsSymptom = Found.Rule == SymptomRule;
  if (!P.Files.contains(Found.Where.File))
    return IsItsSymptom;
  if (!Done.Unit.Reaches.contains(Found.Where.File) &&
      !Done.Index->Files.contains(Found.Where.File))
    return false;
  // Clang has stand-ins for what such a rule replaces, and knows the rest that nvcc does not.
  if (IsItsSymptom && !clangAgrees(Done, Error))
    return true;
  if (StringRef Name = undeclaredName(Error); !Name.empty()) {
    // A name such as `a` or `is` is a word of any message.
    bool IsNamed = is_contained(quotedNames(Found.Message), Name) ||
                   Found.Message.starts_with(Name.str() + " ");
    if (IsNamed || P.text(Found.Where) == Name || isWatchedBy(Found.Rule, Name))
      return true;
    if (!IsItsSymptom && clangAgrees(Done, Error) && !P.text(Found.Where).contains(Name))
      return false;
  }
  const MacroDefinition *Macro = P.file(Found.Where.File).macroAround(Found.Where.Begin);
  return any_of(Error.Places, [&](const Location &Place) {
    std::optional<Line> At = lineAt(Place);
    if (!At)
      return false;
    if (hasWord(Found.Reason, P.displayPath(Place.File) + ":" + utostr(Place.Line)))
      return true;
    if (At->touches(Found.Where) || (Macro && At->spells(Macro->Name)))
      return true;
    return Found.Remedy && any_of(Found.Remedy->Edits,
                                  [&](const Edit &Change) { return At->touches(Change.Where); });
  });
}

bool Causes::isExplained(const Examined &Done, const Diagnostic &Error) const {
  Diagnosis Known = diagnosisOf(Error);
  return any_of(Explanations,
                [&](const Finding *Found) { return explains(*Found, Done, Error, Known.Rule); });
}

bool Causes::follows(const Examined &Done, const Diagnostic &Error,
                     const Diagnostic &Earlier) const {
  if (Earlier.IsHostCall != Error.IsHostCall)
    return false;
  StringRef Message = Error.Message;
  if (Message.contains("<error") || Error.Places.empty() || Earlier.Places.empty())
    return Message.contains("<error") || Error.Message == Earlier.Message;
  const Location &Here = Error.Places[0], &There = Earlier.Places[0];
  // Outside the project, one wrong use of a library breaks many lines.
  if (!P.Files.contains(Here.File))
    return placeOf(Done, Error) == placeOf(Done, Earlier) ||
           (!Error.IsHostCall && Error.Places.size() == 1);
  if (Here.File == There.File && Error.Message == Earlier.Message && !quotedNames(Message).empty())
    return true;
  // Clang recovers better, so an error that it shares stands by itself.
  bool IsShared = clangAgrees(Done, Error);
  if (Here.File == There.File && Here.Line == There.Line)
    return !IsShared || undeclaredName(Error).empty();
  if (IsShared || Error.IsHostCall)
    return false;
  std::optional<Line> Before = lineAt(There);
  return isSyntaxError(Message) || isSyntaxError(Earlier.Message) ||
         (Before &&
          any_of(quotedNames(Message), [&](StringRef Name) { return Before->spells(Name); }));
}

Span Causes::placeOf(const Examined &Done, const Diagnostic &Error) const {
  auto IsUsers = [&](const std::string &File) {
    auto Written = P.OnDisk.find(File);
    return Wanted.covers(File) && (Written == P.OnDisk.end() || Written->second);
  };
  std::vector<StringRef> Names = quotedNames(Error.Message);
  for (const Location &Place : Error.Places) {
    std::optional<Line> At = lineAt(Place);
    if (!At || !IsUsers(Place.File))
      continue;
    unsigned Start = At->File->lineStart(Place.Line);
    Tokens Text = At->File->tokensIn(Start, At->File->lineStart(Place.Line + 1));
    const ParseError *Shared = clangsViewOf(Done, Error);
    for (const RawToken &Token : Text)
      if (Shared && At->touches(Shared->Where) && Token.Begin == Shared->Where.Begin &&
          is_contained(Names, Token.Text))
        return {Place.File, Token.Begin, Token.end()};
    for (StringRef Name : Names)
      for (const RawToken &Token : Text)
        if (Token.Text == Name)
          return {Place.File, Token.Begin, Token.end()};
    for (const RawToken &Token : Text)
      if (Token.Begin + 1 == Start + Place.Column)
        return {Place.File, Token.Begin, Token.end()};
    return Text.empty() ? Span{Place.File, Start, Start}
                        : Span{Place.File, Text[0].Begin, Text[0].end()};
  }
  // ptxas and the host stub name a kernel or a variable, and no line.
  for (const DeviceSymbol &Symbol : Done.Index->Symbols)
    if (Symbol.Where.valid() && IsUsers(Symbol.Where.File) &&
        (is_contained(Names, Symbol.Mangled) || is_contained(Names, Symbol.Identifier)))
      return Symbol.Where;
  for (const Location &Place : Error.Places)
    if (auto Entered = Done.Index->FirstEntered.find(Place.File);
        Entered != Done.Index->FirstEntered.end())
      for (const Span &Step : reverse(Entered->second))
        if (Step.valid() && IsUsers(Step.File))
          return Step;
  return {Done.Unit.Command.File, 0, 0};
}

bool Causes::isToolkitHeader(StringRef Name) const {
  StringRef Library = Name.split('/').first;
  return is_contained({"thrust", "cub", "cuda", "cooperative_groups", "crt"}, Library) &&
         any_of(P.SystemDirs,
                [&](StringRef Dir) { return existsOnDisk(Dir + "/" + Library + "/."); });
}

std::string Causes::lackingMacro(const Examined &Done) const {
  std::set<StringRef> Defined;
  for (StringRef Define : Done.Unit.Command.Flags.Defines) {
    auto [Name, Value] = Define.split('=');
    Defined.insert(Name);
    bool IsOpen = Define.ends_with("=") || Value.find_first_of("$`@") != StringRef::npos;
    if (IsOpen &&
        any_of(P.spellingsOf(Name), [&](const Span &Use) { return Done.Index->covers(Use); }))
      return Name.str();
  }
  for (const Diagnostic &Error : Done.Errors) {
    StringRef Name = undeclaredName(Error);
    // `#include NAME`
    if (std::optional<Line> At = Error.Places.empty() ? std::nullopt : lineAt(Error.Places[0]);
        At && Error.Message.starts_with("#include expects"))
      for (const RawToken &Token :
           At->File->tokensIn(At->File->lineStart(At->Number), At->File->lineStart(At->Number + 1)))
        Name = Token.isIdentifier() ? Token.Text : Name;
    if (Name.empty() || Defined.contains(Name))
      continue;
    for (const auto &File : make_second_range(P.OtherFiles))
      if (File->text().contains("-D" + Name.str() + "=") ||
          File->text().contains("-D " + Name.str() + "="))
        return Name.str();
  }
  return "";
}

std::string Causes::whatIsLacking(const Examined &Done, bool HasBuild) const {
  for (const Diagnostic &Error : Done.Errors)
    if (StringRef Name = Error.missingHeader(); !Name.empty())
      return isToolkitHeader(Name) || isExplained(Done, Error) ? ""
                                                               : "missing header " + Name.str();
  if (Done.Errors.empty())
    return "";
  if (Done.Unit.HasOptionsFile)
    return "its build takes options from a file; give them after --";
  if (std::string Macro = lackingMacro(Done); !Macro.empty())
    return "the build gives " + Macro + " a value that could not be read; -- -D" + Macro +
           "=VALUE gives one";
  if (HasBuild && !Done.Unit.HasCommand && any_of(Done.Errors, isPreprocessorError))
    return "it needs macros that could not be read from the build; -- -DNAME gives one";
  return "";
}

std::vector<Finding> Causes::findingsFor(const Examined &Done) const {
  std::vector<Finding> Findings;
  for (auto [Index, Error] : enumerate(Done.Errors)) {
    auto Follows = [&](const Diagnostic &Earlier) { return follows(Done, Error, Earlier); };
    if (any_of(ArrayRef(Done.Errors).take_front(Index), Follows) || isExplained(Done, Error))
      continue;
    // nvcc stumbles over a declaration with an unknown type before it names the type.
    if (undeclaredName(Error).empty() && any_of(Done.Errors, [&](const Diagnostic &Other) {
          return !undeclaredName(Other).empty() && clangAgrees(Done, Other) &&
                 !Error.Places.empty() && Other.Places[0].File == Error.Places[0].File &&
                 Other.Places[0].Line == Error.Places[0].Line &&
                 clangsViewOf(Done, Other) == clangsViewOf(Done, Error);
        }))
      continue;
    std::string Message = Error.Message;
    if (Message.size() > MaxMessageSize)
      Message = Message.substr(0, MaxMessageSize) + "...";
    Findings.push_back(
        {CompileErrorRule.str(), placeOf(Done, Error), Message, nullptr, reasonFor(Error)});
  }
  return Findings;
}

} // namespace cuda_migrate
