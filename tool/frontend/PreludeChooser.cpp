#include "tool/frontend/PreludeChooser.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// In parses of the same headers.
constexpr double PrecompilingCost = 1.7;
/// A unit that has refused so many preludes gets no more.
constexpr unsigned MostRefusals = 4;

LibraryHeaders headersOf(const Prelude *Step) {
  LibraryHeaders All;
  for (; Step; Step = Step->Parent.get())
    All.insert(Step->Made.Headers.begin(), Step->Made.Headers.end());
  return All;
}

bool holds(const Prelude *Step, const LibraryHeader &Header) {
  return Step && (Step->Contents.has(Header.File) || holds(Step->Parent.get(), Header));
}

} // namespace

LibraryHeaders PreludeChooser::Seeker::rest() const {
  LibraryHeaders Rest = All;
  std::erase_if(Rest, [&](const LibraryHeader &Header) { return holds(Start.get(), Header); });
  return Rest;
}

void PreludeChooser::listHeaders(FileView &View, std::vector<Seeker> &Seekers) {
  std::vector<uint64_t> Keys(Seekers.size());
  std::vector<size_t> Unlisted;
  Tasks Named{.Stage = "scanning", .Edition = [] { return 0; }};
  for (auto [Index, Parse] : enumerate(Seekers)) {
    const UnitCommand &Command = *Parse.Asked->Command;
    const SourceFile *Own = View.look(Command.File).Own;
    if (!Own || Command.Lang == Language::C)
      continue;
    Keys[Index] =
        hashOf(Command.File, Command.Flags.Defines, Command.Flags.IncludeDirs, Command.Assumed,
               to_vector(map_range(Own->includes(), std::mem_fn(&Inclusion::Name))));
    if (Listed.try_emplace(Keys[Index]).second) {
      Unlisted.push_back(Index);
      Named.Files.push_back(Parse.Asked->Name);
    }
  }
  runInWorkers(
      Named, Limits,
      [&](size_t Task) {
        const Seeker &Parse = Seekers[Unlisted[Task]];
        return bytesOf(
            libraryHeaders(Tools, View, *Parse.Asked->Command, startFrom(Parse.Base.get())));
      },
      [&](size_t Task, Expected<std::string> Result) {
        if (std::optional<std::string> Bytes = expectedToOptional(std::move(Result)))
          Listed[Keys[Unlisted[Task]]] = valueOf<LibraryHeaders>(*Bytes);
      });
  for (auto [Parse, Key] : zip(Seekers, Keys)) {
    const auto &[Files, Count] = Refused[Parse.Asked->Command->File];
    for (const LibraryHeader &Header : Listed[Key])
      if (Count < MostRefusals && !Files.contains(Header.File))
        Parse.All.insert(Header);
  }
}

Prelude::Recipe PreludeChooser::nextRecipe(const Seeker &Parse) const {
  const UnitCommand &Command = *Parse.Asked->Command;
  Prelude::Recipe Next{Parse.Start ? Parse.Start->Key : "", Command.Lang};
  for (StringRef Define : Command.Flags.Defines)
    if (StringRef Macro = macroOf(Define);
        Macro.ends_with("_SOURCE") || Macro.starts_with("THRUST_") ||
        Macro.starts_with("_GLIBCXX") || Influential.contains(Macro))
      Next.Defines.push_back(Define.str());
  return Next;
}

bool PreludeChooser::descend(Seeker &Parse) {
  const UnitCommand &Command = *Parse.Asked->Command;
  Prelude::Recipe Next = nextRecipe(Parse);
  std::multimap<unsigned, LibraryHeaders, std::greater<>> BestFirst;
  for (const LibraryHeaders &Built : Compiled.siblingsOf(Next))
    if (std::ranges::includes(Parse.All, Built))
      BestFirst.emplace(parsingCost(Built, {}), Built);
  for (const LibraryHeaders &Built : make_second_range(BestFirst)) {
    Next.Headers = Built;
    Handle Step = Compiled.find(Next, Parse.Start);
    if (!Step ||
        any_of(Refused[Command.File].first,
               [&](uint64_t File) {
                 return Step->Contents.has(File) && !(Parse.Base && Parse.Base->Contents.has(File));
               }) ||
        any_of(Parse.Asked->Shadowed, [&](StringRef Header) { return Step->includes(Header); }))
      continue;
    // Clang would silently ignore a new macro in what is already compiled.
    bool Fits = true;
    for (const std::string &Define : Command.Flags.Defines)
      if (!is_contained(Next.Defines, Define) && Step->Contents.mentions(macroOf(Define)) &&
          !(Parse.Base && is_contained(Parse.Base->Made.Defines, Define))) {
        Influential.emplace(macroOf(Define));
        Fits = false;
      }
    if (Fits)
      Parse.Start = Step;
    return true;
  }
  return false;
}

void PreludeChooser::planSteps(const Prelude::Recipe &Empty, std::vector<const Seeker *> Group,
                               std::vector<std::pair<Prelude::Recipe, Handle>> &Planned) {
  Handle Parent = Group[0]->Start;
  LibraryHeaders Earlier = headersOf(Parent.get());
  // Each step slows the units that start from it, and writing one reads much of its parent.
  double Overhead = 100 + parsingCost(Earlier, {}) / 4.0;
  struct Demand {
    LibraryHeaders Rest;
    double Parses = 0;
  };
  std::map<std::string, Demand> ByUnit;
  for (const Seeker *Parse : Group) {
    const UnitCommand &Command = *Parse->Asked->Command;
    LibraryHeaders Rest = Parse->rest();
    // A CUDA unit is likely to be parsed again, with a fix or for the device.
    double Expected = (Command.Lang == Language::Cuda ? 1 : 0) + (Often ? 20 : 0) +
                      EarlierParses[Command.File] / 2.0;
    ++ByUnit.try_emplace(bytesOf(Command.File, Rest), Demand{Rest, Expected}).first->second.Parses;
  }
  for (;;) {
    std::map<LibraryHeader, Demand> ByHeader;
    for (const Demand &Unit : make_second_range(ByUnit))
      for (const LibraryHeader &Header : Unit.Rest) {
        Demand &Common = ByHeader.try_emplace(Header, Demand{Unit.Rest}).first->second;
        std::erase_if(Common.Rest,
                      [&](const LibraryHeader &Other) { return !Unit.Rest.contains(Other); });
        Common.Parses += Unit.Parses;
      }
    Prelude::Recipe Best, Next = Empty;
    double BestGain = Overhead;
    for (const Demand &Common : make_second_range(ByHeader)) {
      Next.Headers = Common.Rest;
      if (double Gain = (Common.Parses - PrecompilingCost) * parsingCost(Common.Rest, Earlier);
          Gain > BestGain && Compiled.mayBuild(Next))
        std::tie(Best, BestGain) = {Next, Gain};
    }
    if (Best.Headers.empty())
      return;
    std::erase_if(ByUnit, [&](const auto &Unit) {
      return std::ranges::includes(Unit.second.Rest, Best.Headers);
    });
    Planned.emplace_back(std::move(Best), Parent);
  }
}

Expected<std::vector<PreludeChooser::Handle>> PreludeChooser::provide(FileView &View,
                                                                      ArrayRef<Request> Units) {
  std::vector<Seeker> Seekers;
  for (const Request &Unit : Units) {
    Expected<Handle> Base = Compiled.base(*Unit.Command);
    if (!Base)
      return Base.takeError();
    Seekers.push_back({&Unit, *Base, *Base});
  }
  listHeaders(View, Seekers);
  for (;;) {
    for (Seeker &Parse : Seekers)
      while (descend(Parse))
        ;
    std::map<Prelude::Recipe, std::vector<const Seeker *>> Groups;
    for (const Seeker &Parse : Seekers)
      Groups[nextRecipe(Parse)].push_back(&Parse);
    std::vector<std::pair<Prelude::Recipe, Handle>> Planned;
    for (const auto &[Empty, Group] : Groups)
      planSteps(Empty, Group, Planned);
    if (Planned.empty())
      break;
    Compiled.build(Planned);
  }
  std::vector<Handle> Starts;
  for (const Seeker &Parse : Seekers) {
    ++EarlierParses[Parse.Asked->Command->File];
    Starts.push_back(Parse.Start);
  }
  return Starts;
}

void PreludeChooser::refuse(const UnitCommand &Command, const Prelude &Start,
                            const std::set<uint64_t> &Unfit) {
  auto &[Files, Count] = Refused[Command.File];
  // The parses of one unit with other branches mostly refuse the same files.
  Count += !std::ranges::includes(Files, Unfit);
  Files.insert(Unfit.begin(), Unfit.end());
  for (size_t Known = 0; std::exchange(Known, Files.size()) != Files.size();)
    for (const Prelude *Step = &Start; Step; Step = Step->Parent.get())
      for (auto [Outer, Inner] : Step->Contents.Includes)
        if (Files.contains(Inner) && !Step->Made.Headers.empty())
          Files.insert(Outer);
}

} // namespace cuda_migrate
