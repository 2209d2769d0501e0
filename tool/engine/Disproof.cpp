#include "tool/engine/Disproof.h"

#include "tool/engine/Culprits.h"
#include "tool/frontend/LibraryHeaders.h"

#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Compares the parses from before some changes with those from after.
class ErrorComparison {
public:
  ErrorComparison(const Program &Old, const Program &New, const Changes &Replaced)
      : Before(Old), After(New), Made(Replaced) {}

  bool isOnLineOf(const Span &Place, const ParseError &Error) const {
    if (Place.File != Error.Where.File)
      return false;
    const SourceFile &File = After.file(Place.File);
    Span Moved = shifted(Made, Place);
    unsigned Line = File.lineOf(Error.Where.Begin);
    return File.lineOf(Moved.Begin) <= Line && Line <= File.lineOf(Moved.End);
  }

  bool holds(const Expectation &Meant) const {
    const UnitIndex &Index = After.index(Meant.Parse);
    Span Where = shifted(Made, Meant.Where);
    if (any_of(Index.References, [&](const SymbolReference &Use) {
          return Use.Name == Meant.Symbol && Where.contains(Use.Where);
        }))
      return true;
    // The parser dropped the reference, as it does with whatever stands beside an error.
    StringRef Name = StringRef(Meant.Symbol).split('<').first;
    auto Lost = Index.LostNames.find(Name.substr(Name.rfind(':') + 1).str());
    return Lost != Index.LostNames.end() && any_of(Lost->second, [&](const Span &Spelling) {
             return Where.contains(Spelling) ||
                    After.file(Spelling.File).macroAround(Spelling.Begin);
           });
  }

  std::map<ParseId, std::vector<ParseError>> brokenParses() const {
    std::map<ParseId, std::vector<ParseError>> Broken;
    for (ParseId Id : Before.parseIds())
      if (Before.Parses[Id].Index != After.Parses[Id].Index)
        if (std::vector<ParseError> New = newErrors(Id); !New.empty())
          Broken[Id] = std::move(New);
    return Broken;
  }

  std::vector<ParseError> newErrors(ParseId Id) const {
    if (!After.Parses[Id].Failure.empty())
      return {{.Message = After.Parses[Id].Failure}};
    // An error that was there before may move to the other end of an insertion, or change its
    // words.
    std::set<std::pair<Span, unsigned>> Known;
    auto KindOf = [&](const ParseError &Error) {
      return Before.has(Error.Where.File) ? 0 : Error.Id;
    };
    for (const ParseError &Error : Before.index(Id).Errors) {
      Span Moved = shifted(Made, Error.Where);
      Known.insert({{Moved.start(), KindOf(Error)}, {Moved.finish(), KindOf(Error)}});
    }
    std::vector<ParseError> New = After.index(Id).Errors;
    std::erase_if(
        New, [&](const ParseError &Error) { return Known.contains({Error.Where, KindOf(Error)}); });
    // `x.get<0>()` is read as a comparison once `get` is found missing.
    std::vector<Span> Missing;
    std::erase_if(New, [&](const ParseError &Error) {
      if (Error.Id == clang::diag::err_expected_expression && After.has(Error.Where.File))
        if (const SourceFile &File = After.file(Error.Where.File);
            any_of(Missing, [&](const Span &Name) {
              return Name.File == File.path() &&
                     File.lineOf(Name.Begin) == File.lineOf(Error.Where.Begin);
            }))
          return true;
      bool IsLatent = wasLatent(Id, Error);
      if (IsLatent && Error.Id == clang::diag::err_no_member)
        Missing.push_back(Error.Where);
      return IsLatent;
    });
    return New;
  }

private:
  /// Where some old text may be now. An edit around it may have copied it to any place in its own.
  Span whereabouts(const Span &Old) const {
    if (auto Replaced = Made.find(Old.File); Replaced != Made.end())
      for (const clang::tooling::Replacement &Next : Replaced->second)
        if (Span Whole{Old.File, Next.getOffset(), Next.getOffset() + Next.getLength()};
            Whole.Begin < Old.Begin && Old.Begin < Whole.End)
          return shifted(Made, Whole);
    return shifted(Made, Old).start();
  }

  /// Whether it belongs to the CUDA runtime or the standard library, and not to Thrust or Boost.
  bool isBasicHeader(StringRef Path) const {
    StringRef Folder = sys::path::parent_path(Path);
    if (is_contained({"bits", "crt"}, sys::path::filename(Folder)))
      Folder = sys::path::parent_path(Folder);
    return is_contained(Before.SystemDirs, Folder) && !Before.has(Path.str());
  }

  /// Whether an error is a new sign of something that was broken before.
  bool wasLatent(ParseId Id, const ParseError &Error) const {
    const UnitIndex &Old = Before.index(Id);
    // The project says itself that no build takes the branches which were forced on together.
    if (Error.Id == clang::diag::err_pp_hash_error && !Before.command(Id).Assumed.empty())
      return true;
    // Which errors a library has for lack of a header depends on how much of it was precompiled.
    if (!After.has(Error.Where.File) && any_of(Old.IncompleteHeaders, [&](StringRef Header) {
          return isInComponentOf(Error.Where.File, Header, Before.SystemDirs);
        }))
      return true;
    // A library's header that was broken fails in new ways. A new header, or one that only a new
    // header includes, cannot parse where the toolkit's own did not.
    if (!Before.has(Error.Where.File))
      return any_of(Old.Errors, [&](const ParseError &Other) {
        return Error.Where.valid() &&
               (Other.Where.File == Error.Where.File ||
                (isBasicHeader(Other.Where.File) &&
                 (After.has(Error.Where.File) || isBasicHeader(Error.Where.File))));
      });
    const SourceFile &File = After.file(Error.Where.File);
    // A header that is found at last lets the parser reach errors that rules know how to fix.
    if (const UnitIndex &New = After.index(Id);
        New.MissingHeaders.size() < Old.MissingHeaders.size() &&
        New.Explained.contains(Error.Where))
      return true;
    // Fixing a declaration lets the parser reach names that were always missing.
    using namespace clang::diag;
    bool IsMissing =
        is_contained({err_undeclared_var_use, err_no_member, err_no_member_template}, Error.Id);
    // Likewise, one name that std has gained hides the next.
    bool Clashes =
        Error.Id == err_ovl_ambiguous_call && any_of(Old.Errors, [](const ParseError &Other) {
          return Other.Id == err_ambiguous_reference || Other.Id == err_ovl_ambiguous_call;
        });
    if (auto Lost = Old.LostNames.find(Error.Name);
        (IsMissing || Clashes) && Lost != Old.LostNames.end() &&
        any_of(Lost->second,
               [&](const Span &Use) { return whereabouts(Use).contains(Error.Where); }))
      return true;
    if (any_of(Old.Errors, [&](const ParseError &Other) {
          return Other.Message == Error.Message && whereabouts(Other.Where).contains(Error.Where);
        }))
      return true;
    // Device code that is forced on in a host unit never compiled, and fails in new ways.
    const UnitCommand &Command = Before.command(Id);
    return Command.Lang != Language::Cuda && !Command.Assumed.empty() &&
           any_of(Old.Errors, [&](const ParseError &Other) {
             return Other.Where.File == File.path() &&
                    File.lineOf(shifted(Made, Other.Where).Begin) == File.lineOf(Error.Where.Begin);
           });
  }

  const Program &Before, &After;
  const Changes &Made;
};

/// The first error that the fixes add to one parse. Empty if they add none.
Expected<std::string> tryOn(Analyser &Analysing, const Program &Before, ParseId Id,
                            const Fix &Some) {
  Changes Made = changesOf(Before, Some);
  Program After = withChanges(Before, Made);
  for (ParseId Other : Before.parseIds())
    if (Other != Id)
      After.Parses[Other] = Before.Parses[Other];
  if (Error Stuck = Analysing.parse(After))
    return Stuck;
  std::vector<ParseError> New = ErrorComparison(Before, After, Made).newErrors(Id);
  return New.empty() ? "" : New[0].Message;
}

} // namespace

std::vector<Span> placesOf(const Fix &Applied) {
  std::vector<Span> Places;
  Places.reserve(Applied.Edits.size() + Applied.Helpers.size() + Applied.Expectations.size());
  for (const Edit &Change : Applied.Edits)
    Places.push_back(Change.Where);
  for (const Helper &Added : Applied.Helpers)
    Places.push_back(Added.Where);
  for (const Expectation &Meant : Applied.Expectations)
    Places.push_back(Meant.Where);
  return Places;
}

std::vector<ParseId> parsesWithNewErrors(const Program &Before, const Program &After,
                                         const Changes &Made) {
  std::map<ParseId, std::vector<ParseError>> Broken =
      ErrorComparison(Before, After, Made).brokenParses();
  return {make_first_range(Broken).begin(), make_first_range(Broken).end()};
}

bool confirms(const Program &Before, const Program &After, const Changes &Made,
              ArrayRef<const Fix *> Applied) {
  ErrorComparison All(Before, After, Made);
  return All.brokenParses().empty() && all_of(Applied, [&](const Fix *Next) {
           return all_of(Next->Expectations,
                         [&](const Expectation &Meant) { return All.holds(Meant); });
         });
}

Expected<std::map<const Fix *, std::string>> disprove(Analyser &Analysing, const Program &Before,
                                                      const Program &After, const Changes &Made,
                                                      ArrayRef<const Fix *> Applied) {
  ErrorComparison All(Before, After, Made);
  std::map<ParseId, std::vector<ParseError>> Broken = All.brokenParses();

  std::map<const Fix *, std::string> Disproved;
  for (const Fix *Next : Applied)
    for (const Expectation &Meant : Next->Expectations)
      if (!Broken.contains(Meant.Parse) && !All.holds(Meant))
        Disproved.try_emplace(
            Next, formatv("a direct reference here would not mean '{0}'", Meant.Symbol));

  for (const auto &[Id, Errors] : Broken) {
    std::vector<const Fix *> Suspects;
    std::set<size_t> Likely;
    // Changes to the build stay in each trial, since the code may follow them.
    Fix Background;
    for (const Fix *Next : Applied) {
      std::vector<Span> Places = placesOf(*Next);
      if (none_of(Places,
                  [&](const Span &Place) { return Before.index(Id).Files.contains(Place.File); })) {
        if (any_of(Places, [&](const Span &Place) { return !Before.Files.contains(Place.File); }))
          Background.absorb(*Next);
        continue;
      }
      for (const ParseError &Error : Errors)
        if (any_of(Places, [&](const Span &Place) { return All.isOnLineOf(Place, Error); }))
          Likely.insert(Suspects.size());
      Suspects.push_back(Next);
    }
    // The next round shows whether the unit is still broken without that one.
    if (any_of(Suspects, [&](const Fix *Next) { return Disproved.contains(Next); }))
      continue;
    auto Try = [&](const std::set<size_t> &Chosen) {
      Fix Some = Background;
      for (size_t Index : Chosen)
        Some.absorb(*Suspects[Index]);
      return tryOn(Analysing, Before, Id, Some);
    };
    auto Culprits = findCulprits(Suspects.size(), Likely, Errors[0].Message, Try);
    if (!Culprits)
      return Culprits.takeError();
    for (const auto &[Index, Problem] : *Culprits)
      Disproved[Suspects[Index]] = formatv("with the fix, {0} would not compile: {1}",
                                           Before.displayPath(Before.command(Id).File), Problem);
  }
  return Disproved;
}

} // namespace cuda_migrate
