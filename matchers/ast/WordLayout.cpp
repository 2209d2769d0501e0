#include "matchers/ast/WordLayout.h"

#include "matchers/ast/Matching.h"
#include "matchers/ast/WideTypes.h"

#include "clang/AST/FormatString.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// These move bytes to or from a place that outlives the program.
constexpr StringRef Transfers[] = {"fread", "fwrite", "read",   "write",    "pread",  "pwrite",
                                   "send",  "recv",   "sendto", "recvfrom", "gzread", "gzwrite"};
constexpr StringRef Copies[] = {"memcpy", "memmove", "memcmp", "cudaMemcpy", "cudaMemcpyAsync"};
constexpr StringRef Allocations[] = {"malloc",         "calloc",        "realloc",
                                     "memset",         "cudaMalloc",    "cudaMemset",
                                     "cudaMallocHost", "cudaHostAlloc", "cudaMemcpyToSymbol"};
constexpr StringRef Scans[] = {"scanf", "fscanf", "sscanf"};

/// The arguments that a format of scanf fills with an integer, and whether as a `long`.
struct ScannedIntegers : analyze_format_string::FormatStringHandler {
  bool HandleScanfSpecifier(const analyze_scanf::ScanfSpecifier &Field, const char *,
                            unsigned) override {
    if (Field.consumesDataArgument() && Field.getConversionSpecifier().isAnyIntArg())
      Lengths.emplace_back(Field.getArgIndex(), Field.getLengthModifier().getKind());
    return true;
  }

  std::vector<std::pair<unsigned, analyze_format_string::LengthModifier::Kind>> Lengths;
};

class LayoutChecker {
public:
  explicit LayoutChecker(Unit &Searched) : U(Searched) {}

  void checkView(const CastExpr *Cast) {
    QualType To = Cast->getType()->getPointeeType();
    if (!isKnown(To))
      return;
    const NameUse *Source = U.useAt(Cast->getSubExpr()->IgnoreParens());
    if (Source && Source->Call && llvm::is_contained(Allocations, Source->Identifier))
      checkSize(*Source, To);
    if (Source && Source->Identifier == "mmap" && wideningOf(U, To) >= Widening::Padding)
      reportOverlay(Cast, To);
    QualType Grown = grownOf(To, elementOf(Cast->getSubExpr()));
    if (Grown.isNull())
      return;
    // The check of the call tells what becomes of the bytes.
    const NameUse *Call = U.useAt(userOf(U, Cast));
    if (!Call || !(llvm::is_contained(Transfers, Call->Identifier) ||
                   llvm::is_contained(Copies, Call->Identifier) ||
                   llvm::is_contained(Allocations, Call->Identifier)))
      reportOverlay(Cast, Grown);
  }

  void checkUnion(const RecordDecl *Union) {
    for (const FieldDecl *Field : Union->fields())
      if (Widening Kind = wideningOf(U, Field->getType());
          Kind >= Widening::Size && llvm::any_of(Union->fields(), [&](const FieldDecl *Other) {
            return wideningOf(U, Other->getType()) == Widening::None;
          }))
        recordWordSize(U, Field->getLocation(), Kind,
                       "this '{0}' now overlaps other bytes of the union's other members",
                       Field->getType());
  }

  void finish() {
    U.code().Names.visitCallable(U, [&](ArrayRef<NameUse> Uses) {
      StringRef Name = Uses[0].Identifier;
      bool IsCopy = llvm::is_contained(Copies, Name);
      bool IsSized = IsCopy || llvm::is_contained(Allocations, Name);
      bool IsTransfer = llvm::is_contained(Transfers, Name);
      bool IsScan = llvm::is_contained(Scans, Name);
      for (const NameUse &Use : Uses) {
        if (!Use.Call)
          continue;
        if (IsSized)
          checkSize(Use, targetOf(Use));
        if (IsCopy)
          checkCopy(Use);
        if (IsScan)
          checkScan(Use);
        if (IsTransfer)
          checkTransfer(Use, Widening::Pointer);
        else if (mayTransfer(Use))
          checkTransfer(Use, Widening::Size);
      }
    });
  }

private:
  /// What a call of the runtime or of C's library fills or allocates.
  static QualType targetOf(const NameUse &Use) {
    QualType Element = Use.Arguments.empty() ? QualType() : elementOf(Use.Arguments[0]);
    bool GivesAddress =
        Use.Identifier.starts_with("cuda") && Use.Identifier.contains_insensitive("alloc");
    return GivesAddress && !Element.isNull() ? Element->getPointeeType() : Element;
  }

  /// Whether only one of two types that share some bytes has grown. Gives that one, or null.
  QualType grownOf(QualType One, QualType Other) const {
    if (One.isNull() || Other.isNull() || One->isVoidType())
      return {};
    if (wideningOf(U, One) < wideningOf(U, Other))
      std::swap(One, Other);
    // A pool of bytes may hold pointers, but no file does.
    bool Matters =
        wideningOf(U, One) >= Widening::Padding || (One->isPointerType() && isWord(U, Other));
    return Matters && wideningOf(U, Other) == Widening::None ? One : QualType();
  }

  void reportOverlay(const Expr *At, QualType Grown) {
    if (!Grown.isNull())
      recordWordSize(U, At->getExprLoc(), wideningOf(U, Grown),
                     "this reinterprets other data as '{0}', whose layout has changed", Grown);
  }

  void checkCopy(const NameUse &Use) {
    if (Use.Arguments.size() > 1)
      reportOverlay(Use.Call, grownOf(elementOf(Use.Arguments[0]), elementOf(Use.Arguments[1])));
  }

  /// A function of the project's own that takes bytes and their number, and may pass them on.
  bool mayTransfer(const NameUse &Use) const {
    const auto *Callee = dyn_cast_if_present<FunctionDecl>(Use.Target);
    auto IsBytes = [](const ParmVarDecl *Next) { return Next->getType()->isVoidPointerType(); };
    auto IsSize = [](const Expr *Given) { return isa<UnaryExprOrTypeTraitExpr>(bare(Given)); };
    if (!Callee || llvm::none_of(Use.Arguments, IsSize) ||
        llvm::none_of(Callee->parameters(), IsBytes) || !U.inProject(Callee->getLocation()))
      return false;
    return !Callee->hasBody() ||
           llvm::any_of(descendants(Callee->getBody()), [&](const Stmt *Node) {
             const NameUse *Inner = U.useAt(Node);
             return Inner && Inner->Call &&
                    (llvm::is_contained(Transfers, Inner->Identifier) ||
                     Inner->Identifier == "memcpy" ||
                     (Inner->Target && U.inProject(Inner->Target->getLocation())));
           });
  }

  void checkTransfer(const NameUse &Use, Widening Least) {
    for (const Expr *Given : Use.Arguments) {
      QualType Element = elementOf(Given), Taken = Given->getType()->getPointeeType();
      Widening Kind = wideningOf(U, Element);
      if (Kind >= Least && isKnown(Taken) && (Taken->isVoidType() || Taken->isCharType()))
        recordWordSize(U, Given->getExprLoc(), Kind,
                       "'{0}' is read or written as bytes, and its layout has changed", Element);
    }
  }

  /// `n * 4`, `n << 2` or `n * sizeof(int)`, for elements that have grown.
  void checkSize(const NameUse &Use, QualType Element) {
    Widening Kind = wideningOf(U, Element);
    bool CountsWords = false, CountsElements = false;
    for (const Expr *Given : Use.Arguments) {
      if (Kind == Widening::None || !Given->getType()->isIntegerType() ||
          Given->getType()->isEnumeralType())
        continue;
      const VarDecl *Named = variableOf(Given);
      for (const Stmt *Node : descendants(Named && Named->getInit() ? Named->getInit() : Given)) {
        const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(Node);
        const auto *Literal = dyn_cast<IntegerLiteral>(Node);
        const auto *Shift = dyn_cast<BinaryOperator>(Node);
        CountsWords |= Shift && Shift->getOpcode() == BO_Shl && constantOf(U, Shift->getRHS()) == 2;
        CountsElements |= Size && wideningOf(U, Size->getTypeOfArgument()) != Widening::None;
        CountsWords |=
            Size ? isWord(U, Size->getTypeOfArgument()) : Literal && Literal->getValue() == 4;
      }
    }
    if (CountsWords && !CountsElements)
      recordWordSize(U, Use.Call->getExprLoc(), Kind,
                     "this size assumes 4 bytes for a '{0}', which is now larger", Element);
  }

  void checkScan(const NameUse &Use) {
    size_t First = Use.Identifier == "scanf" ? 1 : 2;
    const auto *Format = Use.Arguments.size() > First
                             ? dyn_cast<clang::StringLiteral>(bare(Use.Arguments[First - 1]))
                             : nullptr;
    if (!Format || !Format->isOrdinary())
      return;
    using analyze_format_string::LengthModifier;
    ScannedIntegers Scanned;
    analyze_format_string::ParseScanfString(Scanned, Format->getString().begin(),
                                            Format->getString().end(), U.context().getLangOpts(),
                                            U.context().getTargetInfo());
    for (auto [Position, Length] : Scanned.Lengths) {
      const Expr *Given =
          First + Position < Use.Arguments.size() ? Use.Arguments[First + Position] : nullptr;
      QualType Element = Given ? elementOf(Given) : QualType();
      if (Length == LengthModifier::None && wideningOf(U, Element) >= Widening::Size)
        recordWordSize(U, Given->getExprLoc(), wideningOf(U, Element),
                       "the format specifier fills only half of this '{0}'", Element);
      if (Length == LengthModifier::AsLong && isWord(U, Element))
        recordWordSize(U, Given->getExprLoc(), Widening::Long,
                       "the format specifier stores 8 bytes in this '{0}'", Element);
    }
  }

  Unit &U;
};

} // namespace

void matchWordLayouts(Finder &Find) {
  auto &Layouts = Find.state<LayoutChecker>();
  Find.on(castExpr(hasCastKind(CK_BitCast)),
          [&Layouts](const Match &M) { Layouts.checkView(M.get<CastExpr>()); });
  Find.on(recordDecl(isUnion(), isDefinition()),
          [&Layouts](const Match &M) { Layouts.checkUnion(M.get<RecordDecl>()); });
}

} // namespace cuda_migrate
