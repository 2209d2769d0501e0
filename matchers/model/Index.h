#pragma once

#include "matchers/model/Proposal.h"
#include "matchers/model/Serialize.h"

#include "llvm/Support/TypeName.h"

#include <map>
#include <set>

namespace cuda_migrate {

enum class SymbolKind { Variable, Kernel, TextureOrSurface };

/// A `__device__` or `__constant__` variable, a kernel, or a texture or surface reference.
struct DeviceSymbol {
  SymbolKind Kind = SymbolKind::Variable;
  /// With its namespaces and template arguments: `audio::taps`.
  std::string Name;
  /// The last identifier alone: `taps`.
  std::string Identifier;
  std::string Mangled, Demangled;
  /// The cast that picks this kernel among its overloads, if it has any.
  std::string OverloadCast;
  Span Where;
  /// The first declaration.
  Place Declared;
  /// The first point at file scope past the definition and the variables that follow it.
  Place After;
  /// A C function of the project that does nothing but return its address.
  std::string Accessor;
  bool Defined = false;
  bool Used = false;
  bool IsExternal = false;
  /// Something else answers to the name at file scope, so it needs a leading `::` there.
  bool Contested = false;
  bool IsVolatile = false;
  /// The runtime takes such an argument for the symbol's address, not for the symbol. Also set
  /// where the type is unknown.
  bool IsConstVoidPointer = false;
};

/// A device symbol named in code. One that a macro produced is placed where the macro is used.
struct SymbolReference {
  Span Where;
  std::string Name;
  bool InHostCode = false;
};

struct Function {
  /// The same in every unit that can link to it, and for all instances of a template.
  std::string Id;
  std::string Name;
  bool Defined = false;
  /// External and not inline: two units that define it cannot be in one program.
  bool Strong = false;
};

struct ParseError {
  Span Where;
  unsigned Id = 0;
  /// Only to be shown. Rules go by the id and by the arguments that follow.
  std::string Message;
  /// The first name that it is about, and the scope that was searched: `::` for the global one.
  std::string Name, Scope;
  /// Canonical.
  std::vector<std::string> Types;
};

/// The text behind an identifier. Where a macro pastes it, that is a part of it.
struct WrittenName {
  Span Where;
  /// What the macro adds, and where it does that.
  std::string Prefix, Suffix;
  Span Paste;
  /// The macro also uses the text in another way, which an edit would change too.
  bool IsShared = false;
};

/// Facts of any plain type, for rules that need more than the shared index.
struct FactStore {
  std::map<std::string, std::string> BytesByType;

  template <class Fact> void add(const Fact &Value) {
    serialize(Value, BytesByType[llvm::getTypeName<Fact>().str()]);
  }

  template <class Fact> std::vector<Fact> all() const {
    std::vector<Fact> Facts;
    if (auto Found = BytesByType.find(llvm::getTypeName<Fact>().str()); Found != BytesByType.end())
      for (llvm::StringRef Bytes = Found->second; !Bytes.empty();)
        Facts.push_back(deserialize<Fact>(Bytes));
    return Facts;
  }
};

/// A set that takes a quarter of the memory of a `std::set`.
struct SortedSpans : std::vector<Span> {
  bool contains(const Span &Wanted) const { return std::ranges::binary_search(*this, Wanted); }
};

/// Results of costly analyses, by a hash of all that each depends on.
using Memos = std::map<uint64_t, std::string>;

/// What is left of one parse once its AST is gone.
struct UnitIndex {
  using SkippedRanges = std::vector<std::pair<unsigned, unsigned>>;

  /// Each project file that was read, with what `#if` skipped each time.
  std::map<std::string, std::vector<SkippedRanges>> Files;
  /// Where each of them was first entered.
  std::map<std::string, Place> FirstEntered;
  std::set<std::string> MissingHeaders;
  /// Where the `#include` lines for them start.
  std::set<Span> MissingIncludes;
  /// The missing headers that have no stand-in, with where each was first asked for.
  std::map<std::string, Place> AbsentHeaders;
  /// The headers of libraries that lack one of their own, as Boost.Python does without Python's.
  std::set<std::string> IncompleteHeaders;
  /// Each whole `#if` that tests a macro which one of those may define.
  std::vector<Span> GuessedBranches;
  std::set<std::string> ExpandedMacros;
  std::vector<ParseError> Errors;
  /// It uses a declaration that only the parser has, such as `texture`, and no compiler.
  bool UsesStandIns = false;

  std::vector<DeviceSymbol> Symbols;
  std::vector<SymbolReference> References;
  std::vector<Function> Functions;
  std::set<std::string> CalledFunctions;

  /// Where the spellings start that a rule has understood.
  std::set<Span> Explained;
  /// Uses of a toolkit's names that rest on declarations which were not found.
  std::set<Span> Unchecked;
  /// Identifiers that reached the parser and are not in the AST, or have no meaning there yet.
  std::map<std::string, SortedSpans> LostNames;
  /// The identifiers that macros pasted, with the part of each that is written.
  std::map<std::string, std::set<Span>> PastedNames;
  FactStore Facts;
  Memos Remembered;
  /// By rule.
  std::map<std::string, std::vector<Proposal>> Proposals;

  /// Whether the preprocessor let this point through.
  bool covers(const Span &Where) const {
    auto Found = Files.find(Where.File);
    return Found != Files.end() && std::ranges::any_of(Found->second, [&](const auto &Skipped) {
             auto Next = std::ranges::upper_bound(Skipped, Where.Begin, {},
                                                  &std::pair<unsigned, unsigned>::second);
             return Next == Skipped.end() || Where.Begin < Next->first;
           });
  }
};

} // namespace cuda_migrate
