#include "matchers/rules/cxx/Rejection.h"

using namespace clang;

namespace cuda_migrate {
namespace {

Edit deletion(const SourceFile &File, const Span &Whole) {
  unsigned Previous = tokenBefore(File, Whole).end();
  StringRef Gap = File.text().slice(Previous, Whole.Begin);
  bool EndsStatement = tokenAfter(File, Whole).is(tok::semi);
  if (Gap.ltrim(EndsStatement && !File.macroAround(Whole.Begin) ? " \t\r\n" : " \t").empty())
    return {{Whole.File, Previous, Whole.End}, ""};
  return File.macroAround(Whole.Begin) ? Edit{Whole, ""} : removal(File, Whole);
}

void onSpecification(const Match &M) {
  Unit &U = M.U;
  auto Type = M.get<TypeLoc>()->castAs<FunctionProtoTypeLoc>();
  SourceRange Range = Type.getExceptionSpecRange();
  Span Keyword = U.spelling(Range.getBegin());
  if (!Keyword.valid() || U.text(Keyword) != "throw")
    return;
  const SourceFile &File = U.file(Keyword.File);
  std::optional<WrittenCall> List = callAt(File, Keyword);
  if (!List || List->Arguments.empty())
    return;

  const FunctionDecl *Function = M.function();
  // Without a specification, these two promise not to throw.
  bool IsQuiet =
      Function && Function->getFunctionTypeLoc() == Type &&
      (isa<CXXDestructorDecl>(Function) || Function->getDeclName().isAnyOperatorDelete());
  Rejection Fault{
      {Keyword, "C++17 does not allow dynamic exception specifications"}, {2017}, IsQuiet};
  Fault.Found.Edits = {IsQuiet ? Edit{List->whole(), "noexcept(false)"}
                               : deletion(File, List->whole())};
  if (File.macroAround(Keyword.Begin) && IsQuiet)
    Fault.Found.Reason = "a destructor needs noexcept(false) here, and the macro's other uses "
                         "may not";
  else if (File.macroAround(Keyword.Begin) && Type.getTypePtr()->getNumExceptions() == 0)
    Fault.Found.Reason = "this use of the macro names no known type, and throw() must stay";
  // One spelling in a macro stands for many functions, and the gravest reading wins.
  if (!Function || !Function->isTemplateInstantiation())
    reject(U, Fault);
}

void matchExceptionSpecification(Finder &Find) {
  auto HasSpecification = satisfies<TypeLoc>([](const TypeLoc &Written) {
    auto Type = Written.getAs<FunctionProtoTypeLoc>();
    return Type && Type.getExceptionSpecRange().isValid();
  });
  Find.on(typeLoc(HasSpecification), onSpecification);
}

const RuleRegistration ExceptionSpecificationRule({
    .Name = "exception-specification",
    .Summary = "a function is declared with throw(TYPE)",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Match = matchExceptionSpecification,
    .Plan = reportRejections,
    .Symptoms = {{.Pattern = "dynamic exception specification",
                  .Cause = "C++17 does not allow throw(TYPE) on a function."}},
});

} // namespace
} // namespace cuda_migrate
