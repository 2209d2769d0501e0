#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"

#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The labels outside any braces. nvcc has no `%=` to make them unique.
std::vector<StringRef> openLabels(Tokens Code) {
  std::vector<StringRef> Labels;
  int Depth = 0;
  for (auto [Index, Token] : llvm::enumerate(Code)) {
    Depth += int(Token.is(tok::l_brace)) - int(Token.is(tok::r_brace));
    if (Depth == 0 && Token.isIdentifier() && Index + 1 < Code.size() &&
        Code[Index + 1].is(tok::colon))
      Labels.push_back(Token.Text);
  }
  return Depth == 0 ? Labels : std::vector<StringRef>();
}

/// Braces would hide a label or a declaration from the other statements.
bool isSelfContained(ArrayRef<const GCCAsmStmt *> All, Tokens Code) {
  std::vector<StringRef> Labels = openLabels(Code);
  bool Declares = llvm::any_of(llvm::enumerate(Code), [&](const auto &Next) {
    return Next.value().is(tok::period) &&
           (Next.index() == 0 ||
            llvm::is_contained({tok::semi, tok::colon, tok::r_brace}, Code[Next.index() - 1].Kind));
  });
  return !Declares && llvm::none_of(All, [&](const GCCAsmStmt *Other) {
    std::string Text = Other->getAsmString();
    std::vector<RawToken> Theirs = lex(Text);
    std::vector<StringRef> Own = openLabels(Theirs);
    return llvm::any_of(Theirs, [&](const RawToken &Token) {
      return llvm::is_contained(Labels, Token.Text) && !llvm::is_contained(Own, Token.Text);
    });
  });
}

void checkPtxLabel(Unit &U, const GCCAsmStmt *Assembly, ArrayRef<const GCCAsmStmt *> All) {
  std::string Text = Assembly->getAsmString();
  std::vector<RawToken> Code = lex(Text);
  std::vector<StringRef> Labels = openLabels(Code);
  Span Strings = U.spelling(Assembly->getAsmStringExpr()->getSourceRange());
  if (Labels.empty() || !Strings.valid() || !isSelfContained(All, Code))
    return;
  StringRef Written = U.text(Strings);
  if (!Written.starts_with("\"") || !Written.ends_with("\""))
    return;
  Span Open{Strings.File, Strings.Begin, Strings.Begin + 1},
      Close{Strings.File, Strings.End - 1, Strings.End};
  // The brace must not end up in a comment.
  bool EndsInComment = StringRef(Text).substr(Text.rfind('\n') + 1).contains("//");
  U.propose({Open,
             llvm::formatv("the PTX label {0} is defined twice once the compiler unrolls the loop "
                           "or inlines the function",
                           Labels[0]),
             {5000},
             {{Open.finish(), "{ "}, {Close.start(), EndsInComment ? "\\n}" : " }"}}});
}

/// Another statement may jump to a label, and an unknown macro may be `__noinline__`.
bool isAllAssemblySeen(const Unit &U, const FunctionDecl *Function) {
  return areSpecifiersUnderstood(U, Function) && unknownStatementsIn(U, Function).empty() &&
         !hasLostStatement(U, Function, {"asm", "__asm", "__asm__"}, llvm::IsaPred<AsmStmt>);
}

struct Statements {
  Unit &U;
  std::vector<const GCCAsmStmt *> All, Copied;

  void finish() {
    for (const GCCAsmStmt *Assembly : Copied)
      checkPtxLabel(U, Assembly, All);
  }
};

void matchPtxLabel(Finder &Find) {
  if (!Find.unit().context().getLangOpts().CUDA)
    return;
  Find.on(asmStmt(), [&Seen = Find.state<Statements>()](const Match &M) {
    const auto *Assembly = M.get<GCCAsmStmt>();
    const FunctionDecl *Function = M.function();
    if (!Assembly || !runsOnlyOnDevice(Function))
      return;
    Seen.All.push_back(Assembly);
    bool MayBeInlined = !Function->hasAttr<CUDAGlobalAttr>() && !Function->hasAttr<NoInlineAttr>();
    bool IsInLoop = llvm::any_of(M.ancestors(), [](const DynTypedNode &Around) {
      return isa_and_present<ForStmt, WhileStmt, DoStmt>(Around.get<Stmt>());
    });
    if ((MayBeInlined || IsInLoop) && isAllAssemblySeen(M.U, Function))
      Seen.Copied.push_back(Assembly);
  });
}

const RuleRegistration PtxLabelRule({
    .Name = "ptx-label",
    .Summary = "inline PTX has a label that unrolling or inlining duplicates",
    .Needed = from<5000>,
    .Match = matchPtxLabel,
    .Plan = reportProposals,
    .Symptoms =
        {{.Pattern = "Duplicate definition of label",
          .Cause = "The compiler has copied inline PTX that has a label. Put the PTX in braces."}},
});

} // namespace
} // namespace cuda_migrate
