#include "matchers/model/CompileError.h"
#include "matchers/project/Readers.h"
#include "matchers/source/Suppressions.h"
#include "tool/tidy/NvccDatabase.h"
#include "tool/tidy/UnitFindings.h"

#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;
using namespace clang::tidy;

namespace cuda_migrate {
namespace {

/// What the checks of one translation unit share, so that it is analysed once.
struct SharedUnit {
  TidyUnit Unit;
  std::map<std::string, FileID> Files;
  std::optional<std::vector<TidyFinding>> Findings;
};

void readFlags(const Preprocessor &PP, TidyUnit &Unit) {
  std::vector<std::string> &Flags = Unit.CompilerFlags;
  for (const auto &[Macro, Undefines] : PP.getPreprocessorOpts().Macros)
    Flags.push_back((Undefines ? "-U" : "-D") + Macro);
  for (StringRef Header : PP.getPreprocessorOpts().Includes)
    if (!Header.starts_with("__clang") && !Header.ends_with("cuda-migrate/include/prelude.h"))
      Flags.push_back("-include=" + Header.str());
  if (PP.getLangOpts().CUDA && languageOf(Unit.File) != cuda_migrate::Language::Cuda)
    Flags.emplace_back("-xcu");
  if (PP.getLangOpts().GPURelocatableDeviceCode)
    Flags.emplace_back("-rdc=true");
  for (const auto &Entry : PP.getHeaderSearchInfo().getHeaderSearchOpts().UserEntries)
    if (Entry.Group == frontend::Angled || Entry.Group == frontend::Quoted)
      Flags.push_back("-I" + Entry.Path);
    else if (Entry.Group == frontend::System)
      Unit.SystemDirs.push_back(Entry.Path);
}

class RuleCheck : public ClangTidyCheck {
public:
  RuleCheck(StringRef Name, ClangTidyContext *Tidy, std::shared_ptr<SharedUnit> Common)
      : ClangTidyCheck(Name, Tidy), RuleName(Name.drop_front(CheckPrefix.size())), Context(Tidy),
        Shared(std::move(Common)) {
    Shared->Unit.Rules[RuleName] = StringRef(Tidy->getOptions().Checks.value_or("")).contains(Name);
    if (std::optional<StringRef> Limit = Options.get("SignatureLimit"))
      Shared->Unit.SignatureLimit = *Limit;
  }

  void registerPPCallbacks(const SourceManager &, Preprocessor *Parsing, Preprocessor *) override {
    PP = Parsing;
  }
  void registerMatchers(ast_matchers::MatchFinder *Finder) override {
    Finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }

  void check(const ast_matchers::MatchFinder::MatchResult &Result) override {
    const SourceManager &Sources = *Result.SourceManager;
    if (!Shared->Findings)
      analyse(Sources);
    auto At = [&](const std::string &File, unsigned Offset) {
      return Sources.getComposedLoc(Shared->Files.at(File), Offset);
    };
    for (const TidyFinding &Found : *Shared->Findings) {
      if (Found.Rule != RuleName)
        continue;
      DiagnosticBuilder Shown = diag(At(Found.Where.File, Found.Where.Begin), "%0");
      Shown << Found.Message;
      for (const tooling::Replacement &Change : Found.FixIts) {
        SourceLocation Begin = At(Change.getFilePath().str(), Change.getOffset());
        Shown << FixItHint::CreateReplacement(
            CharSourceRange::getCharRange(Begin, Begin.getLocWithOffset(int(Change.getLength()))),
            Change.getReplacementText());
      }
    }
  }

private:
  void analyse(const SourceManager &Sources) {
    TidyUnit &Unit = Shared->Unit;
    const ClangTidyOptions &Settings = Context->getOptions();
    llvm::Regex Wanted(Settings.HeaderFilterRegex.value_or("")),
        Unwanted(Settings.ExcludeHeaderFilterRegex.value_or(""));
    for (const auto &Entry : llvm::make_range(Sources.fileinfo_begin(), Sources.fileinfo_end())) {
      FileID File = Sources.translateFile(Entry.first);
      if (File.isInvalid() || Sources.isInSystemHeader(Sources.getLocForStartOfFile(File)))
        continue;
      std::string Path = Sources.getFileManager().getCanonicalName(Entry.first).str();
      Shared->Files[Path] = File;
      Unit.Read.insert(Path);
      if (File == Sources.getMainFileID())
        Unit.File = Path;
      if (File == Sources.getMainFileID() ||
          (Wanted.match(Entry.first.getName()) && !Unwanted.match(Entry.first.getName())))
        Unit.Reported.push_back(Path);
    }
    readFlags(*PP, Unit);
    if (llvm::Error Stuck = findInUnit(Unit).moveInto(Shared->Findings.emplace()))
      diag(Sources.getLocForStartOfFile(Sources.getMainFileID()), "this file was not checked: %0",
           DiagnosticIDs::Error)
          << toString(std::move(Stuck));
  }

  std::string RuleName;
  ClangTidyContext *Context;
  std::shared_ptr<SharedUnit> Shared;
  const Preprocessor *PP = nullptr;
};

class Module : public ClangTidyModule {
public:
  void addCheckFactories(ClangTidyCheckFactories &Factories) override {
    // A translation unit's checks are destroyed before those of the next are made.
    auto Current = std::make_shared<std::weak_ptr<SharedUnit>>();
    for (const Rule &Next : allRules())
      // clang-tidy shows errors itself.
      if (Next.Name != CompileErrorRule)
        Factories.registerCheckFactory(
            (CheckPrefix + Next.Name).str(), [Current](StringRef Name, ClangTidyContext *Context) {
              std::shared_ptr<SharedUnit> Shared =
                  Current->expired() ? std::make_shared<SharedUnit>() : Current->lock();
              *Current = Shared;
              return std::make_unique<RuleCheck>(Name, Context, Shared);
            });
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): this is how a plugin registers.
const ClangTidyModuleRegistry::Add<Module> Registration("cuda-migrate", "Migrates old CUDA code.");

/// clang-tidy loads its plugins before it reads the compilation database.
[[gnu::constructor]] void onLoad() { installNvccDatabase(); }

} // namespace
} // namespace cuda_migrate
