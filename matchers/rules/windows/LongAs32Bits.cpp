#include "matchers/ast/Matching.h"
#include "matchers/ast/WordSize.h"
#include "matchers/plan/Planner.h"
#include "matchers/project/Readers.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// `*(T *)p`, `*((T *)p + N)` or `((T *)p)[N]`.
struct View {
  const Expr *Access = nullptr;
  const ExplicitCastExpr *Cast = nullptr;
  int64_t Index = 0;
  bool IsInTemplate = false;

  QualType element() const { return Cast->getType()->getPointeeType(); }
  QualType viewed() const { return bare(Cast->getSubExpr())->getType(); }
};

/// Under its own name: `size_t` and `uint64_t` say what width they mean.
bool isPlainLong(QualType Type) {
  const auto *Builtin = dyn_cast<BuiltinType>(Type.getTypePtr());
  return Builtin && llvm::is_contained({BuiltinType::Long, BuiltinType::ULong}, Builtin->getKind());
}

class LongFinder {
public:
  explicit LongFinder(Unit &Searched) : U(Searched) {}

  void finish() {
    for (const View &Long : LongViews)
      if (!holdsWord(Long))
        Words.erase(placeOf(Long));
    for (const View &Long : LongViews)
      if (overrunsVariable(Long))
        propose(Long,
                "this assumes that long is 32 bits, and goes past the end of a 4-byte variable",
                "the code was written for a platform where long is 32 bits");
      else if (Long.Index != 0 && isOfBytes(Long) && Words.contains(placeOf(Long)))
        propose(Long, "this assumes that long is 32 bits; the file uses an int at the same index",
                "both refer to the same word, from a time when long was 32 bits");
  }

  void add(const Match &M) {
    const auto *Offset = M.get<Expr>("offset");
    std::optional<int64_t> Index = Offset ? constantOf(U, Offset) : 0;
    View Found{M.get<Expr>(), M.get<ExplicitCastExpr>("cast"), Index.value_or(0)};
    if (Index && isPlainLong(Found.element())) {
      Found.IsInTemplate = llvm::any_of(M.enclosingDecls(), [](const Decl *Around) {
        const auto *Function = dyn_cast<FunctionDecl>(Around);
        return Function && (Function->isTemplateInstantiation() || Function->isTemplated());
      });
      LongViews.push_back(Found);
    } else if (Index && isWord(Found.element()) && isOfBytes(Found)) {
      Words.insert(placeOf(Found));
    }
  }

private:
  using FileAndIndex = std::pair<std::string, int64_t>;

  FileAndIndex placeOf(const View &Found) const {
    return {U.expansion(Found.Access->getSourceRange()).File, Found.Index};
  }

  bool isWord(QualType Type) const {
    return Type->isBuiltinType() && Type->isArithmeticType() &&
           U.context().getTypeSize(Type) == 32 && isUnderstood(U, Type);
  }

  static bool isOfBytes(const View &Found) {
    return Found.viewed()->getPointeeOrArrayElementType()->isCharType();
  }

  static const VarDecl *viewedVariable(const View &Long) {
    const Expr *Addressed = addressed(Long.Cast->getSubExpr());
    return Addressed ? variableOf(Addressed) : nullptr;
  }

  /// A field or an element may be the first of two that are read at once.
  bool overrunsVariable(const View &Long) const {
    const VarDecl *Variable = viewedVariable(Long);
    return Variable && isUnderstood(U, Variable) && Long.Index == 0 &&
           isWord(Variable->getType().getNonReferenceType());
  }

  /// Whether the value comes from a 32-bit variable, or goes to one.
  bool holdsWord(const View &Long) const {
    const Expr *Access = Long.Access;
    if (const auto *Store = dyn_cast_if_present<BinaryOperator>(userOf(U, Access));
        Store && Store->getOpcode() == BO_Assign && bare(Store->getLHS()) == Access)
      return variableOf(Store->getRHS()) && isWord(bare(Store->getRHS())->getType());
    const ValueDecl *Receiver = receiverOf(U, Access);
    return Receiver && isUnderstood(U, Receiver) && isWord(Receiver->getType());
  }

  bool hasConditionalType(const VarDecl *Variable) const {
    if (!Variable || !Variable->getTypeSourceInfo())
      return false;
    TypeLoc Written = Variable->getTypeSourceInfo()->getTypeLoc();
    if (auto Reference = Written.getAs<ReferenceTypeLoc>())
      Written = Reference.getPointeeLoc();
    return isConditionalType(U, Written.getType(), Written.getEndLoc());
  }

  /// Why an edit of the type would change more than this one use.
  StringRef obstacleTo(const View &Long, SourceRange Type) const {
    auto IsFromMacro = [&](SourceLocation Token) {
      return U.sources().getFileLoc(Token) != U.sources().getSpellingLoc(Token);
    };
    if (IsFromMacro(Type.getBegin()) || IsFromMacro(Type.getEnd()))
      return "this type comes from a macro; make it int where it stands for 32 bits";
    if (Long.IsInTemplate)
      return "other instantiations of the template may need all 64 bits";
    if (hasConditionalType(viewedVariable(Long)))
      return "the variable's type depends on an #if, and may be 64 bits in other builds";
    const Stmt *User = parentOf(U, Long.Access);
    while (isa_and_present<Expr>(User) && !isa<CallExpr, RecoveryExpr>(User))
      User = parentOf(U, User);
    const auto *Call = dyn_cast_if_present<CallExpr>(User);
    if ((Call && Call->getDirectCallee() && Call->getDirectCallee()->isVariadic()) ||
        (!calleeName(User).empty() && cast<Expr>(User)->containsErrors()))
      return "make it int, and change the format specifier that it is passed to";
    return "";
  }

  void propose(const View &Long, std::string Message, std::string Assumption) {
    SourceRange Written = Long.Cast->getTypeInfoAsWritten()->getTypeLoc().getSourceRange();
    std::string Reason = obstacleTo(Long, Written).str();
    Span Type = Reason.empty() ? U.spelling(Written) : U.expansion(Written);
    if (!Type.valid())
      return;
    Proposal Found{.Where = Type,
                   .Message = std::move(Message),
                   .Assumption = std::move(Assumption),
                   .Reason = Reason};
    const SourceFile &File = U.file(Type.File);
    Tokens Specifiers = File.tokensIn(Type.Begin, Type.End);
    const RawToken *Keyword =
        llvm::find_if(Specifiers, [](const RawToken &Token) { return Token.Text == "long"; });
    if (Keyword == Specifiers.end())
      Found.Reason = Reason.empty() ? "this type comes from a typedef; make it int" : Reason;
    else if (llvm::any_of(Specifiers, [](const RawToken &Next) { return Next.Text == "int"; }))
      Found.Edits = {
          {{Type.File, Keyword->Begin, tokenAfter(File, spanOf(File, *Keyword)).Begin}, ""}};
    else
      Found.Edits = {{spanOf(File, *Keyword), "int"}};
    U.propose(std::move(Found));
  }

  Unit &U;
  std::vector<View> LongViews;
  /// The indices at which each file views bytes as 32-bit words.
  std::set<FileAndIndex> Words;
};

void match(Finder &Find) {
  matchWordSizeUses(Find);
  auto Cast = ignoringParenImpCasts(
      explicitCastExpr(hasType(hasCanonicalType(pointerType())), unless(isInstantiationDependent()))
          .bind("cast"));
  auto Offset = expr().bind("offset");
  auto Sum = ignoringParens(binaryOperator(hasOperatorName("+"), hasLHS(Cast), hasRHS(Offset)));
  auto Add = [&Views = Find.state<LongFinder>()](const Match &M) { Views.add(M); };
  Find.on(arraySubscriptExpr(hasBase(Cast), hasIndex(Offset)), Add);
  Find.on(unaryOperator(hasOperatorName("*"), hasUnaryOperand(expr(anyOf(Cast, Sum)))), Add);
}

/// Whether Visual Studio is all that has built the project, so that `long` always had 32 bits.
bool isOnlyForWindows(const Program &P) {
  std::set<BuildFileKind> Kinds;
  for (const std::string &Path : llvm::make_first_range(P.OtherFiles))
    Kinds.insert(buildFileKind(Path));
  Kinds.erase(BuildFileKind::None);
  return Kinds == std::set{BuildFileKind::VisualStudio};
}

void planLongAs32Bits(Planner &Plan) {
  reportProposals(Plan);
  const Program &P = Plan.program();
  bool IsForWindows = isOnlyForWindows(P);
  std::set<std::string> Places;
  for (const Proposal &View : Plan.agreedProposals())
    Places.insert(P.displayPlace(View.Where));
  for (const WordSizeUse &Use : wordSizeUsesIn(P, P.Root))
    if (Use.IsLong && (Use.IsEvident || IsForWindows) && Plan.isOurs(Use.Where) &&
        Places.insert(P.displayPlace(Use.Where)).second)
      Plan.leave(Use.Where, "where 'long' is 64 bits, " + Use.Message,
                 "use int32_t or uint32_t where 32 bits are meant");
}

const RuleRegistration LongAs32BitsRule({
    .Name = "long-as-32-bits",
    .Summary = "code assumes that long is 32 bits",
    .Harm = Severity::WrongResult,
    .Needed = from<7000>,
    .ReadsHostUnits = true,
    .FaultCompiles = true,
    .Match = match,
    .Plan = planLongAs32Bits,
});

} // namespace
} // namespace cuda_migrate
