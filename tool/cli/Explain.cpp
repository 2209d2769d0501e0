#include "matchers/model/Failure.h"
#include "tool/cli/Commands.h"
#include "tool/explain/Log.h"
#include "tool/report/Report.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace cuda_migrate {

Expected<ExitStatus> listRules(const Options &Given) {
  if (!Given.Operands.empty())
    return failure("rules takes no operand; for one rule, use 'cuda-migrate explain RULE'");
  for (const Rule &Next : allRules())
    outs() << formatv(
        "{0,-28}{1,-5}{2}\n", Next.Name,
        is_contained(Given.Rules, &Next) && !Given.ForRules.HintsOnly.contains(Next.Name) ? "on"
                                                                                          : "off",
        Next.Summary);
  return Clean;
}

Expected<ExitStatus> explain(const Options &Given) {
  if (Given.Operands.size() != 1)
    return failure("explain takes one rule's name, or - for a log on stdin; 'cuda-migrate rules' "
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
  if (Error Unknown = findRule(Given.Operands[0]).moveInto(Named))
    return Unknown;
  if (Error Missing = pageOf(Named->Name).moveInto(Page))
    return Missing;
  outs() << Page;
  return Clean;
}

} // namespace cuda_migrate
