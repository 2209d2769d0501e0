#include "matchers/ast/Unit.h"
#include "matchers/project/BuildEdits.h"
#include "matchers/project/Commands.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef CommonCalls[] = {
    "cudaMalloc",    "cudaMallocHost",     "cudaMemcpy", "cudaEventCreate",
    "cudaSetDevice", "cudaGetDeviceCount", "cudaFree",   "cudaDeviceSynchronize"};

bool givesRuntime(BuildChecker &Text, const WrittenWord &Word, const Statement &In) {
  auto Names = [](const WrittenWord &Next) {
    return Next.Text.contains("CUDA_LIBRARIES") || Next.Text.contains_insensitive("cudart");
  };
  return Names(Word) || any_of(Text.sourcesOf(Word.Text, In), [&](const Statement *Source) {
           return any_of(Source->Words, Names);
         });
}

/// `cuda_add_library` links the runtime to its target, and `add_library` does not.
void checkLibrary(BuildChecker &Text, const Statement &Library) {
  StringRef Target = Library.Words[0].Text;
  bool IsNeeded = false, HasKeywords = false;
  for (const Statement *Next : Text.inFilesWith({"link_libraries", "LINK_LIBRARIES"})) {
    auto IsRuntime = [&](const WrittenWord &Word) { return givesRuntime(Text, Word, *Next); };
    if (Next->Words.empty() || !Next->Name.ends_with("link_libraries"))
      continue;
    if (Next->Name == "link_libraries" ||
        (Next->Words[0].Text.contains('$') && Next->File == Library.File &&
         none_of(drop_begin(Next->Words),
                 [&](const WrittenWord &Word) { return Word.Text == Target; })) ||
        Next->Words[0].Text == Target) {
      HasKeywords |= hasWord(*Next, {"PUBLIC", "PRIVATE", "INTERFACE"});
      // CMake refuses a target that is linked both with keywords and without.
      if (any_of(Next->Words, IsRuntime) || Next->Words[0].Text.contains('$'))
        return;
    } else if (auto Use = std::ranges::find(Next->Words, Target, &WrittenWord::Text);
               Use != Next->Words.end()) {
      IsNeeded |= std::none_of(Use, Next->Words.end(), IsRuntime);
    }
  }
  if (!IsNeeded)
    return;
  std::string Link = formatv("target_link_libraries({0} {1}${{CUDA_LIBRARIES})", Target,
                             HasKeywords ? "PUBLIC " : "");
  Text.report(Library, Target,
              formatv("the CUDA runtime is not linked after {0}, which needs it", Target),
              Fix{{lineBeside(Text.program(), Library.span(Library.Whole), Link, /*After=*/true)}});
}

void checkCompiledObjects(BuildChecker &Text, const Statement &Compile) {
  for (const Statement &Library : Text.beside(Compile))
    if (Library.Name == "add_library" && !hasWord(Library, {"OBJECT"}) &&
        any_of(Library.Words,
               [&](const WrittenWord &Word) { return variableIn(Word) == Compile.Words[0].Text; }))
      checkLibrary(Text, Library);
}

/// The unit calls the runtime, whatever macros a target sets.
struct RuntimeCall {
  Span Where;
};

void collect(Unit &U) {
  for (StringRef Name : CommonCalls)
    for (const NameUse &Use : U.usesOf(Name)) {
      Span Where = U.expansion(Use.Name), Spelled = U.spelling(Use.Name);
      if (Use.Call && Where.valid() && Spelled.valid() && languageOf(Where.File) &&
          !(Use.Target && U.inProject(Use.Target->getLocation())) &&
          U.file(Where.File).conditionsAt(Where.Begin).empty() &&
          U.file(Spelled.File).conditionsAt(Spelled.Begin).empty())
        return U.record(RuntimeCall{Where});
    }
}

bool callsRuntime(const Program &P, const std::set<std::string> &Sources) {
  return any_of(P.Parses, [&](const Parse &Done) {
    return Done.Command.Assumed.empty() && Sources.contains(Done.Command.File) &&
           !Done.Index->Facts.all<RuntimeCall>().empty();
  });
}

/// Whether the build files spell every word of the command, so that none can be the runtime.
bool isSpelledOut(BuildChecker &Text, const Statement &Command) {
  return all_of(Text.withSources(Command), [&](const Statement *In) {
    return all_of(In->Words, [&](const WrittenWord &Word) {
      return Word.Function != "shell" && !Word.Text.contains('`') &&
             all_of(referencesIn(Word.Text), [&](StringRef Name) {
               return Name == "CC" || Name == "CXX" || !Text.assignmentsTo(Name, *In).empty();
             });
    });
  });
}

std::string toolkitRootFor(const BuildChecker &Text, const Statement &Command) {
  for (const Statement &Next : Text.beside(Command))
    if (Next.What == Statement::Assignment && Next.Guards.empty() && Next.Words.size() == 1 &&
        namesToolkitRoot(Next.Name) && Next.Words[0].Text.starts_with("/"))
      return (Command.Language == BuildFileKind::Make ? "$(" + Next.Name + ")" : "$" + Next.Name);
  return "/usr/local/cuda";
}

/// These once needed the runtime's shared library, and now hold a copy of their own.
bool broughtRuntime(StringRef Word) {
  return is_contained(
             {"-lcufft", "-lcufftw", "-lcublas", "-lcurand", "-lcusparse", "-lcusolver", "-lcudnn"},
             Word) ||
         Word.starts_with("-lnpp");
}

/// Beside such a library the folder is known. nvcc, which links the runtime itself, must not get
/// it.
Fix addRuntime(BuildChecker &Text, const Statement &Command) {
  Fix Change;
  for (const Statement *In : Text.withSources(Command))
    for (const WrittenWord &Word : reverse(In->Words))
      if (broughtRuntime(Word.Text) && Word.isPlain() && In->Guards.empty() &&
          (In == &Command ||
           (Text.assignmentsTo(In->Name, Command).size() == 1 && !Text.reachesNvcc(*In)))) {
        appendWords(*In, Word, "-lcudart", Change);
        return Change;
      }
  insertAfter(Command, Command.Words.back().Outer,
              " -L" + toolkitRootFor(Text, Command) + "/lib64 -lcudart", Change);
  return Change;
}

/// Linkers once looked in the libraries of a library too, such as the project's own.
void checkCudaLink(Planner &Plan, BuildChecker &Text, const BuildCommand &Link) {
  const Program &P = Plan.program();
  auto AnyWord = [&](function_ref<bool(StringRef)> IsSought) {
    return any_of(Link.Words, [&](const Word &Next) { return IsSought(Next.Text); });
  };
  if (!links(Link) || !runsCompiler(Link) || runsNvcc(Link) || hasWord(Link, {"-shared", "-r"}) ||
      AnyWord([](StringRef Next) {
        return Next.contains("cudart") || Next.contains("ocelot") || Next.starts_with("@") ||
               is_contained({"-cuda", "-Mcuda", "-acc"}, Next);
      }) ||
      !AnyWord([](StringRef Next) {
        return broughtRuntime(Next) || Next.ends_with(".so") ||
               (Next.starts_with("-L") && !Next.starts_with("-L/"));
      }))
    return;
  std::set<std::string> Sources = linkedBy(P, Link);
  for (const std::string &Source : compiledBy(P, Link))
    Sources.insert(Source);
  // nvcc's objects register their kernels with the runtime.
  bool HasCudaObject = any_of(Sources, [&](const std::string &Source) {
    return languageOf(Source) == Language::Cuda && !compilersOf(P, Source).empty();
  });
  if (const Statement *Command = Text.writtenAs(Link);
      Command && none_of(Command->Words, isRedirection) && Command->Words.back().isPlain() &&
      !Command->Words.back().Quote && isSpelledOut(Text, *Command) &&
      (HasCudaObject || callsRuntime(P, Sources)))
    Text.report(*Command, Command->Words[0].Text,
                "the program calls the CUDA runtime, but does not link it directly",
                addRuntime(Text, *Command));
}

void planMissingCudaRuntime(Planner &Plan) {
  BuildChecker Text(Plan);
  for (const Statement *Next : Text.inFilesWith({"cuda_compile", "CUDA_COMPILE"}))
    if (Next->Name == "cuda_compile" && !Next->Words.empty())
      checkCompiledObjects(Text, *Next);
  for (const BuildCommand &Command : Plan.program().Builds.Commands)
    checkCudaLink(Plan, Text, Command);
}

const RuleRegistration MissingCudaRuntimeRule({
    .Name = "missing-cuda-runtime",
    .Summary = "a target needs the CUDA runtime, but relies on another target to link it",
    .Needed = from<7000>,
    .ReadsHostUnits = true,
    .Collect = collect,
    .Plan = planMissingCudaRuntime,
    .Symptoms =
        {{.Pattern = "libcudart[.a-z0-9]*: error adding symbols: DSO missing",
          .Cause = "The program calls the CUDA runtime, but only one of its libraries links it."}},
});

} // namespace
} // namespace cuda_migrate
