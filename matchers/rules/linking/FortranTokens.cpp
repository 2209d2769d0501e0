#include "matchers/rules/linking/FortranTokens.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// A statement's characters, each with its offset in the file.
struct Joined {
  std::string Text;
  std::vector<unsigned> Offsets;
};

bool isNameChar(char Next) { return isAlnum(Next) || Next == '_' || Next == '$'; }

FortranStatement tokenize(const std::string &Path, const Joined &Statement) {
  FortranStatement Tokens;
  StringRef All = Statement.Text;
  for (StringRef Rest = All.ltrim(); !Rest.empty();) {
    bool IsString = Rest[0] == '\'' || Rest[0] == '"';
    size_t Length =
        Rest.starts_with("::") ? 2 : std::max<size_t>(1, Rest.take_while(isNameChar).size());
    if (IsString)
      Length = std::min(Rest.find(Rest[0], 1), Rest.size() - 1) + 1;
    size_t Start = All.size() - Rest.size();
    Tokens.push_back(
        {IsString ? "'" + Rest.slice(1, Length - 1).str() : Rest.take_front(Length).lower(),
         {Path, Statement.Offsets[Start], Statement.Offsets[Start + Length - 1] + 1}});
    Rest = Rest.drop_front(Length).ltrim();
  }
  return Tokens;
}

} // namespace

std::vector<FortranStatement> lexFortran(const SourceFile &File) {
  std::vector<FortranStatement> Statements;
  Joined Current;
  char Quote = 0;
  auto Finish = [&] {
    if (FortranStatement Tokens = tokenize(File.path(), Current); !Tokens.empty())
      Statements.push_back(std::move(Tokens));
    Current = {};
    Quote = 0;
  };
  StringRef Text = File.text();
  Text.consume_front("\xEF\xBB\xBF");
  for (StringRef Line : split(Text, '\n')) {
    StringRef Code = Line.ltrim();
    // CUDA Fortran compiles what follows this mark.
    Code.consume_front_insensitive("!@cuf ");
    if (Code.empty() || Code[0] == '!' || Code[0] == '#')
      continue;
    bool Continues = false;
    if (!Code.consume_front("&") && !Current.Text.empty() && !Quote) {
      Current.Text += ' ';
      Current.Offsets.push_back(Current.Offsets.back());
    }
    for (; !Code.empty() && !Continues && (Quote || Code[0] != '!'); Code = Code.drop_front()) {
      StringRef After = Code.drop_front().ltrim();
      Continues = Code[0] == '&' && (After.empty() || (!Quote && After[0] == '!'));
      if (!Quote && Code[0] == ';') {
        Finish();
      } else if (!Continues) {
        if (Quote ? Code[0] == Quote : Code[0] == '\'' || Code[0] == '"')
          Quote = Quote ? '\0' : Code[0];
        Current.Text += Code[0];
        Current.Offsets.push_back(Code.begin() - File.text().begin());
      }
    }
    if (!Continues)
      Finish();
  }
  Finish();
  return Statements;
}

} // namespace cuda_migrate
