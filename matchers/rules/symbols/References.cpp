#include "matchers/rules/symbols/References.h"

#include "matchers/model/Failure.h"
#include "matchers/source/Edits.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

std::string spellDirectly(const DeviceSymbol &Symbol, bool Qualify, Form Needed) {
  std::string Name = (Qualify ? "::" : "") + Symbol.Name;
  if (Symbol.Kind == SymbolKind::Kernel)
    return (Needed == Form::Object ? "" : "(const void *)") + Symbol.OverloadCast + Name;
  if (Symbol.Kind == SymbolKind::TextureOrSurface)
    return (Needed == Form::CastAddress ? "(const void *)&" : "&") + Name;
  if (Needed == Form::Object && !Symbol.IsConstVoidPointer)
    return Name;
  return (Needed == Form::Address && !Symbol.IsVolatile ? "&" : "(const void *)&") + Name;
}

/// A `#define` or an `#undef` of a macro in the test, between it and a later point.
std::optional<Span> changeOfTest(const Program &P, const std::string &Test, const Place &Guarded,
                                 const Place &Later) {
  for (const RawToken &Name : lex(Test))
    for (const Span &Use : P.spellingsOf(Name.Text)) {
      const SourceFile &File = P.file(Use.File);
      if (!is_contained({"define", "undef"}, tokenBefore(File, Use).Text))
        continue;
      for (const Parse &Done : P.Parses) {
        auto Entered = Done.Index->FirstEntered.find(Use.File);
        if (Entered == Done.Index->FirstEntered.end() || Entered->second[0].File != Later[0].File)
          continue;
        Place Directive = Entered->second;
        Directive.back() = Use;
        if (comesBefore(Directive, Later) &&
            (comesBefore(Guarded, Directive) || is_contained(File.conditionsAt(Use.Begin), Test)))
          return Use;
      }
    }
  return std::nullopt;
}

} // namespace

Expected<std::string> guardBetween(const Program &P, const Place &Guarded, const Place &Known) {
  std::vector<std::string> Needed, Given = P.conditionsAt(Known);
  for (const std::string &Test : P.conditionsAt(Guarded))
    if (!implies(Given, {Test}) && !is_contained(Needed, Test))
      Needed.push_back(Test);
  for (const std::string &Test : Needed)
    if (std::optional<Span> Change = changeOfTest(P, Test, Guarded, Known))
      return failure("it is declared under '#if {0}', which cannot be tested again after {1}", Test,
                     P.displayPlace(*Change));
  return Needed.empty() ? "" : "#if " + join(Needed, " && ");
}

Route References::routeTo(const Resolution &Means, const Site &Where) {
  if (!Means.IsOwn)
    return Route::ExportedAccessor;
  const DeviceSymbol &Symbol = *Means.Targets[0].It;
  if (!comesBefore(Symbol.Declared, Where.At))
    return Route::LocalAccessor;
  return Where.Hidden.contains(Symbol.Name) ? Route::Qualified : Route::Plain;
}

std::string References::addressOf(const DeviceSymbol &Symbol, bool Qualify) {
  return spellDirectly(Symbol, Qualify || Symbol.Contested, Form::Address);
}

Expected<std::string> References::spell(ParseId From, const Site &Where, const Resolution &Means,
                                        Route Via, Form Needed, Fix &Change) {
  const DeviceSymbol &Symbol = *Means.Targets[0].It;
  if (Via >= Route::LocalAccessor) {
    if (Where.InStaticInitializer && P.command(From).Lang == Language::C)
      return failure("C cannot call a function in a static initialiser");
    return accessor(Where, Means, Via == Route::ExportedAccessor, Change);
  }
  // The index lists no uses of textures.
  if (Where.InAST && Symbol.Kind != SymbolKind::TextureOrSurface)
    Change.Expectations.push_back({From, Where.Expansion, Symbol.Name});
  return spellDirectly(Symbol, Via == Route::Qualified, Needed);
}

Place References::homeOf(ArrayRef<Seen<DeviceSymbol>> Symbols) {
  const std::string &Unit = P.command(Symbols[0].Parse).File;
  auto End = unsigned(P.file(Unit).text().size());
  Place Last;
  for (Seen<DeviceSymbol> Symbol : Symbols) {
    if (Symbol->After.empty())
      return {{Unit, End, End}};
    if (Last.empty() || comesBefore(Last, Symbol->After))
      Last = Symbol->After;
  }
  // In a header, each unit that includes it would define the function.
  bool Shared = false;
  if (Last.back().File != Unit) {
    Plan.needReaders(Last.back().File);
    Shared = any_of(Plan.readersOf(Last.back().File),
                    [&](ParseId Id) { return P.command(Id).File != Unit; });
  }
  bool Conditional = any_of(Symbols, [&](Seen<DeviceSymbol> Symbol) {
    return P.conditionsAt(Symbol->After) != P.conditionsAt(Last);
  });
  return Shared || Conditional ? Place{{Unit, End, End}} : Last;
}

void References::declare(const std::string &File, const std::string &Signature, bool Exported,
                         Fix &Change) {
  unsigned Top = P.file(File).preambleEnd();
  Helper Declared{.Where = {File, Top, Top}, .Order = Helper::Declaration, .Code = Signature + ";"};
  // Many builds compile their .c files as C++.
  bool MayBeC =
      any_of(Plan.readersOf(File), [&](ParseId Id) { return P.command(Id).Lang == Language::C; });
  if (Exported && MayBeC) {
    Declared.Open = "#ifdef __cplusplus\nextern \"C\" {\n#endif";
    Declared.Close = "#ifdef __cplusplus\n}\n#endif";
  } else {
    Declared.Code.insert(0, Exported ? "extern \"C\" " : "static ");
  }
  Change.Helpers.insert(Declared);
}

Expected<std::string> References::accessor(const Site &Where, const Resolution &Means,
                                           bool Exported, Fix &Change) {
  const DeviceSymbol &First = *Means.Targets[0].It;
  if (Where.Owner.empty())
    return failure("there is no place in the project to declare an accessor");
  bool Exists = Exported && !First.Accessor.empty() && all_of(Means.Targets, [&](auto Symbol) {
                  return Symbol->Accessor == First.Accessor;
                });
  std::string Name = Exists ? First.Accessor
                            : Plan.freshName((Exported ? "exported " : "local ") + First.Demangled,
                                             asIdentifier(First.Name) + "_symbol");
  std::string Signature = "const void *" + Name + "(void)";
  if (!Exists || P.file(Where.Owner).spellingsOf(Name).empty())
    declare(Where.Owner, Signature, Exported, Change);
  if (Exists)
    return Name + "()";

  for (Seen<DeviceSymbol> Symbol : Means.Targets) {
    Place Home = homeOf(Symbol);
    std::string Guard;
    if (Error Changed = guardBetween(P, Symbol->Declared, Home).moveInto(Guard))
      return Changed;
    Change.Helpers.insert({.Where = Home.back(),
                           .Open = Guard,
                           .Close = Guard.empty() ? "" : "#endif",
                           .Code = (Exported ? exportPrefix(P) : "static ") + Signature +
                                   " { return " + addressOf(*Symbol.It) + "; }"});
  }
  return Name + "()";
}

} // namespace cuda_migrate
