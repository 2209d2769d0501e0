#include "matchers/rules/build/Architectures.h"

#include "matchers/model/Failure.h"
#include "matchers/project/Commands.h"
#include "matchers/project/Guards.h"
#include "matchers/project/Switches.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// All that were dropped are listed, so that no other number is taken for one.
constexpr unsigned Dropped[] = {10, 11, 12, 13, 20, 21, 30, 32, 35,
                                37, 50, 52, 53, 60, 61, 62, 70, 72};

/// The one that the text starts with.
std::optional<Architecture> takeArchitecture(StringRef Text) {
  Architecture Named;
  for (StringRef Prefix : {"sm_", "compute_", "lto_"})
    if (Text.starts_with(Prefix))
      Named.Prefix = Text.take_front(Prefix.size());
  StringRef Rest = Text.drop_front(Named.Prefix.size());
  Named.Digits = Rest.take_while(
      [&](char Next) { return isDigit(Next) || (Next == '.' && Named.Prefix.empty()); });
  if (!to_integer(join(split(Named.Digits, '.'), ""), Named.Number, 10) ||
      (Named.Number < 75 && !is_contained(Dropped, Named.Number)))
    return std::nullopt;
  Rest = Rest.drop_front(Named.Digits.size());
  if (Named.Number >= 90 && (Rest.starts_with("a") || Rest.starts_with("f")))
    Named.Variant = Rest.take_front();
  Rest = Rest.drop_front(Named.Variant.size());
  for (StringRef Suffix : {"-real", "-virtual", "+PTX"})
    Rest.consume_front(Suffix);
  Named.Text = Text.drop_back(Rest.size());
  return Named;
}

bool loadsModules(const Program &P) {
  return any_of(std::array{"cuModuleLoad", "cuModuleLoadData", "cuModuleLoadDataEx",
                           "cuLibraryLoadFromFile", "cuLibraryLoadData", "cudaLibraryLoadFromFile",
                           "cudaLibraryLoadData"},
                [&](StringRef Name) { return !P.spellingsOf(Name).empty(); });
}

} // namespace

Release firstToolkitWith(unsigned Number) {
  constexpr std::pair<unsigned, Release> Since[] = {
      {121, 12090}, {120, 12080}, {110, 13000}, {103, 12090}, {100, 12080}, {89, 11080},
      {88, 13000},  {87, 11040},  {86, 11010},  {80, 11000},  {72, 10000},  {70, 9000},
      {60, 8000},   {52, 7000},   {37, 6050},   {35, 5000},   {30, 4020},   {20, 3000}};
  for (auto [First, Toolkit] : Since)
    if (Number >= First)
      return Number == 50 ? 6000 : Toolkit;
  return 0;
}

std::vector<Architecture> architecturesIn(StringRef Text) {
  auto InName = [](char Next) { return isAlnum(Next) || StringRef("_./-").contains(Next); };
  std::vector<Architecture> Found;
  for (size_t At = 0; At < Text.size(); ++At)
    if ((Text[At] == 's' || Text[At] == 'c' || Text[At] == 'l') && !(At && InName(Text[At - 1])))
      if (std::optional<Architecture> Named = takeArchitecture(Text.drop_front(At));
          Named && !Named->Prefix.empty() &&
          none_of(Text.substr(At + Named->Text.size(), 1), InName))
        Found.push_back(*Named);
  return Found;
}

std::optional<Architecture> asArchitecture(StringRef Word) {
  std::optional<Architecture> Named = takeArchitecture(Word);
  return Named && Named->Text == Word ? Named : std::nullopt;
}

bool namesArchitecture(StringRef Name) {
  return any_of(std::array{"arch", "sm", "gpu", "compute", "cap", "code", "cuda", "nvcc"},
                [&](StringRef Part) { return Name.contains_insensitive(Part); });
}

std::string targetArchitecture(const RuleOptions &Options) {
  return Options.Architectures.empty() ? utostr(oldestArchitecture(Options.Versions.Target) / 10)
                                       : Options.Architectures.front();
}

std::vector<std::string> furtherGencodes(const RuleOptions &Options) {
  std::vector<std::string> Added;
  if (Options.Architectures.size() < 2)
    return Added;
  for (const std::string &Next : drop_begin(Options.Architectures))
    Added.push_back(formatv("-gencode=arch=compute_{0},code=sm_{0}", Next));
  Added.push_back(formatv("-gencode=arch=compute_{0},code=compute_{0}",
                          architectureNumber(Options.Architectures.back())));
  return Added;
}

std::vector<WrittenOption> optionsIn(const Statement &In, ArrayRef<StringRef> Names) {
  std::vector<WrittenOption> Found;
  for (size_t Index = 0; Index < In.Words.size(); ++Index)
    if (std::optional<WrittenOption> Option = optionAt(In, Index, Names))
      Found.push_back(*Option);
  return Found;
}

Retargeting::Retargeting(Planner &Planning)
    : Plan(Planning), Text(Plan, Effect::Architectures),
      Targets(Plan.options().Architectures.empty() ? std::vector{targetArchitecture(Plan.options())}
                                                   : Plan.options().Architectures),
      New(Targets.front()), NewNumber(architectureNumber(New)),
      Oldest(oldestArchitecture(Plan.options().Versions.Target) / 10) {
  Text.includeSettings();
}

bool Retargeting::reachesSingleOutput(const Statement &In) {
  return reachesCubin(In) || Text.reaches(In, [](const Statement &Next) {
    return Next.Name == "cuda_compile_ptx" ||
           hasWord(Next, {"-ptx", "--ptx", "-optix-ir", "--optix-ir"});
  });
}

bool Retargeting::takesMore(const Statement &In, const WrittenOption &Option) {
  if (!takesMoreWords(In, Option))
    return false;
  if (In.What != Statement::Assignment || In.Words.size() > 1 || In.Appends)
    return true;
  // `nvcc "$ARCH"`
  if (In.Language == BuildFileKind::Shell)
    return none_of(Text.usesOf(In), [&](const Statement *User) {
      return User->What == Statement::Command && any_of(User->Words, [&](const WrittenWord &Word) {
               return Word.Outer != Word.Text && variableIn(Word) == In.Name;
             });
    });
  // A second word makes a list, whose `;` would end up in the command.
  return In.Language != BuildFileKind::CMake || holdsCMakeString(In, 0) ||
         !Text.reaches(In, [](const Statement &Next) {
           return !Next.Words.empty() &&
                  (holdsCMakeString(Next, 0) || hasWord(Next, {"COMPILE_FLAGS", "LINK_FLAGS"}));
         });
}

std::string Retargeting::besideItself(const Statement &In, const WrittenOption &Option,
                                      std::string Copy) {
  // CMake drops a word that its compile options have already, such as a second `-gencode`.
  auto DropsRepeats = [](const Statement &Next) {
    return Next.Keyword.ends_with("compile_options") ||
           hasWord(Next, {"COMPILE_OPTIONS", "INTERFACE_COMPILE_OPTIONS"});
  };
  if (In.Language != BuildFileKind::CMake || Option.First == Option.Last ||
      !Text.reaches(In, DropsRepeats))
    return Copy;
  StringRef Value = StringRef(Copy).drop_front(Option.Value.begin() - textOf(In, Option).begin());
  bool IsQuoted = In.Words[Option.Last].Outer != In.Words[Option.Last].Text;
  return (IsQuoted ? "\"" : "") + Option.Name.str() + "=" + Value.str();
}

std::string Retargeting::portablePtx() const {
  return formatv("-gencode=arch=compute_{0},code=compute_{0}", architectureNumber(Targets.back()));
}

Error Retargeting::addFurther(const Statement &In, const WrittenOption &Option, Fix &Change) {
  return addOptions(In, Option, furtherGencodes(Plan.options()), Change);
}

Error Retargeting::addOptions(const Statement &In, const WrittenOption &Option,
                              ArrayRef<std::string> Options, Fix &Change) {
  if (Options.empty() || reachesSingleOutput(In))
    return Error::success();
  if (!takesMore(In, Option))
    return failure("several architectures need more options; write sm_{0} here, and add {1}", New,
                   join(Options, " "));
  const WrittenWord &Last = In.Words[Option.Last];
  std::string Quote = Last.Outer == Last.Text ? "" : Last.Outer.take_back().str(), Added;
  for (const std::string &Next : Options)
    Added += separatorAfter(In, Option) + Quote + Next + Quote;
  insertAfter(In, Last.Outer, Added, Change);
  return Error::success();
}

Statements Retargeting::sourcesOfTerms(ArrayRef<StringRef> Terms, const Statement &Test) {
  return Text.sourcesOf("${" + join(Terms, "}${") + "}", Test);
}

bool Retargeting::reachesCubin(const Statement &In) {
  auto AsksForCubin = [](const Statement *Next) { return hasWord(*Next, {"-cubin", "--cubin"}); };
  return Text.reaches(In, [&](const Statement &Next) {
    return Next.Name == "cuda_compile_cubin" || AsksForCubin(&Next) ||
           (Next.What == Statement::Command && any_of(Text.withSources(Next), AsksForCubin));
  });
}

bool Retargeting::isAskedFor(const Statement &In) {
  auto Spells = [](const Statement *Next, unsigned Number) {
    return any_of(Next->Words, [&](const WrittenWord &Word) {
      std::optional<Architecture> Alone = asArchitecture(Word.Text);
      return (Alone && Alone->Number == Number) ||
             is_contained(map_range(architecturesIn(Word.Text), std::mem_fn(&Architecture::Number)),
                          Number);
    });
  };
  return any_of(In.Guards, [&](const BuildGuard &Condition) {
    std::vector<StringRef> Terms = termsOf(Condition);
    std::vector<Architecture> Compared;
    for (StringRef Term : Terms)
      if (std::optional<Architecture> Named = asArchitecture(Term))
        Compared.push_back(*Named);
    auto SpellsOne = [&](const Statement *Next) {
      return any_of(Compared,
                    [&](const Architecture &Named) { return Spells(Next, Named.Number); });
    };
    return asksForEquality(Condition) && SpellsOne(&In) &&
           all_of(Compared, [&](const Architecture &Named) { return isGone(Named); }) &&
           none_of(sourcesOfTerms(Terms, In),
                   [&](const Statement *Source) { return Source != &In && SpellsOne(Source); });
  });
}

void Retargeting::report(const Statement &In, const Architecture &Gone,
                         Expected<Fix> RemedyOrReason) {
  const VersionRange &Versions = Text.versions();
  std::string Newest = isRenamed(Gone) ? successorOf(Gone) : Targets.back();
  if (Release First = firstToolkitWith(architectureNumber(Newest));
      Versions.first() < First && RemedyOrReason)
    RemedyOrReason = failure(
        "sm_{0} needs {1} or later, so the build must choose based on the toolkit's version",
        Newest, nameOf(First));
  if (RemedyOrReason && Text.applies(In) && reachesCubin(In)) {
    Plan.note(In.File->path(),
              formatv("a cubin has no PTX, so one for sm_{0} runs on that GPU only; 'nvcc -fatbin' "
                      "makes a file that newer GPUs can load too",
                      successorOf(Gone)));
    if (Plan.options().Architectures.size() != 1 && loadsModules(Plan.program()))
      RemedyOrReason->Assumption =
          formatv("the program runs on an sm_{0} GPU, since a cubin runs on no other; name your "
                  "GPU with --arch, or use -fatbin instead of -cubin",
                  successorOf(Gone));
  }
  Text.report(In, Gone.Text,
              formatv("CUDA {0} does not compile for {1}", Versions.Target,
                      Gone.Prefix.empty() ? "sm_" + utostr(Gone.Number) : Gone.Text.str()),
              std::move(RemedyOrReason));
}

} // namespace cuda_migrate
