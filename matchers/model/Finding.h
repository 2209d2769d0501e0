#pragma once

#include "matchers/model/Span.h"

#include <memory>
#include <set>

namespace cuda_migrate {

/// Replaces a span. Fixes that ask for the same edit share it.
struct Edit {
  Span Where;
  std::string Text;

  auto operator<=>(const Edit &) const = default;
};

/// Whole lines of new code. However many fixes ask for a helper, it is written once, laid out in
/// the style of its file.
struct Helper {
  enum Kind { Include, Declaration, Definition };

  Span Where;
  Kind Order = Definition;
  /// Lines around the code, such as `#ifdef`. Neighbours with the same ones share them.
  std::string Open, Close;
  std::string Code;

  auto operator<=>(const Helper &) const = default;
};

/// Once the fix is applied, this span must refer to this device symbol in this parse.
struct Expectation {
  unsigned Parse = 0;
  Span Where;
  std::string Symbol;
};

/// Changes to any number of files, applied whole or not at all.
struct Fix {
  std::set<Edit> Edits;
  std::set<Helper> Helpers;
  std::vector<Expectation> Expectations;
  /// What the fix takes for granted and the tool cannot check. A fix with one is unsafe.
  std::string Assumption;

  bool safe() const { return Assumption.empty(); }

  void absorb(const Fix &Other) {
    Edits.insert(Other.Edits.begin(), Other.Edits.end());
    Helpers.insert(Other.Helpers.begin(), Other.Helpers.end());
    Expectations.insert(Expectations.end(), Other.Expectations.begin(), Other.Expectations.end());
  }

  std::set<std::string> files() const {
    std::set<std::string> Files;
    for (const Edit &Change : Edits)
      Files.insert(Change.Where.File);
    for (const Helper &Added : Helpers)
      Files.insert(Added.Where.File);
    return Files;
  }
};

/// A fault, with either a fix or the reason why it needs a manual change.
struct Finding {
  std::string Rule;
  Span Where;
  std::string Message;
  /// Findings that can only be fixed together point to the same fix.
  std::shared_ptr<const Fix> Remedy;
  std::string Reason;

  void leave(std::string Why) {
    Remedy = nullptr;
    Reason = std::move(Why);
  }
};

} // namespace cuda_migrate
