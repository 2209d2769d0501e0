#include "matchers/ast/Indexer.h"
#include "matchers/plan/Planner.h"
#include "matchers/rules/device/DeviceUse.h"

using namespace clang;

namespace cuda_migrate {
namespace {

struct Unmarked {
  Span Name;
  std::string Message, Assumption;
  /// Where each declaration starts, with the marks that it lacks.
  std::map<Span, std::string> Marks;
};

/// The unit is not CUDA, and includes nothing that defines `__device__` away.
struct CannotReadMarks {
  /// A fact takes at least one byte.
  bool Holds = true;
};

bool lacksMark(const Unit &U, const FunctionDecl *Function) {
  return U.inProject(Function->getLocation()) && !hasInferredSpace(Function) &&
         !runsOnDevice(Function->getMostRecentDecl());
}

/// A library's kernel may call a functor, and any kernel a virtual function.
bool isRoot(const Unit &U, const FunctionDecl *Function) {
  if (!runsOnDevice(Function) || Function->isDependentContext())
    return false;
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  return runsOnlyOnDevice(Function) || (Method && Method->isVirtual()) ||
         (Function->getOverloadedOperator() == OO_Call && !hasInferredSpace(Function) &&
          U.mentionsAny({"thrust", "cub"}));
}

class HostFunctions {
public:
  explicit HostFunctions(Unit &Parsed) : U(Parsed) {}

  void run() {
    Functions Reached;
    for (const FunctionDecl *Function : U.code().Definitions)
      if (isRoot(U, Function))
        Reached.insert(Function);
    for (size_t Index = 0; Index < Reached.size(); ++Index)
      for (const FunctionDecl *Callee : needs(Reached[Index]).Callees) {
        if (Reached.contains(Callee) || !U.inProject(Callee->getLocation()))
          continue;
        if (lacksMark(U, Callee)) {
          if (!canBeMarked(Callee))
            continue;
          record(Callee);
        }
        Reached.insert(Callee);
      }
  }

private:
  const Needs &needs(const FunctionDecl *Function) {
    auto [Entry, IsNew] = Known.try_emplace(Function);
    if (IsNew)
      Entry->second = needsOf(U, Function);
    return Entry->second;
  }

  /// Whether the parse shows all of the function, and a mark means nothing else for it.
  bool isPlain(const FunctionDecl *Function) const {
    const FunctionDecl *Written = asWritten(Function);
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    // nvcc has an option for constexpr functions. Overriders would all need the same marks.
    if (!Function->hasBody() || Function->isConstexpr() || Function->isVariadic() ||
        Function->isMain() || (Method && Method->isVirtual()) ||
        !isUnderstood(U, U.expansion(Written->getSourceRange())))
      return false;
    // A header that was not found may declare it with its marks.
    if (!U.index().AbsentHeaders.empty() && (!Method || !areSpecifiersUnderstood(U, Written)))
      return false;
    return llvm::all_of(Written->redecls(), [&](const FunctionDecl *Declared) {
      return U.inProject(Declared->getLocation()) && Declared->getLocation().isFileID() &&
             !mayBeMarkedConditionally(Declared);
    });
  }

  /// By a macro, or by a line under an `#if`, that is empty as the parse had it.
  bool mayBeMarkedConditionally(const FunctionDecl *Declared) const {
    Span Start = U.expansion(Declared->getInnerLocStart());
    if (!Start.valid() || mayBeMarkedByMacro(U, Declared))
      return true;
    const SourceFile &File = U.file(Start.File);
    for (const RawToken &Token :
         llvm::reverse(File.tokensIn(0, U.expansion(Declared->getLocation()).Begin))) {
      if (llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace}, Token.Kind))
        break;
      if (Token.Text == "__device__" && !File.macroAround(Token.Begin))
        return true;
    }
    return false;
  }

  /// With all the unmarked functions that it calls.
  bool canBeMarked(const FunctionDecl *Function) {
    Functions All;
    All.insert(Function);
    for (size_t Index = 0; Index < All.size(); ++Index) {
      const FunctionDecl *Next = All[Index];
      if ((!hasInferredSpace(Next) && !isPlain(Next)) || needs(Next).Host)
        return false;
      for (const FunctionDecl *Callee : needs(Next).Callees)
        if (!U.inProject(Callee->getLocation())) {
          if (!isLibraryFunctionOnDevice(U, Callee))
            return false;
        } else if (!runsOnDevice(Callee->getMostRecentDecl())) {
          All.insert(Callee);
        }
    }
    return true;
  }

  /// A directive, or a macro such as `TRACE(x)` that an `#if` chooses.
  bool dependsOnBuild(const RawToken &Token) const {
    if (!Token.isIdentifier())
      return Token.is(tok::hash);
    Preprocessor &PP = U.preprocessor();
    const MacroInfo *Macro = PP.getMacroInfo(PP.getIdentifierInfo(Token.Text));
    Span Defined = Macro ? U.spelling(Macro->getDefinitionLoc()) : Span();
    return Defined.valid() && (Macro->isFunctionLike() || Macro->tokens_empty()) &&
           !U.file(Defined.File).conditionsAt(Defined.Begin).empty() &&
           std::ranges::count(U.file(Defined.File).macros(), Token.Text.str(),
                              &cuda_migrate::MacroDefinition::Name) > 1;
  }

  void record(const FunctionDecl *Function) {
    const FunctionDecl *Written = asWritten(Function);
    Unmarked Found{U.spelling(Written->getLocation()),
                   llvm::formatv("device code calls '{0}', which is not marked __device__, so nvcc "
                                 "drops the call or rejects it",
                                 Written->getQualifiedNameAsString())};
    for (const FunctionDecl *Declared : Written->redecls()) {
      const auto *Host = Declared->getAttr<CUDAHostAttr>();
      Found.Marks[U.expansion(Declared->getInnerLocStart()).start()] =
          Host && !Host->isInherited() && !Host->isImplicit() ? "__device__"
                                                              : "__host__ __device__";
    }
    Span Whole = U.expansion(Written->getSourceRange());
    if (Whole.valid() && llvm::any_of(U.file(Whole.File).tokensIn(Whole.Begin, Whole.End),
                                      [&](const RawToken &Token) { return dependsOnBuild(Token); }))
      Found.Assumption = "its code in other #if branches can run on the device too";
    U.record(Found);
  }

  Unit &U;
  std::map<const FunctionDecl *, Needs> Known;
};

void collectHostFunction(Unit &U) {
  if (U.context().getLangOpts().CUDA)
    HostFunctions(U).run();
  else if (!U.preprocessor().isMacroDefined("__device__"))
    U.record(CannotReadMarks{});
}

/// Before: Cell() {}    After: __host__ __device__ Cell() {}
Proposal mark(Planner &Plan, const Unmarked &Function) {
  const Program &P = Plan.program();
  Proposal Found{
      .Where = Function.Name, .Message = Function.Message, .Assumption = Function.Assumption};
  for (const auto &[Start, Marks] : Function.Marks) {
    const SourceFile &File = P.file(Start.File);
    Plan.needReaders(Start.File);
    StringRef Indent = File.indentAt(Start.Begin);
    unsigned Line = File.lineStart(File.lineOf(Start.Begin));
    std::string Guarded =
        llvm::formatv("#ifdef __CUDACC__{0}{1}{2}{0}#endif{0}", File.lineEnding(), Indent, Marks);
    if (llvm::none_of(Plan.readersOf(Start.File), [&](ParseId Id) {
          return !P.index(Id).Facts.all<CannotReadMarks>().empty() && P.index(Id).covers(Start);
        }))
      Found.Edits.insert({Start, Marks + " "});
    else if (Line + Indent.size() == Start.Begin)
      Found.Edits.insert({{Start.File, Line, Line}, Guarded});
    else
      Found.Reason = "it is also compiled without the CUDA headers; mark it __host__ __device__ "
                     "under #ifdef __CUDACC__";
  }
  return Found;
}

/// NVRTC can be told to take unmarked functions for device functions.
void planHostFunction(Planner &Plan) {
  const Program &P = Plan.program();
  std::map<Span, std::vector<Proposal>> Readings;
  for (const Parse &Done : P.Parses)
    for (const Unmarked &Function : Done.Index->Facts.all<Unmarked>())
      if (!Done.Command.ForNvrtc && !forcesConstant(Done.Command.Assumed) &&
          P.has(Function.Name.File) &&
          llvm::all_of(llvm::make_first_range(Function.Marks),
                       [&](const Span &Start) { return P.has(Start.File); }))
        Readings[Function.Name].push_back(mark(Plan, Function));
  for (std::vector<Proposal> &All : llvm::make_second_range(Readings)) {
    // Each unit may see other declarations of it.
    Proposal Found = All[0];
    for (const Proposal &Other : All) {
      Found.Edits.insert(Other.Edits.begin(), Other.Edits.end());
      Found.Reason = std::max(Found.Reason, Other.Reason);
    }
    Plan.report(Found);
  }
}

const RuleRegistration HostFunctionRule({
    .Name = "host-function",
    .Summary = "device code calls a constructor or another function that lacks __device__",
    .Harm = Severity::WrongResult,
    .Needed = from<5000>,
    .Collect = collectHostFunction,
    .Plan = planHostFunction,
});

} // namespace
} // namespace cuda_migrate
