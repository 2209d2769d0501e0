#pragma once

#include "matchers/model/ApiChange.h"
#include "matchers/model/Build.h"
#include "matchers/model/Index.h"
#include "matchers/source/SourceFile.h"

#include <memory>

namespace cuda_migrate {

enum class Language { C, Cxx, Cuda };

/// The compiler options that bear on what code means. No other option is ever taken from a project.
struct CompileFlags {
  /// `NAME`, `NAME=VALUE`, or `-NAME` to undefine; in order.
  std::vector<std::string> Defines;
  std::vector<std::string> IncludeDirs;
  std::vector<std::string> ForcedIncludes;
  std::optional<Language> ForcedLanguage;

  bool operator==(const CompileFlags &) const = default;
};

/// One way to parse one source file.
struct UnitCommand {
  std::string File;
  Language Lang = Language::Cuda;
  CompileFlags Flags;
  /// Where the flags came from, for --verbose.
  std::string Origin;
  /// Whether those flags ask for relocatable device code.
  bool Relocatable = false;
  /// Folders of the project that hold headers which the flags do not find.
  std::vector<std::string> FoundDirs;
  /// Where the build has several ways, such as folders for a header or values of a macro: this
  /// one's.
  std::map<std::string, std::string> Choices;
  Assumptions Assumed;
  /// A header that no unit includes, parsed by itself.
  bool Standalone = false;
  /// Only NVRTC compiles it, at run time and without the host's headers.
  bool ForNvrtc = false;

  /// Whether one build could hold both.
  bool fits(const UnitCommand &Other) const;
};

using ParseId = unsigned;
using FileMap = std::map<std::string, std::shared_ptr<const SourceFile>>;

struct Parse {
  UnitCommand Command;
  /// Empty if the worker failed, and `Failure` says how.
  std::shared_ptr<const UnitIndex> Index;
  std::string Failure;
};

/// A fix that the next parse disproved.
struct Withdrawal {
  std::string Reason;
  /// The rule has tried once more, and the finding now needs a manual change.
  bool Final = false;
};

/// What a parse has asked of the program. Its cached result holds while the answers do.
struct Questions {
  std::set<std::string> Files, Identifiers, Prototypes;
  bool WorkingDir = false;
};

/// The files that may spell a word. A copy starts empty, since its program is about to change.
class WordIndex {
public:
  WordIndex() = default;
  WordIndex(const WordIndex &) {}
  WordIndex &operator=(const WordIndex &);

  std::vector<const SourceFile *> filesWith(llvm::StringRef Word, const FileMap &Files);

private:
  struct Table;
  std::shared_ptr<const Table> Built;
};

/// The project as rules see it: its text, and what each parse found. Cheap to copy.
struct Program {
  std::string Root;
  /// What paths in messages are relative to.
  std::string WorkingDir;
  /// C, C++ and CUDA text.
  FileMap Files;
  /// Build files and Fortran.
  FileMap OtherFiles;
  /// What is on disk, for files whose text here differs: nothing for a new file.
  std::map<std::string, std::optional<std::string>> OnDisk;
  /// Files that were converted to be read, and so cannot be edited.
  std::set<std::string> Converted;
  std::vector<Parse> Parses;
  Build Builds;
  /// If it is set, findings are wanted only on these lines.
  std::optional<std::map<std::string, std::vector<Span>>> ChangedLines;
  /// By the rule and the start of the finding.
  std::map<std::pair<std::string, Span>, Withdrawal> Withdrawn;
  /// Where the compiler finds the headers of the system and the toolkit.
  std::vector<std::string> SystemDirs;
  /// The project's own rows, whose names the parses look for.
  std::vector<ApiChange> Replacements;
  /// Set in a worker. A rule reaches other files only through the functions that note it here.
  Questions *Asked = nullptr;
  /// Set in a worker, unless it parses plainly. They only save time.
  const Memos *EarlierMemos = nullptr;
  mutable WordIndex Words;

  bool has(const std::string &Path) const;
  const SourceFile &file(const std::string &Path) const;
  const UnitIndex &index(ParseId Id) const { return *Parses[Id].Index; }
  const UnitCommand &command(ParseId Id) const { return Parses[Id].Command; }
  auto parseIds() const { return std::views::iota(ParseId(0), ParseId(Parses.size())); }

  llvm::StringRef text(const Span &Where) const;
  Tokens tokens(const Span &Where) const;
  std::vector<Span> spellingsOf(llvm::StringRef Identifier, NeighbourTest Fits = nullptr) const;
  /// The files that may declare a function of this name without its body.
  std::vector<std::string> filesWithPrototypeOf(llvm::StringRef Name) const;
  std::vector<std::string> conditionsAt(const Place &Where) const;
  /// Whether a parse has errors that another of the same unit lacks: no build takes its branches.
  bool isWorse(ParseId Id, ParseId Other) const;

  std::string displayPath(llvm::StringRef Path) const;
  /// `FILE:LINE`, for messages.
  std::string displayPlace(const Span &Where) const;
};

/// An absolute path without `.` and `..`, for a path as a file in `Dir` writes it.
std::string pathFrom(llvm::StringRef Dir, llvm::StringRef Written);

/// How many leading components two paths have in common.
ptrdiff_t sharedFolders(llvm::StringRef Left, llvm::StringRef Right);

/// Whether a path is the folder itself or lies below it.
bool isWithin(llvm::StringRef Path, llvm::StringRef Folder);

} // namespace cuda_migrate
