#include "matchers/model/Failure.h"
#include "matchers/rules/build/BuildChecker.h"
#include "matchers/rules/build/WordEdits.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// The first toolkit that needs cuDNN 8.
constexpr Release Moved = 11000;
constexpr StringRef Header = "cudnn.h";
constexpr const char *CudnnHeaderMessage =
    "this reads the version from cudnn.h, and since cuDNN 8 it is in cudnn_version.h";

bool seeksVersion(StringRef Text) {
  return any_of(std::array{"CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL"},
                [&](StringRef Macro) { return Text.contains(Macro); });
}

/// The header's name, where the text has it as a file's.
StringRef headerIn(StringRef Text) {
  size_t At = Text.find(Header);
  bool IsWhole = At != StringRef::npos && (At == 0 || !isNameChar(Text[At - 1])) &&
                 Text.substr(At + Header.size()).take_while(isNameChar).empty();
  return IsWhole ? Text.substr(At, Header.size()) : "";
}

/// The pipeline of a line that looks for the version. Its other commands may name the header too.
StringRef searchIn(StringRef Line) {
  char Quote = 0;
  for (size_t Begin = 0, At = 0; At <= Line.size(); ++At) {
    StringRef Rest = Line.substr(At);
    if (!Rest.empty() && (Quote ? Rest[0] == Quote : Rest[0] == '\'' || Rest[0] == '"'))
      Quote = Quote ? '\0' : Rest[0];
    if (!Rest.empty() &&
        (Quote || !(Rest[0] == ';' || Rest.starts_with("&&") || Rest.starts_with("||"))))
      continue;
    StringRef Pipeline = Line.slice(Begin, At);
    if (seeksVersion(Pipeline) && any_of(std::array{"grep", "awk", "sed", "findstr"},
                                         [&](StringRef Tool) { return Pipeline.contains(Tool); }))
      return Pipeline;
    Begin = At;
  }
  return "";
}

/// The part of a statement that names a file in which it looks for the version.
StringRef searchedBy(const BuildChecker &Text, const Statement &In) {
  if (In.Language != BuildFileKind::CMake)
    return searchIn(In.Line.empty() ? In.Value : In.Line);
  if (In.Keyword != "file" || In.Arguments.size() < 3 ||
      !is_contained({"READ", "STRINGS"}, In.Arguments[0]))
    return "";
  bool IsSearched =
      seeksVersion(In.Line) || any_of(Text.beside(In), [&](const Statement &Next) {
        return seeksVersion(Next.Line) && is_contained(referencesIn(Next.Line), In.Arguments[2]);
      });
  return IsSearched ? In.Arguments[1] : "";
}

void planCudnnVersionHeader(Planner &Plan) {
  BuildChecker Text(Plan);
  for (const Statement *In : Text.inFilesWith({"CUDNN_MAJOR"})) {
    // A file that knows the new header reads the old one only in its absence.
    StringRef Searched = In->File->text().contains("cudnn_version") ? "" : searchedBy(Text, *In);
    if (Searched.count(Header) > 1)
      Text.report(*In, Searched, CudnnHeaderMessage, failure("search cudnn_version.h instead"));
    else if (StringRef Name = headerIn(Searched); !Name.empty())
      Text.report(*In, Name, CudnnHeaderMessage,
                  Text.versions().first() < Moved
                      ? failure("read cudnn_version.h if it exists, and cudnn.h otherwise")
                      : Expected<Fix>(replacement(*In, Name, "cudnn_version.h")));
    else if (!Searched.empty() && any_of(Text.sourcesOf(Searched, *In), [](const Statement *Set) {
               return any_of(Set->Words,
                             [](const WrittenWord &Word) { return !headerIn(Word.Text).empty(); });
             }))
      Text.report(*In, Searched, CudnnHeaderMessage,
                  failure("read cudnn_version.h in the same folder"));
  }
}

const RuleRegistration CudnnVersionHeaderRule({
    .Name = "cudnn-version-header",
    .Summary = "a build looks for cuDNN's version in cudnn.h, which no longer has it",
    .Needed = from<Moved>,
    .FaultCompiles = true,
    .Plan = planCudnnVersionHeader,
    .Symptoms = {{.Pattern = "cuDNN: ver[.] [?][?][?]|cuDNN version >3 is required",
                  .Cause = "The build looks for cuDNN's version in cudnn.h, and since cuDNN 8 it "
                           "is in cudnn_version.h."}},
});

} // namespace
} // namespace cuda_migrate
