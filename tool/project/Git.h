#pragma once

#include "matchers/source/Program.h"

#include "llvm/Support/Error.h"

namespace cuda_migrate {

/// The untracked files and folders below a folder that Git ignores. None outside a repository.
llvm::Expected<std::set<std::string>> ignoredByGit(const std::string &Dir);

/// Whether the repository around a path has it, or something below it, in its index.
bool isTrackedByGit(const std::string &Path);
/// Its answers are kept until this is called, as a process that outlasts a commit must.
void forgetWhatGitTracks();

/// How a program's files differ from a revision.
struct Difference {
  std::map<std::string, std::vector<Span>> Lines;
  /// What the revision has in the files that were edited, renamed or deleted.
  std::map<std::string, std::string> OldTexts;
  /// The files that it lacks.
  std::set<std::string> Added;
  /// From the old path to the new one.
  std::map<std::string, std::string> Renamed;
};

llvm::Expected<Difference> changedSince(const Program &P, const std::string &Revision);

struct Checkout {
  std::string Commit;
  /// A tracked file differs from the commit.
  bool IsEdited = false;
};

/// Nothing if the folder is not the top of a repository that has a commit.
std::optional<Checkout> checkoutAt(const std::string &Dir);

/// `NAME <EMAIL>`: the author of a commit that the user made here. Nothing if Git knows none.
std::optional<std::string> gitAuthor(const std::string &Dir);

} // namespace cuda_migrate
