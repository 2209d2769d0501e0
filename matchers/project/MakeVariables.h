#pragma once

#include "matchers/source/Program.h"

#include "llvm/ADT/StringMap.h"

namespace cuda_migrate {

/// Make's variables and its text functions. Those that run a program give nothing.
class MakeVariables {
public:
  MakeVariables(const Program &Project, std::string Folder) : P(Project), Dir(std::move(Folder)) {}

  /// `Operator` is one of `=`, `:=`, `+=` and `?=`.
  void assign(llvm::StringRef Name, llvm::StringRef Operator, llvm::StringRef Text);
  std::string expand(llvm::StringRef Text);
  std::string valueOf(llvm::StringRef Name);
  /// In order of name.
  std::vector<std::string> names() const;

  struct Variable {
    std::string Text;
    bool Expanded = false;
  };
  using Values = std::map<std::string, Variable, std::less<>>;

  Values save() const { return Variables; }
  void restore(Values Saved) { Variables = std::move(Saved); }

  /// Whether `$(shell ...)` gives the files that a simple `ls` or `find` would.
  bool ListsFiles = false;

private:
  std::string listFiles(llvm::ArrayRef<std::string> Command) const;
  std::string reference(llvm::StringRef Inside);
  std::optional<std::string> call(llvm::StringRef Function,
                                  llvm::ArrayRef<llvm::StringRef> Written);
  std::optional<std::string> mapWord(llvm::StringRef Function, llvm::ArrayRef<std::string> Given,
                                     llvm::StringRef Word);

  const Program &P;
  std::string Dir;
  Values Variables;
  unsigned Depth = 0;
  /// Bounds the work on variables that double each other.
  size_t BytesLeft = 1 << 26;
};

/// What `%` stands for, if the pattern matches.
std::optional<llvm::StringRef> matchStem(llvm::StringRef Pattern, llvm::StringRef Word);
std::string withStem(llvm::StringRef Pattern, llvm::StringRef Stem);
std::vector<std::string> splitWords(llvm::StringRef Text);

} // namespace cuda_migrate
