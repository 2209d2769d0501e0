#include "matchers/source/EntryPoint.h"

#include "matchers/source/Edits.h"

using namespace llvm;

namespace cuda_migrate {

bool hasEntryPoint(const Program &P) {
  for (StringRef Name : {"main", "wmain", "_tmain", "WinMain", "wWinMain", "_tWinMain"})
    for (const Span &Where : P.spellingsOf(Name))
      if (tokenAfter(P.file(Where.File), Where).is(clang::tok::l_paren))
        return true;
  return false;
}

} // namespace cuda_migrate
