#include "matchers/project/Commands.h"

#include "matchers/project/Guards.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// make has a `CC` of its own, so `CC ?= g++` changes nothing.
bool isIdle(const Statement &Assignment) {
  return Assignment.Name == "CC" && Assignment.Keyword == "?=";
}

} // namespace

bool hasWord(const Statement &In, ArrayRef<StringRef> Sought) {
  return any_of(In.Words, [&](const WrittenWord &Word) { return is_contained(Sought, Word.Text); });
}

bool mentions(const Statement &In, StringRef Text) {
  return any_of(In.Words, [&](const WrittenWord &Word) { return Word.Text.contains(Text); });
}

bool mentions(ArrayRef<const Statement *> Any, StringRef Text) {
  return any_of(Any, [&](const Statement *In) { return mentions(*In, Text); });
}

StringRef variableIn(const WrittenWord &Word) {
  std::vector<StringRef> Names = referencesIn(Word.Text);
  return Word.isPlain() && Names.size() == 1 && Word.Text.trim("$(){}@") == Names[0] ? Names[0]
                                                                                     : "";
}

bool isShellCommand(const Statement &Next) {
  return Next.What == Statement::Command && !Next.Words.empty() &&
         (Next.Language == BuildFileKind::Make || Next.Language == BuildFileKind::Shell);
}

bool isRedirection(const WrittenWord &Word) { return Word.Text.ltrim("12").starts_with(">"); }

bool onlyCompiles(const Statement &Command) {
  return hasWord(Command, {"-c", "-E", "-M", "-MM", "-S"});
}

Statements settingsOfProgram(BuildText &Text, const Statement &Command) {
  SetVector<const Statement *> Reached;
  Reached.insert(&Command);
  Statements Found;
  for (size_t Done = 0; Done < Reached.size();) {
    const Statement &Next = *Reached[Done++];
    bool HandsOn = false;
    if (StringRef Name = variableIn(Next.Words[0]); !Name.empty())
      for (const Statement *Source : Text.assignmentsTo(Name, Next))
        if (!Source->Words.empty() && !Source->Appends && !isForOtherSystem(*Source) &&
            !isIdle(*Source)) {
          Reached.insert(Source);
          HandsOn = true;
        }
    if (!HandsOn && &Next != &Command)
      Found.push_back(&Next);
  }
  return Found;
}

std::vector<StringRef> namesOfProgram(BuildText &Text, const Statement &Command) {
  std::vector<StringRef> Names = {Command.Words[0].Text};
  for (const Statement *Setting : settingsOfProgram(Text, Command))
    Names.push_back(Setting->Words[0].Text);
  return Names;
}

bool isNvcc(StringRef Program) {
  return sys::path::stem(Program).trim("$(){}@").equals_insensitive("nvcc");
}

bool namesToolkitRoot(StringRef Variable) {
  std::string Dense = join(split(Variable.upper(), '_'), "");
  StringRef Rest = Dense;
  if (!Rest.consume_front("CUDA"))
    return false;
  for (StringRef Part :
       {"TOOLKIT", "TK", "INSTALL", "HOME", "ROOT", "BASE", "PREFIX", "PATH", "DIR"})
    Rest.consume_front(Part);
  return Rest.empty();
}

} // namespace cuda_migrate
