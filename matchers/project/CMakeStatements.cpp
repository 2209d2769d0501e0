#include "matchers/project/CMake.h"
#include "matchers/project/StatementReaders.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

class CallReader {
public:
  CallReader(const CMakeCall &Read, StatementList &List)
      : Call(Read), Given(Read.Arguments), Found(List) {}

  void run() {
    if (readConditional() || Given.empty() || is_contained({"message", "option"}, Call.Name))
      return;
    StringRef First = Given[0].Text;
    if (Call.Name == "set" || Call.Name == "foreach")
      assign(First, Given.drop_front().take_until([](const Word &Next) {
        return Next.Text == "CACHE" || Next.Text == "PARENT_SCOPE";
      }));
    else if (Call.Name == "list" || Call.Name == "string")
      readOperation(First);
    else if (Call.Name == "cuda_select_nvcc_arch_flags")
      assign("CUDA_ARCH_BIN", Given.drop_front());
    else
      readCommand();
  }

private:
  StringRef written(const Span &Where) const {
    return Found.file().text().slice(Where.Begin, Where.End);
  }

  std::vector<WrittenWord> wordsOf(ArrayRef<Word> Arguments) const {
    std::vector<WrittenWord> Words;
    for (const Word &Next : Arguments)
      append_range(Words, Found.split(written(Next.Where)));
    return Words;
  }

  bool readConditional() {
    bool IsTest = Call.Name == "if" || Call.Name == "elseif";
    if (Call.Name == "if")
      Found.openBranch();
    if (Call.Name == "endif")
      Found.closeBranch();
    else if (IsTest || Call.Name == "else")
      Found.nextArm(IsTest ? written(Call.Where) : StringRef());
    else
      return false;
    if (IsTest)
      Found.add({.What = Statement::Test, .Words = wordsOf(Given)});
    return true;
  }

  void assign(StringRef Name, ArrayRef<Word> Values, bool Appends = false) {
    if (Name.consume_front("ENV{"))
      Name.consume_back("}");
    Appends |= Call.Name == "set" && any_of(Values, [&](const Word &Next) {
                 return is_contained(referencesIn(Next.Text), Name);
               });
    std::vector<WrittenWord> Words = wordsOf(Values);
    // These are strings and not lists, so a word that is added must go inside the quotes.
    if (Words.size() == 1 && (Call.Name == "string" || Name.contains("CMAKE_CUDA_FLAGS")))
      Words[0].Outer = Words[0].Text;
    Found.add({.What = Statement::Assignment,
               .Name = Name.str(),
               .Appends = Appends,
               .Words = Words,
               .Whole = Appends ? written(Call.Where) : StringRef()});
  }

  void readOperation(StringRef Operation) {
    if (Given.size() > 2 && (Operation == "APPEND" || Operation == "PREPEND"))
      assign(Given[1].Text, Given.drop_front(2), /*Appends=*/true);
    else if (Given.size() > 3 && Operation == "INSERT")
      assign(Given[1].Text, Given.drop_front(3), /*Appends=*/true);
    else if (Given.size() > 4 && Operation == "REPLACE")
      assign(Given[3].Text, Given.drop_front(4));
  }

  void readCommand() {
    Found.add({.What = Call.Name == "include" ? Statement::Include : Statement::Command,
               .Name = Call.Name,
               .Words = wordsOf(Given),
               .Whole = written(Call.Where)});
    // A target's property does what the variable of that name does for all targets.
    for (auto [Index, Next] : enumerate(Given))
      if (StringRef(Call.Name).starts_with("set_") &&
          is_contained({"CUDA_ARCHITECTURES", "CUDA_STANDARD"}, Next.Text))
        assign("CMAKE_" + Next.Text, Given.drop_front(Index + 1).take_front(
                                         Call.Name == "set_property" ? Given.size() : 1));
  }

  const CMakeCall &Call;
  ArrayRef<Word> Given;
  StatementList &Found;
};

} // namespace

void readCMakeStatements(StatementList &Found) {
  for (const CMakeCall &Call : parseCMake(Found.file()))
    CallReader(Call, Found).run();
}

} // namespace cuda_migrate
