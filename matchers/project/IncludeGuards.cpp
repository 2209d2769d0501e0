#include "matchers/project/IncludeGuards.h"

#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// As in a copy of the header, or in a file that joins several.
bool guardsCode(const SourceFile &File, const MacroDefinition &Macro) {
  if (Macro.Name == File.guardMacro())
    return true;
  Tokens Next = File.tokensIn(Macro.Whole.End, UINT_MAX).take_front(2);
  return is_contained(File.conditionsAt(Macro.Whole.Begin), "!defined(" + Macro.Name + ")") &&
         Next.size() == 2 &&
         !(Next[0].Text == "#" && is_contained({"endif", "else"}, Next[1].Text));
}

} // namespace

void tellGuardsFromSwitches(Program &P) {
  StringMap<bool> IsSet;
  for (const auto &File : make_second_range(P.Files))
    if (!File->guardMacro().empty())
      IsSet[File->guardMacro()] = false;
  for (const auto &File : make_second_range(P.Files))
    for (const MacroDefinition &Macro : File->macros())
      if (auto Found = IsSet.find(Macro.Name); Found != IsSet.end())
        Found->second |= !guardsCode(*File, Macro);
  for (const BuildCommand &Command : P.Builds.Commands)
    for (const Word &Next : Command.Words)
      if (StringRef Option = Next.Text; Option.consume_front("-D"))
        if (auto Found = IsSet.find(Option.split('=').first); Found != IsSet.end())
          Found->second = true;
  for (auto &[Path, File] : P.Files)
    if (IsSet.lookup(File->guardMacro()) != File->hasSwitch())
      File = std::make_shared<SourceFile>(Path, File->text().str(), !File->hasSwitch());
}

} // namespace cuda_migrate
