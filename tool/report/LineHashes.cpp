#include "tool/report/LineHashes.h"

#include "tool/engine/Utf8.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include <map>

using namespace llvm;

namespace cuda_migrate {

// A polynomial over the first UTF-16 code units from the line's start on, without blanks.
std::vector<std::string> lineHashesOf(StringRef Text) {
  constexpr size_t Window = 100;
  constexpr uint64_t Base = 37;
  constexpr UTF16 EndOfFile = 0xFFFF;

  SmallVector<UTF16> Units;
  convertUTF8ToUTF16String(asUtf8(join(split(Text, "\r\n"), "\n")), Units);
  std::ranges::replace(Units, '\r', '\n');
  erase_if(Units, [](UTF16 Code) { return Code == ' ' || Code == '\t'; });
  Units.push_back(EndOfFile);
  size_t Length = Units.size();
  Units.append(Window, 0);

  std::vector<std::string> Hashes;
  std::map<uint64_t, unsigned> Occurrences;
  for (size_t Start = 0; Start < Length; ++Start) {
    if (Start > 0 && Units[Start - 1] != '\n')
      continue;
    uint64_t Hash = 0;
    for (UTF16 Code : ArrayRef(Units).slice(Start, Window))
      Hash = Hash * Base + Code;
    Hashes.push_back(utohexstr(Hash, /*LowerCase=*/true) + ":" + utostr(++Occurrences[Hash]));
  }
  return Hashes;
}

} // namespace cuda_migrate
