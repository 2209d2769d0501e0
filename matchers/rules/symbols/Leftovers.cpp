#include "matchers/rules/symbols/Leftovers.h"

#include "matchers/rules/symbols/LiteralEditor.h"
#include "matchers/rules/symbols/SymbolApi.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

using TraceMap = std::map<const Slot *, Trace>;

/// The variables that host code does not name, and no string that was followed does.
std::set<std::string> unreachedVariables(const Program &P, const TraceMap &Traces) {
  std::set<std::string> Unreached;
  for (ParseId Id : P.parseIds())
    for (const DeviceSymbol &Symbol : P.index(Id).Symbols)
      if (Symbol.Kind == SymbolKind::Variable)
        Unreached.insert(Symbol.Name);
  for (ParseId Id : P.parseIds())
    for (const SymbolReference &Use : P.index(Id).References)
      if (Use.InHostCode)
        Unreached.erase(Use.Name);
  for (const Trace &Reaching : make_second_range(Traces))
    for (Seen<Source> Literal : Reaching.Literals)
      Unreached.erase(Literal->Value);
  return Unreached;
}

/// A wrapper that is in a missing header cannot be changed, but must not pass for clean.
void reportUnknownWrappers(Planner &Plan, const std::set<std::string> &Unreached) {
  const Program &P = Plan.program();
  for (const auto &[Path, File] : P.Files)
    for (Tokens Rest = File->tokens(); Rest.size() > 1; Rest = Rest.drop_front())
      if (Rest[0].isString()
              ? Unreached.contains(Rest[0].unquoted().str())
              : Rest[0].Text.contains_insensitive("symbol") && Rest[1].is(clang::tok::l_paren))
        Plan.needReaders(Path);
  for (ParseId Id : P.parseIds())
    for (const UnknownCall &Call : P.index(Id).Facts.all<UnknownCall>())
      if (Call.Where.valid() &&
          (StringRef(Call.Callee).contains_insensitive("symbol") || Unreached.contains(Call.Name)))
        Plan.leave(Call.Where, formatv("'{0}' may name a device symbol by a string", Call.Name),
                   formatv("no declaration of '{0}' was found; if it passes the name to the "
                           "runtime, give its header's folder with -- -IDIR",
                           Call.Callee));
}

/// The strings that are kept as pointers and name a symbol, and those that name a variable to which
/// host code has no other way.
std::map<Span, std::string> strayNames(Planner &Plan, SymbolKind Kind, const TraceMap &Traces,
                                       const std::set<std::string> &Unreached) {
  const Program &P = Plan.program();
  Plan.needWholeProject();
  std::set<std::string> Names;
  for (const Parse &Done : P.Parses)
    for (const DeviceSymbol &Symbol : Done.Index->Symbols)
      if (Symbol.Kind == Kind)
        Names.insert({Symbol.Name, Symbol.Identifier, Symbol.Mangled});
  std::map<Span, std::string> Stray;
  for (const Parse &Done : P.Parses)
    for (const NameAsPointer &Kept : Done.Index->Facts.all<NameAsPointer>())
      if (Kept.Where.valid() && Names.contains(Kept.Name))
        Stray.emplace(Kept.Where, Kept.Name);
  if (Kind == SymbolKind::Variable)
    for (const std::string &Name : Unreached)
      for (const Span &Where : Plan.ownSpellings('"' + Name + '"'))
        Stray.emplace(Where, Name);
  for (const Trace &Reaching : make_second_range(Traces))
    for (Seen<Source> Literal : Reaching.Literals) {
      Stray.erase(Literal->Core);
      for (const Writing &Text : Literal->Writings)
        Stray.erase(Text.Where);
    }
  // A lookup's own entries are only compared.
  for (const Parse &Done : P.Parses)
    for (const NameTable &Table : Done.Index->Facts.all<NameTable>())
      std::erase_if(Stray, [&](const auto &Entry) { return Table.Body.contains(Entry.first); });
  return Stray;
}

/// A pointer of unknown origin is taken for an address, unless a name is about that it could be.
void reportStrayNames(Planner &Plan, const TraceMap &Traces,
                      const std::set<std::string> &Unreached) {
  std::map<SymbolKind, std::vector<const Slot *>> Open;
  for (const auto &[Argument, Reaching] : Traces)
    if (Reaching.HasOpaque && !Reaching.hasText() &&
        any_of(Argument->Calls, [](Seen<SymbolCall> Call) { return Call->IsPointer; }))
      Open[Argument->first().Takes].push_back(Argument);
  for (const auto &[Kind, Slots] : Open)
    for (const auto &[Where, Name] : strayNames(Plan, Kind, Traces, Unreached)) {
      auto Below = find_if(Slots, [&](const Slot *Next) {
        return Next->Where.File == Where.File && Next->Where.Begin > Where.Begin;
      });
      const Slot &Likeliest = Below == Slots.end() ? *Slots[0] : **Below;
      Plan.leave(Where, formatv("'{0}' may name a {1} by a string", Name, noun(Kind)),
                 formatv("the argument of {0} at {1} could not be traced; if this string reaches "
                         "it, pass the symbol's address instead",
                         Likeliest.first().Api, Plan.program().displayPlace(Likeliest.Where)));
    }
}

/// A name that a lookup lacks fails as surely as one that goes to the runtime.
void reportMissingEntries(Planner &Plan, Resolver &Symbols, const FlowGraph &Graph,
                          const TraceMap &Traces) {
  const Program &P = Plan.program();
  for (const auto &[Id, Table] : Graph.tables()) {
    auto Served = find_if(
        Traces, [&](const auto &Entry) { return Entry.second.Carriers.contains(Table.Result); });
    if (Served == Traces.end() || !Table.Body.valid())
      continue;
    Plan.needWholeProject();
    Trace Asked = Graph.trace(Table);
    std::erase_if(Asked.Literals, [&](Seen<Source> Literal) {
      auto IsEntry = [&](const RawToken &Token) {
        return Token.isString() && Token.unquoted() == Literal->Value;
      };
      return Literal->Value.empty() || any_of(P.tokens(Table.Body), IsEntry) ||
             !Plan.links().mayCallInto(P.command(Literal.Parse).File, P.command(Id).File);
    });
    SymbolKind Kind = Served->first->first().Takes;
    for (const auto &[Literal, Means] : Symbols.resolveAll(Asked.Literals, Kind)) {
      Span Where = placeOf(P, *Literal.It);
      // Beside names that are made at run time, one of no symbol may be meant to fail.
      if (!Where.valid() || (Means.IsUnknown && !Asked.Patterns.empty()))
        continue;
      std::string Unlisted = formatv("'{0}' at {1} does not list it; add it there",
                                     Table.FunctionName, P.displayPlace(Table.Body));
      Plan.leave(Where, formatv("{0} '{1}' is named by a string", noun(Kind), Literal->Value),
                 Means.Problem.empty() ? Unlisted : Means.Problem);
    }
  }
}

/// The rule does not watch these functions, since most targets have no use for them.
void reportUnreadTextureCalls(Planner &Plan) {
  for (const SymbolApi &Api : SymbolApis) {
    if (Api.Takes != SymbolKind::TextureOrSurface ||
        !isInTarget(Api.Takes, Plan.options().Versions))
      continue;
    for (const Span &Spelling : Plan.ownSpellings(Api.Name)) {
      Plan.needParsed(Spelling);
      if (!Plan.isExplained(Spelling))
        Plan.leave(Spelling, formatv("this use of '{0}' could not be analysed", Api.Name),
                   "it could not be parsed as a call; --verbose lists parse errors");
    }
  }
}

} // namespace

void reportLeftovers(Planner &Plan, Resolver &Symbols, const FlowGraph &Graph,
                     const TraceMap &Traces) {
  std::set<std::string> Unreached = unreachedVariables(Plan.program(), Traces);
  reportUnknownWrappers(Plan, Unreached);
  reportStrayNames(Plan, Traces, Unreached);
  reportMissingEntries(Plan, Symbols, Graph, Traces);
  reportUnreadTextureCalls(Plan);
}

} // namespace cuda_migrate
