#include "matchers/source/Suppressions.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// As in clang-tidy, `*` is the only wildcard.
bool matchesCheck(StringRef Glob, StringRef Check) {
  SmallVector<StringRef> Parts;
  Glob.split(Parts, '*');
  if (Parts.size() == 1)
    return Glob == Check;
  if (!Check.consume_front(Parts.front()) || !Check.consume_back(Parts.back()))
    return false;
  for (StringRef Part : ArrayRef(Parts).drop_front().drop_back()) {
    size_t At = Check.find(Part);
    if (At == StringRef::npos)
      return false;
    Check = Check.drop_front(At + Part.size());
  }
  return true;
}

std::string withChecksTrimmed(StringRef List) {
  std::vector<StringRef> Globs;
  for (StringRef Glob : split(List, ','))
    Globs.push_back(Glob.trim());
  return join(Globs, ",");
}

} // namespace

Suppressions::Suppressions(const SourceFile &File) {
  constexpr StringRef Mark = "NOLINT";
  std::vector<Range> Open;
  for (size_t At = 0; (At = File.text().find(Mark, At)) != StringRef::npos; At += Mark.size()) {
    StringRef Rest = File.text().drop_front(At + Mark.size()), Kind = Rest.take_while(isAlpha);
    Rest = Rest.drop_front(Kind.size()).split('\n').first;
    std::string Checks = "*";
    if (Rest.consume_front("(") && Rest.contains(')'))
      Checks = withChecksTrimmed(Rest.split(')').first);
    unsigned Line = File.lineOf(At) + unsigned(Kind == "NEXTLINE");
    if (Kind.empty() || Kind == "NEXTLINE") {
      Ranges.push_back({Line, Line, Checks});
    } else if (Kind == "BEGIN") {
      Open.push_back({Line, Line, Checks});
    } else if (Kind == "END" && !Open.empty() && Open.back().Checks == Checks) {
      Ranges.push_back({Open.back().First, Line, Checks});
      Open.pop_back();
    }
  }
}

bool Suppressions::silences(unsigned Line, StringRef Rule) const {
  std::string Check = (CheckPrefix + Rule).str();
  return any_of(Ranges, [&](const Range &Next) {
    return Next.First <= Line && Line <= Next.Last &&
           any_of(split(Next.Checks, ','), [&](StringRef Glob) {
             return matchesCheck(Glob, Check) || matchesCheck(Glob, Rule);
           });
  });
}

} // namespace cuda_migrate
