#include "tool/engine/verdict/Stage.h"

#include "matchers/model/Failure.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef MacrosName = "cuda-migrate-macros.h";

std::string linkName(size_t Index) { return "cuda-migrate-folder-" + utostr(Index); }

std::string macroLines(ArrayRef<std::string> Defines) {
  std::string Lines;
  for (StringRef Define : Defines) {
    // As on GCC's command line, a value ends with its first line.
    Define = Define.take_until([](char Next) { return Next == '\n' || Next == '\r'; });
    bool Undefines = Define.consume_front("-");
    auto [Name, Value] = Define.split('=');
    Lines += ("#undef " + Name.split('(').first + "\n").str();
    if (!Undefines)
      Lines += ("#define " + Name + " " + (Define.contains('=') ? Value : "1") + "\n\n").str();
  }
  return Lines;
}

} // namespace

Stage::Stage(const Mirror &Tree, const UnitCommand &Compiled, std::string Path)
    : Files(Tree), Command(Compiled), Folder(std::move(Path)),
      Linked{sys::path::parent_path(Command.File).str()} {
  append_range(Linked, Command.Flags.IncludeDirs);
  append_range(Linked, Command.FoundDirs);
}

std::string Stage::source() const {
  if (Command.Lang == Language::Cuda)
    return "cuda-migrate-unit.cu";
  return Command.Lang == Language::C ? "cuda-migrate-unit.c" : "cuda-migrate-unit.cpp";
}

Error Stage::make() const {
  if (std::error_code Problem = sys::fs::create_directory(Folder))
    return createFileError(Folder, Problem);
  for (auto [Index, Dir] : enumerate(Linked))
    if (std::error_code Problem =
            sys::fs::create_link(Files.of(Dir), Folder + "/" + linkName(Index)))
      return createFileError(Folder, Problem);
  // nvcc would follow a link to the source and give the shell its real name.
  std::vector<std::string> Included;
  Included.reserve(Command.Flags.ForcedIncludes.size() + 1);
  for (const std::string &Header : Command.Flags.ForcedIncludes)
    Included.push_back(sys::path::is_absolute(Header) ? Files.of(Header) : Header);
  Included.push_back(linkName(0) + "/" + sys::path::filename(Command.File).str());
  std::string Text;
  for (const std::string &Name : Included) {
    if (Name.find_first_of("\"\n\r") != std::string::npos)
      return failure("an #include cannot name '{0}'", sys::path::filename(Name));
    Text += "#include \"" + Name + "\"\n";
  }
  return joinErrors(writeFile(Folder + "/" + source(), Text),
                    writeFile(Folder + "/" + MacrosName.str(), macroLines(Command.Flags.Defines)));
}

std::vector<std::string> Stage::preprocessorOptions() const {
  std::vector<std::string> Options = {"-imacros", MacrosName.str()};
  for (size_t Index = 1; Index < Linked.size(); ++Index)
    append_values(Options, Index <= Command.Flags.IncludeDirs.size() ? "-I" : "-idirafter",
                  linkName(Index));
  return Options;
}

std::string Stage::original(StringRef Path) const {
  std::string Found =
      Files.original(sys::path::is_absolute(Path) ? Path.str() : Folder + "/" + Path.str());
  return isWithin(Found, Files.scratch()) ? "" : Found;
}

std::string Stage::translate(const Program &P, std::string Message) const {
  for (auto [Index, Dir] : enumerate(Linked)) {
    std::string Shown = P.displayPath(Dir);
    Message = join(split(Message, linkName(Index) + "/"), Shown == "." ? "" : Shown + "/");
  }
  return Message;
}

} // namespace cuda_migrate
