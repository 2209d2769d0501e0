#include "matchers/rules/linking/FortranLink.h"

#include "matchers/project/BuildEdits.h"
#include "matchers/project/BuildEffects.h"
#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Readers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// The oldest that CUDA 13 compiles for.
constexpr unsigned OldestArchitecture = 75;

bool linksFortran(const BuildCommand &Command) {
  return (links(Command) && !Command.IsBuiltIn) || Command.What == BuildCommand::CMakeTarget;
}

bool names(const BuildCommand &Command, const std::string &File) {
  return any_of(Command.Words, [&](const Word &Next) {
    bool IsProduct = (isObjectFile(Next.Text) || Next.Text.ends_with(".ptx")) &&
                     sys::path::filename(Next.Text).split('.').first == sys::path::stem(File) &&
                     isWithin(File, sys::path::parent_path(Command.Dir));
    return isInput(Command, Next) && (IsProduct || pathFrom(Command.Dir, Next.Text) == File);
  });
}

/// The nvcc command that goes with a link by another compiler.
std::string nvccBeside(const Program &P, const BuildCommand &Link) {
  for (const BuildCommand &Command : P.Builds.Commands)
    if (Command.File == Link.File && runsNvcc(Command))
      return nvccFor(P, Command, Link);
  for (const Word &Next : Link.Words)
    if (Next.Text.starts_with("-Mcuda=") || Next.Text.starts_with("-gpu="))
      for (StringRef Item : split(StringRef(Next.Text).split('=').second, ','))
        if (unsigned Number = 0;
            Item.consume_front("cc") && to_integer(Item, Number) && Number >= OldestArchitecture)
          return "nvcc -arch=sm_" + Item.str();
  return "nvcc -arch=native";
}

} // namespace

bool areLinkedTogether(const Program &P, const std::string &Left, const std::string &Right) {
  return any_of(P.Builds.Commands, [&](const BuildCommand &Link) {
    return linksFortran(Link) && names(Link, Left) && names(Link, Right);
  });
}

bool linkBeside(const Program &P, const std::string &Fortran, const std::string &Added,
                Fix &Whole) {
  // A wildcard may take the file as soon as it exists.
  Program With = P;
  With.Files.try_emplace(Added, std::make_shared<SourceFile>(Added, ""));
  With.Builds = readBuilds(With);
  Fix Change;
  bool Found = false;
  for (const BuildCommand &Link : With.Builds.Commands) {
    if (!linksFortran(Link) || !names(Link, Fortran))
      continue;
    std::string Source = std::filesystem::path(Added).lexically_relative(Link.Dir);
    if (names(Link, Added)) {
      for (const BuildCommand *Compile : compilersOf(With, Added))
        makeRelocatable(P, *Compile, Change);
    } else if (Link.What == BuildCommand::CMakeTarget) {
      if (none_of(compiledBy(P, Link),
                  [](StringRef File) { return languageOf(File) == Language::Cuda; }))
        Change.Edits.insert(lineBeside(P, Link.Where, "enable_language(CUDA)", /*After=*/false));
      Change.Edits.insert(lineBeside(
          P, Link.Where,
          formatv("target_sources({0} PRIVATE \"{1}\")", P.text(Link.Words[1].Where), Source),
          /*After=*/true));
      makeRelocatable(P, Link, Change);
    } else if (!startsItsLine(P, Link) ||
               Source.find_first_of(" \t$#'\"`;&|()<>*?\\") != std::string::npos) {
      return false;
    } else {
      std::string Object = sys::path::stem(Source).str() + ".o";
      Change.Edits.insert(lineBeside(
          P, Link.Where, formatv("{0} -dc {1} -o {2}", nvccBeside(P, Link), Source, Object),
          /*After=*/false));
      auto Last = find_if(reverse(Link.Words), [&](const Word &Next) {
        return isInput(Link, Next) &&
               (isObjectFile(Next.Text) || isFortran(Next.Text) || Next.Text.ends_with(".ptx"));
      });
      Change.Edits.insert({Last->Where.finish(), " " + Object});
    }
    Found = true;
  }
  if (!Found ||
      errorToBool(checkedByEffect(P, Change, Effect::Options | Effect::Steps).takeError()))
    return false;
  Whole.absorb(Change);
  return true;
}

} // namespace cuda_migrate
