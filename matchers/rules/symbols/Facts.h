#pragma once

#include "matchers/model/Finding.h"
#include "matchers/model/Writing.h"
#include "matchers/source/Program.h"

/// What workers record about symbol arguments. A *carrier* is a variable, parameter, field or
/// function result that can hold a name on its way from a string to a runtime call.
namespace cuda_migrate {

/// A point at which a reference to a device symbol may have to be written.
struct Site {
  /// In the file: for code from a macro, where the macro is used.
  Span Expansion;
  Place At;
  /// The file that takes the declarations which this point needs.
  std::string Owner;
  /// Symbols of this unit that need a leading `::` here.
  std::set<std::string> Hidden;
  /// In an inline function or template, of which the linker keeps one copy for all units.
  bool InSharedBody = false;
  bool InStaticInitializer = false;
  /// False where the parser dropped the code, so that no parse can confirm an edit.
  bool InAST = false;
};

/// One thing that an expression's value can be.
struct Source {
  enum Kind {
    Literal,      ///< `Value` is the string.
    Pattern,      ///< Text made at run time; `Value` is a glob that it matches.
    Carrier,      ///< `Value` is the carrier's id.
    Null,         ///<
    Address,      ///< The address of the device variable `Value`.
    Symbol,       ///< The device symbol `Value` itself.
    PartOfSymbol, ///< An element or member, past the start, of the device variable `Value`.
    Stringified,  ///< `#Value` in a macro that nothing uses.
    Dependent,    ///< Known only in instances of the template.
    Opaque,
  };

  Kind What = Opaque;
  std::string Value;
  /// The text of the expression, and the same without casts and string conversions. Invalid where
  /// it cannot be edited.
  Span Whole, Core;
  bool Converted = false;
  /// A branch of `?:`, whose type must agree with the other's.
  bool InChoice = false;
  /// For a literal.
  std::vector<Writing> Writings;
  Site Where;
  /// Tells apart the literals of one parse that macros make from the same text.
  unsigned Occurrence = 0;
};

/// The symbol argument of a runtime call.
struct SymbolCall {
  enum Type { ConstVoidPointer, Text, Other };

  std::string Api;
  SymbolKind Takes = SymbolKind::Variable;
  Span Argument;
  Site Where;
  std::vector<Source> Sources;
  Type ArgumentType = Other;
  /// The C++ overload is declared, which takes the address of whatever it is given.
  bool TakesByReference = false;
  /// The argument is a reference, or what a pointer points to: it may be a symbol itself.
  bool IsIndirect = false;
  bool IsPointer = false;
  /// Its type is one that holds text and seldom anything else: no plain `char *`.
  bool IsSurelyText = false;
  /// The argument is a variable of the host's.
  bool IsHostObject = false;
  /// The parse did not find the argument's declaration or type.
  bool IsUnknown = false;
  /// Read from tokens alone, because the parser dropped the call or never saw it.
  bool FromTokens = false;
  bool InUnusedMacro = false;
};

/// A literal that looks like a name, given to a function that has no declaration.
struct UnknownCall {
  std::string Callee, Name;
  Span Where;
};

/// An initialisation, assignment, argument or `return`.
struct Flow {
  std::string Into;
  std::vector<Source> Sources;
  /// Set for an argument between a call's parentheses, before which another can be put.
  Span Argument;
};

/// A carrier is used as text, for example printed.
struct CarrierRead {
  std::string Id;
};

/// A carrier's text is changed in place, except for its first characters.
struct CarrierWrite {
  std::string Id;
  size_t Keeps = 0;
};

/// A symbol's address is cast to `char *`, after which it looks like a name.
struct AddressAsText {
  Span Where;
};

/// A literal that looks like a name and is kept as a `void` pointer.
struct NameAsPointer {
  std::string Name;
  Span Where;
};

/// A function that gives the address for each name that it lists, and null for any other.
struct NameTable {
  std::string FunctionName;
  /// Carriers.
  std::string Parameter, Result;
  Span Body;
};

/// One declaration of a carrier.
struct CarrierDecl {
  enum Kind { Variable, Field, Parameter, Result };

  std::string Id, Name;
  Kind What = Variable;
  Span Where;
  /// All of its function, for a local or a parameter.
  Span Scope;
  /// For a parameter or a result.
  std::string FunctionId, FunctionName;
  /// For a field: the same in each definition of its struct, which old code repeats in several
  /// files.
  std::string Layout;
  bool HasCLinkage = false, IsExternal = false, InDefinition = false;
  /// Also set for a container of them.
  bool IsVoidPointer = false;
  /// Its type is a template parameter, which follows the argument.
  bool IsGeneric = false;
  /// Whether it can hold a `const void *`, after the edit if there is one.
  bool Retypable = false;
  Edit Retype;
  /// Where another parameter can be put before this one.
  Span CompanionAt;
};

/// A fact, with the parse that found it.
template <class Fact> struct Seen {
  ParseId Parse;
  const Fact *It;

  const Fact *operator->() const { return It; }
};

} // namespace cuda_migrate
