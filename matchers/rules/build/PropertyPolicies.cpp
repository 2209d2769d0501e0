#include "matchers/rules/build/CMakePolicies.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef Definitions = "COMPILE_DEFINITIONS", OfConfiguration = "COMPILE_DEFINITIONS_";

/// A call that gives one property of targets or of a folder its values, and does nothing else.
struct PropertySetting {
  /// As `set_property` takes it: `TARGET app`, or `DIRECTORY`.
  std::string Owner;
  std::vector<std::string> Values;
};

std::optional<PropertySetting> soleSetting(const Statement &Call, size_t Property) {
  ArrayRef<StringRef> Before = ArrayRef(Call.Arguments).take_front(Property),
                      After = ArrayRef(Call.Arguments).drop_front(Property + 1);
  bool IsGeneral = Call.Keyword == "set_property";
  if (!Call.Keyword.starts_with("set_") || Before.empty() ||
      !Before.back().starts_with("PROPERT") || After.empty() || (!IsGeneral && After.size() > 1) ||
      is_contained(Before, "APPEND_STRING") || Call.Line.contains('#'))
    return std::nullopt;
  PropertySetting Found;
  if (!IsGeneral)
    Found.Owner = Call.Keyword == "set_target_properties" ? "TARGET" : "DIRECTORY";
  for (StringRef Next : Before.drop_back())
    if (Next != "APPEND")
      Found.Owner += (Found.Owner.empty() ? "" : " ") + Next.str();
  for (StringRef Next : After)
    for (StringRef Value : split(Next.trim('"'), ';'))
      Found.Values.push_back(Value.str());
  return Found;
}

bool isForSources(const Statement &Call) {
  return StringRef(Call.Keyword).contains("source_file") || hasArgument(Call, {"SOURCE"});
}

/// Whether another call reads or replaces what this one is to append.
bool isDisturbed(const CMakeProject &Project, const Statement &Call, StringRef Property) {
  auto SoleTarget = [](const Statement &Next) {
    bool IsOne = Next.Keyword == "set_target_properties" && argumentOf(Next, 1) == "PROPERTIES" &&
                 !Next.Arguments[0].contains('$');
    return IsOne ? argumentOf(Next, 0) : "";
  };
  auto IsOfTargets = [](const Statement &Next) {
    return StringRef(Next.Keyword).contains("target") || hasArgument(Next, {"TARGET"});
  };
  return any_of(Project.Calls, [&](const Statement *Other) {
    if (Other == &Call || isForSources(*Other) || IsOfTargets(*Other) != IsOfTargets(Call) ||
        (!SoleTarget(Call).empty() && !SoleTarget(*Other).empty() &&
         SoleTarget(Call) != SoleTarget(*Other)))
      return false;
    if (hasArgument(*Other, {Property}))
      return !hasArgument(*Other, {"APPEND"}) || !hasArgument(Call, {"APPEND"});
    bool IsEarlier = Other->File == Call.File && Other < &Call;
    return hasArgument(*Other, {Definitions}) && !hasArgument(*Other, {"APPEND"}) && !IsEarlier;
  });
}

/// FindCUDA gives nvcc the general property, and never gave it those of a configuration.
bool mayReachNvcc(const CMakeProject &Project, StringRef Definition) {
  return any_of(Project.Calls,
                [](const Statement *Call) { return Call->Keyword.starts_with("cuda_"); }) &&
         any_of(Project.P.spellingsOf(Definition.split('=').first), [](const Span &Use) {
           return languageOf(Use.File).value_or(Language::Cuda) == Language::Cuda;
         });
}

std::string configurationName(StringRef Upper) {
  for (StringRef Usual : {"Debug", "Release", "RelWithDebInfo", "MinSizeRel"})
    if (Upper.equals_insensitive(Usual))
      return Usual.str();
  return Upper.str();
}

/// Before: set_target_properties(app PROPERTIES COMPILE_DEFINITIONS_RELEASE FAST)
/// After:  set_property(TARGET app APPEND PROPERTY COMPILE_DEFINITIONS $<$<CONFIG:Release>:FAST>)
void reviewDefinitions(PolicyReview &Review, const Statement &Call, size_t Index) {
  std::string Property = argumentOf(Call, Index);
  std::optional<PropertySetting> Setting = soleSetting(Call, Index);
  auto IsPlain = [&](StringRef Value) {
    return !Value.empty() && !mayReachNvcc(Review.Project, Value) &&
           all_of(Value, [](char Next) { return isNameChar(Next) || Next == '=' || Next == '.'; });
  };
  if (!Setting || !all_of(Property, isNameChar) || !all_of(Setting->Values, IsPlain) ||
      isDisturbed(Review.Project, Call, Property))
    return Review.assume(43, Call, "the macros in " + Property + " are not needed");
  std::string Text = Call.Line.starts_with("SET") ? "SET_PROPERTY(" : "set_property(";
  Text += Setting->Owner + " APPEND PROPERTY " + Definitions.str();
  for (const std::string &Value : Setting->Values)
    Text += formatv(" $<$<CONFIG:{0}>:{1}>",
                    configurationName(Property.substr(OfConfiguration.size())), Value);
  replace(Call, Call.Line, Text + ")", Review.Change);
}

bool readsOwnTarget(const CMakeProject &Project, const Statement &Call) {
  if (Call.Keyword != "get_target_property" &&
      !(Call.Keyword == "get_property" && argumentOf(Call, 1) == "TARGET"))
    return false;
  std::string Name = argumentOf(Call, Call.Keyword == "get_property" ? 2 : 1);
  Statements Makers = Project.Targets.lookup(Name);
  return !StringRef(Name).contains("::") &&
         (Makers.empty() || !all_of(Makers, [](const Statement *Maker) {
            return hasArgument(*Maker, {"IMPORTED"});
          }));
}

void reviewProperty(PolicyReview &Review, const Statement &Call, size_t Index) {
  std::string Written = argumentOf(Call, Index), Value = argumentOf(Call, Index + 1);
  StringRef Name = Written;
  bool Sets = Call.Keyword.starts_with("set");
  bool IsLocation = Name == "LOCATION" || Name.starts_with("LOCATION_") ||
                    (Name.ends_with("_LOCATION") && !Name.starts_with("IMPORTED"));
  // A property that is read comes last. What comes first is a variable.
  bool IsRead = Index + 1 == Call.Arguments.size() && Call.Keyword.starts_with("get_");
  if (Sets && Call.Keyword != "set" && Name.starts_with(OfConfiguration) && !isForSources(Call) &&
      Review.turnsOn(43, Version(3, 0)))
    reviewDefinitions(Review, Call, Index);
  if (IsRead && IsLocation && readsOwnTarget(Review.Project, Call) &&
      Review.turnsOn(26, Version(3, 0)))
    Review.assume(26, Call, "the " + Name + " that is read belongs to an imported target");
  if (IsRead && Name == "SOURCES" && Review.Project.mentions("TARGET_OBJECTS") &&
      Review.turnsOn(51, Version(3, 1)))
    Review.assume(51, Call, "SOURCES may now hold $<TARGET_OBJECTS>");
  if (IsRead && Name == "DEFINITIONS" && Review.turnsOn(59, Version(3, 3)))
    Review.assume(59, Call, "the property DEFINITIONS may be empty");
  if (!Sets)
    return;
  if (Name.contains("LINK_INTERFACE_LIBRARIES") && !Name.starts_with("IMPORTED") &&
      Review.turnsOn(22, Version(2, 8, 12)))
    Review.assume(22, Call, Name + " can safely be ignored");
  if (Name == "INCLUDE_DIRECTORIES" && !Value.empty() && !StringRef("/$").contains(Value[0]) &&
      Review.turnsOn(21, Version(2, 8, 12)))
    Review.assume(21, Call, Value + " is an absolute path");
  if ((Name.ends_with("_VISIBILITY_PRESET") || Name.ends_with("VISIBILITY_INLINES_HIDDEN")) &&
      Review.turnsOn(63, Version(3, 3)))
    Review.assume(63, Call, Name + " may now hide the symbols of static libraries too");
}

/// The comparison once ignored case.
void reviewCompilerId(PolicyReview &Review, const Statement &Call) {
  for (StringRef Part : drop_begin(split(Call.Line, "_COMPILER_ID:"))) {
    StringRef Id = Part.take_while(isNameChar);
    for (StringRef Proper : {"GNU", "Clang", "Intel", "MSVC", "PGI"})
      if (Id.equals_insensitive(Proper))
        replace(Call, Id, Proper, Review.Change);
  }
}

} // namespace

void reviewProperties(PolicyReview &Review) {
  for (const Statement *Call : Review.Governed) {
    if (Call->Keyword.starts_with("set") || Call->Keyword.starts_with("get_"))
      for (size_t Index = 0; Index < Call->Arguments.size(); ++Index)
        reviewProperty(Review, *Call, Index);
    if (Call->Line.contains("_COMPILER_ID:") && Review.turnsOn(44, Version(3, 0)))
      reviewCompilerId(Review, *Call);
  }
}

} // namespace cuda_migrate
