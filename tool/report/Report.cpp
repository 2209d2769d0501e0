#include "tool/report/Report.h"

#include "tool/project/SavedText.h"
#include "tool/report/Text.h"
#include "tool/write/UndoRecord.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include <filesystem>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Paths and edits must stay exact, and LLVM's JSON escapes only the controls of ASCII.
std::string withLatin1ControlsEscaped(StringRef Json) {
  constexpr unsigned char Lead = 0xC2, LastControl = 0x9F;
  std::string Result;
  for (unsigned char Byte : Json)
    if (Byte <= LastControl && Result.ends_with(char(Lead)))
      Result.replace(Result.size() - 1, 1, "\\u00" + toHex(Byte));
    else
      Result += char(Byte);
  return Result;
}

} // namespace

std::string Report::pathOf(const std::string &File) const {
  return std::filesystem::path(File).lexically_proximate(P.Root);
}

std::vector<std::string> Report::fingerprints() const {
  constexpr size_t Digits = 32;
  std::map<std::string, unsigned> Occurrences;
  std::vector<std::string> Prints;
  for (const Finding &Found : Findings) {
    const SourceFile &File = P.file(Found.Where.File);
    unsigned Line = File.lineOf(Found.Where.Begin);
    std::string Key =
        join_items('\n', Found.Rule, pathOf(File.path()),
                   File.text().slice(File.lineStart(Line), File.lineStart(Line + 1)).trim());
    Prints.push_back(digestOf(Key + "\n" + utostr(Occurrences[Key]++)).substr(0, Digits));
  }
  return Prints;
}

json::Value Report::verdictAsJson() const {
  constexpr StringRef States[] = {"compiles", "not checked", "has errors"};
  if (!Compiled)
    return nullptr;
  json::Array Files;
  for (const auto &[File, Judged] : Compiled->Files)
    Files.push_back(json::Object{
        {"file", asUtf8(pathOf(File))},
        {"state", States[Judged.State]},
        {"cause", Judged.Cause.empty() ? json::Value(nullptr) : asMessage(Judged.Cause)}});
  return Files;
}

std::string Report::describe(const Finding &Found) {
  if (!Found.Remedy)
    return asMessage(Found.Message) + "\nNo fix: " + asMessage(Found.Reason);
  return asMessage(Found.Message) +
         (Found.Remedy->safe()
              ? ""
              : "\nThe fix is unsafe: it assumes that " + asMessage(Found.Remedy->Assumption));
}

Error printReport(raw_ostream &Out, const Report &Shown) {
  StringRef Format = Shown.Given.Format;
  const StringMap<decltype(&printJson)> Printers = {
      {"json", printJson},     {"sarif", printSarif},       {"github", printGitHub},
      {"gitlab", printGitLab}, {"markdown", printMarkdown}, {"html", printHtml}};
  if (Format == "text" || Format == "concise") {
    (Format == "text" ? printFindings : printConcise)(Out, Shown.P, Shown.Findings);
    return Error::success();
  }
  std::string Text;
  raw_string_ostream Buffer(Text);
  if (Error Stuck = Printers.at(Format)(Buffer, Shown))
    return Stuck;
  Out << withLatin1ControlsEscaped(Text);
  return Error::success();
}

StringRef statusOf(const Finding &Found) {
  if (!Found.Remedy)
    return "manual";
  return Found.Remedy->safe() ? "automatic" : "unsafe";
}

std::string asMessage(StringRef Bytes) { return asUtf8(printableMessage(Bytes)); }

size_t utf16Column(const SourceFile &File, unsigned Offset) {
  StringRef Head = File.text().slice(File.lineStart(File.lineOf(Offset)), Offset);
  if (Head.data() == File.text().data())
    Head.consume_front("\xEF\xBB\xBF");
  SmallVector<UTF16> Units;
  convertUTF8ToUTF16String(asUtf8(Head), Units);
  return Units.size();
}

bool hasExactColumns(const Program &P, const Changes &Made) {
  for (const auto &[Path, Replaced] : Made) {
    StringRef Text = textOf(P, Path);
    if (Text.count('\r') != Text.count("\r\n") || hasLoneCr(textOnDisk(P, Path)))
      return false;
    if (json::isUTF8(Text))
      continue;
    for (const clang::tooling::Replacement &Next : Replaced)
      if (!isASCII(Text.slice(Text.rfind('\n', Next.getOffset()) + 1,
                              Next.getOffset() + Next.getLength())) ||
          !isASCII(Next.getReplacementText()))
        return false;
  }
  return true;
}

Expected<std::string> pageOf(StringRef Rule) {
  return readResource(("rules/" + Rule + ".md").str());
}

} // namespace cuda_migrate
