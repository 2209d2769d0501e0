#pragma once

#include "matchers/plan/Planner.h"
#include "matchers/rules/symbols/Facts.h"

#include <deque>

namespace cuda_migrate {

/// The text of one symbol argument, with each call that it is part of: there is one for each
/// parse, macro expansion and template instance.
struct Slot {
  Span Where;
  std::vector<Seen<SymbolCall>> Calls;

  const SymbolCall &first() const { return *Calls.front().It; }
};

/// Everything that can reach a slot.
struct Trace {
  std::set<std::string> Carriers;
  /// Strings that arrive as they were written.
  std::vector<Seen<Source>> Literals;
  /// Globs for the names that are made at run time.
  std::set<std::string> Patterns;
  bool HasNull = false, HasOpaque = false;
  /// A symbol's address, and a symbol itself, by reference.
  bool HasAddress = false, HasSymbol = false;
  /// Other objects of a struct hold text that is no name in the same field.
  bool HasOtherText = false;
  /// Code outside the project may pass an address.
  bool HasOutsideAddress = false;
  /// A parameter to which nothing in the project passes anything.
  const CarrierDecl *Uncalled = nullptr;

  bool hasText() const { return !Literals.empty() || !Patterns.empty(); }
};

/// How names move through the whole program.
class FlowGraph {
public:
  explicit FlowGraph(Planner &Plan);

  const std::vector<Slot> &slots() const { return Slots; }
  Trace trace(const Slot &Argument) const;
  const std::vector<std::pair<ParseId, NameTable>> &tables() const { return Tables; }
  /// The names that a table is asked for.
  Trace trace(const NameTable &Table) const;

  llvm::ArrayRef<Seen<Flow>> flowsInto(const std::string &Id) const;
  llvm::ArrayRef<const CarrierDecl *> declarationsOf(const std::string &Id) const;
  /// The carriers that a carrier's value is passed to.
  llvm::ArrayRef<std::string> receiversOf(const std::string &Id) const;
  /// Whether it is used for anything but passing on.
  bool isUsedAsText(const std::string &Id) const { return Read.contains(Id) || Kept.contains(Id); }

private:
  struct Search;

  void addFlows(Planner &Plan);
  /// Whether code that is not in the project may call the parameter's function.
  bool hasOutsideCallers(const CarrierDecl &Parameter) const;
  void complete(Search &State) const;
  void follow(Seen<Source> From, std::optional<size_t> Keeps, Search &State) const;
  void visitCarrier(const std::string &Id, std::optional<size_t> Keeps, Search &State) const;

  const Program &P;
  std::deque<SymbolCall> Calls;
  std::vector<ParseId> ParseOfCall;
  std::deque<Flow> Flows;
  std::deque<CarrierDecl> Decls;
  std::vector<Slot> Slots;
  std::vector<std::pair<ParseId, NameTable>> Tables;
  std::map<std::string, std::vector<Seen<Flow>>> Into;
  std::map<std::string, std::vector<const CarrierDecl *>> Declarations;
  std::map<std::string, std::vector<std::string>> Receivers;
  std::set<std::string> Read;
  /// For text that is changed in place: how many leading characters stay.
  std::map<std::string, size_t> Kept;
  /// Expressions in templates of which an instance is known.
  std::set<Span> Instantiated;
  /// A symbol's address is kept as a `char *` in something that is not followed, such as a map.
  bool HasStrayAddress = false;
  bool HasMain = false, BuildsSharedLibrary = false;
};

} // namespace cuda_migrate
