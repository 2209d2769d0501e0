#include "tool/project/Database.h"

#include "matchers/model/Failure.h"
#include "matchers/project/Shell.h"
#include "matchers/source/Disk.h"
#include "tool/project/SavedText.h"

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;
namespace tooling = clang::tooling;

namespace cuda_migrate {
namespace {

constexpr llvm::StringLiteral DatabaseName = "/compile_commands.json";

std::string findDatabase(const Scope &Wanted) {
  for (const std::string &Dir : {Wanted.Paths[0], Wanted.Root})
    for (StringRef Below : {"", "/build"})
      if (std::string Path = (Dir + Below + DatabaseName).str(); existsOnDisk(Path))
        return Path;
  return "";
}

/// False if the node nests deeper than a list of entries with lists of arguments.
bool readThrough(yaml::Node *Node, unsigned Depth) {
  constexpr unsigned MaxDepth = 3;
  if (Depth > MaxDepth)
    return false;
  if (SmallString<128> Storage; auto *Scalar = dyn_cast_if_present<yaml::ScalarNode>(Node))
    Scalar->getValue(Storage);
  if (auto *List = dyn_cast_if_present<yaml::SequenceNode>(Node))
    for (yaml::Node &Item : *List)
      if (!readThrough(&Item, Depth + 1))
        return false;
  if (auto *Map = dyn_cast_if_present<yaml::MappingNode>(Node))
    for (yaml::KeyValueNode &Pair : *Map)
      if (!readThrough(Pair.getKey(), Depth + 1) || !readThrough(Pair.getValue(), Depth + 1))
        return false;
  return true;
}

/// Clang's reader would print the line of such an error as it is, and go on with half an entry.
std::string syntaxErrorIn(StringRef Text) {
  if (Text.contains('\0'))
    return "it is not text, or is in UTF-16 or UTF-32.";
  std::string First;
  SourceMgr Sources;
  Sources.setDiagHandler(
      [](const SMDiagnostic &Problem, void *Into) {
        if (auto &Message = *static_cast<std::string *>(Into); Message.empty())
          Message = formatv("line {0}: {1}.", Problem.getLineNo(), Problem.getMessage().rtrim('.'));
      },
      &First);
  yaml::Stream Stream(Text, Sources);
  return readThrough(Stream.begin()->getRoot(), 0) ? First : "it nests too deeply.";
}

} // namespace

BuildCommand commandOfEntry(const tooling::CompileCommand &Entry, const std::string &Database) {
  BuildCommand Command{BuildCommand::Listed, Database, Entry.Directory};
  for (ArrayRef<std::string> Rest = Entry.CommandLine; !Rest.empty();) {
    StringRef Next = Rest.consume_front();
    if ((Next == "--options-file" || Next == "-optf") && !Rest.empty()) {
      Next = Rest.consume_front();
    } else if (!Next.consume_front("--options-file=") && !Next.consume_front("-optf=") &&
               !Next.consume_front("@")) {
      Command.Words.push_back({Next.str()});
      continue;
    }
    // A database often outlives its build folder. Headers are then searched for in the tree.
    for (StringRef Name : split(Next, ',')) {
      noteConsulted(pathFrom(Command.Dir, Name));
      for (const std::string &Option :
           shellWords(expectedToOptional(readText(pathFrom(Command.Dir, Name))).value_or("")))
        Command.Words.push_back({Option});
    }
  }
  if (SmallString<256> Real; !sys::fs::real_path(pathFrom(Command.Dir, Entry.Filename), Real))
    Command.Words.push_back({std::string(Real)});
  return Command;
}

Expected<std::vector<BuildCommand>> readDatabase(const Scope &Wanted, StringRef Folder) {
  Folder.consume_back(DatabaseName);
  std::string Path = Folder.empty() ? findDatabase(Wanted)
                                    : pathFrom(Wanted.WorkingDir, (Folder + DatabaseName).str());
  std::vector<BuildCommand> Commands;
  if (Path.empty())
    return Commands;
  noteConsulted(Path);
  Expected<std::string> Text = readText(Path);
  if (!Text)
    return failure("{0}: {1}; give -p the folder that holds it", Path, toString(Text.takeError()));
  std::string Problem = syntaxErrorIn(*Text);
  std::unique_ptr<tooling::JSONCompilationDatabase> Database;
  if (Problem.empty())
    Database = tooling::JSONCompilationDatabase::loadFromBuffer(
        *Text, Problem, tooling::JSONCommandLineSyntax::Gnu);
  if (!Database)
    return failure("{0}: {1} Generate it again, or delete it", Path, Problem);
  for (const tooling::CompileCommand &Entry : Database->getAllCompileCommands())
    Commands.push_back(commandOfEntry(Entry, Path));
  return Commands;
}

} // namespace cuda_migrate
