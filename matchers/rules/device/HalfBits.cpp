#include "matchers/ast/MacroText.h"
#include "matchers/ast/Matching.h"
#include "matchers/plan/Spellings.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr Era HalfBitsVersions{9000, 7050};
/// The first toolkit whose __half_as_ushort and __ushort_as_half are for the host too.
constexpr Release BitsOnHost = 12020;
constexpr StringRef ToHalf = "__float2half_rn", ToFloat = "__half2float";
constexpr const char *MemberMessage = "a __half no longer has a member x with its bits";

bool isBesideBitwise(const Unit &U, const Expr *Call) {
  Span Where = writtenSpan(U, Call);
  return Where.valid() &&
         llvm::any_of(std::array{tokenBefore(U.file(Where.File), Where),
                                 tokenAfter(U.file(Where.File), Where)},
                      [](const RawToken &Token) {
                        return llvm::is_contained({"|", "|=", "&", "^", "<<", ">>"}, Token.Text);
                      });
}

/// Whether the half is converted to an integer, or given to an operator that takes no half.
bool isTakenAsBits(const Unit &U, const Expr *Call) {
  const Stmt *Node = parentOf(U, Call);
  while (
      isa_and_present<ImplicitCastExpr, MaterializeTemporaryExpr, ParenExpr, CXXBindTemporaryExpr>(
          Node))
    Node = parentOf(U, Node);
  const auto *Member = dyn_cast_if_present<MemberExpr>(Node);
  const auto *Conversion = Member ? dyn_cast<CXXConversionDecl>(Member->getMemberDecl()) : nullptr;
  return (Conversion && Conversion->getConversionType()->isIntegerType()) ||
         (isa_and_present<RecoveryExpr, BinaryOperator>(Node) && calleeName(Node).empty() &&
          !isKnown(cast<Expr>(Node)->getType()) && isBesideBitwise(U, Call));
}

bool isUndeclared(const NameUse &Use) { return candidatesOf(Use).empty(); }

/// Whether the parse shows what becomes of the result.
bool isUseUnderstood(const Unit &U, const NameUse &Use) {
  // A header that was not found may include cuda_fp16.h.
  if (isUndeclared(Use))
    return absentHeaderBefore(U, Use.Name).empty();
  return isStatementUnderstood(U, U.expansion(Use.Call->getSourceRange()), {ToHalf, ToFloat}) &&
         (!Use.In || isUnderstood(U, Use.In->getReturnType()));
}

void propose(const Match &M, StringRef Message, std::vector<ASTEdit> Edits) {
  if (isUndeclared(M.use()))
    Edits.push_back(transformer::addInclude("cuda_fp16.h", transformer::IncludeFormat::Angled));
  M.propose({.Message = Message.str(), .Versions = HalfBitsVersions}, Edits);
}

/// Before: bits = __float2half_rn(x)    After: bits = __half_as_ushort(__float2half_rn(x))
void onResult(const Match &M) {
  const NameUse &Use = M.use();
  if (calleeName(userOf(M.U, Use.Call)) == "__half_as_ushort")
    return;
  if (!isUseUnderstood(M.U, Use))
    noteUnchecked(M.U, Use.Name);
  else if (isa<UnresolvedLookupExpr>(Use.Node) ? isUndeclared(Use) : isTakenAsBits(M.U, Use.Call))
    propose(M, "__float2half_rn used to return the bits of a half, and now returns a __half",
            wrap(written("call"), "__half_as_ushort(", ")"));
  else if (Use.In && !Use.In->isDependentContext())
    M.U.dismiss(Use.Name);
}

/// Before: __half2float(bits)    After: __half2float(__ushort_as_half(bits))
void onArgument(const Match &M) {
  const Expr *Given = M.get<Expr>("bits")->IgnoreUnlessSpelledInSource();
  if (!isUnderstood(M.U, Given))
    noteUnchecked(M.U, M.use().Name);
  else if (isKnown(Given->getType()) && Given->getType()->isIntegerType())
    propose(M, "__half2float used to take the bits of a half, and now converts the integer's value",
            wrap(operand("bits"), "__ushort_as_half(", ")"));
  else if (isKnown(Given->getType()))
    M.U.dismiss(M.use().Name);
}

/// Whether more is wanted of the member than its value.
bool needsLvalue(const Unit &U, const Expr *Member) {
  const Stmt *User = userOf(U, Member);
  auto TakesReference = [](const NamedDecl *Candidate) {
    const FunctionDecl *Function = Candidate->getUnderlyingDecl()->getAsFunction();
    return Function && llvm::any_of(Function->parameters(), [](const ParmVarDecl *Parameter) {
             QualType Type = Parameter->getType();
             return Type->isReferenceType() && !Type->getPointeeType().isConstQualified();
           });
  };
  if (const NameUse *Callee = U.useAt(User); Callee && !isa<CXXOperatorCallExpr>(User))
    return llvm::any_of(candidatesOf(*Callee), TakesReference);
  if (const auto *Operator = dyn_cast_if_present<CXXOperatorCallExpr>(User))
    return Operator->getOperator() == OO_GreaterGreater
               ? bare(Operator->getArg(1)) == Member
               : (Operator->isAssignmentOp() || Operator->getOperator() == OO_PlusPlus ||
                  Operator->getOperator() == OO_MinusMinus ||
                  (Operator->getOperator() == OO_Amp && Operator->getNumArgs() == 1)) &&
                     bare(Operator->getArg(0)) == Member;
  const auto *Cast = dyn_cast_if_present<ExplicitCastExpr>(User);
  return isa_and_present<AsmStmt>(User) || (Cast && Cast->getTypeAsWritten()->isReferenceType()) ||
         mayWrite(U, Member);
}

/// The value that a whole statement `member = value;` assigns.
const Expr *assignedByStatement(const Unit &U, const Expr *Member, const Span &Object) {
  const auto *Store = dyn_cast_if_present<BinaryOperator>(parentOf(U, Member));
  if (!Store || Store->getOpcode() != BO_Assign || Store->getLHS() != Member)
    return nullptr;
  const SourceFile &File = U.file(Object.File);
  const Stmt *Around = userOf(U, Store);
  bool IsBody = isa_and_present<IfStmt, ForStmt, WhileStmt>(Around) &&
                llvm::is_contained({")", "else"}, tokenBefore(File, Object).Text);
  Span Whole = MacroText(U).written(Store->getSourceRange());
  return (IsBody || isa_and_present<CompoundStmt>(Around)) && Whole.contains(Object) &&
                 tokenAfter(File, Whole).is(tok::semi)
             ? Store->getRHS()
             : nullptr;
}

/// Before: a.x = b.x | 1;    After: a = __ushort_as_half(__half_as_ushort(b) | 1);
void editMember(const Unit &U, const NameUse &Use, QualType Half, Proposal &Found) {
  const SourceFile &File = U.file(Found.Where.File);
  Span Object = MacroText(U).written(Use.Object->getSourceRange());
  RawToken Access = tokenBefore(File, Found.Where);
  if (Object.File != File.path() || tokenAfter(File, Object).Begin != Access.Begin) {
    Found.Reason = "this code is built by a macro; use __half_as_ushort and __ushort_as_half";
    return;
  }
  auto Wrap = [&](const std::string &Function) {
    std::string Opening =
        (Function.empty() ? "" : Function + "(") + (Access.is(tok::arrow) ? "*" : "");
    if (!Opening.empty())
      Found.Edits.insert({Object.start(), Opening});
    Found.Edits.insert({{File.path(), Access.Begin, Found.Where.End}, Function.empty() ? "" : ")"});
  };
  const Expr *Assigned = assignedByStatement(U, Use.Node, Object);
  if (Half.isVolatileQualified() || (!Assigned && needsLvalue(U, Use.Node)))
    // The bits are the only member of a __half.
    return Wrap("reinterpret_cast<" +
                U.context()
                    .getQualifiedType(U.context().UnsignedShortTy, Half.getQualifiers())
                    .getAsString() +
                " &>");
  // These two now take and give the half itself.
  if (Assigned ? calleeName(bare(Assigned)) == ToHalf : calleeName(userOf(U, Use.Node)) == ToFloat)
    return Wrap("");
  if (!runsOnlyOnDevice(Use.In))
    Found.Versions.Successor = BitsOnHost;
  Wrap(Assigned ? "" : "__half_as_ushort");
  if (!Assigned)
    return;
  // Each takes in a token, so that another fix may insert text beside it.
  RawToken Equals = tokenAfter(File, Found.Where);
  Span Gap{File.path(), Equals.Begin, tokenAfter(File, spanOf(File, Equals)).Begin};
  Span Whole = MacroText(U).written(parentOf(U, Use.Node)->getSourceRange());
  Found.Edits.insert({Gap, U.text(Gap).str() + "__ushort_as_half("});
  Found.Edits.insert({spanOf(File, tokenAfter(File, Whole)), ");"});
}

/// An integer in braces gave the bits while a half was a plain struct, and now gives the value.
struct HalfInBraces {
  Span Bits;
};

void onBraces(const Match &M) {
  const auto *Made = M.get<CXXConstructExpr>();
  const Expr *Given = bare(Made->getArg(0));
  if (isNamed(Made->getType(), "__half") && !M.U.inProject(Made->getConstructor()->getLocation()) &&
      (Made->isListInitialization() || isa_and_present<InitListExpr>(userOf(M.U, Made))) &&
      isUnderstood(M.U, Given) && Given->getType()->isIntegerType() && constantOf(M.U, Given) != 0)
    if (Span Bits = writtenSpan(M.U, Given); Bits.valid())
      M.U.record(HalfInBraces{Bits});
}

/// Before: __half one = {0x3c00};    After: __half one = {__half_raw{0x3c00}};
void reportBraces(Planner &Plan) {
  // Only code that uses the member is known to be that old.
  if (llvm::none_of(Plan.agreedProposals(),
                    [](const Proposal &Found) { return Found.Message == MemberMessage; }))
    return;
  std::set<Span> All;
  for (const Parse &Done : Plan.program().Parses)
    for (const HalfInBraces &Found : Done.Index->Facts.all<HalfInBraces>())
      All.insert(Found.Bits);
  for (const Span &Bits : All)
    Plan.report(
        {Bits,
         "this integer used to be read as the bits of a half, and is now converted by value",
         {HalfBitsVersions.Ended, HalfBitsVersions.Ended},
         {{Bits.start(), "__half_raw{"}, {Bits.finish(), "}"}}});
}

void collectMembers(Unit &U) {
  if (llvm::none_of(U.index().Errors, [](const ParseError &Error) { return Error.Name == "x"; }))
    return;
  for (const NameUse &Use : U.usesOf("x")) {
    QualType Type = Use.Object ? Use.Object->getType() : QualType();
    if (!isKnown(Type))
      continue;
    if (Type->isPointerType() || Type->isArrayType())
      Type = Type->isPointerType() ? Type->getPointeeType() : U.context().getBaseElementType(Type);
    Proposal Found{
        U.spelling(Use.Name), MemberMessage, {HalfBitsVersions.Ended, HalfBitsVersions.Ended}};
    if (!Use.Target && Found.Where.valid() && isNamed(Type, "__half") &&
        !U.inProject(Type->getAsTagDecl() ? Type->getAsTagDecl()->getLocation() : Use.Name)) {
      editMember(U, Use, Type, Found);
      U.propose(Found);
    } else if (Use.Name.isMacroID()) {
      U.dismiss(Use.Name);
    }
  }
}

void matchHalfBits(Finder &Find) {
  Find.on(toolkitCall({ToHalf}).bind("call"), onResult);
  Find.on(stmt(toolkitCall({ToFloat}), writtenArgumentCountIs(1),
               hasWrittenArgument(0, expr().bind("bits"))),
          onArgument);
  Find.on(cxxConstructExpr(argumentCountIs(1)), onBraces);
}

void planHalfBits(Planner &Plan) {
  for (StringRef Name : {ToHalf, ToFloat})
    for (const Span &Use : Plan.ownSpellings(Name, Pass::Device))
      Plan.needParsedAsCuda(Use);
  // Code for halves is often only for the GPUs that have their arithmetic.
  std::set<std::string> WithHalves;
  for (StringRef Type : {"half", "__half"})
    for (const Span &Use : Plan.ownSpellings(Type, Pass::Device))
      WithHalves.insert(Use.File);
  for (const std::string &Path : WithHalves) {
    const SourceFile &File = Plan.program().file(Path);
    for (const Span &Member : File.spellingsOf("x"))
      if (isMember(File, Member) && Plan.isOurs(Member, Pass::Device) &&
          llvm::any_of(File.conditionsAt(Member.Begin),
                       [](StringRef Test) { return Test.contains("__CUDA_ARCH__"); }))
        Plan.needParsedAsCuda(Member);
  }
  reportProposals(Plan);
  reportBraces(Plan);
}

const RuleRegistration HalfBitsRule({
    .Name = "half-bits",
    .Summary = "the bits of a half are kept in an unsigned short, or taken from its member x",
    .Harm = Severity::WrongResult,
    .Needed = from<HalfBitsVersions.Ended>,
    .ReadsHostUnits = true,
    .Mentions = {ToHalf, ToFloat, "half", "__half"},
    .Match = matchHalfBits,
    .Collect = collectMembers,
    .Plan = planHalfBits,
    .Symptoms =
        {{.Pattern = "'(__float2half_rn|__half2float)' is undefined|from '(const )?__half' to "
                     "'(unsigned )?short'",
          .Cause = "These functions used to take and return the bits of a half, and now need "
                   "cuda_fp16.h and a __half."},
         {.Pattern =
              "'?__half'? has no member( named)? 'x'|__half::__x' .*(inaccessible|protected)",
          .Cause = "A half is no longer a plain struct around its bits. Use __half_as_ushort to "
                   "get them."}},
});

} // namespace
} // namespace cuda_migrate
