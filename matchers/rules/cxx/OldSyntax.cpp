#include "matchers/ast/Errors.h"
#include "matchers/rules/cxx/Rejection.h"

#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// A keyword before the name of a declaration.
Span specifier(const Unit &U, const DeclaratorDecl *Declared, StringRef Keyword) {
  Span Head = U.spelling({Declared->getBeginLoc(), Declared->getLocation()});
  if (!Head.valid())
    Head = U.expansion({Declared->getBeginLoc(), Declared->getLocation()});
  if (Head.valid())
    for (const RawToken &Token : U.file(Head.File).tokensIn(Head.Begin, Head.End))
      if (Token.Text == Keyword)
        return spanOf(U.file(Head.File), Token);
  return {};
}

void onAutoVariable(const Match &M, Rejections &Faults) {
  if (Span Word = specifier(M.U, M.get<VarDecl>(), "auto"); Word.valid())
    Faults.add(M, {{Word,
                    "auto is not a storage class since C++11",
                    {},
                    {removal(M.U.file(Word.File), Word)}},
                   {2011}});
}

void onFloatMember(const Match &M, Rejections &Faults) {
  if (Span Word = specifier(M.U, M.get<VarDecl>(), "const"); Word.valid())
    Faults.add(M, {{Word,
                    "a floating-point member that is initialised in the class must be constexpr",
                    {},
                    {{Word, "constexpr"}}},
                   {2011, {"-fpermissive"}},
                   /*NeedsCxx11=*/true});
}

void onSpecialization(const Match &M, Rejections &Faults) {
  const Unit &U = M.U;
  const auto *Declared = M.get<FunctionDecl>();
  const FunctionTemplateDecl *Primary = Declared->getPrimaryTemplate();
  Span Word = specifier(U, Declared, "static");
  if (Declared->getLexicalDeclContext()->isRecord() || !Word.valid() ||
      (Primary && !areSpecifiersUnderstood(U, Primary)))
    return;
  // The specialisation takes the template's linkage, and may be in several units.
  bool StaysLocal = (Primary && !Primary->isExternallyVisible()) || Declared->isInlineSpecified();
  Faults.add(M, {{Word,
                  "an explicit specialisation cannot be static",
                  {},
                  {StaysLocal ? removal(U.file(Word.File), Word) : Edit{Word, "inline"}}}});
}

void onIncrement(const Match &M, Rejections &Faults) {
  const Unit &U = M.U;
  const auto *Step = M.get<UnaryOperator>();
  Proposal Found{U.expansion(Step->getSourceRange()), "C++17 does not allow ++ on a bool"};
  Span Whole = editable(U, Step), Operand = editable(U, Step->getSubExpr());
  if (Whole.valid() && Operand.valid() && tokenAfter(U.file(Whole.File), Whole).is(tok::semi) &&
      isa_and_present<CompoundStmt, IfStmt, SwitchCase>(parentOf(U, Step)))
    Found.Edits = {{Whole, (U.text(Operand) + " = true").str()}};
  else
    Found.Reason = "it set the value to true; assign true instead";
  Faults.addForHost(M, {Found, {2017}});
}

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
    if (U.context().getLangOpts().CUDA && !Qualifier.empty() && Qualifier[0].Text == Error.Name)
      continue;
    Span Text =
        Qualifier.empty() ? Span() : Span{File.path(), Qualifier[0].Begin, Error.Where.Begin};
    reject(U, {{Text.valid() ? Text : Error.Where,
                "a member is qualified with its own class name inside the class",
                {},
                {{Text, ""}}},
               {0, {"-fpermissive"}}});
  }
}

/// Given what follows `name<`: the argument with a `>>` that is followed by a value, and that
/// leaves a `>` to close the list.
Tokens shiftedArgument(Tokens List, const llvm::StringSet<> &Templates) {
  size_t Start = 0;
  bool HasShift = false;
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
      HasShift = true;
    } else if (Token.is(tok::comma) || Token.is(tok::greater)) {
      if (HasShift || Token.is(tok::greater))
        return HasShift ? List.slice(Start, Index - Start) : Tokens();
      Start = Index + 1;
    } else if (llvm::is_contained({tok::semi, tok::r_paren, tok::l_brace, tok::equal},
                                  Token.Kind)) {
      return {};
    }
  }
  return {};
}

/// The parser makes nothing of these, so they are searched for on the lines with errors.
struct Shifts {
  Unit &U;
  llvm::StringSet<> Templates;

  void finish();
};

void Shifts::finish() {
  for (const ParseError &Error : U.index().Errors) {
    if (!U.index().Files.contains(Error.Where.File))
      continue;
    const SourceFile &File = U.file(Error.Where.File);
    unsigned Number = File.lineOf(Error.Where.Begin);
    Tokens Line = File.tokensIn(File.lineStart(Number), File.lineStart(Number + 1));
    if (!llvm::is_contained(llvm::map_range(Line, std::mem_fn(&RawToken::Kind)),
                            tok::greatergreater))
      continue;
    // Inside another list, `>>` may well close both.
    for (size_t Index = 0, Open = 0; Index + 1 < Line.size(); ++Index) {
      Open -= std::min(Open, Line[Index].Text.count('>'));
      if (!Line[Index + 1].is(tok::less) || Open++ > 0 || !Templates.contains(Line[Index].Text))
        continue;
      Tokens Argument = shiftedArgument(File.tokensIn(Line[Index + 1].end(), UINT_MAX), Templates);
      // The list around this one may be that of an unknown template, on an earlier line.
      if (!Argument.empty() &&
          (U.index().AbsentHeaders.empty() || isStatementUnderstood(U, spanOf(File, Argument))))
        reject(U, {{spanOf(File, Argument),
                    "since C++11, '>>' closes a template argument list",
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

void collectOldSyntax(Unit &U) {
  if (!U.context().getLangOpts().CPlusPlus)
    return;
  collectQualifiers(U);
  if (U.context().getLangOpts().CUDA)
    collectKernelQualifiers(U);
}

void matchOldSyntax(Finder &Find) {
  auto &Faults = Find.state<Rejections>();
  auto IsAuto = satisfies<VarDecl>(
      [](const VarDecl &Variable) { return Variable.getStorageClass() == SC_Auto; });
  auto HasValueInClass = satisfies<VarDecl>([](const VarDecl &Member) {
    return Member.isStaticDataMember() && !Member.isOutOfLine() && Member.hasInit() &&
           !Member.isInline() && Member.getType()->isFloatingType();
  });
  auto Flag = expr(hasType(hasCanonicalType(booleanType())), isUnderstoodExpr());
  Faults.on(Find, varDecl(IsAuto, hasType(isUnderstoodType())), onAutoVariable);
  Faults.on(Find, varDecl(HasValueInClass, hasType(isUnderstoodType())), onFloatMember);
  Faults.on(Find, functionDecl(isExplicitTemplateSpecialization()), onSpecialization);
  Faults.on(Find, unaryOperator(hasOperatorName("++"), hasUnaryOperand(Flag)), onIncrement);
  auto IsTemplate = satisfies<NamedDecl>([](const NamedDecl &Declared) {
    return isa<TemplateDecl>(Declared) && Declared.getIdentifier();
  });
  if (!Find.unit().index().Errors.empty())
    Find.on(namedDecl(IsTemplate), [&Lists = Find.state<Shifts>()](const Match &M) {
      Lists.Templates.insert(M.get<NamedDecl>()->getName());
    });
}

const RuleRegistration OldSyntaxRule({
    .Name = "old-syntax",
    .Summary = "the code uses syntax that only old compilers accepted, such as auto int",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Match = matchOldSyntax,
    .Collect = collectOldSyntax,
    .Plan = reportRejections,
    .Symptoms = {{.Pattern = "extra qualification|'constexpr' needed for in-class|specialization "
                             "cannot have a storage class|storage class is not allowed in an "
                             "explicit spec|'bool' in 'operator[+][+]'",
                  .Cause = "Only old compilers accepted this syntax."}},
});

} // namespace
} // namespace cuda_migrate
