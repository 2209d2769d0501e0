#include "matchers/rules/symbols/Lookup.h"

#include "matchers/model/Failure.h"
#include "matchers/rules/symbols/References.h"
#include "matchers/source/Configured.h"
#include "matchers/source/Edits.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// A unit with one choice of headers. All its `#if` branches share one copy of the function.
using UnitKey = std::pair<std::string, std::map<std::string, std::string>>;

struct Entry {
  std::string Name;
  Resolution Means;
  Seen<SymbolCall> Call;
};

class LookupWriter {
public:
  /// With `PerProgram`, programs that share the slot may each define a function of their own.
  LookupWriter(Planner &Planning, Resolver &Resolving, const Slot &Wrapped, Arrivals &Given,
               bool PerProgram)
      : Plan(Planning), P(Planning.program()), Symbols(Resolving), Argument(Wrapped), Names(Given),
        MayBePerProgram(PerProgram) {}

  Expected<Fix> run() {
    if (Error Stuck = findEntries())
      return Stuck;
    return write();
  }

private:
  Error findEntries() {
    std::set<std::string> All = Names.OtherNames;
    for (const std::string &Pattern : Names.Patterns)
      All.merge(Symbols.namesMatching(Pattern, Argument.first().Takes));
    std::map<std::string, std::vector<NamedSymbol *>> Written;
    for (NamedSymbol &Named : Names.Literals)
      Written[Named.Literal->Value].push_back(&Named);
    All.insert(make_first_range(Written).begin(), make_first_range(Written).end());

    for (Seen<SymbolCall> Call : Argument.Calls)
      ByCaller.try_emplace(keyOf(Call.Parse));
    std::string Refusal =
        "the name is built at run time, and no symbol of this program can match it";
    for (const std::string &Next : All) {
      Error Stuck = addName(Next, Written[Next]);
      if (!Stuck)
        continue;
      // Only a literal can be reported by itself.
      if (Written[Next].empty())
        return Stuck;
      Refusal = toString(std::move(Stuck));
      for (NamedSymbol *Named : Written[Next])
        if (Named->Means.Problem.empty())
          Named->Means.Problem = Refusal;
    }
    return Known.empty() ? failure("{0}", Refusal) : checkOneMeaning();
  }

  Error addName(const std::string &Text, ArrayRef<NamedSymbol *> Literals) {

    Resolution AtLiterals;
    for (const NamedSymbol *Named : Literals) {
      if (!Named->Means.Problem.empty() && !Named->Means.IsUnknown)
        return failure("it shares its name with '{0}' at {1}, and {2}", Text,
                       P.displayPlace(Named->Literal->Where.Expansion), Named->Means.Problem);
      append_range(AtLiterals.Targets, Named->Means.Targets);
    }
    std::vector<Entry> Entries;
    std::set<ParseId> Done;
    bool FromLiterals = false;
    for (Seen<SymbolCall> Call : Argument.Calls) {
      if (!Done.insert(Call.Parse).second)
        continue;
      Resolution Means = Symbols.resolve(Call.Parse, Call->Where, Text, Call->Takes);
      if (Means.IsUnknown)
        continue;
      if (!Means.Problem.empty() && MayBePerProgram && !AtLiterals.Targets.empty()) {
        Means = AtLiterals;
        FromLiterals = true;
      }
      if (!Means.Problem.empty() || !Means.Absence.empty())
        return failure("the name can be {0}, and {1}",
                       hasPlaceholder(Text) ? "one that the build fills in" : "'" + Text + "'",
                       Means.Problem.empty() ? Means.Absence : Means.Problem);
      Entries.push_back({Text, std::move(Means), Call});
    }
    // A literal means what it does in its own unit, which the function may not be able to tell.
    for (const NamedSymbol *Named : Literals)
      if (Named->Means.Problem.empty() &&
          none_of(Named->Means.Targets, [&](auto Meant) { return leadsTo(Entries, Meant); }))
        return failure(
            "'{0}' at {1} refers to a variable that this call cannot tell apart from others", Text,
            P.displayPlace(Named->Literal->Where.Expansion));
    IsPerProgram |= FromLiterals;
    for (Entry &Next : Entries) {
      Known.insert(Text);
      ByCaller[keyOf(Next.Call.Parse)].push_back(std::move(Next));
    }
    return Error::success();
  }

  bool leadsTo(ArrayRef<Entry> Entries, Seen<DeviceSymbol> Meant) const {
    for (const Entry &Next : Entries)
      for (Seen<DeviceSymbol> Symbol : Next.Means.Targets) {
        bool IsShared = Symbol->IsExternal && Meant->IsExternal &&
                        Symbol->Demangled == Meant->Demangled &&
                        !(Symbols.isDefinition(Symbol) && Symbols.isDefinition(Meant));
        if (IsShared || P.command(Symbol.Parse).File == P.command(Meant.Parse).File)
          return true;
      }
    return false;
  }

  /// Whether every program that has the slot has one of these units.
  bool servesEachProgram(const std::map<UnitKey, std::vector<Entry>> &ByDefiner) const {
    LinkGraph::Units Definers;
    for (const UnitKey &Unit : make_first_range(ByDefiner))
      Definers.insert(Unit.first);
    return all_of(make_first_range(ByCaller), [&](const UnitKey &Caller) {
      auto Found = expectedToOptional(Plan.links().providersFor(Caller.first, Definers));
      return Found && !Found->empty();
    });
  }

  Expected<Fix> write() {
    std::map<UnitKey, std::vector<Entry>> ByDefiner;
    bool Exported = groupByDefiner(ByDefiner);
    if (IsPerProgram && !(Exported && servesEachProgram(ByDefiner)))
      return failure("not every program has its symbols in one file");
    // Equal functions are shared, and functions that differ must differ in name.
    std::string Key =
        join(Known, ",") + (Exported ? " exported" : " local") + (Names.MayBeNull ? "?" : "");
    Name = Plan.freshName(Key, preferredName());
    for (const auto &[Unit, Entries] : Exported ? ByDefiner : ByCaller)
      if (Error Stuck = define(Unit, Entries, Exported))
        return Stuck;
    for (Seen<SymbolCall> Call : Argument.Calls)
      if (Exported || !comesBefore(Homes.at(keyOf(Call.Parse)), Call->Where.At))
        References(Plan).declare(Call->Where.Owner, signature(), Exported, Change);
    wrapArgument();
    return Change;
  }

  void wrapArgument() {
    std::string Open = Name + "(", Close = ")";
    if (any_of(Argument.Calls, [](Seen<SymbolCall> Call) {
          return Call->ArgumentType == SymbolCall::ConstVoidPointer;
        })) {
      Open += "(const char *)";
      StringRef Text = P.text(Argument.Where);
      if (asOperand(Text) != Text ||
          P.file(Argument.Where.File).macroAround(Argument.Where.Begin)) {
        Open += "(";
        Close += ")";
      }
    }
    Change.Edits.insert({Argument.Where.start(), Open});
    Change.Edits.insert({Argument.Where.finish(), Close});
  }

  UnitKey keyOf(ParseId Id) const { return {P.command(Id).File, P.command(Id).Choices}; }
  std::string signature() const { return "const void *" + Name + "(const char *name)"; }

  /// The linker keeps one copy of an inline function, and with it one unit's variables.
  Error checkOneMeaning() const {
    std::map<std::string, std::set<std::string>> OwnersByName;
    for (const auto &[Unit, Entries] : ByCaller)
      for (const Entry &Next : Entries)
        if (Next.Means.IsOwn && Next.Call->Takes != SymbolKind::Kernel &&
            Symbols.isDefinition(Next.Means.Targets[0]) &&
            any_of(Argument.Calls, [&](Seen<SymbolCall> Call) {
              return Call.Parse == Next.Call.Parse && Call->Where.InSharedBody;
            }))
          OwnersByName[Next.Name].insert(Unit.first);
    for (const auto &[Shared, Owners] : OwnersByName)
      for (const std::string &Owner : drop_begin(Owners))
        if (Plan.links().mayLinkTogether(*Owners.begin(), Owner))
          return failure("several files have their own '{0}' and share this function", Shared);
    return Error::success();
  }

  /// Whether each program has all the symbols in one unit, which can hold the function for others.
  bool groupByDefiner(std::map<UnitKey, std::vector<Entry>> &ByDefiner) const {
    bool AllOwn = true;
    for (const auto &Entries : make_second_range(ByCaller)) {
      if (Entries.empty())
        return false;
      for (const Entry &Next : Entries) {
        AllOwn &= Next.Means.IsOwn;
        if (!Symbols.isDefinition(Next.Means.Targets[0]))
          return false;
        for (Seen<DeviceSymbol> Symbol : Next.Means.Targets)
          ByDefiner[keyOf(Symbol.Parse)].push_back(
              {Next.Name, {.Targets = {Symbol}, .IsOwn = true}, Next.Call});
      }
    }
    for (const UnitKey &Left : make_first_range(ByDefiner))
      for (const UnitKey &Right : make_first_range(ByDefiner))
        if (Left.first != Right.first && Plan.links().mayLinkTogether(Left.first, Right.first))
          return false;
    return !AllOwn;
  }

  std::string preferredName() const {
    StringRef First = *Known.begin(), Last = *Known.rbegin();
    StringRef Common = First.take_front(std::ranges::mismatch(First, Last).in1 - First.begin())
                           .rtrim("_:0123456789");
    return Known.size() > 1 && Common.size() > 2 && !Common.starts_with("_")
               ? asIdentifier(Common) + "_symbol"
               : "symbol_by_name";
  }

  Place homeIn(const std::string &Unit, ArrayRef<Entry> Entries) const {
    std::vector<Seen<DeviceSymbol>> Own;
    for (const Entry &Next : Entries)
      if (Next.Means.IsOwn)
        Own.push_back(Next.Means.Targets[0]);
    auto End = unsigned(P.file(Unit).text().size());
    if (Own.empty())
      return {{Unit, P.file(Unit).preambleEnd(), P.file(Unit).preambleEnd()}};
    Place Home = References(Plan).homeOf(Own);
    return P.conditionsAt(Home).empty() ? Home : Place{{Unit, End, End}};
  }

  Error define(const UnitKey &Unit, ArrayRef<Entry> Entries, bool Exported) {
    Place Home = Homes[Unit] = homeIn(Unit.first, Entries);
    const std::string &File = Home.back().File;
    std::map<std::string, std::set<std::string>> LinesByGuard;
    for (const Entry &Next : Entries) {
      const DeviceSymbol &Symbol = *Next.Means.Targets[0].It;
      Expected<std::string> Address =
          Next.Means.IsOwn ? References::addressOf(Symbol, /*Qualify=*/Symbol.Name == "name")
                           : References(Plan).spell(Next.Call.Parse, {.Owner = File}, Next.Means,
                                                    Route::ExportedAccessor, Form::Address, Change);
      if (!Address)
        return Address.takeError();
      // An accessor exists wherever the call does.
      Expected<std::string> Guard =
          guardBetween(P, Next.Means.IsOwn ? Symbol.Declared : Next.Call->Where.At, Home);
      if (!Guard)
        return Guard.takeError();
      LinesByGuard[*Guard].insert("if (!strcmp(name, \"" + Next.Name + "\")) return " + *Address +
                                  ";\n");
    }

    std::string Code = (Exported ? exportPrefix(P) : "static ") + signature() + " {\n";
    if (Names.MayBeNull)
      Code += "if (!name) return NULL;\n";
    for (const auto &[Guard, Lines] : LinesByGuard)
      Code += Guard.empty() ? join(Lines, "") : Guard + "\n" + join(Lines, "") + "#endif\n";
    Code += "return NULL;\n}";
    if (CodeByFile.try_emplace(File, Code).first->second != Code)
      return failure("the symbols that can match depend on the build's flags");
    Change.Helpers.insert({.Where = Home.back(), .Code = Code});

    const SourceFile &Text = P.file(File);
    if (none_of(Text.includes(), [&](const Inclusion &Header) {
          return (Header.Name == "string.h" || Header.Name == "cstring") &&
                 Header.Offset < Home.back().Begin && Text.conditionsAt(Header.Offset).empty();
        }))
      Change.Helpers.insert({.Where = {File, Text.preambleEnd(), Text.preambleEnd()},
                             .Order = Helper::Include,
                             .Code = "#include <string.h>"});
    return Error::success();
  }

  Planner &Plan;
  const Program &P;
  Resolver &Symbols;
  const Slot &Argument;
  Arrivals &Names;
  bool MayBePerProgram, IsPerProgram = false;
  std::map<UnitKey, std::vector<Entry>> ByCaller;
  std::set<std::string> Known;
  std::map<UnitKey, Place> Homes;
  std::map<std::string, std::string> CodeByFile;
  std::string Name;
  Fix Change;
};

} // namespace

Expected<Fix> lookUpAtRunTime(Planner &Plan, Resolver &Symbols, const Slot &Argument,
                              Arrivals &Names) {
  for (Seen<SymbolCall> Call : Argument.Calls) {
    if (!Call->Argument.valid() || Call->Where.Owner.empty())
      return failure("the argument is not written in one place that can be edited");
    bool Unknown =
        all_of(Call->Sources, [](const Source &From) { return From.What == Source::Dependent; });
    if (Call->ArgumentType == SymbolCall::Other && !Unknown)
      return failure("this argument is not a string in every use");
  }
  Arrivals Tried = Names;
  Expected<Fix> Change = LookupWriter(Plan, Symbols, Argument, Tried, /*PerProgram=*/true).run();
  if (Change) {
    Names = std::move(Tried);
    return Change;
  }
  consumeError(Change.takeError());
  return LookupWriter(Plan, Symbols, Argument, Names, /*PerProgram=*/false).run();
}

} // namespace cuda_migrate
