#include "matchers/ast/AbsentHeaders.h"

#include "matchers/source/Configured.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// Operators, and macros that come from the compiler or its command line.
bool isNoHeadersMacro(StringRef Name) {
  return Name.starts_with("_") ||
         llvm::is_contained({"defined", "and", "or", "not", "true", "false", "WIN32", "WIN64"},
                            Name);
}

/// `#ifndef X`, `#define X`, and then more than the end of the branch.
bool isIncludeGuard(const SourceFile &File, const Span &Name) {
  Tokens Next = File.tokensIn(Name.End, UINT_MAX).take_front(6);
  if (Next.size() < 6 || Next[1].Text != "define" ||
      Next[2].Text != File.text().slice(Name.Begin, Name.End))
    return false;
  Next = Next.drop_front(Next[3].Text == "1" ? 4 : 3);
  return Next[0].StartsLine &&
         !(Next[0].is(tok::hash) && llvm::is_contained({"endif", "else"}, Next[1].Text));
}

class Watcher : public PPCallbacks {
public:
  explicit Watcher(Unit &Watched) : U(Watched), Index(Watched.index()) {}

  bool FileNotFound(StringRef Name) override {
    // GCC has an omp.h, which declares only its own names.
    PreprocessorLexer *Current = U.preprocessor().getCurrentFileLexer();
    if (!Current || Name == "omp.h")
      return false;
    SourceLocation Asked = static_cast<Lexer *>(Current)->getSourceLocation();
    Index.AbsentHeaders.try_emplace(Name.str(), U.place(Asked));
    if (!U.inProject(Asked))
      Index.IncompleteHeaders.emplace(U.sources().getFilename(Asked));
    return false;
  }

  void If(SourceLocation Where, SourceRange, ConditionValueKind) override { test(Where, Where); }
  void Ifdef(SourceLocation Where, const Token &, const clang::MacroDefinition &) override {
    test(Where, Where);
  }
  void Ifndef(SourceLocation Where, const Token &Name, const clang::MacroDefinition &) override {
    if (Index.AbsentHeaders.empty())
      return;
    if (Span Tested = U.spelling(Name.getLocation());
        Tested.valid() && !isIncludeGuard(U.file(Tested.File), Tested))
      test(Where, Where);
  }
  void Elif(SourceLocation Where, SourceRange, ConditionValueKind Value,
            SourceLocation Opening) override {
    if (Value != CVK_NotEvaluated)
      test(Where, Opening);
  }

  void Endif(SourceLocation Where, SourceLocation Opening) override {
    if (auto Guessed = Open.find(Opening); Guessed != Open.end())
      Index.GuessedBranches[Guessed->second].End = U.sources().getFileOffset(Where);
  }

private:
  void test(SourceLocation Directive, SourceLocation Opening) {
    if (Index.AbsentHeaders.empty() || Open.contains(Opening))
      return;
    Span Keyword = U.spelling(Directive);
    if (!Keyword.valid() || !testsUnknownMacro(Directive))
      return;
    Open[Opening] = Index.GuessedBranches.size();
    Index.GuessedBranches.push_back({Keyword.File, Keyword.Begin, UINT_MAX});
  }

  /// Reads the parser's text, in which a test that was forced names no macro.
  bool testsUnknownMacro(SourceLocation Directive) const {
    const SourceManager &SM = U.sources();
    auto [File, Offset] = SM.getDecomposedLoc(Directive);
    StringRef Text = SM.getBufferData(File);
    Lexer Line(SM.getLocForStartOfFile(File), U.preprocessor().getLangOpts(), Text.begin(),
               Text.begin() + Offset, Text.end());
    Token Next;
    Line.LexFromRawLexer(Next);
    for (Line.LexFromRawLexer(Next); !Next.is(tok::eof) && !Next.isAtStartOfLine();
         Line.LexFromRawLexer(Next)) {
      if (!Next.is(tok::raw_identifier))
        continue;
      // The name of a header follows.
      if (Next.getRawIdentifier() == "__has_include")
        return false;
      if (isUnknown(Next.getRawIdentifier()))
        return true;
    }
    return false;
  }

  bool isUnknown(StringRef Name) const {
    Preprocessor &PP = U.preprocessor();
    const MacroInfo *Macro = PP.getMacroInfo(PP.getIdentifierInfo(Name));
    return Macro ? isInGuessedBranch(Index, U.spelling(Macro->getDefinitionLoc()))
                 : !isNoHeadersMacro(Name);
  }

  const Unit &U;
  UnitIndex &Index;
  /// By the `#if` that opens it: the number of a guessed branch.
  std::map<SourceLocation, size_t> Open;
};

} // namespace

StringRef absentHeaderBefore(const UnitIndex &Index, const Place &Point) {
  for (const auto &[Name, Asked] : Index.AbsentHeaders)
    if (!comesBefore(Point, Asked))
      return Name;
  return "";
}

std::unique_ptr<PPCallbacks> watchAbsentHeaders(Unit &U) { return std::make_unique<Watcher>(U); }

StringRef absentHeaderBefore(const Unit &U, SourceLocation Where) {
  return U.index().AbsentHeaders.empty() ? "" : absentHeaderBefore(U.index(), U.place(Where));
}

StringRef absentOwnHeaderAfter(const Unit &U, SourceLocation Where) {
  for (const auto &[Name, Asked] : U.index().AbsentHeaders)
    if (isOwnHeader(U.program(), Name, Asked) && comesBefore(U.place(Where), Asked))
      return Name;
  return "";
}

bool isOwnHeader(const Program &P, StringRef Name, const Place &Asked) {
  return !Asked.empty() && P.has(Asked.back().File) &&
         llvm::any_of(P.file(Asked.back().File).includes(),
                      [&](const Inclusion &Line) { return Line.Name == Name && !Line.Angled; });
}

bool hasTemplate(const UnitIndex &Index, StringRef Name) {
  return llvm::any_of(llvm::make_first_range(Index.Files), [&](StringRef File) {
    return llvm::sys::path::filename(configuredPath(File)) == llvm::sys::path::filename(Name);
  });
}

bool isInGuessedBranch(const UnitIndex &Index, const Span &Where) {
  auto IsGuessed = [&](const Span &Point) {
    return llvm::any_of(Index.GuessedBranches,
                        [&](const Span &Branch) { return Branch.contains(Point); });
  };
  if (Index.GuessedBranches.empty())
    return false;
  auto Entered = Index.FirstEntered.find(Where.File);
  return IsGuessed(Where) ||
         (Entered != Index.FirstEntered.end() && llvm::any_of(Entered->second, IsGuessed));
}

std::string isNotDeclaredIn(StringRef Header, StringRef Name) {
  return llvm::formatv("{0}, which was not found, does not declare '{1}'", Header, Name);
}

} // namespace cuda_migrate
