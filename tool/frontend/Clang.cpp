#include "tool/frontend/Clang.h"

#include "matchers/ast/Matching.h"
#include "matchers/model/Profile.h"
#include "tool/frontend/Hoisting.h"
#include "tool/frontend/IncludeCycles.h"
#include "tool/frontend/Workers.h"

#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTWriter.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// Far above what Boost's preprocessor library needs, and reached in seconds.
constexpr unsigned MaxExpansions = 10'000'000;

constexpr size_t MostBytesToFree = 100 << 20;

class ExpansionCounter : public PPCallbacks {
  void MacroExpands(const Token &, const clang::MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    if (++Count > MaxExpansions)
      giveUp(llvm::formatv("it expands more than {0:N} macros", MaxExpansions));
  }

  unsigned Count = 0;
};

class ErrorListener : public DiagnosticConsumer {
public:
  void HandleDiagnostic(DiagnosticsEngine::Level Level, const Diagnostic &Info) override {
    // nvcc takes a deduction guide for the host alone, and libcu++ has some since CUDA 13.2.
    if (Level < DiagnosticsEngine::Error || Info.getID() == diag::err_deduction_guide_target_attr)
      return;
    if (EndlessIncludeIsFatal && Info.getID() == diag::err_pp_include_too_deep)
      giveUp("its #include lines nest endlessly");
    if (First.empty())
      Info.FormatDiagnostic(First);
    if (Listening)
      Listening(Info);
  }

  llvm::SmallString<128> First;
  std::function<void(const Diagnostic &)> Listening;
  bool EndlessIncludeIsFatal = false;
};

class IndexAction : public ASTFrontendAction {
public:
  IndexAction(const Toolchain &Chain, const Program &Project, const UnitCommand &Given,
              const Indexing &Chosen, ErrorListener &Listener)
      : Tools(Chain), P(Project), Command(Given), How(Chosen), Errors(Listener) {}

  std::unique_ptr<Unit> Parsed;
  bool Finished = false;

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    if (Preprocessor &PP = Compiler.getPreprocessor(); !Errors.EndlessIncludeIsFatal)
      PP.addPPCallbacks(cutIncludeCycles(PP));
    Parsed = std::make_unique<Unit>(Compiler.getPreprocessor(), P, Tools.standIns());
    Parsed->HasDeadCode = forcesConstant(Command.Assumed);
    Errors.Listening = [this](const Diagnostic &Error) { Parsed->noteError(Error); };
    Compiler.getPreprocessor().addPPCallbacks(std::make_unique<ExpansionCounter>());
    auto Check = std::make_unique<HoistingCheck>(*Parsed, How.Start.Steps,
                                                 Compiler.getLangOpts().CUDA ? 1 : 0, How.Refuse);
    Hoisting = Check.get();
    Compiler.getPreprocessor().addPPCallbacks(std::move(Check));
    // A header of the toolkit is parsed for its own sake.
    if (Tools.parsesPlainly() ||
        Parsed->pathOf(Compiler.getSourceManager().getMainFileID()).empty())
      return std::make_unique<ASTConsumer>();
    return skipLibraryBodies(Compiler, *Parsed, How.Depth);
  }

  void ExecuteAction() override {
    // After a fatal error Clang would instantiate no more templates.
    getCompilerInstance().getDiagnostics().setFatalsAsError(true);
    ASTFrontendAction::ExecuteAction();
    liftCpuLimit();
    Parsed->indexAST(getCompilerInstance().getASTContext(), !How.Rules.empty());
    Hoisting->checkAST();
    Finder(*Parsed).run(How.Rules);
    Finished = true;
    // Freeing so much would cost more than a new worker does.
    if (Parsed->context().getASTAllocatedMemory() > MostBytesToFree)
      takeNoMoreTasks();
    getCompilerInstance().getFrontendOpts().DisableFree = isLastTask();
  }

  const Toolchain &Tools;
  const Program &P;
  const UnitCommand &Command;
  const Indexing &How;
  ErrorListener &Errors;
  HoistingCheck *Hoisting = nullptr;
};

class PreludeTrimmer : public SemaConsumer {
public:
  explicit PreludeTrimmer(PreludeContents &Into) : Contents(Into) {}

private:
  bool shouldSkipFunctionBody(Decl *Function) override { return isBodyNeedless(Function); }
  void InitializeSema(Sema &Analysis) override { Actions = &Analysis; }
  void HandleTranslationUnit(ASTContext &Context) override {
    Contents.finish(Context);
    // Each unit would load these declarations only to diagnose them, which takes half of its time.
    auto &Unused = Actions->UnusedFileScopedDecls;
    Unused.erase(Unused.begin(nullptr, /*LocalOnly=*/true), Unused.end());
    Actions->DeclsToCheckForDeferredDiags.clear();
  }

  PreludeContents &Contents;
  Sema *Actions = nullptr;
};

class PrecompileAction : public ASTFrontendAction {
public:
  explicit PrecompileAction(bool MayLack) : MayLackHeaders(MayLack) {}

  Precompilation Made;

  /// Whether the error is one of a library that lacks a header. Any other may come from the order
  /// of the prelude's headers.
  bool takeError(const Diagnostic &Error, ArrayRef<std::string> SystemDirs) {
    PreludeContents &Contents = Made.Contents;
    if (Contents.MissingHeaders.empty() || Error.getLocation().isInvalid())
      return false;
    // A unit that parses the library itself reads a template's body only if it needs that.
    const CompilerInstance &Compiler = getCompilerInstance();
    const DeclContext *Scope = Compiler.hasSema() ? Compiler.getSema().CurContext : nullptr;
    if (Scope && Scope->isFunctionOrMethod() && Scope->isDependentContext())
      return true;
    const SourceManager &SM = Error.getSourceManager();
    StringRef File = SM.getFilename(SM.getExpansionLoc(Error.getLocation()));
    Contents.noteError(Error);
    return llvm::any_of(llvm::make_first_range(Contents.MissingHeaders), [&](uint64_t Lacking) {
      return isInComponentOf(File, Contents.Files.at(Lacking), SystemDirs);
    });
  }

private:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    Compiler.getLangOpts().CompilingPCH = true;
    Compiler.getFrontendOpts().SkipFunctionBodies = true;
    Compiler.getPreprocessor().addPPCallbacks(
        Made.Contents.watchFiles(Compiler.getPreprocessor(), MayLackHeaders));
    std::vector<std::unique_ptr<ASTConsumer>> Both;
    Both.push_back(std::make_unique<PreludeTrimmer>(Made.Contents));
    Both.push_back(std::make_unique<PCHGenerator>(
        Compiler.getPreprocessor(), Compiler.getModuleCache(), "prelude.pch", "", Buffer,
        Compiler.getCodeGenOpts(), ArrayRef<std::shared_ptr<ModuleFileExtension>>(),
        /*AllowASTWithErrors=*/true, /*IncludeTimestamps=*/false));
    return std::make_unique<MultiplexConsumer>(std::move(Both));
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    Made.Bytes.assign(Buffer->Data.data(), Buffer->Data.size());
  }

  bool MayLackHeaders;
  std::shared_ptr<PCHBuffer> Buffer = std::make_shared<PCHBuffer>();
};

/// Only an action with an AST can start from a precompiled header.
class PreprocessAction : public SyntaxOnlyAction {
public:
  explicit PreprocessAction(std::function<void(Preprocessor &)> Wanted) : Run(std::move(Wanted)) {}

private:
  void ExecuteAction() override { Run(getCompilerInstance().getPreprocessor()); }

  std::function<void(Preprocessor &)> Run;
};

std::shared_ptr<CompilerInvocation> prepare(const Toolchain &Tools, const UnitCommand &Command,
                                            const Precompiled &Start) {
  std::shared_ptr<CompilerInvocation> Invocation = Tools.invocation(Command.Lang);
  auto &Inputs = Invocation->getFrontendOpts().Inputs;
  Inputs = {FrontendInputFile(Command.File, Inputs[0].getKind())};
  Invocation->getFrontendOpts().DisableFree = isLastTask();
  PreprocessorOptions &Options = Invocation->getPreprocessorOpts();
  for (StringRef Define : Command.Flags.Defines)
    if (Define.consume_front("-"))
      Options.addMacroUndef(Define);
    else
      Options.addMacroDef(Define);
  // `Preludes` has checked it.
  Options.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
  // Its only errors are those that `ErrorListener` lets pass, and those that the unit takes over.
  Options.AllowPCHWithCompilerErrors = true;
  Options.ImplicitPCHInclude = Start.Path;
  if (!Start.Path.empty())
    Options.Includes.clear();
  else if (Command.Lang == cuda_migrate::Language::Cuda && Command.File != Tools.prelude())
    Options.Includes.push_back(Tools.prelude());
  llvm::append_range(Options.Includes, Command.Flags.ForcedIncludes);

  HeaderSearchOptions &Search = Invocation->getHeaderSearchOpts();
  for (const std::string &Dir : Command.Flags.IncludeDirs)
    Search.AddPath(Dir, frontend::Angled, /*IsFramework=*/false, /*IgnoreSysRoot=*/true);
  std::vector<std::string> LastResorts = Command.FoundDirs;
  LastResorts.push_back(Tools.standIns());
  for (const std::string &Dir : LastResorts)
    Search.AddPath(Dir, frontend::After, /*IsFramework=*/false, /*IgnoreSysRoot=*/true);
  return Invocation;
}

void execute(std::shared_ptr<CompilerInvocation> Invocation, FrontendAction &Action,
             ErrorListener &Errors, IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files) {
  auto Compiler = std::make_unique<CompilerInstance>(std::move(Invocation));
  Compiler->createVirtualFileSystem(std::move(Files));
  Compiler->createDiagnostics(&Errors, /*ShouldOwnClient=*/false);
  Compiler->ExecuteAction(Action);
  if (isLastTask())
    llvm::BuryPointer(std::move(Compiler));
}

} // namespace

LibraryHeaders libraryHeaders(const Toolchain &Tools, FileView &View, const UnitCommand &Command,
                              const Precompiled &Start) {
  TimedStep Timing("clang", "list headers");
  LibraryHeaders Found;
  PreprocessAction Action([&](Preprocessor &PP) {
    PP.addPPCallbacks(std::make_unique<ExpansionCounter>());
    PP.addPPCallbacks(cutIncludeCycles(PP));
    Found = readLibraryHeaders(PP, View, Tools.systemDirs(), Tools.standIns());
  });
  ErrorListener Errors;
  Lookups Tried;
  execute(prepare(Tools, Command, Start), Action, Errors,
          View.fileSystem(Command, Start.Files, Tried));
  return Found;
}

Precompilation precompile(const Toolchain &Tools, FileView &View, const UnitCommand &Command,
                          const Precompiled &Start) {
  TimedStep Timing("clang", "precompile");
  auto Invocation = prepare(Tools, Command, Start);
  Invocation->getFrontendOpts().ProgramAction = frontend::GeneratePCH;
  // No unit includes the CUDA headers, and so none would take over what they lack.
  PrecompileAction Action(/*MayLack=*/Command.File != Tools.prelude());
  ErrorListener Errors;
  std::vector<std::string> SystemDirs = Tools.systemDirs();
  Errors.Listening = [&](const Diagnostic &Error) {
    if (SmallString<128> Message;
        !Action.takeError(Error, SystemDirs) && Action.Made.Problem.empty()) {
      Error.FormatDiagnostic(Message);
      Action.Made.Problem = Message.str();
    }
  };
  execute(Invocation, Action, Errors, View.fileSystem(Command, Start.Files, Action.Made.Tried));
  return std::move(Action.Made);
}

UnitIndex indexUnit(const Toolchain &Tools, const Program &P, FileView &View,
                    const UnitCommand &Command, const Indexing &How, Lookups &Tried) {
  TimedStep Timing("clang", "parse");
  auto Invocation = prepare(Tools, Command, How.Start);
  ErrorListener Errors;
  // A branch that is forced on may be what ended the recursion.
  Errors.EndlessIncludeIsFatal = Command.Assumed.empty();
  IndexAction Action(Tools, P, Command, How, Errors);
  execute(Invocation, Action, Errors, View.fileSystem(Command, How.Start.Files, Tried));
  if (!Action.Finished)
    giveUp(std::string(Errors.First));
  UnitIndex Index = std::move(Action.Parsed->index());
  if (isLastTask())
    llvm::BuryPointer(std::move(Action.Parsed));
  return Index;
}

} // namespace cuda_migrate
