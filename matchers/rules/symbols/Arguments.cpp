#include "matchers/rules/symbols/Arguments.h"

#include "matchers/source/Edits.h"

#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The argument list that follows a name, or the macro that gives the name.
std::optional<WrittenCall> callAfter(const Unit &U, SourceLocation Name) {
  for (;; Name = U.sources().getImmediateExpansionRange(Name).getEnd()) {
    Span Spelled = U.spelling(Name);
    std::optional<WrittenCall> Call =
        Spelled.valid() ? callAt(U.file(Spelled.File), Spelled) : std::nullopt;
    if (Call || !Name.isMacroID() ||
        !U.sources().isAtEndOfImmediateMacroExpansion(
            Name.getLocWithOffset(int(Spelled.End - Spelled.Begin))))
      return Call;
  }
}

/// The written argument that a token comes from, through any macros.
std::optional<size_t> argumentWith(const Unit &U, const WrittenCall &Call, SourceLocation Token) {
  const SourceManager &SM = U.sources();
  llvm::SmallSetVector<SourceLocation, 8> Origins;
  Origins.insert(Token);
  for (size_t Next = 0; Next < Origins.size(); ++Next) {
    SourceLocation Origin = Origins[Next];
    Span Spelled = U.spelling(Origin);
    for (auto [Index, Argument] : llvm::enumerate(Call.Arguments))
      if (Argument.contains(Spelled))
        return Index;
    if (Origin.isMacroID())
      Origins.insert(SM.getImmediateExpansionRange(Origin).getBegin());
    if (SM.isMacroArgExpansion(Origin))
      Origins.insert(SM.getImmediateSpellingLoc(Origin));
  }
  return std::nullopt;
}

} // namespace

std::vector<const Expr *> inWrittenPlaces(const Unit &U, const Expr *Callee,
                                          ArrayRef<const Expr *> Kept) {
  if (U.index().Errors.empty())
    return Kept;
  std::optional<WrittenCall> Call = callAfter(U, Callee->getEndLoc());
  if (!Call)
    return Kept;
  std::vector<const Expr *> Placed;
  // A macro can give several arguments, and `pair<A, B>()` looks like two, so only gaps count.
  size_t Expected = 0;
  for (const Expr *Argument : Kept) {
    if (Argument->isDefaultArgument())
      break;
    size_t First = argumentWith(U, *Call, Argument->getBeginLoc()).value_or(Expected);
    if (First > Expected)
      Placed.resize(Placed.size() + First - Expected);
    Placed.push_back(Argument);
    Expected = argumentWith(U, *Call, Argument->getEndLoc()).value_or(First) + 1;
  }
  if (Call->Arguments.size() > Expected)
    Placed.resize(Placed.size() + Call->Arguments.size() - Expected);
  return Placed;
}

} // namespace cuda_migrate
