#include "matchers/rules/textures/HandleHeader.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr char Template[] = {
#embed "texture_handles.h"
    , 0};
constexpr StringRef Stem = "texture_handles";
constexpr StringRef TypeNames[] = {"TextureHandle",   "TextureSettings", "SurfaceHandle",
                                   "SurfaceSettings", "TextureName",     "TextureSetup"};

/// Whether the project spells the name, and no parse found a declaration for it.
bool isUndeclared(Planner &Plan, const std::string &Name) {
  const Program &P = Plan.program();
  std::vector<Span> Spellings = Plan.ownSpellings(Name);
  for (const Span &Where : Spellings) {
    Plan.needReaders(Where.File);
    if (P.file(Where.File).macroAround(Where.Begin))
      continue;
    for (ParseId Id : Plan.readersOf(Where.File)) {
      const UnitIndex &Index = P.index(Id);
      auto Lost = Index.LostNames.find(Name);
      if (Index.covers(Where) &&
          (Lost == Index.LostNames.end() || !Lost->second.contains(Where.start())))
        return false;
    }
  }
  return !Spellings.empty();
}

} // namespace

HandleHeader::HandleHeader(Planner &Planning, std::string Lost)
    : GeneratedHeader(Planning.program(), std::move(Lost)), Plan(Planning) {
  // A type got the first of `Name`, `Name2` and so on that was free.
  for (StringRef Usual : TypeNames) {
    std::string Name = Usual.str();
    for (unsigned Next = 2; !Plan.program().spellingsOf(Name).empty(); ++Next) {
      if (isUndeclared(Plan, Name)) {
        FormerNames[Usual] = Name;
        want(Usual);
        break;
      }
      Name = Usual.str() + std::to_string(Next);
    }
  }
}

bool HandleHeader::refillLost(Planner &Plan) {
  bool Found = false;
  for (const auto &[Path, Lines] : findLost(Plan, Stem)) {
    HandleHeader Header(Plan, Path);
    if (Header.FormerNames.empty())
      continue;
    Fix Written;
    cantFail(Header.write(Written));
    reportLost(Plan, Lines, Written);
    Found = true;
  }
  return Found;
}

bool HandleHeader::isOne(const SourceFile &File) { return isGeneratedHeader(File, Stem); }

HandleHeader::HandleHeader(Planner &Planning, const std::set<std::string> &Users)
    : GeneratedHeader(Planning.program(), Stem, Users), Plan(Planning) {}

std::string HandleHeader::nameOf(StringRef Usual) {
  if (auto Former = FormerNames.find(Usual); Former != FormerNames.end())
    return Former->second;
  if (Plan.program().has(path()))
    for (const RawToken &Token : Plan.program().file(path()).tokens())
      if (Token.Text.rtrim("0123456789") == Usual)
        return Token.Text.str();
  return Plan.freshName(Usual.str(), Usual.str());
}

bool HandleHeader::isUsed(StringRef Identifier) {
  // Surface objects have the same functions, and need none of these.
  if (Identifier.starts_with("surf") && !Wanted.contains("SurfaceHandle"))
    return false;
  return Wanted.contains(Identifier) ||
         (!is_contained(TypeNames, Identifier) && !Plan.spellingsOf(Identifier).empty());
}

Error HandleHeader::write(Fix &Change) {
  std::string Whole = Template, Renamed;
  unsigned Copied = 0;
  for (const RawToken &Token : lex(Whole))
    if (is_contained(TypeNames, Token.Text)) {
      Renamed += Whole.substr(Copied, Token.Begin - Copied) + nameOf(Token.Text);
      Copied = Token.end();
    }
  Renamed += Whole.substr(Copied);
  return GeneratedHeader::write(Renamed, [&](StringRef Name) { return isUsed(Name); }, Change);
}

} // namespace cuda_migrate
