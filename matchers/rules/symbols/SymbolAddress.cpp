#include "matchers/model/Failure.h"
#include "matchers/plan/Planner.h"
#include "matchers/rules/symbols/Collect.h"
#include "matchers/rules/symbols/FlowGraph.h"
#include "matchers/rules/symbols/SymbolApi.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool isDirect(const SymbolCall &Call, Source::Kind What) {
  return Call.Sources.size() == 1 && Call.Sources[0].What == What;
}

/// Whether the C++ overload takes the address of a pointer or a copy, not that of a symbol.
bool passesOwnAddress(const SymbolCall &Call, const Trace &Reaching) {
  // What a reference or a `*` leads to is a symbol, unless it is a pointer that none was seen to
  // be.
  bool MayBeSymbol =
      Call.IsIndirect && (!Call.IsPointer || (Reaching.HasSymbol && !Reaching.HasAddress));
  return Call.TakesByReference && Call.ArgumentType != SymbolCall::ConstVoidPointer &&
         !MayBeSymbol && !Call.FromTokens &&
         !(isDirect(Call, Source::Symbol) && !Call.Sources[0].Converted);
}

/// Before: cudaGetSymbolSize(&n, (char *)&gain)    After: cudaGetSymbolSize(&n, gain)
Expected<Fix> useSymbolItself(const Program &P, const Slot &Argument) {
  Fix Change;
  for (Seen<SymbolCall> Call : Argument.Calls) {
    const Source &Address = Call->Sources[0];
    if (!Address.Whole.contains(Address.Core))
      return failure("the address comes from a macro");
    // The runtime would take the value of such a symbol for its address.
    if (any_of(P.index(Call.Parse).Symbols, [&](const DeviceSymbol &Symbol) {
          return Symbol.Name == Address.Value && Symbol.IsConstVoidPointer;
        }))
      return failure("the symbol is itself a pointer");
    Change.Edits.insert({Address.Whole, P.text(Address.Core).str()});
    Change.Expectations.push_back({Call.Parse, Call->Where.Expansion, Address.Value});
  }
  if (Change.Edits.size() > 1)
    return failure("its uses need different edits");
  return Change;
}

/// Before: cudaGetSymbolSize(&n, where)    After: cudaGetSymbolSize(&n, (const void *)where)
Expected<Fix> castAddress(const Program &P, const Slot &Argument) {
  for (Seen<SymbolCall> Call : Argument.Calls) {
    bool IsPointer = Call->IsPointer && !isDirect(*Call.It, Source::Symbol);
    if (!Call->Argument.valid() || !(IsPointer || isDirect(*Call.It, Source::Dependent)))
      return failure("other uses of this code pass the symbol itself; pass it here too");
  }
  namespace tok = clang::tok;
  bool NeedsParentheses =
      P.file(Argument.Where.File).macroAround(Argument.Where.Begin) ||
      any_of(std::array{tok::question, tok::plus, tok::minus, tok::equal},
             [&](tok::TokenKind Operator) {
               return splitOutsideBrackets(P.tokens(Argument.Where), Operator).size() > 1;
             });
  if (!NeedsParentheses)
    return Fix{.Edits = {{Argument.Where.start(), "(const void *)"}}};
  return Fix{
      .Edits = {{Argument.Where.start(), "(const void *)("}, {Argument.Where.finish(), ")"}}};
}

void planAddress(Planner &Plan, const Slot &Argument, const SymbolCall &Call) {
  const Program &P = Plan.program();
  if (all_of(Argument.Calls,
             [](Seen<SymbolCall> Next) { return isDirect(*Next.It, Source::Address); })) {
    Expected<Fix> Change = useSymbolItself(P, Argument);
    if (!Change) {
      consumeError(Change.takeError());
      Change = castAddress(P, Argument);
    }
    Plan.report(Argument.Where,
                formatv("{0} is given the address of '{1}', not the symbol", Call.Api,
                        Call.Sources[0].Value),
                std::move(Change));
    return;
  }
  Plan.report(Argument.Where,
              formatv("{0} is given a pointer that holds a symbol's address, and treats the "
                      "pointer itself as the symbol",
                      Call.Api),
              castAddress(P, Argument));
}

/// Clang drops each use of a variable whose type it does not know.
const DeviceSymbol *unparsedAddress(const Program &P, const Slot &Argument, Seen<SymbolCall> Call) {
  Tokens Text = P.tokens(Argument.Where);
  const UnitIndex &Index = P.index(Call.Parse);
  if (Text.size() < 2 || !Text.drop_back().back().is(clang::tok::amp) ||
      P.command(Call.Parse).Lang != Language::Cuda ||
      any_of(Text, [](const RawToken &Token) { return Token.Text == "void"; }) +
              any_of(Text, [](const RawToken &Token) { return Token.Text == "const"; }) ==
          2)
    return nullptr;
  auto Lost = Index.LostNames.find(Text.back().Text.str());
  if (Lost == Index.LostNames.end() ||
      !Lost->second.contains({Argument.Where.File, Text.back().Begin, Text.back().Begin}))
    return nullptr;
  auto Found = find_if(Index.Symbols, [&](const DeviceSymbol &Symbol) {
    return Symbol.Identifier == Text.back().Text;
  });
  return Found == Index.Symbols.end() ? nullptr : &*Found;
}

/// Whether no parse knew the argument, and it does not spell a symbol's name either.
bool isUnknown(const Program &P, const Slot &Argument) {
  if (!all_of(Argument.Calls, [](Seen<SymbolCall> Call) { return Call->IsUnknown; }))
    return false;
  for (const Parse &Done : P.Parses)
    for (const DeviceSymbol &Symbol : Done.Index->Symbols)
      if (any_of(P.tokens(Argument.Where),
                 [&](const RawToken &Token) { return Token.Text == Symbol.Identifier; }))
        return false;
  return true;
}

bool hasLostName(const Program &P, const Slot &Argument, ParseId Id) {
  return any_of(P.tokens(Argument.Where), [&](const RawToken &Token) {
    auto Lost = P.index(Id).LostNames.find(Token.Text.str());
    return Lost != P.index(Id).LostNames.end() &&
           Lost->second.contains({Argument.Where.File, Token.Begin, Token.Begin});
  });
}

void leaveUnknown(Planner &Plan, const Slot &Argument) {
  Plan.leave(Argument.Where,
             formatv("cannot tell whether {0} is given a device symbol", Argument.first().Api),
             "the argument's declaration or type was not found; give the missing header's "
             "folder with -- -IDIR");
}

void planSlot(Planner &Plan, const FlowGraph &Graph, const Slot &Argument) {
  Trace Reaching = Graph.trace(Argument);
  if (Reaching.hasText())
    return;
  if (!Reaching.Carriers.empty())
    Plan.needWholeProject();
  if (Argument.first().Takes == SymbolKind::Variable && !Reaching.HasSymbol &&
      !Reaching.HasAddress && isUnknown(Plan.program(), Argument))
    return leaveUnknown(Plan, Argument);
  for (Seen<SymbolCall> Call : Argument.Calls) {
    if (Call->Takes != SymbolKind::Variable)
      continue;
    if (const DeviceSymbol *Symbol = unparsedAddress(Plan.program(), Argument, Call))
      return Plan.leave(
          Argument.Where,
          formatv("{0} is given the address of '{1}', not the symbol", Call->Api, Symbol->Name),
          "its declaration could not be parsed; pass the variable itself, or give the missing "
          "header's folder with -- -IDIR");
    if (isDirect(*Call.It, Source::PartOfSymbol))
      return Plan.leave(Argument.Where,
                        formatv("{0} is given a part of '{1}', which is not a symbol", Call->Api,
                                Call->Sources[0].Value),
                        "pass the whole variable, and the part's position as the offset in bytes");
    if (Call->IsUnknown && !Reaching.HasAddress)
      continue;
    bool Broken = passesOwnAddress(*Call.It, Reaching);
    // A parameter of an uncalled function that holds text is a matter for string-symbol.
    if (Reaching.Uncalled && !Reaching.HasAddress)
      continue;
    if (Broken && isDirect(*Call.It, Source::Symbol))
      return Plan.leave(Argument.Where,
                        formatv("{0} is given the value of '{1}', not the symbol", Call->Api,
                                Call->Sources[0].Value),
                        "remove the cast to copy the variable itself, or use cudaMemcpy to copy "
                        "what it points to");
    if (Broken && Reaching.HasAddress && Reaching.HasSymbol && Call->IsIndirect)
      return Plan.leave(
          Argument.Where,
          formatv("{0} is given a symbol by some callers and an address by others", Call->Api),
          "make each caller pass the symbol itself, without '&' or a cast");
    if (Broken && Reaching.HasAddress)
      return planAddress(Plan, Argument, *Call.It);
    // A branch that was forced on in a host unit, where `__device__` means nothing, is not for it.
    if (const UnitCommand &Command = Plan.program().command(Call.Parse);
        Reaching.HasSymbol && Command.Lang != Language::Cuda && !Command.Assumed.empty())
      continue;
    if (Broken && !Call->IsHostObject && Call->IsPointer &&
        hasLostName(Plan.program(), Argument, Call.Parse))
      return leaveUnknown(Plan, Argument);
    bool IsObject = Call->IsHostObject && !Call->IsPointer;
    if (IsObject || (Broken && (Call->IsHostObject || Call->IsPointer)))
      return Plan.leave(
          Argument.Where, formatv("{0} is given a host variable, not a device symbol", Call->Api),
          IsObject ? "name a __device__ or __constant__ variable, from a file that nvcc compiles"
                   : "its value could not be traced: if it is a symbol's address, cast it to "
                     "'const void *'; if a name, declare it 'const char *' and run again; if "
                     "memory from cudaMalloc, use cudaMemcpy");
  }
}

void plan(Planner &Plan) {
  FlowGraph Graph(Plan);
  for (const Slot &Argument : Graph.slots())
    planSlot(Plan, Graph, Argument);
}

const RuleRegistration SymbolAddressRule({
    .Name = "symbol-address",
    .Summary = "an address or a host variable is passed where the runtime expects a device symbol",
    .Harm = Severity::WrongResult,
    .Needed = [](const VersionRange &Versions) { return Versions.Target >= Version(5); },
    .Watched = symbolApiNames(),
    .FaultCompiles = true,
    .Match = matchSymbolCalls,
    .Collect = collectUnparsedCalls,
    .Plan = plan,
});

} // namespace
} // namespace cuda_migrate
