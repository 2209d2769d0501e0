#include "tool/frontend/Parser.h"

#include "matchers/model/Profile.h"
#include "matchers/source/Disk.h"
#include "tool/frontend/PreludeChooser.h"
#include "tool/frontend/Results.h"
#include "tool/project/SavedText.h"
#include "tool/project/Tree.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

using FileIds = std::set<uint64_t>;

/// What a worker sends, ahead of any index.
struct Outcome {
  /// Files of the prelude that must not precede the unit.
  FileIds Refused;
  Lookups Tried;
};

/// Units that start alike often refuse the same files, for what a header of the project does. After
/// some in a row, only a sample of the rest is asked.
class Refusals {
public:
  /// There are no files if the unit took its start.
  void note(const Prelude *Start, const FileIds &Files) {
    Streak &Last = ByStart[Start];
    FileIds Common = set_intersection(Last.Files, Files);
    Last = Common.empty() ? Streak{Files, 1} : Streak{Common, Last.Length + 1};
  }

  /// The files that the next unit is taken to refuse.
  FileIds predict(const Prelude *Start) {
    constexpr unsigned ShortestStreak = 4, SampleInterval = 8;
    Streak &Last = ByStart[Start];
    return Last.Length >= ShortestStreak && ++Last.Skipped % SampleInterval ? Last.Files
                                                                            : FileIds();
  }

private:
  struct Streak {
    FileIds Files;
    unsigned Length = 0, Skipped = 0;
  };
  std::map<const Prelude *, Streak> ByStart;
};

/// Only the preprocessor finds what `#include MACRO` names.
Error addUnlistedFiles(Program &P, const UnitIndex &Index) {
  for (const std::string &Path : make_first_range(Index.Files))
    if (!P.Files.contains(Path)) {
      Expected<std::string> Bytes = readBytes(Path);
      if (!Bytes)
        return createFileError(P.displayPath(Path), Bytes.takeError());
      P.Files[Path] = withLineFeeds(P, Path, std::move(*Bytes));
    }
  return Error::success();
}

} // namespace

Parser::Parser(const Toolchain &Chain, std::vector<const Rule *> Chosen, WorkerLimits Allowed,
               bool UseCache, bool ParsesOften)
    : Tools(Chain), Rules(std::move(Chosen)), Limits(Allowed),
      Store(std::make_unique<Cache>(UseCache ? Cache::usualFolder() : "", Tools.identity())),
      Compiled(std::make_unique<Preludes>(Tools, *Store, Limits, ParsesOften)),
      Chooser(std::make_unique<PreludeChooser>(Tools, *Compiled, Limits, ParsesOften)) {}

Parser::~Parser() = default;

std::shared_ptr<const UnitIndex> Parser::adopt(UnitIndex Index) {
  // An editor's session would else grow with each edit.
  constexpr size_t MostMemos = 20'000;
  if (Remembered.size() > MostMemos)
    Remembered.clear();
  Remembered.merge(std::exchange(Index.Remembered, {}));
  return std::make_shared<UnitIndex>(std::move(Index));
}

Expected<std::vector<Parse *>> Parser::run(Program &P, FileView &View, Results &Earlier,
                                           ArrayRef<Parse *> Pending,
                                           const std::function<bool()> &IsStale) {
  std::vector<PreludeChooser::Request> Requests;
  Tasks Named{"parsing"};
  for (const Parse *Next : Pending) {
    Named.Files.push_back(P.displayPath(Next->Command.File));
    Requests.push_back({&Next->Command, Named.Files.back(), Earlier.shadowedBy(Next->Command)});
  }
  std::vector<Preludes::Handle> Starts(Pending.size());
  if (!Tools.parsesPlainly())
    if (Error Stuck = Chooser->provide(View, Requests).moveInto(Starts))
      return Stuck;
  // Each worker would build the index of words for itself.
  P.spellingsOf("");

  auto Work = [&](size_t Task) {
    const UnitCommand &Command = Pending[Task]->Command;
    Questions Asked;
    Lookups Tried;
    P.Asked = &Asked;
    P.EarlierMemos = Tools.parsesPlainly() ? nullptr : &Remembered;
    UnitIndex Index = indexUnit(Tools, P, View, Command,
                                {startFrom(Starts[Task].get()), Rules, Depth,
                                 [](const FileIds &Files) { finishWith(bytesOf(Outcome{Files})); }},
                                Tried);
    P.Asked = nullptr;
    std::string Bytes = bytesOf(Outcome{{}, Tried});
    size_t Head = Bytes.size();
    serialize(Index, Bytes);
    Earlier.keep(Command, Starts[Task].get(), Tried, Asked, StringRef(Bytes).drop_front(Head));
    if (isLastTask())
      BuryPointer(std::make_unique<UnitIndex>(std::move(Index)));
    return Bytes;
  };
  std::vector<Parse *> Refusing;
  auto Refuse = [&](size_t Task, const FileIds &Files) {
    Chooser->refuse(Pending[Task]->Command, *Starts[Task], Files);
    Refusing.push_back(Pending[Task]);
  };
  Refusals Seen;
  Named.IsNeedless = [&](size_t Task) {
    FileIds Files = Seen.predict(Starts[Task].get());
    if (!Files.empty())
      Refuse(Task, Files);
    return !Files.empty();
  };
  if (!Tools.parsesPlainly())
    Named.Edition = [&] { return Remembered.size(); };
  size_t Written = 0;
  auto Take = [&](size_t Task, Expected<std::string> Result) {
    Parse &Ended = *Pending[Task];
    StringRef Bytes = Result ? StringRef(*Result) : "";
    Outcome How = Result ? deserialize<Outcome>(Bytes) : Outcome();
    // So the paths count as consulted by this process too.
    if (!View.confirms(How.Tried))
      noteUnrepeatable();
    Seen.note(Starts[Task].get(), How.Refused);
    if (!How.Refused.empty())
      return Refuse(Task, How.Refused);
    Ended.Failure = Result ? "" : toString(Result.takeError());
    Written += Bytes.size();
    Ended.Index = adopt(Bytes.empty() ? UnitIndex() : valueOf<UnitIndex>(Bytes));
    ++Parsed;
  };
  runInWorkers(Named, Limits, Work, Take, IsStale);
  Store->trim(Written);
  return Refusing;
}

Error Parser::complete(Program &P, const std::function<bool()> &IsStale) {
  std::vector<Parse *> Wanted, Pending;
  for (Parse &Next : P.Parses)
    if (!Next.Index)
      Wanted.push_back(&Next);
  if (Wanted.empty())
    return Error::success();

  TimedStep Timing("cache and workers");
  FileView View(P);
  Compiled->refresh(P);
  Results Earlier(P, View, *Store, *Compiled, Rules, Depth);
  for (Parse *Next : Wanted) {
    Next->Failure.clear();
    if (std::optional<UnitIndex> Kept = Earlier.find(Next->Command))
      Next->Index = adopt(std::move(*Kept));
    else
      Pending.push_back(Next);
  }
  Spared += Wanted.size() - Pending.size();
  while (!Pending.empty())
    if (Error Stuck = run(P, View, Earlier, Pending, IsStale).moveInto(Pending))
      return Stuck;

  for (const Parse *Ended : Wanted)
    if (Error Unread = Ended->Index ? addUnlistedFiles(P, *Ended->Index) : Error::success())
      return Unread;
  return Error::success();
}

Error Parser::completeWithoutRules(Program &P) {
  SaveAndRestore NoRules(Rules, {});
  return complete(P);
}

} // namespace cuda_migrate
