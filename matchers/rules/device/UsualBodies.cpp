#include "matchers/rules/device/UsualBodies.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace clang;

namespace cuda_migrate {
namespace {

// A form is a list of tokens. `$x` is a variable, whose name no other has; `[ a | b ]` is a choice.
// `$0` to `$2` are the parameters. Types, casts of pointers and plain declarations are left out.
constexpr StringRef Sums[] = {
    "* $word = $0 [ ; | , ] $old = * $word ; do { $seen = $old ; $old = atomicCAS ( $word , $seen "
    ", "
    "$bits ( [ $1 + $number ( $seen ) | $number ( $seen ) + $1 ] ) ) ; } "
    "while ( [ $seen != $old | $old != $seen ] ) ; [ return $number ( [ $old | $seen ] ) ; | ]",

    "$old = * $0 ; do { $seen = $old ; $old = $number ( atomicCAS ( $0 , $bits ( $seen ) , "
    "$bits ( [ $1 + $seen | $seen + $1 ] ) ) ) ; } while ( [ $seen != $old | $old != $seen ] ) ; "
    "[ return [ $old | $seen ] ; | ]",

    "while ( ( $1 = atomicExch ( $0 , atomicExch ( $0 , [ 0.0f | 0 ] ) + $1 ) ) != [ 0.0f | 0 ] ) "
    "[ ; | { } ]"};

constexpr StringRef Loads[] = {"return [ * $0 | $0 <: 0 :> ] ;"};

// `$rest` is the parameters after the first, each behind a comma.
constexpr StringRef Shuffles[] = {
    "return __hiloint2double ( $own ( __double2hiint ( $0 ) $rest ) , "
    "$own ( __double2loint ( $0 ) $rest ) ) ;",

    "[ $high = __double2hiint ( $0 ) [ ; | , ] $low = __double2loint ( $0 ) "
    "| $low = __double2loint ( $0 ) [ ; | , ] $high = __double2hiint ( $0 ) ] ; "
    "[ $high = $own ( $high $rest ) ; $low = $own ( $low $rest ) ; "
    "| $low = $own ( $low $rest ) ; $high = $own ( $high $rest ) ; ] "
    "return __hiloint2double ( $high , $low ) ;",

    "int2 $pair = * & $0 ; $pair . x = $own ( $pair . x $rest ) ; "
    "$pair . y = $own ( $pair . y $rest ) ; return * & $pair ;"};

using Words = std::vector<StringRef>;
using Variables = llvm::StringMap<StringRef>;

bool isType(StringRef Word) {
  return llvm::is_contained(
      {"unsigned", "long", "int", "float", "double", "const", "uint64_t", "uint32_t"}, Word);
}

/// The text between the braces, as the forms have it. A cast of a value leaves `( )`, which fits
/// none.
Words simplified(Tokens Body) {
  Words Kept;
  auto EndsWith = [&](ArrayRef<StringRef> Last) {
    return ArrayRef(Kept).take_back(Last.size()) == Last;
  };
  auto Drop = [&](size_t Count) { Kept.resize(Kept.size() - Count); };
  const RawToken *EndOfCast = nullptr;
  for (Tokens Rest = Body.drop_front().drop_back(); !Rest.empty(); Rest = Rest.drop_front()) {
    const RawToken &Token = Rest[0];
    if (isType(Token.Text) || &Token == EndOfCast)
      continue;
    Kept.push_back(Token.is(tok::l_square) ? "<:" : Token.is(tok::r_square) ? ":>" : Token.Text);
    if (EndsWith({"int2", "*"}))
      Kept.erase(Kept.end() - 2);
    if (EndsWith({"(", "*", ")"}))
      Drop(3);
    if (EndsWith({"reinterpret_cast", "<", "*", ">", "("})) {
      Drop(5);
      EndOfCast = &Rest[closingBracket(Rest).value_or(0)];
    }
    // The `seen` of `old = *word, seen;`, and of `int seen;`.
    if (Kept.size() > 2 && Token.is(tok::semi) && (&Token)[-1].isIdentifier() &&
        llvm::is_contained({",", ";"}, Kept.end()[-3])) {
      Drop(3);
      Kept.emplace_back(";");
    }
  }
  return Kept;
}

/// The alternatives of the choice that starts the form, each followed by the rest of the form.
std::vector<Words> alternativesOf(ArrayRef<StringRef> Form) {
  std::vector<Words> Found(1);
  size_t At = 1;
  for (int Depth = 0; Depth > 0 || Form[At] != "]"; ++At) {
    Depth += int(Form[At] == "[") - int(Form[At] == "]");
    if (Depth == 0 && Form[At] == "|")
      Found.emplace_back();
    else
      Found.back().push_back(Form[At]);
  }
  for (Words &Alternative : Found)
    llvm::append_range(Alternative, Form.drop_front(At + 1));
  return Found;
}

bool fits(ArrayRef<StringRef> Form, ArrayRef<StringRef> Text, Variables Bound) {
  for (; !Form.empty(); Form = Form.drop_front(), Text = Text.drop_front()) {
    if (Form[0] == "[")
      return llvm::any_of(alternativesOf(Form),
                          [&](const Words &Choice) { return fits(Choice, Text, Bound); });
    if (Text.empty())
      return false;
    if (Form[0].starts_with("$") && !Bound.contains(Form[0]) &&
        llvm::none_of(Bound, [&](const auto &Entry) { return Entry.second == Text[0]; }))
      Bound[Form[0]] = Text[0];
    if (Text[0] != (Form[0].starts_with("$") ? Bound.lookup(Form[0]) : Form[0]))
      return false;
  }
  return Text.empty();
}

} // namespace

bool hasUsualBody(const FunctionDecl *Own, Tokens Body) {
  StringRef Name = Own->getName();
  bool IsFloat = Own->parameters().back()->getType()->isSpecificBuiltinType(BuiltinType::Float);
  Variables Given = {{"$own", Name},
                     {"$bits", IsFloat ? "__float_as_int" : "__double_as_longlong"},
                     {"$number", IsFloat ? "__int_as_float" : "__longlong_as_double"}};
  for (auto [Position, Parameter] : llvm::enumerate(Own->parameters()))
    Given["$" + llvm::utostr(Position)] = Parameter->getName();
  Words Rest = {",", "$1", ",", "$2"};
  Rest.resize(Own->getNumParams() > 2 ? 4 : 2);

  ArrayRef<StringRef> Forms;
  if (Name == "atomicAdd")
    Forms = Sums;
  else if (Name == "__ldg")
    Forms = Loads;
  else if (Name.starts_with("__shfl"))
    Forms = Shuffles;
  Words Text = simplified(Body);
  return llvm::any_of(Forms, [&](StringRef Written) {
    Words Form;
    for (StringRef Word : llvm::split(Written, ' '))
      llvm::append_range(Form, Word == "$rest" ? Rest : Words{Word});
    return fits(Form, Text, Given);
  });
}

} // namespace cuda_migrate
