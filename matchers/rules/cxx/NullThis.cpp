#include "matchers/model/Failure.h"
#include "matchers/project/Commands.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/rules/cxx/Rejection.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr StringRef KeepsTests = "-fno-delete-null-pointer-checks";

struct TestOfThis {
  Span Where;
};

/// A working program does not rely on an assertion.
bool isInAssertion(const Unit &U, SourceLocation Token) {
  for (; Token.isMacroID(); Token = U.sources().getImmediateExpansionRange(Token).getBegin())
    if (U.preprocessor().getImmediateMacroName(Token).contains_insensitive("assert"))
      return true;
  return false;
}

bool isInUnknownCall(const Unit &U, const Stmt *Node) {
  while (isa_and_present<Expr>(Node = parentOf(U, Node)))
    if (!calleeName(Node).empty() && cast<Expr>(Node)->containsErrors())
      return true;
  return false;
}

void onTest(const Match &M) {
  Unit &U = M.U;
  const auto *This = M.get<CXXThisExpr>("this");
  const FunctionDecl *Function = M.function();
  if (runsOnlyOnDevice(Function) || isInAssertion(U, This->getLocation()))
    return;
  // An unknown macro may be an assertion, or mark the function for the device.
  Span Where = U.expansion(This->getLocation());
  if (Where.valid() && !isInGuessedBranch(U.index(), Where) && !isInUnknownCall(U, This) &&
      !(Function && U.context().getLangOpts().CUDA && !areSpecifiersUnderstood(U, Function)))
    U.record(TestOfThis{Where});
}

void matchNullThis(Finder &Find) {
  auto This = ignoringParenImpCasts(cxxThisExpr().bind("this"));
  auto Null = satisfies<Expr>([&Context = Find.unit().context()](const Expr &Value) {
    return Value.isNullPointerConstant(Context, Expr::NPC_ValueDependentIsNotNull) !=
           Expr::NPCK_NotNull;
  });
  Find.on(implicitCastExpr(hasCastKind(CK_PointerToBoolean), hasSourceExpression(This)), onTest);
  Find.on(binaryOperator(hasAnyOperatorName("==", "!="), hasOperands(This, Null)), onTest);
}

/// An option that cannot take the next word as its value.
bool isWholeOption(StringRef Word) {
  return Word.consume_front("-") && (Word.contains('=') || Word.find_first_of("fOW") == 0 ||
                                     llvm::is_contained({"g", "m32", "m64", "pthread"}, Word));
}

/// The assignments of a compiler that a word may take its value from.
Statements compilersBehind(BuildText &Text, StringRef Word, const Statement &Command) {
  Statements Settings = Text.sourcesOf(Word, Command);
  // A recipe or a script anywhere may run `make CXX=nvcc`.
  for (StringRef Variable : referencesIn(Word))
    for (const Statement *Next : Text.inFilesWith({Variable}))
      if (Next->What == Statement::Assignment && Next->Name == Variable && Next->Whole.empty())
        Settings.push_back(Next);
  llvm::erase_if(Settings, [](const Statement *Next) {
    return llvm::none_of(Next->Words, [](const WrittenWord &Value) {
      return !Value.Text.starts_with("-") && namesCompiler(Value.Text);
    });
  });
  return Settings;
}

/// Whether an option can follow the word that gives the compiler, however the build is set.
bool startsWithOneCompiler(BuildText &Text, const BuildCommand &Command) {
  const Statement *Written = Text.writtenAs(Command);
  if (!Written || !runsCompiler(Command) || !Command.Words[0].Where.valid() ||
      llvm::any_of(llvm::drop_begin(Command.Words), [&](const Word &Next) {
        return Next.Where == Command.Words[0].Where && !isWholeOption(Next.Text);
      }))
    return false;
  StringRef Compiler = Text.program().text(Command.Words[0].Where);
  if (Compiler.count('$') != referencesIn(Compiler).size())
    return false;
  bool IsNvcc = runsNvcc(Command);
  // Where nothing sets it, make's own `CXX` is g++.
  bool IsAlwaysSet = !IsNvcc || Compiler.contains_insensitive("nvcc");
  for (const Statement *Setting : compilersBehind(Text, Compiler, *Written)) {
    if (isNvcc(Setting->Words[0].Text) != IsNvcc ||
        llvm::any_of(llvm::drop_begin(Setting->Words), [](const WrittenWord &Next) {
          return !isWholeOption(Next.Text) && variableIn(Next).empty();
        }))
      return false;
    IsAlwaysSet |= Setting->Guards.empty() && !Setting->Whole.empty();
  }
  return IsAlwaysSet;
}

std::string optionFor(bool IsNvcc) { return (IsNvcc ? "-Xcompiler=" : "") + KeepsTests.str(); }

/// Gives the option to each command that compiles the unit without it.
llvm::Error keepTestsIn(BuildText &Text, const std::string &Unit, Fix &Change) {
  const Program &P = Text.program();
  auto Refuse = [&](bool IsNvcc) {
    return failure("compile {0} with {1}", P.displayPath(Unit),
                   optionFor(IsNvcc || StringRef(Unit).ends_with(".cu")));
  };
  bool IsAdded = false;
  for (const BuildCommand &Command : P.Builds.Commands) {
    if (Command.What == BuildCommand::Listed || !llvm::is_contained(compiledBy(P, Command), Unit) ||
        llvm::any_of(Command.Words,
                     [](const Word &Next) { return StringRef(Next.Text).contains(KeepsTests); }))
      continue;
    if (Command.What != BuildCommand::Recipe || Command.IsBuiltIn ||
        !startsWithOneCompiler(Text, Command) || P.text(Command.Where).contains(KeepsTests))
      return Refuse(runsNvcc(Command));
    Change.Edits.insert({Command.Words[0].Where.finish(), " " + optionFor(runsNvcc(Command))});
    IsAdded = true;
  }
  return IsAdded ? llvm::Error::success() : Refuse(false);
}

llvm::Expected<Fix> keepTests(BuildText &Text, const std::set<std::string> &Units) {
  Fix Change;
  for (const std::string &Unit : Units)
    if (llvm::Error Failed = keepTestsIn(Text, Unit, Change))
      return Failed;
  return Change;
}

void planNullThis(Planner &Plan) {
  const Program &P = Plan.program();
  std::optional<Dialects> Builds;
  std::map<Span, std::set<std::string>> UnitsByTest;
  for (const Parse &Done : P.Parses)
    for (const TestOfThis &Test : Done.Index->Facts.all<TestOfThis>()) {
      if (!Builds)
        Builds.emplace(P);
      if (isAsBuilt(Done.Command) && Plan.isOurs(Test.Where) &&
          llvm::any_of(Builds->of(Done.Command), [](const Dialect &Used) {
            return !Used.Options.contains(KeepsTests.str());
          }))
        UnitsByTest[Test.Where].insert(Done.Command.File);
    }
  BuildText Text(P);
  Text.assumeComputedIncludes();
  for (const auto &[Where, Units] : UnitsByTest) {
    Plan.needReaders(Where.File);
    Plan.report(Where, "compilers now assume that 'this' is never null, and remove this test",
                keepTests(Text, Units));
  }
}

const RuleRegistration NullThisRule({
    .Name = "null-this",
    .Summary = "a member function tests whether 'this' is null",
    .Harm = Severity::WrongResult,
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .FaultCompiles = true,
    .Match = matchNullThis,
    .Plan = planNullThis,
});

} // namespace
} // namespace cuda_migrate
