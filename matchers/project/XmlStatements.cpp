#include "matchers/project/StatementReaders.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {

/// Each attribute, and the text of each element, is an assignment to its name.
void readXmlStatements(StringRef Text, StatementList &Found) {
  auto Assign = [&](StringRef Element, StringRef Name, StringRef Value) {
    if (!Value.trim().empty() && !is_contained({"Condition", "Message", "Description"}, Name))
      Found.add({.What = Statement::Assignment,
                 .Name = Name.str(),
                 .Words = Found.split(Value),
                 .Keyword = Element.str(),
                 .Value = Value.trim()});
  };
  for (StringRef Rest = Text; !(Rest = Rest.split('<').second).empty();) {
    if (Rest.starts_with("!--")) {
      Rest = Rest.split("-->").second;
      continue;
    }
    StringRef Element = Rest.take_while(isAlnum);
    for (size_t At = 0; (At = Rest.find_first_of("\">")) != StringRef::npos && Rest[At] == '"';) {
      StringRef Before = Rest.take_front(At).rtrim("= ");
      auto [Value, After] = Rest.drop_front(At + 1).split('"');
      Assign(Element, Before.substr(Before.find_last_of(" \t\n") + 1), Value);
      Rest = After;
    }
    Rest = Rest.split('>').second;
    if (!Element.empty())
      Assign(Element, Element, Rest.split('<').first);
  }
}

} // namespace cuda_migrate
