#include "matchers/rules/symbols/Linked.h"

#include "matchers/project/CompilerFlags.h"
#include "matchers/project/Readers.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {

Linked::Linked(const Program &Project) : P(Project), Plain(readPlainBuild(P)) {
  for (const BuildCommand &Command : Plain.Read.Commands)
    for (const std::string &Source : compiledBy(P, Command))
      Compilers.emplace(Source, &Command);
}

bool Linked::isOffByDefault(ParseId From, const Site &Where) const {
  const UnitCommand &Command = P.command(From);
  std::vector<std::string> Conditions = P.conditionsAt(Where.At);
  if (Conditions.empty() || !Command.Assumed.empty())
    return !Conditions.empty();
  // The parse has the macros of all a CMake list's options.
  std::set<std::string> Defined;
  for (const BuildCommand *Next : compilersOf(Command.File))
    for (std::string &Define : readCompilerFlags(wordsOf(*Next), Next->Dir).Defines)
      Defined.insert(std::move(Define));
  return any_of(Command.Flags.Defines, [&](const std::string &Define) {
    std::string Test = "defined(" + StringRef(Define).split('=').first.str() + ")";
    return !Defined.contains(Define) && is_contained(Conditions, Test);
  });
}

bool Linked::isCalled(const std::string &Definer) const {
  std::set<std::string> Offered, Needed;
  for (const Parse &Done : P.Parses)
    if (Done.Command.Assumed.empty() && Plain.Sources.contains(Done.Command.File))
      Needed.insert(Done.Index->CalledFunctions.begin(), Done.Index->CalledFunctions.end());
  for (const Parse &Done : P.Parses)
    for (const Function &Next : Done.Index->Functions)
      if (Next.Strong && Done.Command.File == Definer)
        Offered.insert(Next.Id);
      else if (Next.Defined && Plain.Sources.contains(Done.Command.File))
        Needed.erase(Next.Id);
  return any_of(Offered, [&](const std::string &Id) { return Needed.contains(Id); });
}

bool Linked::isLinkedTwice(const std::string &Definer) const {
  std::set<std::string> Objects;
  for (const BuildCommand *Command : compilersOf(Definer))
    for (auto [Option, Value] : zip(Command->Words, drop_begin(Command->Words)))
      if (Option.Text == "-o" && isObjectFile(Value.Text))
        Objects.insert(pathFrom(Command->Dir, Value.Text));
  return Objects.size() > 1 && any_of(Plain.Read.Commands, [&](const BuildCommand &Command) {
           auto IsObject = [&](const Word &Next) {
             return Objects.contains(pathFrom(Command.Dir, Next.Text));
           };
           bool Links =
               runsCompiler(Command) || (!Command.Words.empty() && Command.Words[0].Text == "ar");
           return Links && count_if(Command.Words, IsObject) > 1;
         });
}

Linked::Presence Linked::presenceOf(const std::string &Definer, ParseId From,
                                    const Site &Where) const {
  if (Plain.Sources.contains(Definer))
    return isLinkedTwice(Definer) ? Twice : Once;
  bool ReadsCuda =
      any_of(Plain.Sources, [](StringRef File) { return languageOf(File) == Language::Cuda; });
  if (!ReadsCuda || !Plain.Sources.contains(P.command(From).File) || isOffByDefault(From, Where))
    return Once;
  if (any_of(P.Builds.Commands, [&](const BuildCommand &Command) {
        return Command.What == BuildCommand::CMakeTarget &&
               is_contained(compiledBy(P, Command), Definer);
      }))
    return Sometimes;
  // The program would not link without it, so the build has it in a way that was not read.
  if (isCalled(Definer))
    return Once;
  std::string Stem = sys::path::stem(Definer).str() + ".";
  return any_of(make_second_range(P.OtherFiles),
                [&](const auto &File) { return File->text().contains(Stem); })
             ? Sometimes
             : Never;
}

std::string exportPrefix(const Program &P) {
  bool Hides = any_of(make_second_range(P.OtherFiles), [](const auto &File) {
    return File->text().contains("-fvisibility=hidden") ||
           File->text().contains("_VISIBILITY_PRESET");
  });
  return Hides ? R"(extern "C" __attribute__((visibility("default"))) )" : R"(extern "C" )";
}

} // namespace cuda_migrate
