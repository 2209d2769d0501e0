// The part of Resolver for what a template's placeholder or a missing header leaves open.

#include "matchers/ast/AbsentHeaders.h"
#include "matchers/rules/symbols/Resolver.h"
#include "matchers/source/Configured.h"
#include "matchers/source/Edits.h"

#include "clang/Basic/DiagnosticSema.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// An unknown name that has a line to itself before the declaration, as `BEGIN_NAMESPACE` would.
StringRef unknownScopeMacro(const Program &P, Seen<DeviceSymbol> Symbol) {
  const UnitIndex &Index = P.index(Symbol.Parse);
  if (Index.AbsentHeaders.empty() || !Symbol->Where.valid())
    return "";
  const SourceFile &File = P.file(Symbol->Where.File);
  for (const ParseError &Error : Index.Errors) {
    if (Error.Where.File != File.path() || Error.Where.Begin > Symbol->Where.Begin ||
        !is_contained({clang::diag::err_unknown_typename, clang::diag::err_missing_type_specifier},
                      Error.Id))
      continue;
    Tokens Rest = File.tokensIn(Error.Where.Begin, File.text().size());
    if (Rest.size() < 2 || !Rest[0].StartsLine)
      continue;
    size_t Length =
        Rest[1].is(clang::tok::l_paren) ? closingBracket(Rest.drop_front()).value_or(0) + 2 : 1;
    if (Length < Rest.size() && Rest[Length].StartsLine && !Rest[Length].is(clang::tok::l_brace))
      return Rest[0].Text;
  }
  return "";
}

} // namespace

std::string Resolver::whatIsOpen(ParseId From, const Resolution &Found, NameMatch Quality) const {
  for (Seen<DeviceSymbol> Symbol : Found.Targets) {
    if (hasPlaceholder(Symbol->Name))
      return formatv("the build fills in a part of its name or scope, at {0}",
                     P.displayPlace(Symbol->Where));
    if (StringRef Macro = unknownScopeMacro(P, Symbol); !Macro.empty())
      return formatv("its scope may depend on {0}, from a missing header; give that header's "
                     "folder with -- -IDIR",
                     Macro);
  }
  // A variable with just this name would be the better match.
  if (Quality == NameMatch::Bare && !Found.Targets.empty() &&
      Found.Targets[0]->Kind == SymbolKind::Variable)
    for (const auto &[Header, Where] : P.index(From).AbsentHeaders)
      if (isOwnHeader(P, Header, Where) && !hasTemplate(P.index(From), Header))
        return formatv("it matches {0} only without its namespace, and the missing {1} may declare "
                       "it; write the fully qualified name",
                       Found.Targets[0]->Name, Header);
  return "";
}

} // namespace cuda_migrate
