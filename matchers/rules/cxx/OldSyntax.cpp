#include "matchers/ast/Errors.h"
#include "matchers/rules/cxx/Rejection.h"

#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cuda_migrate {
namespace {

class SyntaxFinder : public RejectionFinder {
public:
  using RejectionFinder::RejectionFinder;

  bool VisitVarDecl(VarDecl *Variable) override {
    if (!isUnderstood(U, Variable->getType()))
      return true;
    if (Variable->getStorageClass() == SC_Auto)
      if (Span Word = specifier(Variable, "auto"); Word.valid())
        add({{Word, "auto is no storage class since C++11", {}, {removal(U.file(Word.File), Word)}},
             {2011}});
    if (Variable->isStaticDataMember() && !Variable->isOutOfLine() && Variable->hasInit() &&
        !Variable->isInline() && Variable->getType()->isFloatingType())
      if (Span Word = specifier(Variable, "const"); Word.valid())
        add({{Word,
              "a floating-point member with its value in the class must be constexpr",
              {},
              {{Word, "constexpr"}}},
             {2011, {"-fpermissive"}},
             /*NeedsCxx11=*/true});
    return true;
  }

  bool VisitFunctionDecl(FunctionDecl *Declared) override {
    const FunctionTemplateDecl *Primary = Declared->getPrimaryTemplate();
    if (Declared->getTemplateSpecializationKind() != TSK_ExplicitSpecialization ||
        Declared->getLexicalDeclContext()->isRecord())
      return true;
    Span Word = specifier(Declared, "static");
    if (!Word.valid() || (Primary && !areSpecifiersUnderstood(U, Primary)))
      return true;
    // The specialisation takes the template's linkage, and may be in several units.
    bool StaysLocal = (Primary && !Primary->isExternallyVisible()) || Declared->isInlineSpecified();
    add({{Word,
          "an explicit specialisation cannot be static",
          {},
          {StaysLocal ? removal(U.file(Word.File), Word) : Edit{Word, "inline"}}}});
    return true;
  }

  bool VisitUnaryOperator(UnaryOperator *Step) override {
    const Expr *Flag = Step->getSubExpr();
    if (!Step->isIncrementOp() || !isKnown(Flag->getType()) || !Flag->getType()->isBooleanType() ||
        !isUnderstood(U, Flag))
      return true;
    Proposal Found{U.expansion(Step->getSourceRange()), "C++17 cannot increment a bool"};
    Span Whole = editable(Step), Operand = editable(Flag);
    const SourceFile *File = Whole.valid() && Operand.valid() ? &U.file(Whole.File) : nullptr;
    if (File && tokenAfter(*File, Whole).is(tok::semi) &&
        isa_and_present<CompoundStmt, IfStmt, SwitchCase>(parentOf(U, Step)))
      Found.Edits = {{Whole, (U.text(Operand) + " = true").str()}};
    else
      Found.Reason = "it made the value true; assign that";
    addForHost({Found, {2017}});
    return true;
  }

private:
  /// A keyword before the name of a declaration.
  Span specifier(const DeclaratorDecl *Declared, StringRef Keyword) const {
    Span Head = U.spelling({Declared->getBeginLoc(), Declared->getLocation()});
    if (!Head.valid())
      Head = U.expansion({Declared->getBeginLoc(), Declared->getLocation()});
    if (Head.valid())
      for (const RawToken &Token : U.file(Head.File).tokensIn(Head.Begin, Head.End))
        if (Token.Text == Keyword)
          return spanOf(U.file(Head.File), Token);
    return {};
  }
};

/// `Grid<T>::` at the end of the tokens, with any names before it.
Tokens qualifierBefore(Tokens Before) {
  Tokens Rest = Before;
  while (Rest.size() > 1 && Rest.back().is(tok::coloncolon)) {
    Rest = Rest.drop_back();
    for (int Depth = 0; Rest.size() > 1 && (Depth > 0 || Rest.back().is(tok::greater));
         Rest = Rest.drop_back())
      Depth += int(Rest.back().Text.count('>')) - int(Rest.back().Text.count('<'));
    Rest = Rest.drop_back();
  }
  return Before.drop_front(Rest.size());
}

void collectQualifiers(Unit &U) {
  for (const ParseError &Error : errorsOf(U, diag::err_member_extra_qualification)) {
    const SourceFile &File = U.file(Error.Where.File);
    Tokens Qualifier = qualifierBefore(File.tokensIn(0, Error.Where.Begin));
    // nvcc drops it from a constructor, with a warning.
    if (U.context().getLangOpts().CUDA && !Qualifier.empty() &&
        Qualifier[0].Text == quotedIn(Error))
      continue;
    Span Text =
        Qualifier.empty() ? Span() : Span{File.path(), Qualifier[0].Begin, Error.Where.Begin};
    reject(U, {{Text.valid() ? Text : Error.Where,
                "a member is declared with the name of its class",
                {},
                {{Text, ""}}},
               {0, {"-fpermissive"}}});
  }
}

class TemplateLister : public DynamicRecursiveASTVisitor {
public:
  bool VisitTemplateDecl(TemplateDecl *Template) override {
    if (Template->getIdentifier())
      Names.insert(Template->getName());
    return true;
  }

  llvm::StringSet<> Names;
};

/// Given what follows `name<`: the argument with a `>>` that is followed by a value, and that
/// leaves a `>` to close the list.
Tokens shiftedArgument(Tokens List, const llvm::StringSet<> &Templates) {
  size_t Start = 0;
  bool Shifts = false;
  for (size_t Index = 0, Depth = 0; Index + 1 < List.size(); ++Index) {
    const RawToken &Token = List[Index], &Next = List[Index + 1];
    if (Token.is(tok::l_paren)) {
      Index += closingBracket(List.drop_front(Index)).value_or(List.size());
    } else if (Token.is(tok::less)) {
      if (Index == 0 || !Templates.contains(List[Index - 1].Text))
        return {};
      ++Depth;
    } else if (Depth > 0) {
      Depth -= Token.is(tok::greater);
      if (Token.is(tok::greatergreater))
        return {};
    } else if (Token.is(tok::greatergreater)) {
      if (Next.Text == "const" || !(Next.isIdentifier() || Next.is(tok::numeric_constant)))
        return {};
      Shifts = true;
    } else if (Token.is(tok::comma) || Token.is(tok::greater)) {
      if (Shifts || Token.is(tok::greater))
        return Shifts ? List.slice(Start, Index - Start) : Tokens();
      Start = Index + 1;
    } else if (llvm::is_contained({tok::semi, tok::r_paren, tok::l_brace, tok::equal},
                                  Token.Kind)) {
      return {};
    }
  }
  return {};
}

/// The parser makes nothing of these, so they are sought on the lines with errors.
void collectShifts(Unit &U) {
  std::optional<TemplateLister> Templates;
  for (const ParseError &Error : U.index().Errors) {
    if (!U.index().Files.contains(Error.Where.File))
      continue;
    const SourceFile &File = U.file(Error.Where.File);
    unsigned Number = File.lineOf(Error.Where.Begin);
    Tokens Line = File.tokensIn(File.lineStart(Number), File.lineStart(Number + 1));
    if (!llvm::is_contained(llvm::map_range(Line, std::mem_fn(&RawToken::Kind)),
                            tok::greatergreater))
      continue;
    if (!Templates)
      U.traverse(Templates.emplace());
    // Inside another list, `>>` may well close both.
    for (size_t Index = 0, Open = 0; Index + 1 < Line.size(); ++Index) {
      Open -= std::min(Open, Line[Index].Text.count('>'));
      if (!Line[Index + 1].is(tok::less) || Open++ > 0 ||
          !Templates->Names.contains(Line[Index].Text))
        continue;
      Tokens Argument =
          shiftedArgument(File.tokensIn(Line[Index + 1].end(), UINT_MAX), Templates->Names);
      // The list around this one may be that of an unknown template, on an earlier line.
      if (!Argument.empty() &&
          (U.index().AbsentHeaders.empty() || isStatementUnderstood(U, spanOf(File, Argument))))
        reject(U, {{spanOf(File, Argument),
                    "'>>' ends a template's arguments since C++11",
                    {},
                    surround(spanOf(File, Argument), "(", ")")},
                   {2011}});
    }
  }
}

/// Only the first versions of nvcc let a kernel be a device function too.
void collectKernelQualifiers(Unit &U) {
  for (const std::string &Path : llvm::make_first_range(U.index().Files)) {
    const SourceFile &File = U.file(Path);
    for (const Span &Global : File.spellingsOf("__global__"))
      for (const RawToken &Beside : {tokenBefore(File, Global), tokenAfter(File, Global)})
        if (Beside.Text == "__device__" && U.index().covers(Global) &&
            !File.inDirective(Global.Begin) && !File.inDirective(Beside.Begin) &&
            File.macroAround(Beside.Begin) == File.macroAround(Global.Begin))
          reject(U, {{spanOf(File, Beside),
                      "a kernel cannot be __device__ too",
                      {},
                      {removal(File, spanOf(File, Beside))}}});
  }
}

void collect(Unit &U) {
  if (!U.context().getLangOpts().CPlusPlus)
    return;
  SyntaxFinder(U).run();
  collectQualifiers(U);
  collectShifts(U);
  if (U.context().getLangOpts().CUDA)
    collectKernelQualifiers(U);
}

const RuleRegistration OldSyntaxRule({
    .Name = "old-syntax",
    .Summary = "a form that only old compilers took, such as auto int",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Collect = collect,
    .Plan = reportRejections,
    .Symptoms = {{.Pattern = "extra qualification|'constexpr' needed for in-class|specialization "
                             "cannot have a storage class|storage class is not allowed in an "
                             "explicit spec|'bool' in 'operator[+][+]'",
                  .Cause = "Only old compilers took this form."}},
});

} // namespace
} // namespace cuda_migrate
