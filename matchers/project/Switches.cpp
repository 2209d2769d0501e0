#include "matchers/project/Switches.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// nvcc's options by their long and short names.
struct NvccOption {
  StringRef Long, Short;
  /// A pattern for the value. Empty if it takes none.
  StringRef Value;
};

constexpr NvccOption NvccOptions[] = {
    {"extended-lambda", "extended-lambda"},
    {"expt-extended-lambda", "expt-extended-lambda"},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr"},
    {"use_fast_math", "use_fast_math"},
    {"disable-warnings", "w"},
    {"Wno-deprecated-declarations", "Wno-deprecated-declarations"},
    {"no-host-device-initializer-list", "nohdinitlist"},
    {"no-host-device-move-forward", "nohdmoveforward"},
    {"allow-unsupported-compiler", "allow-unsupported-compiler"},
    {"extensible-whole-program", "ewp"},
    {"default-stream", "default-stream", "legacy|null|per-thread"},
    {"maxrregcount", "maxrregcount", "[0-9]+"},
    {"ftemplate-depth", "ftemplate-depth", "[0-9]+"},
    {"diag-suppress", "diag-suppress", "[0-9,]+"},
    {"Werror", "Werror",
     "((all-warnings|cross-execution-space-call|reorder|default-stream-launch|"
     "missing-launch-bounds|ext-lambda-captures-this|deprecated-declarations),?)+"},
    {"static-global-template-stub", "static-global-template-stub", "true|false"},
    {"cudafe-options", "Xcudafe", "(--diag_suppress=[a-z0-9_]+,?)+"},
};

bool matches(StringRef Pattern, StringRef Text) {
  return Regex(("^(" + Pattern + ")$").str()).match(Text);
}

/// It changes what the host compiler accepts, and turns no warning into an error.
bool isHostDialect(StringRef Option) {
  static const Regex Pattern(
      "^(-w|-pthread|-O[0-3s]?|-f(openmp|permissive|ms-extensions|gnu89-inline|(un)?signed-char|"
      "no-operator-names|ext-numeric-literals|coroutines|concepts|no-char8_t|"
      "(template|constexpr)-depth[-=][0-9]+)|-march=[a-z0-9.-]+|"
      "-m(s?sse[0-9.a]*|avx[0-9a-z]*|fma|f16c|aes|pclmul|popcnt|lzcnt|bmi2?|rdrnd|sha)|"
      "-Wno-[a-z0-9+=-]+)$");
  return Pattern.match(Option);
}

bool isHostWarning(StringRef Option) {
  static const Regex Pattern("^(-W[a-z][a-z0-9+=-]+|-pedantic(-errors)?)$");
  return Pattern.match(Option);
}

class SwitchReader {
public:
  SwitchReader(Language Compiled, bool IsNvcc) : Lang(Compiled), ForNvcc(IsNvcc) {}

  Switches read(ArrayRef<std::string> Words) {
    for (Rest = Words; !Rest.empty();)
      if (StringRef Word = Rest.consume_front(); Word.starts_with("-"))
        readOption(Word);
    std::ranges::sort(Found.Architectures, {}, [](const std::string &Next) {
      return std::pair(architectureNumber(Next), Next);
    });
    return Found;
  }

private:
  void readOption(StringRef Word) {
    StringRef Name = Word.split('=').first.ltrim('-');
    if (Name == "std")
      return readStandard(valueOf(Word));
    if (is_contained({"arch", "gpu-architecture", "gencode", "generate-code"}, Name))
      return readArchitecture(valueOf(Word));
    if (Name == "Xcompiler" || Name == "compiler-options") {
      SmallVector<StringRef> Options;
      SplitString(valueOf(Word), Options, ", ");
      for (StringRef Option : Options)
        if (isHostDialect(Option) || isHostWarning(Option))
          Found.ForHostCompiler.push_back(Option.str());
      return;
    }
    if (ForNvcc)
      readNvccOption(Word, Name);
    if (isHostDialect(Word) || (!ForNvcc && isHostWarning(Word)))
      Found.ForHostCompiler.push_back(Word.str());
  }

  void readNvccOption(StringRef Word, StringRef Name) {
    const auto *Known = find_if(NvccOptions, [&](const NvccOption &Next) {
      return Name == Next.Long || Name == Next.Short;
    });
    if (Known == std::end(NvccOptions))
      return;
    std::string Option = "-" + Known->Short.str();
    if (Known->Value.empty()) {
      Found.ForNvcc.push_back(Option);
      return;
    }
    // A bare -Werror is the host compiler's, and the next word is no value of it.
    StringRef Value = Word.contains('=') || Rest.empty() ? Word.split('=').second : Rest[0];
    if (matches(Known->Value, Value))
      Found.ForNvcc.push_back(Option + "=" + Value.str());
  }

  StringRef valueOf(StringRef Word) {
    return Word.contains('=') || Rest.empty() ? Word.split('=').second
                                              : StringRef(Rest.consume_front());
  }

  void readStandard(StringRef Value) {
    if (matches(Lang == Language::C ? "(c|gnu)[0-9][0-9x]" : "(c|gnu)[+][+][0-9][0-9a-z]", Value))
      Found.Standard = Value;
  }

  /// `sm_86`, or `arch=compute_86,code=sm_86`.
  void readArchitecture(StringRef Value) {
    static const Regex Pattern("(^|arch=)(sm|compute|lto)_([0-9]{2,3}[af]?)(,|$)");
    if (SmallVector<StringRef> Groups; Pattern.match(Value, &Groups))
      Found.Architectures.push_back(Groups[3].str());
  }

  Language Lang;
  bool ForNvcc;
  ArrayRef<std::string> Rest;
  Switches Found;
};

} // namespace

Switches readSwitches(ArrayRef<std::string> Words, Language Lang, bool ForNvcc) {
  return SwitchReader(Lang, ForNvcc).read(Words);
}

std::vector<StringRef> valuesOfOption(ArrayRef<std::string> Words, ArrayRef<StringRef> Names) {
  std::vector<StringRef> Values;
  while (!Words.empty()) {
    auto [Name, Value] = StringRef(Words.consume_front()).split('=');
    if (!is_contained(Names, Name))
      continue;
    if (Value.empty() && !Words.empty())
      Value = Words.consume_front();
    Values.push_back(Value);
  }
  return Values;
}

unsigned architectureNumber(StringRef Architecture) {
  unsigned Number = 0;
  (void)Architecture.consumeInteger(10, Number);
  return Number;
}

} // namespace cuda_migrate
