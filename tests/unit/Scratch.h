#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>

namespace cuda_migrate {

using Texts = std::map<std::string, std::string>;

struct Outcome {
  int Status = 0;
  /// Both streams.
  std::string Output;
};

/// A project in a temporary folder.
class Scratch {
public:
  explicit Scratch(const Texts &Files);
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  /// Runs a program in the folder.
  Outcome run(llvm::ArrayRef<std::string> Command) const;
  const std::string &folder() const { return Folder; }
  std::string read(const std::string &Name) const;

private:
  std::string Folder;
};

} // namespace cuda_migrate
