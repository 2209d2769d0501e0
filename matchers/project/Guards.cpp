#include "matchers/project/Guards.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool mentions(ArrayRef<StringRef> Terms, ArrayRef<StringRef> Parts) {
  return any_of(Terms, [&](StringRef Term) {
    return any_of(Parts, [&](StringRef Part) { return Term.contains_insensitive(Part); });
  });
}

bool isNegated(ArrayRef<StringRef> Terms) {
  return any_of(Terms, [](StringRef Term) {
    return is_contained({"ifneq", "ifndef", "NOT", "!", "!=", "-ne"}, Term);
  });
}

/// `11`, `4.2` and `11020` are versions. `110` could be either 11.0 or 1.10.
std::optional<Version> versionIn(StringRef Term) {
  Version Read;
  if (Read.tryParse(Term) || (Read.getMajor() >= 20 && Read.getMajor() < 1000))
    return std::nullopt;
  unsigned Number = Read.getMajor();
  return Number < 1000 ? Read : Version(Number / 1000, Number % 1000 / 10);
}

/// Understands one comparison of the version with a number.
std::optional<bool> evaluate(std::vector<StringRef> Terms, const Version &Toolkit) {
  bool Negated = isNegated(Terms);
  erase_if(Terms, [](StringRef Term) {
    return is_contained({"if", "elseif", "elif", "int", "test", "strip", "then"}, Term.lower()) ||
           Term == "NOT" || Term == "!";
  });
  if (Terms.size() == 3 && (Terms[0] == "ifeq" || Terms[0] == "ifneq"))
    Terms = {Terms[1], "=", Terms[2]};
  std::optional<Version> Given = Terms.size() == 3 ? versionIn(Terms[2]) : std::nullopt;
  if (!Given || !namesToolkitVersion(Terms[0]))
    return std::nullopt;
  StringRef Operator = Terms[1];
  Operator.consume_front("VERSION_");
  std::optional<bool> Result = StringSwitch<std::optional<bool>>(Operator)
                                   .Cases({"LESS", "-lt", "<"}, Toolkit < *Given)
                                   .Cases({"LESS_EQUAL", "-le", "<="}, Toolkit <= *Given)
                                   .Cases({"GREATER", "-gt", ">"}, Toolkit > *Given)
                                   .Cases({"GREATER_EQUAL", "-ge", ">="}, Toolkit >= *Given)
                                   .Cases({"EQUAL", "STREQUAL", "-eq"}, Toolkit == *Given)
                                   .Cases({"=", "==", "!="}, Toolkit == *Given)
                                   .Default(std::nullopt);
  return Result ? std::optional(*Result != Negated) : std::nullopt;
}

} // namespace

std::vector<StringRef> termsOf(const BuildGuard &Condition) {
  SmallVector<StringRef> Terms;
  for (StringRef Text : {Condition.Subject, Condition.Test})
    SplitString(Text, Terms, " \t\r\n\\$(){}[],|\"'");
  return {Terms.begin(), Terms.end()};
}

bool namesToolkitVersion(StringRef Term) {
  return mentions(Term, {"cuda", "nvcc", "bare_metal"}) &&
         mentions(Term, {"_ver", "version", "major"});
}

bool comparesToolkitVersion(const Statement &Assignment) {
  auto Compares = [](const BuildGuard &Condition) {
    std::vector<StringRef> Terms = termsOf(Condition);
    return any_of(Terms, namesToolkitVersion) && any_of(Terms, [](StringRef Term) {
             return isOrdering(Term) || is_contained({"<", "<=", ">="}, Term);
           });
  };
  const std::vector<WrittenWord> &Words = Assignment.Words;
  return any_of(Assignment.Guards, Compares) ||
         (!Words.empty() && Compares({between(Words[0].Text.begin(), Words.back().Text.end())}));
}

std::optional<bool> isTakenBy(const Statement &Next, const Version &Toolkit) {
  std::optional<bool> Taken = true;
  for (const BuildGuard &Condition : Next.Guards) {
    std::vector<StringRef> Terms = termsOf(Condition);
    if (none_of(Terms, namesToolkitVersion))
      continue;
    std::optional<bool> Value = evaluate(Terms, Toolkit);
    if (!Value)
      Taken.reset();
    else if (*Value != Condition.Holds)
      return false;
  }
  return Taken;
}

std::vector<BuildGuard> openGuards(const Statement &Next, const Version &Toolkit) {
  std::vector<BuildGuard> Open = Next.Guards;
  erase_if(Open, [&](const BuildGuard &Condition) {
    return evaluate(termsOf(Condition), Toolkit) == Condition.Holds;
  });
  return Open;
}

bool isForOtherSystem(const Statement &Next) {
  return any_of(Next.Guards, [](const BuildGuard &Condition) {
    std::vector<StringRef> Terms = termsOf(Condition);
    // `ifneq ($(DARWIN),)` asks for that system.
    std::string Dense = join(split(Condition.Test, ' '), "");
    bool ComparesWithNothing =
        Dense.ends_with(",)") || Dense.ends_with("\"\"") || StringRef(Dense).contains("eq(,");
    bool Asks = (isNegated(Terms) == ComparesWithNothing) == Condition.Holds;
    if (mentions(Terms, {"linux"}))
      return !Asks;
    return Asks && mentions(Terms, {"darwin", "apple", "osx", "macos", "win32", "windows", "msvc",
                                    "cygwin", "mingw"});
  });
}

bool isOrdering(StringRef Term) {
  return Term.contains("LESS") || Term.contains("GREATER") ||
         is_contained({"-lt", "-le", "-gt", "-ge"}, Term);
}

bool asksForEquality(const BuildGuard &Condition) {
  std::vector<StringRef> Terms = termsOf(Condition);
  // `ifneq ($(filter 13 20,$(SM)),)` asks for those values.
  return Condition.Holds && none_of(Terms, isOrdering) &&
         isNegated(Terms) == is_contained(Terms, "filter");
}

bool dependsOnProcessor(const Statement &Next) {
  return any_of(Next.Guards, [](const BuildGuard &Condition) {
    return mentions(termsOf(Condition), {"32", "64", "86", "bit", "sizeof_void_p"});
  });
}

} // namespace cuda_migrate
