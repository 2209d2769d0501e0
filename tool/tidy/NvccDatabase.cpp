#include "tool/tidy/NvccDatabase.h"

#include "tool/project/Database.h"
#include "tool/tidy/ClangCommand.h"

#include "clang/Tooling/CompilationDatabasePluginRegistry.h"
#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
namespace tooling = clang::tooling;

namespace cuda_migrate {
namespace {

class NvccDatabase : public tooling::CompilationDatabase {
public:
  NvccDatabase(std::unique_ptr<tooling::CompilationDatabase> Read, std::string File)
      : Written(std::move(Read)), Path(std::move(File)) {}

  std::vector<std::string> getAllFiles() const override { return Written->getAllFiles(); }

  std::vector<tooling::CompileCommand> getCompileCommands(StringRef File) const override {
    std::vector<tooling::CompileCommand> Entries = Written->getCompileCommands(File);
    for (tooling::CompileCommand &Entry : Entries)
      if (!Entry.CommandLine.empty() && sys::path::filename(Entry.CommandLine[0]) == "nvcc")
        Entry.CommandLine = clangCommandFor(commandOfEntry(Entry, Path), Entry.Filename, Tools);
    return Entries;
  }

private:
  std::unique_ptr<tooling::CompilationDatabase> Written;
  std::string Path;
  /// If there is none, the checks meet the same error and report it.
  std::optional<Toolchain> Tools = expectedToOptional(Toolchain::find(""));
};

class NvccDatabaseReader : public tooling::CompilationDatabasePlugin {
  std::unique_ptr<tooling::CompilationDatabase> loadFromDirectory(StringRef Dir,
                                                                  std::string &Problem) override {
    std::string Path = (Dir + "/compile_commands.json").str();
    std::unique_ptr<tooling::CompilationDatabase> Database =
        tooling::JSONCompilationDatabase::loadFromFile(Path, Problem,
                                                       tooling::JSONCommandLineSyntax::AutoDetect);
    if (!Database)
      return nullptr;
    Database = std::make_unique<NvccDatabase>(std::move(Database), Path);
    // The steps of Clang's own reader, which would not understand nvcc's options.
    Database = tooling::expandResponseFiles(std::move(Database), vfs::getRealFileSystem());
    Database = tooling::inferMissingCompileCommands(std::move(Database));
    return tooling::inferTargetAndDriverMode(std::move(Database));
  }
};

std::unique_ptr<tooling::CompilationDatabasePlugin> makeNvccDatabaseReader() {
  return std::make_unique<NvccDatabaseReader>();
}

} // namespace

void installNvccDatabase() {
  // Clang takes the first reader that succeeds, and a new one would come after its own. So this one
  // takes that one's entry, which is not a constant object.
  using Readers = tooling::CompilationDatabasePluginRegistry;
  for (const Readers::entry &Reader : Readers::entries())
    if (Reader.getName() == "json-compilation-database")
      const_cast<Readers::entry &>(Reader) = {Reader.getName(), Reader.getDesc(),
                                              makeNvccDatabaseReader};
}

} // namespace cuda_migrate
