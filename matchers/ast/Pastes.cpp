#include "matchers/ast/Pastes.h"

#include "clang/Lex/MacroArgs.h"

using namespace clang;

namespace cuda_migrate {

std::string Pastes::Paste::result() const {
  std::string Text;
  for (const Operand &Next : Operands)
    Text += Next.Text;
  return Text;
}

void Pastes::MacroExpands(const Token &Name, const clang::MacroDefinition &Definition, SourceRange,
                          const MacroArgs *Arguments) {
  const MacroInfo *Macro = Definition.getMacroInfo();
  if (!Macro || !IsWanted(Macro->getDefinitionLoc()))
    return;
  ArrayRef<Token> Body = Macro->tokens();
  auto IsPaste = [&](size_t Index) { return Index < Body.size() && Body[Index].is(tok::hashhash); };
  for (size_t First = 0, Last = 0; First < Body.size(); First = ++Last) {
    while (IsPaste(Last + 1))
      Last += 2;
    if (Last == First || Last >= Body.size())
      continue;
    Paste Found{Name.getIdentifierInfo()->getName(),
                {Body[First].getLocation(), Body[Last].getLocation()}};
    for (size_t Index = First; Index <= Last; Index += 2) {
      int Parameter = Macro->getParameterNum(Body[Index].getIdentifierInfo());
      ArrayRef<Token> Given = Body[Index];
      if (Parameter >= 0 && Arguments) {
        const Token *Start = Arguments->getUnexpArgument(Parameter);
        Given = {Start, MacroArgs::getArgLength(Start)};
      }
      if (Given.empty())
        continue;
      // Only the end of an argument that meets the operator is pasted.
      const Token &Joined = Index == First ? Given.back() : Given.front();
      Found.Operands.push_back({PP.getSpelling(Joined), Joined.getLocation(), Parameter >= 0});
    }
    for (const Operand &Next : Found.Operands)
      Results[PP.getSourceManager().getSpellingLoc(Next.Where)].insert(Found.result());
    Made[{Name.getLocation(), Body[First].getLocation()}] = std::move(Found);
  }
}

const Pastes::Paste *Pastes::behind(SourceLocation Token) const {
  const SourceManager &SM = PP.getSourceManager();
  while (SM.isMacroArgExpansion(Token))
    Token = SM.getImmediateSpellingLoc(Token);
  if (Token.isFileID() || !SM.isWrittenInScratchSpace(SM.getSpellingLoc(Token)))
    return nullptr;
  SourceLocation First = SM.getImmediateExpansionRange(Token).getBegin();
  if (First.isFileID())
    return nullptr;
  auto Found =
      Made.find({SM.getImmediateExpansionRange(First).getBegin(), SM.getSpellingLoc(First)});
  return Found == Made.end() ? nullptr : &Found->second;
}

} // namespace cuda_migrate
