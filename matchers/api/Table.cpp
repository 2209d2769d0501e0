#include "matchers/api/Table.h"

#include "matchers/model/Failure.h"

#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool isInName(char Next) { return clang::isAsciiIdentifierContinue(Next); }

bool isQualifiedName(StringRef Text) {
  return all_of(split(Text, "::"),
                [](StringRef Part) { return clang::isValidAsciiIdentifier(Part); });
}

/// Whether the fix of one row can give a use that the other is for.
bool leadsTo(const ApiChange &From, const ApiChange &To) {
  if (successorOf(From) != To.Name)
    return false;
  StringRef Arguments = StringRef(From.With).split('(').second.rsplit(')').first.trim();
  size_t Count = Arguments.empty() ? 0 : Arguments.count(',') + 1;
  return !From.HasParameters || !To.HasParameters || Count == To.Parameters.size();
}

} // namespace

ApiIndex indexOf(ArrayRef<ApiChange> Rows) {
  ApiIndex Index;
  for (const ApiChange &Row : Rows)
    Index[Row.identifier()].push_back(&Row);
  return Index;
}

ArrayRef<const ApiChange *> apiChangesFor(StringRef Key) {
  static const ApiIndex Index = indexOf(apiChanges());
  auto Found = Index.find(Key);
  return Found == Index.end() ? ArrayRef<const ApiChange *>() : ArrayRef(Found->second);
}

bool isTableRule(StringRef Rule) {
  return is_contained({"removed-api", "removed-header", "removed-intrinsic", "removed-library-api",
                       "changed-signature"},
                      Rule);
}

StringRef successorOf(const ApiChange &Row) {
  return StringRef(Row.With).take_while([](char Next) { return isInName(Next) || Next == ':'; });
}

std::string substitute(StringRef Text, function_ref<std::string(StringRef)> Value) {
  std::string Result;
  while (Text.contains('$')) {
    auto [Before, Rest] = Text.split('$');
    StringRef Name = Rest.take_while(isInName);
    Result += Before.str() + Value(Name);
    Text = Rest.drop_front(Name.size());
  }
  return Result + Text.str();
}

Error checkRow(const ApiChange &Row, ArrayRef<ApiChange> Others) {
  if (!isQualifiedName(Row.Name))
    return failure("'name' must be a name, such as wait or gpu::wait");
  if (Row.With.empty())
    return failure("'{0}' needs 'with', the text that replaces it", Row.Name);
  for (StringRef Parameter : Row.Parameters)
    if (!clang::isValidAsciiIdentifier(Parameter) || count(Row.Parameters, Parameter) > 1)
      return failure("each parameter of '{0}' needs a name of its own", Row.Name);
  std::optional<std::string> Unknown;
  substitute(Row.With, [&](StringRef Name) {
    if (!is_contained(Row.Parameters, Name))
      Unknown = Name;
    return "";
  });
  if (Unknown)
    return failure("'with' has ${0}, which is not among the 'parameters'", *Unknown);
  if (!Row.HasParameters && StringRef(Row.With).contains('('))
    return failure("'with' is a call, so '{0}' needs 'parameters'; [] stands for none", Row.Name);
  std::vector<const ApiChange *> Reached = {&Row};
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    if (leadsTo(*Reached[Next], Row))
      return failure("'{0}' would be replaced endlessly; give the new form a different name",
                     Row.Name);
    for (const ApiChange &Other : Others)
      if (leadsTo(*Reached[Next], Other) && !is_contained(Reached, &Other))
        Reached.push_back(&Other);
  }
  return Error::success();
}

std::string messageFor(const ApiChange &Row) {
  if (Row.Rule == ProjectApiRule)
    return formatv("the configuration replaces {0}", Row.Name);
  if (Row.IsSignature)
    return formatv("the parameters of {0} changed in {1}", Row.Name, Row.Release);
  if (Row.What == ApiChange::Header && Row.HostOnly)
    return formatv("{0} is an error in a host file since {1}", Row.Name, Row.Release);
  // Not every minor release is compared, so it may have gone earlier.
  if (Row.What == ApiChange::Header || StringRef(Row.Release).contains('.'))
    return formatv("{0} is not in {1} or later", Row.Name, Row.Release);
  return formatv("{0} was removed in {1}", Row.Name, Row.Release);
}

std::string adviceFor(const ApiChange &Row) {
  if (!Row.Advice.empty())
    return Row.Advice;
  if (!Row.With.empty())
    return "use " + substitute(Row.With, [](StringRef Name) { return Name.str(); });
  return Row.IsSignature ? "pass the arguments that its declaration in the new header takes"
                         : "no replacement is known; see the release notes of " + Row.Release;
}

std::string describe(const ApiChange &Row) {
  auto List = [](ArrayRef<std::string> Names, StringRef Open, StringRef Close) {
    return Names.empty() ? "" : (Open + join(Names, ", ") + Close).str();
  };
  std::string Old =
      Row.Name + List(Row.TemplateParameters, "<", ">") + List(Row.Parameters, "(", ")");
  std::string Text = formatv("`{0}`", Old);
  for (const auto &[Parameter, Values] : Row.Requires)
    Text += formatv(" with `{0}` {1}", Parameter, Values[0]);
  Text += formatv(", {0} in {1}: ", Row.IsSignature ? "changed" : "removed", Row.Release);
  if (Row.Deletes != ApiChange::Nothing)
    return Text + (Row.Deletes == ApiChange::CaseLabel ? "its `case` is deleted" : "is deleted");
  if (Row.With.empty())
    return Text + adviceFor(Row);
  return Text + "becomes `" + substitute(Row.With, [](StringRef Name) { return Name.str(); }) + "`";
}

} // namespace cuda_migrate
