#include "tool/frontend/IncludeCycles.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cuda_migrate {
namespace {

class CycleCutter : public PPCallbacks {
public:
  explicit CycleCutter(Preprocessor &Watched) : PP(Watched), SM(PP.getSourceManager()) {}

private:
  void MacroDefined(const Token &Name, const MacroDirective *Made) override {
    llvm::hash_code Definition = llvm::hash_value(Name.getIdentifierInfo());
    for (const Token &Part : Made->getMacroInfo()->tokens())
      Definition = llvm::hash_combine(
          Definition, Part.getKind(), Part.getIdentifierInfo(),
          Part.isLiteral() ? StringRef(Part.getLiteralData(), Part.getLength()) : "");
    set(Name, Definition);
  }
  void MacroUndefined(const Token &Name, const clang::MacroDefinition &,
                      const MacroDirective *) override {
    set(Name, 0);
  }

  void set(const Token &Name, uint64_t Definition) {
    AllMacros ^= Definition ^ std::exchange(Definitions[Name.getIdentifierInfo()], Definition);
  }

  void FileChanged(SourceLocation Where, FileChangeReason Reason, SrcMgr::CharacteristicKind,
                   FileID) override {
    FileID File = SM.getFileID(Where);
    if (Reason == ExitFile)
      while (!Open.empty() && Open.back().first != File)
        Open.pop_back();
    if (Reason != EnterFile || !SM.getFileEntryForID(File))
      return;
    Open.emplace_back(File, llvm::hash_combine(SM.getFileEntryForID(File), AllMacros));
    if (llvm::count(llvm::make_second_range(Open), Open.back().second) == 1)
      return;
    static_cast<Lexer *>(PP.getCurrentFileLexer())->seek(SM.getFileIDSize(File), true);
    PP.getPPCallbacks()->SourceRangeSkipped({Where, SM.getLocForEndOfFile(File)}, {});
  }

  Preprocessor &PP;
  const SourceManager &SM;
  llvm::DenseMap<const IdentifierInfo *, uint64_t> Definitions;
  uint64_t AllMacros = 0;
  /// The files that are being read, each with a hash of it and of the macros on entry.
  std::vector<std::pair<FileID, uint64_t>> Open;
};

} // namespace

std::unique_ptr<PPCallbacks> cutIncludeCycles(Preprocessor &PP) {
  return std::make_unique<CycleCutter>(PP);
}

} // namespace cuda_migrate
