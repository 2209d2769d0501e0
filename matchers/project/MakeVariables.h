#pragma once

#include "matchers/source/Program.h"

#include "llvm/ADT/StringMap.h"

#include <functional>

namespace cuda_migrate {

/// Make's variables and its text functions. Those that run a program give nothing.
class MakeVariables {
public:
  MakeVariables(const Program &Project, std::string Folder) : P(Project), Dir(std::move(Folder)) {}

  /// An assignment has no effect on a variable whose origin is later in this list.
  enum class Origin { Default, File, CommandLine, Override, Automatic };

  /// `Operator` is one of `=`, `:=`, `+=` and `?=`.
  void assign(llvm::StringRef Name, llvm::StringRef Operator, llvm::StringRef Text,
              Origin From = Origin::File);
  /// Whatever the origin of the old value. What is appended is expanded at each use.
  void assignForTarget(llvm::StringRef Name, bool Appends, llvm::StringRef Text);
  void undefine(llvm::StringRef Name, Origin From);
  std::string expand(llvm::StringRef Text);
  std::string valueOf(llvm::StringRef Name);
  /// In order of name.
  std::vector<std::string> names() const;

  struct Variable {
    std::string Text;
    bool Expanded = false;
    Origin From = Origin::File;
    /// What targets append, unexpanded.
    std::vector<std::string> Appended;
  };
  using Values = std::map<std::string, Variable, std::less<>>;

  const Variable *find(llvm::StringRef Name) const;
  Values save() const { return Variables; }
  void restore(Values Saved) { Variables = std::move(Saved); }

  /// Whether `$(shell ...)` gives the files that a simple `ls` or `find` would.
  bool ListsFiles = false;
  /// Reads the text of an `$(eval ...)`.
  std::function<void(const std::string &)> Evaluate;

private:
  std::string reference(llvm::StringRef Inside);
  std::optional<std::string> control(llvm::StringRef Function,
                                     llvm::ArrayRef<llvm::StringRef> Written);
  std::string call(llvm::StringRef Function, llvm::ArrayRef<std::string> Given);
  std::string callVariable(llvm::ArrayRef<std::string> Given);
  /// Runs `Body` while these variables hide those of the same names.
  std::string withLocals(Values Locals, llvm::function_ref<std::string()> Body);

  const Program &P;
  std::string Dir;
  Values Variables;
  unsigned Depth = 0;
  /// Of the innermost `$(call ...)` that is running.
  size_t Parameters = 0;
  /// Bounds the work on variables that double each other.
  size_t BytesLeft = 1 << 26;
};

/// Text that expands to this value.
std::string escapedForMake(llvm::StringRef Value);

} // namespace cuda_migrate
