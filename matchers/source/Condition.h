#pragma once

#include "matchers/model/Version.h"
#include "matchers/source/Tokens.h"

#include <map>

namespace cuda_migrate {

/// Outcomes forced on the tests in `#if` lines, such as `defined(WIDE)` or `LEVEL > 1`. A test has
/// the same outcome wherever it is written, so a declaration and its use are turned on together.
using Assumptions = std::map<std::string, bool>;

/// nvcc reads a file once for the host and once for each architecture.
enum class Pass { Any, Device };

/// Whether one build could satisfy both.
bool compatible(const Assumptions &Left, const Assumptions &Right);

/// Whether they turn on an `#if 0`, or turn off an `#if 1`.
bool forcesConstant(const Assumptions &Assumed);

/// Whether some toolkit in the range gives the tests on its version these outcomes.
bool fitsToolkits(const Assumptions &Assumed, const VersionRange &Versions);

/// Whether only the preprocessor can decide a test on the version of a CUDA library, such as
/// `CUDNN_MAJOR < 8`. Forcing it would turn on code that no toolkit in the range compiles.
bool testsLibraryVersion(llvm::StringRef Test);

/// For messages: `defined(WIDE) && !(LEVEL > 1)`.
std::string describe(const Assumptions &Assumed);

/// The condition of an `#if`, as a boolean formula over tests.
struct Condition {
  enum Operator { Test, Not, All, Any };

  Operator Op = All;
  std::vector<Condition> Operands;
  /// For a test: its tokens, evenly spaced, and where they are in the file.
  std::string Text;
  unsigned Begin = 0, End = 0;
  /// What an outcome is written after. `#ifdef X` has to become `#if 1`.
  std::string Keyword;

  /// Reads a directive from its keyword on. `#else` gives a condition that always holds.
  static Condition parse(Tokens Directive);

  /// Adds the assumptions that give the condition this value. False if that contradicts others.
  bool assume(bool Value, Assumptions &Assumed) const;
  /// Overwrites the assumed tests in the file's text, moving no byte.
  void impose(const Assumptions &Assumed, std::string &FileText) const;
  /// Makes each constant test unique, so that turning on one `#if 0` leaves the others off.
  void labelConstants(llvm::StringRef File, unsigned &Count);
  /// False if the toolkit's version rules this value out.
  bool canBe(bool Value, const VersionRange &Versions, Pass During) const;
  /// A condition for `#if` that holds when this one has the value.
  std::string spell(bool Value) const;
};

} // namespace cuda_migrate
