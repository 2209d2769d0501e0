#include "matchers/project/IncludeGuards.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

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

/// The file and those that may include it, directly or not, by the last part of a header's name.
SetVector<const SourceFile *> withIncluders(const Program &P, const SourceFile *Start) {
  SetVector<const SourceFile *> Found;
  Found.insert(Start);
  StringSet<> Names = {sys::path::filename(Start->path())};
  for (size_t Known = 0; std::exchange(Known, Found.size()) != Found.size();)
    for (const auto &[Path, File] : P.Files)
      if (any_of(File->includes(), [&](const Inclusion &Line) {
            return Names.contains(sys::path::filename(Line.Name));
          })) {
        Found.insert(File.get());
        Names.insert(sys::path::filename(Path));
      }
  return Found;
}

bool mayShareUnit(const Program &P, const SourceFile *One, const SourceFile *Other) {
  SetVector<const SourceFile *> Readers = withIncluders(P, One);
  return any_of(withIncluders(P, Other),
                [&](const SourceFile *File) { return Readers.contains(File); });
}

} // namespace

void tellGuardsFromSwitches(Program &P) {
  StringMap<std::vector<const SourceFile *>> ByGuard;
  for (const auto &File : make_second_range(P.Files))
    if (!File->guardMacro().empty())
      ByGuard[File->guardMacro()].push_back(File.get());
  DenseSet<const SourceFile *> Switched;
  for (const auto &File : make_second_range(P.Files))
    for (const MacroDefinition &Macro : File->macros())
      if (auto Found = ByGuard.find(Macro.Name);
          Found != ByGuard.end() && !guardsCode(*File, Macro))
        for (const SourceFile *Guarded : Found->second)
          if (!Switched.contains(Guarded) && mayShareUnit(P, File.get(), Guarded))
            Switched.insert(Guarded);
  for (const BuildCommand &Command : P.Builds.Commands)
    for (const Word &Next : Command.Words)
      if (StringRef Option = Next.Text; Option.consume_front("-D"))
        Switched.insert_range(ByGuard.lookup(Option.split('=').first));
  for (auto &[Path, File] : P.Files)
    if (Switched.erase(File.get()) != File->hasSwitch())
      File = std::make_shared<SourceFile>(Path, File->text().str(), !File->hasSwitch());
}

} // namespace cuda_migrate
