#include "matchers/api/Table.h"
#include "matchers/model/Failure.h"
#include "tool/cli/Commands.h"
#include "tool/explain/Log.h"
#include "tool/report/Report.h"
#include "tool/report/RulePage.h"
#include "tool/report/Severity.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

#include <sys/ioctl.h>
#include <unistd.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

bool isForReading() { return outs().is_displayed() || outs().colors_enabled(); }

size_t pageWidth() {
  constexpr size_t Least = 40, Usual = 80, Most = 100;
  winsize Size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &Size) != 0 || Size.ws_col == 0)
    return Usual;
  return std::clamp<size_t>(Size.ws_col, Least, Most);
}

/// A name may be given with or without its namespaces. False if no row has it.
bool explainApi(StringRef Name) {
  std::vector<const ApiChange *> Rows = apiChangesFor(Name.substr(Name.rfind(':') + 1));
  std::erase_if(Rows, [&](const ApiChange *Row) {
    return !("::" + Row->Name).ends_with("::" + Name.ltrim(':').str());
  });
  for (const ApiChange *Row : Rows)
    outs() << describe(*Row) << '\n';
  if (any_of(Rows, [](const ApiChange *Row) { return Row->hasFix(); }))
    outs() << "  fix:   " << Symptom::Fix << '\n';
  if (!Rows.empty())
    outs() << "  more:  cuda-migrate explain " << Rows.back()->Rule << '\n';
  return !Rows.empty();
}

} // namespace

Expected<ExitStatus> listRules(const Options &Given) {
  if (!Given.Operands.empty())
    return failure("rules takes no operand; for one rule, use 'cuda-migrate explain RULE'");
  // A script gets a line for each rule and no other, so there the severity is a column.
  for (const SeverityNames &Level : Severities) {
    if (isForReading()) {
      outs() << (&Level == Severities ? "" : "\n");
      WithColor(outs(), raw_ostream::SAVEDCOLOR, /*Bold=*/true) << Level.Title;
      outs() << ": " << Level.Meaning << '\n';
    }
    for (const Rule &Next : allRules()) {
      if (Next.Harm != Level.Harm)
        continue;
      StringRef State =
          Given.runs(Next.Name) && !Given.ForRules.HintsOnly.contains(Next.Name) ? "on" : "off";
      if (isForReading())
        outs() << formatv("  {0,-28}{1,-5}{2}\n", Next.Name, State, Next.Summary);
      else
        outs() << formatv("{0,-28}{1,-5}{2,-14}{3}\n", Next.Name, State, Level.Id, Next.Summary);
    }
  }
  return Clean;
}

Expected<ExitStatus> explain(const Options &Given) {
  if (Given.Operands.size() != 1)
    return failure("explain takes the name of one rule or of one API, or - for a log on stdin; "
                   "'cuda-migrate rules' "
                   "lists the rules");
  if (Given.Operands[0] == "-") {
    ErrorOr<std::unique_ptr<MemoryBuffer>> Log = MemoryBuffer::getSTDIN();
    if (!Log)
      return createFileError("stdin", Log.getError());
    if (!explainLog(outs(), (*Log)->getBuffer()))
      errs() << "the log holds no message that cuda-migrate knows\n";
    return Clean;
  }
  const Rule *Named = nullptr;
  std::string Page;
  if (explainApi(Given.Operands[0]))
    return Clean;
  if (Given.Operands[0].find_first_of("_:.ABCDEFGHIJKLMNOPQRSTUVWXYZ") != std::string::npos)
    return failure("'{0}' is neither a rule nor a name that a toolkit has removed or changed",
                   Given.Operands[0]);
  if (Error Unknown = findRule(Given.Operands[0]).moveInto(Named))
    return Unknown;
  if (Error Missing = pageOf(Named->Name).moveInto(Page))
    return Missing;
  if (isForReading())
    printPage(outs(), Page, pageWidth());
  else
    outs() << Page;
  return Clean;
}

} // namespace cuda_migrate
