#include "matchers/rules/build/BuildChecker.h"

#include "matchers/project/Guards.h"

using namespace llvm;

namespace cuda_migrate {

namespace {

/// A chain of variables that is longer than this is taken to be used.
constexpr unsigned MaxChain = 64;

/// The 11.8 of `FROM nvidia/cuda:11.8.0` and of `cuda-version: "11.8"`, if it is before the target.
std::optional<Version> olderToolkitIn(StringRef Text, const Version &Target) {
  for (size_t At = 0; (At = Text.find_insensitive("cuda")) != StringRef::npos;) {
    Text = Text.drop_front(At + strlen("cuda"));
    StringRef Rest = Text.ltrim("-_");
    Rest.consume_front_insensitive("version");
    Rest = Rest.ltrim(":=-/[ \"'");
    unsigned Major = 0, Minor = 0;
    if (!Rest.consumeInteger(10, Major) && Rest.consume_front(".") &&
        !Rest.consumeInteger(10, Minor) && Major < Target.getMajor())
      return Version(Major, Minor);
  }
  return std::nullopt;
}

} // namespace

/// `ifeq ($(OLD),1)`, after `OLD := $(shell test $(NVCC_MAJOR) -lt 13 && echo 1)`.
bool BuildChecker::testsDerivedVersion(const Statement &Next) {
  for (const BuildGuard &Condition : Next.Guards)
    for (StringRef Term : termsOf(Condition))
      if (!namesToolkitVersion(Term) &&
          any_of(assignmentsTo(Term, Next),
                 [](const Statement *Source) { return comparesToolkitVersion(*Source); }))
        return true;
  return false;
}

BuildChecker::Reach BuildChecker::reachByGuards(const Statement &Next) {
  std::optional<bool> Taken = isTakenBy(Next, versions().Target);
  if (Taken == false)
    return Reach::Never;
  return !Taken || testsDerivedVersion(Next) ? Reach::Perhaps : Reach::Surely;
}

/// A list for each toolkit is often set outside the tests that choose among the lists.
BuildChecker::Reach BuildChecker::reachOf(const Statement &Next, unsigned Depth) {
  auto [Entry, IsNew] = Reaches.try_emplace(&Next, reachByGuards(Next));
  if (!IsNew || Entry->second == Reach::Never || Depth == MaxChain)
    return Entry->second;
  std::optional<Reach> Best;
  for (const Statement *User : usesOf(Next))
    if (User->Name != Next.Name && Best != Reach::Surely)
      Best = std::max(Best.value_or(Reach::Never), reachOf(*User, Depth + 1));
  // Tools read such a variable without naming it.
  if (Best && Next.Name != "CUDA_NVCC_FLAGS" && !Next.Name.starts_with("CMAKE_"))
    Entry->second = std::min(Entry->second, *Best);
  return Entry->second;
}

bool BuildChecker::applies(const Statement &Next) { return reachOf(Next) != Reach::Never; }

const std::string &BuildChecker::sideEffectOf(const Fix &Change) {
  return Effects.sideEffectOf(Change, Meant, oldestArchitecture(versions().Target) / 10);
}

void BuildChecker::report(const Statement &In, ArrayRef<std::pair<StringRef, std::string>> Faults,
                          Expected<Fix> RemedyOrReason) {
  std::shared_ptr<Fix> Remedy;
  std::string Reason;
  if (RemedyOrReason)
    Remedy = std::make_shared<Fix>(std::move(*RemedyOrReason));
  else
    Reason = toString(RemedyOrReason.takeError());
  if (Faults.empty() || !applies(In))
    return;
  if (Remedy && !sideEffectOf(*Remedy).empty())
    Reason = sideEffectOf(*std::exchange(Remedy, nullptr));
  if (Remedy && Remedy->safe() && In.Language == BuildFileKind::Settings)
    if (std::optional<Version> Older = olderToolkitIn(In.File->text(), versions().Target))
      Remedy->Assumption = "this file no longer needs to build with the CUDA " +
                           Older->getAsString() + " that it names";
  if (Remedy && Remedy->safe() && reachOf(In) == Reach::Perhaps)
    Remedy->Assumption = "the build's toolkit version check lets CUDA " +
                         versions().Target.getAsString() + " reach this line";
  for (const auto &[Word, Message] : Faults)
    if (Remedy)
      Plan.report(In.span(Word), Message, std::shared_ptr<const Fix>(Remedy));
    else
      Plan.leave(In.span(Word), Message, Reason);
}

} // namespace cuda_migrate
