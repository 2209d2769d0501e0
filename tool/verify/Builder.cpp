#include "tool/verify/Builder.h"

#include "matchers/project/Readers.h"
#include "matchers/project/Switches.h"
#include "tool/explain/Log.h"
#include "tool/report/Report.h"
#include "tool/report/Summary.h"
#include "tool/report/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool definesMain(const std::string &Object) {
  auto File = expectedToOptional(object::ObjectFile::createObjectFile(Object));
  return File && any_of(File->getBinary()->symbols(), [](const object::SymbolRef &Symbol) {
           return expectedToOptional(Symbol.getName()) == "main" &&
                  expectedToOptional(Symbol.getType()) == object::SymbolRef::ST_Function;
         });
}

/// nvcc splits the values of its options at commas.
std::string escapeCommas(StringRef Value) { return join(split(Value, ','), "\\,"); }

/// A script often starts with `make clean`, which fails where there is nothing to remove.
bool hasMakeError(StringRef Log) {
  return any_of(split(Log, '\n'), [](StringRef Line) {
    auto [Program, Message] = Line.split(": *** ");
    return Program.split('[').first.ends_with("make") && !Message.empty() &&
           !Message.starts_with_insensitive("warning") && !Message.contains("clean");
  });
}

} // namespace

bool Builder::judge(const Job &Done, const Ending &Result) {
  std::string Log = Work.translate(Result.Output);
  if (Given.Verbose) {
    errs() << "$ " << printable(Work.translate(join(Done.Words, " "))) << '\n';
    printLines(errs(), Log);
  }
  // A script, or a Makefile's loop over folders, goes on after an error and ends well.
  if (Result.Failure.empty() && !hasCompilerError(Log) && !hasMakeError(Log))
    return true;
  if (Failed)
    outs() << '\n';
  explainErrors(outs(), Log);
  outs().flush();
  errs() << printable(Done.Words[0]) << ' '
         << (Result.Failure.empty() ? "exited with status 0, but printed errors" : Result.Failure)
         << '\n';
  Failed = true;
  return false;
}

Error Builder::build(const BuildSystem &System, ArrayRef<UnitCommand> Units) {
  std::set<std::string> Sources;
  for (const UnitCommand &Unit : Units)
    if (isWithin(Unit.File, System.Dir))
      Sources.insert(P.displayPath(Unit.File));
  for (const std::vector<std::string> &Words : System.Steps) {
    errs() << "building " << printable(P.displayPath(System.Dir)) << ": "
           << printable(Words[0] == "sh" ? Words.back() : join(Words, " ")) << '\n';
    Job Step{.Dir = Work.of(System.Dir),
             .Words = Words,
             .Stage = "building",
             .Sources = {Sources.begin(), Sources.end()}};
    Expected<Ending> Result = Site.run(Step);
    if (!Result || !judge(Step, *Result))
      return Result.takeError();
  }
  return Error::success();
}

Error Builder::runAll(ArrayRef<Job> Jobs) {
  Expected<std::vector<Ending>> Results = Site.runAll(Jobs);
  if (Results)
    for (auto [Done, Result] : zip(Jobs, *Results))
      judge(Done, Result);
  return Results.takeError();
}

std::vector<std::string> Builder::nvcc() const {
  if (Architectures.empty())
    return {"nvcc"};
  if (Architectures.size() == 1)
    return {"nvcc", "-arch=sm_" + Architectures[0]};
  std::vector<std::string> Words = {"nvcc"};
  for (const std::string &Next : Architectures)
    Words.push_back(formatv("-gencode=arch=compute_{0},code=sm_{0}", Next));
  Words.push_back(formatv("-gencode=arch=compute_{0},code=compute_{0}",
                          architectureNumber(Architectures.back())));
  return Words;
}

Job Builder::compilation(const UnitCommand &Unit, const std::string &Object) const {
  Job Step{.Dir = Work.of(P.Root),
           .Words = nvcc(),
           .Stage = "compiling",
           .Sources = {P.displayPath(Unit.File)}};
  std::vector<std::string> &Words = Step.Words;
  Words.emplace_back(Unit.Relocatable ? "-dc" : "-c");
  constexpr StringRef Languages[] = {"c", "c++", "cu"};
  append_values(Words, "-x", Languages[size_t(Unit.Lang)].str());
  for (StringRef Define : Unit.Flags.Defines)
    Words.push_back(Define.consume_front("-") ? "-U" + Define.str() : "-D" + escapeCommas(Define));
  for (const std::string &Dir : concat<const std::string>(Unit.Flags.IncludeDirs, Unit.FoundDirs))
    Words.push_back("-I" + escapeCommas(Work.of(Dir)));
  for (const std::string &Header : Unit.Flags.ForcedIncludes)
    append_values(Words, "-include", escapeCommas(Work.of(Header)));
  append_values(Words, Work.of(Unit.File), "-o", Object);
  return Step;
}

Error Builder::compile(ArrayRef<UnitCommand> Units, bool Links) {
  if (Units.empty())
    return Error::success();
  errs() << "compiling " << counted(Units.size(), "unit") << " with nvcc\n";
  std::vector<Job> Jobs;
  std::map<std::string, std::string> ObjectsBySource;
  for (const UnitCommand &Unit : Units) {
    std::string Object = formatv("{0}/{1}.o", Work.scratch(), Jobs.size());
    Jobs.push_back(compilation(Unit, Object));
    ObjectsBySource.try_emplace(Unit.File, Object);
  }
  if (Error Stuck = runAll(Jobs))
    return Stuck;
  return Failed || !Links ? Error::success() : link(ObjectsBySource);
}

Error Builder::link(const std::map<std::string, std::string> &ObjectsBySource) {
  std::vector<std::string> Mains, Shared;
  for (const auto &[Source, Object] : ObjectsBySource)
    if (definesMain(Object))
      Mains.push_back(Source);
    else
      Shared.push_back(Object);
  // From an archive, each of several programs takes only what it calls.
  if (Mains.size() > 1 && !Shared.empty()) {
    Job Archive{Work.scratch(), {"ar", "rcs", Work.scratch() + "/shared.a"}};
    append_range(Archive.Words, std::exchange(Shared, {Archive.Words.back()}));
    if (Error Stuck = runAll(Archive))
      return Stuck;
  }
  std::vector<Job> Jobs;
  for (const std::string &Source : Mains) {
    std::string Name = Source.substr(0, Source.rfind('.'));
    errs() << "linking " << printable(P.displayPath(Name)) << '\n';
    Job &Step = Jobs.emplace_back(Job{.Dir = Work.scratch(),
                                      .Words = nvcc(),
                                      .Stage = "linking",
                                      .Sources = {P.displayPath(Name)}});
    append_values(Step.Words, "-o", Work.of(Name), ObjectsBySource.at(Source));
    append_range(Step.Words, Shared);
  }
  return runAll(Jobs);
}

} // namespace cuda_migrate
