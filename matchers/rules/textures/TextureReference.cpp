#include "matchers/api/TablePlan.h"
#include "matchers/ast/Matching.h"
#include "matchers/model/Failure.h"
#include "matchers/project/BuildEdits.h"
#include "matchers/rules/textures/HandleHeader.h"
#include "matchers/rules/textures/References.h"
#include "matchers/rules/textures/Spellings.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr StringRef Lookups[] = {"cudaGetTextureReference", "cudaGetSurfaceReference"};
constexpr StringRef Binds[] = {"cudaBindTexture", "cudaBindTexture2D", "cudaBindTextureToArray",
                               "cudaBindTextureToMipmappedArray", "cudaBindSurfaceToArray"};
constexpr StringRef ArrayBinds[] = {"cudaBindTextureToArray", "cudaBindTextureToMipmappedArray"};
constexpr StringRef ArrayFrees[] = {"cudaFreeArray", "cudaFreeMipmappedArray"};
constexpr StringRef Settings[] = {"normalized", "filterMode", "addressMode"};
constexpr StringRef DriverLookups[] = {"cuModuleGetTexRef", "cuModuleGetSurfRef"};
constexpr StringRef UnorderedStreams[] = {"cudaStreamNonBlocking", "CU_STREAM_NON_BLOCKING",
                                          "cudaStreamBeginCapture", "cudaGraphAddKernelNode"};

/// Files that a unit reads together must agree on their types, and so get one fix.
struct Group {
  std::vector<TypeSpelling> Spellings;
  std::vector<std::pair<ParseId, ReferenceVariable>> Variables;
  std::vector<NamedReference> Named;
};

/// Before: texture<float, 2> image;    After: static __constant__ TextureHandle<float, 2> image;
class Converter {
public:
  Converter(Planner &Planning, const std::set<std::string> &Owners)
      : Plan(Planning), P(Planning.program()), Header(Planning, Owners),
        KeepsOld(Plan.options().Versions.Oldest < Version(12)),
        Memory(KeepsOld ? "TEXTURE_MEMORY " : "__constant__ ") {
    if (KeepsOld)
      Header.want("TEXTURE_MEMORY");
    findSoughtNames();
  }

  /// Every fix must ask for the same header.
  void prepare(const Group &Files) {
    for (const TypeSpelling &Type : Files.Spellings)
      Header.want(Type.Successor);
    for (const ReferenceVariable &Variable : make_second_range(Files.Variables))
      if (Variable.Arguments.valid())
        Header.want("TextureSetup");
  }

  Expected<Fix> convert(const Group &Files) {
    if (!Plan.options().HasToolkit)
      return failure("{0}", NoToolkit);
    Fix Change{.Assumption = assumptionFor(Files)};
    std::map<std::string, std::vector<Span>> ByOwner;
    for (const TypeSpelling &Type : Files.Spellings) {
      for (ParseId Id : Plan.readersOf(Type.Where.File))
        if (P.command(Id).Lang == Language::C && P.index(Id).covers(Type.Where) &&
            P.command(Id).Assumed.empty())
          return failure("{0} is compiled as C, and handles need C++; compile it as C++",
                         P.displayPath(P.command(Id).File));
      Change.Edits.insert({Type.Where, Header.nameOf(Type.Successor)});
      ByOwner[Type.Owner].push_back(
          Type.Owner == Type.Where.File ? Type.Where : Span{Type.Owner, UINT_MAX, UINT_MAX});
      if (Span Start = Type.UnparsedVariable; Start.valid()) {
        Tokens Before = P.file(Start.File).tokensIn(0, Start.Begin);
        Change.Edits.insert(
            {Start, (!Before.empty() && Before.back().Text == "static" ? "" : "static ") + Memory});
      }
    }
    for (const auto &[Id, Variable] : Files.Variables)
      if (Error Stuck = declare(Id, Variable, Change))
        return Stuck;
    for (const NamedReference &Use : Files.Named)
      Change.Edits.insert({Use.Literal, Use.Address});
    addArrayFrees(Files, ByOwner, Change);
    // A macro of the project's, such as `width`, may have spoilt the header the first time.
    if (any_of(Files.Spellings,
               [&](const TypeSpelling &Type) { return Plan.wasWithdrawn(Type.Where); }))
      for (ParseId Id : make_first_range(Files.Variables)) {
        ByOwner.erase(P.command(Id).File);
        Header.includeFirst(P.file(P.command(Id).File), Change);
      }
    for (std::vector<Span> &Points : make_second_range(ByOwner)) {
      std::ranges::sort(Points);
      Header.include(Points, Change);
    }
    if (Error Stuck = Header.write(Change))
      return Stuck;
    return Change;
  }

private:
  std::optional<Span> spellingOfAny(ArrayRef<StringRef> Identifiers) const {
    for (StringRef Identifier : Identifiers)
      for (const Span &Where : Plan.spellingsOf(Identifier))
        if (!isForeign(P.file(Where.File)))
          return Where;
    return std::nullopt;
  }

  /// The names that lookups can be given at run time.
  void findSoughtNames() {
    std::set<Span> Direct;
    for (const Parse &Done : P.Parses)
      for (const NamedReference &Use : Done.Index->Facts.all<NamedReference>())
        if (!P.file(Use.Callee.File).macroAround(Use.Callee.Begin))
          Direct.insert(Use.Callee);
    for (StringRef Lookup : Lookups)
      for (const Span &Call : Plan.spellingsOf(Lookup)) {
        const SourceFile &File = P.file(Call.File);
        if (isForeign(File) || !isForNewToolkits(Plan, Call))
          continue;
        Plan.needParsed(Call);
        Tokens Rest = File.tokensIn(Call.End, File.text().size());
        Tokens Name = splitOutsideBrackets(Rest.take_front(closingBracket(Rest).value_or(0))
                                               .drop_front(closingBracket(Rest).has_value()),
                                           tok::comma)
                          .back();
        if (Direct.contains(Call) || (!Name.empty() && Name[0].is(tok::amp)))
          continue;
        if (Name.size() == 1 && Name[0].isString())
          Sought.insert(Name[0].unquoted().str());
        else
          SeeksAnyName = true;
      }
  }

  /// The header must see each array being freed, if a setting could be stored after that.
  void addArrayFrees(const Group &Files, std::map<std::string, std::vector<Span>> &ByOwner,
                     Fix &Change) {
    if (Files.Variables.empty() || !spellingOfAny(ArrayBinds) || !spellingOfAny(Settings))
      return;
    std::set<std::string> Owners(make_first_range(ByOwner).begin(),
                                 make_first_range(ByOwner).end());
    for (StringRef Free : ArrayFrees)
      for (const Span &Call : Plan.spellingsOf(Free)) {
        if (isForeign(P.file(Call.File)) || Owners.contains(Call.File))
          continue;
        Plan.needReaders(Call.File);
        for (ParseId Id : Plan.readersOf(Call.File)) {
          const UnitIndex &Index = P.index(Id);
          Place At = Index.FirstEntered.at(Call.File);
          At.back() = Call;
          if (any_of(Index.FirstEntered,
                     [&](const auto &Entry) {
                       return (Owners.contains(Entry.first) ||
                               HandleHeader::isOne(P.file(Entry.first))) &&
                              comesBefore(Entry.second, At);
                     }) ||
              none_of(make_first_range(Files.Variables), [&](ParseId Own) {
                return Plan.links().mayLinkTogether(P.command(Own).File, P.command(Id).File);
              }))
            continue;
          if (P.command(Id).Lang == Language::C)
            Change.Assumption = "no texture's settings change between the " + Free.str() + " at " +
                                P.displayPlace(Call) + " and the next bind";
          else
            ByOwner[Call.File].push_back(Call);
        }
      }
  }

  /// The header sees only direct calls of cudaFreeArray.
  std::optional<Span> unwatchedRelease() const {
    for (StringRef Free : ArrayFrees)
      for (const Span &Use : Plan.spellingsOf(Free))
        if (Tokens Rest = P.file(Use.File).tokensIn(Use.End, UINT_MAX);
            !Rest.empty() && !Rest[0].is(tok::l_paren) && !isForeign(P.file(Use.File)))
          return Use;
    return spellingOfAny({"cudaGraphicsSubResourceGetMappedArray", "cuArrayDestroy"});
  }

  std::string assumptionFor(const Group &Files) const {
    if (std::optional<Span> Stream = spellingOfAny(UnorderedStreams))
      return formatv("no bind can overlap a launch that reads the texture in a non-blocking stream "
                     "or a graph ({0}); binds are ordered with the default stream",
                     P.displayPlace(*Stream));
    if (std::optional<Span> Release = unwatchedRelease();
        Release && spellingOfAny(ArrayBinds) && spellingOfAny(Settings))
      return formatv(
          "no setting changes between the release of a bound array ({0}) and the next bind",
          P.displayPlace(*Release));
    for (const Span &Field : P.spellingsOf("addressMode"))
      if (Tokens Rest = P.file(Field.File).tokensIn(Field.End, UINT_MAX),
          Before = P.file(Field.File).tokensIn(0, Field.Begin);
          !Rest.empty() && !Rest[0].is(tok::l_square) && !Before.empty() &&
          is_contained({tok::period, tok::arrow}, Before.back().Kind) &&
          !isForeign(P.file(Field.File)))
        return formatv("the address modes are not written through their address ({0}) after a bind",
                       P.displayPlace(Field));
    bool Fetches = any_of(Files.Variables, [&](const auto &Entry) {
      return P.spellingsOf(Entry.second.Name).size() > 1;
    });
    if (Fetches && !spellingOfAny(Binds))
      return "no other program, such as PyCUDA, binds these by their names";
    return "";
  }

  Error declare(ParseId Id, const ReferenceVariable &Variable, Fix &Change) {
    auto Stuck = [&](const Twine &Why) {
      return failure("'{0}' at {1} {2}", Variable.Name, P.displayPlace(Variable.Where), Why.str());
    };
    if (!Variable.Obstacle.empty() || !Variable.Start.valid())
      return Stuck(Variable.Obstacle.empty() ? "is declared by a macro outside the project"
                                             : Variable.Obstacle);
    if (spellingOfAny(DriverLookups) && !spellingOfAny(Binds) &&
        !P.spellingsOf('"' + Variable.Name + '"').empty())
      return Stuck("is bound through the driver API; pass its kernels a CUtexObject instead");
    bool IsSought = SeeksAnyName || any_of(Sought, [&](StringRef Name) {
                      return Name.substr(Name.rfind(':') + 1) == Variable.Name;
                    });
    if (KeepsOld && (IsSought || Variable.Arguments.valid()))
      return Stuck(
          "is looked up by name or has constructor arguments, for which --oldest must be 12");

    for (const Span &Use : P.spellingsOf(Variable.Name))
      for (ParseId Reader : Plan.readersOf(Use.File))
        if (const UnitCommand &Command = P.command(Reader);
            Command.File == Use.File && Command.Lang != Language::Cuda && Command.Assumed.empty() &&
            P.index(Reader).covers(Variable.Where) && P.index(Reader).covers(Use))
          return Stuck("is used at " + P.displayPlace(Use) +
                       ", which nvcc does not compile; move that code to a .cu file");
    if (Variable.IdleArguments.valid())
      Change.Edits.insert({Variable.IdleArguments, ""});

    const SourceFile &File = P.file(Variable.Start.File);
    const RawToken &First = File.tokensIn(Variable.Start.Begin, File.text().size()).front();
    Span Keyword{File.path(), First.Begin, First.end()};
    Span End = endOf(Variable);
    if (isShared(Id, Variable)) {
      Change.Edits.insert({Variable.IsExtern && First.Text == "extern"
                               ? Span{File.path(), First.end() + 1, First.end() + 1}
                               : Variable.Start,
                           Memory});
    } else if (Variable.IsRedeclared) {
      // Without separate compilation the first declaration is the definition.
      if (!Variable.IsAlone || Variable.Arguments.valid())
        return Stuck("is declared twice; delete one");
      Span Whole{End.File, Variable.Extent.Begin, End.End};
      std::erase_if(Change.Edits, [&](const Edit &Inner) {
        return Whole.contains(Inner.Where) && Inner.Where != Whole;
      });
      Change.Edits.insert({Whole, ""});
      return Error::success();
    } else if (First.Text == "extern" || First.Text == "static") {
      Change.Edits.insert({Keyword, "static " + StringRef(Memory).rtrim().str()});
    } else {
      Change.Edits.insert({Variable.Start, (Variable.IsStatic ? "" : "static ") + Memory});
    }

    const SourceFile &Home = P.file(End.File);
    std::string Break = (Home.lineEnding() + Home.indentAt(Variable.Extent.Begin)).str();
    auto Companion = [&](StringRef Type, StringRef Suffix) {
      return formatv("static const {0} {1}", Header.nameOf(Type),
                     Plan.freshName(Variable.Name + Suffix.str(), Variable.Name + Suffix.str()))
          .str();
    };
    if (Variable.Arguments.valid())
      Change.Edits.insert({Variable.Arguments, ";" + Break + Companion("TextureSetup", "_setup") +
                                                   "(" + Variable.Name + ", "});
    if (IsSought) {
      auto After = unsigned(Home.text().take_front(Home.lineAfter(End.End)).rtrim("\r\n").size());
      for (const std::string &Name : SeeksAnyName ? std::set{Variable.Name} : Sought)
        if (StringRef(Name).substr(Name.rfind(':') + 1) == Variable.Name)
          Change.Edits.insert(
              {{End.File, After, After},
               Break + Companion("TextureName", Name == Variable.Name ? "_name" : "_full_name") +
                   "(\"" + Name + "\", " + Variable.Name + ");"});
    }
    return Error::success();
  }

  /// Past the semicolon, if the file has it.
  Span endOf(const ReferenceVariable &Variable) const {
    const SourceFile &File = P.file(Variable.Extent.File);
    Tokens Rest = File.tokensIn(Variable.Extent.End, File.text().size());
    if (!Rest.empty() && Rest[0].is(tok::comma))
      Rest = Rest.drop_until([](const RawToken &Token) { return Token.is(tok::semi); });
    return !Rest.empty() && Rest[0].is(tok::semi) ? Span{File.path(), Rest[0].end(), Rest[0].end()}
                                                  : Variable.Extent.finish();
  }

  /// A reference belonged to its file, unless separate compilation let others declare it.
  bool isShared(ParseId Id, const ReferenceVariable &Variable) const {
    return !Variable.IsStatic && isCompiledSeparately(P, P.command(Id).File) &&
           any_of(P.Parses, [&](const Parse &Done) {
             return any_of(Done.Index->Facts.all<ReferenceVariable>(),
                           [&](const ReferenceVariable &Other) {
                             return Other.IsExtern && Other.Name == Variable.Name;
                           });
           });
  }

  Planner &Plan;
  const Program &P;
  HandleHeader Header;
  bool KeepsOld;
  std::string Memory;
  std::set<std::string> Sought;
  bool SeeksAnyName = false;
};

std::map<StringRef, Group> groupByUnits(Planner &Plan, ArrayRef<TypeSpelling> Spellings) {
  const Program &P = Plan.program();
  EquivalenceClasses<StringRef> Together;
  for (const TypeSpelling &Type : Spellings) {
    Together.insert(Type.Where.File);
    for (ParseId Id : Plan.readersOf(Type.Where.File))
      Together.unionSets(Type.Where.File, P.command(Id).File);
  }
  std::map<StringRef, Group> Groups;
  for (const TypeSpelling &Type : Spellings)
    Groups[Together.getLeaderValue(Type.Where.File)].Spellings.push_back(Type);
  for (ParseId Id : P.parseIds()) {
    if (!Together.contains(P.command(Id).File))
      continue;
    Group &Files = Groups[Together.getLeaderValue(P.command(Id).File)];
    for (const ReferenceVariable &Variable : P.index(Id).Facts.all<ReferenceVariable>())
      if (isForNewToolkits(Plan, Variable.Where))
        Files.Variables.emplace_back(Id, Variable);
    append_range(Files.Named, P.index(Id).Facts.all<NamedReference>());
  }
  return Groups;
}

void reportDriverLookups(Planner &Plan) {
  for (StringRef Lookup : DriverLookups)
    for (const Span &Call : Plan.spellingsOf(Lookup)) {
      Plan.needParsed(Call);
      if (isForNewToolkits(Plan, Call) && !Plan.isExplained(Call) &&
          !StringRef(Call.File).ends_with("/cuda.h"))
        Plan.leave(
            Call,
            formatv("{0} needs a reference in the module, which nvcc no longer makes", Lookup),
            "replace the cuTexRef or cuSurfRef calls with cuTexObjectCreate or cuSurfObjectCreate, "
            "and pass the object to the kernel");
    }
}

void match(Finder &Find) {
  matchApiUses(Find);
  if (Find.unit().mentionsAny({"texture", "surface"}))
    matchReferences(Find);
  if (!Find.unit().mentionsAny(DriverLookups))
    return;
  // A project that loads the driver itself has a pointer for each function, called or not.
  Find.on(declRefExpr(to(varDecl(hasAnyName(DriverLookups)))), [](const Match &M) {
    if (M.use().Call)
      return;
    M.U.explain(M.use().Name);
    for (const clang::Decl *Declared : M.use().Target->redecls())
      M.U.explain(Declared->getLocation());
  });
}

void plan(Planner &Plan) {
  reportDriverLookups(Plan);
  // References wait for the next round, in which they find the header.
  if (HandleHeader::refillLost(Plan))
    return;
  std::vector<TypeSpelling> Spellings = findTypeSpellings(Plan);
  // The header of handles declares the old functions. Without any reference, none will come.
  auto Files = make_second_range(Plan.program().Files);
  if (Spellings.empty() && none_of(Files, [](const auto &File) { return isForeign(*File); }))
    planTable(Plan);
  if (Spellings.empty())
    return;
  std::set<std::string> Owners;
  for (const TypeSpelling &Type : Spellings)
    Owners.insert(Type.Owner);
  Converter Handles(Plan, Owners);
  std::map<StringRef, Group> Groups = groupByUnits(Plan, Spellings);
  for (const Group &Files : make_second_range(Groups))
    Handles.prepare(Files);
  for (const Group &Files : make_second_range(Groups)) {
    Expected<Fix> Change = Handles.convert(Files);
    auto Shared = Change ? std::make_shared<const Fix>(std::move(*Change)) : nullptr;
    std::string Reason = toString(Change.takeError());
    for (const TypeSpelling &Type : Files.Spellings) {
      std::string Message = formatv("{0} references were removed in CUDA 12",
                                    Type.Successor.starts_with("Texture") ? "texture" : "surface");
      if (Shared)
        Plan.report(Type.Where, Message, Shared);
      else
        Plan.leave(Type.Where, Message, Reason);
    }
  }
}

const RuleRegistration TextureReferenceRule({
    .Name = "texture-reference",
    .Summary = "a texture or surface reference is used, which CUDA 12 removed",
    .Needed = from<12000>,
    .Match = match,
    .Plan = plan,
    .Symptoms =
        {{.Pattern = "(texture|surface) is not a template|'(texture|surface)' does not name a "
                     "type|(cuda(Bind|Unbind|Get)(Texture|Surface)[A-Za-z0-9]*|(texture|surface)"
                     "Reference)'" UNDECLARED,
          .Cause =
              "CUDA 12 removed texture and surface references, and the functions that bind them."}},
});

} // namespace
} // namespace cuda_migrate
