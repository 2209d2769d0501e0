#include "matchers/model/Failure.h"
#include "matchers/project/Commands.h"
#include "matchers/project/Guards.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

using WordTest = function_ref<bool(StringRef)>;

bool isCudaLibrary(StringRef Word) {
  return is_contained({"-lcudart", "-lcudart_static", "-lcuda", "-lcublas", "-lcufft", "-lcurand",
                       "-lcusparse", "-lcusolver"},
                      Word);
}

bool isLibrary(StringRef Word) { return Word.starts_with("-l"); }

bool isInput(StringRef Word) {
  return !Word.starts_with("-") &&
         (isObjectFile(Word) || languageOf(Word) || is_contained({"$^", "$+", "$<", "$?"}, Word) ||
          Word.ends_with(".a") || Word.rtrim(")}").ends_with("=.o"));
}

bool namesObjects(StringRef Variable) {
  return any_of(std::array{"obj", "objs", "objects"},
                [&](StringRef Ending) { return Variable.ends_with_insensitive(Ending); });
}

/// Such an option of the linker holds for the words that follow it.
bool isPositional(StringRef Word) {
  return Word == "-Xlinker" || Word == "-x" ||
         any_of(std::array{"whole-archive", "-Bstatic", "-Bdynamic", "-group", "as-needed"},
                [&](StringRef Option) { return Word.starts_with("-") && Word.contains(Option); });
}

/// In `g++ $(LIBS) main.o`, the linker has dropped the libraries before it needs them.
class WrittenLink {
public:
  WrittenLink(BuildChecker &Builds, const Statement &Command) : Text(Builds), Link(Command) {}

  void check() {
    std::optional<size_t> Cuda;
    std::vector<size_t> Inputs;
    for (size_t Index = 1; Index < Link.Words.size() && !isRedirection(Link.Words[Index]); ++Index)
      if (gives(Index, isCudaLibrary))
        Cuda = Index;
      else if (isInputAt(Index))
        Inputs.push_back(Index);
    // A library behind one object may well be needed there.
    if (Cuda && !Inputs.empty() && Inputs.front() > *Cuda && !anyGives([](StringRef Word) {
          return Word.contains("no-as-needed") || Word.contains("start-group") || Word == "-c";
        }))
      Text.report(Link, Link.Words[*Cuda].Text,
                  "the CUDA libraries come before the object files, so the linker drops them",
                  moveBehind(Inputs.front(), Inputs.back()));
  }

private:
  bool gives(size_t Index, WordTest IsSought) {
    StringRef Written = Link.Words[Index].Text;
    return IsSought(Written) || any_of(Text.sourcesOf(Written, Link), [&](const Statement *Source) {
             return !isForOtherSystem(*Source) &&
                    any_of(Source->Words,
                           [&](const WrittenWord &Word) { return IsSought(Word.Text); });
           });
  }

  bool anyGives(WordTest IsSought) {
    return any_of(seq(Link.Words.size()), [&](size_t Index) { return gives(Index, IsSought); });
  }

  bool isInputAt(size_t Index) {
    const WrittenWord &Word = Link.Words[Index];
    return Link.Words[Index - 1].Text != "-o" && !Word.Text.starts_with("-") &&
           (gives(Index, isInput) || namesObjects(variableIn(Word)));
  }

  Expected<Fix> moveBehind(size_t FirstInput, size_t LastInput) {
    std::set<size_t> Early;
    std::string Moved;
    bool IsPlain = Link.Words[LastInput].isPlain() && !anyGives(isPositional);
    for (size_t Index = 1; Index < FirstInput; ++Index)
      if (const WrittenWord &Word = Link.Words[Index]; gives(Index, isLibrary)) {
        IsPlain &= Word.isPlain() && Word.Text != "-l" && (!Word.Quote || Word.Outer != Word.Text);
        Early.insert(Index);
        Moved += " " + Word.Outer.str();
      }
    if (!IsPlain ||
        (Link.Words[LastInput].Quote && Link.Words[LastInput].Outer == Link.Words[LastInput].Text))
      return failure("put the libraries after {0}", Link.Words[LastInput].Text);
    Fix Change;
    insertAfter(Link, Link.Words[LastInput].Outer, Moved, Change);
    if (Error Stuck = removeWords(Link, Early, Change))
      return Stuck;
    return Change;
  }

  BuildChecker &Text;
  const Statement &Link;
};

/// nvcc puts all libraries in a group, where their order does not count.
bool runsHostLinker(BuildChecker &Text, const Statement &Command) {
  std::vector<StringRef> Names = namesOfProgram(Text, Command);
  return hasWord(Command, {"-o"}) && !onlyCompiles(Command) && none_of(Names, isNvcc) &&
         none_of(Command.Words, [](const WrittenWord &Word) { return isNvcc(Word.Text); }) &&
         none_of(Names, [](StringRef Name) { return Name.contains_insensitive("libtool"); });
}

/// CMake puts these flags before the object files.
void checkLinkerFlags(BuildChecker &Text, const Statement &In) {
  auto IsDropped = [&](const WrittenWord &Word) {
    StringRef Name = Word.Text.drop_front(std::min<size_t>(2, Word.Text.size()));
    // The compiler links these by itself.
    return isLibrary(Word.Text) && !Name.empty() &&
           !is_contained({"c", "m", "dl", "rt", "pthread", "stdc++", "gomp"}, Name) &&
           none_of(Text.inFilesWith({Name}), [&](const Statement *Other) {
             return Other->Keyword.ends_with("link_libraries") &&
                    hasWord(*Other, {Name, Word.Text});
           });
  };
  auto First = find_if(In.Words, IsDropped);
  // Without quotes, a second word would make a list of the string.
  if (First == In.Words.end() || !First->Quote || isForOtherSystem(In) ||
      In.File->text().contains("as-needed") || mentions(In, "-static") ||
      !holdsCuda(Text.program(), Text.program().Root))
    return;
  const char *Message =
      "CMake puts these libraries before the object files, so the linker drops them";
  if (any_of(In.Words, [&](const WrittenWord &Word) {
        return IsDropped(Word) && (Word.Text.ends_with("_static") || Word.Text.ends_with(".a") ||
                                   is_contained({"-lcudadevrt", "-lculibos"}, Word.Text));
      }))
    return Text.report(In, First->Text, Message,
                       failure("one of them is static; name them in target_link_libraries"));
  Fix Change;
  insertAfter(In, First->Text.take_front(0), "-Wl,--no-as-needed ", Change);
  Text.report(In, First->Text, Message, Change);
}

void planLinkOrder(Planner &Plan) {
  BuildChecker Text(Plan);
  for (const Statement *Next : Text.inFilesWith({"CMAKE_EXE_LINKER_FLAGS"}))
    if (Next->What == Statement::Assignment && Next->Name == "CMAKE_EXE_LINKER_FLAGS" &&
        Next->Language == BuildFileKind::CMake)
      checkLinkerFlags(Text, *Next);
  if (!Text.inFilesWith({"-lcu"}).empty())
    for (const Statement *Next : Text.inFilesWith({"-o"}))
      if (isShellCommand(*Next) && !isForOtherSystem(*Next) && runsHostLinker(Text, *Next))
        WrittenLink(Text, *Next).check();
}

const RuleRegistration LinkOrderRule({
    .Name = "link-order",
    .Summary = "libraries are linked before the object files that need them",
    .Needed = from<7000>,
    .Plan = planLinkOrder,
    .Symptoms =
        {{.Pattern = "undefined reference to '(cudaMalloc|cudaMemcpy|__cudaRegisterFatBinary)'",
          .Cause =
              "The CUDA runtime is not linked, or comes before the object files that need it."},
         {.Pattern = "can not be used when making a PIE object",
          .Cause = "GCC now links position-independent programs, and this library was built before "
                   "that. Build it again, or link with -no-pie.",
          .Command = Symptom::Manual}},
});

} // namespace
} // namespace cuda_migrate
