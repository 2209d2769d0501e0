#include "matchers/api/TablePlan.h"

#include "matchers/api/Rewrite.h"
#include "matchers/api/Table.h"
#include "matchers/plan/Spellings.h"
#include "matchers/plan/Unchecked.h"
#include "matchers/project/CopyUses.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

/// `a::b::name` as the tokens have it, and where that starts.
std::pair<std::string, Span> qualifiedAt(const SourceFile &File, Span Name) {
  std::string Text = textAt(File, Name).str();
  for (Tokens Before = File.tokensIn(0, Name.Begin);
       Before.size() > 1 && Before.back().is(tok::coloncolon) && Before.end()[-2].isIdentifier() &&
       !is_contained({"return", "else", "case", "using", "typename"}, Before.end()[-2].Text) &&
       !File.inDirective(Before.end()[-2].Begin);
       Before = Before.drop_back(2)) {
    Text.insert(0, Before.end()[-2].Text.str() + "::");
    Name.Begin = Before.end()[-2].Begin;
  }
  return {Text, Name};
}

class TablePlanner {
public:
  TablePlanner(Planner &Planning, Amendment Amending)
      : Plan(Planning), P(Planning.program()), Amend(Amending), OnDevice(P),
        Bundled(bundledLibraries(P)) {}

  void run() {
    ApiIndex Wanted;
    for (const ApiChange &Row :
         Plan.rule() == ProjectApiRule ? ArrayRef(P.Replacements) : apiChanges())
      if (Row.Rule == Plan.rule() && Row.Versions.Ended <= Plan.options().Versions.last() &&
          !hasOldCopy(Row.Library))
        Wanted[Row.identifier()].push_back(&Row);
    if (Wanted.empty())
      return;
    for (ParseId Id : P.parseIds())
      for (ApiUse &Use : P.index(Id).Facts.all<ApiUse>()) {
        if (Use.IsOwn)
          OwnIdentifiers.insert(Use.Name.substr(Use.Name.rfind(':') + 1));
        Readings[Use.Written.Where].emplace_back(Id, std::move(Use));
      }
    for (const auto &[Identifier, Its] : Wanted)
      for (const Span &Spelling : Plan.spellingsOf(Identifier))
        planSpelling(Its, Spelling);
    planHeaders(Plan, Wanted, Bundled);
    reportUnchecked(Plan);
  }

private:
  bool hasOldCopy(StringRef Library) {
    if (Bundled.empty())
      return false;
    auto [Known, IsNew] = OldCopies.try_emplace(Library);
    if (IsNew)
      Known->second = usesOldCopy(P, Library);
    return Known->second;
  }

  bool opensCudaNamespace() {
    if (!OpensCuda)
      OpensCuda = any_of(P.spellingsOf("cuda"), [&](const Span &Name) {
        const SourceFile &File = P.file(Name.File);
        RawToken Before = tokenBefore(File, Name);
        if (Before.is(tok::coloncolon))
          Before = tokenBefore(File, spanOf(File, Before));
        return Before.Text == "namespace";
      });
    return *OpensCuda;
  }

  bool mayBeNamespaceAlias(StringRef Name) {
    auto IsAlias = [](const RawToken &Before, const RawToken &After) {
      return Before.Text == "namespace" && After.is(tok::equal);
    };
    auto [Known, IsNew] = Aliases.try_emplace(Name);
    return IsNew ? Known->second = !P.spellingsOf(Name, IsAlias).empty() : Known->second;
  }

  /// Whether the tokens leave room for this spelling to be one of the rows' names.
  bool mayBeUse(Rows Its, const Span &Where) {
    const SourceFile &File = P.file(Where.File);
    if (Its[0]->DeviceOnly)
      return callAt(File, Where) && !isMember(File, Where) &&
             !tokenBefore(File, Where).is(tok::coloncolon) &&
             (File.macroAround(Where.Begin) || OnDevice.contain(Where));
    std::string Written = qualifiedAt(File, Where).first;
    auto [Outermost, Rest] = StringRef(Written).split("::");
    if (any_of(Its, [](const ApiChange *Row) {
          return Row->scope().empty() || Row->Rule == ProjectApiRule;
        }))
      return true;
    // Without its qualifier, a library's name is an everyday word.
    if (Rest.empty())
      return false;
    // `std::string` is `cuda::std::string` only inside that namespace, or after its
    // using-directive.
    bool MayLackScope = Outermost != "std" || opensCudaNamespace();
    return any_of(Its,
                  [&](const ApiChange *Row) {
                    return MayLackScope ? Row->Name.ends_with(Written) : Row->Name == Written;
                  }) ||
           mayBeNamespaceAlias(Outermost);
  }

  /// A plain call of a function that only CUDA has is not worth turning its branch on.
  void requestParses(Rows Its, const Span &Where) {
    const SourceFile &File = P.file(Where.File);
    const ApiChange &Row = *Its[0];
    RawToken Before = tokenBefore(File, Where);
    bool MayDeclare =
        Before.is(tok::star) ||
        (Before.isIdentifier() && !File.macroAround(Before.Begin) &&
         !File.inDirective(Before.Begin) && !is_contained({"return", "else"}, Before.Text));
    if (Row.DeviceOnly || OnDevice.contain(Where))
      Plan.needParsedAsCuda(Where);
    else if (Row.What == ApiChange::Function && !Row.IsSignature && Row.Rule != ProjectApiRule &&
             Row.scope().empty() && textAt(File, Where) == Row.Name && callAt(File, Where) &&
             !MayDeclare && !OwnIdentifiers.contains(Row.Name))
      Plan.needReaders(Where.File);
    else
      Plan.needParsed(Where);
  }

  /// For text that reached no parser: in a branch that is off, or in a macro that is not used.
  std::optional<ApiUse> readTokens(Rows Its, const Span &Where) {
    const SourceFile &File = P.file(Where.File);
    const std::vector<ParseId> &Readers = Plan.readersOf(Where.File);
    auto [Name, Qualified] = qualifiedAt(File, Where);
    ApiUse Use{{Where}, Name, Qualified};
    Use.IsCxx = !File.path().ends_with(".c");
    if (isMember(File, Where) || isDeclaredInAny(Readers, Name))
      return std::nullopt;
    if (Its[0]->DeviceOnly) {
      if (File.macroAround(Where.Begin) && none_of(Readers, [&](ParseId Id) {
            return P.command(Id).Lang == Language::Cuda && !P.command(Id).Standalone;
          }))
        return std::nullopt;
      if (std::string Header = absentHeaderBefore(Plan, Where); !Header.empty())
        Use.Assumption = isNotDeclaredIn(Header, Name);
    }
    for (ParseId Id : Readers)
      for (const std::set<Span> &Parts : make_second_range(P.index(Id).PastedNames))
        if (Parts.contains(Where))
          return std::nullopt;
    bool IsMacroArgument = is_contained({"(", ","}, tokenBefore(File, Qualified).Text) &&
                           is_contained({")", ","}, tokenAfter(File, Where).Text) &&
                           !File.macroAround(Where.Begin) &&
                           any_of(Readers, [&](ParseId Id) { return P.index(Id).covers(Where); });
    if (Plan.rule() == ProjectApiRule || (IsMacroArgument && Its[0]->What != ApiChange::Macro))
      Use.Assumption = formatv("this code, which is not compiled here, refers to {0}", Name);
    return Use;
  }

  bool isDeclaredInAny(ArrayRef<ParseId> Parses, StringRef Name) const {
    for (const auto &AtOnePlace : make_second_range(Readings))
      for (const auto &[Id, Use] : AtOnePlace)
        if (Use.IsDeclaration && !Use.IsOnlyPrototyped && Use.Name == Name &&
            is_contained(Parses, Id))
          return Plan.rule() != ProjectApiRule;
    return false;
  }

  /// Where the project defines a function or a macro of this name that only some builds have.
  std::optional<Span> ownInSomeBuilds(ArrayRef<Span> Definitions, const Span &Use) {
    for (ParseId Id : Plan.readersOf(Use.File)) {
      const UnitIndex &Index = P.index(Id);
      if (Index.covers(Use) &&
          none_of(Definitions, [&](const Span &Own) { return Index.covers(Own); }))
        for (const Span &Definition : Definitions)
          if (Index.Files.contains(Definition.File))
            return Definition;
    }
    return std::nullopt;
  }

  /// A proposal without a message dismisses the use. Nothing if this reading cannot tell.
  std::optional<Proposal> judge(Rows Its, ApiUse Use, bool IsDefinedByProject) {
    const Span &Where = Use.Written.Where;
    const SourceFile &File = P.file(Where.File);
    if (std::optional<WrittenCall> Call = callAt(File, Where); Call && !Use.IsCalled) {
      Use.IsCalled = true;
      Use.Call = *Call;
      Use.Arguments.resize(Call->Arguments.size());
    }
    std::vector<const ApiChange *> Named = Its;
    std::erase_if(Named, [&](const ApiChange *Row) { return Row->Name != Use.Name; });
    bool IsOwnRow = Plan.rule() == ProjectApiRule;
    if (Named.empty() || Use.ImplementsRow)
      return Proposal{Where};
    // A prototype of the toolkit's function gets the new name with its calls.
    bool IsRename =
        Named[0]->hasFix() && !Named[0]->HasParameters && Named[0]->Deletes == ApiChange::Nothing;
    bool IsToolkits =
        !Use.IsOwn || (Use.IsOnlyPrototyped && !IsDefinedByProject && !Named[0]->IsSignature &&
                       Named[0]->scope().empty() && !Named[0]->DeviceOnly);
    if (IsOwnRow ? Use.IsDeclaration : !IsToolkits || (Use.IsDeclaration && !IsRename))
      return Proposal{Where};

    for (const ApiChange *Row : Named) {
      Fit Fits = fitOf(P, *Row, Use);
      if (Fits == Fit::No)
        continue;
      if (Fits == Fit::Unknown)
        return std::nullopt;
      Proposal Found = findingFor(File, *Row, Where);
      Found.Assumption = Use.Assumption;
      if (Fits == Fit::Rejected || !Row->hasFix() || (Row->HostOnly && Use.OnDeviceOnly))
        Found.Reason = adviceFor(*Row);
      else
        Found.Reason = toString(rewrite(Plan, *Row, Use, Found));
      if (Amend)
        Amend(*Row, Use, Found);
      return Found;
    }
    // Other arguments mean the new form of a function that changed, or another overload.
    if (Named[0]->IsSignature || (IsOwnRow && Use.IsCalled))
      return Proposal{Where};
    Proposal Found = findingFor(File, *Named.back(), Where);
    Found.Reason = adviceFor(*Named.back());
    return Found;
  }

  /// `#if` takes a macro that is gone for 0.
  void planDirective(const ApiChange &Row, const Span &Where) {
    const SourceFile &File = P.file(Where.File);
    Tokens Line = File.tokensIn(0, Where.Begin);
    Line = Line.take_back(
        find_if(reverse(Line), [](const RawToken &Token) { return Token.StartsLine; }) -
        Line.rbegin() + 1);
    if (Row.What != ApiChange::Macro || Line.size() < 2 ||
        !is_contained({"if", "elif"}, Line[1].Text) || !Plan.definitionsOf(Row.Name).empty() ||
        Line.back().Text == "defined" || Line.end()[-2].Text == "defined")
      return;
    // A test that the macro is defined keeps its value from being used, unless it still is.
    if (!Row.hasFix() &&
        any_of(Line, [&](const RawToken &Token) { return Token.Text == Row.Name; }))
      return;
    Plan.report(
        judge(&Row, {{Where}, Row.Name, Where}, /*IsDefinedByProject=*/false).value_or(Proposal()));
  }

  void planSpelling(Rows Its, const Span &Where) {
    const ApiChange &First = *Its[0];
    const SourceFile &File = P.file(Where.File);
    bool IsPasted = textAt(File, Where) != First.identifier(),
         IsPlausible = IsPasted || mayBeUse(Its, Where);
    std::optional<Assumptions> Tests =
        IsPlausible || Readings.contains(Where) ? testsAt(Plan, Where, Its, Bundled) : std::nullopt;
    if (!Tests)
      return;
    if (File.inDirective(Where.Begin))
      return planDirective(First, Where);
    std::optional<std::vector<ParseId>> Deciding = parsesThatDecide(Plan, Where, *Tests);
    if (!Deciding && IsPlausible)
      requestParses(Its, Where);
    std::vector<ApiUse> Uses;
    for (const auto &[Id, Use] : Readings[Where])
      if (Use.Written.Prefix + textAt(File, Where).str() + Use.Written.Suffix ==
              First.identifier() &&
          (!Deciding || is_contained(*Deciding, Id)))
        Uses.push_back(Use);
    bool IsParsed = !Uses.empty();
    if (!IsParsed && (!IsPlausible || (Deciding && Deciding->empty())))
      return;

    std::vector<Span> Definitions;
    if (First.scope().empty() && First.Rule != ProjectApiRule)
      Definitions = Plan.definitionsOf(First.Name);
    if (is_contained(Definitions, Where))
      return;
    if (!Definitions.empty() && !First.DeviceOnly) {
      Plan.needWholeProject();
      if (!Deciding)
        Plan.needParsed(Where);
    }
    std::optional<Span> Rival =
        First.DeviceOnly ? std::nullopt : ownInSomeBuilds(Definitions, Where);
    auto IsVisible = [&](const Span &Definition) {
      return First.DeviceOnly || any_of(Plan.readersOf(Where.File), [&](ParseId Id) {
               return P.index(Id).Files.contains(Definition.File);
             });
    };
    if (!IsParsed && !Rival && any_of(Definitions, IsVisible))
      return;
    if (!IsParsed && IsPasted && !First.scope().empty() &&
        P.spellingsOf(First.scope().split(':').first).empty())
      return;
    if (!IsParsed && IsPasted)
      return Plan.leave(Where, formatv("a macro may expand this to {0}", First.Name),
                        "this code was not parsed; " + adviceFor(First));
    if (!IsParsed)
      if (std::optional<ApiUse> Use = readTokens(Its, Where))
        Uses.push_back(*Use);
    report(Its, Uses, !Definitions.empty(), Rival);
  }

  void report(Rows Its, MutableArrayRef<ApiUse> Uses, bool IsDefinedByProject,
              const std::optional<Span> &Rival) {
    bool IsHidden = any_of(Uses, [](const ApiUse &Use) { return Use.IsSuccessorHidden; });
    std::vector<Proposal> Judged;
    for (ApiUse &Use : Uses) {
      Use.IsSuccessorHidden = IsHidden;
      // What evaluates an argument once is right in every reading.
      for (const ApiUse &Other : Uses)
        for (auto [Own, Theirs] : zip(Use.Arguments, Other.Arguments))
          Own.HasSideEffects |= Theirs.HasSideEffects;
      if (std::optional<Proposal> Found = judge(Its, Use, IsDefinedByProject))
        Judged.push_back(std::move(*Found));
    }
    if (Judged.empty() && !Uses.empty())
      return Plan.leave(Uses[0].Written.Where,
                        Its[0]->IsSignature
                            ? formatv("this use of '{0}' could not be analysed", Its[0]->Name)
                            : messageFor(*Its[0]),
                        "cannot tell the types of its arguments; " + adviceFor(*Its[0]));
    if (Judged.empty())
      return;
    Proposal Agreed = agree(Judged);
    if (Rival)
      Agreed.Reason = "in some builds the name refers to the project's own declaration at " +
                      P.displayPlace(*Rival) + "; rename both";
    Plan.report(Agreed);
  }

  Planner &Plan;
  const Program &P;
  Amendment Amend;
  DeviceBodies OnDevice;
  BundledLibraries Bundled;
  StringMap<bool> OldCopies;
  std::optional<bool> OpensCuda;
  StringMap<bool> Aliases;
  /// Those that the project declares too, in any scope.
  StringSet<> OwnIdentifiers;
  std::map<Span, std::vector<std::pair<ParseId, ApiUse>>> Readings;
};

} // namespace

void planTableWith(Planner &Plan, Amendment Amend) { TablePlanner(Plan, Amend).run(); }

} // namespace cuda_migrate
