#include "matchers/project/Shell.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t MaxValueSize = 1 << 20;

std::string expandVariables(StringRef Text, const StringMap<std::string> &Values) {
  std::string Result;
  while (Text.contains('$') && Result.size() < MaxValueSize) {
    auto [Plain, Rest] = Text.split('$');
    bool Braced = Rest.consume_front("{");
    StringRef Name = Rest.take_while(isNameChar);
    Result += Plain.str() + Values.lookup(Name);
    Text = Braced ? Rest.split('}').second : Rest.drop_front(Name.size());
  }
  return Result + Text.str();
}

} // namespace

std::vector<std::string> shellWords(StringRef Text) {
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

std::vector<BuildCommand> Shell::run(const Statement &Written) {
  if (Written.Arguments[0] == "(")
    Dirs.push_back(Dirs.back());
  if (Written.Arguments[0] == ")" && Dirs.size() > 1)
    Dirs.pop_back();
  if (is_contained({"(", ")"}, Written.Arguments[0]))
    return {};

  std::vector<BuildCommand> Commands;
  std::string &Dir = Dirs.back();
  std::vector<Word> Words;
  std::vector<Span> Unset;
  auto Finish = [&] {
    if (Words.size() == 2 && Words[0].Text == "cd")
      Dir = pathFrom(Dir, Words[1].Text);
    else if (!Words.empty())
      Commands.push_back({.File = Written.File->path(),
                          .Dir = Dir,
                          .Words = Words,
                          .Where = Written.span(Written.Line),
                          .Unset = Unset});
    Words.clear();
    Unset.clear();
  };
  for (StringRef Argument : Written.Arguments) {
    Span Where = Written.span(Argument);
    std::vector<std::string> Expanded = shellWords(Expand(Argument));
    if (Expanded.empty() && !Words.empty() && Argument.starts_with('$'))
      Unset.push_back(Where);
    for (const std::string &Next : Expanded) {
      if (is_contained({";", "&&", "||", "|"}, Next))
        Finish();
      else if (Next.find('*') != std::string::npos)
        for (const std::string &Match : matchFiles(P, Dir, Next))
          Words.push_back({Match, Where});
      else if (!Words.empty() || !is_contained({"@", "then", "do", "else", "time", "ccache"}, Next))
        Words.push_back({Words.empty() ? StringRef(Next).ltrim('@').str() : Next, Where});
    }
  }
  Finish();
  return Commands;
}

void readShellScript(const Program &P, const SourceFile &File, Build &Found) {
  StringMap<std::string> Values;
  auto Expand = [&](StringRef Written) { return expandVariables(Written, Values); };
  Shell Script(P, sys::path::parent_path(File.path()).str(), Expand);
  for (const Statement &Next : statementsOf(P, File.path(), BuildFileKind::Shell).All) {
    if (Next.Line.empty())
      continue;
    for (BuildCommand &Command : Script.run(Next)) {
      auto [Name, Value] = StringRef(Command.Words[0].Text).split('=');
      if (Command.Words.size() == 1 && all_of(Name, isNameChar))
        Values[Name] = Value;
      else
        Found.Commands.push_back(std::move(Command));
    }
  }
}

} // namespace cuda_migrate
