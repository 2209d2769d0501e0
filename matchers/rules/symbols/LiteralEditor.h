#pragma once

#include "matchers/rules/symbols/References.h"

namespace cuda_migrate {

/// Turns literals into references. The text of a literal can serve many units, `#if` branches and
/// macro expansions, so it is edited only where one edit is right for all of them.
class LiteralEditor {
public:
  struct Use {
    NamedSymbol Named;
    Form Needed = Form::Object;
    /// Keep the string, and put the reference before it as one more argument.
    bool AsCompanion = false;
  };

  /// `Uses` are all the literals that are to change together.
  LiteralEditor(Planner &Planning, Resolver &Known, std::vector<Use> Uses);

  llvm::ArrayRef<Use> uses() const { return All; }
  /// The fix for one of `uses()`; uses that share their text share their fix.
  llvm::Expected<std::shared_ptr<const Fix>> fixFor(const Use &Wanted);

private:
  struct Attempt {
    std::shared_ptr<const Fix> Made;
    std::string Problem;
  };

  llvm::Expected<Fix> edit(const Span &Text, bool BesideCall);
  /// Refuses to let two units of one program define the same accessor.
  llvm::Error checkAccessors(llvm::ArrayRef<Resolution> Exported);
  llvm::Error checkExpansions(const Span &Text, bool BesideCall);
  llvm::Error checkMacroUses(const std::string &Name, std::set<std::string> &Checked);

  Planner &Plan;
  const Program &P;
  Resolver &Symbols;
  std::vector<Use> All;
  std::map<Span, std::vector<std::pair<const Use *, const Writing *>>> ByText;
  std::map<Span, Attempt> Attempts;
};

/// A literal in a macro's body is reported there; one in a macro's argument, at the argument.
Span placeOf(const Program &P, const Source &Literal);

/// Asks for each definition of the macros behind a literal to be parsed. Returns the name of one
/// that the build can set, or that stays unseen: the literal can then be other strings too.
std::optional<std::string> openMacroBehind(Planner &Plan, Seen<Source> Literal);

} // namespace cuda_migrate
