#include "matchers/project/BuildText.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

#include <fnmatch.h>

using namespace llvm;
namespace path = sys::path;

namespace cuda_migrate {
namespace {

bool isTemplate(StringRef Path) { return Path.ends_with(".in") || Path.ends_with(".am"); }

bool namesNvccFlags(StringRef Variable) {
  std::string Name = Variable.upper();
  return any_of(std::array{"NVCC", "CUDACC", "CUFLAGS", "CU_FLAGS", "CUDAFLAGS", "CUDA_FLAGS"},
                [&](StringRef Part) { return StringRef(Name).contains(Part); });
}

/// Adds all that the edges lead to.
void close(std::set<std::string> &Nodes, std::map<std::string, std::set<std::string>> &Edges) {
  for (std::vector<std::string> Open(Nodes.begin(), Nodes.end()); !Open.empty();) {
    const std::set<std::string> &Targets = Edges[Open.back()];
    Open.pop_back();
    for (const std::string &Next : Targets)
      if (Nodes.insert(Next).second)
        Open.push_back(Next);
  }
}

/// Whether the first file sees the variables of the second without an `include`.
bool sharesVariables(StringRef User, BuildFileKind Kind, StringRef Other) {
  bool Above = isWithin(User, path::parent_path(Other));
  bool Below = isWithin(Other, path::parent_path(User));
  if (Kind == BuildFileKind::CMake)
    return (Above || Below || User.ends_with(".cmake") || Other.ends_with(".cmake")) &&
           buildFileKind(Other) == Kind;
  if (Kind == BuildFileKind::Configure)
    return Below && isTemplate(Other);
  return Above && isTemplate(User) && buildFileKind(Other) == BuildFileKind::Configure;
}

bool holdsOnlySettings(const SourceFile &File) {
  return buildFileKind(File.path()) == BuildFileKind::None &&
         is_contained({BuildFileKind::Python, BuildFileKind::Settings}, buildFileKind(File));
}

/// A script may run any build, and a Makefile runs those below it.
bool mayPass(const Statement &Assignment, const Statement &User) {
  return Assignment.File != User.File &&
         (User.Language == BuildFileKind::Make || User.Language == BuildFileKind::CMake) &&
         (Assignment.Language != BuildFileKind::Make ||
          isWithin(User.File->path(), path::parent_path(Assignment.File->path())));
}

} // namespace

Statements BuildText::inFilesWith(ArrayRef<StringRef> Texts) const {
  Statements Found;
  for (const auto &File : make_second_range(P.OtherFiles))
    if (any_of(Texts, [&](StringRef Text) { return File->text().contains(Text); }) &&
        (SeesSettings || !holdsOnlySettings(*File)))
      for (const Statement &Next : statementsOf(File).All)
        if (Next.What != Statement::Other &&
            (SeesSettings || Next.Language != BuildFileKind::Python || !Next.Words.empty()))
          Found.push_back(&Next);
  return Found;
}

const std::vector<Statement> &BuildText::beside(const Statement &Known) const {
  return statementsOf(P.OtherFiles.at(Known.File->path())).All;
}

const Statement *BuildText::writtenAs(const BuildCommand &Command) const {
  auto File = P.OtherFiles.find(Command.Where.File);
  if (File == P.OtherFiles.end())
    return nullptr;
  Statements Found;
  for (const Statement &Next : statementsOf(File->second).All)
    if (Next.What == Statement::Command && !Next.Words.empty() &&
        Command.Where.contains(Next.span(Next.Words[0].Text)))
      Found.push_back(&Next);
  return Found.size() == 1 ? Found[0] : nullptr;
}

std::vector<std::string> BuildText::filesNamed(StringRef Written, const Statement &Include) {
  if (ByFileName.empty())
    for (const std::string &Path : make_first_range(P.OtherFiles))
      ByFileName.emplace(path::filename(Path).split('.').first, Path);
  // Only what follows the last variable is known.
  bool Computed = Written.contains('$');
  StringRef Tail = Written.substr(Written.find_last_of(")}") + 1);
  if (Tail.contains("../"))
    Tail = Tail.substr(Tail.rfind("../") + 2);
  std::string Exact = pathFrom(path::parent_path(Include.File->path()), Written);
  std::vector<std::string> Found;
  for (const std::string &Path :
       make_second_range(make_range(ByFileName.equal_range(path::filename(Tail).split('.').first))))
    for (StringRef Name : {StringRef(Path), StringRef(Path).drop_back(isTemplate(Path) ? 3 : 0)})
      if ((Computed ? Name.ends_with(Tail) : Name == Exact) && !is_contained(Found, Path))
        Found.push_back(Path);
  return Found;
}

void BuildText::readIncludes() {
  for (const auto &[Includer, File] : P.OtherFiles)
    for (const Statement &Next : statementsOf(File).All) {
      bool Includes = Next.What == Statement::Include && Next.Language == BuildFileKind::Make;
      bool Sources = Next.Language == BuildFileKind::Shell && Next.Words.size() == 2 &&
                     is_contained({".", "source"}, Next.Words[0].Text);
      if (!Includes && !Sources)
        continue;
      for (StringRef Name : filesReadBy(Next)) {
        std::vector<std::string> Found = filesNamed(Name, Next);
        // `include arch/$(MACHINE)`
        if (Found.empty() && (path::filename(Name).contains('$') || Name.contains('*')))
          for (const std::string &Pattern : patternsOf(Name, Next, statementsOf(File)))
            for (const std::string &Path : make_first_range(P.OtherFiles))
              if (fnmatch(Pattern.c_str(), Path.c_str(), 0) == 0)
                Found.push_back(Path);
        for (const std::string &Path : Found) {
          Included[Includer].insert(Path);
          Includers[Path].insert(Includer);
        }
      }
    }
}

const Statements &BuildText::passedAs(StringRef Name) {
  if (!Passed) {
    Passed.emplace();
    for (const Statement *Next : SeesSettings ? inFilesWith({""}) : Statements())
      if (Next->IsPassed)
        (*Passed)[Next->Name].push_back(Next);
  }
  return (*Passed)[Name];
}

const BuildText::Paths &BuildText::relativesOf(const Statement &Next) {
  if (Relatives.empty())
    readIncludes();
  const std::string &Own = Next.File->path();
  auto [Entry, IsNew] = Relatives.try_emplace(Own, Paths{Own});
  if (IsNew) {
    close(Entry->second, Includers);
    close(Entry->second, Included);
    if (SeesUnnamed)
      for (const std::string &Other : make_first_range(P.OtherFiles))
        if (Other.ends_with(".mk") && Includers[Other].empty())
          Entry->second.insert(Other);
    if (Next.Language != BuildFileKind::Make || isTemplate(Own))
      for (const std::string &Other : make_first_range(P.OtherFiles))
        if (sharesVariables(Own, Next.Language, Other))
          Entry->second.insert(Other);
  }
  return Entry->second;
}

bool BuildText::sees(const Statement &User, const Statement &Assignment) const {
  StringRef Callee = Assignment.Callee;
  if (Callee.empty() || Callee.contains('$') || User.Words.empty())
    return true;
  const char *Use = User.Words[0].Text.begin();
  bool IsInside = false;
  for (const Statement &Next : beside(User)) {
    if (User.Language != BuildFileKind::CMake)
      IsInside |= Next.Name == Callee && Next.Value.begin() <= Use && Use < Next.Value.end();
    else if (Next.Line.empty() || Next.Line.begin() > Use)
      continue;
    else if (Next.Keyword == "macro" || Next.Keyword == "function")
      IsInside = !Next.Arguments.empty() && Next.Arguments[0].equals_insensitive(Callee);
    else if (Next.Keyword == "endmacro" || Next.Keyword == "endfunction")
      IsInside = false;
  }
  return IsInside;
}

Statements BuildText::assignmentsTo(StringRef Name, const Statement &User) {
  Statements Found;
  for (const std::string &Path : relativesOf(User))
    if (User.Language != BuildFileKind::Configure || Path == User.File->path())
      append_range(Found, statementsOf(P.OtherFiles.at(Path)).Assignments.lookup(Name));
  erase_if(Found, [&](const Statement *Next) { return !sees(User, *Next); });
  for (const Statement *Next : passedAs(Name))
    if (mayPass(*Next, User) && !is_contained(Found, Next))
      Found.push_back(Next);
  return Found;
}

Statements BuildText::usesOf(const Statement &Assignment) {
  Statements Found;
  if (Assignment.What == Statement::Assignment)
    for (const std::string &Path : relativesOf(Assignment))
      append_range(Found, statementsOf(P.OtherFiles.at(Path)).Uses.lookup(Assignment.Name));
  erase_if(Found, [&](const Statement *User) { return !sees(*User, Assignment); });
  if (SeesSettings && is_contained(passedAs(Assignment.Name), &Assignment))
    for (const auto &[Path, File] : P.OtherFiles)
      if (!relativesOf(Assignment).contains(Path))
        for (const Statement *User : statementsOf(File).Uses.lookup(Assignment.Name))
          if (mayPass(Assignment, *User))
            Found.push_back(User);
  return Found;
}

Statements BuildText::sourcesOf(StringRef Text, const Statement &User) {
  SetVector<const Statement *> Found;
  std::set<std::pair<StringRef, const SourceFile *>> Asked;
  auto Follow = [&](StringRef Written, const Statement &In) {
    for (StringRef Name : referencesIn(Written))
      if (Asked.emplace(Name, In.File).second)
        Found.insert_range(assignmentsTo(Name, In));
  };
  Follow(Text, User);
  for (size_t Done = 0; Done < Found.size();) {
    const Statement &Next = *Found[Done++];
    for (const WrittenWord &Word : Next.Words)
      Follow(Word.Text, Next);
  }
  return {Found.begin(), Found.end()};
}

Statements BuildText::withSources(const Statement &User) {
  Statements Parts = {&User};
  if (!User.Words.empty())
    append_range(
        Parts, sourcesOf(between(User.Words[0].Text.begin(), User.Words.back().Text.end()), User));
  return Parts;
}

/// What stands before a command's program: `ccache`, or a variable that is empty, `@` or `echo`.
bool BuildText::isPrefix(const WrittenWord &Word, const Statement &Command) {
  auto Launches = [](StringRef Text) {
    return is_contained({"", "echo", "time", "ccache", "sccache", "env", "nice"}, Text.ltrim('@'));
  };
  std::vector<StringRef> Names = referencesIn(Word.Text);
  if (Names.size() != 1 || Word.Text.trim("$(){}@") != Names[0])
    return Launches(Word.Text);
  return !is_contained({"CC", "CXX", "FC", "LD", "AR", "RM", "MAKE"}, Names[0]) &&
         all_of(assignmentsTo(Names[0], Command), [&](const Statement *Source) {
           return Source->Words.empty() || Launches(Source->Words[0].Text);
         });
}

bool BuildText::runsNvcc(const Statement &Next) {
  auto Starts = [](const Statement *In) {
    return !In->Words.empty() && In->Words[0].Text.contains_insensitive("nvcc");
  };
  if (namesNvccFlags(Next.Name) || Starts(&Next))
    return true;
  if (Next.What != Statement::Command || Next.Words.empty())
    return false;
  if (Next.Language == BuildFileKind::CMake)
    return Next.Name.starts_with("cuda_") || Next.Whole.contains("LANGUAGE:CUDA");
  if (Next.Language == BuildFileKind::Python)
    return any_of(Next.Words, [](const WrittenWord &Word) { return Word.Text == "nvcc"; });
  if (any_of(sourcesOf(Next.Words[0].Text, Next), Starts))
    return true;
  auto IsNvcc = [](StringRef Text) { return Text.rtrim(")}").ends_with_insensitive("nvcc"); };
  for (size_t Index = 1; Index < Next.Words.size() && isPrefix(Next.Words[Index - 1], Next);
       ++Index)
    if (IsNvcc(Next.Words[Index].Text) ||
        any_of(sourcesOf(Next.Words[Index].Text, Next), [&](const Statement *Source) {
          return !Source->Words.empty() && IsNvcc(Source->Words[0].Text);
        }))
      return true;
  return false;
}

bool BuildText::reachesNvcc(const Statement &Start) {
  return reaches(Start, [&](const Statement &Next) { return runsNvcc(Next); });
}

bool BuildText::reaches(const Statement &Start, function_ref<bool(const Statement &)> IsSought) {
  SetVector<const Statement *> Reached;
  Reached.insert(&Start);
  for (size_t Done = 0; Done < Reached.size();) {
    const Statement &Next = *Reached[Done++];
    if (IsSought(Next))
      return true;
    for (const Statement *User : usesOf(Next))
      for (auto [Index, Word] : enumerate(User->Words))
        if (is_contained(referencesIn(Word.Text), Next.Name) && !isForHostCompiler(*User, Index))
          Reached.insert(User);
  }
  return false;
}

bool isPassedOn(const Statement &In, size_t Index, ArrayRef<StringRef> Options) {
  auto Follows = [&](size_t At) {
    return At && is_contained(Options, In.Words[At - 1].Text.rtrim('='));
  };
  size_t First = Index;
  while (First && In.Words[Index].Quote && In.Words[First - 1].Quote == In.Words[Index].Quote)
    --First;
  return Follows(Index) || Follows(First) ||
         (In.Words[Index].Text.contains('=') &&
          is_contained(Options, In.Words[Index].Text.split('=').first));
}

bool isForHostCompiler(const Statement &In, size_t Index) {
  return isPassedOn(In, Index, {"-Xcompiler", "--compiler-options"});
}

bool holdsCuda(const Program &P, StringRef Dir) {
  for (auto File = P.Files.lower_bound(Dir.str() + '/');
       File != P.Files.end() && isWithin(File->first, Dir); ++File)
    if (languageOf(File->first) == Language::Cuda)
      return true;
  return false;
}

StringRef folderServedBy(const Program &P, const Statement &In) {
  StringRef Path = In.File->path(), Name = path::filename(Path);
  return Name.contains_insensitive("makefile") || Name == "CMakeLists.txt" ? path::parent_path(Path)
                                                                           : StringRef(P.Root);
}

} // namespace cuda_migrate
