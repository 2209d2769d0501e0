#include "matchers/rules/linking/SeparateCompilation.h"

#include "matchers/model/Failure.h"
#include "matchers/project/BuildEdits.h"
#include "matchers/project/BuildEffects.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Readers.h"
#include "matchers/rules/linking/DeviceCalls.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

using Compilers = std::map<std::string, const BuildCommand *>;

/// An archive needs a device link only if the project does not go on to link it.
bool isLastLink(const Program &P, const BuildCommand &Link) {
  return links(Link) &&
         (!archives(Link) || none_of(P.Builds.Commands, [&](const BuildCommand &Other) {
           return links(Other) && !archives(Other) && any_of(Other.Words, [&](const Word &Next) {
                    return archiveBehind(P, Next.Text) == &Link;
                  });
         }));
}

/// CUDA Fortran's compilers link device code as nvcc does.
bool linksDeviceCode(const BuildCommand &Link) {
  return runsNvcc(Link) || any_of(Link.Words, [](const Word &Next) {
           return Next.Text.starts_with("-Mcuda") || Next.Text == "-cuda";
         });
}

bool hasDeviceLinkStep(const Program &P, const std::string &Unit) {
  return any_of(P.Builds.Commands, [&](const BuildCommand &Step) {
    return hasWord(Step, {"-dlink", "--device-link"}) && linkedBy(P, Step).contains(Unit);
  });
}

void addArchitecture(const Program &P, const BuildCommand &Compile, const BuildCommand &Link,
                     Fix &Change) {
  if (!architectureFlags(P, Link, /*UseVariables=*/false).empty())
    return;
  // A variable may also hold macros, which a source on the link's line must not get.
  std::string Flags =
      architectureFlags(P, Compile, Compile.File == Link.File && compiledBy(P, Link).empty());
  if (Flags.empty() && Compile.File == Link.File)
    for (StringRef Variable : flagVariables(P, Compile))
      if (!P.text(Link.Where).contains(Variable))
        Flags += " " + Variable.str();
  if (!Flags.empty())
    Change.Edits.insert({Link.Words[0].Where.finish(), Flags});
}

Error addDeviceLink(const Program &P, const BuildCommand &Compile, const BuildCommand &Link,
                    Fix &Change) {
  std::string Nvcc = nvccFor(P, Compile, Link);
  if (Link.IsBuiltIn) {
    std::string Break = P.file(Link.File).lineEnding().str() + "\t";
    Change.Edits.insert({Link.Where.finish(), Break + Nvcc + " -dlink $^ -o $@_dlink.o" + Break +
                                                  "$(LINK.o) $^ $@_dlink.o $(LDLIBS) -o $@"});
    return Error::success();
  }
  auto IsObject = [&](const Word &Next) { return isObjectFile(Next.Text) && isInput(Link, Next); };
  auto IsArchive = [&](const Word &Next) { return !archives(Link) && archiveBehind(P, Next.Text); };
  if (!startsItsLine(P, Link) || none_of(Link.Words, IsObject))
    return failure("a device link (nvcc -dlink) must go before the command at {0}",
                   P.displayPlace(Link.Where));
  bool Searches = any_of(
      Link.Words, [&](const Word &Next) { return Next.Text.starts_with("-l") && IsArchive(Next); });
  std::string Inputs = spell(
      P, Link, /*UseVariables=*/true,
      [&](const Word &Next) {
        return IsObject(Next) || IsArchive(Next) || (Searches && Next.Text.starts_with("-L"));
      },
      [](const Word &) { return false; });
  std::string Output =
      buildFileKind(Link.File) == BuildFileKind::Make ? "$@_dlink.o" : "device_link.o";
  Change.Edits.insert(
      lineBeside(P, Link.Where,
                 formatv("{0}{1} -dlink {2} -o {3}", Nvcc,
                         hasWord(Link, {"-shared"}) ? " -Xcompiler -fPIC" : "", Inputs, Output),
                 /*After=*/false));
  // It must come before the archives, whose members it needs.
  const Span &Last = find_if(reverse(Link.Words), IsObject)->Where;
  bool HoldsArchive =
      any_of(Link.Words, [&](const Word &Next) { return Next.Where == Last && IsArchive(Next); });
  Change.Edits.insert(HoldsArchive ? Edit{Last.start(), Output + " "}
                                   : Edit{Last.finish(), " " + Output});
  return Error::success();
}

Error addDeviceLinks(const Program &P, const Compilers &Affected,
                     const std::set<std::string> &Units, Fix &Change) {
  std::set<Span> Edited;
  std::set<std::string> Linked;
  for (const BuildCommand &Link : P.Builds.Commands) {
    for (const std::string &Source :
         isLastLink(P, Link) ? linkedBy(P, Link) : std::set<std::string>()) {
      auto Compile = Affected.find(Source);
      if (Compile == Affected.end() || Compile->second->What != BuildCommand::Recipe)
        continue;
      Linked.insert(Source);
      if (hasDeviceLinkStep(P, Source) || !Edited.insert(Link.Where).second)
        continue;
      if (runsNvcc(Link))
        addArchitecture(P, *Compile->second, Link, Change);
      else if (!linksDeviceCode(Link))
        if (Error Stuck = addDeviceLink(P, *Compile->second, Link, Change))
          return Stuck;
    }
    // CMake links the device code of a target's own sources, and not that of borrowed objects.
    for (const BuildCommand *Compile : make_second_range(Affected))
      if (Link.What == BuildCommand::CMakeTarget &&
          hasWord(Link, {"$<TARGET_OBJECTS:" + Compile->Words[1].Text + ">"}))
        Change.Edits.insert(lineBeside(
            P, Link.Where,
            formatv("set_target_properties({0} PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)",
                    P.text(Link.Words[1].Where)),
            /*After=*/true));
  }
  for (const std::string &Unit : Units)
    if (const BuildCommand &Compile = *Affected.at(Unit);
        Compile.What == BuildCommand::Recipe && !links(Compile) && !Linked.contains(Unit))
      return failure("the command that links {0} was not found; compile with -dc, and link with "
                     "nvcc or add a step with nvcc -dlink",
                     P.displayPath(Unit));
  return Error::success();
}

Error checkSharedLibraries(const Program &P, const std::set<std::string> &Units) {
  for (const BuildCommand &Link : P.Builds.Commands) {
    std::set<std::string> Members = sharedLibraryOf(P, Link);
    auto IsMember = [&](const std::string &Unit) { return Members.contains(Unit); };
    if (any_of(Units, IsMember) && !all_of(Units, IsMember))
      return failure(
          "device code cannot be linked across the shared library at {0}; make it static",
          P.displayPlace(Link.Where));
  }
  return Error::success();
}

/// FindCUDA links the device code of each target by itself.
Error checkFindCudaTargets(const Program &P, const std::set<std::string> &Units) {
  for (const std::string &Unit : Units)
    for (const BuildCommand *Target : compilersOf(P, Unit)) {
      if (Target->What != BuildCommand::CMakeTarget || !Target->Words[0].Text.starts_with("cuda_"))
        continue;
      auto HoldsAll = [&](const BuildCommand *Compile) {
        std::vector<std::string> Members = compiledBy(P, *Compile);
        return all_of(Units, [&](const std::string &Next) { return is_contained(Members, Next); });
      };
      if (none_of(compilersOf(P, Unit), HoldsAll))
        return failure("FindCUDA cannot link device code across the target {0} at {1}; list both "
                       "files in one target, or use enable_language(CUDA)",
                       Target->Words[1].Text, P.displayPlace(Target->Where));
    }
  return Error::success();
}

/// The link graph keeps apart two units that define the same function, so ask the build too.
bool shareALink(Planner &Plan, const std::string &Left, const std::string &Right) {
  return Left != Right &&
         (Plan.links().mayLinkTogether(Left, Right) ||
          any_of(Plan.program().Builds.Groups, [&](const std::set<std::string> &Group) {
            return Group.contains(Left) && Group.contains(Right);
          }));
}

/// Without separate compilation each unit has device variables of its own; with it they are shared.
Error checkVariables(Planner &Plan, const std::set<std::string> &Units) {
  const Program &P = Plan.program();
  std::map<std::string, std::map<std::string, const DeviceSymbol *>> ByName;
  for (const std::string &Unit : Units)
    Plan.needReaders(Unit);
  for (const Parse &Done : P.Parses)
    for (const DeviceSymbol &Symbol : Done.Index->Symbols)
      if (Units.contains(Done.Command.File) && Done.Command.Assumed.empty() &&
          Symbol.Kind == SymbolKind::Variable && Symbol.IsExternal)
        ByName[Symbol.Name][Done.Command.File] = &Symbol;
  for (const auto &[Name, ByUnit] : ByName)
    for (const auto &[Unit, Symbol] : ByUnit) {
      auto Rival = find_if(ByUnit, [&](const auto &Other) {
        return Other.second->Defined && shareALink(Plan, Unit, Other.first);
      });
      if (Symbol->Defined && Rival != ByUnit.end())
        return failure("with separate compilation, '{0}' at {1} would be defined twice, by {2} and "
                       "{3}; first make it extern there and define it in one file",
                       Name, P.displayPlace(Symbol->Where), P.displayPath(Unit),
                       P.displayPath(Rival->first));
      if (!Symbol->Defined && Symbol->Used && Rival == ByUnit.end())
        return failure("with separate compilation, the extern '{0}' at {1} would need a "
                       "definition; first give it one",
                       Name, P.displayPlace(Symbol->Where));
    }
  return Error::success();
}

/// Likewise, each unit may have had its own copy of a device function.
Error separateFunctions(Planner &Plan, const std::set<std::string> &Units, Fix &Change) {
  const Program &P = Plan.program();
  std::map<std::string, std::map<std::string, FunctionBody>> ById;
  std::map<std::string, std::set<std::string>> Importers;
  for (const Parse &Done : P.Parses)
    if (Units.contains(Done.Command.File) && Done.Command.Assumed.empty())
      for (const FunctionBody &Body : Done.Index->Facts.all<FunctionBody>()) {
        if (Body.OnDevice && Body.IsAlwaysKept && !Body.IsKernel && !Body.IsTemplate)
          ById[Body.Id][Done.Command.File] = Body;
        for (const DeviceCall &Call : Body.Calls)
          if (!Call.Resolved)
            Importers[Call.Id].insert(Done.Command.File);
      }
  for (const auto &[Id, ByUnit] : ById)
    for (const auto &[Unit, Body] : ByUnit) {
      auto Rival =
          find_if(ByUnit, [&](const auto &Other) { return shareALink(Plan, Unit, Other.first); });
      if (Rival == ByUnit.end())
        continue;
      bool IsShared =
          all_of(ByUnit, [&](const auto &Other) { return Other.second.Where == Body.Where; });
      if (!Body.Start.valid() || !Body.IsUnderstood ||
          !(IsShared ? Body.CanBeInline : Body.CanBeStatic) || Importers.contains(Id))
        return failure("with separate compilation, '{0}' at {1} would be defined twice, by {2} and "
                       "{3}; first make it static",
                       Body.Name, P.displayPlace(Body.Where), P.displayPath(Unit),
                       P.displayPath(Rival->first));
      // Text in a header can mean something else in each unit, which only `static` keeps apart.
      Change.Edits.insert({Body.Start, Body.CanBeStatic ? "static " : "inline "});
    }
  return Error::success();
}

} // namespace

bool lacksDeviceLink(const Program &P, const std::string &Unit) {
  return !hasDeviceLinkStep(P, Unit) && any_of(P.Builds.Commands, [&](const BuildCommand &Link) {
    return links(Link) && runsCompiler(Link) && !linksDeviceCode(Link) &&
           linkedBy(P, Link).contains(Unit);
  }) && !compilersOf(P, Unit).empty();
}

Expected<Fix> compileSeparately(Planner &Plan, const std::set<std::string> &Units) {
  const Program &P = Plan.program();
  std::set<Span> Lines;
  for (const std::string &Unit : Units) {
    if (compilersOf(P, Unit).empty())
      return failure("no build file was found that compiles {0}; give nvcc -rdc=true, and tell "
                     "cuda-migrate with -- -rdc=true",
                     P.displayPath(Unit));
    for (const BuildCommand *Compile : compilersOf(P, Unit))
      Lines.insert(Compile->Where);
  }
  // One pattern rule compiles many files.
  Fix Change;
  Compilers Affected;
  std::set<std::string> Sources;
  for (const BuildCommand &Compile : P.Builds.Commands)
    if (Lines.contains(Compile.Where) &&
        (runsNvcc(Compile) || Compile.What == BuildCommand::CMakeTarget) &&
        !makesNoObject(Compile)) {
      makeRelocatable(P, Compile, Change);
      for (const std::string &Source : compiledBy(P, Compile)) {
        Affected[Source] = &Compile;
        Sources.insert(Source);
      }
    }
  if (Error Stuck = checkSharedLibraries(P, Units))
    return Stuck;
  if (Error Stuck = checkFindCudaTargets(P, Units))
    return Stuck;
  if (Error Stuck = checkVariables(Plan, Sources))
    return Stuck;
  if (Error Stuck = separateFunctions(Plan, Sources, Change))
    return Stuck;
  if (Error Stuck = addDeviceLinks(P, Affected, Units, Change))
    return Stuck;
  return checkedByEffect(P, std::move(Change), Effect::Options | Effect::Steps);
}

} // namespace cuda_migrate
