#include "matchers/rules/textures/Passing.h"

#include "matchers/source/Edits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr size_t ColumnLimit = 100;
constexpr StringRef LaunchesByName[] = {"cuModuleGetFunction", "cudaLaunch"};

/// Whether all the items of a list are under an `#if`, so that a comma may have nothing after it.
bool mayBeEmptied(const SourceFile &File, const Span &Open) {
  Tokens Rest = File.tokensIn(Open.Begin, UINT_MAX);
  if (Rest.size() < 2 || !Rest[1].is(tok::hash) || File.macroAround(Open.Begin))
    return false;
  size_t Depth = File.conditionsAt(Open.Begin).size();
  return all_of(
      Rest.take_front(closingBracket(Rest).value_or(1)).drop_front(), [&](const RawToken &Token) {
        return File.inDirective(Token.Begin) || File.conditionsAt(Token.Begin).size() > Depth;
      });
}

/// Under OpenMP's `default(none)`, a launch could not name the variable.
bool listsSharedVariables(const SourceFile &File) {
  return any_of(File.spellingsOf("none"), [&](const Span &Word) {
    Tokens Before = File.tokensIn(0, Word.Begin).take_back(2);
    return Before.size() == 2 && Before[0].Text == "default";
  });
}

/// Puts items at the front of a list, on lines of their own where one line would be too long.
Edit prepended(const SourceFile &File, const Span &Open, ArrayRef<std::string> Items) {
  Tokens Rest = File.tokensIn(Open.End, UINT_MAX);
  size_t Skipped = Rest[0].Text == "void" && Rest[1].is(tok::r_paren) ? 1 : 0;
  bool IsEmpty = Rest[Skipped].is(tok::r_paren);
  StringRef After = File.text().substr(Open.End);
  StringRef Line = After.take_until([](char Next) { return Next == '\r' || Next == '\n'; });
  StringRef Before = File.text().slice(File.lineStart(File.lineOf(Open.Begin)), Open.End);
  std::string Blanks = Line.take_front(Line.size() - Line.ltrim().size()).str();
  std::string Break = File.lineEnding().str(), Text;
  // Lines that hang from a parenthesis far to the right would be no easier to read.
  bool MayBreak =
      !File.macroAround(Open.Begin) && (Before.size() <= ColumnLimit / 2 || Line.trim().empty());
  bool StartsLine = MayBreak && !IsEmpty && Line.trim().empty() && !Rest[0].is(tok::hash);
  if (StartsLine) {
    Break += File.indentAt(Rest[0].Begin);
    Text = Break;
  } else {
    for (char Next : Before.str() + Blanks)
      Break += Next == '\t' ? Next : ' ';
    Text = Blanks;
  }
  size_t Start = Break.size(), Column = Start;
  for (auto [Index, Item] : enumerate(Items)) {
    bool Breaks = Index > 0 && MayBreak && Column + Item.size() + 2 > ColumnLimit;
    Text += (Index == 0 ? "" : Breaks ? "," + Break : ", ") + Item;
    Column = (Breaks ? Start : Column) + Item.size() + 2;
  }
  // The whole of an empty list is replaced, so that no other fix adds to it in the same round.
  if (IsEmpty)
    return {{Open.File, Open.Begin, Rest[Skipped].end()},
            "(" + Text + File.text().slice(Rest[0].Begin + Skipped * 4, Rest[Skipped].end()).str()};
  if (StartsLine || Line.trim().empty())
    return {Open, "(" + Text + ","};
  bool Breaks = MayBreak && Column + Line.size() > ColumnLimit;
  return {{Open.File, Open.Begin, Open.End + unsigned(Blanks.size())},
          "(" + Text + (Breaks ? "," + Break : ", ")};
}

} // namespace

Passing::Passing(Planner &Planning, const UsesByParse &Found, ParseCoverage &Shown)
    : Plan(Planning), P(Planning.program()), Parses(Found), Seen(Shown) {
  std::set<Span> Decided;
  std::map<std::pair<std::string, std::string>, Span> ByName;
  for (const auto &[Id, Uses] : Parses) {
    for (const Signature &Function : Uses.Signatures) {
      Units[&Function] = P.command(Id).File;
      for (const Span &Other : Function.Others)
        Together.tie(Function.Open, Other);
      // Each arm of an #if may have its own definition.
      if (!Function.IsOverloaded)
        Together.tie(Function.Open,
                     ByName.try_emplace({P.command(Id).File, Function.Qualified}, Function.Open)
                         .first->second);
    }
    for (const CallSite &Call : Uses.Calls)
      if (!Call.IsGuess)
        Decided.insert(Call.Open);
  }
  std::vector<std::pair<ParseId, const CallSite *>> Calls;
  for (const auto &[Id, Uses] : Parses)
    for (const CallSite &Call : Uses.Calls)
      if (!Call.IsGuess || !Decided.contains(Call.Open)) {
        Calls.emplace_back(Id, &Call);
        if (Call.Callee.valid())
          Together.tie(Call.Open, Call.Callee);
      }
  // A template that no parse instantiates may share its macro with code that does.
  for (const auto &[Id, Uses] : Parses)
    for (const CallSite &Call : Uses.Calls)
      if (Call.IsGuess && Decided.contains(Call.Open) &&
          Together.leader(Call.Open) == Together.leader(Call.Callee))
        Calls.emplace_back(Id, &Call);

  for (const auto &[Id, Call] : Calls)
    listsAt(Call->Open).Calls.emplace_back(Id, Call);
  for (const TextureUses &Uses : make_second_range(Parses)) {
    for (const Signature &Function : Uses.Signatures)
      listsAt(Function.Open).Signatures.emplace(Function.Open, &Function);
    for (const Consequence &Use : Uses.Consequences)
      if (Use.Function.valid())
        listsAt(Use.Function).Needs.insert(Use.Name);
  }
  for (bool Grows = true; std::exchange(Grows, false);)
    for (const CallSite *Call : make_second_range(Calls))
      if (Call->Caller.valid())
        for (const std::string &Name : listsAt(Call->Open).Needs)
          Grows |= listsAt(Call->Caller).Needs.insert(Name).second;
}

const PassedVariable *Passing::variableIn(ParseId Id, const std::string &Name) const {
  for (const PassedVariable &Variable : Parses.at(Id).Variables)
    if (Variable.Name == Name)
      return &Variable;
  return nullptr;
}

/// Whether a function that nothing calls is unused, as opposed to left for the users of a library.
bool Passing::isWholeProgram() const {
  return !Plan.definitionsOf("main").empty() && any_of(Parses, [&](const auto &Entry) {
    return any_of(Entry.second.Calls, [](const CallSite &Call) { return !Call.Launch.empty(); }) ||
           any_of(P.index(Entry.first).Functions,
                  [](const Function &Next) { return Next.Name == "main"; });
  });
}

/// Whether another overload takes as many arguments.
bool Passing::hasRival(const Signature &Function) {
  if (!Function.IsOverloaded)
    return false;
  bool AreKnown = false;
  for (const Signature *Other : make_first_range(Units))
    if (Other->Qualified == Function.Qualified &&
        Together.leader(Other->Open) != Together.leader(Function.Open)) {
      if (Function.FewestArguments <= Other->MostArguments &&
          Other->FewestArguments <= Function.MostArguments)
        return true;
      AreKnown = true;
    }
  return !AreKnown;
}

std::string Passing::obstacleTo(const Signature &Function) {
  auto Said = [&](const Twine &Why) {
    return formatv("'{0}' at {1} {2}", Function.Qualified, at(Function.Open), Why.str()).str();
  };
  std::optional<Span> Unseen = Seen.unseenSpelling(Function.Name);
  if (std::optional<Span> InMacro = Seen.unseenAt(Function.Open))
    Unseen = InMacro;
  if (!Function.Obstacle.empty())
    return Said(Function.Obstacle);
  if (!Function.Takes.empty() && !Function.KeepsTypes && hasRival(Function))
    return Said("has an overload, and the texture's type would no longer choose between them");
  for (const TextureUses &Uses : make_second_range(Parses))
    if (auto Lost = Uses.Lost.lower_bound({Function.Name, {}});
        Lost != Uses.Lost.end() && Lost->first == Function.Name)
      Unseen = Lost->second;
  if (Unseen)
    return Said("is referred to at " + at(*Unseen) + ", which could not be analysed");
  for (const Span &Spelling : P.spellingsOf(Function.Name))
    if (tokenBefore(P.file(Spelling.File), Spelling).Text == "define" &&
        any_of(make_first_range(Parses),
               [&](ParseId Id) { return P.index(Id).Files.contains(Spelling.File); }))
      return Said("is also a macro");
  if (Function.IsKernel && !P.spellingsOf('"' + Function.Name + '"').empty() &&
      any_of(LaunchesByName, [&](StringRef Name) { return !P.spellingsOf(Name).empty(); }))
    return Said("may be launched by its name");
  for (ParseId Id : P.parseIds())
    if (const UnitIndex &Index = P.index(Id);
        Index.CalledFunctions.contains(Function.Id) &&
        (!Parses.contains(Id) || Parses.at(Id).Variables.empty()) &&
        none_of(Index.Functions,
                [&](const auto &Own) { return Own.Defined && Own.Id == Function.Id; }) &&
        Plan.links().mayCallInto(P.command(Id).File, Units[&Function]))
      return Said("is used by " + P.displayPath(P.command(Id).File) +
                  ", which does not have the texture");
  return "";
}

std::string Passing::obstacleToLaunch(ParseId Id, const CallSite &Call, const std::string &Name) {
  const PassedVariable *Variable = variableIn(Id, Name);
  if (!Variable || !comesBefore(Variable->Declared, Call.Launch))
    return "the launch at " + at(Call.Open) + " cannot see it";
  if (listsSharedVariables(P.file(Call.Launch.back().File)))
    return "the launch at " + at(Call.Open) + " may be under OpenMP's default(none)";
  if (P.command(Id).Assumed.empty() || none_of(make_first_range(Parses), [&](ParseId Other) {
        return Other < Id && P.command(Other).File == P.command(Id).File &&
               variableIn(Other, Name) && P.index(Other).covers(Call.Launch.back());
      }))
    Seen.needWithout(Id, Variable->Declared, Call.Launch);
  for (ParseId Other : make_first_range(Parses))
    if (P.command(Other).File == P.command(Id).File && !variableIn(Other, Name) &&
        P.index(Other).covers(Call.Launch.back()) && P.index(Other).covers(Call.Open))
      return "the launch at " + at(Call.Open) + " is also compiled without it";
  return "";
}

std::string Passing::obstacleIn(const Lists &Same, const std::string &Name) {
  std::string First;
  // All are looked at, so that one round asks for all the parses.
  auto Note = [&](std::string Why) {
    if (First.empty())
      First = std::move(Why);
  };
  auto CheckList = [&](const Span &Open) {
    const MacroDefinition *Macro = P.file(Open.File).macroAround(Open.Begin);
    if (Macro && is_contained(Macro->Parameters, Name))
      Note("the macro at " + at(Open) + " has a parameter of that name");
    if (mayBeEmptied(P.file(Open.File), Open))
      Note("an #if may leave no arguments or parameters in the list at " + at(Open));
  };
  bool IsFunctor = false;
  for (const auto &[Open, Function] : Same.Signatures) {
    CheckList(Open);
    Note(obstacleTo(*Function));
    IsFunctor |= Function->IsFunctor;
    if (Function->Hidden.contains(Name))
      Note("the name means something else at " + at(Open));
    if (Same.Calls.empty() && (Function->IsFunctor || (Function->IsExternal && !isWholeProgram())))
      Note(formatv("nothing in the project calls '{0}'", Function->Qualified));
  }
  for (const auto &[Id, Call] : Same.Calls) {
    CheckList(Call->Open);
    std::optional<Span> Unseen = Seen.unseenAt(Call->Open);
    // A functor's calls have no name to look for.
    if (IsFunctor && Call->Caller.valid())
      for (const Signature *Caller : make_second_range(listsAt(Call->Caller).Signatures))
        if (std::optional<Span> Branch = Seen.unseenBranch(Caller->Whole))
          Unseen = Branch;
    if (Unseen)
      Note("cannot parse the code at " + at(*Unseen));
    if (!Call->Callee.valid() || (Call->Launch.empty() && !Call->Caller.valid()))
      Note("the call at " + at(Call->Open) + " cannot pass it");
    else if (!Call->IsDefined)
      Note("the call at " + at(Call->Open) + " leads to another file");
    else if (!Call->Launch.empty())
      Note(obstacleToLaunch(Id, *Call, Name));
  }
  return First;
}

std::string Passing::obstacleTo(const std::string &Name) {
  std::string First;
  for (const Lists &Same : make_second_range(All))
    if (Same.Needs.contains(Name))
      if (std::string Why = obstacleIn(Same, Name); First.empty())
        First = Why;
  return First;
}

std::optional<std::string> Passing::clashAmong(ArrayRef<std::string> Names) {
  std::multimap<std::string, std::pair<const Signature *, std::vector<std::string>>> Overloads;
  for (const Lists &Same : make_second_range(All)) {
    std::vector<std::string> Added;
    copy_if(Names, back_inserter(Added),
            [&](const auto &Name) { return Same.Needs.contains(Name); });
    for (const Signature *Function : make_second_range(Same.Signatures))
      if (Function->IsOverloaded)
        Overloads.emplace(Function->Qualified, std::pair(Function, Added));
  }
  for (const auto &[Qualified, One] : Overloads)
    for (const auto &[Other, OtherAdded] :
         make_second_range(make_range(Overloads.equal_range(Qualified))))
      if (const auto &[Function, Added] = One;
          Added.size() > OtherAdded.size() &&
          Function->FewestArguments + Added.size() <= Other->MostArguments + OtherAdded.size() &&
          Other->FewestArguments + OtherAdded.size() <= Function->MostArguments + Added.size())
        return Added[0];
  return std::nullopt;
}

void Passing::write(ArrayRef<std::string> Names, Fix &Change) {
  std::map<std::string, std::string> ObjectTypes;
  for (const TextureUses &Uses : make_second_range(Parses))
    for (const PassedVariable &Variable : Uses.Variables)
      ObjectTypes[Variable.Name] =
          P.text(Variable.Type) == "surface" ? "cudaSurfaceObject_t " : "cudaTextureObject_t ";
  for (const Lists &Same : make_second_range(All)) {
    std::map<Span, std::vector<std::string>> Items;
    for (const std::string &Name : Names) {
      if (!Same.Needs.contains(Name))
        continue;
      std::map<Span, std::string> Texts;
      for (const Span &Open : make_first_range(Same.Signatures))
        Texts[Open] = ObjectTypes[Name] + Name;
      // Of two ways to name it, the one with `::` is right in both.
      for (const auto &[Id, Call] : Same.Calls)
        if (!Texts[Call->Open].starts_with("::"))
          Texts[Call->Open] =
              Call->Launch.empty() ? Name : variableIn(Id, Name)->Qualified + ".object()";
      for (auto &[Open, Text] : Texts)
        Items[Open].push_back(std::move(Text));
    }
    for (const auto &[Open, Added] : Items)
      Change.Edits.insert(prepended(P.file(Open.File), Open, Added));
  }
}

} // namespace cuda_migrate
