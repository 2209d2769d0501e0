#include "matchers/project/MakeTargets.h"

#include "matchers/project/MakeFunctions.h"

using namespace llvm;

namespace cuda_migrate {

bool hasModifier(const Statement &Assignment, StringRef Modifier) {
  if (Assignment.Line.empty() || Assignment.Value.begin() < Assignment.Line.begin())
    return false;
  const char *Begin =
      Assignment.Targets.empty() ? Assignment.Line.begin() : Assignment.Targets.end();
  StringRef Left = between(Begin, Assignment.Value.begin()).ltrim(": \t").split('=').first;
  return is_contained(splitWords(Left), Modifier);
}

void TargetVariables::add(const std::string &Target, const std::string &Name,
                          const std::string &Text, const Statement &Written) {
  auto [Entry, IsNew] = ByTarget.try_emplace(Target);
  if (IsNew && StringRef(Target).contains('%'))
    Patterns.emplace(Target.size(), Target);
  std::vector<Setting> &Own = Entry->second;
  auto Earlier = find_if(reverse(Own), [&](const Setting &Next) { return Next.Name == Name; });
  bool HasEarlier = Earlier != Own.rend();
  Setting New{.Name = Name,
              .Text = Text,
              .Appends = Written.Keyword == "+=",
              .IsPrivate = hasModifier(Written, "private"),
              .Overrides = hasModifier(Written, "override")};
  const MakeVariables::Variable *Global = Variables.find(Name);
  if ((HasEarlier && Earlier->Overrides && !New.Overrides) ||
      (Written.Keyword == "?=" && (Global || HasEarlier)))
    return;
  if (Global && Global->From == MakeVariables::Origin::CommandLine && !New.Overrides)
    New = {.Name = Name, .Text = Global->Text};
  else
    New.IsSimple = Written.Keyword == ":=" || (New.Appends && HasEarlier && Earlier->IsSimple);
  if (New.IsSimple) {
    MakeVariables::Values Saved = Variables.save();
    for (const Setting &Next : Own)
      Variables.assignForTarget(Next.Name, Next.Appends, Next.Text);
    New.Text = escapedForMake(Variables.expand(Text));
    Variables.restore(std::move(Saved));
  }
  if (New.Appends && HasEarlier) {
    Earlier->Text += (Earlier->Text.empty() || New.Text.empty() ? "" : " ") + New.Text;
    return;
  }
  std::erase_if(Own, [&](const Setting &Next) { return Next.Name == Name; });
  Own.push_back(std::move(New));
}

void TargetVariables::findDependents(ArrayRef<MakeRule> Rules) {
  if (ByTarget.empty())
    return;
  std::map<std::string, std::vector<std::string>> Needs;
  std::vector<std::string> Goals = splitWords(Variables.valueOf(".DEFAULT_GOAL"));
  for (const MakeRule &Rule : Rules)
    for (const std::string &Target : Rule.Targets) {
      if (StringRef(Target).contains('%') || (Target[0] == '.' && !StringRef(Target).contains('/')))
        continue;
      std::vector<std::string> &Own = Needs[Target];
      Own.insert(Rule.Recipe.empty() ? Own.end() : Own.begin(), Rule.Prerequisites.begin(),
                 Rule.Prerequisites.end());
      Goals.push_back(Target);
    }
  DefaultGoal = Goals.empty() ? "" : Goals[0];
  std::vector<std::pair<std::string, std::string>> Open;
  for (const std::string &Goal : reverse(Goals))
    Open.emplace_back(Goal, "");
  while (!Open.empty()) {
    auto [Name, Dependent] = std::move(Open.back());
    Open.pop_back();
    if (Dependents.try_emplace(Name, Dependent).second)
      for (const std::string &Needed : reverse(Needs[Name]))
        Open.emplace_back(Needed, Name);
  }
}

std::optional<MakeVariables::Values> TargetVariables::enter(const std::string &Target) {
  std::vector<std::string> Chain = {Target};
  // The list that names it may come from a program's output.
  if (!Dependents.contains(Target))
    Chain.push_back(DefaultGoal);
  for (auto Next = Dependents.find(Target); Next != Dependents.end() && !Next->second.empty();
       Next = Dependents.find(Next->second))
    Chain.push_back(Next->second);

  std::optional<MakeVariables::Values> Saved;
  auto Apply = [&](const std::string &Key, bool IsOwn) {
    auto Found = ByTarget.find(Key);
    if (Found == ByTarget.end())
      return;
    if (!Saved)
      Saved = Variables.save();
    for (const Setting &Next : Found->second)
      if (IsOwn || !Next.IsPrivate)
        Variables.assignForTarget(Next.Name, Next.Appends, Next.Text);
  };
  for (const std::string &Name : reverse(Chain)) {
    for (const std::string &Pattern : make_second_range(Patterns))
      if (matchStem(Pattern, Name))
        Apply(Pattern, Name == Target);
    Apply(Name, Name == Target);
  }
  return Saved;
}

} // namespace cuda_migrate
