#include "matchers/rules/symbols/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace cuda_migrate {

Match matchOf(const DeviceSymbol &Symbol, StringRef Name) {
  Name.consume_front("::");
  if (Name.starts_with("_Z") && Name.contains(Symbol.Identifier) &&
      demangle(Name) == Symbol.Demangled)
    return Match::Registered;
  if (Name == Symbol.Name)
    return Symbol.Kind == SymbolKind::Variable || Name == Symbol.Demangled ? Match::Registered
                                                                           : Match::Qualified;
  return Name == Symbol.Identifier ? Match::Bare : Match::None;
}

bool looksLikeSymbolName(StringRef Text) {
  auto [Name, Arguments] = Text.split('<');
  return !Name.empty() && (Arguments.empty() || Arguments.ends_with(">")) &&
         all_of(Name, [](char Next) { return isAlnum(Next) || Next == '_' || Next == ':'; });
}

std::string asIdentifier(StringRef Name) {
  SmallVector<StringRef> Words;
  SplitString(Name, Words, ":<>, *&()-[]'.");
  return join(Words, "_");
}

} // namespace cuda_migrate
