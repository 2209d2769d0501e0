#include "matchers/rules/linking/Fortran.h"

#include "matchers/project/Readers.h"
#include "matchers/rules/linking/FortranTokens.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

using Text = ArrayRef<FortranToken>;

bool accept(Text &Rest, StringRef Wanted) {
  bool Found = !Rest.empty() && Rest[0].Text == Wanted;
  Rest = Rest.drop_front(Found);
  return Found;
}

/// Takes `( ... )` off the front, if it is there, and returns what is inside.
Text takeGroup(Text &Rest) {
  if (Rest.empty() || Rest[0].Text != "(")
    return {};
  size_t Length = 1;
  for (int Depth = 1; Depth > 0 && Length < Rest.size(); ++Length)
    Depth += int(Rest[Length].Text == "(") - int(Rest[Length].Text == ")");
  Text Inside = Rest.take_front(Length).drop_front();
  Rest = Rest.drop_front(Length);
  return Inside.drop_back(!Inside.empty());
}

bool mentions(Text Tokens, StringRef Word) {
  return any_of(Tokens, [&](const FortranToken &Token) { return Token.Text == Word; });
}

/// Takes a type off the front, if one is there.
std::string takeType(Text &Rest) {
  if (Rest.empty() || !is_contained({"integer", "real", "double", "doubleprecision", "logical",
                                     "complex", "character", "type", "class"},
                                    Rest[0].Text))
    return "";
  Text Whole = Rest;
  Rest = Rest.drop_front();
  accept(Rest, "precision");
  if (accept(Rest, "*") && takeGroup(Rest).empty())
    Rest = Rest.drop_front(!Rest.empty());
  (void)takeGroup(Rest);
  std::string Type;
  for (const FortranToken &Token : Whole.drop_back(Rest.size()))
    if (Token.Text != "kind" && Token.Text != "=")
      Type += Token.Text;
  return Type;
}

void readSuffixes(Text Rest, FortranProcedure &Procedure) {
  while (!Rest.empty()) {
    std::string Suffix = Rest.consume_front().Text;
    Text Inside = takeGroup(Rest);
    if (Inside.empty())
      continue;
    if (Suffix == "result") {
      Procedure.Result.Name = Inside[0].Text;
    } else if (Suffix == "bind" && Inside.size() == 1) {
      Procedure.Bound = Inside[0].Where.finish();
      Procedure.BoundName = Procedure.Name;
    } else if (Suffix == "bind") {
      // Anything but one string is a name that only a compiler can work out.
      Text Value = Inside.drop_until([](const FortranToken &Token) { return Token.Text == "="; });
      Procedure.Bound = Inside.back().Where;
      Procedure.BoundName = Value.size() == 2 && Value[1].isString()
                                ? StringRef(Value[1].Text).drop_front().trim()
                                : "";
    }
  }
}

std::optional<FortranProcedure> readHeading(Text Rest) {
  FortranProcedure Procedure;
  for (size_t Left = 0; Left != Rest.size();) {
    Left = Rest.size();
    if (accept(Rest, "attributes"))
      Procedure.OnDevice |= mentions(takeGroup(Rest), "device");
    else if (!Rest.empty() &&
             is_contained({"pure", "impure", "elemental", "recursive", "module"}, Rest[0].Text))
      Rest = Rest.drop_front();
    else
      Procedure.Result.Type += takeType(Rest);
  }
  if (Rest.size() < 2 || !is_contained({"subroutine", "function"}, Rest[0].Text) ||
      !std::isalpha(static_cast<unsigned char>(Rest[1].Text[0])))
    return std::nullopt;
  Procedure.IsFunction = Rest[0].Text == "function";
  Procedure.Keyword = Rest[0].Where;
  Procedure.Name = Procedure.Result.Name = Rest[1].Text;
  Procedure.Where = Rest[1].Where;
  Rest = Rest.drop_front(2);
  for (const FortranToken &Dummy : takeGroup(Rest))
    if (Dummy.Text != ",")
      Procedure.Arguments.push_back({.Name = Dummy.Text, .Where = Dummy.Where});
  readSuffixes(Rest, Procedure);
  return Procedure;
}

void readDeclaration(Text Rest, FortranProcedure &Procedure) {
  std::string Type = takeType(Rest);
  Text Attributes = Rest.take_until([](const FortranToken &Token) { return Token.Text == "::"; });
  if (Attributes.size() == Rest.size())
    Attributes = Rest.take_front(Type.empty());
  bool ByValue = mentions(Attributes, "value");
  if (Type.empty() && !ByValue)
    return;
  for (Rest = Rest.drop_front(Attributes.size()); !Rest.empty(); (void)takeGroup(Rest)) {
    const FortranToken &Entity = Rest.consume_front();
    for (FortranVariable &Variable :
         concat<FortranVariable>(Procedure.Arguments, MutableArrayRef(Procedure.Result)))
      if (Variable.Name == Entity.Text)
        Variable = {Variable.Name, Type.empty() ? Variable.Type : Type, Variable.ByValue || ByValue,
                    Entity.Where};
  }
}

/// The values that named constants are given, anywhere in the project, without blanks.
using Constants = std::map<std::string, std::set<std::string>>;

void readConstants(Text Rest, Constants &Known) {
  if (!mentions(Rest, "parameter"))
    return;
  for (; Rest.size() > 2; Rest = Rest.drop_front())
    if (Rest[1].Text == "=") {
      Text Start = Rest.drop_front(2), End = Start.drop_front();
      (void)takeGroup(End);
      std::string Value;
      for (const FortranToken &Token : Start.drop_back(End.size()))
        Value += Token.Text;
      Known[Rest[0].Text].insert(End.empty() || is_contained({",", ")"}, End[0].Text) ? Value
                                                                                      : "?");
    }
}

/// `8` for `kind(1d0)`, `selected_real_kind(15)` and the like. Other kinds come back as they are.
std::string resolveKind(std::string Kind, const Constants &Known) {
  constexpr unsigned MaxAliases = 8, FloatDigits = 6, IntDigits = 9, ShortDigits = 4;
  for (unsigned Step = 0; Step < MaxAliases && Known.contains(Kind) && Known.at(Kind).size() == 1;
       ++Step)
    Kind = *Known.at(Kind).begin();
  auto [Function, Argument] = StringRef(Kind).split('(');
  if (Function == "kind" && !Argument.empty() && isDigit(Argument[0]) && !Argument.contains('_'))
    return Argument.contains('d') ? "8" : "4";
  Argument.consume_front("p=");
  unsigned Digits = 0;
  if (Argument.consumeInteger(10, Digits))
    return Kind;
  if (Function == "selected_real_kind")
    return Digits > FloatDigits ? "8" : "4";
  if (Function == "selected_int_kind" && Digits > ShortDigits)
    return Digits > IntDigits ? "8" : "4";
  return Kind;
}

void readFile(const SourceFile &File, std::vector<FortranProcedure> &Found, Constants &Known) {
  // Each entry is a procedure's index, or nothing for an interface block.
  std::vector<std::optional<size_t>> Open;
  for (Text Rest : lexFortran(File)) {
    readConstants(Rest, Known);
    std::optional<size_t> Inner = Open.empty() ? std::nullopt : Open.back();
    if (StringRef First = Rest[0].Text; First.consume_front("end") && !mentions(Rest, "=")) {
      const FortranToken &Closing =
          First.empty() ? Rest[std::min<size_t>(1, Rest.size() - 1)] : Rest[0];
      StringRef What = StringRef(Closing.Text).drop_front(&Closing == Rest.data() ? 3 : 0);
      if (Inner && (What == "subroutine" || What == "function"))
        Found[*Inner].EndKeyword = {File.path(), Closing.Where.End - unsigned(What.size()),
                                    Closing.Where.End};
      if (!Open.empty() && is_contained({"", "subroutine", "function", "interface"}, What))
        Open.pop_back();
    } else if (mentions(Rest.take_front(2), "interface") &&
               (Rest.size() == 1 || Rest[1].Text != "=")) {
      if (Rest[0].Text.starts_with("end") && !Open.empty())
        Open.pop_back();
      else
        Open.emplace_back();
    } else if (std::optional<FortranProcedure> Procedure = readHeading(Rest)) {
      Procedure->InInterface = !Open.empty() && !Inner;
      Open.emplace_back(Found.size());
      Found.push_back(std::move(*Procedure));
    } else if (Inner) {
      readDeclaration(Rest, Found[*Inner]);
    }
  }
}

} // namespace

std::vector<FortranProcedure> readFortran(const Program &P) {
  std::vector<FortranProcedure> Found;
  Constants Known;
  for (const auto &[Path, File] : P.OtherFiles)
    if (isFortran(Path))
      readFile(*File, Found, Known);
  for (FortranProcedure &Procedure : Found)
    for (FortranVariable &Variable :
         concat<FortranVariable>(Procedure.Arguments, MutableArrayRef(Procedure.Result)))
      if (auto [Base, Kind] = StringRef(Variable.Type).split('(');
          isNumeric(Base) && Kind.consume_back(")"))
        Variable.Type = Base.str() + "(" + resolveKind(Kind.str(), Known) + ")";
  return Found;
}

bool isNumeric(StringRef Type) { return Type.starts_with("real") || Type.starts_with("integer"); }

std::string cTypeOf(StringRef Type) {
  if (Type == "doubleprecision")
    return "double";
  bool IsReal = Type.consume_front("real");
  if (!IsReal && !Type.consume_front("integer"))
    return "";
  return StringSwitch<const char *>(Type.trim("*()"))
      .Cases({"", "4", "c_int", "c_float", "c_int32_t", "int32", "real32"},
             IsReal ? "float" : "int")
      .Cases({"8", "c_long", "c_long_long", "c_size_t", "c_intptr_t", "c_double", "c_int64_t",
              "int64", "real64"},
             IsReal ? "double" : "long long")
      .Cases({"2", "c_short", "c_int16_t", "int16"}, IsReal ? "" : "short")
      .Cases({"1", "c_signed_char", "c_int8_t", "int8"}, IsReal ? "" : "signed char")
      .Default("");
}

size_t sizeOfCType(StringRef Type) {
  return StringSwitch<size_t>(Type)
      .Case("signed char", 1)
      .Case("short", 2)
      .Cases({"int", "float"}, 4)
      .Default(8);
}

} // namespace cuda_migrate
