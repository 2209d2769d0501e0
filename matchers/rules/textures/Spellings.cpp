#include "matchers/rules/textures/Spellings.h"

#include "matchers/rules/textures/HandleHeader.h"
#include "matchers/rules/textures/ObjectHeader.h"

#include "llvm/Support/Path.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

struct RemovedType {
  StringRef Name, Successor;
  bool IsTemplate;
};
constexpr RemovedType RemovedTypes[] = {{"texture", "TextureHandle", true},
                                        {"surface", "SurfaceHandle", true},
                                        {"textureReference", "TextureSettings", false},
                                        {"surfaceReference", "SurfaceSettings", false}};

/// The tokens past `<...>`. Nothing if they are no template arguments, as in `texture < count`.
std::optional<Tokens> pastArguments(const SourceFile &File, const Span &Name) {
  std::optional<WrittenCall> List = templateArgumentsAt(File, Name);
  if (!List || List->Arguments.empty())
    return std::nullopt;
  Tokens Inside = File.tokensIn(List->Arguments[0].Begin, List->Close.Begin);
  if (!Inside[0].isIdentifier() || any_of(Inside, [](const RawToken &Token) {
        return Token.is(tok::ampamp) || Token.is(tok::pipepipe);
      }))
    return std::nullopt;
  return File.tokensIn(List->Close.End, UINT_MAX);
}

class SpellingFinder {
public:
  explicit SpellingFinder(Planner &Planning) : Plan(Planning), P(Planning.program()) {
    for (ParseId Id : P.parseIds())
      for (const TemplateName &Name : P.index(Id).Facts.all<TemplateName>()) {
        TemplateName &Known = Understood.try_emplace(Name.Where, Name).first->second;
        if (Name.IsReference && !Known.IsReference)
          Known = Name;
        if (Name.IsReference)
          Owners.try_emplace(Name.Where.File, Name.Owner);
      }
  }

  std::vector<TypeSpelling> run() {
    for (const RemovedType &Type : RemovedTypes)
      for (const Span &Where : P.spellingsOf(Type.Name))
        consider(Type, Where);
    for (ParseId Id : P.parseIds())
      for (const ReferenceAlias &Alias : P.index(Id).Facts.all<ReferenceAlias>())
        needUses(Alias.Name);
    return std::move(Found);
  }

private:
  void needUses(const std::string &Name) {
    if (Followed.insert(Name).second)
      for (const Span &Use : P.spellingsOf(Name))
        need(Use);
  }

  void need(const Span &Where) {
    if (P.file(Where.File).inDirective(Where.Begin))
      return;
    Plan.needParsedAsCuda(Where);
    if (const MacroDefinition *Macro = P.file(Where.File).macroAround(Where.Begin))
      needUses(Macro->Name);
  }

  void consider(const RemovedType &Type, const Span &Where) {
    const SourceFile &File = P.file(Where.File);
    Tokens Before = File.tokensIn(0, Where.Begin);
    std::optional<Tokens> After = pastArguments(File, Where);
    auto Known = Understood.find(Where);
    bool IsUnderstood = Known != Understood.end();
    bool IsMember = !Before.empty() &&
                    is_contained({tok::period, tok::arrow, tok::coloncolon}, Before.back().Kind);
    if ((IsUnderstood ? !Known->second.IsReference : IsMember || (Type.IsTemplate && !After)) ||
        File.inDirective(Where.Begin) || !isForNewToolkits(Plan, Where) || isForeign(File))
      return;
    if (IsUnderstood && !File.macroAround(Where.Begin))
      Plan.needReaders(Where.File);
    else
      need(Where);
    if (!IsUnderstood && isOwnName(Type, Where))
      return;
    TypeSpelling Spelling{Where, Type.Successor,
                          Owners.contains(Where.File) ? Owners[Where.File] : Where.File.str()};
    // Clang drops a declaration whose texel type comes from a missing header.
    bool StartsStatement = Before.empty() || File.inDirective(Before.back().Begin) ||
                           File.macroAround(Before.back().Begin) ||
                           is_contained({";", "}", "{", "static"}, Before.back().Text);
    if (!IsUnderstood && Type.IsTemplate && StartsStatement && !File.macroAround(Where.Begin) &&
        After->size() > 1 && (*After)[0].isIdentifier() &&
        is_contained({tok::semi, tok::comma}, (*After)[1].Kind))
      Spelling.UnparsedVariable = Where.start();
    Found.push_back(std::move(Spelling));
  }

  /// Whether a unit that reads the place has something of its own by this name.
  bool isOwnName(const RemovedType &Type, const Span &Where) {
    return any_of(Plan.readersOf(Where.File), [&](ParseId Id) {
      const UnitIndex &Index = P.index(Id);
      if (!Type.IsTemplate)
        return any_of(make_first_range(Index.Files), [&](const std::string &Read) {
          return !HandleHeader::isOne(P.file(Read)) &&
                 sys::path::filename(Read).ends_with("_types.h") && isForeign(P.file(Read));
        });
      return any_of(Understood, [&](const auto &Entry) {
        const Span &Use = Entry.first;
        return !Entry.second.IsReference && Index.Files.contains(Use.File) &&
               P.text(Use) == Type.Name && pastArguments(P.file(Use.File), Use);
      });
    });
  }

  Planner &Plan;
  const Program &P;
  std::map<Span, TemplateName> Understood;
  std::map<std::string, std::string> Owners;
  std::set<std::string> Followed;
  std::vector<TypeSpelling> Found;
};

} // namespace

std::map<std::string, std::vector<Span>> pointsByOwner(ArrayRef<TypeSpelling> Spellings) {
  std::map<std::string, std::vector<Span>> Points;
  for (const TypeSpelling &Type : Spellings)
    Points[Type.Owner].push_back(
        Type.Owner == Type.Where.File ? Type.Where : Span{Type.Owner, UINT_MAX, UINT_MAX});
  for (std::vector<Span> &Own : make_second_range(Points))
    std::ranges::sort(Own);
  return Points;
}

bool isForeign(const SourceFile &File) {
  StringRef Name = sys::path::filename(File.path());
  if (HandleHeader::isOne(File) || ObjectHeader::isOne(File) ||
      is_contained({"cuda_runtime.h", "cuda_runtime_api.h", "cuda_texture_types.h",
                    "cuda_surface_types.h", "texture_fetch_functions.h", "surface_functions.h"},
                   Name))
    return true;
  return any_of(RemovedTypes, [&](const RemovedType &Type) {
    return !Type.IsTemplate && any_of(File.spellingsOf(Type.Name), [&](const Span &Spelling) {
      Tokens Rest = File.tokensIn(Spelling.End, File.text().size()),
             Before = File.tokensIn(0, Spelling.Begin);
      return !Rest.empty() && Rest[0].is(tok::l_brace) && !Before.empty() &&
             Before.back().Text == "struct";
    });
  });
}

bool isForNewToolkits(const Planner &Plan, const Span &Where) {
  const Version Removal(12);
  VersionRange New = Plan.options().Versions;
  New = {std::max(New.Oldest, Removal), std::max(New.Target, Removal)};
  return !Plan.program().file(Where.File).isForOtherToolkits(Where.Begin, New);
}

std::vector<TypeSpelling> findTypeSpellings(Planner &Plan) { return SpellingFinder(Plan).run(); }

} // namespace cuda_migrate
