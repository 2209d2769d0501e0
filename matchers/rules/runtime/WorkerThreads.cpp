#include "matchers/rules/runtime/WorkerThreads.h"

#include "matchers/source/EntryPoint.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Whether each thread starts at a function that is named, and goes on only to such functions.
bool areAllThreadsTraced(Planner &Plan, ArrayRef<ThreadUse> All) {
  const Program &P = Plan.program();
  std::set<Span> Seen;
  std::set<std::string> Plain;
  SetVector<std::string, std::vector<std::string>, std::set<std::string>> Run;
  for (const Parse &Done : P.Parses) {
    for (const ThreadStart &Start : Done.Index->Facts.all<ThreadStart>()) {
      Seen.insert(Start.Where);
      if (!Start.IsInTemplate)
        Run.insert(Start.Routine);
    }
    for (const PlainFunction &Function : Done.Index->Facts.all<PlainFunction>())
      Plain.insert(Function.Id);
  }
  bool IsTraced = !hasThreadLibrary(P);
  for (StringRef Name : ThreadStarters)
    for (const Span &Start : Plan.ownSpellings(Name))
      IsTraced &= Plan.needParsed(Start) && Seen.contains(Start);
  std::multimap<StringRef, const ThreadUse *> ByUser;
  for (const ThreadUse &Use : All)
    ByUser.emplace(Use.User, &Use);
  for (size_t Next = 0; IsTraced && Next < Run.size(); ++Next) {
    std::string Function = Run[Next];
    IsTraced = Plain.contains(Function) || Function == ThreadExit;
    for (const auto &Callee : make_range(ByUser.equal_range(Function)))
      Run.insert(Callee.second->Used);
  }
  // The next parse may show a definition that is under an `#if`.
  for (const ThreadUse &Use : All)
    if (Use.Where.valid() && Run.contains(Use.Used) && !Plain.contains(Use.Used))
      for (const Span &Definition : Plan.definitionsOf(P.text(Use.Where)))
        Plan.needParsed(Definition);
  return IsTraced;
}

/// The project then ends the context of all threads there in any case.
bool alwaysFollowsReset(const Program &P, const Span &Where) {
  std::set<bool> Answers;
  for (const Parse &Done : P.Parses)
    for (const ExitAfterReset &Use : Done.Index->Facts.all<ExitAfterReset>())
      if (Use.Where == Where)
        Answers.insert(Use.Holds);
  return Answers == std::set{true};
}

} // namespace

std::string whyThreadsMayRun(Planner &Plan, const Span &Where) {
  const Program &P = Plan.program();
  if (alwaysFollowsReset(P, Where))
    return "";
  if (!hasEntryPoint(P))
    return "the project has no main, so its callers may have threads that use the GPU";
  if (!startsThreads(P))
    return "";
  Plan.needWholeProject();
  bool IsReached = Plan.needParsed(Where);
  std::vector<ThreadUse> All;
  for (const Parse &Done : P.Parses)
    append_range(All, Done.Index->Facts.all<ThreadUse>());
  std::multimap<StringRef, const ThreadUse *> ByUsed;
  std::vector<const ThreadUse *> Open;
  for (const ThreadUse &Use : All) {
    ByUsed.emplace(Use.Used, &Use);
    if (Use.Used == ThreadExit && Use.Where == Where)
      Open.push_back(&Use);
  }
  // A macro that nothing uses runs nowhere.
  if (const MacroDefinition *Macro = P.file(Where.File).macroAround(Where.Begin)) {
    if (P.spellingsOf(Macro->Name).size() == 1)
      return "";
    for (const Span &Use : Plan.ownSpellings(Macro->Name))
      IsReached &= Plan.needParsed(Use);
  }
  if (Open.empty() || !IsReached)
    return "the project starts threads, and it is not known which of them reach this call";

  bool IsTraced = areAllThreadsTraced(Plan, All);
  std::set<std::string> Seen;
  for (size_t Next = 0; Next < Open.size(); ++Next) {
    const ThreadUse &Use = *Open[Next];
    if (!Use.Doubt.empty() && !(Use.IsIndirect && IsTraced))
      return Use.Doubt + " (" + P.displayPlace(Use.Where.valid() ? Use.Where : Where) + ")";
    if (Use.User.empty() || Use.UserName == "main" || !Seen.insert(Use.User).second)
      continue;
    for (const auto &Caller : make_range(ByUsed.equal_range(Use.User)))
      Open.push_back(Caller.second);
    std::optional<Span> Unseen = Plan.unseenSpelling(Use.UserName);
    // The macros that traced threads use have been parsed with them.
    if (Unseen && !(IsTraced && P.file(Unseen->File).macroAround(Unseen->Begin)))
      return "cannot tell which thread calls '" + Use.UserName + "' at " + P.displayPlace(*Unseen);
  }
  return "";
}

} // namespace cuda_migrate
