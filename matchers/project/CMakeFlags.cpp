#include "matchers/project/CMakeFlags.h"

#include "matchers/project/Shell.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Takes apart the generator expressions whose outcome is known, as in
/// `$<$<COMPILE_LANGUAGE:CUDA>:-a;-b>`, which arrives as two values.
std::vector<Word> withoutGenerators(ArrayRef<std::string> Values) {
  std::vector<Word> Words;
  std::optional<Word::Use> Open;
  for (StringRef Value : Values) {
    if (Value.consume_front("$<$<COMPILE_LANGUAGE:")) {
      auto [Languages, Inside] = Value.split(">:");
      if (!Languages.contains("CUDA"))
        Open = Word::HostOnly;
      else
        Open = Languages.contains(',') ? Word::Always : Word::CudaOnly;
      Value = Inside;
    } else if (Value.consume_front("$<BUILD_INTERFACE:")) {
      Open = Word::Always;
    }
    Word::Use For = Open.value_or(Word::Always);
    if (Open && Value.count('>') > Value.count('<') && Value.consume_back(">"))
      Open.reset();
    if (!Value.empty())
      Words.push_back({.Text = Value.str(), .For = For});
  }
  return Words;
}

void addWords(std::vector<Word> &Flags, StringRef List, Word::Use For) {
  for (StringRef Part : split(List, ';'))
    for (const std::string &Flag : shellWords(Part))
      Flags.push_back({.Text = Flag, .For = For});
}

/// For one item of `CUDA_ARCHITECTURES`.
std::string optionFor(StringRef Architecture) {
  if (is_contained({"native", "all", "all-major"}, Architecture))
    return "-arch=" + Architecture.str();
  if (Architecture.empty() || !isDigit(Architecture[0]))
    return "";
  auto [Number, Kind] = Architecture.split('-');
  std::string Ptx = "compute_" + Number.str(), Machine = "sm_" + Number.str();
  std::string Codes = Kind == "real" ? Machine : Ptx;
  if (Kind.empty())
    Codes += "," + Machine;
  return "--generate-code=arch=" + Ptx + ",code=[" + Codes + "]";
}

void addProperty(std::vector<Word> &Flags, StringRef Name, StringRef Value) {
  if (Value.empty())
    return;
  if (Name == "CXX_STANDARD" || Name == "CUDA_STANDARD") {
    addWords(Flags, "-std=gnu++" + Value.str(),
             Name == "CUDA_STANDARD" ? Word::CudaOnly : Word::Always);
  } else if (Name == "CUDA_ARCHITECTURES") {
    // A target's own list replaces the one that it started with.
    erase_if(Flags, [](const Word &Next) {
      return Next.Text.starts_with("-arch=") || Next.Text.starts_with("--generate-code=");
    });
    for (StringRef Architecture : split(Value, ';'))
      addWords(Flags, optionFor(Architecture), Word::CudaOnly);
  } else if ((Name == "LANGUAGE" && Value == "CUDA") || Name == "CUDA_SOURCE_PROPERTY_FORMAT") {
    Flags.push_back({"-xcu"});
  } else if (Name == "LANGUAGE" && Value == "CXX") {
    Flags.push_back({"-xc++"});
  } else if (Name == "COMPILE_FLAGS" || Name == "COMPILE_OPTIONS") {
    addWords(Flags, Value, Word::Always);
  } else if (Name == "COMPILE_DEFINITIONS") {
    for (StringRef Define : split(Value, ';'))
      // Those of one configuration are not read, in this form or as a property of their own.
      if (!Define.starts_with("$<$<CONFIG:"))
        Flags.push_back({"-D" + Define.str()});
  }
}

} // namespace

std::vector<Word> flagsOf(StringRef Command, ArrayRef<std::string> Values, StringRef Dir) {
  std::vector<Word> Flags;
  for (Word &Flag : withoutGenerators(Values)) {
    StringRef Value = Flag.Text;
    if (is_contained({"PUBLIC", "PRIVATE", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"}, Value))
      continue;
    // What is not one macro reaches the shell as it is.
    if (Command == "definitions" && Value.contains(' ') &&
        (!Value.starts_with("-D") || Value.split('=').first.contains(' '))) {
      addWords(Flags, Value, Flag.For);
      continue;
    }
    if (Command == "include_directories")
      Flag.Text = "-I" + pathFrom(Dir, Value);
    else if (Command == "sources")
      Flag.Text = pathFrom(Dir, Value);
    else if (Command == "compile_definitions")
      Flag.Text.insert(0, Value.starts_with("-D") ? "" : "-D");
    else if (Command == "compile_features" &&
             (Value.ends_with("_std_20") || Value.ends_with("_std_17")))
      Flag.Text = "-std=gnu++" + Value.take_back(2).str();
    else if (Command != "definitions" && Command != "compile_options")
      continue;
    Flags.push_back(std::move(Flag));
  }
  return Flags;
}

void addFolderFlags(BuildCommand &Target, ArrayRef<Word> Flags,
                    const StringMap<std::string> &Variables, bool ByLanguage) {
  // FindCUDA hands the host compiler's flags on to nvcc.
  bool Shares = !ByLanguage || Target.Words.empty() || Target.Words[0].Text.starts_with("cuda_");
  if (ByLanguage && Target.What == BuildCommand::CMakeTarget)
    if (std::string Host =
            Variables.lookup(Shares ? "CUDA_HOST_COMPILER" : "CMAKE_CUDA_HOST_COMPILER");
        !Host.empty())
      Target.Words.push_back({.Text = "-ccbin=" + Host, .For = Word::CudaOnly});
  append_range(Target.Words, Flags);
  if (ByLanguage)
    addWords(Target.Words, Variables.lookup("CMAKE_C_FLAGS"), Word::HostOnly);
  addWords(Target.Words, Variables.lookup("CMAKE_CXX_FLAGS"),
           Shares ? Word::Always : Word::HostOnly);
  for (StringRef Name : {"CMAKE_CUDA_FLAGS", "CUDA_NVCC_FLAGS"})
    addWords(Target.Words, Variables.lookup(Name), ByLanguage ? Word::CudaOnly : Word::Always);
}

void addTargetDefaults(BuildCommand &Target, const StringMap<std::string> &Variables) {
  if (Target.Words[0].Text.starts_with("cuda_"))
    return;
  for (StringRef Name : {"CXX_STANDARD", "CUDA_STANDARD", "CUDA_ARCHITECTURES"})
    addProperty(Target.Words, Name, Variables.lookup("CMAKE_" + Name.str()));
}

void addProperties(std::vector<Word> &Flags, ArrayRef<std::string> Arguments) {
  auto IsName = [](StringRef Next) {
    return Next.starts_with("CUDA_") || Next.starts_with("CXX_") || Next.starts_with("COMPILE_") ||
           Next == "LANGUAGE" || Next.starts_with("LINK_") || Next.ends_with("_NAME") ||
           Next.ends_with("_CODE");
  };
  while (!(Arguments = Arguments.drop_until(IsName)).empty()) {
    const std::string &Name = Arguments.consume_front();
    addProperty(Flags, Name, join(Arguments.take_until(IsName), ";"));
  }
}

} // namespace cuda_migrate
