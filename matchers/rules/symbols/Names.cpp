#include "matchers/rules/symbols/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace cuda_migrate {

NameMatch matchOf(const DeviceSymbol &Symbol, StringRef Name) {
  Name.consume_front("::");
  if (Name.starts_with("_Z") && Name.contains(Symbol.Identifier) &&
      demangle(Name) == Symbol.Demangled)
    return NameMatch::Registered;
  if (Name == Symbol.Name)
    return Symbol.Kind == SymbolKind::Variable || Name == Symbol.Demangled ? NameMatch::Registered
                                                                           : NameMatch::Qualified;
  return Name == Symbol.Identifier ? NameMatch::Bare : NameMatch::None;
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
