#include "tool/frontend/Preludes.h"

#include "matchers/model/Failure.h"

#include "llvm/ADT/StringExtras.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Workers inherit them all, though each touches only its own.
constexpr size_t MaxMappedBytes = 768 << 20;

/// Precompiling takes as long as one and a half parses, and a little more whatever the headers.
size_t parsesWorthAPrelude(ArrayRef<std::string> Headers) {
  return any_of(Headers,
                [](StringRef Name) {
                  return is_contained({"thrust", "cub", "boost"}, Name.split('/').first);
                })
             ? 2
             : 4;
}

std::string pathOf(uint64_t Digest) { return "/cuda-migrate-" + utohexstr(Digest) + ".pch"; }

/// A fork copies the page tables of the heap, and not those of a mapped file.
Cache::Entry offHeap(StringRef Bytes) {
  int File = memfd_create("prelude", MFD_CLOEXEC);
  std::unique_ptr<MemoryBuffer> Owner;
  if (write(File, Bytes.begin(), Bytes.size()) == ssize_t(Bytes.size()))
    if (auto Mapped = MemoryBuffer::getOpenFileSlice(File, "prelude", Bytes.size(), 0))
      Owner = std::move(*Mapped);
  close(File);
  if (!Owner)
    Owner = MemoryBuffer::getMemBufferCopy(Bytes);
  Bytes = Owner->getBuffer();
  return {std::move(Owner), Bytes};
}

} // namespace

bool Prelude::mentions(StringRef Identifier) const {
  return binary_search(About.Mentioned, xxh3_64bits(Identifier));
}

bool Prelude::canLead(ArrayRef<LeadingHeader> Headers) const {
  for (const Prelude *Step = this; Step && Step->About.HeaderCount; Step = Step->Parent.get())
    for (const LeadingHeader &Header : Headers.take_front(About.HeaderCount))
      if (any_of(Header.SetBefore, [&](StringRef Macro) { return Step->mentions(Macro); }) ||
          any_of(Header.TestedBefore, [&](StringRef Macro) {
            return binary_search(Step->About.Set, xxh3_64bits(Macro));
          }))
        return false;
  return true;
}

bool Prelude::includes(StringRef Name) const {
  std::string Ending = "/" + Name.str();
  return any_of(make_first_range(About.Tried),
                [&](StringRef Path) { return Path.ends_with(Ending); });
}

Precompiled startFrom(const Prelude *Last) {
  Precompiled Start{Last ? pathOf(Last->About.Digest) : ""};
  for (; Last; Last = Last->Parent.get()) {
    Start.Files[pathOf(Last->About.Digest)] = Last->Stored.Bytes;
    if (!Last->About.Source.empty())
      Start.Files[Last->About.SourcePath] = Last->About.Source;
  }
  return Start;
}

void Preludes::refresh(const Program &P) {
  NoProject.WorkingDir = P.WorkingDir;
  Disk.emplace(NoProject);
  CurrentStamps.clear();
  if (any_of(make_second_range(Known),
             [&](const Handle &Ready) { return Ready && !Disk->confirms(Ready->About.Tried); }))
    Known.clear();
}

bool Preludes::isCurrent(const std::string &Key, uint64_t Stamp) {
  auto [Current, IsNew] = CurrentStamps.try_emplace(Key);
  if (IsNew)
    if (auto About = Store.load<Prelude::Description>(Key); About && Disk->confirms(About->Tried))
      Current->second = hashOf(About->Tried);
  return Current->second == Stamp;
}

Preludes::Handle Preludes::find(const std::string &Key) {
  auto [Found, IsNew] = Known.try_emplace(Key);
  auto About = IsNew ? Store.load<Prelude::Description>(Key) : std::nullopt;
  if (!About || !Disk->confirms(About->Tried))
    return Found->second;
  Handle Parent = About->ParentKey.empty() ? nullptr : find(About->ParentKey);
  if (About->ParentDigest == (Parent ? Parent->About.Digest : 0))
    if (std::optional<Cache::Entry> Bytes = Store.get(pathOf(About->Digest)))
      Found->second = std::make_shared<Prelude>(
          Prelude{Key, *About, Parent, std::move(*Bytes), hashOf(About->Tried)});
  return Found->second;
}

Preludes::Handle Preludes::longest(Recipe Wanted) {
  for (; !Wanted.Headers.empty(); Wanted.Headers.pop_back())
    if (Handle Found = find(bytesOf(Wanted)))
      return Found;
  return nullptr;
}

std::string Preludes::build(ArrayRef<std::pair<Recipe, Handle>> Wanted) {
  std::vector<Prelude::Description> Planned;
  for (const auto &[Next, Parent] : Wanted) {
    Prelude::Description &About = Planned.emplace_back();
    if (Parent)
      About = {Parent->Key, Parent->About.Digest};
    About.SourcePath = Next.Headers.empty() ? Tools.prelude() : pathOf(hashOf(Next)) + ".h";
    About.HeaderCount = Next.Headers.size();
    for (const std::string &Header : Next.Headers)
      About.Source += "#include <" + Header + ">\n";
    // The unit will include them again, which not every header can bear.
    About.Source += About.Source;
  }
  auto Work = [&](size_t Task) {
    const auto &[Next, Parent] = Wanted[Task];
    Precompiled Start = startFrom(Parent.get());
    if (!Planned[Task].Source.empty())
      Start.Files[Planned[Task].SourcePath] = Planned[Task].Source;
    return bytesOf(
        precompile(Tools, *Disk, {Planned[Task].SourcePath, Next.Lang, {Next.Defines}}, Start));
  };
  std::string Problem;
  runInWorkers(Wanted.size(), Limits, Work, [&](size_t Task, Expected<std::string> Result) {
    Precompilation Made =
        Result ? valueOf<Precompilation>(*Result) : Precompilation{toString(Result.takeError())};
    const auto &[Next, Parent] = Wanted[Task];
    if (!Made.Problem.empty()) {
      Problem = Made.Problem;
      Failed.insert(Next);
      return;
    }
    Prelude::Description &About = Planned[Task];
    About.Digest = xxh3_64bits(Made.Bytes);
    About.Tried = std::move(Made.Tried);
    About.Mentioned = std::move(Made.Mentioned);
    About.Set = std::move(Made.Set);
    Store.put(pathOf(About.Digest), Made.Bytes);
    Store.putPacked(bytesOf(Next), bytesOf(About));
    Store.trim(Made.Bytes.size());
    Known[bytesOf(Next)] = std::make_shared<Prelude>(
        Prelude{bytesOf(Next), About, Parent, offHeap(Made.Bytes), hashOf(About.Tried)});
  });
  return Problem;
}

Expected<Preludes::Handle> Preludes::base(const UnitCommand &Command) {
  if (Command.Lang != Language::Cuda)
    return nullptr;
  Recipe Plain{Language::Cuda}, Own = Plain;
  if (!find(bytesOf(Plain)))
    if (std::string Problem = build({{Plain, nullptr}}); !Problem.empty())
      return failure("the CUDA headers could not be precompiled: {0}. Check that g++ is installed, "
                     "or name another toolkit with --cuda-path",
                     Problem);
  Handle Usual = find(bytesOf(Plain));
  // Clang would silently ignore a new macro in what is already compiled.
  for (StringRef Define : Command.Flags.Defines)
    if (Usual->mentions(Define.ltrim('-').split('=').first))
      Own.Defines.push_back(Define.str());
  if (!find(bytesOf(Own)) && !Failed.contains(Own))
    build({{Own, nullptr}});
  return Failed.contains(Own) ? Usual : find(bytesOf(Own));
}

void Preludes::buildShared(const std::map<Recipe, Handle> &Starts) {
  auto Extends = [](const Recipe &Longer, const Recipe &Start) {
    return Longer.Lang == Start.Lang && Longer.Defines == Start.Defines &&
           std::ranges::mismatch(Start.Headers, Longer.Headers).in1 == Start.Headers.end();
  };
  // A start is worth a prelude where its units part ways. In order, those that extend it follow it.
  std::vector<std::pair<Recipe, Handle>> Pending;
  for (auto Start = Starts.begin(); Start != Starts.end(); ++Start)
    if (auto Next = std::next(Start);
        Demand[Start->first] >= (Often ? 1 : parsesWorthAPrelude(Start->first.Headers)) &&
        (Next == Starts.end() || !Extends(Next->first, Start->first) ||
         Demand[Next->first] < Demand[Start->first]))
      Pending.emplace_back(*Start);
  for (size_t Mapped = 0; !Pending.empty() && Mapped < MaxMappedBytes;) {
    std::vector<std::pair<Recipe, Handle>> Now, Later;
    for (const auto &[Start, Base] : Pending)
      if (Now.size() == Limits.Jobs || (!Now.empty() && Extends(Start, Now.back().first)))
        Later.emplace_back(Start, Base);
      else if (none_of(Failed, [&](const Recipe &Bad) {
                 return !Bad.Headers.empty() && Extends(Start, Bad);
               }))
        Now.emplace_back(Start, longest(Start) ? longest(Start) : Base);
    build(Now);
    Pending = std::move(Later);
    Mapped = 0;
    for (const Handle &Ready : make_second_range(Known))
      Mapped += Ready ? Ready->Stored.Bytes.size() : 0;
  }
}

Expected<std::vector<Preludes::Handle>> Preludes::provide(FileView &View, ArrayRef<Request> Units) {
  std::vector<Handle> Chosen(Units.size());
  std::vector<size_t> Candidates;
  for (auto [Index, Unit] : enumerate(Units)) {
    if (Error Stuck = base(*Unit.Command).moveInto(Chosen[Index]))
      return Stuck;
    if (Unit.Command->Lang != Language::C && Unit.Command->Flags.ForcedIncludes.empty() &&
        View.look(Unit.Command->File).Own)
      Candidates.push_back(Index);
  }

  std::vector<std::vector<LeadingHeader>> Leading(Units.size());
  runInWorkers(
      Candidates.size(), Limits,
      [&](size_t Task) {
        size_t Index = Candidates[Task];
        return bytesOf(
            leadingHeaders(Tools, View, *Units[Index].Command, startFrom(Chosen[Index].get())));
      },
      [&](size_t Task, Expected<std::string> Result) {
        if (std::optional<std::string> Bytes = expectedToOptional(std::move(Result)))
          Leading[Candidates[Task]] = valueOf<std::vector<LeadingHeader>>(*Bytes);
      });
  auto RecipeOf = [&](size_t Index) {
    Recipe Whole{Units[Index].Command->Lang, Units[Index].Command->Flags.Defines};
    for (const LeadingHeader &Header : Leading[Index])
      Whole.Headers.push_back(Header.Name);
    return Whole;
  };

  std::map<Recipe, Handle> Starts;
  for (size_t Index : Candidates)
    for (Recipe Start = RecipeOf(Index); !Start.Headers.empty() && !find(bytesOf(Start));
         Start.Headers.pop_back()) {
      ++Demand[Start];
      Starts[Start] = Chosen[Index];
    }
  buildShared(Starts);

  for (size_t Index : Candidates) {
    Handle Longest = longest(RecipeOf(Index));
    for (Handle Step = Longest; Step && Step->About.HeaderCount; Step = Step->Parent)
      if ((Step == Longest && !Step->canLead(Leading[Index])) ||
          any_of(Units[Index].Shadowed, [&](StringRef Header) { return Step->includes(Header); }))
        Longest = Step->Parent;
    if (Longest)
      Chosen[Index] = Longest;
  }
  return Chosen;
}

} // namespace cuda_migrate
