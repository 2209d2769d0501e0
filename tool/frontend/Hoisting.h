#pragma once

#include "matchers/ast/Unit.h"
#include "tool/frontend/PreludeContents.h"

namespace cuda_migrate {

/// A prelude puts library headers before the unit, which includes them further down. This shows
/// that the unit still means the same: nothing reaches a header before its `#include`, and nothing
/// before that would have changed the header.
class HoistingCheck : public clang::PPCallbacks {
public:
  /// Told files that must not precede the unit. It does not return.
  using Refusal = std::function<void(const std::set<uint64_t> &Files)>;

  /// `Chain` starts with `Forced` preludes that precede the unit in any case.
  HoistingCheck(Unit &Parsed, llvm::ArrayRef<const PreludeContents *> Chain, size_t Forced,
                Refusal Refusing);

  /// Once the unit is indexed.
  void checkAST();

private:
  class Visitor;

  void InclusionDirective(clang::SourceLocation Hash, const clang::Token &, llvm::StringRef Name,
                          bool, clang::CharSourceRange, clang::OptionalFileEntryRef File,
                          llvm::StringRef, llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override;
  void MacroDefined(const clang::Token &Name, const clang::MacroDirective *Made) override;
  void MacroUndefined(const clang::Token &Name, const clang::MacroDefinition &Macro,
                      const clang::MacroDirective *) override;
  void MacroExpands(const clang::Token &Name, const clang::MacroDefinition &Macro,
                    clang::SourceRange, const clang::MacroArgs *) override {
    checkMacro(Name, Macro);
  }
  void Defined(const clang::Token &Name, const clang::MacroDefinition &Macro,
               clang::SourceRange) override {
    checkMacro(Name, Macro);
  }
  void Ifdef(clang::SourceLocation, const clang::Token &Name,
             const clang::MacroDefinition &Macro) override {
    checkMacro(Name, Macro);
  }
  void Ifndef(clang::SourceLocation, const clang::Token &Name,
              const clang::MacroDefinition &Macro) override {
    checkMacro(Name, Macro);
  }
  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;
  void Elifdef(clang::SourceLocation, const clang::Token &Name,
               const clang::MacroDefinition &Macro) override {
    checkMacro(Name, Macro);
  }
  void Elifndef(clang::SourceLocation, const clang::Token &Name,
                const clang::MacroDefinition &Macro) override {
    checkMacro(Name, Macro);
  }

  void include(uint64_t File, clang::SourceLocation Hash, std::vector<uint64_t> &Reached);
  void takeOverFaults(uint64_t File, clang::SourceLocation Hash);
  void checkMacro(const clang::Token &Name, const clang::MacroDefinition &Macro);
  void checkChangedMacros(llvm::ArrayRef<uint64_t> Reached);
  void checkNesting();
  void checkLackedNames();
  bool isInSystem(clang::SourceLocation Where) const;
  /// The file, if the unit has yet to include it at this point, and else 0.
  uint64_t early(uint64_t File, clang::SourceLocation At) const;
  uint64_t early(clang::SourceLocation InHeader, clang::SourceLocation At) const;

  Unit &U;
  const clang::SourceManager &SM;
  llvm::ArrayRef<const PreludeContents *> Steps;
  Refusal Refuse;
  /// What the AST shows is refused all at once, since each refusal then costs a parse.
  std::set<uint64_t> Unfit;
  /// Where the unit includes each file. Invalid until it does.
  llvm::DenseMap<uint64_t, clang::SourceLocation> Hoisted;
  size_t NotIncluded = 0;
  /// The last `#include` that reached a hoisted file first.
  clang::SourceLocation LastInclude;
  struct Inclusion {
    clang::SourceLocation Hash;
    uint64_t File = 0;
    bool IsCHeader = false;
  };
  std::vector<Inclusion> Inclusions;
  /// The names in the errors that were taken over, each with a file that has one.
  llvm::DenseMap<const clang::IdentifierInfo *, uint64_t> Lacked;
  /// Headers that left a declaration to a hoisted one, as those of the C library do.
  llvm::DenseSet<clang::FileID> Deferring;
  /// The macros that differ from what the preludes were compiled with.
  llvm::DenseSet<const clang::IdentifierInfo *> Changed;
};

} // namespace cuda_migrate
