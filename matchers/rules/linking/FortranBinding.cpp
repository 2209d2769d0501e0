#include "matchers/model/Failure.h"
#include "matchers/plan/Planner.h"
#include "matchers/rules/linking/Callables.h"
#include "matchers/rules/linking/Fortran.h"
#include "matchers/rules/linking/FortranLink.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef StatePrefix = "curandState", DefaultState = "curandStateXORWOW";
constexpr unsigned FortranLineLength = 132;

struct Target {
  ParseId Parse;
  Callable Function;
};

bool isIndirect(const PassedType &Type) {
  return Type.What == PassedType::Pointer || Type.What == PassedType::Reference;
}

const PassedType *stateOf(const Callable &Function) {
  auto Found = find_if(Function.Parameters, [](const PassedType &Type) {
    return StringRef(Type.Record).starts_with(StatePrefix);
  });
  return Found == Function.Parameters.end() ? nullptr : &*Found;
}

/// `xorwow` for `curandStateXORWOW`, `philox4` for `curandStatePhilox4_32_10`.
std::string generatorOf(const PassedType &State) {
  return StringRef(State.Record).drop_front(StatePrefix.size()).split('_').first.lower();
}

bool namesGenerator(const FortranVariable &Dummy, const PassedType &State) {
  std::string Generator = generatorOf(State);
  return StringRef(Dummy.Type).contains(Generator == "philox4" ? "philox" : Generator);
}

bool guessesGenerator(const FortranProcedure &Interface, const Callable &Function) {
  const PassedType *State = stateOf(Function);
  return State && Function.InCurand && !Interface.BoundName.starts_with("_Z") &&
         !namesGenerator(Interface.Arguments[State - Function.Parameters.data()], *State);
}

/// How well an overload fits an interface; higher is better.
size_t fitOf(const FortranProcedure &Interface, const Callable &Function, StringRef UsualState) {
  size_t Fit = 0;
  for (auto [Dummy, Type] : zip_equal(Interface.Arguments, Function.Parameters)) {
    std::string Scalar = cTypeOf(Dummy.Type);
    bool IsFloating = Scalar == "float" || Scalar == "double";
    if (&Type == stateOf(Function))
      Fit += 100 * (namesGenerator(Dummy, Type) ? 1 + generatorOf(Type).size()
                                                : size_t(Type.Record == UsualState));
    else if (!Scalar.empty() && IsFloating == Type.IsFloating)
      Fit += Type.Bytes == sizeOfCType(Scalar) ? 4 : 2;
    Fit += size_t(Dummy.ByValue != isIndirect(Type));
  }
  return Fit;
}

/// Declares a name with the type that Fortran passes, which the call then converts.
std::string declare(const FortranVariable &Dummy, const PassedType &Type, const std::string &Name) {
  std::string Scalar = cTypeOf(Dummy.Type);
  if (!Scalar.empty() &&
      (Type.What == PassedType::Real ||
       (Type.What == PassedType::Integer &&
        (Type.Bytes != sizeOfCType(Scalar) || Scalar == "float" || Scalar == "double"))))
    return Scalar + " " + Name;
  return join(split(Type.Declarator, '@'), Name);
}

/// Before: bind(C, name='curand_init')    After: bind(C, name='curand_init_xorwow'), and a C
/// wrapper
class Binder {
public:
  explicit Binder(Planner &Planning)
      : Plan(Planning), P(Planning.program()), Procedures(readFortran(P)) {
    for (ParseId Id : P.parseIds())
      for (Callable &Function : P.index(Id).Facts.all<Callable>())
        if (!Function.IsUnderstood)
          Unknown.insert(Function.Identifier);
        else if (!P.command(Id).ForNvrtc)
          Known.push_back({Id, std::move(Function)});
  }

  void run() {
    for (const FortranProcedure &Interface : Procedures) {
      StringRef Name = Interface.BoundName;
      // The compiler and libdevice supply the names that start with two underscores.
      if (Interface.InInterface && Interface.OnDevice && Interface.Bound.valid() &&
          !Name.starts_with("__") && !is_contained({"malloc", "free", "printf", "vprintf"}, Name) &&
          none_of(Procedures, [&](const FortranProcedure &Other) {
            return !Other.InInterface && Other.Bound.valid() && Other.BoundName == Name;
          }))
        planInterface(Interface);
    }
  }

private:
  void planInterface(const FortranProcedure &Interface) {
    std::string Message = formatv(
        "'{0}' is bound to '{1}', {2}", Interface.Name, Interface.BoundName,
        Interface.BoundName.starts_with("_Z") ? "a mangled name that can change between releases"
                                              : "which no device code exports");
    Expected<const Target *> Found = resolve(Interface);
    if (!Found)
      return Plan.leave(Interface.Bound, Message, toString(Found.takeError()));
    if (!*Found)
      return Plan.note(Interface.Where.File,
                       formatv("the binding of '{0}' was not checked, since it depends on "
                               "declarations that were not found",
                               Interface.Name));
    const Callable &Function = (*Found)->Function;
    if (!checkArguments(Interface, Function)) {
      if (!Function.HasCLinkage)
        Plan.leave(Interface.Bound, Message,
                   "once it links, it would be called with wrong arguments; fix those first");
      return;
    }
    bool Drops = !Interface.IsFunction && Function.Result.What != PassedType::Void &&
                 (Function.InCurand || stateOf(Function));
    if (Function.HasCLinkage && !Drops)
      return;
    for (const FortranVariable &Variable :
         concat<const FortranVariable>(Interface.Arguments, ArrayRef(Interface.Result)))
      if ((Variable.ByValue || &Variable == &Interface.Result) && isNumeric(Variable.Type) &&
          cTypeOf(Variable.Type).empty())
        return Plan.leave(
            Interface.Bound, Message,
            formatv("the size of '{0}', a {1}, is not known; give it a kind from iso_c_binding",
                    Variable.Name, Variable.Type));
    if (Interface.IsFunction
            ? Function.Result.What == PassedType::Void || Function.Result.What == PassedType::Other
            : Drops && Function.Result.What == PassedType::Other)
      return Plan.leave(Interface.Bound, Message,
                        formatv("'{0}' returns {1}, which this interface cannot take",
                                Function.Name, StringRef(declare({}, Function.Result, "")).trim()));

    Fix Change;
    if (!Function.HasCLinkage)
      rebind(Interface, addWrapper(Interface, **Found, Interface.IsFunction || Drops, Change),
             Change);
    if (!Drops)
      return Plan.report(Interface.Bound, Message, std::move(Change));
    std::string Type =
        formatv("{0}({1})", Function.Result.IsFloating ? "real" : "integer", Function.Result.Bytes);
    Change.Edits.insert({Interface.Keyword, Type + " function"});
    if (Interface.EndKeyword.valid())
      Change.Edits.insert({Interface.EndKeyword, "function"});
    Change.Assumption =
        formatv("you then change each 'call {0}(...)' to 'x = {0}(...)'", Interface.Name);
    Plan.report(
        Interface.Where,
        formatv("'{0}' is declared as a subroutine, which discards the number that '{1}' returns",
                Interface.Name, Function.Name),
        std::move(Change));
  }

  /// Null if the parse did not understand a function of that name.
  Expected<const Target *> resolve(const FortranProcedure &Interface) {
    if (Interface.BoundName.empty())
      return failure("the name is not a single string literal");
    std::string Demangled = demangle(Interface.BoundName);
    bool IsMangled = Demangled != Interface.BoundName;
    StringRef Identifier = StringRef(Demangled).split('(').first;
    Identifier = Identifier.substr(Identifier.rfind(':') + 1);
    bool MayBeCurand = Identifier.starts_with("curand") || Identifier.starts_with("skipahead");
    for (const Span &Spelling : P.spellingsOf(Identifier))
      Plan.needParsed(Spelling);

    if (MayBeCurand)
      Plan.needToolkitHeader(CurandHeader);
    if (Unknown.contains(Identifier))
      return nullptr;

    std::map<std::tuple<bool, bool, size_t>, std::vector<const Target *>> ByFit;
    std::set<std::string> Others, States = namedStates(Interface.Where.File);
    StringRef UsualState = States.size() == 1 ? *States.begin() : DefaultState;
    for (const Target &Next : Known) {
      const Callable &Function = Next.Function;
      if (IsMangled ? Function.Demangled != Demangled : Function.Identifier != Identifier)
        continue;
      if (Function.Parameters.size() == Interface.Arguments.size())
        ByFit[{Function.HasCLinkage, !Function.InCurand, fitOf(Interface, Function, UsualState)}]
            .push_back(&Next);
      else
        Others.insert(utostr(Function.Parameters.size()));
    }
    if (ByFit.empty() && !Others.empty())
      return failure("'{0}' takes {1} arguments, and the interface has {2}", Identifier,
                     join(Others, " or "), Interface.Arguments.size());
    if (ByFit.empty())
      return failure("no device function '{0}' was found in the project{1}", Demangled,
                     MayBeCurand ? " or in the toolkit's curand_kernel.h" : "");
    const std::vector<const Target *> &Best = ByFit.rbegin()->second;
    for (const Target *Rival : Best)
      if (Rival->Function.Demangled != Best[0]->Function.Demangled)
        return failure("the interface matches both '{0}' and '{1}'", Best[0]->Function.Demangled,
                       Rival->Function.Demangled);
    if (States.size() > 1 && guessesGenerator(Interface, Best[0]->Function))
      return failure("the file uses {0}; give the state one of these types", join(States, " and "));
    return Best[0];
  }

  /// The generators that a file's interfaces name, by a state's type or in the bound name.
  std::set<std::string> namedStates(const std::string &File) const {
    std::set<std::string> States;
    for (const Target &Next : Known)
      if (const PassedType *State = stateOf(Next.Function);
          State && Next.Function.Identifier == "curand")
        for (const FortranProcedure &Other : Procedures)
          if (Other.Where.File == File &&
              (StringRef(Other.BoundName)
                   .contains(std::to_string(State->Record.size()) + State->Record) ||
               Other.BoundName.ends_with("_" + generatorOf(*State)) ||
               any_of(Other.Arguments, [&](const FortranVariable &Dummy) {
                 return namesGenerator(Dummy, *State) &&
                        StringRef(Dummy.Type).contains("scrambled") ==
                            StringRef(State->Record).contains("Scrambled");
               })))
            States.insert(State->Record);
    return States;
  }

  /// One file of wrappers serves all that is linked together.
  std::string wrapperFileFor(const std::string &Fortran) const {
    auto First = find_if(Procedures, [&](const FortranProcedure &Other) {
      return Other.InInterface && Other.OnDevice &&
             (Other.Where.File == Fortran || areLinkedTogether(P, Other.Where.File, Fortran));
    });
    return sys::path::parent_path(First->Where.File).str() + "/curand_wrappers.cu";
  }

  bool checkArguments(const FortranProcedure &Interface, const Callable &Function) {
    bool Agree = true;
    for (auto [Dummy, Type] : zip_equal(Interface.Arguments, Function.Parameters)) {
      bool HoldsAddress =
          StringRef(Dummy.Type).contains("ptr") || cTypeOf(Dummy.Type) == "long long";
      // Pointers to void, bytes and structs stand for any storage.
      if (std::string Scalar = cTypeOf(Dummy.Type);
          !Dummy.ByValue && isIndirect(Type) && !Scalar.empty() && Type.Record.empty() &&
          Type.Bytes > 1 &&
          (Type.Bytes != sizeOfCType(Scalar) ||
           Type.IsFloating != (Scalar == "float" || Scalar == "double"))) {
        Agree = false;
        Plan.leave(Dummy.Where,
                   formatv("argument '{0}' is {1}, and '{2}' takes '{3}'", Dummy.Name, Dummy.Type,
                           Function.Name, StringRef(declare({}, Type, "")).trim()),
                   "make the types agree");
      }
      if (Dummy.ByValue != isIndirect(Type) || (Dummy.ByValue && HoldsAddress))
        continue;
      Agree = false;
      Plan.leave(Dummy.Where,
                 formatv("argument '{0}' {1} 'value', and '{2}' takes {3}", Dummy.Name,
                         Dummy.ByValue ? "has" : "lacks", Function.Name,
                         Dummy.ByValue ? "an address" : "it by value"),
                 Dummy.ByValue ? "remove the attribute"
                               : "Fortran would pass its address; add the attribute");
    }
    return Agree;
  }

  /// Returns its name.
  std::string addWrapper(const FortranProcedure &Interface, const Target &Callee, bool Returns,
                         Fix &Change) {
    const Callable &Function = Callee.Function;
    std::vector<std::string> Parameters, Arguments;
    for (auto [Index, Dummy, Type] : enumerate(Interface.Arguments, Function.Parameters)) {
      // A dummy's name may be a keyword or a macro in C++.
      bool IsPlain = is_contained({"seed", "sequence", "seq", "offset", "state", "mean", "stddev",
                                   "lambda", "n", "x", "y", "z"},
                                  Dummy.Name) &&
                     Dummy.Name != Function.Name;
      Arguments.push_back(IsPlain ? Dummy.Name : Dummy.Name + "_");
      Parameters.push_back(declare(Dummy, Type, Arguments.back()));
      std::string Exact = StringRef(declare({}, Type, "")).trim().str();
      // A converted argument could pick another overload.
      if (Parameters.back() != declare({}, Type, Arguments.back()))
        Arguments.back().insert(0, "(" + Exact + ")");
    }
    const PassedType *State = stateOf(Function);
    std::string Head = "@(" + join(Parameters, ", ") + ")";
    Head = Returns ? declare(Interface.Result, Function.Result, Head) : "void " + Head;
    std::string File =
        Function.InCurand ? wrapperFileFor(Interface.Where.File) : P.command(Callee.Parse).File;
    std::string Name =
        Plan.freshName(File + Function.Demangled + Head,
                       Function.Identifier + "_" + (State ? generatorOf(*State) : "c"));

    auto End = unsigned(P.has(File) ? P.file(File).text().size() : 0);
    Change.Helpers.insert({.Where = {File, End, End},
                           .Code = formatv("extern \"C\" __device__ {0} {{ {1}{2}({3}); }",
                                           join(split(Head, '@'), Name), Returns ? "return " : "",
                                           Function.Name, join(Arguments, ", "))});
    if (Function.InCurand && End == 0)
      Change.Helpers.insert({.Where = {File},
                             .Order = Helper::Include,
                             .Code = formatv("// C names for cuRAND's device routines, so that "
                                             "Fortran can bind to them.\n#include <{0}>",
                                             CurandHeader)});
    if (!linkBeside(P, Interface.Where.File, File, Change))
      Plan.note(Interface.Where.File, formatv("compile {0} with 'nvcc -dc' and link it with the "
                                              "Fortran code; no build file was found to add it to",
                                              P.displayPath(File)));
    if (State && guessesGenerator(Interface, Function))
      Plan.note(Interface.Where.File,
                formatv("{0} does not give each state a type, so {1}, {2}, is assumed; each state "
                        "needs {3} bytes",
                        P.displayPath(Interface.Where.File),
                        State->Record == DefaultState ? "cuRAND's default generator"
                                                      : "the one generator that it names",
                        StringRef(State->Record).drop_front(StatePrefix.size()), State->Bytes));
    return Name;
  }

  void rebind(const FortranProcedure &Interface, const std::string &Name, Fix &Change) const {
    const SourceFile &File = P.file(Interface.Bound.File);
    StringRef Old = P.text(Interface.Bound);
    std::string Text = Old.empty() ? "name='" + Name + "'" : Old.front() + Name + Old.front();
    unsigned Line = File.lineOf(Interface.Bound.Begin);
    if (File.lineStart(Line + 1) - File.lineStart(Line) + Text.size() - Old.size() >=
        FortranLineLength)
      Text.insert(0,
                  ("&" + File.lineEnding() + File.indentAt(Interface.Bound.Begin) + "    ").str());
    Change.Edits.insert({Interface.Bound, (Old.empty() ? ", " : "") + Text});
  }

  Planner &Plan;
  const Program &P;
  std::vector<FortranProcedure> Procedures;
  std::vector<Target> Known;
  StringSet<> Unknown;
};

const RuleRegistration FortranBindingRule({
    .Name = "fortran-device-binding",
    .Summary = "a CUDA Fortran interface is bound to a C++ device function, so nvlink fails",
    .Needed = [](const VersionRange &Versions) { return Versions.Target >= Version(5); },
    .Collect = collectCallables,
    .Plan = [](Planner &Plan) { Binder(Plan).run(); },
    .Symptoms =
        {{.Pattern = "Undefined reference to '((_ZL?[0-9]+)?(curand|skipahead)[A-Za-z0-9_]*)'",
          .Cause =
              "cuRAND's device routines are overloaded, inline C++ functions, so no library "
              "exports this name. A Fortran interface needs an extern \"C\" wrapper to bind to.",
          .ShowsName = true}},
});

} // namespace
} // namespace cuda_migrate
