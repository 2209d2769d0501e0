#include "matchers/project/StatementReaders.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Each statement has a copy of its guards, and a broken file never closes them.
constexpr size_t MaxGuards = 64;

/// `export SM` on a line of its own. In a Makefile a bare `export` stands for all variables.
void markExported(StringRef Text, std::vector<Statement> &All) {
  SmallVector<StringRef> Names;
  bool ExportsAll = Text.contains("\n.EXPORT_ALL_VARIABLES:");
  for (StringRef Line : split(Text, '\n'))
    if (auto [First, Rest] = getToken(Line.split('#').first);
        First == "export" && !Rest.contains('=')) {
      SplitString(Rest, Names, " \t\r;");
      ExportsAll |= Rest.trim().empty();
    }
  for (Statement &Next : All)
    if (Next.What == Statement::Assignment)
      Next.IsPassed |= is_contained(Names, Next.Name) || (ExportsAll && !Next.Keyword.empty());
}

void parse(const SourceFile &File, BuildFileKind Kind, FileStatements &Result) {
  StatementList Found(File, Kind);
  StringRef Text = File.text();
  Text.consume_front("\xEF\xBB\xBF");
  if (Kind == BuildFileKind::Make)
    readMakeStatements(Text, Found);
  else if (Kind == BuildFileKind::CMake)
    readCMakeStatements(Text, Found);
  else if (Kind == BuildFileKind::VisualStudio)
    readXmlStatements(Text, Found);
  else if (Kind == BuildFileKind::Python)
    readPythonStatements(Text, Found);
  else if (Kind == BuildFileKind::Settings)
    readSettingStatements(Text, Found);
  else if (Kind != BuildFileKind::None)
    readShellStatements(Text, Found);

  Result.All = Found.take();
  if (Kind == BuildFileKind::Make || Kind == BuildFileKind::Shell)
    markExported(Text, Result.All);
  for (const Statement &Next : Result.All) {
    if (Next.What == Statement::Assignment)
      Result.Assignments[Next.Name].push_back(&Next);
    for (const WrittenWord &Word : Next.Words)
      for (StringRef Name : referencesIn(Word.Text))
        if (auto &Uses = Result.Uses[Name]; Uses.empty() || Uses.back() != &Next)
          Uses.push_back(&Next);
  }
}

} // namespace

namespace {

struct KnownFile {
  std::optional<BuildFileKind> OwnKind;
  std::map<BuildFileKind, FileStatements> ByKind;

  const FileStatements &readAs(const SourceFile &File, BuildFileKind Kind) {
    auto [Entry, IsNew] = ByKind.try_emplace(Kind);
    if (IsNew)
      parse(File, Kind, Entry->second);
    return Entry->second;
  }
};

/// Each setting of the build and each turn of planning asks, and a file's text never changes.
KnownFile &knownOf(const std::shared_ptr<const SourceFile> &File) {
  static std::map<std::weak_ptr<const SourceFile>, KnownFile, std::owner_less<>> Known;
  static size_t SweepAt = 0;
  if (Known.size() > SweepAt) {
    std::erase_if(Known, [](const auto &Entry) { return Entry.first.expired(); });
    SweepAt = 2 * Known.size();
  }
  return Known[File];
}

} // namespace

const FileStatements &statementsOf(const std::shared_ptr<const SourceFile> &File,
                                   BuildFileKind Kind) {
  return knownOf(File).readAs(*File, Kind);
}

const FileStatements &statementsOf(const std::shared_ptr<const SourceFile> &File) {
  KnownFile &Known = knownOf(File);
  if (!Known.OwnKind)
    Known.OwnKind = buildFileKind(*File);
  return Known.readAs(*File, *Known.OwnKind);
}

const FileStatements &statementsOf(const Program &P, const std::string &Path, BuildFileKind Kind) {
  const FileMap &Files = P.Files.contains(Path) ? P.Files : P.OtherFiles;
  return statementsOf(Files.at(Path), Kind);
}

StringRef firstLogicalLine(StringRef Text) {
  size_t End = Text.find('\n');
  while (End != StringRef::npos && Text.take_front(End).rtrim('\r').ends_with("\\"))
    End = Text.find('\n', End + 1);
  return Text.take_front(End).rtrim('\r');
}

size_t findOutsideReferences(StringRef Text, StringRef Characters) {
  int Depth = 0;
  for (auto [Index, Next] : enumerate(Text)) {
    if (Depth == 0 && Characters.contains(Next))
      return Index;
    if (Next == '(' || Next == '{')
      ++Depth;
    else if (Depth > 0 && (Next == ')' || Next == '}'))
      --Depth;
  }
  return StringRef::npos;
}

std::vector<StringRef> referencesIn(StringRef Text) {
  std::vector<StringRef> Names;
  for (size_t At = 0; (At = Text.find_first_of("$@")) != StringRef::npos;) {
    bool Substituted = Text[At] == '@';
    Text = Text.drop_front(At + 1);
    bool Bracketed = !Substituted && (Text.consume_front("(") || Text.consume_front("{") ||
                                      Text.consume_front("ENV{"));
    StringRef Name =
        Text.take_while([&](char Next) { return isNameChar(Next) || (Bracketed && Next == '-'); });
    Text = Text.drop_front(Name.size());
    if (!Name.empty() &&
        (Substituted ? Text.consume_front("@") : !(Bracketed && Text.starts_with("$"))))
      Names.push_back(Name);
  }
  return Names;
}

void StatementList::push(Statement Next) {
  Next.File = &File;
  Next.Language = Kind;
  Next.Guards = ArrayRef(Guards).take_back(MaxGuards);
  if (Unevaluated)
    Next.Line = {};
  // A name in capitals is there a variable of the environment.
  if (Kind == BuildFileKind::Settings && Next.What == Statement::Assignment)
    Next.IsPassed |= Next.Name == StringRef(Next.Name).upper();
  All.push_back(std::move(Next));
}

void StatementList::add(Statement Next) {
  std::map<const char *, std::vector<WrittenWord>> ByFunction;
  for (const WrittenWord &Word : Next.Words) {
    if (!Word.isPlain())
      ByFunction[Word.Function.data()].push_back(Word);
    // `${ARCH:-sm_20}` gives ARCH a value.
    if (auto [Name, Default] = Word.Text.split("${").second.split('}').first.split(':');
        Default.starts_with("-") || Default.starts_with("="))
      push({.What = Statement::Assignment, .Name = Name.str(), .Words = split(Default.substr(1))});
  }
  for (const std::vector<WrittenWord> &Arguments : make_second_range(ByFunction))
    addFunction(Arguments);
  addCacheEntries(Next);
  push(std::move(Next));
}

/// `cmake -DNAME=VALUE` and `-DNAME:STRING="A;B"`. A compiler's macro is spelled the same.
void StatementList::addCacheEntries(const Statement &Next) {
  bool RunsCMake = any_of(Next.Words, [](const WrittenWord &Word) {
    return Word.Text.contains_insensitive("cmake") && !Word.Text.contains('/');
  });
  RunsCMake = (RunsCMake && Kind != BuildFileKind::CMake) ||
              StringRef(Next.Name).contains_insensitive("cmake_args");
  for (auto [Index, Word] : enumerate(Next.Words)) {
    StringRef Entry = Word.Text;
    if (!Entry.consume_front("-D") && !(Index && Next.Words[Index - 1].Text == "-D"))
      continue;
    auto [Typed, Value] = Entry.split('=');
    StringRef Name = Typed.split(':').first;
    if (!Entry.contains('=') || !(RunsCMake || Name.starts_with("CMAKE_")))
      continue;
    // Quotes around a value with spaces start after the word, or before it.
    const char *Begin = Typed.end() + 1;
    StringRef Line = between(Begin, File.text().end()).split('\n').first;
    bool IsAlone = Word.Quote && Word.Quote + 1 == Word.Text.begin();
    if (Value.empty() && (Line.starts_with("\"") || Line.starts_with("'")))
      Value = Line.take_front(Line.find(Line[0], 1) + 1);
    else if (IsAlone && Line.contains(*Word.Quote))
      Value = Line.split(*Word.Quote).first.split(" -D").first;
    std::vector<WrittenWord> Words = split(Value);
    if (Words.size() == 1)
      Words[0].Outer = Words[0].Text;
    push({.What = Statement::Assignment, .Name = Name.str(), .Words = Words, .IsPassed = true});
  }
}

void StatementList::addFunction(ArrayRef<WrittenWord> Arguments) {
  StringRef Function = Arguments[0].Function;
  std::map<unsigned, std::vector<WrittenWord>> ByPosition;
  Statement Test{.What = Statement::Test, .Name = Function.split('-').first.str()};
  for (WrittenWord Word : Arguments) {
    Word.Function = {};
    ByPosition[Word.Argument].push_back(Word);
    Test.Words.push_back(Word);
  }
  if (Test.Name == "filter" || Test.Name == "findstring")
    push(std::move(Test));
  else if (Function == "foreach")
    push({.What = Statement::Assignment, .Name = Arguments[0].Text.str(), .Words = ByPosition[1]});
  else if (Function == "call")
    for (const auto &[Position, Words] : ByPosition)
      push({.What = Statement::Assignment,
            .Name = utostr(Position),
            .Words = Words,
            .Callee = Arguments[0].Text});
}

void StatementList::nextArm(StringRef Test, StringRef Subject) {
  if (Starts.empty())
    return;
  if (Guards.size() > Starts.back())
    Guards.back().Holds = false;
  if (!Test.empty())
    Guards.push_back({Test, Subject});
}

void StatementList::closeBranch() {
  if (Starts.empty())
    return;
  Guards.resize(Starts.back());
  Starts.pop_back();
}

} // namespace cuda_migrate
