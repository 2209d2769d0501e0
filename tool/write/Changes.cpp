#include "tool/write/Changes.h"

#include "matchers/model/Profile.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/IncludeGuards.h"
#include "matchers/project/Readers.h"
#include "tool/write/Layout.h"

#include "llvm/Support/Path.h"

using namespace llvm;
namespace tooling = clang::tooling;

namespace cuda_migrate {

namespace {

/// The macros that each build file defines, by its path as a unit's `Origin` has it.
std::map<std::string, std::set<std::string>> definesOf(const Program &P) {
  std::map<std::string, std::set<std::string>> ByFile, ByOrigin;
  for (const BuildCommand &Command : P.Builds.Commands)
    for (std::string &Define : readCompilerFlags(wordsOf(Command), Command.Dir).Defines)
      ByFile[Command.File].insert(std::move(Define));
  for (auto &[File, Defines] : ByFile)
    ByOrigin[P.displayPath(File)] = std::move(Defines);
  return ByOrigin;
}

/// A fix that renames a macro in the build and in the code is judged under the new name.
void followRenamedMacros(const Program &Before, Program &After) {
  auto Old = definesOf(Before), New = definesOf(After);
  for (Parse &Done : After.Parses) {
    const std::set<std::string> &Was = Old[Done.Command.Origin], &Is = New[Done.Command.Origin];
    for (std::string &Define : Done.Command.Flags.Defines)
      if (!Done.Index && Was.contains(Define) && !Is.contains(Define))
        for (const std::string &Other : Is)
          if (!Was.contains(Other) &&
              StringRef(Other).split('=').second == StringRef(Define).split('=').second)
            Define = Other;
  }
}

} // namespace

void dropParsesWithOldFlags(const Program &Before, Program &After) {
  if (Before.OtherFiles == After.OtherFiles)
    return;
  auto Old = definesOf(Before), New = definesOf(After);
  std::erase_if(After.Parses, [&](const Parse &Done) {
    return Old[Done.Command.Origin] != New[Done.Command.Origin];
  });
}

Changes changesOf(const Program &P, const Fix &Whole) {
  std::map<Span, std::vector<const Helper *>> HelpersAt;
  for (const Helper &Added : Whole.Helpers)
    HelpersAt[Added.Where].push_back(&Added);
  std::map<Span, std::string> Texts;
  for (const auto &[Where, Helpers] : HelpersAt) {
    SourceFile New(Where.File, "");
    Texts[Where] = layOut(P.has(Where.File) ? P.file(Where.File) : New, Where.Begin, Helpers);
  }
  for (const Edit &Change : Whole.Edits)
    Texts[Change.Where] += Change.Text;

  Changes Made;
  for (const auto &[Where, Text] : Texts)
    cantFail(Made[Where.File].add({Where.File, Where.Begin, Where.End - Where.Begin, Text}));
  return Made;
}

StringRef textOf(const Program &P, const std::string &File) {
  return P.has(File) ? P.file(File).text() : "";
}

Program withChanges(const Program &P, const Changes &Made) {
  TimedStep Timing("apply");
  Program Next = P;
  for (const auto &[Path, Replaced] : Made) {
    bool IsCode = P.has(Path) ? P.Files.contains(Path) : buildFileKind(Path) == BuildFileKind::None;
    (IsCode ? Next.Files : Next.OtherFiles)[Path] = std::make_shared<SourceFile>(
        Path, cantFail(tooling::applyAllReplacements(textOf(P, Path), Replaced)));
    Next.OnDisk.try_emplace(Path,
                            P.has(Path) ? std::optional(textOf(P, Path).str()) : std::nullopt);
  }
  std::set<StringRef> NewNames;
  for (const std::string &Path : make_first_range(Made))
    if (!P.has(Path))
      NewNames.insert(sys::path::filename(Path));
  auto IsMade = [&](StringRef Header) { return NewNames.contains(sys::path::filename(Header)); };
  for (Parse &Done : Next.Parses)
    if (any_of(Done.Index->Files, [&](const auto &Read) { return Made.contains(Read.first); }) ||
        any_of(Done.Index->MissingHeaders, IsMade))
      Done.Index = nullptr;
  Next.Builds = readBuilds(Next);
  tellGuardsFromSwitches(Next);
  if (P.OtherFiles != Next.OtherFiles)
    followRenamedMacros(P, Next);
  if (Next.ChangedLines)
    for (std::vector<Span> &Lines : make_second_range(*Next.ChangedLines))
      for (Span &Changed : Lines)
        Changed = shifted(Made, Changed);
  Next.Withdrawn.clear();
  for (const auto &[Key, Past] : P.Withdrawn)
    Next.Withdrawn[{Key.first, shifted(Made, Key.second).start()}] = Past;
  return Next;
}

Span unshifted(const Changes &Made, Span Where) {
  auto Found = Made.find(Where.File);
  if (Found == Made.end())
    return Where;
  auto Back = [&](int64_t Offset) {
    int64_t Growth = 0;
    for (const tooling::Replacement &Next : Found->second) {
      auto Length = int64_t(Next.getReplacementText().size());
      if (Offset < Next.getOffset() + Growth + Length)
        return unsigned(std::min<int64_t>(Offset - Growth, Next.getOffset()));
      Growth += Length - Next.getLength();
    }
    return unsigned(Offset - Growth);
  };
  return {Where.File, Back(Where.Begin), Back(Where.End)};
}

Span shifted(const Changes &Made, Span Where) {
  if (auto Found = Made.find(Where.File); Found != Made.end()) {
    Where.Begin = Where.Begin ? Found->second.getShiftedCodePosition(Where.Begin - 1) + 1 : 0;
    Where.End = std::max(Where.Begin, Found->second.getShiftedCodePosition(Where.End));
  }
  return Where;
}

} // namespace cuda_migrate
