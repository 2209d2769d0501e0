#include "matchers/source/DoubleBytes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool isHigh(char Byte) { return !isASCII(Byte); }

/// Whether the backslash after this start of a line completes a character.
bool endsInFirstHalf(StringRef Line) {
  const UTF8 *Start = Line.bytes_begin();
  size_t At = 0;
  while (At + 1 < Line.size())
    At += isHigh(Line[At]) ? 2 : 1;
  // Latin-1 has no letters below 0xA0, and few in a row.
  return At < Line.size() && !isLegalUTF8String(&Start, Line.bytes_end()) &&
         (Line.bytes_end()[-1] < 0xA0 || (Line.size() > 1 && isHigh(Line.end()[-2])));
}

} // namespace

std::vector<unsigned> falseBackslashesIn(StringRef Text) {
  std::vector<unsigned> Found;
  for (size_t At = Text.find('\\', 1); At != StringRef::npos; At = Text.find('\\', At + 1))
    if (isHigh(Text[At - 1]) && endsInFirstHalf(Text.slice(Text.rfind('\n', At) + 1, At)))
      Found.push_back(At);
  return Found;
}

} // namespace cuda_migrate
