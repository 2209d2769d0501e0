#pragma once

#include "tool/engine/Settle.h"
#include "tool/engine/Utf8.h"
#include "tool/engine/verdict/Verdict.h"
#include "tool/options/Options.h"

#include "llvm/Support/JSON.h"

namespace cuda_migrate {

/// What a format prints.
struct Report {
  const Program &P;
  llvm::ArrayRef<Finding> Findings;
  /// All that `fix` would change in `P`.
  const Changes &Patch;
  const std::set<std::string> &Notes, &Errors;
  /// Null if `compile-error` is off.
  const Verdict *Compiled;
  /// The verdict in words. `Notes` has these too.
  llvm::ArrayRef<std::string> VerdictLines;
  const Options &Given;

  /// From the project's root.
  std::string pathOf(const std::string &File) const;
  /// One for each finding, which stays the same when its line moves.
  std::vector<std::string> fingerprints() const;
  /// Each file with its state and cause, or null.
  llvm::json::Value verdictAsJson() const;
  /// The message, and what is to be done.
  static std::string describe(const Finding &Found);
};

/// In the format that the options name.
llvm::Error printReport(llvm::raw_ostream &Out, const Report &Shown);

llvm::Error printJson(llvm::raw_ostream &Out, const Report &Shown);
llvm::Error printSarif(llvm::raw_ostream &Out, const Report &Shown);
llvm::Error printGitHub(llvm::raw_ostream &Out, const Report &Shown);
llvm::Error printGitLab(llvm::raw_ostream &Out, const Report &Shown);
llvm::Error printMarkdown(llvm::raw_ostream &Out, const Report &Shown);
llvm::Error printHtml(llvm::raw_ostream &Out, const Report &Shown);

/// `automatic`, `unsafe` or `manual`.
llvm::StringRef statusOf(const Finding &Found);

/// UTF-8 that is printable and of bounded length.
std::string asMessage(llvm::StringRef Bytes);

/// How far into its line an offset is, in UTF-16 code units from 0. A byte-order mark is none.
size_t utf16Column(const SourceFile &File, unsigned Offset);

/// False if an edit follows bytes whose characters or lines an editor may count in another way.
bool hasExactColumns(const Program &P, const Changes &Made);

/// A rule's page, in Markdown.
llvm::Expected<std::string> pageOf(llvm::StringRef Rule);

} // namespace cuda_migrate
