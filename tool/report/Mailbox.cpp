#include "tool/report/Mailbox.h"

#include "tool/project/Git.h"
#include "tool/project/Printable.h"
#include "tool/report/Diff.h"
#include "tool/report/Report.h"
#include "tool/report/Series.h"
#include "tool/report/Severity.h"
#include "tool/report/Summary.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t MessageWidth = 72, EncodedWidth = 75;

/// `git am` drops the CR of a CRLF unless it is encoded.
bool needsEncoding(StringRef Body) {
  return !json::isUTF8(Body) ||
         any_of(split(Body, '\n'), [](StringRef Line) { return printable(Line) != Line; });
}

std::string quotedPrintable(StringRef Body) {
  std::string Encoded;
  size_t Column = 0;
  for (auto [Index, Byte] : enumerate(Body)) {
    if (Byte == '\n') {
      Encoded += '\n';
      Column = 0;
      continue;
    }
    if (Column + 3 > EncodedWidth) {
      Encoded += "=\n";
      Column = 0;
    }
    bool EndsLine = Body.substr(Index + 1).starts_with('\n');
    // A line that starts with `From ` could start the next mail.
    bool IsLiteral = isPrint(Byte) && Byte != '=' && !(Byte == ' ' && EndsLine) &&
                     !(Column == 0 && Body.substr(Index).starts_with("From "));
    std::string Written = IsLiteral ? std::string{Byte} : "=" + toHex(uint8_t(Byte));
    Encoded += Written;
    Column += Written.size();
  }
  return Encoded;
}

/// To Git, a line that starts with `---`, `diff -`, `Index: ` or `From ` is no longer the message.
std::string paragraphOf(StringRef Text) {
  std::string Wrapped;
  size_t Column = 0;
  for (StringRef Word : split(Text, ' ')) {
    bool MayStartLine = !Word.starts_with("--") && !is_contained({"diff", "Index:", "From"}, Word);
    if (Column > 0 && Column + 1 + Word.size() > MessageWidth && MayStartLine) {
      Wrapped += '\n';
      Column = 0;
    }
    std::string Written = (Column > 0 ? " " : "") + Word.str();
    Wrapped += Written;
    Column += Written.size();
  }
  return Wrapped + "\n\n";
}

std::string commitMessageOf(const Settled &Done, const std::string &Rule) {
  std::string Message =
      paragraphOf(formatv("Fix {0} of code in which {1}.", counted(Done.Fixed.at(Rule), "case"),
                          ruleNamed(Rule).Summary)
                      .str());
  std::set<std::string> Assumptions;
  for (const AppliedFix &Next : Done.Applied)
    if (!Next.Assumption.empty() && Next.Findings[0].first == Rule)
      Assumptions.insert(asMessage(Next.Assumption));
  for (const std::string &Assumption : Assumptions)
    Message += paragraphOf("An unsafe fix assumes that " + Assumption + ".");
  return Message +
         "Made by cuda-migrate " PROJECT_VERSION
         ". For the details, run:\n\n    cuda-migrate explain " +
         Rule + "\n";
}

/// The user, as for `git format-patch`.
std::string senderIn(const std::string &Root) {
  std::string Author = gitAuthor(Root).value_or("cuda-migrate <>");
  auto [Name, Address] = StringRef(Author).rsplit(" <");
  // git am keeps the backslashes of a quoted name, and decodes RFC 2047.
  bool IsPlain =
      all_of(Name, [](char Next) { return isAlnum(Next) || Next == ' ' || Next == '-'; });
  std::string Shown = IsPlain ? Name.str() : "=?UTF-8?B?" + encodeBase64(Name) + "?=";
  return asMessage(Shown + " <" + Address.str());
}

} // namespace

void printMailbox(raw_ostream &Out, const Settled &Done, const Version &Target) {
  std::vector<RuleStep> Steps = stepsByRule(Done);
  std::string Sender = senderIn(Done.Result.Root);
  for (auto [Index, Step] : enumerate(Steps)) {
    std::string Body = commitMessageOf(Done, Step.Rule) + "---\n";
    raw_string_ostream Patch(Body);
    for (const FileStep &File : Step.Files) {
      StringRef Name = StringRef(File.Path).drop_front(Done.Result.Root.size()).ltrim('/');
      printGitHeader(Patch, Name, /*IsNew=*/!File.Before);
      printFilePatch(Patch, Name, File.Before, File.Replaced);
    }
    bool Encodes = needsEncoding(Body);
    Out << "From 0000000000000000000000000000000000000000 Mon Sep 17 00:00:00 2001\n"
        << "From: " << Sender << '\n'
        << formatv("Subject: [PATCH {0}/{1}] Migrate to CUDA {2}: {3}\n", Index + 1, Steps.size(),
                   Target, Step.Rule)
        << "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\n"
        << "Content-Transfer-Encoding: " << (Encodes ? "quoted-printable" : "8bit") << "\n\n"
        << (Encodes ? quotedPrintable(Body) : Body) << '\n';
  }
}

} // namespace cuda_migrate
