#pragma once

#include "tool/server/OpenFiles.h"

namespace cuda_migrate {

inline constexpr llvm::StringRef QuickFixKind = "quickfix";
inline constexpr llvm::StringRef FixAllKind = "source.fixAll.cuda-migrate";
/// For an editor that cannot create files: the server writes those of a fix.
inline constexpr llvm::StringRef CreateFilesCommand = "cuda-migrate.createFiles";

/// The menu of fixes and NOLINT comments, and their edits.
class CodeActions {
public:
  CodeActions(OpenFiles &Opened, const Client &Abilities) : Files(Opened), Editor(Abilities) {}

  llvm::Expected<llvm::json::Value> list(Parameters Sent);
  llvm::Expected<llvm::json::Value> resolve(Parameters Action);
  llvm::Expected<llvm::json::Value> runCommand(Parameters Sent);

private:
  using Target = OpenFiles::Analysed;
  /// Texts by path.
  using NewFiles = std::map<std::string, std::string>;

  /// `Chosen` is null for all the file's fixes.
  llvm::Error offerFix(const Target &In, const Finding *Chosen, llvm::json::Array &Menu);
  void offerNolint(const Target &In, const Finding &Found, llvm::json::Array &Menu) const;
  /// Works out the fix. False if a parse disproves it, or the editor cannot apply it.
  llvm::Expected<bool> addEdit(const Target &In, const Finding *Chosen, llvm::json::Object &Action);
  /// Takes the new files out of the changes.
  llvm::json::Object commandToCreate(const Program &P, Changes &Made);

  OpenFiles &Files;
  const Client &Editor;
  /// By the argument of the command, which so can write only what a fix has offered.
  std::map<std::string, NewFiles> Offered;
};

} // namespace cuda_migrate
