#pragma once

#include "matchers/model/Span.h"
#include "matchers/source/Condition.h"

namespace cuda_migrate {

struct Inclusion {
  std::string Name;
  bool Angled = false;
  unsigned Offset = 0;
};

struct MacroDefinition {
  std::string Name;
  std::vector<std::string> Parameters;
  Span Whole, Body;
};

/// One arm of an `#if`.
struct Branch {
  Condition Test;
  unsigned Begin = 0, End = 0;
  /// The branch around this one, and the arm before it in the same `#if`.
  std::optional<size_t> Parent, Previous;
};

/// Picks spellings by the tokens on either side, which are empty at the file's ends.
using NeighbourTest = llvm::function_ref<bool(const RawToken &Before, const RawToken &After)>;

/// A file's bytes, and what the lexer alone can tell about them in every `#if` branch at once.
class SourceFile {
public:
  /// `HasSwitch` says that what looks like its include guard is a condition like any other.
  SourceFile(std::string RealPath, std::string Bytes, bool HasSwitch = false);
  SourceFile(const SourceFile &) = delete;
  SourceFile &operator=(const SourceFile &) = delete;

  const std::string &path() const { return Path; }
  llvm::StringRef text() const { return Text; }
  uint64_t digest() const { return Digest; }
  /// The `djbHash` of each identifier and string, sorted.
  llvm::ArrayRef<uint32_t> wordHashes() const { return WordHashes; }
  const std::vector<Inclusion> &includes() const { return Includes; }
  const std::vector<MacroDefinition> &macros() const { return Macros; }
  /// The macro of what looks like its include guard, if anything does.
  llvm::StringRef guardMacro() const { return GuardMacro; }
  bool hasSwitch() const { return !GuardMacro.empty() && !IncludeGuard; }

  Tokens tokens() const;
  Tokens tokensIn(unsigned Begin, unsigned End) const;
  std::vector<Span> spellingsOf(llvm::StringRef Identifier, NeighbourTest Fits = nullptr) const;
  const MacroDefinition *macroAround(unsigned Offset) const;
  /// Whether the offset is in a directive, and not in the body of a macro.
  bool inDirective(unsigned Offset) const;

  /// Lines and columns count from 1; columns are bytes.
  unsigned lineOf(unsigned Offset) const;
  unsigned columnOf(unsigned Offset) const { return Offset - lineStart(lineOf(Offset)) + 1; }
  /// The end of the text for lines past the last.
  unsigned lineStart(unsigned Line) const;
  llvm::StringRef lineEnding() const { return MostlyCrLf ? "\r\n" : "\n"; }
  /// The blanks that start the line of an offset.
  llvm::StringRef indentAt(unsigned Offset) const;
  /// Where new lines can follow the code that ends here, past any comment on its line.
  unsigned lineAfter(unsigned Offset) const;
  /// Where declarations can go that all code in the file sees: after the leading includes.
  unsigned preambleEnd() const { return PreambleEnd; }

  /// The conditions that hold at an offset, outermost first. An include guard is not one.
  std::vector<std::string> conditionsAt(unsigned Offset) const;
  /// The first line of the outermost branch around an offset, if it is in one.
  std::optional<unsigned> outermostBranchAt(unsigned Offset) const;
  /// Adds what turns the offset on. False if nothing can.
  bool assumeReached(unsigned Offset, Assumptions &Assumed) const;
  /// For each branch around the offset, what turns it off.
  std::vector<Assumptions> waysAround(unsigned Offset) const;
  bool isForOtherToolkits(unsigned Offset, const VersionRange &Versions,
                          Pass During = Pass::Any) const;

  /// The text that Clang is given: assumptions imposed and `<< <` closed up, with no byte moved.
  /// Nothing if that is the file's own text.
  std::optional<std::string> parserView(const Assumptions &Assumed) const;

private:
  void readDirective(Tokens Line, std::optional<size_t> &Open);
  void findIncludeGuard(Tokens All);
  void findPreambleEnd(Tokens All);
  void findSplitChevrons(Tokens All);
  /// The branches around an offset, outermost first.
  std::vector<const Branch *> branchesAround(unsigned Offset) const;
  /// What must hold for a branch to be taken: its own test, and none of the arms before it.
  std::vector<std::pair<const Condition *, bool>> requirementsOf(const Branch &Arm) const;

  std::string Path, Text, GuardMacro;
  std::vector<Inclusion> Includes;
  std::vector<MacroDefinition> Macros;
  std::vector<Branch> Branches;
  std::vector<std::pair<unsigned, unsigned>> Directives, SplitChevrons;
  std::vector<uint32_t> WordHashes;
  uint64_t Digest = 0;
  /// Its index in `Branches`.
  std::optional<size_t> IncludeGuard;
  bool MostlyCrLf = false;
  unsigned PreambleEnd = 0;
  // Most files of a large project are never asked for these.
  mutable std::vector<RawToken> CachedTokens;
  mutable std::vector<unsigned> CachedLineStarts;
  /// The hash and the index of each identifier and string among the tokens, sorted.
  mutable std::vector<std::pair<uint32_t, unsigned>> CachedWords;
};

} // namespace cuda_migrate
