#include "matchers/rules/textures/ObjectHeader.h"

#include "matchers/project/Commands.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr char ObjectTemplate[] = {
#embed "texture_objects.h"
    , 0};
constexpr StringRef ObjectStem = "texture_objects";
constexpr StringRef ObjectTypeNames[] = {"BoundTexture", "BoundSurface"};
constexpr StringRef BindsToArrays[] = {"cudaBindTextureToArray", "cudaBindTextureToMipmappedArray",
                                       "cudaBindSurfaceToArray"};
constexpr StringRef ThreadStarts[] = {"pthread_create", "_beginthreadex", "CreateThread",
                                      "cutStartThread", "omp"};

struct Part {
  SmallVector<StringRef> Any, None;
  StringRef Code;
};

std::vector<Part> templateParts() {
  std::vector<Part> All;
  for (StringRef Text : split(ObjectTemplate, "//:")) {
    auto [Names, Code] = All.empty() ? std::pair(StringRef(), Text) : Text.split('\n');
    Part &Next = All.emplace_back(Part{.Code = Code});
    for (StringRef Name : split(Names, ' '))
      if (!Name.empty())
        (Name.starts_with("!") ? Next.None : Next.Any).push_back(Name.ltrim('!'));
  }
  return All;
}

std::string cut(const ObjectHeader::Parts &Wanted) {
  auto IsWanted = [&](StringRef Name) { return Wanted.contains(Name.str()); };
  std::string Text;
  for (const Part &Next : templateParts())
    if ((Next.Any.empty() || any_of(Next.Any, IsWanted)) && none_of(Next.None, IsWanted))
      Text += Next.Code;
  return Text;
}

/// Its tokens alone, since a project may lay the header out anew.
std::string squeezed(StringRef Code) {
  std::string Copy = Code.str(), Text;
  for (const RawToken &Token : lex(Copy))
    Text += Token.Text;
  return Text;
}

} // namespace

bool givesNvccStandard(const Program &P, ArrayRef<StringRef> Standards,
                       const std::set<std::string> *Units) {
  return any_of(P.Builds.Commands, [&](const BuildCommand &Command) {
    bool RunsNvcc = false, NamesSource = false, NamesUnit = !Units;
    StringRef Last;
    for (const Word &Next : Command.Words) {
      StringRef Text = Next.Text;
      RunsNvcc |= isNvcc(Text) || Text.ends_with(".cu");
      NamesSource |= Text.ends_with(".cu");
      NamesUnit = NamesUnit || Units->contains(pathFrom(Command.Dir, Text));
      if (Next.For != Word::HostOnly &&
          (Text.consume_front("-std=") || Text.consume_front("--std=") || Text.starts_with("c++")))
        Last = Text;
    }
    return RunsNvcc && (NamesUnit || !NamesSource) && is_contained(Standards, Last);
  });
}

ObjectHeader::ObjectHeader(const Program &Project, const std::set<std::string> &Users)
    : GeneratedHeader(Project, ObjectStem, Users), P(Project) {}

ObjectHeader::ObjectHeader(const Program &Project, std::string Lost)
    : GeneratedHeader(Project, std::move(Lost)), P(Project) {}

bool ObjectHeader::isOne(const SourceFile &File) { return isGeneratedHeader(File, ObjectStem); }

bool ObjectHeader::refillLost(Planner &Plan) {
  const Program &P = Plan.program();
  if (all_of(ObjectTypeNames, [&](StringRef Name) { return P.spellingsOf(Name).empty(); }))
    return false;
  auto Lost = findLost(Plan, ObjectStem);
  for (const auto &[Path, Lines] : Lost) {
    Parts Wanted = {"constructor", "UINT_MAX"};
    for (const Part &Next : templateParts())
      for (StringRef Name : Next.Any)
        if (Name != "mutex" && !Plan.spellingsOf(Name.rtrim('*')).empty())
          Wanted.insert(Name.str());
    Fix Written;
    ObjectHeader(P, Path).write(Wanted, Written);
    reportLost(Plan, Lines, Written);
  }
  return !Lost.empty();
}

ObjectHeader::Parts ObjectHeader::present() const {
  Parts Found, Lacking;
  std::string Text = P.has(path()) ? squeezed(P.file(path()).text()) : "";
  for (const Part &Next : templateParts())
    if (!Next.Any.empty() && Next.None.empty())
      (StringRef(Text).contains(squeezed(Next.Code)) ? Found : Lacking).insert(Next.Any[0].str());
  std::erase_if(Found, [&](const std::string &Name) { return Lacking.contains(Name); });
  return Found;
}

ObjectHeader::Parts ObjectHeader::completed(Parts Wanted) const {
  for (StringRef Name : Parts(Wanted)) {
    Wanted.insert(Name.rtrim('*').str());
    if (is_contained(BindsToArrays, Name.rtrim('*')))
      Wanted.insert("array");
  }
  if (!Wanted.contains("cudaBindTexture"))
    Wanted.erase("UINT_MAX");
  if (!givesNvccStandard(P, {"c++03"}))
    Wanted.insert("mutex");
  Wanted.merge(present());
  return Wanted;
}

std::string ObjectHeader::obstacleTo(const Parts &Wanted) const {
  if (P.has(path())) {
    std::string Usual = cut(present());
    if (cut(completed(Wanted)) != Usual && squeezed(Usual) != squeezed(P.file(path()).text()))
      return P.displayPath(path()) + " was edited, and lacks a part that is needed";
  } else {
    for (StringRef Name : ObjectTypeNames)
      if (!P.spellingsOf(Name).empty())
        return formatv("the project has its own {0}", Name);
  }
  if (givesNvccStandard(P, {"c++03"}) && any_of(make_second_range(P.Files), [](const auto &File) {
        return any_of(ThreadStarts,
                      [&](StringRef Name) { return !File->spellingsOf(Name).empty(); }) ||
               any_of(File->includes(), [](const Inclusion &Line) {
                 return StringRef(Line.Name).contains("thread");
               });
      }))
    return "the project has threads, and C++03 has no mutex";
  return "";
}

void ObjectHeader::write(const Parts &Wanted, Fix &Change) const {
  std::string Text = cut(completed(Wanted));
  if (!P.has(path())) {
    Change.Edits.insert({{path()}, Text});
  } else if (const SourceFile &File = P.file(path()); Text != cut(present())) {
    Change.Edits.insert(
        {{path(), 0, unsigned(File.text().size())}, join(split(Text, '\n'), File.lineEnding())});
  }
}

} // namespace cuda_migrate
