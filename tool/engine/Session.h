#pragma once

#include "tool/engine/Settle.h"
#include "tool/engine/verdict/Verdict.h"
#include "tool/options/Options.h"
#include "tool/project/Tree.h"

namespace cuda_migrate {

/// The parser and the rules, set up for one project. The commands, the server and the plugin all
/// work through one.
class Session {
public:
  /// `Wanted` may change between analyses, within its root.
  static llvm::Expected<std::unique_ptr<Session>> open(const Options &Given, const Scope &Wanted);
  Session(const Options &Given, const Scope &Wanted, Toolchain Found, UnitSettings ForUnits);

  Analyser &analyser() { return Analysing; }
  bool parsesPlainly() const { return Tools.parsesPlainly(); }
  LibraryDepth &libraryDepth() { return Frontend.Depth; }
  /// Looks for errors in a settled program. See `Judge::judge`.
  llvm::Expected<Verdict> judge(const Options &Given, const Scope &Wanted, Settled &Done,
                                const FixChoice *Choice);
  /// What this set-up could not check, for the summary.
  std::set<std::string> notesOn(const Program &P) const;

private:
  Toolchain Tools;
  UnitSettings Settings;
  Parser Frontend;
  Analyser Analysing;
  bool AnyRuleIsOn, Verbose;
};

/// An error for each source file in scope whose parse failed, and a note for each other.
void addFailedParses(const Program &P, const Scope &Wanted, Omissions &Skipped);

} // namespace cuda_migrate
