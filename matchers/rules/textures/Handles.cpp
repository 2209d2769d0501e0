#include "matchers/rules/textures/Handles.h"

#include "matchers/model/Failure.h"
#include "matchers/project/BuildEdits.h"
#include "matchers/rules/textures/Bindings.h"
#include "matchers/rules/textures/Members.h"
#include "matchers/rules/textures/ObjectHeader.h"
#include "matchers/rules/textures/WaitingLoops.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr StringRef ArrayBinds[] = {"cudaBindTextureToArray", "cudaBindTextureToMipmappedArray"};
constexpr StringRef ArrayFrees[] = {"cudaFreeArray", "cudaFreeMipmappedArray"};
constexpr StringRef Settings[] = {"normalized", "filterMode", "addressMode"};
constexpr StringRef UnorderedStreams[] = {"cudaStreamNonBlocking", "CU_STREAM_NON_BLOCKING",
                                          "cudaStreamBeginCapture", "cudaGraphAddKernelNode"};
constexpr StringRef OtherStreams[] = {"cudaStreamCreate", "cudaStreamCreateWithFlags",
                                      "cudaStreamCreateWithPriority", "cudaStreamPerThread",
                                      "cuStreamCreate"};
constexpr uint64_t ConstantBank = 64 << 10, HandleSize = 88;

bool rejectsWarnings(const Program &P) {
  return any_of(P.Builds.Commands, [](const BuildCommand &Command) {
    return any_of(Command.Words,
                  [](const Word &Next) { return StringRef(Next.Text).contains("all-warnings"); });
  });
}

/// Before: texture<float, 2> image;    After: static __constant__ TextureHandle<float, 2> image;
class Converter {
public:
  Converter(Planner &Planning, const std::set<std::string> &Owners)
      : Plan(Planning), P(Planning.program()), Header(Planning, Owners), Indirect(Planning),
        KeepsOld(Plan.options().Versions.Oldest < Version(12)) {
    if (KeepsOld)
      Header.want("TEXTURE_MEMORY");
    if (rejectsWarnings(P))
      Header.want("nv_diag_suppress");
  }

  /// Every fix must ask for the same header.
  void prepare(const Group &Files) {
    for (const TypeSpelling &Type : Files.Spellings)
      Header.want(Type.Successor);
    for (const ReferenceVariable &Variable : make_second_range(Files.Variables))
      if (Variable.Arguments.valid())
        Header.want("TextureSetup");
    if (!Files.Members.empty())
      Header.want("memberTexture");
  }

  Expected<Fix> convert(const Group &Files) {
    if (KeepsOld && (!Files.Members.empty() || !fitsConstantBank(Files)))
      return failure("for a class member, or when constant memory is full, the fix needs --oldest "
                     "12 or later");
    if (givesNvccStandard(P, {"c++03"}, &Files.Units))
      return failure("it cannot become a kernel parameter, and a texture handle needs C++11; raise "
                     "the build's -std=c++03");
    if (!Files.Members.empty() && givesNvccStandard(P, {"c++11"}, &Files.Units))
      return failure(
          "a texture handle for a class member needs C++14; raise the build's -std=c++11");
    Memory = KeepsOld                  ? "TEXTURE_MEMORY "
             : fitsConstantBank(Files) ? "__constant__ "
                                       : "__device__ ";
    Fix Change{.Assumption = assumptionFor(Files)};
    std::map<std::string, std::vector<Span>> ByOwner = pointsByOwner(Files.Spellings);
    for (const TypeSpelling &Type : Files.Spellings) {
      for (ParseId Id : Plan.readersOf(Type.Where.File))
        if (P.command(Id).Lang == Language::C && P.index(Id).covers(Type.Where) &&
            P.command(Id).Assumed.empty())
          return failure("{0} is compiled as C, and texture handles need C++; compile it as C++",
                         P.displayPath(P.command(Id).File));
      Change.Edits.insert({Type.Where, Header.nameOf(Type.Successor)});
      if (Span Start = Type.UnparsedVariable; Start.valid()) {
        Tokens Before = P.file(Start.File).tokensIn(0, Start.Begin);
        Change.Edits.insert(
            {Start, (!Before.empty() && Before.back().Text == "static" ? "" : "static ") + Memory});
      }
    }
    for (const auto &[Id, Variable] : Files.Variables)
      if (Error Stuck = declare(Id, Variable, Change))
        return Stuck;
    if (Error Stuck = convertMembers(Plan, Files.Members, Change))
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
  /// Units that are compiled separately share one bank.
  bool fitsConstantBank(const Group &Files) const {
    std::map<std::string, uint64_t> Taken;
    auto BankOf = [&](ParseId Id) {
      return isCompiledSeparately(P, P.command(Id).File) ? "" : P.command(Id).File;
    };
    for (ParseId Id : make_first_range(Files.Variables))
      if (BankOf(Id).empty())
        Plan.needWholeProject();
    std::map<std::pair<std::string, std::string>, uint64_t> Sizes;
    for (ParseId Id : P.parseIds())
      for (const ConstantVariable &Variable : P.index(Id).Facts.all<ConstantVariable>()) {
        uint64_t &Size = Sizes[{P.command(Id).File, Variable.Name}];
        Taken[BankOf(Id)] += std::max(Size, Variable.Size) - Size;
        Size = std::max(Size, Variable.Size);
      }
    for (const auto &[Id, Variable] : Files.Variables)
      if (Sizes.try_emplace({P.command(Id).File, Variable.Name}).second &&
          (Taken[BankOf(Id)] += HandleSize) > ConstantBank)
        return false;
    return true;
  }

  bool mayBeLinked(const Group &Files, ParseId Id) const {
    return Files.Units.empty() || any_of(Files.Units, [&](const std::string &Unit) {
             return Plan.links().mayLinkTogether(Unit, P.command(Id).File);
           });
  }

  /// What the project's other programs do cannot disturb these textures.
  std::optional<Span> linkedSpelling(const Group &Files, ArrayRef<StringRef> Identifiers) const {
    for (StringRef Identifier : Identifiers)
      for (const Span &Where : Plan.spellingsOf(Identifier)) {
        if (isForeign(P.file(Where.File)))
          continue;
        Plan.needWholeProject();
        const std::vector<ParseId> &Readers = Plan.readersOf(Where.File);
        if (Readers.empty() || any_of(Readers, [&](ParseId Id) { return mayBeLinked(Files, Id); }))
          return Where;
      }
    return std::nullopt;
  }

  /// A bind makes later launches wait for earlier ones in other streams.
  std::optional<Span> waitAcrossStreams(const Group &Files) const {
    if (!linkedSpelling(Files, OtherStreams))
      return std::nullopt;
    for (ParseId Id : P.parseIds())
      for (const WaitingLoop &Loop : P.index(Id).Facts.all<WaitingLoop>())
        if (mayBeLinked(Files, Id))
          return Loop.Where;
    return linkedSpelling(Files, {"cuStreamWaitValue32", "cuStreamWaitValue64"});
  }

  /// The header must see each array being freed, if a setting could be stored after that.
  void addArrayFrees(const Group &Files, std::map<std::string, std::vector<Span>> &ByOwner,
                     Fix &Change) {
    if (Files.Variables.empty() || !spellingOfAny(Plan, ArrayBinds) ||
        !spellingOfAny(Plan, Settings))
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
  std::optional<Span> unwatchedRelease(const Group &Files) const {
    for (StringRef Free : ArrayFrees)
      for (const Span &Use : Plan.spellingsOf(Free))
        if (Tokens Rest = P.file(Use.File).tokensIn(Use.End, UINT_MAX);
            !Rest.empty() && !Rest[0].is(tok::l_paren) && !isForeign(P.file(Use.File)))
          return Use;
    return linkedSpelling(Files, {"cudaGraphicsSubResourceGetMappedArray", "cuArrayDestroy"});
  }

  std::string assumptionFor(const Group &Files) const {
    if (std::optional<Span> Stream = linkedSpelling(Files, UnorderedStreams))
      return formatv("no bind can overlap a launch that reads the texture in a non-blocking stream "
                     "or a graph ({0}); binds are ordered with the default stream",
                     P.displayPlace(*Stream));
    if (std::optional<Span> Wait = waitAcrossStreams(Files))
      return formatv("no kernel waits for a later one in another stream ({0}); a bind synchronises "
                     "all blocking streams",
                     P.displayPlace(*Wait));
    if (std::optional<Span> Release = unwatchedRelease(Files);
        Release && spellingOfAny(Plan, ArrayBinds) && spellingOfAny(Plan, Settings))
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
    if (Fetches && Indirect.areBoundElsewhere())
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
    if (Indirect.isBoundByDriver(Variable))
      return Stuck("is bound through the driver API; pass its kernels a CUtexObject instead");
    if (std::optional<Span> Assembly = Indirect.assemblyWith(Id, Variable))
      return Stuck("is used by the inline PTX at " + P.displayPlace(*Assembly) +
                   "; fetch it in C++, or give the PTX a cudaTextureObject_t as an \"l\" operand");
    std::set<std::string> Sought = Indirect.soughtNames(Variable);
    if (KeepsOld && (!Sought.empty() || Variable.Arguments.valid()))
      return Stuck("is looked up by name or has constructor arguments, for which the fix needs "
                   "--oldest 12 or later");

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
    if (Indirect.isShared(Id, Variable)) {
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
    auto After = unsigned(Home.text().take_front(Home.lineAfter(End.End)).rtrim("\r\n").size());
    for (const std::string &Name : Sought)
      Change.Edits.insert(
          {{End.File, After, After},
           Break + Companion("TextureName", Name == Variable.Name ? "_name" : "_full_name") +
               "(\"" + Name + "\", " + Variable.Name + ");"});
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

  Planner &Plan;
  const Program &P;
  HandleHeader Header;
  IndirectUses Indirect;
  bool KeepsOld;
  std::string Memory;
};

} // namespace

std::vector<Expected<Fix>> planHandles(Planner &Plan, ArrayRef<Group> Groups) {
  std::set<std::string> Owners;
  for (const Group &Files : Groups)
    for (const TypeSpelling &Type : Files.Spellings)
      Owners.insert(Type.Owner);
  std::vector<Expected<Fix>> Results;
  if (Owners.empty())
    return Results;
  Converter Handles(Plan, Owners);
  for (const Group &Files : Groups)
    Handles.prepare(Files);
  for (const Group &Files : Groups)
    Results.push_back(Handles.convert(Files));
  return Results;
}

} // namespace cuda_migrate
