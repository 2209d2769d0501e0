#include "tool/engine/verdict/Examiner.h"

#include "matchers/model/CompileError.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool mayRunOnDevice(const HostDeviceFunction &Function, const UnitCommand &Command) {
  return Command.Relocatable ? Function.MayRunOnDeviceWithRdc : Function.MayRunOnDevice;
}

bool isDoubtful(const Examined &Parsed) {
  const UnitIndex &Index = *Parsed.Index;
  return !Index.Errors.empty() || !Index.MissingHeaders.empty() || Index.UsesStandIns ||
         any_of(Parsed.Unit.Options.ForHostCompiler,
                [](StringRef Option) { return Option.starts_with("-Werror"); }) ||
         any_of(Index.Facts.all<HostDeviceFunction>(), [&](const HostDeviceFunction &Next) {
           return Next.CallsHostFunction && mayRunOnDevice(Next, Parsed.Unit.Command);
         });
}

/// The parse skips the bodies of libraries, and these have some that only nvcc takes.
bool readsDeviceLibraryOnHost(const Program &P, const Examined &Parsed) {
  if (Parsed.Unit.Command.Lang == Language::Cuda)
    return false;
  for (const std::string &File : make_first_range(Parsed.Index->Files))
    for (const Inclusion &Header : P.file(File).includes())
      if (is_contained({"thrust", "cub", "cuda"}, StringRef(Header.Name).split('/').first) &&
          Parsed.Index->covers({File, Header.Offset, Header.Offset}))
        return true;
  return false;
}

bool devicePassCanDiffer(const Program &P, const Examined &Parsed) {
  return Parsed.Unit.Command.Lang == Language::Cuda &&
         any_of(make_first_range(Parsed.Index->Files), [&](const std::string &File) {
           return !P.file(File).spellingsOf("__CUDA_ARCH__").empty();
         });
}

/// nvcc warns of the call even if only the host ever makes it.
bool isHarmlessHostCall(const Program &P, const Examined &Done, const Diagnostic &Warning) {
  if (!Warning.IsHostCall)
    return false;
  if (Warning.Places.empty())
    return true;
  const Location &Place = Warning.Places[0];
  if (!P.Files.contains(Place.File)) {
    // A library's own calls are its own affair.
    StringRef Callee = StringRef(Warning.Message).split("(\"").second;
    return none_of(Done.Index->Functions, [&](const Function &Own) {
      return Callee.starts_with(Own.Name + "(") || Callee.starts_with(Own.Name + "<");
    });
  }
  const SourceFile &File = P.file(Place.File);
  bool OnDevice = false, OnDeviceCalls = false, OnHost = false, OnHostCalls = false;
  for (const HostDeviceFunction &Next : Done.Index->Facts.all<HostDeviceFunction>()) {
    if (Next.Definition.File != Place.File || Place.Line < File.lineOf(Next.Definition.Begin) ||
        Place.Line > File.lineOf(Next.Definition.End))
      continue;
    bool Runs = mayRunOnDevice(Next, Done.Unit.Command);
    (Runs ? OnDevice : OnHost) = true;
    (Runs ? OnDeviceCalls : OnHostCalls) |= Next.CallsHostFunction;
  }
  // A parse with errors may have lost the kernel's call.
  if (!Done.Index->Errors.empty())
    return false;
  return OnDevice ? OnHostCalls && !OnDeviceCalls : OnHost;
}

bool isSameParse(const UnitCommand &Left, const UnitCommand &Right) {
  return Left.Lang == Right.Lang && Left.Flags == Right.Flags &&
         Left.FoundDirs == Right.FoundDirs && Left.Assumed == Right.Assumed;
}

} // namespace

struct Examiner::DevicePass {
  DevicePass(Toolchain Chain, WorkerLimits Limits, bool UseCache)
      : Tools(std::move(Chain)), Frontend(Tools, {}, Limits, UseCache, /*ParsesOften=*/false) {}

  Toolchain Tools;
  Parser Frontend;
};

Examiner::Examiner(const Toolchain &Chain, Parser &Parsing, const RuleOptions &Chosen,
                   WorkerLimits Allowed, bool UseCache)
    : Tools(Chain), Frontend(Parsing), Limits(Allowed), UsesCache(UseCache),
      Real(Tools, Chosen, Limits, UseCache) {}

Examiner::~Examiner() = default;

Error Examiner::parse(Program &P, std::vector<Examined> &All) {
  std::multimap<std::string, Parse> Earlier;
  for (Parse &Done : std::exchange(P.Parses, {}))
    Earlier.emplace(Done.Command.File, std::move(Done));
  std::vector<Examined *> Wanted;
  for (Examined &Next : All) {
    if (!Next.NotChecked.empty())
      continue;
    Wanted.push_back(&Next);
    P.Parses.push_back({Next.Unit.Command});
    for (const Parse &Done :
         make_second_range(make_range(Earlier.equal_range(Next.Unit.Command.File))))
      if (isSameParse(Done.Command, Next.Unit.Command) ||
          (!Done.Failure.empty() && Done.Command.Assumed.empty()))
        P.Parses.back() = Done;
  }
  if (Error Stuck = Frontend.complete(P))
    return Stuck;
  for (auto [Next, Done] : zip_equal(Wanted, P.Parses)) {
    Next->Index = Done.Index;
    Next->NotChecked = Done.Failure;
    Next->Broke = !Done.Failure.empty();
  }
  return Error::success();
}

void Examiner::parseForDevice(Program &P, ArrayRef<Examined *> Clean,
                              std::vector<Examined *> &Doubtful) {
  std::map<std::string, std::vector<Examined *>> ByArchitecture;
  for (Examined *Next : Clean)
    if (devicePassCanDiffer(P, *Next))
      ByArchitecture[Real.architectureFor(Next->Unit)].push_back(Next);
  for (const auto &[Architecture, Units] : ByArchitecture) {
    auto [Pass, IsNew] = DevicePasses.try_emplace(Architecture);
    if (IsNew)
      if (std::optional<Toolchain> Device = expectedToOptional(Tools.forDevice(Architecture)))
        Pass->second = std::make_unique<DevicePass>(std::move(*Device), Limits, UsesCache);
    P.Parses.clear();
    for (const Examined *Next : Units)
      P.Parses.push_back({Next->Unit.Command});
    bool Parsed = Pass->second && !errorToBool(Pass->second->Frontend.complete(P));
    for (auto [Next, Done] : zip_equal(Units, P.Parses))
      if (!Parsed || !Done.Failure.empty() || !Done.Index->Errors.empty() ||
          !Done.Index->MissingHeaders.empty() || Done.Index->UsesStandIns)
        Doubtful.push_back(Next);
  }
}

Expected<std::vector<Examined>>
Examiner::examine(const Program &Project, std::vector<BuiltUnit> Units,
                  function_ref<bool(const BuiltUnit &)> MustCompile) {
  std::vector<Examined> All;
  for (BuiltUnit &Unit : Units) {
    std::string Obstacle = Unit.Unused.empty() ? Real.whyUnusable(Unit.Command.Lang) : Unit.Unused;
    All.push_back({.Unit = std::move(Unit), .NotChecked = std::move(Obstacle)});
  }
  Program P = Project;
  if (Error Stuck = parse(P, All))
    return Stuck;

  std::vector<Examined *> Doubtful, Clean;
  for (Examined &Next : All)
    if (Next.NotChecked.empty())
      (MustCompile(Next.Unit) || isDoubtful(Next) || readsDeviceLibraryOnHost(P, Next) ? Doubtful
                                                                                       : Clean)
          .push_back(&Next);
  parseForDevice(P, Clean, Doubtful);

  std::vector<Compilers::Request> Requests;
  Requests.reserve(Doubtful.size());
  for (const Examined *Next : Doubtful)
    Requests.push_back({&Next->Unit, Next->Index.get()});
  Expected<std::vector<Compilation>> Results = Real.compile(P, Requests);
  if (!Results)
    return Results.takeError();
  for (auto [Next, Result] : zip_equal(Doubtful, *Results)) {
    Next->NotChecked = Real.whyUnusable(Next->Unit.Command.Lang);
    if (!Next->NotChecked.empty())
      continue;
    Next->Compiled = true;
    Next->NotChecked = Result.Failure;
    Next->Broke = !Result.Failure.empty();
    Next->Errors = std::move(Result.Errors);
    std::erase_if(Next->Errors,
                  [&](const Diagnostic &Error) { return isHarmlessHostCall(P, *Next, Error); });
  }
  return All;
}

} // namespace cuda_migrate
