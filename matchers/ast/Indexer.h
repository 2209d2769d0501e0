#pragma once

#include "matchers/ast/Unit.h"

#include "llvm/ADT/BitVector.h"

namespace cuda_migrate {

/// A bit for each location of the unit's own, since neighbours come and are asked for in a row.
class LocationSet {
public:
  explicit LocationSet(const clang::SourceManager &SM) : Bits(SM.getNextLocalOffset()) {}

  void insert(clang::SourceLocation Where) {
    if (offsetOf(Where) < Bits.size())
      Bits.set(offsetOf(Where));
  }
  bool contains(clang::SourceLocation Where) const {
    return offsetOf(Where) < Bits.size() && Bits[offsetOf(Where)];
  }

private:
  /// The highest bit only tells a macro's location from a file's.
  static unsigned offsetOf(clang::SourceLocation Where) { return Where.getRawEncoding() << 1 >> 1; }

  llvm::BitVector Bits;
};

/// The locations of the identifiers that the AST accounts for.
struct ResolvedNames {
  LocationSet Resolved;
  /// In a template, with a meaning that only an instance would give.
  llvm::DenseSet<clang::SourceLocation> Dependent;
};

/// Adds functions, calls and references to device symbols to the unit's index.
ResolvedNames indexUses(Unit &U, bool WithFunctions);

/// The template's own declaration for an instance, else the function itself.
const clang::FunctionDecl *asWritten(const clang::FunctionDecl *Function);

/// The same in every unit that can link to the declaration.
std::string linkId(const Unit &U, const clang::NamedDecl *Declared);

} // namespace cuda_migrate
