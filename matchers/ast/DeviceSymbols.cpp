#include "matchers/ast/DeviceSymbols.h"

#include "matchers/ast/Hiding.h"
#include "matchers/source/Edits.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/Mangle.h"
#include "clang/AST/QualTypeNames.h"
#include "llvm/Demangle/Demangle.h"

using namespace clang;

namespace cuda_migrate {
namespace {

PrintingPolicy sourcePolicy(const ASTContext &Context) {
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  return Policy;
}

std::string overloadCast(const FunctionDecl *Kernel) {
  if (Kernel->getDeclContext()->getRedeclContext()->lookup(Kernel->getDeclName()).isSingleResult())
    return "";
  const ASTContext &Context = Kernel->getASTContext();
  QualType Pointer = Context.getPointerType(Kernel->getType().getCanonicalType());
  return "(" + Pointer.getAsString(sourcePolicy(Context)) + ")";
}

/// The symbol whose address is all that `extern "C" const void *f()` returns.
const Decl *accessedSymbol(const FunctionDecl *Function) {
  const auto *Body = dyn_cast_if_present<CompoundStmt>(Function->getBody());
  if (!Body || Body->size() != 1 || !Function->isExternC() || Function->isInlined() ||
      !Function->param_empty() || !isConstVoidPointer(Function->getReturnType()) ||
      Function->hasAttr<CUDADeviceAttr>())
    return nullptr;
  const auto *Return = dyn_cast<ReturnStmt>(Body->body_front());
  if (!Return || !Return->getRetValue())
    return nullptr;
  const auto *Address = dyn_cast<UnaryOperator>(Return->getRetValue()->IgnoreParenCasts());
  if (!Address || Address->getOpcode() != UO_AddrOf)
    return nullptr;
  const auto *Use = dyn_cast<DeclRefExpr>(Address->getSubExpr());
  return Use ? Use->getDecl()->getCanonicalDecl() : nullptr;
}

class SymbolIndexer {
public:
  explicit SymbolIndexer(Unit &Indexed)
      : U(Indexed), Mangler(U.context().createMangleContext()), Hidden(U) {}

  std::vector<const NamedDecl *> run() {
    ArrayRef<Decl *> All = U.topLevel();
    for (size_t First = 0, Last = 0; First < All.size(); First = ++Last) {
      while (Last + 1 < All.size() && continuesRun(All[Last], All[Last + 1]))
        ++Last;
      for (const Decl *Declared : All.slice(First, Last - First + 1))
        visit(Declared, All[Last]);
    }
    for (auto [Declared, Symbol] : llvm::zip(Decls, U.index().Symbols))
      Symbol.Accessor = Accessors.lookup(Declared);
    return Decls;
  }

private:
  /// New code goes after a whole block of variables, not into the middle of it.
  bool continuesRun(const Decl *Previous, const Decl *Next) const {
    Span Before = U.expansion(Previous->getLocation()), After = U.expansion(Next->getLocation());
    if (!isa<VarDecl>(Next) || !Before.valid() || Before.File != After.File)
      return false;
    const SourceFile &File = U.file(Before.File);
    return File.conditionsAt(Before.Begin) == File.conditionsAt(After.Begin);
  }

  Place placeAfter(const Decl *Top) const {
    Place After = U.place(Top->getEndLoc());
    Span Last = U.expansion(Top->getEndLoc());
    if (!Last.valid())
      return {};
    const SourceFile &File = U.file(Last.File);
    Tokens Rest = File.tokensIn(Last.End, File.text().size());
    // Attributes, or what a parse error hid, can lie between a variable and its semicolon.
    if (isa<VarDecl>(Top) && Top->getEndLoc().isFileID())
      Rest = Rest.drop_until([](const RawToken &Next) { return Next.is(tok::semi); });
    if (!Rest.empty() && Rest[0].is(tok::semi))
      Last.End = Rest[0].end();
    After.back().Begin = After.back().End = File.lineAfter(Last.End);
    return After;
  }

  void visit(const Decl *Declared, const Decl *Top) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(Declared)) {
      for (const Decl *Member : cast<DeclContext>(Declared)->noload_decls())
        visit(Member, Top);
    } else if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Declared)) {
      for (const FunctionDecl *Instance : Template->specializations())
        visit(Instance, Top);
    } else if (isDeviceSymbol(Declared) || isTextureOrSurface(Declared)) {
      add(cast<ValueDecl>(Declared), Top);
    } else if (const auto *Function = dyn_cast<FunctionDecl>(Declared)) {
      if (const Decl *Symbol = accessedSymbol(Function))
        Accessors[Symbol] = Function->getNameAsString();
    }
  }

  void add(const ValueDecl *Declared, const Decl *Top) {
    const auto *First = cast<ValueDecl>(Declared->getCanonicalDecl());
    auto [Entry, IsNew] = Positions.try_emplace(First, Decls.size());
    if (IsNew) {
      Decls.push_back(First);
      U.index().Symbols.push_back(describe(First));
    }
    DeviceSymbol &Symbol = U.index().Symbols[Entry->second];
    const auto *Variable = dyn_cast<VarDecl>(Declared);
    bool Defines = Variable ? !Variable->hasExternalStorage() || Variable->hasInit()
                            : cast<FunctionDecl>(Declared)->isThisDeclarationADefinition();
    if (IsNew || (Defines && !Symbol.Defined)) {
      Symbol.Defined = Defines;
      Symbol.Where = U.expansion(Declared->getLocation());
      Symbol.After = placeAfter(Top);
    }
  }

  DeviceSymbol describe(const ValueDecl *Declared) {
    const auto *Kernel = dyn_cast<FunctionDecl>(Declared);
    std::string Mangled = mangledName(Declared);
    SymbolKind Kind = Kernel ? SymbolKind::Kernel : SymbolKind::Variable;
    if (isTextureOrSurface(Declared))
      Kind = SymbolKind::TextureOrSurface;
    return {.Kind = Kind,
            .Name = qualifiedName(Declared),
            .Identifier = Declared->getNameAsString(),
            .Mangled = Mangled,
            .Demangled = llvm::demangle(Mangled),
            .OverloadCast = Kernel ? overloadCast(Kernel) : "",
            .Declared = U.place(Declared->getLocation()),
            .Used = Declared->isReferenced(),
            // The rules about linking leave references to texture-reference.
            .IsExternal = Declared->isExternallyVisible() && Kind != SymbolKind::TextureOrSurface,
            .Contested = Hidden.atFileScope(Declared),
            .IsVolatile = U.context().getBaseElementType(Declared->getType()).isVolatileQualified(),
            .IsConstVoidPointer = Kind == SymbolKind::Variable && mayBeConstVoidPointer(Declared)};
  }

  bool mayBeConstVoidPointer(const ValueDecl *Variable) const {
    QualType Type = Variable->getType();
    if (!Variable->isInvalidDecl() && !isUnknownType(Type))
      return isConstVoidPointer(Type);
    Span Name = U.spelling(Variable->getLocation());
    return !Type->isArrayType() &&
           !(Name.valid() && tokenAfter(U.file(Name.File), Name).is(tok::l_square));
  }

  std::string mangledName(const ValueDecl *Declared) {
    if (Declared->isInvalidDecl() || !Mangler->shouldMangleDeclName(Declared))
      return qualifiedName(Declared);
    const auto *Kernel = dyn_cast<FunctionDecl>(Declared);
    std::string Mangled;
    llvm::raw_string_ostream Out(Mangled);
    Mangler->mangleName(Kernel ? GlobalDecl(Kernel, KernelReferenceKind::Kernel)
                               : GlobalDecl(cast<VarDecl>(Declared)),
                        Out);
    return Mangled;
  }

  Unit &U;
  std::unique_ptr<MangleContext> Mangler;
  Hiding Hidden;
  std::vector<const NamedDecl *> Decls;
  llvm::DenseMap<const Decl *, size_t> Positions;
  llvm::DenseMap<const Decl *, std::string> Accessors;
};

} // namespace

bool isDeviceSymbol(const Decl *Declared) {
  if (const auto *Variable = dyn_cast<VarDecl>(Declared)) {
    // Clang marks every constexpr variable as constant memory by itself.
    const auto *Constant = Variable->getAttr<CUDAConstantAttr>();
    return Variable->hasGlobalStorage() && !Variable->hasAttr<CUDASharedAttr>() &&
           (Variable->hasAttr<CUDADeviceAttr>() || (Constant && !Constant->isImplicit()));
  }
  return isa<FunctionDecl>(Declared) && Declared->hasAttr<CUDAGlobalAttr>();
}

bool isTextureOrSurface(const Decl *Declared) {
  const auto *Variable = dyn_cast<VarDecl>(Declared);
  if (!Variable || !Variable->isFileVarDecl() || Variable->isStaticDataMember())
    return false;
  const CXXRecordDecl *Class = Variable->getType()->getAsCXXRecordDecl();
  return Class && (Class->hasAttr<CUDADeviceBuiltinTextureTypeAttr>() ||
                   Class->hasAttr<CUDADeviceBuiltinSurfaceTypeAttr>());
}

std::string qualifiedName(const NamedDecl *Declared) {
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  Declared->getNameForDiagnostic(Out, sourcePolicy(Declared->getASTContext()), /*Qualified=*/true);
  return Name;
}

bool isConstVoidPointer(QualType Type) {
  return Type->isVoidPointerType() && Type->getPointeeType().isConstQualified() &&
         !Type->getPointeeType().isVolatileQualified();
}

bool isUnknownType(QualType Type) {
  if (Type.isNull() || Type->containsErrors())
    return true;
  if (const auto *Alias = Type->getAs<TypedefType>())
    return Alias->getDecl()->isInvalidDecl() || isUnknownType(Alias->desugar());
  if (const ArrayType *Array = Type->getAsArrayTypeUnsafe())
    return isUnknownType(Array->getElementType());
  return !Type->getPointeeType().isNull() && isUnknownType(Type->getPointeeType());
}

std::vector<const NamedDecl *> indexDeviceSymbols(Unit &U) { return SymbolIndexer(U).run(); }

} // namespace cuda_migrate
