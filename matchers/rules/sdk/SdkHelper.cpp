#include "matchers/plan/GeneratedHeader.h"
#include "matchers/rules/sdk/BrokenHeaders.h"
#include "matchers/rules/sdk/OwnNames.h"
#include "matchers/rules/sdk/SdkHeaders.h"
#include "matchers/source/Edits.h"

#include "clang/Basic/DiagnosticSema.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

/// These are whole statements, so that code may leave out the semicolon.
constexpr StringRef Statements[] = {"CUDA_SAFE_CALL",  "CUDA_SAFE_CALL_NO_SYNC",
                                    "CU_SAFE_CALL",    "CU_SAFE_CALL_NO_SYNC",
                                    "CUFFT_SAFE_CALL", "CUT_SAFE_CALL",
                                    "CUT_SAFE_MALLOC", "CUT_CHECK_ERROR",
                                    "CUT_DEVICE_INIT", "CUT_EXIT"};

/// One generated header, and the lines that it takes the place of.
class Replacement {
public:
  Replacement(Planner &Planning, StringRef Name, std::vector<IncludeLine> Missing)
      : Plan(Planning), P(Planning.program()), Stem(Name), Lines(std::move(Missing)) {
    for (const IncludeLine &Next : Lines)
      for (ParseId Id : Plan.readersOf(Next.File->path()))
        Users.insert(Id);
    for (ParseId Id : Users)
      for (const std::string &File : make_first_range(P.index(Id).Files))
        Read.insert(File);
    if (Stem == HelperStem)
      for (ParseId Id : Users)
        for (const OwnName &Own : P.index(Id).Facts.all<OwnName>())
          Taken.insert(Own.Name);
  }

  /// Writes a lost header again. False if nothing shows that it was one of ours.
  bool refill(const std::string &Path, StringRef Template) {
    bool IsNeeded = false;
    auto IsUsed = [&](StringRef Name) {
      if (!isUsed(Name))
        return false;
      IsNeeded |= looksLikeHelper(Name) || generationOfHelper(Name) != SdkGeneration::Any;
      return true;
    };
    Fix Written;
    cantFail(GeneratedHeader(P, Path).write(withoutMacros(Template, Taken), IsUsed, Written));
    // Operators have no names to go by. Else a name that no helper has shows another's header.
    SourceFile Helpers("", Template.str());
    IsNeeded |= Stem == MathStem || !lacks([&](const ParseError &Error) {
                  return !Error.Name.empty() && Helpers.spellingsOf(Error.Name).empty();
                });
    if (IsNeeded)
      reportLost(Plan, Lines, Written);
    return IsNeeded;
  }

  void report(StringRef Template) {
    if (Lines.empty())
      return;
    std::set<std::string> Files;
    for (const IncludeLine &Next : Lines)
      Files.insert(Next.File->path());
    GeneratedHeader Header(P, Stem, Files, [&](const SourceFile &Known) { return suits(Known); });
    Fix Written;
    auto IsWanted = [&](StringRef Name) { return wasProvided(Name) && isUsed(Name); };
    std::string Obstacle =
        toString(Header.write(withoutMacros(Template, Taken), IsWanted, Written));
    if (!Written.Edits.empty() && isOfOtherEdition(Header.path(), Template))
      Obstacle = P.displayPath(Header.path()) +
                 " has the helpers of another cuda-migrate release; delete it and run again";
    if (!Plan.options().HasToolkit)
      Obstacle = NoToolkit;
    std::map<const SourceFile *, std::shared_ptr<Fix>> ByFile;
    for (const auto &[File, Line] : Lines) {
      Span Name = nameIn(*File, *Line);
      std::string Message =
          Line->Name + " is from the old CUDA SDK, which is not part of any toolkit";
      if (!Obstacle.empty()) {
        Plan.leave(Name, Message, Obstacle);
        continue;
      }
      std::shared_ptr<Fix> &Change = ByFile[File];
      if (!Change)
        Change = std::make_shared<Fix>(Written), dropSemicolons(*File, *Change);
      Change->Edits.insert(
          isRepeated(*File, *Line)
              ? removal(*File, lineOf(*File, *Line))
              : Edit{{Name.File, Name.Begin - 1, Name.End + 1}, Header.nameFrom(*File, *Change)});
      Plan.report(Name, Message, Change);
    }
  }

private:
  bool lacks(function_ref<bool(const ParseError &)> IsSuch) const {
    return any_of(Users, [&](ParseId Id) { return any_of(P.index(Id).Errors, IsSuch); });
  }

  /// The parts of one edition do not fit another's. Its number is the include guard's value.
  bool isOfOtherEdition(const std::string &Path, StringRef Template) const {
    auto EditionOf = [](const SourceFile &File) {
      const Span &Value = File.macros()[0].Body;
      return File.text().slice(Value.Begin, Value.End).str();
    };
    return P.has(Path) && EditionOf(P.file(Path)) != EditionOf(SourceFile("", Template.str()));
  }

  /// Whether the file is a copy of a header that the lines name.
  bool isReplaced(StringRef Path) const {
    return any_of(Lines, [&](const IncludeLine &Next) {
      return fileNameOf(Next.Line->Name) == fileNameOf(Path);
    });
  }

  /// Whether these units can share a header with those that read it already.
  bool suits(const SourceFile &Header) {
    if (Stem != HelperStem)
      return true;
    Plan.needReaders(Header.path());
    // A unit can read only one, since all have the same include guard.
    if (any_of(Plan.readersOf(Header.path()), [&](ParseId Id) { return Users.contains(Id); }))
      return true;
    for (ParseId Id : Plan.readersOf(Header.path()))
      for (const OwnName &Own : P.index(Id).Facts.all<OwnName>())
        if (wasProvided(Own.Name) && isUsed(Own.Name))
          return false;
    return none_of(Header.macros(),
                   [&](const MacroDefinition &Macro) { return Taken.contains(Macro.Name); });
  }

  /// By one of the headers that the lines name.
  bool wasProvided(StringRef Name) const {
    SdkGeneration Needed = Stem == HelperStem ? generationOfHelper(Name) : SdkGeneration::Any;
    return Needed == SdkGeneration::Any || any_of(Lines, [&](const IncludeLine &Next) {
             return generationOfHeader(Next.Line->Name) == Needed;
           });
  }

  /// By a unit that does not define it itself.
  bool isUsed(StringRef Name) {
    if (Taken.contains(Name.str()))
      return false;
    if (Name.ends_with(".h"))
      return any_of(Lines, [&](const IncludeLine &Next) {
        return StringRef(Next.Line->Name).ends_with(Name);
      });
    std::vector<Span> Uses = P.spellingsOf(Name);
    std::erase_if(Uses, [&](const Span &Use) {
      return !Read.contains(Use.File) || isReplaced(Use.File) ||
             is_contained({tok::period, tok::arrow}, tokenBefore(P.file(Use.File), Use).Kind);
    });
    if (Uses.empty() || Stem == MathStem)
      return !Uses.empty();
    std::vector<Span> Definitions = Plan.definitionsOf(Name);
    std::erase_if(Definitions, [&](const Span &Own) { return isReplaced(Own.File); });
    return any_of(Users, [&](ParseId Id) {
      const UnitIndex &Index = P.index(Id);
      return any_of(Uses, [&](const Span &Use) { return Index.Files.contains(Use.File); }) &&
             none_of(Definitions, [&](const Span &Own) { return Index.covers(Own); });
    });
  }

  bool isRepeated(const SourceFile &File, const Inclusion &Line) const {
    return any_of(Lines, [&](const IncludeLine &Earlier) {
      if (Earlier.File != &File || Earlier.Line->Offset >= Line.Offset)
        return false;
      std::vector<std::string> Conditions = File.conditionsAt(Earlier.Line->Offset);
      return Conditions.empty() || Conditions == File.conditionsAt(Line.Offset);
    });
  }

  /// Some SDKs made expressions of the checks, so that `if (c) CHECK(x); else` compiled.
  void dropSemicolons(const SourceFile &Including, Fix &Change) {
    for (StringRef Macro : Stem == HelperStem ? ArrayRef(Statements) : ArrayRef<StringRef>()) {
      auto [Known, IsNew] = BeforeElse.try_emplace(Macro);
      if (IsNew && Plan.definitionsOf(Macro).empty())
        for (const Span &Use : Plan.ownSpellings(Macro))
          if (std::optional<WrittenCall> Call = callAt(P.file(Use.File), Use))
            if (Tokens Rest = P.file(Use.File).tokensIn(Call->Close.End, UINT_MAX);
                Rest.size() > 1 && Rest[0].is(tok::semi) && Rest[1].Text == "else")
              Known->second.push_back(spanOf(P.file(Use.File), Rest[0]));
      for (const Span &Semicolon : Known->second)
        if (any_of(Plan.readersOf(Including.path()),
                   [&](ParseId Id) { return P.index(Id).Files.contains(Semicolon.File); }))
          Change.Edits.insert({Semicolon, ""});
    }
  }

  Planner &Plan;
  const Program &P;
  StringRef Stem;
  std::vector<IncludeLine> Lines;
  std::set<ParseId> Users;
  std::set<std::string> Read;
  /// Names of macros that those units use for something else.
  std::set<std::string> Taken;
  std::map<StringRef, std::vector<Span>> BeforeElse;
};

/// Names like the SDK's that its stand-in, or the generated header, leaves undeclared.
void reportUnknownHelpers(Planner &Plan) {
  const Program &P = Plan.program();
  for (const Parse &Done : P.Parses) {
    const UnitIndex &Index = *Done.Index;
    if (!Done.Command.Assumed.empty() ||
        !all_of(Index.MissingHeaders,
                [](StringRef Name) {
                  return is_contained({SdkHeader::Helpers, SdkHeader::Math}, sdkHeaderKind(Name));
                }) ||
        (Index.MissingHeaders.empty() &&
         none_of(make_first_range(Index.Files), [&](const std::string &File) {
           return isGeneratedHeader(P.file(File), HelperStem);
         })))
      continue;
    for (const ParseError &Error : Index.Errors) {
      StringRef Name = Error.Name;
      if (!P.has(Error.Where.File) || Error.Id != clang::diag::err_undeclared_var_use)
        continue;
      if (looksLikeHelper(Name) && Plan.definitionsOf(Name).empty())
        Plan.leave(Error.Where, formatv("{0} is a helper of the old CUDA SDK", Name),
                   formatv("{0}.h has no replacement for it; add one there", HelperStem));
    }
  }
}

/// Moves out the lines of units that have taken a macro's name, and of units that share a line with
/// those. The rest may need that macro, and then get another header.
std::vector<IncludeLine> takeLinesWithOwnNames(Planner &Plan, std::vector<IncludeLine> &Lines) {
  const Program &P = Plan.program();
  std::set<std::string> Units;
  for (const Parse &Done : P.Parses)
    if (!Done.Index->Facts.all<OwnName>().empty())
      Units.insert(Done.Command.File);
  std::vector<IncludeLine> Moved;
  for (size_t Before = SIZE_MAX; Before != Moved.size();) {
    Before = Moved.size();
    std::vector<IncludeLine> Rest;
    for (const IncludeLine &Next : Lines) {
      const std::vector<ParseId> &Readers = Plan.readersOf(Next.File->path());
      if (none_of(Readers, [&](ParseId Id) { return Units.contains(P.command(Id).File); })) {
        Rest.push_back(Next);
        continue;
      }
      Moved.push_back(Next);
      for (ParseId Id : Readers)
        Units.insert(P.command(Id).File);
    }
    Lines = std::move(Rest);
  }
  return Moved;
}

bool refillLost(Planner &Plan, StringRef Stem) {
  bool Found = false;
  for (const auto &[Path, Lines] : GeneratedHeader::findLost(Plan, Stem))
    Found |= Replacement(Plan, Stem, Lines)
                 .refill(Path, Stem == HelperStem ? helperTemplate() : mathTemplate().str());
  return Found;
}

void plan(Planner &Plan) {
  const Program &P = Plan.program();
  // Other lines wait for the next round, in which they find the header.
  bool LostHelpers = refillLost(Plan, HelperStem), LostMath = refillLost(Plan, MathStem);
  if (LostHelpers || LostMath)
    return;
  std::map<SdkHeader, std::vector<IncludeLine>> Missing;
  std::map<std::string, std::set<std::string>> BrokenByFile = brokenHeadersByFile(Plan);
  for (const auto &[Path, File] : P.Files)
    for (const Inclusion &Line : File->includes()) {
      Span Start{Path, Line.Offset, Line.Offset};
      SdkHeader Kind = sdkHeaderKind(Line.Name);
      if (Kind == SdkHeader::None || !Plan.isOurs(Start))
        continue;
      Plan.needParsed(Start);
      if (BrokenByFile[Path].contains(fileNameOf(Line.Name).str()))
        Missing[Kind].push_back({File.get(), &Line});
    }
  std::vector<IncludeLine> Apart = takeLinesWithOwnNames(Plan, Missing[SdkHeader::Helpers]);
  for (const std::vector<IncludeLine> &Lines : {Missing[SdkHeader::Helpers], Apart})
    if (!Lines.empty())
      Replacement(Plan, HelperStem, Lines).report(helperTemplate());
  Replacement(Plan, MathStem, Missing[SdkHeader::Math]).report(mathTemplate());
  for (const auto &[File, Line] : Missing[SdkHeader::Unsupported])
    Plan.leave(
        nameIn(*File, *Line),
        Line->Name + " came with the old CUDA SDK, which is not part of any toolkit",
        "copy it into the project, with its library's sources, or remove the code that uses it");
  reportUnknownHelpers(Plan);
}

const RuleRegistration SdkHelperRule({
    .Name = "sdk-helper",
    .Summary = "a header of the old SDK is included, such as cutil.h",
    .Needed = from<5000>,
    .Match = matchOwnNames,
    .Plan = plan,
    .Symptoms = {{.Pattern = "([A-Za-z_]+\\.h): No such file",
                  .Cause = "This header came with the SDK's samples, not with the toolkit.",
                  .IsFixed =
                      [](StringRef Name) {
                        return is_contained({SdkHeader::Helpers, SdkHeader::Math},
                                            sdkHeaderKind(Name));
                      }}},
});

} // namespace
} // namespace cuda_migrate
