#include "matchers/project/BuildEdits.h"

#include "matchers/model/Failure.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Readers.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool isForLinkingToo(const Word &Given) {
  return !is_contained({"-c", "-dc", "-x", "--compile", "--device-c", "-o"}, Given.Text) &&
         !Given.Text.starts_with("-M") && !languageOf(Given.Text);
}

} // namespace

bool hasWord(const BuildCommand &Command, std::initializer_list<StringRef> Sought) {
  return any_of(Command.Words, [&](const Word &Next) { return is_contained(Sought, Next.Text); });
}

bool makesNoObject(const BuildCommand &Command) {
  return hasWord(Command, {"-M", "-MM", "-E", "-S", "-ptx", "--ptx", "-cubin", "--cubin", "-fatbin",
                           "--fatbin", "-fc1"});
}

bool links(const BuildCommand &Command) {
  return Command.What == BuildCommand::Recipe && !makesNoObject(Command) &&
         !hasWord(Command, {"-c", "--compile", "-dc", "--device-c"}) &&
         (runsCompiler(Command) || hasWord(Command, {"-o"}) || archives(Command));
}

bool archives(const BuildCommand &Command) {
  return Command.What == BuildCommand::Recipe && sys::path::filename(Command.Words[0].Text) == "ar";
}

bool isInput(const BuildCommand &Command, const Word &Given) {
  return &Given != Command.Words.data() && (&Given - 1)->Text != "-o";
}

Commands compilersOf(const Program &P, const std::string &Unit) {
  Commands Found;
  StringRef Name = sys::path::filename(Unit);
  for (const BuildCommand &Command : P.Builds.Commands)
    if (any_of(Command.Words,
               [&](const Word &Next) { return StringRef(Next.Text).ends_with(Name); }) &&
        (runsNvcc(Command) || Command.What == BuildCommand::CMakeTarget) &&
        !makesNoObject(Command) && is_contained(compiledBy(P, Command), Unit))
      Found.push_back(&Command);
  return Found;
}

bool isBuiltAsCuda(const Program &P, const std::string &Source) {
  return any_of(compilersOf(P, Source), [](const BuildCommand *Command) {
    return readCompilerFlags(wordsOf(*Command), Command->Dir).ForcedLanguage == Language::Cuda;
  });
}

const BuildCommand *archiveBehind(const Program &P, StringRef Name) {
  std::string File =
      Name.consume_front("-l") ? "lib" + Name.str() + ".a" : sys::path::filename(Name).str();
  if (File.ends_with(".a"))
    for (const BuildCommand &Command : make_filter_range(P.Builds.Commands, archives))
      if (any_of(Command.Words,
                 [&](const Word &Next) { return sys::path::filename(Next.Text) == File; }))
        return &Command;
  return nullptr;
}

std::set<std::string> linkedBy(const Program &P, const BuildCommand &Link) {
  std::set<std::string> Sources;
  for (const Word &Input : Link.Words)
    if (isObjectFile(Input.Text) && isInput(Link, Input))
      Sources.insert(sourceBehind(P, Link.Dir, Input.Text));
    else if (const BuildCommand *Archive = archives(Link) ? nullptr : archiveBehind(P, Input.Text))
      Sources.merge(linkedBy(P, *Archive));
  return Sources;
}

std::set<std::string> sharedLibraryOf(const Program &P, const BuildCommand &Link) {
  if (!hasWord(Link, {"-shared", "--shared", "SHARED", "MODULE"}) ||
      (Link.What == BuildCommand::Recipe && !links(Link)))
    return {};
  std::set<std::string> Members = linkedBy(P, Link);
  for (const std::string &Source : compiledBy(P, Link))
    Members.insert(Source);
  return Members;
}

std::string spell(const Program &P, const BuildCommand &Command, bool UseVariables,
                  function_ref<bool(const Word &)> Wanted,
                  function_ref<bool(const Word &)> Harmless) {
  SetVector<StringRef> Parts;
  std::vector<StringRef> Spelled;
  for (const Word &Next : Command.Words) {
    if (!Wanted(Next))
      continue;
    bool Whole = UseVariables && all_of(Command.Words, [&](const Word &Other) {
                   return Other.Where != Next.Where || Wanted(Other) || Harmless(Other);
                 });
    if (!Whole)
      Spelled.push_back(Next.Text);
    else if (StringRef Written = P.text(Next.Where);
             !Written.contains('$') || Parts.insert(Written))
      Spelled.push_back(Written);
  }
  return join(Spelled, " ");
}

std::string architectureFlags(const Program &P, const BuildCommand &Compile, bool UseVariables) {
  auto IsOption = [](StringRef Text) {
    return is_contained(
               {"arch", "code", "gencode", "gpu-architecture", "gpu-code", "generate-code"},
               Text.ltrim('-').split('=').first) &&
           Text.starts_with("-");
  };
  std::string Flags = spell(
      P, Compile, UseVariables,
      [&](const Word &Next) {
        const Word *Before = &Next == Compile.Words.data() ? &Next : &Next - 1;
        return (!UseVariables || Next.Where != Compile.Words[0].Where) &&
               (IsOption(Next.Text) ||
                (IsOption(Before->Text) && !StringRef(Before->Text).contains('=')));
      },
      isForLinkingToo);
  return Flags.empty() ? "" : " " + Flags;
}

std::vector<StringRef> flagVariables(const Program &P, const BuildCommand &Compile) {
  std::map<Span, bool> HoldsOnlyFlags;
  for (const Span &Unset : Compile.Unset)
    HoldsOnlyFlags[Unset] = true;
  for (auto [Before, Next] : zip(Compile.Words, drop_begin(Compile.Words))) {
    bool Starts = Next.Text.starts_with('-') && Next.Where != Before.Where &&
                  !Before.Text.starts_with("-X") && P.text(Next.Where).starts_with('$');
    HoldsOnlyFlags.try_emplace(Next.Where, Starts).first->second &= isForLinkingToo(Next);
  }
  std::vector<StringRef> Variables;
  for (const auto &[Where, Holds] : HoldsOnlyFlags)
    if (Holds)
      Variables.push_back(P.text(Where));
  return Variables;
}

std::string nvccFor(const Program &P, const BuildCommand &Compile, const BuildCommand &Link) {
  if (Compile.File != Link.File)
    return Compile.Words[0].Text + architectureFlags(P, Compile, /*UseVariables=*/false);
  std::string Text = P.text(Compile.Words[0].Where).ltrim('@').str() +
                     architectureFlags(P, Compile, /*UseVariables=*/true);
  for (StringRef Variable : flagVariables(P, Compile))
    if (!StringRef(Text).contains(Variable))
      Text += " " + Variable.str();
  return Text;
}

Edit lineBeside(const Program &P, const Span &Command, const std::string &Text, bool After) {
  const SourceFile &File = P.file(Command.File);
  std::string Indented = File.indentAt(Command.Begin).str() + Text;
  if (!After) {
    unsigned Start = File.lineStart(File.lineOf(Command.Begin));
    return {{Command.File, Start, Start}, Indented + File.lineEnding().str()};
  }
  unsigned End =
      File.text().take_front(File.lineStart(File.lineOf(Command.End) + 1)).rtrim("\r\n").size();
  return {{Command.File, End, End}, File.lineEnding().str() + Indented};
}

bool startsItsLine(const Program &P, const BuildCommand &Command) {
  Span Before{
      Command.Where.File,
      P.file(Command.Where.File).lineStart(P.file(Command.Where.File).lineOf(Command.Where.Begin)),
      Command.Words[0].Where.Begin};
  return P.text(Before).ltrim("@-+ \t").empty();
}

bool hasOption(const BuildCommand &Compile, StringRef Option) {
  // A value may follow its option as a word of its own.
  return StringRef(join(wordsOf(Compile), "=")).contains(Option);
}

Expected<Fix> addNvccOption(const Program &P, const std::set<std::string> &Units,
                            StringRef Option) {
  Fix Change;
  for (const std::string &Unit : Units) {
    Commands Found = compilersOf(P, Unit);
    if (Found.empty())
      return failure("no build file was found that compiles {0}; give nvcc {1}",
                     P.displayPath(Unit), Option);
    for (const BuildCommand *Compile : Found) {
      if (hasOption(*Compile, Option))
        continue;
      if (hasOption(*Compile, Option.split('=').first))
        return failure("{0} asks for the opposite of {1}", P.displayPlace(Compile->Where), Option);
      // An edit that had no effect must not be made again in each round.
      StringRef Written = Compile->Words[0].Text.starts_with("cuda_") ? P.file(Compile->File).text()
                                                                      : P.text(Compile->Where);
      if (Written.contains(Option))
        return failure("{0} does not reach nvcc at {1}; add it there", Option,
                       P.displayPlace(Compile->Where));
      if (Compile->What == BuildCommand::Recipe) {
        Change.Edits.insert({Compile->Words[0].Where.finish(), " " + Option.str()});
      } else if (Compile->Words[0].Text.starts_with("cuda_")) {
        // FindCUDA's variable holds for all the targets that follow.
        const BuildCommand &First = *find_if(P.Builds.Commands, [&](const BuildCommand &Target) {
          return Target.What == Compile->What && Target.File == Compile->File &&
                 Target.Words[0].Text.starts_with("cuda_") &&
                 (&Target == Compile || P.file(Target.File).indentAt(Target.Where.Begin).empty());
        });
        Change.Edits.insert(lineBeside(
            P, First.Where, formatv("list(APPEND CUDA_NVCC_FLAGS {0})", Option), /*After=*/false));
      } else {
        Change.Edits.insert(lineBeside(
            P, Compile->Where,
            formatv("target_compile_options({0} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:{1}>)",
                    P.text(Compile->Words[1].Where), Option),
            /*After=*/true));
      }
    }
  }
  return Change;
}

void makeRelocatable(const Program &P, const BuildCommand &Compile, Fix &Change) {
  if (isRelocatable(wordsOf(Compile)))
    return;
  if (Compile.What == BuildCommand::CMakeTarget) {
    for (const Word &Next : Compile.Words)
      if (Next.Text == "-rdc=false" && Next.Where.valid())
        return void(Change.Edits.insert({Next.Where, "ON"}));
    // FindCUDA reads a variable where CMake's own CUDA support reads a property.
    bool FindCuda = Compile.Words[0].Text.starts_with("cuda_");
    Change.Edits.insert(lineBeside(P, Compile.Where,
                                   FindCuda ? "set(CUDA_SEPARABLE_COMPILATION ON)"
                                            : "set_target_properties(" +
                                                  P.text(Compile.Words[1].Where).str() +
                                                  " PROPERTIES CUDA_SEPARABLE_COMPILATION ON)",
                                   !FindCuda));
    return;
  }
  for (const Word &Next : Compile.Words)
    if (P.text(Next.Where) == "-rdc=false")
      return void(Change.Edits.insert({Next.Where, "-rdc=true"}));
  auto Plain = find_if(Compile.Words, [&](const Word &Next) { return P.text(Next.Where) == "-c"; });
  Change.Edits.insert(Plain == Compile.Words.end()
                          ? Edit{Compile.Words[0].Where.finish(), " -rdc=true"}
                          : Edit{Plain->Where, "-dc"});
}

bool isCompiledSeparately(const Program &P, const std::string &Unit) {
  Commands Found = compilersOf(P, Unit);
  return any_of(P.Parses,
                [&](const Parse &Done) {
                  return Done.Command.File == Unit && Done.Command.Relocatable;
                }) ||
         (!Found.empty() && all_of(Found, [](const BuildCommand *Command) {
           return isRelocatable(wordsOf(*Command));
         }));
}

} // namespace cuda_migrate
