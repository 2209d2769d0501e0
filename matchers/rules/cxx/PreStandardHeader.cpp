#include "matchers/rules/cxx/Headers.h"
#include "matchers/rules/cxx/Rejection.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

struct OldHeader {
  StringRef Name, Successor;
  /// Other libraries have headers of this name too, so the code must use the template.
  bool IsCommonName = false;

  bool bringsStreams() const { return Name.contains("stream") || Name == "iomanip.h"; }
};

constexpr StringRef StreamNames =
    "cerr cin clog cout dec endl ends flush hex ios iostream istream oct ostream streambuf ws";

constexpr OldHeader Headers[] = {
    {"iostream.h", "iostream"},   {"fstream.h", "fstream"},   {"iomanip.h", "iomanip"},
    {"istream.h", "istream"},     {"ostream.h", "ostream"},   {"streambuf.h", "streambuf"},
    {"strstream.h", "strstream"}, {"sstream.h", "sstream"},   {"new.h", "new"},
    {"typeinfo.h", "typeinfo"},   {"algo.h", "algorithm"},    {"vector.h", "vector", true},
    {"list.h", "list", true},     {"deque.h", "deque", true}, {"map.h", "map", true},
    {"set.h", "set", true},       {"stack.h", "stack", true}, {"queue.h", "queue", true},
};

bool isOwnHeader(const Program &P, const Inclusion &Line) {
  return !Line.Angled || any_of(make_first_range(P.Files),
                                [&](StringRef Own) { return Own.ends_with("/" + Line.Name); });
}

bool usesTemplate(const Program &P, const UnitIndex &Index, StringRef Name) {
  auto Lost = Index.LostNames.find(Name.str());
  return Lost != Index.LostNames.end() && any_of(Lost->second, [&](const Span &Use) {
           Tokens Rest = P.file(Use.File).tokensIn(Use.Begin, UINT_MAX);
           return Rest.size() > 1 && Rest[1].is(clang::tok::less);
         });
}

/// Visual C++ still has a new.h. A unit that lacks other headers too may well be for Windows.
bool mayBeOfWindows(const UnitIndex &Index, const OldHeader &Old) {
  return Old.Name == "new.h" && any_of(make_first_range(Index.AbsentHeaders), [](StringRef Name) {
           return !is_contained(map_range(Headers, std::mem_fn(&OldHeader::Name)), Name);
         });
}

/// After the system headers that follow directly, and before the project's, which may need it.
/// Nothing if it is there already.
std::optional<unsigned> placeForUsing(const Program &P, const SourceFile &File,
                                      const Inclusion &Old) {
  unsigned End = nameIn(File, Old).End + 1;
  for (const Inclusion &Line : File.includes())
    if (Line.Offset >= End && File.tokensIn(End, Line.Offset).empty() &&
        (!isOwnHeader(P, Line) ||
         is_contained(map_range(Headers, std::mem_fn(&OldHeader::Name)), Line.Name)))
      End = nameIn(File, Line).End + 1;
  Tokens Next = File.tokensIn(End, UINT_MAX).take_front(3);
  if (Next.size() == 3 && Next[0].Text == "using" && Next[2].Text == "std")
    return std::nullopt;
  return File.lineAfter(End);
}

Helper usingAt(const SourceFile &File, unsigned Offset, const std::string &What) {
  return {.Where = {File.path(), Offset, Offset},
          .Order = Helper::Declaration,
          .Code = "using " + What + ";"};
}

/// For a file in which the whole namespace would clash: the names of the header that are used.
void addUsedNames(Planner &Plan, const SourceFile &File, const OldHeader &Old, unsigned Offset,
                  std::set<Helper> &Helpers) {
  for (ParseId Id : Plan.readersOf(File.path()))
    for (const std::string &Name : make_first_range(Plan.program().index(Id).LostNames)) {
      bool IsOfStreams = Old.bringsStreams() && is_contained(split(StreamNames, ' '), Name);
      if (!IsOfStreams && stdHeaderFor(Name) != Old.Successor)
        continue;
      Helpers.insert(usingAt(File, Offset, "std::" + Name));
      if (IsOfStreams && none_of(File.includes(), [](const Inclusion &Line) {
            return Line.Name == "iostream" || Line.Name == "iostream.h";
          }))
        Helpers.insert(inclusion(File, Offset, "<iostream>"));
    }
}

void planPreStandardHeader(Planner &Plan) {
  const Program &P = Plan.program();
  for (const auto &[Path, File] : P.Files)
    for (const Inclusion &Line : File->includes()) {
      const OldHeader *Old = std::ranges::find(Headers, Line.Name, &OldHeader::Name);
      // In quotes, `algo.h` or `new.h` may be a header that the build generates.
      if (Old == std::end(Headers) || (!Line.Angled && !Old->bringsStreams()))
        continue;
      Span Start{Path, Line.Offset, Line.Offset};
      if (none_of(Plan.readersOf(Path), [&](ParseId Id) {
            return isAsBuilt(P.command(Id)) && P.command(Id).Lang != Language::C &&
                   P.index(Id).MissingIncludes.contains(Start) &&
                   !isInGuessedBranch(P.index(Id), Start) && !mayBeOfWindows(P.index(Id), *Old) &&
                   (!Old->IsCommonName ||
                    (Line.Angled && usesTemplate(P, P.index(Id), Old->Successor)));
          }))
        continue;
      Span Name = nameIn(*File, Line);
      Proposal Found{
          .Where = Name,
          .Message = formatv("{0} is a pre-standard C++ header", Line.Name),
          .Edits = {{{Path, Name.Begin - 1, Name.End + 1}, ("<" + Old->Successor + ">").str()}}};
      std::optional<unsigned> Offset = placeForUsing(P, *File, Line);
      if (Offset && Plan.wasWithdrawn(Name))
        addUsedNames(Plan, *File, *Old, *Offset, Found.Helpers);
      else if (Offset)
        Found.Helpers = {usingAt(*File, *Offset, "namespace std")};
      Plan.report(Found);
    }
}

const RuleRegistration PreStandardHeaderRule({
    .Name = "pre-standard-header",
    .Summary = "a pre-standard C++ header is included, such as iostream.h",
    .Needed = hasStrictHostCompiler,
    .ReadsHostUnits = true,
    .Plan = planPreStandardHeader,
    .Symptoms = {{.Pattern = " ([a-z]+\\.h): No such file",
                  .Cause = "This is a pre-standard C++ header.",
                  .IsFixed =
                      [](StringRef Name) {
                        return llvm::any_of(Headers, [&](const OldHeader &Old) {
                          return Old.Name == Name && !Old.IsCommonName;
                        });
                      }}},
});

} // namespace
} // namespace cuda_migrate
