#include "matchers/rules/runtime/ThreadUses.h"

#include "matchers/ast/Indexer.h"
#include "matchers/ast/Syntax.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr StringRef Joins[] = {"pthread_join",           "thrd_join",         "WaitForSingleObject",
                               "WaitForMultipleObjects", "SDL_WaitThread",    "g_thread_join",
                               "cutEndThread",           "cutWaitForThreads", "join"};
constexpr StringRef Libraries[] = {"QThread",  "QThreadPool", "QtConcurrent",
                                   "wxThread", "tbb",         "thread_group"};
/// Everyday words, which count after `::` and as the name of a header.
constexpr StringRef Classes[] = {"thread", "jthread", "async", "future"};

/// Where OpenMP starts threads: at a pragma, or at the use of a macro that holds one.
std::vector<Span> parallelPragmas(const Program &P) {
  std::vector<Span> Found;
  for (const Span &Word : P.spellingsOf("omp"))
    if (tokenAfter(P.file(Word.File), Word).Text == "parallel")
      Found.push_back(Word);
  for (const Span &Operator : P.spellingsOf("_Pragma"))
    if (std::optional<WrittenCall> Call = callAt(P.file(Operator.File), Operator);
        Call && P.text(Call->whole()).contains("parallel"))
      Found.push_back(Operator);
  for (const Span &Pragma : std::vector(Found))
    if (const MacroDefinition *Macro = P.file(Pragma.File).macroAround(Pragma.Begin))
      llvm::append_range(Found, P.spellingsOf(Macro->Name));
  return Found;
}

bool spellsAny(const Program &P, ArrayRef<StringRef> Names) {
  return llvm::any_of(Names, [&](StringRef Name) { return !P.spellingsOf(Name).empty(); });
}

/// Whether the function runs only where a call names it.
bool isOnlyCalledByName(const FunctionDecl *Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  return Function->getIdentifier() && !(Method && Method->isVirtual());
}

/// Whether a node may run a function that it does not name.
bool callsIndirectly(const Unit &U, const Stmt *Node) {
  if (const auto *Made = dyn_cast<CXXConstructExpr>(Node);
      Made && !Made->getConstructor()->isTrivial())
    return true;
  if (const auto *Value = dyn_cast<Expr>(Node); Value && Value->isPRValue() &&
                                                isKnown(Value->getType()) &&
                                                Value->getType().isDestructedType())
    return true;
  const auto *Call = dyn_cast<CallExpr>(Node);
  if (!Call)
    return isa<CXXDeleteExpr, LambdaExpr, RecoveryExpr>(Node);
  const FunctionDecl *Callee = Call->getDirectCallee();
  return !Callee || (!isOnlyCalledByName(Callee) && !Callee->isTrivial()) ||
         (Callee->isTemplateInstantiation() && !U.inProject(Callee->getLocation()));
}

bool followsReset(const Unit &U, const NameUse &Use) {
  const auto *Block = dyn_cast_if_present<CompoundStmt>(Use.Call ? userOf(U, Use.Call) : nullptr);
  if (!Block || !Use.Name.isFileID())
    return false;
  for (auto [Before, Next] : llvm::zip(Block->body(), llvm::drop_begin(Block->body())))
    if (const auto *Call = dyn_cast<CallExpr>(Before); Call && Next == Use.Call) {
      Span Both = U.spelling({Call->getBeginLoc(), Use.Name});
      return calleeName(Call) == "cudaDeviceReset" && Call->getDirectCallee() &&
             Call->getBeginLoc().isFileID() && Both.valid() &&
             !U.inProject(Call->getDirectCallee()->getLocation()) &&
             llvm::none_of(U.file(Both.File).tokensIn(Both.Begin, Both.End),
                           [](const RawToken &Token) { return Token.is(tok::hash); });
    }
  return false;
}

using UsesByFunction = llvm::DenseMap<const FunctionDecl *, std::vector<const NameUse *>>;

/// The uses of these names, and the calls of the unit's functions that lead to one.
UsesByFunction usesLeadingTo(const Unit &U, ArrayRef<StringRef> Names) {
  std::vector<const NameUse *> Pending;
  for (StringRef Name : Names)
    llvm::append_range(Pending, llvm::make_pointer_range(U.usesOf(Name)));
  UsesByFunction Found;
  while (!Pending.empty()) {
    const NameUse *Use = Pending.back();
    Pending.pop_back();
    std::vector<const NameUse *> &Beside = Found[Use->In];
    Beside.push_back(Use);
    if (Beside.size() == 1 && Use->In && Use->In->getIdentifier())
      for (const NameUse &Caller : U.usesOf(Use->In->getName()))
        if (Caller.Call && declaresSameEntity(Caller.Target, Use->In))
          Pending.push_back(&Caller);
  }
  return Found;
}

class UseRecorder {
public:
  explicit UseRecorder(Unit &Parsed) : U(Parsed), Pragmas(parallelPragmas(U.program())) {}

  void record(const NameUse &Use) {
    if (llvm::is_contained(ThreadStarters, Use.Identifier))
      recordStart(Use);
    std::vector<std::string> Used;
    for (const NamedDecl *Candidate : candidatesOf(Use))
      if (const FunctionDecl *Function = Candidate->getUnderlyingDecl()->getAsFunction();
          Function && U.inProject(Function->getLocation()))
        Used.push_back(linkId(U, Function));
    if (Use.Identifier == ThreadExit)
      Used.emplace_back(ThreadExit);
    if (Used.empty() || runsOnlyOnDevice(Use.In))
      return;
    ThreadUse Found{.Where = U.nameSpan(Use.Name), .Doubt = doubtAbout(Use)};
    if (Found.Doubt.empty()) {
      Found.Doubt = indirectDoubtAbout(Use);
      Found.IsIndirect = true;
    }
    if (Use.In) {
      Found.User = linkId(U, Use.In);
      Found.UserName = Use.In->getNameAsString();
    }
    for (const std::string &Id : Used) {
      Found.Used = Id;
      U.record(Found);
    }
  }

private:
  void recordStart(const NameUse &Use) {
    ThreadStart Found{.Where = U.nameSpan(Use.Name),
                      .IsInTemplate = Use.In && Use.In->isTemplated()};
    for (const Expr *Given : Use.Arguments) {
      const Expr *Target = addressed(Given) ? addressed(Given) : Given->IgnoreParenCasts();
      if (const auto *Named = dyn_cast<DeclRefExpr>(Target);
          Named && isa<FunctionDecl>(Named->getDecl()) && Found.Routine.empty())
        Found.Routine = linkId(U, Named->getDecl());
    }
    U.record(Found);
  }

  std::string doubtAbout(const NameUse &Use) const {
    if (!Use.Call && llvm::is_contained(ThreadStarters, takerOf(Use)))
      return "'" + Use.Identifier.str() + "' is started as a thread";
    if (!Use.In)
      return "";
    if (isInParallelRegion(Use))
      return "each thread of an OpenMP region reaches this call";
    return isBeforeJoin(Use) ? "threads are started before this, and joined after it" : "";
  }

  std::string indirectDoubtAbout(const NameUse &Use) const {
    // These call it on the main thread.
    if (!Use.Call && takerOf(Use) != "atexit" && !takerOf(Use).starts_with("glut"))
      return "any thread may call '" + Use.Identifier.str() + "' through its address";
    if (Use.In && !isOnlyCalledByName(Use.In))
      return "any thread may run the " + describe(Use.In) + " that leads here";
    return "";
  }

  static std::string describe(const FunctionDecl *Function) {
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(Function))
      return isa<CXXConstructorDecl>(Function) ? "constructor" : "destructor";
    return Function->getIdentifier() ? "virtual function" : "lambda or operator";
  }

  /// The function that is given the address.
  StringRef takerOf(const NameUse &Use) const {
    const Stmt *User = userOf(U, Use.Node);
    while (isa_and_present<UnaryOperator, ExplicitCastExpr>(User))
      User = userOf(U, User);
    return calleeName(User);
  }

  /// The parser ignores the pragma, whose region is the statement that follows it.
  bool isInParallelRegion(const NameUse &Use) const {
    if (Pragmas.empty() || !Use.In->getBody())
      return false;
    Span Body = U.expansion(Use.In->getBody()->getSourceRange());
    for (const Span &Pragma : Pragmas) {
      if (!Body.contains(Pragma))
        continue;
      for (const Stmt *Node : nodesOf(U, Use.In))
        if (Span Text = U.expansion(Node->getSourceRange()); Text.Begin > Pragma.Begin) {
          if (Text.contains(U.expansion(Use.Name)))
            return true;
          break;
        }
    }
    return false;
  }

  /// Whether the use's function joins a thread after it, which it does not start after it.
  bool isBeforeJoin(const NameUse &Use) const {
    auto CountLater = [&](const UsesByFunction &All, const NameUse *Until = nullptr) {
      return llvm::count_if(All.lookup(Use.In), [&](const NameUse *Other) {
        return comesBefore(U, Use.Name, Other->Name) &&
               !(Until && comesBefore(U, Until->Name, Other->Name));
      });
    };
    auto IsEarlier = [&](const NameUse *Other) { return comesBefore(U, Other->Name, Use.Name); };
    std::vector<const NameUse *> Joined = JoinsIn.lookup(Use.In);
    bool HasOpenStart =
        llvm::any_of(StartsIn.lookup(Use.In), IsEarlier) && llvm::none_of(Joined, IsEarlier);
    return llvm::any_of(Joined, [&](const NameUse *Join) {
      return comesBefore(U, Use.Name, Join->Name) && (HasOpenStart || !CountLater(StartsIn, Join));
    });
  }

  Unit &U;
  std::vector<Span> Pragmas;
  UsesByFunction StartsIn = usesLeadingTo(U, ThreadStarters), JoinsIn = usesLeadingTo(U, Joins);
};

} // namespace

/// By the tokens, so that every `#if` branch counts, and code whose headers were not found.
bool hasThreadLibrary(const Program &P) {
  if (spellsAny(P, Libraries))
    return true;
  for (StringRef Name : Classes)
    for (const Span &Word : P.spellingsOf(Name))
      if (const SourceFile &File = P.file(Word.File);
          tokenBefore(File, Word).is(tok::coloncolon) ||
          llvm::any_of(File.includes(),
                       [&](const Inclusion &Line) { return nameIn(File, Line).contains(Word); }))
        return true;
  return !parallelPragmas(P).empty();
}

bool startsThreads(const Program &P) { return spellsAny(P, ThreadStarters) || hasThreadLibrary(P); }

void collectThreadUses(Unit &U) {
  const Program &P = U.program();
  for (const NameUse &Use : U.usesOf(ThreadExit))
    U.record(ExitAfterReset{U.nameSpan(Use.Name), followsReset(U, Use)});
  // A macro may paste the name from either of its ends.
  if (!startsThreads(P) || (!U.mentionsAny(ThreadExit) && P.spellingsOf(ThreadExit).empty() &&
                            P.spellingsOf("ThreadExit").empty() && P.spellingsOf("Exit").empty()))
    return;
  UseRecorder Recorder(U);
  for (StringRef Name : U.code().Names.names())
    for (const NameUse &Use : U.usesOf(Name))
      Recorder.record(Use);
  for (const FunctionDecl *Function : U.code().Definitions)
    if (!Function->isTemplateInstantiation() &&
        isUnderstood(U, U.expansion(Function->getSourceRange())) &&
        llvm::none_of(nodesOf(U, Function),
                      [&](const Stmt *Node) { return callsIndirectly(U, Node); }))
      U.record(PlainFunction{linkId(U, Function)});
}

} // namespace cuda_migrate
