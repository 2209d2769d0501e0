#include "matchers/project/CMake.h"
#include "matchers/project/Shell.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

StringRef skipBlanksAndComments(StringRef Text) {
  while ((Text = Text.ltrim()).starts_with("#"))
    Text = Text.split(Text.starts_with("#[[") ? "]]" : "\n").second;
  return Text;
}

size_t lengthOfArgument(StringRef Text) {
  bool Quoted = false;
  for (size_t Index = 0; Index < Text.size(); ++Index) {
    if (Text[Index] == '\\')
      ++Index;
    else if (Text[Index] == '"')
      Quoted = !Quoted;
    else if (!Quoted && (isSpace(Text[Index]) || Text[Index] == '(' || Text[Index] == ')'))
      return std::max<size_t>(Index, 1);
  }
  return Text.size();
}

} // namespace

std::vector<CMakeCall> parseCMake(const SourceFile &File) {
  std::vector<CMakeCall> Calls;
  StringRef Rest = File.text();
  Rest.consume_front("\xEF\xBB\xBF");
  auto Take = [&] {
    Rest = skipBlanksAndComments(Rest);
    StringRef Text = Rest.take_front(lengthOfArgument(Rest));
    Rest = Rest.drop_front(Text.size());
    auto End = unsigned(File.text().size() - Rest.size());
    return Word{Text.str(), {File.path(), End - unsigned(Text.size()), End}};
  };
  while (!Rest.empty()) {
    Word Name = Take();
    if (!skipBlanksAndComments(Rest).starts_with("("))
      continue;
    Take();
    CMakeCall Call{StringRef(Name.Text).lower(), {}, Name.Where};
    for (int Depth = 1; Depth > 0 && !Rest.empty();) {
      Word Next = Take();
      Call.Where.End = Next.Where.End;
      if (Call.Name.ends_with("if"))
        Call.Condition.push_back(Next.Text.starts_with('"') ? join(shellWords(Next.Text), "")
                                                            : Next.Text);
      if (Next.Text == "(" || Next.Text == ")")
        Depth += Next.Text == "(" ? 1 : -1;
      else
        Call.Arguments.push_back(
            {Next.Text.starts_with('"') ? join(shellWords(Next.Text), "") : Next.Text, Next.Where});
    }
    Calls.push_back(std::move(Call));
  }
  return Calls;
}

} // namespace cuda_migrate
