// CUB's operators took and returned one type. Their successors promote, compare with `<` alone and
// choose the other operand of a tie, which matters where the project calls them itself.

#include "matchers/ast/Matching.h"
#include "matchers/rules/libraries/Cccl.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// The unit has numbers that arithmetic promotes to `int`.
struct NarrowOperands {
  bool Exist = true;
};

bool holdsNarrowNumbers(const ASTContext &Context, QualType Type) {
  Type = Type.getNonReferenceType();
  const clang::Type *Element = Type->getPointeeOrArrayElementType();
  bool IsMany = Element != Type.getTypePtr();
  // A char pointer is text, and a single bool is a flag.
  return Element->isBuiltinType() && Context.isPromotableIntegerType(QualType(Element, 0)) &&
         !(IsMany ? Element->isSpecificBuiltinType(BuiltinType::Char_S) ||
                        Element->isSpecificBuiltinType(BuiltinType::Char_U)
                  : Element->isBooleanType());
}

/// Whether the text is a whole argument of a function that the project does not define.
bool isGivenToLibrary(const Planner &Plan, const Span &Text) {
  const SourceFile &File = Plan.program().file(Text.File);
  if (!llvm::is_contained({"(", ","}, tokenBefore(File, Text).Text) ||
      !llvm::is_contained({")", ","}, tokenAfter(File, Text).Text))
    return false;
  int Depth = 0;
  Tokens Before = File.tokensIn(0, Text.Begin);
  for (; Before.size() > 1 && Depth >= 0; Before = Before.drop_back())
    Depth += int(Before.back().is(tok::r_paren)) - int(Before.back().is(tok::l_paren));
  if (Depth >= 0 || !Before.back().isIdentifier())
    return false;
  StringRef Callee = Before.back().Text;
  bool IsQualified = Before.size() > 1 && llvm::is_contained({"::", "."}, Before.end()[-2].Text);
  return IsQualified && Plan.definitionsOf(Callee).empty();
}

/// A temporary or a variable that only goes to algorithms, whose order of operands was never fixed.
bool onlyServesLibraries(const Planner &Plan, const Span &Type) {
  const SourceFile &File = Plan.program().file(Type.File);
  Tokens Before = File.tokensIn(0, Type.Begin).take_back(3);
  Tokens After = File.tokensIn(Type.End, UINT_MAX).take_front(2);
  if (After.size() < 2)
    return false;
  const RawToken *Variable = After[0].isIdentifier() ? &After[0] : nullptr;
  if (!Variable && llvm::is_contained({")", "}"}, After[1].Text)) {
    Span Temporary{Type.File, Type.Begin, After[1].end()};
    if (Before.size() < 3 || !Before[2].is(tok::equal) || !Before[1].isIdentifier() ||
        !tokenAfter(File, Temporary).is(tok::semi))
      return isGivenToLibrary(Plan, Temporary);
    Variable = &Before[1];
  }
  return Variable && llvm::all_of(Plan.program().spellingsOf(Variable->Text), [&](const Span &Use) {
           const SourceFile &In = Plan.program().file(Use.File);
           RawToken Previous = tokenBefore(In, Use);
           bool IsDeclaration = Previous.isIdentifier() && Previous.Text != "return";
           return IsDeclaration || isGivenToLibrary(Plan, Use);
         });
}

bool definesGreater(const Program &P) {
  return llvm::any_of(P.spellingsOf("operator"), [&](const Span &Keyword) {
    return tokenAfter(P.file(Keyword.File), Keyword).is(tok::greater);
  });
}

} // namespace

void matchCubOperators(Finder &Find) {
  if (!Find.unit().mentionsAny({"cub"}) ||
      !Find.unit().mentionsAny({"Sum", "Difference", "Division"}))
    return;
  Find.on(declaratorDecl(anyOf(varDecl(), fieldDecl())), [](const Match &M) {
    QualType Type = M.get<ValueDecl>()->getType();
    if (isKnown(Type) && holdsNarrowNumbers(M.U.context(), Type))
      M.U.record(NarrowOperands());
  });
}

std::string assumedOfCubOperator(Planner &Plan, StringRef Name, const Span &Qualified) {
  const Program &P = Plan.program();
  if (Name == "cub::Max" && definesGreater(P))
    return "it is not used on a class whose > disagrees with its <, which cuda::maximum uses "
           "instead";
  bool IsArithmetic = llvm::is_contained({"cub::Sum", "cub::Difference", "cub::Division"}, Name);
  if ((!IsArithmetic && Name != "cub::Min") ||
      (Qualified.valid() && onlyServesLibraries(Plan, Qualified)))
    return "";
  if (!IsArithmetic)
    return "it is given no NaN and no equal keys, for which cuda::minimum returns its second "
           "operand";
  bool MayBeNarrow =
      Qualified.valid() && llvm::any_of(Plan.readersOf(Qualified.File), [&](ParseId Id) {
        return !P.index(Id).Facts.all<NarrowOperands>().empty();
      });
  return MayBeNarrow ? "no result is meant to wrap around in a type narrower than int, as it did "
                       "before CUDA 12"
                     : "";
}

} // namespace cuda_migrate
