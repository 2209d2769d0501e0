#include "matchers/project/BuildText.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// A `*` for each reference, or for all up to the last one that stands for a folder.
std::string withWildcards(StringRef Written) {
  std::string Pattern;
  while (Written.contains('$')) {
    auto [Plain, Rest] = Written.split('$');
    if (Rest.consume_front("(") || Rest.consume_front("{"))
      Written = Rest.substr(std::min(findOutsideReferences(Rest, ")}"), Rest.size()) + 1);
    else
      Written = Rest.drop_while(isNameChar);
    Pattern += Plain.str() + "*";
  }
  return Pattern + Written.str();
}

} // namespace

std::vector<StringRef> filesReadBy(const Statement &Next) {
  std::vector<StringRef> Names;
  for (auto [Index, Word] : enumerate(Next.Words)) {
    StringRef Before = Index ? Next.Words[Index - 1].Text : "";
    auto [Option, Value] = Word.Text.split('=');
    bool IsScript = Next.What == Statement::Command && Next.Language != BuildFileKind::Python &&
                    ((Index == 1 && is_contained({".", "source", "sh", "bash"}, Before)) ||
                     (Before == "-f" && Next.Words[0].Text.contains_insensitive("make")));
    if (Next.What == Statement::Include || IsScript || Before == "--options-file" ||
        Before == "-optf")
      Names.push_back(Word.Text);
    else if (!Value.empty() && (Option == "--options-file" || Option == "-optf"))
      Names.push_back(Value);
  }
  return Names;
}

std::vector<std::string> patternsOf(StringRef Written, const Statement &In,
                                    const FileStatements &Beside) {
  std::vector<std::string> Names = {withWildcards(Written)}, Patterns;
  // `include $(CONFIG)` would match any file.
  if (std::vector<StringRef> Variables = referencesIn(Written);
      !Variables.empty() && none_of(Names[0], isAlnum))
    for (const Statement *Source : Beside.Assignments.lookup(Variables.back()))
      for (const WrittenWord &Word : Source->Words)
        Names.push_back((Names[0] == "*" ? "" : "*/") + withWildcards(Word.Text));
  for (StringRef Name : Names) {
    if (none_of(Name, isAlnum))
      continue;
    if (!Name.starts_with("*/"))
      Patterns.push_back(pathFrom(sys::path::parent_path(In.File->path()), Name));
    else if (size_t Up = Name.rfind("../"); Up != StringRef::npos)
      Patterns.push_back("*" + Name.substr(Up + 2).str());
    else
      Patterns.push_back(Name.str());
  }
  return Patterns;
}

} // namespace cuda_migrate
