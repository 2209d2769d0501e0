#include "matchers/ast/Errors.h"
#include "matchers/plan/Planner.h"

#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cuda_migrate {
namespace {

/// `<<<` may be written `<< <`. Returns what stands between the chevrons of each launch.
std::vector<Tokens> launchesIn(Tokens Statement) {
  std::vector<Tokens> Found;
  auto Ends = [&](size_t At, StringRef Two, StringRef One) {
    return Statement[At].Text == (Two + One).str() ||
           (Statement[At].Text == Two && At + 1 < Statement.size() &&
            Statement[At + 1].Text == One);
  };
  std::optional<size_t> First;
  for (size_t At = 0; At < Statement.size(); ++At)
    if (Ends(At, "<<", "<")) {
      First = At + 1 + (Statement[At].Text == "<<");
    } else if (First && At >= *First && Ends(At, ">>", ">")) {
      Found.push_back(Statement.slice(*First, At - *First));
      First.reset();
    }
  return Found;
}

/// The parser drops such a launch, so its error is the evidence.
void collectStreamAsSize(Unit &U) {
  for (const ParseError &Error : errorsOf(U, diag::err_init_conversion_failed)) {
    if (Error.Types.size() < 2 || Error.Types[0] != "unsigned long" ||
        !Error.Types[1].starts_with("CUstream_st *"))
      continue;
    const SourceFile &File = U.file(Error.Where.File);
    Tokens Before = File.tokensIn(0, Error.Where.Begin);
    auto Start = llvm::find_if(llvm::reverse(Before), [](const RawToken &Token) {
      return llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace}, Token.Kind);
    });
    Tokens Rest = restOfStatement(U, Error.Where);
    if (Rest.empty())
      continue;
    std::vector<Tokens> Launches =
        launchesIn(File.tokensIn(Start == Before.rend() ? 0 : Start->end(), Rest.back().end()));
    if (Launches.size() != 1)
      continue;
    auto Settings = splitOutsideBrackets(Launches[0], tok::comma);
    if (Settings.size() != 3 || Settings[1].empty() || Settings[2].empty())
      continue;
    // An unknown macro may stand for two of them.
    if (!isUnderstood(U, spanOf(File, Launches[0])))
      continue;
    Span Stream = spanOf(File, Settings[2]);
    Proposal Found{
        Stream,
        "a stream is passed as the launch's third argument, which is the shared memory size",
        {3020},
        {{{File.path(), Settings[1].back().end(), Stream.End}, ""}}};
    if (llvm::any_of(Settings[2], [](const RawToken &Token) {
          return llvm::is_contained({tok::l_paren, tok::plusplus, tok::minusminus, tok::equal},
                                    Token.Kind);
        }))
      Found.Reason = "the launch has always run in the default stream; remove the argument, or put "
                     "a size before it";
    U.propose(Found);
  }
}

const RuleRegistration StreamAsSizeRule({
    .Name = "stream-as-size",
    .Summary = "a launch passes its stream in place of the shared memory size",
    .Harm = Severity::WrongResult,
    .Needed = from<3020>,
    .Collect = collectStreamAsSize,
    .Plan = reportProposals,
    .Symptoms = {{.Pattern =
                      "type 'cudaStream_t'.* is incompatible with parameter of type 'size_t'",
                  .Cause = "The third argument of a launch is the shared memory size, and the "
                           "stream is the fourth."}},
});

} // namespace
} // namespace cuda_migrate
