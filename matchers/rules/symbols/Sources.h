#pragma once

#include "matchers/ast/Hiding.h"
#include "matchers/ast/MacroText.h"
#include "matchers/rules/symbols/Facts.h"

namespace cuda_migrate {

/// Looks through parentheses, casts, temporaries and conversions to and from `std::string`.
/// `Converted` is set if any of that is written out.
const clang::Expr *withoutConversions(const clang::Expr *Value, bool *Converted = nullptr);

/// The variable, field or function whose value, or one of whose strings, the expression is; and the
/// expression that names it.
std::pair<const clang::ValueDecl *, const clang::Expr *> accessedDecl(const clang::Expr *Value);

/// A function, or a pointer to one.
bool isFunctionAddress(clang::QualType Type);

/// The glob for what a printf format can print.
std::string formatPattern(llvm::StringRef Format);

/// Works out where the value of an expression comes from.
class SourceFinder {
public:
  explicit SourceFinder(Unit &Parsed) : U(Parsed), Macros(Parsed), Scopes(Parsed) {}

  std::vector<Source> sourcesOf(const clang::Expr *Value);
  /// `Name` limits the work of finding what is hidden to the symbols that it can mean.
  Site siteOf(clang::SourceRange Range, std::optional<llvm::StringRef> Name);
  Span written(const clang::Expr *Value) const { return Macros.written(Value->getSourceRange()); }

  /// Any function's address may be a kernel's.
  bool isSymbolAddress(const clang::Expr *Value) const;

  /// Whether `sourcesOf`, or `claim`, has accounted for this use of a carrier.
  bool isClaimed(const clang::Expr *Use) const { return Claimed.contains(Use); }
  void claim(const clang::Expr *Use) { Claimed.insert(Use); }

  /// The innermost declaration around the expressions that are asked about.
  const clang::Decl *Scope = nullptr;

private:
  void add(const clang::Expr *Value, Source Found, bool Editable, std::vector<Source> &Sources);
  void classify(const clang::Expr *Core, Source &Found);
  bool classifyDeviceAccess(const clang::Expr *Core, Source &Found) const;

  Unit &U;
  MacroText Macros;
  Hiding Scopes;
  llvm::DenseSet<const clang::Expr *> Claimed;
};

} // namespace cuda_migrate
