#pragma once

#include "matchers/source/Program.h"

#include "llvm/Support/Error.h"

namespace cuda_migrate {

/// A temporary folder in which a compiler sees the program's text in the place of the files on
/// disk. Files that are neither changed nor known to be read are links.
class Mirror {
public:
  explicit Mirror(const Program &Project) : P(Project) {}
  ~Mirror();
  Mirror(const Mirror &) = delete;
  Mirror &operator=(const Mirror &) = delete;

  /// `Read` are the files that the compiler is known to need.
  llvm::Error make(std::set<std::string> Read);
  /// The counterpart of an absolute path.
  std::string of(llvm::StringRef Path) const { return Top + "/tree" + Path.str(); }
  /// The file that a path leads to, as the program names it.
  std::string original(const llvm::Twine &Path) const;
  /// A folder for what is not the project's.
  const std::string &scratch() const { return Top; }

private:
  std::error_code linkEntries(const std::string &Folder,
                              const std::set<std::string> &Folders) const;

  const Program &P;
  std::string Top;
  std::set<std::string> Written;
};

llvm::Error writeFile(const std::string &Path, llvm::StringRef Text);

} // namespace cuda_migrate
