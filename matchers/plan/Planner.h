#pragma once

#include "matchers/model/Finding.h"
#include "matchers/model/Rule.h"
#include "matchers/project/LinkGraph.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

namespace cuda_migrate {

/// What planning wished it knew. The tool parses more and plans again until no wish is new.
struct Requests {
  /// Every unit. Unasked, only the CUDA units in scope are parsed.
  bool WholeProject = false;
  /// Files whose units are wanted, as the build has them.
  std::set<std::string> Read;
  /// Points to be seen with their `#if` branches on, in each unit that can reach them.
  std::set<Span> Reached;
  /// The same, for device code, which is not worth turning on in a host unit.
  std::set<Span> ReachedByNvcc;
  /// Headers of the toolkit, each to be parsed by itself.
  std::set<std::string> ToolkitHeaders;
  /// Parses to be repeated under further assumptions.
  std::set<std::pair<ParseId, Assumptions>> Variations;
};

/// What a rule plans with: the program, a way to ask for more of it, and a place for findings.
class Planner {
public:
  Planner(const Program &Whole, const RuleOptions &Chosen) : P(Whole), Options(Chosen) {}

  /// Runs the rules, or those of them that are due, and reports each watched spelling that none of
  /// them explained.
  void run(llvm::ArrayRef<const Rule *> Rules,
           llvm::function_ref<bool(const Rule &)> IsDue = nullptr);

  llvm::StringRef rule() const { return Current->Name; }
  bool isOn(llvm::StringRef Name) const;
  const Program &program() const { return P; }
  const RuleOptions &options() const { return Options; }
  const LinkGraph &links();
  /// The parses that read a file.
  const std::vector<ParseId> &readersOf(const std::string &File);

  /// What several rules would each work out. It is made from the planner when first asked for.
  template <class State> State &shared() {
    std::shared_ptr<void> &Kept = Shared[llvm::getTypeName<State>()];
    if (!Kept)
      Kept = std::make_shared<State>(*this);
    return *static_cast<State *>(Kept.get());
  }

  void needWholeProject() { Wanted.WholeProject = true; }
  void needReaders(const std::string &File) { Wanted.Read.insert(File); }
  void needToolkitHeader(std::string Name) { Wanted.ToolkitHeaders.insert(std::move(Name)); }
  void needVariation(ParseId Id, const Assumptions &Assumed);
  /// Asks for a point to be parsed. True if it has been, or is only for other toolkit versions.
  bool needParsed(const Span &Where);
  /// The same, with its branch turned on in CUDA units only.
  void needParsedAsCuda(const Span &Where);
  /// Asks for every spelling of an identifier to be parsed. Returns one that no parse reaches.
  std::optional<Span> unreachedSpelling(llvm::StringRef Identifier);
  /// Asks for every spelling of an identifier to be parsed, in a span or the whole project.
  /// Returns one that is in no AST, if there is any: a rename or a new signature would miss it.
  std::optional<Span> unseenSpelling(llvm::StringRef Identifier, const Span &Within = {});

  /// False in a copy of a toolkit's header, and under a test for other toolkit versions.
  bool isOurs(const Span &Where, Pass During = Pass::Any) const;
  /// With the parts that macros paste it from, as `Exit` in `CHECK(Exit())` for `cudaExit`.
  std::vector<Span> spellingsOf(llvm::StringRef Identifier);
  /// The spellings of an identifier in the project's own code, outside directives.
  std::vector<Span> ownSpellings(llvm::StringRef Identifier, Pass During = Pass::Any) const;
  bool isExplained(const Span &Spelling);
  /// Where the project defines a macro or a function of this name, if it does.
  std::vector<Span> definitionsOf(llvm::StringRef Identifier) const;

  /// Whether this rule's fix for the finding here was taken back. It may try once more, another
  /// way.
  bool wasWithdrawn(const Span &Where) const {
    return P.Withdrawn.contains({Current->Name.str(), Where.start()});
  }

  /// An identifier that the project does not use yet. The same key always gives the same one.
  std::string freshName(const std::string &Key, const std::string &Preferred);

  void report(Span Where, std::string Message, std::shared_ptr<const Fix> Remedy);
  void report(Span Where, std::string Message, llvm::Expected<Fix> RemedyOrReason);
  /// Only if the versions call for it, and with a test of the version if they need both forms.
  void report(const Proposal &Proposed);
  /// The rule's proposals, one for each spelling that some parse wants changed.
  std::vector<Proposal> agreedProposals() const;
  void leave(Span Where, std::string Message, std::string Reason);

  /// A line for the summary about a file. It is no finding.
  void note(std::string File, std::string Text) { Notes.emplace(std::move(File), std::move(Text)); }

  const std::set<std::pair<std::string, std::string>> &notes() const { return Notes; }
  const Requests &requests() const { return Wanted; }
  llvm::ArrayRef<Finding> findings() const { return Findings; }
  std::vector<Finding> takeFindings() { return std::move(Findings); }

private:
  void accountFor(llvm::StringRef Identifier, llvm::StringSet<> &Accounted);
  bool isInUnusedMacro(const Span &Where);

  const Program &P;
  const RuleOptions &Options;
  llvm::ArrayRef<const Rule *> Running;
  const Rule *Current = nullptr;
  std::optional<LinkGraph> Links;
  std::map<std::string, std::vector<ParseId>> Readers;
  std::optional<llvm::StringMap<std::set<Span>>> Pasted;
  mutable llvm::StringMap<std::vector<Span>> KnownDefinitions;
  std::map<std::string, std::string> NamesByKey;
  llvm::StringSet<> GivenNames;
  std::map<llvm::StringRef, std::shared_ptr<void>> Shared;
  Requests Wanted;
  std::vector<Finding> Findings;
  std::set<std::pair<std::string, std::string>> Notes;
};

/// What several readings of one spelling come to. There is a fix only if all want the same.
Proposal agree(llvm::ArrayRef<Proposal> Readings);

/// All the planning that a rule needs if its parses propose whole fixes.
void reportProposals(Planner &Plan);

} // namespace cuda_migrate
