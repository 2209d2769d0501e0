#pragma once

#include "tool/frontend/Cache.h"
#include "tool/options/Options.h"
#include "tool/project/Scope.h"

namespace cuda_migrate {

/// Passes text on to a stream, and keeps a copy.
class Recording : public llvm::raw_ostream {
public:
  explicit Recording(llvm::raw_ostream &Real);

  bool is_displayed() const override { return Target.is_displayed(); }

  std::string Text;

private:
  void write_impl(const char *Bytes, size_t Size) override;
  uint64_t current_pos() const override { return Text.size(); }

  llvm::raw_ostream &Target;
};

/// What the same command printed when nothing that it read was any different.
class LastReport {
public:
  /// Must be made before the project is read.
  LastReport(const Options &Given, const Scope &Wanted);

  /// Prints it again, if there is one.
  std::optional<ExitStatus> repeat() const;
  void keep(const Recording &Out, const Recording &Err, ExitStatus Status);

private:
  std::optional<Cache> Store;
  std::string Key;
};

} // namespace cuda_migrate
