#include "tool/frontend/Preludes.h"

#include "matchers/model/Failure.h"
#include "matchers/source/Disk.h"

#include "llvm/ADT/StringExtras.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Workers inherit them all, though each touches only its own.
constexpr size_t MaxMappedBytes = 768 << 20;

std::string pathOf(uint64_t Digest) { return "/cuda-migrate-" + utohexstr(Digest) + ".pch"; }

std::string sourcePathOf(const Prelude::Recipe &Made) { return pathOf(hashOf(Made)) + ".h"; }

std::string sourceOf(const Prelude::Recipe &Made) {
  std::string Source;
  for (const LibraryHeader &Header : Made.Headers)
    Source += "#include <" + Header.Name + ">\n";
  // The unit will include them again, which not every header can bear.
  return Source + Source;
}

std::string familyKeyOf(Prelude::Recipe Sibling) {
  Sibling.Headers.clear();
  return "siblings" + Sibling.key();
}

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

bool Prelude::includes(StringRef Name) const {
  std::string Ending = "/" + Name.str();
  return any_of(make_first_range(About.Tried),
                [&](StringRef Path) { return Path.ends_with(Ending); });
}

Precompiled startFrom(const Prelude *Last) {
  Precompiled Start{Last ? pathOf(Last->About.Digest) : ""};
  for (; Last; Last = Last->Parent.get()) {
    Start.Files[pathOf(Last->About.Digest)] = Last->Stored.Bytes;
    if (!Last->Source.empty())
      Start.Files[sourcePathOf(Last->Made)] = Last->Source;
    Start.Steps.insert(Start.Steps.begin(), &Last->Contents);
  }
  return Start;
}

void Preludes::refresh(const Program &P) {
  auto Now = std::chrono::steady_clock::now();
  if (Often && Disk && Now - Refreshed < std::chrono::seconds(2))
    return;
  Refreshed = Now;
  NoProject.WorkingDir = P.WorkingDir;
  Disk.emplace(NoProject);
  CurrentStamps.clear();
  if (any_of(make_second_range(Known),
             [&](const Handle &Ready) { return Ready && !Disk->confirms(Ready->About.Tried); }))
    Known.clear();
}

bool Preludes::isCurrent(const std::string &Key, uint64_t Stamp) {
  if (auto Ready = Known.find(Key); Ready != Known.end() && Ready->second)
    return Ready->second->Stamp == Stamp;
  auto [Current, IsNew] = CurrentStamps.try_emplace(Key);
  if (IsNew)
    if (auto About = Store.load<Prelude::Description>(Key); About && Disk->confirms(About->Tried))
      Current->second = hashOf(About->Tried);
  return Current->second == Stamp;
}

Preludes::Handle Preludes::find(const Prelude::Recipe &Wanted, const Handle &Parent) {
  auto [Found, IsNew] = Known.try_emplace(Wanted.key());
  auto About = IsNew ? Store.load<Prelude::Description>(Found->first) : std::nullopt;
  if (!About || !Disk->confirms(About->Tried) ||
      About->ParentDigest != (Parent ? Parent->About.Digest : 0))
    return Found->second;
  std::optional<Cache::Entry> Bytes = Store.get(pathOf(About->Digest));
  auto Contents = Store.load<PreludeContents>(bytesOf(About->Digest));
  if (Bytes && Contents)
    Found->second =
        std::make_shared<Prelude>(Wanted, std::move(*About), std::move(*Contents), Parent,
                                  std::move(*Bytes), Found->first, sourceOf(Wanted));
  return Found->second;
}

const std::set<LibraryHeaders> &Preludes::siblingsOf(Prelude::Recipe Sibling) {
  auto [Found, IsNew] = Families.try_emplace(familyKeyOf(std::move(Sibling)));
  if (IsNew)
    if (auto Earlier = Store.load<std::set<LibraryHeaders>>(Found->first))
      Found->second = std::move(*Earlier);
  return Found->second;
}

bool Preludes::mayBuild(const Prelude::Recipe &Wanted) const {
  size_t Mapped = 0;
  for (const Handle &Ready : make_second_range(Known))
    Mapped += Ready ? Ready->Stored.Bytes.size() : 0;
  auto Built = Known.find(Wanted.key());
  // Where several have failed, the cause is likely to be a macro that all share.
  auto FailedSiblings = count_if(Failed, [&](const Prelude::Recipe &Other) {
    return Other.ParentKey == Wanted.ParentKey && Other.Lang == Wanted.Lang &&
           Other.Defines == Wanted.Defines;
  });
  return Mapped < MaxMappedBytes && !Failed.contains(Wanted) && FailedSiblings < 2 &&
         (Built == Known.end() || !Built->second);
}

std::string Preludes::build(ArrayRef<std::pair<Prelude::Recipe, Handle>> Wanted) {
  auto Work = [&](size_t Task) {
    const auto &[Next, Parent] = Wanted[Task];
    Precompiled Start = startFrom(Parent.get());
    std::string Source = sourceOf(Next),
                Path = Source.empty() ? Tools.prelude() : sourcePathOf(Next);
    if (!Source.empty())
      Start.Files[Path] = Source;
    return bytesOf(precompile(Tools, *Disk, {Path, Next.Lang, {Next.Defines}}, Start));
  };
  std::string Problem;
  Tasks Named{.Stage = "precompiling", .Edition = [] { return 0; }};
  for (const Prelude::Recipe &Next : make_first_range(Wanted))
    Named.Files.push_back(Next.Headers.empty() ? "cuda_runtime.h" : Next.Headers.rbegin()->Name);
  runInWorkers(Named, Limits, Work, [&](size_t Task, Expected<std::string> Result) {
    Precompilation Made =
        Result ? valueOf<Precompilation>(*Result) : Precompilation{toString(Result.takeError())};
    const auto &[Next, Parent] = Wanted[Task];
    if (!Made.Problem.empty()) {
      Problem = Made.Problem;
      Failed.insert(Next);
      return;
    }
    if (!Disk->confirms(Made.Tried))
      noteUnrepeatable();
    Prelude::Description About{Parent ? Parent->About.Digest : 0, xxh3_64bits(Made.Bytes),
                               std::move(Made.Tried)};
    Store.put(pathOf(About.Digest), Made.Bytes);
    Store.putPacked(bytesOf(About.Digest), bytesOf(Made.Contents));
    Store.putPacked(Next.key(), bytesOf(About));
    if (!Next.Headers.empty()) {
      siblingsOf(Next);
      std::set<LibraryHeaders> &Family = Families[familyKeyOf(Next)];
      Family.insert(Next.Headers);
      Store.putPacked(familyKeyOf(Next), bytesOf(Family));
    }
    Store.trim(Made.Bytes.size());
    Known[Next.key()] =
        std::make_shared<Prelude>(Next, std::move(About), std::move(Made.Contents), Parent,
                                  offHeap(Made.Bytes), Next.key(), sourceOf(Next));
  });
  return Problem;
}

Expected<Preludes::Handle> Preludes::base(const UnitCommand &Command) {
  if (Command.Lang != Language::Cuda)
    return nullptr;
  Prelude::Recipe Plain, Own;
  if (!find(Plain, nullptr))
    if (std::string Problem = build({{Plain, nullptr}}); !Problem.empty())
      return failure("the CUDA headers could not be precompiled: {0}. Check that g++ is installed, "
                     "or name another toolkit with --cuda-path",
                     Problem);
  Handle Usual = find(Plain, nullptr);
  // Clang would silently ignore a new macro in what is already compiled.
  for (StringRef Define : Command.Flags.Defines)
    if (Usual->Contents.mentions(macroOf(Define)))
      Own.Defines.push_back(Define.str());
  if (!find(Own, nullptr) && !Failed.contains(Own))
    build({{Own, nullptr}});
  return Failed.contains(Own) ? Usual : find(Own, nullptr);
}

} // namespace cuda_migrate
