#include "matchers/project/CMakeConditions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

using Outcome = std::optional<bool>;

bool isFalse(StringRef Value) {
  return is_contained({"", "OFF", "FALSE", "NO", "N", "0"}, Value.upper()) ||
         Value.ends_with("NOTFOUND");
}

class ConditionReader {
public:
  ConditionReader(ArrayRef<std::string> Words, const StringMap<std::string> &Known,
                  function_ref<bool(StringRef)> Open)
      : Rest(Words), Variables(Known), MayBeSet(Open) {}

  /// CMake gives AND and OR the same precedence.
  Outcome readAll() {
    Outcome Left = readOne();
    while (!Rest.empty() && (Rest[0] == "AND" || Rest[0] == "OR")) {
      bool Decisive = Rest.consume_front() == "OR";
      Outcome Right = readOne();
      if (Left == Decisive || Right == Decisive)
        Left = Decisive;
      else if (!Right)
        Left = std::nullopt;
    }
    return Left;
  }

private:
  Outcome readOne() {
    bool Negated = false;
    while (!Rest.empty() && Rest[0] == "NOT") {
      Rest.consume_front();
      Negated = !Negated;
    }
    Outcome Value = readTest();
    return Value ? Outcome(*Value != Negated) : std::nullopt;
  }

  Outcome readTest() {
    constexpr unsigned MaxDepth = 64;
    if (!Rest.empty() && Rest[0] == "(" && ++Depth < MaxDepth) {
      Rest.consume_front();
      Outcome Inner = readAll();
      Rest = Rest.drop_front(Rest.empty() ? 0 : 1);
      return Inner;
    }
    ArrayRef<std::string> Test = Rest.take_until(
        [](StringRef Next) { return Next == "AND" || Next == "OR" || Next == ")"; });
    Rest = Rest.drop_front(Test.size());
    if (Test.size() == 1)
      return truthOf(Test[0]);
    if (Test.size() == 2 && Test[0] == "DEFINED" && Variables.contains(Test[1]))
      return true;
    if (Test.size() == 3)
      return compare(Test[0], Test[1], Test[2]);
    return std::nullopt;
  }

  Outcome truthOf(StringRef Word) const {
    if (Word.empty())
      return std::nullopt;
    if (isCMakeTrue(Word) || isFalse(Word))
      return isCMakeTrue(Word);
    if (Word.ends_with("_FOUND"))
      return true;
    auto Found = Variables.find(Word);
    if (Found == Variables.end() && !Word.starts_with("CMAKE_") && !MayBeSet(Word))
      return false;
    // An empty value may have come from a variable that is not known.
    if (Found == Variables.end() || Found->second.empty())
      return std::nullopt;
    return !isFalse(Found->second);
  }

  Outcome compare(StringRef Left, StringRef Operator, StringRef Right) const {
    std::string Value = Variables.lookup(Left);
    if (Value.empty() || Right.empty())
      return std::nullopt;
    if (Operator == "STREQUAL" || Operator == "EQUAL")
      return Value == (Variables.contains(Right) ? Variables.lookup(Right) : Right);
    if (int64_t Number = 0, Limit = 0;
        to_integer(Value, Number, 10) && to_integer(Right, Limit, 10))
      for (auto [Name, Holds] : {std::pair("LESS", Number < Limit),
                                 {"LESS_EQUAL", Number <= Limit},
                                 {"GREATER", Number > Limit},
                                 {"GREATER_EQUAL", Number >= Limit}})
        if (Operator == Name)
          return Holds;
    if (Operator == "MATCHES" && all_of(Right, isAlnum))
      return StringRef(Value).contains(Right);
    return std::nullopt;
  }

  ArrayRef<std::string> Rest;
  const StringMap<std::string> &Variables;
  function_ref<bool(StringRef)> MayBeSet;
  unsigned Depth = 0;
};

} // namespace

bool isCMakeTrue(StringRef Value) {
  return is_contained({"ON", "TRUE", "YES", "Y", "1"}, Value.upper());
}

std::optional<bool> evaluateCMakeCondition(ArrayRef<std::string> Words,
                                           const StringMap<std::string> &Variables,
                                           function_ref<bool(StringRef)> MayBeSet) {
  return ConditionReader(Words, Variables, MayBeSet).readAll();
}

StringMap<std::string> cmakeSystemVariables() {
  StringMap<std::string> Variables = {{"UNIX", "ON"},
                                      {"LINUX", "ON"},
                                      {"CMAKE_SIZEOF_VOID_P", "8"},
                                      {"BUILD_TESTING", "ON"},
                                      {"CMAKE_SYSTEM_NAME", "Linux"},
                                      {"CMAKE_COMPILER_IS_GNUCXX", "ON"},
                                      {"CMAKE_COMPILER_IS_GNUCC", "ON"},
                                      {"CMAKE_CXX_COMPILER_ID", "GNU"},
                                      {"CMAKE_C_COMPILER_ID", "GNU"}};
  for (StringRef Other : {"WIN32", "MSVC", "APPLE", "CYGWIN", "MINGW", "ANDROID", "IOS"})
    Variables[Other] = "OFF";
  return Variables;
}

} // namespace cuda_migrate
