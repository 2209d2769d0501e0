// The questions of Recovery.h that the AST alone cannot answer, since it lacks what was dropped.

#include "matchers/ast/Recovery.h"
#include "matchers/ast/Syntax.h"

#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr unsigned UnknownName[] = {diag::err_undeclared_var_use,
                                    diag::err_undeclared_use,
                                    diag::err_unknown_typename,
                                    diag::err_no_template,
                                    diag::err_no_member,
                                    diag::err_no_member_template,
                                    diag::err_typename_nested_not_found,
                                    diag::err_incomplete_member_access,
                                    diag::err_typecheck_decl_incomplete_type};

class UnknownLister : public DynamicRecursiveASTVisitor {
public:
  explicit UnknownLister(const Unit &Listed) : U(Listed) {}

  bool VisitNamedDecl(NamedDecl *Declared) override {
    if (!Declared->getIdentifier() || Declared->isImplicit() || isUnderstood(U, Declared))
      return true;
    if (isa<TypeDecl>(Declared)) {
      Found.Types.insert(Declared->getName());
    } else {
      Found.Values.insert(Declared->getName());
      mention(Declared->getLocation());
    }
    return true;
  }

  void mention(SourceLocation Name) {
    Found.Mentions.insert(U.spelling(U.sources().getFileLoc(Name)).start());
  }

  UnknownNames Found;

private:
  const Unit &U;
};

const UnknownNames &unknownNames(const Unit &U) {
  std::optional<UnknownNames> &Known = U.code().Unknown;
  if (Known)
    return *Known;
  // A template's text is not unknown for the sake of one instance.
  UnknownLister Lister(U);
  for (Decl *Declared : U.topLevel())
    Lister.TraverseDecl(Declared);
  for (StringRef Name : Lister.Found.Values.keys())
    for (const NameUse &Use : U.usesOf(Name))
      if (Use.Target && !(Use.In && Use.In->isTemplateInstantiation()) &&
          !isUnderstood(U, Use.Target))
        Lister.mention(Use.Name);
  return Known.emplace(std::move(Lister.Found));
}

bool isLost(const Unit &U, StringRef Name, const Span &Where) {
  auto Lost = U.index().LostNames.find(Name.str());
  return Lost != U.index().LostNames.end() && Lost->second.contains(Where.start());
}

using WordVisitor = llvm::function_ref<void(StringRef, const Span &)>;

/// Gives a word, and then those of the project's macro of that name.
void visitWord(const Unit &U, StringRef Word, const Span &Where, WordVisitor Visit,
               llvm::StringSet<> &Expanded) {
  Visit(Word, Where);
  Preprocessor &PP = U.preprocessor();
  const MacroInfo *Macro = PP.getMacroInfo(PP.getIdentifierInfo(Word));
  if (!Macro || !U.inProject(Macro->getDefinitionLoc()) || !Expanded.insert(Word).second)
    return;
  for (const Token &Part : Macro->tokens())
    if (const IdentifierInfo *Name = Part.getIdentifierInfo())
      visitWord(U, Name->getName(), U.spelling(Part.getLocation()), Visit, Expanded);
}

/// The identifiers and keywords that a stretch of text gave to the parser.
void forEachWord(const Unit &U, const Span &Text, WordVisitor Visit) {
  const SourceFile &File = U.file(Text.File);
  for (const RawToken &Token : File.tokensIn(Text.Begin, Text.End)) {
    if (!Token.isIdentifier() || File.inDirective(Token.Begin))
      continue;
    llvm::StringSet<> Expanded;
    if (Span Where = spanOf(File, Token); U.index().covers(Where))
      visitWord(U, Token.Text, Where, Visit, Expanded);
  }
}

/// A macro that is defined where the parse guessed, and is used outside that branch.
bool isGuessedMacro(const Unit &U, StringRef Name, const Span &Use) {
  Preprocessor &PP = U.preprocessor();
  const MacroInfo *Macro = PP.getMacroInfo(PP.getIdentifierInfo(Name));
  Span Defined = Macro ? U.spelling(Macro->getDefinitionLoc()) : Span();
  return llvm::any_of(U.index().GuessedBranches, [&](const Span &Branch) {
    return Branch.contains(Defined) && !Branch.contains(Use);
  });
}

bool endsStatement(const RawToken &Token) {
  return llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace}, Token.Kind);
}

/// Where the statement or the declaration around an offset starts.
unsigned statementStart(const SourceFile &File, unsigned Offset) {
  for (const RawToken &Token : llvm::reverse(File.tokensIn(0, Offset))) {
    if (endsStatement(Token) || File.inDirective(Token.Begin) ||
        File.macroAround(Token.Begin) != File.macroAround(Offset))
      break;
    Offset = Token.Begin;
  }
  return Offset;
}

Span bodyOf(const Unit &U, const FunctionDecl *Function) {
  return Function && !U.index().Errors.empty() ? U.expansion(Function->getSourceRange()) : Span();
}

bool hasOnlyKnownNames(const Unit &U, const Span &Text, ArrayRef<StringRef> Excused) {
  const UnitIndex &Index = U.index();
  for (const ParseError &Error : Index.Errors)
    if (llvm::is_contained(UnknownName, Error.Id) && Text.contains(Error.Where) &&
        !llvm::is_contained(Excused, Error.Name))
      return false;
  if (llvm::any_of(Index.GuessedBranches,
                   [&](const Span &Branch) { return Text.contains(Branch.start()); }))
    return false;
  const UnknownNames &Unknown = unknownNames(U);
  bool Understood = true;
  forEachWord(U, Text, [&](StringRef Word, const Span &Where) {
    if (llvm::is_contained(Excused, Word))
      return;
    if (Unknown.Types.contains(Word) || Unknown.Mentions.contains(Where.start()) ||
        (Unknown.Values.contains(Word) && isLost(U, Word, Where)) || isGuessedMacro(U, Word, Text))
      Understood = false;
  });
  return Understood;
}

} // namespace

bool isUnderstood(const Unit &U, const Span &Text, ArrayRef<StringRef> Excused) {
  if (!Text.valid() || (U.index().Errors.empty() && U.index().GuessedBranches.empty()))
    return true;
  if (!Excused.empty())
    return hasOnlyKnownNames(U, Text, Excused);
  std::map<Span, bool> &Known = U.code().UnderstoodText;
  if (auto Found = Known.find(Text); Found != Known.end())
    return Found->second;
  return Known[Text] = hasOnlyKnownNames(U, Text, {});
}

bool isStatementUnderstood(const Unit &U, const Span &Where, ArrayRef<StringRef> Excused) {
  if (!Where.valid())
    return true;
  const SourceFile &File = U.file(Where.File);
  Tokens Rest = File.tokensIn(Where.End, UINT_MAX).take_until(endsStatement);
  unsigned End = Rest.empty() ? Where.End : Rest.back().end();
  return isUnderstood(U, Span{Where.File, statementStart(File, Where.Begin), End}, Excused);
}

bool areSpecifiersUnderstood(const Unit &U, const Decl *Declared) {
  if (U.index().AbsentHeaders.empty())
    return true;
  Span Name = U.expansion(Declared->getLocation());
  if (!Name.valid())
    return true;
  Span Head{Name.File, statementStart(U.file(Name.File), Name.Begin), Name.Begin};
  return isUnderstood(U, Head);
}

bool hasLostUse(const Unit &U, const FunctionDecl *Function, StringRef Name) {
  Span Body = bodyOf(U, Function);
  if (!Body.valid() || !U.index().LostNames.contains(Name.str()))
    return false;
  auto [Entry, IsNew] = U.code().LostWords.try_emplace(Body);
  if (IsNew)
    forEachWord(U, Body, [&](StringRef Word, const Span &Where) {
      if (isLost(U, Word, Where))
        Entry->second.insert(Word);
    });
  return Entry->second.contains(Name);
}

bool mayHaveLostDeviceCall(const Unit &U, StringRef Name) {
  auto [Entry, IsNew] = U.code().LostDeviceCalls.try_emplace(Name);
  if (!IsNew)
    return Entry->second;
  auto MayBeOnDevice = [&](const NameUse &Use) {
    return !runsOnDevice(Use.In) && mayRunOnDevice(U, Use.In);
  };
  auto HasLost = [&](const FunctionDecl *Caller) {
    return hasLostUse(U, Caller, Name) && !isUnderstood(U, U.expansion(Caller->getSourceRange()));
  };
  return Entry->second = llvm::any_of(U.usesOf(Name), MayBeOnDevice) ||
                         (U.index().LostNames.contains(Name.str()) &&
                          llvm::any_of(U.code().Definitions, HasLost));
}

bool hasLostStatement(const Unit &U, const FunctionDecl *Function, ArrayRef<StringRef> Keywords,
                      llvm::function_ref<bool(const Stmt *)> IsSuch) {
  Span Body = bodyOf(U, Function);
  if (!Body.valid() || isUnderstood(U, Body))
    return false;
  ptrdiff_t Written = 0;
  forEachWord(U, Body,
              [&](StringRef Word, const Span &) { Written += llvm::is_contained(Keywords, Word); });
  // Those of a library's macro, such as `assert`, are not among the words.
  return Written > llvm::count_if(nodesOf(U, Function), [&](const Stmt *Node) {
           return IsSuch(Node) && U.spelling(Node->getBeginLoc()).valid();
         });
}

std::vector<Span> unknownStatementsIn(const Unit &U, const FunctionDecl *Function) {
  std::vector<Span> Found;
  Span Body = bodyOf(U, Function);
  if (!Body.valid() || absentHeaderBefore(U, Function->getEndLoc()).empty())
    return Found;
  const SourceFile &File = U.file(Body.File);
  for (const ParseError &Error : U.index().Errors) {
    if (Error.Id != diag::err_undeclared_var_use || !Body.contains(Error.Where))
      continue;
    RawToken Before = tokenBefore(File, Error.Where);
    Span Name = spanOf(File, tokenAfter(File, Error.Where));
    std::optional<WrittenCall> Call = callAt(File, Name);
    Span Whole = Call ? Call->whole() : Name;
    RawToken After = tokenAfter(File, Whole);
    bool Starts = endsStatement(Before) || File.inDirective(Before.Begin) ||
                  llvm::is_contained({")", "else", ":"}, Before.Text);
    // `real x;` and `real *p;` are declarations.
    bool Ends = endsStatement(After) || (Call && After.isIdentifier());
    if (Starts && Ends)
      Found.push_back(Whole);
  }
  return Found;
}

} // namespace cuda_migrate
