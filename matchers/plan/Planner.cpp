#include "matchers/plan/Planner.h"

#include "matchers/model/Profile.h"
#include "matchers/source/Edits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Some projects carry an old toolkit's headers.
bool isToolkitCopy(const SourceFile &File) {
  return is_contained({"cuda_runtime.h", "cuda_runtime_api.h", "cuda.h", "driver_types.h",
                       "device_functions.h", "device_functions.hpp", "cuda_device_runtime_api.h"},
                      sys::path::filename(File.path())) &&
         File.text().contains("NVIDIA Corporation");
}

/// What `prefix ## parameter` and `parameter ## suffix` give for each use of a macro, in any
/// branch.
void addPastes(const Program &P, const MacroDefinition &Macro, StringMap<std::set<Span>> &Pasted) {
  Tokens Body = P.tokens(Macro.Body);
  for (; Body.size() > 2; Body = Body.drop_front()) {
    auto Left = find(Macro.Parameters, Body[0].Text), Right = find(Macro.Parameters, Body[2].Text);
    bool IsPrefix = Left == Macro.Parameters.end();
    if (!Body[1].is(clang::tok::hashhash) || IsPrefix == (Right == Macro.Parameters.end()))
      continue;
    size_t Position = (IsPrefix ? Right : Left) - Macro.Parameters.begin();
    for (const Span &Use : P.spellingsOf(Macro.Name)) {
      const SourceFile &File = P.file(Use.File);
      std::optional<WrittenCall> Call = callAt(File, Use);
      if (!Call || File.inDirective(Use.Begin) || Position >= Call->Arguments.size())
        continue;
      Tokens Given = P.tokens(Call->Arguments[Position]);
      const RawToken &Part = IsPrefix ? Given.front() : Given.back();
      std::string Name = (IsPrefix ? Body[0].Text + Part.Text : Part.Text + Body[2].Text).str();
      Pasted[Name].insert(spanOf(File, Part));
    }
  }
}

} // namespace

std::vector<Span> Planner::spellingsOf(StringRef Identifier) {
  if (!Pasted) {
    Pasted.emplace();
    for (const Parse &Done : P.Parses)
      for (const auto &[Name, Parts] : Done.Index->PastedNames)
        (*Pasted)[Name].insert(Parts.begin(), Parts.end());
    for (const auto &File : make_second_range(P.Files))
      for (const MacroDefinition &Macro : File->macros())
        if (Macro.Body.valid() && textAt(*File, Macro.Body).contains("##"))
          addPastes(P, Macro, *Pasted);
  }
  std::vector<Span> Spellings = P.spellingsOf(Identifier);
  if (auto Parts = Pasted->find(Identifier); Parts != Pasted->end())
    append_range(Spellings, Parts->second);
  return Spellings;
}

bool Planner::isOn(StringRef Name) const {
  return !Options.HintsOnly.contains(Name) &&
         any_of(Running, [&](const Rule *Next) { return Next->Name == Name; });
}

void Planner::run(ArrayRef<const Rule *> Rules, function_ref<bool(const Rule &)> IsDue) {
  Running = Rules;
  StringSet<> Accounted;
  for (const Rule *Next : Rules) {
    if (IsDue && !IsDue(*Next))
      continue;
    TimedStep Timing("plan", Next->Name);
    Current = Next;
    if (Options.HintsOnly.contains(Current->Name)) {
      Current->Hint(*this);
      continue;
    }
    Current->Plan(*this);
    for (StringRef Identifier : Current->Watched)
      accountFor(Identifier, Accounted);
  }
  for (Finding &Found : Findings)
    if (auto Past = P.Withdrawn.find({Found.Rule, Found.Where.start()});
        Found.Remedy && Past != P.Withdrawn.end() && Past->second.Final)
      Found.leave(Past->second.Reason);
  auto Key = [](const Finding &Found) { return std::tie(Found.Where, Found.Rule, Found.Message); };
  std::ranges::sort(Findings, {}, Key);
  Findings.erase(std::ranges::unique(Findings, {}, Key).begin(), Findings.end());
}

void Planner::accountFor(StringRef Identifier, StringSet<> &Accounted) {
  if (!Accounted.insert(Identifier).second)
    return;
  bool IsMacro = !is_contained(Current->Watched, Identifier);
  for (const Span &Spelling : spellingsOf(Identifier)) {
    const SourceFile &File = P.file(Spelling.File);
    if (File.inDirective(Spelling.Begin) || isToolkitCopy(File))
      continue;
    // Each use of a macro that holds the name is one more use of the name.
    if (const MacroDefinition *Macro = File.macroAround(Spelling.Begin))
      accountFor(Macro->Name, Accounted);

    bool Reached = needParsed(Spelling);
    auto Covers = [&](ParseId Id) { return P.index(Id).covers(Spelling); };
    const std::vector<ParseId> &Ids = readersOf(Spelling.File);
    if (isExplained(Spelling) || (Reached && (IsMacro || none_of(Ids, Covers))))
      continue;
    leave(Spelling, formatv("this use of '{0}' could not be analysed", Identifier),
          Reached ? "it could not be parsed as a call; --verbose lists parse errors"
                  : "this code was not parsed; define the macros of its #if with -- -DNAME");
  }
}

bool Planner::isOurs(const Span &Where, Pass During) const {
  const SourceFile &File = P.file(Where.File);
  return !isToolkitCopy(File) && !File.isForOtherToolkits(Where.Begin, Options.Versions, During);
}

std::vector<Span> Planner::ownSpellings(StringRef Identifier, Pass During) const {
  std::vector<Span> Spellings = P.spellingsOf(Identifier);
  std::erase_if(Spellings, [&](const Span &Where) {
    return P.file(Where.File).inDirective(Where.Begin) || !isOurs(Where, During);
  });
  return Spellings;
}

bool Planner::isExplained(const Span &Spelling) {
  return any_of(readersOf(Spelling.File),
                [&](ParseId Id) { return P.index(Id).Explained.contains(Spelling.start()); });
}

std::vector<Span> Planner::definitionsOf(StringRef Identifier) const {
  auto [Known, IsNew] = KnownDefinitions.try_emplace(Identifier);
  std::vector<Span> &Definitions = Known->second;
  if (!IsNew)
    return Definitions;
  Definitions = P.spellingsOf(Identifier, [](const RawToken &Before, const RawToken &After) {
    return After.is(clang::tok::l_paren) || Before.Text == "define";
  });
  std::erase_if(Definitions, [&](const Span &Where) {
    const SourceFile &File = P.file(Where.File);
    std::optional<WrittenCall> Parameters = callAt(File, Where);
    bool IsFunction = Parameters && !File.inDirective(Where.Begin) &&
                      tokenAfter(File, Parameters->Close).is(clang::tok::l_brace);
    return !isOurs(Where) || !(IsFunction || tokenBefore(File, Where).Text == "define");
  });
  return Definitions;
}

const LinkGraph &Planner::links() {
  needWholeProject();
  return Links ? *Links : Links.emplace(P);
}

const std::vector<ParseId> &Planner::readersOf(const std::string &File) {
  if (Readers.empty())
    for (ParseId Id : P.parseIds())
      for (const std::string &Path : make_first_range(P.index(Id).Files))
        Readers[Path].push_back(Id);
  return Readers[File];
}

bool Planner::needParsed(const Span &Where) {
  if (P.file(Where.File).isForOtherToolkits(Where.Begin, Options.Versions))
    return true;
  needReaders(Where.File);
  Wanted.Reached.insert(Where.start());
  return any_of(readersOf(Where.File), [&](ParseId Id) { return P.index(Id).covers(Where); });
}

void Planner::needParsedAsCuda(const Span &Where) {
  if (P.file(Where.File).isForOtherToolkits(Where.Begin, Options.Versions))
    return;
  needReaders(Where.File);
  Wanted.ReachedByNvcc.insert(Where.start());
}

void Planner::needVariation(ParseId Id, const Assumptions &Assumed) {
  if (fitsToolkits(Assumed, Options.Versions))
    Wanted.Variations.emplace(Id, Assumed);
}

std::optional<Span> Planner::unreachedSpelling(StringRef Identifier) {
  std::optional<Span> Unreached;
  for (const Span &Spelling : P.spellingsOf(Identifier))
    if (!P.file(Spelling.File).inDirective(Spelling.Begin) && !needParsed(Spelling) && !Unreached)
      Unreached = Spelling;
  return Unreached;
}

bool Planner::isInUnusedMacro(const Span &Where) {
  const MacroDefinition *Macro = P.file(Where.File).macroAround(Where.Begin);
  return Macro && none_of(readersOf(Where.File), [&](ParseId Id) {
           return P.index(Id).ExpandedMacros.contains(Macro->Name);
         });
}

std::optional<Span> Planner::unseenSpelling(StringRef Identifier, const Span &Within) {
  if (!Within.valid())
    needWholeProject();
  std::optional<Span> Unseen;
  for (const Span &Spelling :
       Within.valid() ? P.file(Within.File).spellingsOf(Identifier) : P.spellingsOf(Identifier)) {
    if ((Within.valid() && !Within.contains(Spelling)) ||
        P.file(Spelling.File).inDirective(Spelling.Begin))
      continue;
    bool Reached = needParsed(Spelling), Covered = false, Understood = false;
    for (ParseId Id : readersOf(Spelling.File)) {
      const UnitIndex &Index = P.index(Id);
      if (!Index.covers(Spelling))
        continue;
      auto Lost = Index.LostNames.find(Identifier.str());
      Covered = true;
      Understood |= Lost == Index.LostNames.end() || !Lost->second.contains(Spelling.start());
    }
    if (!Unseen && (!Reached || (Covered && !Understood) || isInUnusedMacro(Spelling)))
      Unseen = Spelling;
  }
  return Unseen;
}

std::string Planner::freshName(const std::string &Key, const std::string &Preferred) {
  std::string &Name = NamesByKey[Key];
  for (unsigned Attempt = 1; Name.empty(); ++Attempt) {
    std::string Candidate = Attempt == 1 ? Preferred : Preferred + std::to_string(Attempt);
    if (P.spellingsOf(Candidate).empty() && GivenNames.insert(Candidate).second)
      Name = Candidate;
  }
  return Name;
}

void Planner::report(Span Where, std::string Message, std::shared_ptr<const Fix> Remedy) {
  Findings.push_back({Current->Name.str(), Where, std::move(Message), std::move(Remedy)});
}

void Planner::report(Span Where, std::string Message, Expected<Fix> RemedyOrReason) {
  if (RemedyOrReason)
    report(Where, std::move(Message), std::make_shared<Fix>(std::move(*RemedyOrReason)));
  else
    leave(Where, std::move(Message), toString(RemedyOrReason.takeError()));
}

void Planner::leave(Span Where, std::string Message, std::string Reason) {
  Findings.push_back({Current->Name.str(), Where, std::move(Message), nullptr, std::move(Reason)});
}

} // namespace cuda_migrate
