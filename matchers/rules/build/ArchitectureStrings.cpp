#include "matchers/model/Failure.h"
#include "matchers/project/Switches.h"
#include "matchers/rules/build/Architectures.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

bool spellsAny(const Program &P, ArrayRef<StringRef> Names) {
  return any_of(Names, [&](StringRef Name) { return !P.spellingsOf(Name).empty(); });
}

/// `option == "-arch=sm_20"`, or an argument of `strcmp` or `find`.
bool isCompared(Tokens Before, Tokens After) {
  auto Compares = [](const RawToken &Next) {
    return Next.is(tok::equalequal) || Next.is(tok::exclaimequal);
  };
  if ((!Before.empty() && Compares(Before.back())) || (!After.empty() && Compares(After[0])))
    return true;
  for (int Depth = 0; Before.size() > 1 && !Before.back().is(tok::semi);
       Before = Before.drop_back()) {
    Depth += int(Before.back().is(tok::r_paren)) - int(Before.back().is(tok::l_paren));
    if (StringRef Callee = Before.end()[-2].Text; Depth < 0)
      return Callee.ends_with("cmp") || is_contained({"find", "compare", "strstr"}, Callee);
  }
  return false;
}

class StringEditor {
public:
  explicit StringEditor(Retargeting &Shared) : Job(Shared), P(Job.Text.program()) {}

  void run() {
    UsesNvrtc = spellsAny(P, {"nvrtcCompileProgram", "nvJitLinkCreate", "jitify", "jitify2"});
    for (const auto &File : make_second_range(P.Files)) {
      if (!File->text().contains("sm_") && !File->text().contains("compute_"))
        continue;
      Tokens All = File->tokens();
      for (auto [Index, Token] : enumerate(All))
        if (Token.isString() && !File->inDirective(Token.Begin))
          for (const Architecture &Named : architecturesIn(Token.unquoted()))
            if (Job.isGone(Named) && !isCompared(All.take_front(Index), All.drop_front(Index + 1)))
              check(*File, Token, Named);
    }
  }

private:
  void check(const SourceFile &File, const RawToken &Token, const Architecture &Gone) {
    auto Begin = unsigned(Token.Begin + (Gone.Text.begin() - Token.Text.begin()));
    Span Where{File.path(), Begin, Begin + unsigned(Gone.Text.size())};
    if (!Job.Plan.isOurs(Where))
      return;
    StringRef Text = Token.unquoted(), Option = between(Text.begin(), Gone.Text.begin());
    std::string Successor = Gone.Prefix.str() + Job.successorOf(Gone);
    std::string Message =
        formatv("CUDA {0} does not compile for {1}", Job.Text.versions().Target, Gone.Text);
    bool IsWhole = Gone.Text.end() == Text.end();
    // A message may also show a command, but does not start with it.
    bool IsCommand = getToken(Text).first.ends_with("nvcc") && Text.contains(" -") &&
                     spellsAny(P, {"system", "popen"});
    if (UsesNvrtc && IsWhole && is_contained(NvccArchOptions, Option.rtrim("= ")))
      Job.Plan.report(Where, Message, fixFor(File, Where, Successor));
    else if (IsCommand || (UsesNvrtc && IsWhole && Option.empty() && joinsOption(File)))
      Job.Plan.leave(Where, Message,
                     "if this string is passed to the compiler, write " + Successor);
  }

  /// The option's name is a string of its own.
  static bool joinsOption(const SourceFile &File) {
    return any_of(std::array{"-arch=\"", "-architecture=\"", "-arch=%s", "-architecture=%s"},
                  [&](StringRef End) { return File.text().contains(End); });
  }

  Expected<Fix> fixFor(const SourceFile &File, const Span &Where, const std::string &Successor) {
    if (Job.Text.versions().first() < firstToolkitFor(Successor))
      return failure("{0} needs {1} or later, so the code must choose based on CUDA_VERSION",
                     Successor, nameOf(firstToolkitFor(Successor)));
    Fix Change{{{Where, Successor}}};
    if (StringRef(Successor).starts_with("sm_") && Job.Plan.options().Architectures.size() != 1 &&
        spellsAny(P, {"nvrtcGetCUBIN", "nvJitLinkGetLinkedCubin"}))
      Change.Assumption = "the program runs on an " + Successor +
                          " GPU, since a cubin runs on no other; name your GPU with --arch";
    else if (!File.text().contains_insensitive("nvrtc") && !File.text().contains_insensitive("jit"))
      Change.Assumption = "this string is passed to NVRTC";
    return Change;
  }

  static Release firstToolkitFor(StringRef Name) {
    return firstToolkitWith(architectureNumber(Name.split('_').second));
  }

  Retargeting &Job;
  const Program &P;
  bool UsesNvrtc = false;
};

} // namespace

void retargetStrings(Retargeting &Job) { StringEditor(Job).run(); }

} // namespace cuda_migrate
