#include "matchers/project/StatementReaders.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

size_t lengthOfString(StringRef Text, StringRef Quote) {
  size_t At = Quote.size();
  while (At < Text.size() && !Text.substr(At).starts_with(Quote))
    At += Text[At] == '\\' ? 2 : 1;
  return At + Quote.size();
}

/// The strings of the statement that `Rest` starts with. Those in triple quotes are prose.
std::vector<StringRef> takeStrings(StringRef &Rest) {
  std::vector<StringRef> Strings;
  for (int Depth = 0; !Rest.empty() && (Depth > 0 || Rest[0] != '\n');) {
    size_t Length = 1;
    if (Rest[0] == '#') {
      Length = Rest.find('\n');
    } else if (Rest[0] == '\\') {
      Length = Rest.starts_with("\\\r") ? 3 : 2;
    } else if (Rest.starts_with("'''") || Rest.starts_with(R"(""")")) {
      Length = lengthOfString(Rest, Rest.take_front(3));
    } else if (Rest[0] == '\'' || Rest[0] == '"') {
      Length = lengthOfString(Rest, Rest.take_front());
      Strings.push_back(Rest.take_front(Length));
    } else {
      Depth += int(StringRef("([{").contains(Rest[0])) - int(StringRef(")]}").contains(Rest[0]));
    }
    Rest = Rest.substr(Length);
  }
  return Strings;
}

} // namespace

/// Only strings give words. Python's variables are not followed.
void readPythonStatements(StringRef Text, StatementList &Found) {
  StringRef Rest = Text;
  while (!(Rest = Rest.ltrim()).empty()) {
    StringRef First = Rest.take_while(isNameChar);
    Statement Next{.Name = First.str()};
    if (is_contained({"if", "elif", "while", "assert"}, First))
      Next.What = Statement::Test;
    for (StringRef String : takeStrings(Rest))
      append_range(Next.Words, Found.split(String));
    if (!Next.Words.empty() && !is_contained({"print", "raise"}, First))
      Found.add(std::move(Next));
  }
}

} // namespace cuda_migrate
