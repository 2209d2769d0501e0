#include "matchers/api/Rewrite.h"

#include "matchers/api/Table.h"
#include "matchers/model/Failure.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr StringRef PutTogether = "this call is built by a macro";
/// In a row's text: the parameter `device`, as a memory location.
constexpr StringRef Location = "location";

/// An argument of the new call.
struct NewArgument {
  std::string Text;
  /// The old argument that it is, if it is nothing else.
  std::optional<size_t> Position;
};

/// The innermost `(` of the statement that is open at a point.
const RawToken *openParenthesisAt(const SourceFile &File, unsigned Offset) {
  int Depth = 0;
  for (const RawToken &Token : reverse(File.tokensIn(0, Offset))) {
    Depth += Token.is(tok::r_paren) - Token.is(tok::l_paren);
    if (Depth < 0 || Token.is(tok::l_brace) || Token.is(tok::r_brace))
      return Depth < 0 ? &Token : nullptr;
  }
  return nullptr;
}

std::vector<const MacroDefinition *> macrosNamed(const Program &P, StringRef Name) {
  std::vector<const MacroDefinition *> Found;
  for (const Span &Spelling : P.spellingsOf(Name))
    for (const MacroDefinition &Macro : P.file(Spelling.File).macros())
      if (Macro.Name == Name && Macro.Whole.contains(Spelling) && !is_contained(Found, &Macro))
        Found.push_back(&Macro);
  return Found;
}

class Rewriter {
public:
  Rewriter(Planner &Planning, const ApiChange &Applied, const ApiUse &Used, Proposal &Result)
      : Plan(Planning), P(Planning.program()), Row(Applied), Use(Used), Found(Result),
        Name(Used.Written.Where), File(P.file(Name.File)), Texts(bindParameters(P, Row, Use)) {}

  Error run() {
    if (!Use.CapturedName.empty())
      return failure("'{0}' would mean something else here", Use.CapturedName);
    if (Row.Deletes == ApiChange::CaseLabel)
      return deleteCaseLabel(File, Name, Found);
    if (isUsingDeclaration() && !Row.With.ends_with("::" + Row.identifier().str()))
      return deleteStatement(tokenBefore(File, Use.Qualified).Begin, Name);
    if (Row.Deletes == ApiChange::BaseClass)
      return deleteBaseClass(P, Row, Use, Found);
    std::string With = addHelpers();
    if (Row.HasParameters || Row.Deletes == ApiChange::Call)
      return rewriteCall(With);
    std::optional<WrittenCall> List = templateArgumentsAt(File, Name);
    if (List && Row.IsSignature)
      return editTemplateArguments(*List, With);
    unsigned End = List && !Row.TemplateParameters.empty() ? List->Close.End : Name.End;
    return replaceName(substitute(With, [&](StringRef Parameter) { return textOf(Parameter); }),
                       End);
  }

private:
  /// The names that it brought along are qualified by their own fixes.
  bool isUsingDeclaration() const {
    return Use.Qualified.valid() && Use.Qualified != Name &&
           tokenBefore(File, Use.Qualified).Text == "using" && tokenAfter(File, Name).is(tok::semi);
  }

  Error deleteStatement(unsigned Begin, const Span &Last) {
    Found.Edits = {removal(File, {Name.File, Begin, tokenAfter(File, Last).end()})};
    return Error::success();
  }

  std::string textOf(StringRef Parameter) const { return P.text(Texts.at(Parameter.str())).str(); }

  bool hasMacroParameter(StringRef Parameter) const {
    const MacroDefinition *Macro = File.macroAround(Name.Begin);
    return Macro && any_of(P.tokens(Texts.at(Parameter.str())), [&](const RawToken &Token) {
             return is_contained(Macro->Parameters, Token.Text);
           });
  }

  /// A macro, or a macro's parameter, may stand for any expression.
  std::string operandFor(StringRef Parameter) const {
    Tokens Text = P.tokens(Texts.at(Parameter.str()));
    bool IsParenthesised = Text[0].is(tok::l_paren) && closingBracket(Text) == Text.size() - 1;
    if (!IsParenthesised && (hasMacroParameter(Parameter) || !macrosNamed(P, Text[0].Text).empty()))
      return "(" + textOf(Parameter) + ")";
    return asOperand(textOf(Parameter));
  }

  size_t positionOf(StringRef Parameter) const {
    return find_if(Row.Parameters, [&](StringRef Next) { return Next.rtrim('?') == Parameter; }) -
           Row.Parameters.begin();
  }

  /// Returns the row's text, with a name for its declaration that the project does not use.
  std::string addHelpers() {
    auto GivesHeader = [&](const Inclusion &Line) {
      return Line.Name == Row.Include ||
             any_of(apiChangesFor(Line.Name),
                    [&](const ApiChange *Old) { return Old->With == Row.Include; });
    };
    if (!Row.Include.empty() && none_of(File.includes(), GivesHeader))
      Found.Helpers.insert(inclusionFor(File, Name.Begin, "<" + Row.Include + ">"));
    if (Row.Declaration.empty())
      return Row.With;
    StringRef Usual = successorOf(Row);
    std::string Fresh = Plan.freshName(Row.Name + " in " + File.path(), Usual.str());
    Helper Declared = inclusionFor(File, Name.Begin, "");
    Declared.Order = Helper::Declaration;
    Declared.Code = join(split(Row.Declaration, Usual), Fresh);
    Found.Helpers.insert(Declared);
    return Fresh + Row.With.substr(Usual.size());
  }

  /// Replaces the name with its qualifier, and what follows it up to an offset.
  Error replaceName(StringRef Text, unsigned End) {
    StringRef Scope = Row.scope(), Unqualified = Text;
    bool KeepsScope = !Scope.empty() && Unqualified.consume_front(Scope.str() + "::");
    Span Old{Name.File, Name.Begin, End};
    std::string New = Unqualified.str();
    if (Use.IsMember && !KeepsScope && Text.contains("::") && Use.Qualified == Name)
      return failure("the new name is not a member of {0}", Scope);
    if (!(Use.IsMember && !Unqualified.contains("::") && (KeepsScope || Use.Qualified == Name)) &&
        !(KeepsScope && Use.Qualified != Name)) {
      if (!Use.Qualified.contains(Name) || Use.Qualified.End != Name.End)
        return failure("the name's qualifier comes from a macro");
      Old.Begin = Use.Qualified.Begin;
      bool IsGlobal = tokenBefore(File, Old).is(tok::coloncolon);
      New = (Use.IsSuccessorHidden && !IsGlobal && Text.starts_with(successorOf(Row)) ? "::" : "") +
            Text.str();
    }
    StringRef Part = New;
    if (!Part.consume_front(Use.Written.Prefix) || !Part.consume_back(Use.Written.Suffix))
      return failure("a macro builds the name with ##, and cannot build {0}", New);
    if (Part != textAt(File, Old))
      Found.Edits.insert({Old, Part.str()});
    return Error::success();
  }

  /// Before: device    After: cudaMemLocation{cudaMemLocationTypeDevice, device}
  std::string memoryLocation() {
    bool IsDriver = Row.Library == "driver";
    std::string Type = IsDriver ? "CUmemLocation" : "cudaMemLocation";
    std::string Cpu = IsDriver ? "CU_DEVICE_CPU" : "cudaCpuDeviceId";
    std::string OnHost = IsDriver ? "CU_MEM_LOCATION_TYPE_HOST" : "cudaMemLocationTypeHost";
    std::string Kind = IsDriver ? "CU_MEM_LOCATION_TYPE_DEVICE" : "cudaMemLocationTypeDevice";
    const ApiArgument &Device = Use.Arguments[positionOf("device")];
    bool IsConstant = !Device.Value.empty() && !hasMacroParameter("device");
    bool MayBeCpu = !IsConstant && (!Device.IsGpu || File.macroAround(Name.Begin));
    std::string Id = Device.IsInt || IsConstant ? textOf("device") : "(int)" + operandFor("device");
    ++Evaluations["device"];
    if (IsConstant && Device.Value == "-1") {
      Kind = OnHost;
      Id = "0";
    } else if (MayBeCpu && Use.IsCxx && mayHaveSideEffects(P, Use, positionOf("device"))) {
      return formatv("[](int id) {{ return {0}{{id == {1} ? {2} : {3}, id}; }({4})", Type, Cpu,
                     OnHost, Kind, textOf("device"));
    } else if (MayBeCpu) {
      Kind = formatv("{0} == {1} ? {2} : {3}", operandFor("device"), Cpu, OnHost, Kind);
      ++Evaluations["device"];
    }
    if (!Use.IsCxx)
      Type = (IsDriver ? "(" : "(struct ") + Type + ")";
    return Type + "{" + Kind + ", " + Id + "}";
  }

  std::string fillIn(StringRef Text) {
    return substitute(Text, [&](StringRef Parameter) {
      if (Parameter == Location && !Texts.contains(Location.str()))
        return memoryLocation();
      ++Evaluations[Parameter];
      return Text.size() == Parameter.size() + 1 ? textOf(Parameter) : operandFor(Parameter);
    });
  }

  /// Leaves the arguments that keep their order as they are, with their comments and line breaks.
  void editArguments(const WrittenCall &List, ArrayRef<NewArgument> New) {
    ArrayRef<Span> Old = List.Arguments;
    if (Old.size() == New.size()) {
      for (auto [Slot, Given] : zip(Old, New))
        if (P.text(Slot) != Given.Text)
          Found.Edits.insert({Slot, Given.Text});
      return;
    }
    size_t From = 0;
    std::vector<std::string> Added;
    auto ReplaceUpTo = [&](size_t To) {
      std::string Text = join(std::exchange(Added, {}), ", ");
      if (From < To && (!Text.empty() || To - From == Old.size()))
        Found.Edits.insert({{Name.File, Old[From].Begin, Old[To - 1].End}, Text});
      else if (From < To && From > 0)
        Found.Edits.insert({{Name.File, tokenBefore(File, Old[From]).Begin, Old[To - 1].End}, ""});
      else if (From < To)
        Found.Edits.insert(
            removal(File, {Name.File, Old[From].Begin, tokenBefore(File, Old[To]).end()}));
      else if (!Text.empty() && To < Old.size())
        Found.Edits.insert({Old[To].start(), Text + ", "});
      else if (!Text.empty())
        Found.Edits.insert(Old.empty() ? Edit{List.Close.start(), Text}
                                       : Edit{Old.back().finish(), ", " + Text});
      From = To + 1;
    };
    for (const NewArgument &Given : New)
      if (Given.Position && *Given.Position >= From)
        ReplaceUpTo(*Given.Position);
      else
        Added.push_back(Given.Text);
    ReplaceUpTo(Old.size());
  }

  /// For a template that keeps its name and some of its parameters.
  Error editTemplateArguments(const WrittenCall &List, StringRef With) {
    std::vector<NewArgument> New;
    substitute(With, [&](StringRef Parameter) {
      auto Position = find(Row.TemplateParameters, Parameter) - Row.TemplateParameters.begin();
      return New.emplace_back(textOf(Parameter), size_t(Position)).Text;
    });
    editArguments(List, New);
    return Error::success();
  }

  Error replaceWholeCall(const std::string &With) {
    if (!Use.Call.Name.valid() || !Use.Written.Suffix.empty() || Use.IsMember)
      return failure(
          "{0}", Use.IsMember
                     ? "a member function call can only be replaced by another member function call"
                     : PutTogether);
    bool IsStatement =
        Use.Qualified == Name && !File.macroAround(Name.Begin) &&
        !openParenthesisAt(File, Name.Begin) && tokenAfter(File, Use.Call.Close).is(tok::semi) &&
        is_contained({tok::semi, tok::l_brace, tok::r_brace}, tokenBefore(File, Name).Kind);
    if (Row.Deletes == ApiChange::Call && IsStatement)
      return deleteStatement(Name.Begin, Use.Call.Close);
    return replaceName(asOperand(fillIn(With)), Use.Call.Close.End);
  }

  Error replaceCallee(const SourceFile &Text, const WrittenCall &NewCall) {
    std::vector<NewArgument> New;
    for (const Span &Argument : NewCall.Arguments) {
      StringRef Written = textAt(Text, Argument);
      size_t Position = Written.starts_with("$") ? positionOf(Written.drop_front()) : SIZE_MAX;
      if (Position >= Row.Parameters.size())
        New.push_back({fillIn(Written)});
      else if (Position < Use.Arguments.size())
        New.push_back({fillIn(Written), Position});
    }
    editArguments(Use.Call, New);
    StringRef Callee = textAt(Text, NewCall.Name).rtrim();
    return Callee == Row.Name ? Error::success() : replaceName(Callee, Name.End);
  }

  Error rewriteCall(const std::string &With) {
    if (!Use.Call.Close.valid())
      return failure("{0}", Use.IsCalled ? PutTogether.str() : adviceFor(Row));
    SourceFile Text("with", With);
    Span Callee{Text.path(), 0, unsigned(successorOf(Row).size())};
    if (std::optional<WrittenCall> List = templateArgumentsAt(Text, Callee);
        List && Row.IsSignature)
      Callee.End = List->Close.End;
    std::optional<WrittenCall> NewCall = callAt(Text, Callee);
    bool IsCall = NewCall && NewCall->Name.End > 0 && NewCall->Close.End == With.size();
    if (Error Stuck = IsCall ? replaceCallee(Text, *NewCall) : replaceWholeCall(With))
      return Stuck;
    bool MaySkip = any_of(Text.tokens(), [](const RawToken &Token) {
      return is_contained({"?", "&&", "||", "sizeof"}, Token.Text);
    });
    // A macro evaluated its arguments as its successor does.
    for (size_t Index = 0; Index < Use.Arguments.size() && Row.What != ApiChange::Macro; ++Index) {
      unsigned Count = Index < Row.Parameters.size()
                           ? Evaluations[StringRef(Row.Parameters[Index]).rtrim('?')]
                           : 0;
      if ((Count != 1 || MaySkip) && mayHaveSideEffects(P, Use, Index))
        return failure("the fix would {0} '{1}', which may have side effects; first move it into a "
                       "statement of its own",
                       Count > 1 ? "repeat" : "drop", P.text(Use.Call.Arguments[Index]));
    }
    return Error::success();
  }

  Planner &Plan;
  const Program &P;
  const ApiChange &Row;
  const ApiUse &Use;
  Proposal &Found;
  const Span &Name;
  const SourceFile &File;
  std::map<std::string, Span> Texts;
  /// How often the new text has each parameter.
  StringMap<unsigned> Evaluations;
};

/// Whether another `#if` branch makes something else of the written part, as for HIP.
bool pastesOtherwise(const Program &P, const WrittenName &Name) {
  auto Dense = [&](const Span &Text) {
    return join(map_range(P.tokens(Text), std::mem_fn(&RawToken::Text)), "");
  };
  StringRef Pasting = P.file(Name.Paste.File).macroAround(Name.Paste.Begin)->Name;
  const SourceFile &File = P.file(Name.Where.File);
  if (const RawToken *Open = openParenthesisAt(File, Name.Where.Begin))
    if (StringRef Outer = tokenBefore(File, spanOf(File, *Open)).Text;
        Outer != Pasting && macrosNamed(P, Outer).size() > 1)
      return true;
  return any_of(macrosNamed(P, Pasting), [&](const MacroDefinition *Other) {
    return Other->Body.valid() && !StringRef(Dense(Other->Body)).contains(Dense(Name.Paste)) &&
           any_of(P.tokens(Other->Body), [&](const RawToken &Token) {
             return is_contained(Other->Parameters, Token.Text);
           });
  });
}

} // namespace

Error rewrite(Planner &Plan, const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
  const WrittenName &Written = Use.Written;
  if (Written.IsShared || (Written.Paste.valid() && pastesOtherwise(Plan.program(), Written)))
    return failure("the macro that builds this name with ## also builds other names from the same "
                   "argument; {0}",
                   adviceFor(Row));
  return Rewriter(Plan, Row, Use, Found).run();
}

} // namespace cuda_migrate
