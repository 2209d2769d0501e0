#include "matchers/rules/build/WordEdits.h"

#include "matchers/model/Failure.h"
#include "matchers/source/Edits.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool isSeparator(const Statement &In, StringRef Gap) {
  if (Gap == ";" || Gap == "\\;")
    return true;
  StringRef Marks = " \t\r\n\\";
  if (In.Language == BuildFileKind::CMake || In.Language == BuildFileKind::VisualStudio)
    Marks = " \t\r\n;";
  else if (In.Language == BuildFileKind::Python)
    Marks = " \t\r\n,";
  return Gap.ltrim(Marks).empty();
}

/// What lies between a word and the next, if that is only a separator.
std::optional<StringRef> gapAfter(const Statement &In, size_t Index) {
  if (Index + 1 >= In.Words.size() ||
      In.Words[Index + 1].Outer.begin() < In.Words[Index].Outer.end())
    return std::nullopt;
  StringRef Gap = between(In.Words[Index].Outer.end(), In.Words[Index + 1].Outer.begin());
  return isSeparator(In, Gap) ? std::optional(Gap) : std::nullopt;
}

bool wouldAppendNothing(const Statement &In, const std::set<size_t> &Gone) {
  return In.Appends && !In.Whole.empty() && all_of(enumerate(In.Words), [&](const auto &Word) {
           return Gone.contains(Word.index()) ||
                  is_contained({"${" + In.Name + "}", "$(" + In.Name + ")"}, Word.value().Text);
         });
}

/// The innermost bracket of Python that is open at a point.
char bracketAround(const Statement &In, const char *Point) {
  std::string Open;
  char Quote = 0;
  for (char Next : In.Value.empty() ? "" : between(In.Value.begin(), Point))
    if (Quote)
      Quote = Next == Quote ? '\0' : Quote;
    else if (Next == '"' || Next == '\'')
      Quote = Next;
    else if (StringRef("([{").contains(Next))
      Open += Next;
    else if (StringRef(")]}").contains(Next) && !Open.empty())
      Open.pop_back();
  return Open.empty() ? '\0' : Open.back();
}

/// Python's `flags.append("-O2")`, if the word has such a line to itself.
std::optional<Span> appendingLine(const Statement &In, const WrittenWord &Word) {
  const SourceFile &File = *In.File;
  unsigned Number = File.lineOf(In.span(Word.Text).Begin);
  StringRef Line = File.text().slice(File.lineStart(Number), File.lineStart(Number + 1)).trim();
  return In.Language == BuildFileKind::Python &&
                 Line == (In.Name + ".append(" + Word.Outer + ")").str()
             ? std::optional(In.span(Line))
             : std::nullopt;
}

Error removeRun(const Statement &In, size_t First, size_t Last, Fix &Change) {
  StringRef Text = between(In.Words[First].Outer.begin(), In.Words[Last].Outer.end());
  // Quotes that hold nothing else go too.
  if (const char *Quote = In.Words[First].Quote;
      Quote && Quote == In.Words[Last].Quote && Quote + 1 == Text.begin() && *Text.end() == *Quote)
    Text = between(Quote, Text.end() + 1);
  else if (Quote && Quote < Text.begin() && Quote != In.Words[Last].Quote && Text.count(*Quote) % 2)
    return failure("it shares its quotes with other arguments");
  else if (Quote = In.Words[Last].Quote;
           Quote && Quote > Text.begin() && *Text.end() == *Quote && Text.count(*Quote) % 2)
    Text = between(Text.begin(), Text.end() + 1);

  // `PROPERTIES` takes pairs, so the value must stay, if only as an empty one.
  if (In.Keyword.ends_with("_properties") && any_of(In.Arguments, [&](StringRef Next) {
        return Next.data() == Text.data() && Next == Text;
      })) {
    Change.Edits.insert({In.span(Text), "\"\""});
    return Error::success();
  }

  auto Gap = [&](const char *Begin, const char *End) {
    return Begin <= End && isSeparator(In, between(Begin, End)) ? between(Begin, End) : StringRef();
  };
  StringRef Before = First ? Gap(In.Words[First - 1].Outer.end(), Text.begin()) : StringRef();
  StringRef After =
      Last + 1 < In.Words.size() ? Gap(Text.end(), In.Words[Last + 1].Outer.begin()) : StringRef();
  if (!After.empty() && (Before.empty() || (Before.contains('\n') && !After.contains('\n')))) {
    Text = between(Text.begin(), After.end());
  } else if (!Before.empty()) {
    Text = between(Before.begin(), Text.end());
  } else if (In.Language == BuildFileKind::Python && In.What == Statement::Command) {
    // It is the only string of its list, or stands beside other code.
    return failure("the Python code around it has to change");
  } else if (StringRef(Text.end(), 1).find_first_of("\r\n") == 0 || !*Text.end()) {
    Text = between(between(In.File->text().begin(), Text.begin()).rtrim(" \t").end(), Text.end());
  }
  Change.Edits.insert({In.span(Text), ""});
  return Error::success();
}

} // namespace

std::optional<WrittenOption> optionAt(const Statement &In, size_t Index,
                                      ArrayRef<StringRef> Names) {
  auto [Name, Value] = In.Words[Index].Text.split('=');
  if (!In.Words[Index].isPlain() || !is_contained(Names, Name))
    return std::nullopt;
  if (!Value.empty() || Index + 1 == In.Words.size())
    return WrittenOption{Index, Index, Name, Value};
  return WrittenOption{Index, Index + 1, Name, In.Words[Index + 1].Text};
}

StringRef textOf(const Statement &In, const WrittenOption &Option) {
  return between(In.Words[Option.First].Outer.begin(), In.Words[Option.Last].Outer.end());
}

bool takesMoreWords(const Statement &In, const WrittenOption &Option) {
  const WrittenWord &Last = In.Words[Option.Last];
  if (In.Language == BuildFileKind::Settings)
    return Last.Outer == Last.Text && (In.What == Statement::Command || In.Words.size() > 1);
  // Quotes around the end of a generator expression may hold a list or a string.
  if (In.Language == BuildFileKind::CMake && Last.Quote && *Last.Text.end() == '>')
    return false;
  // One argument of `set_target_properties` is one value.
  if (In.Language == BuildFileKind::CMake && In.Keyword.ends_with("_properties"))
    return Last.Outer == Last.Text && (Last.Quote || holdsCMakeString(In, Option.First));
  if (In.Language != BuildFileKind::Python)
    return true;
  if (Last.Outer == Last.Text)
    return In.Words.size() > 1;
  // The strings must be whole items of a list, and no part of `a if b else c`.
  StringRef Text = In.File->text(), Written = textOf(In, Option);
  StringRef Before = between(Text.begin(), Written.begin()).rtrim().take_back();
  StringRef After = between(Written.end(), Text.end()).ltrim().take_front();
  if (!is_contained({"[", "(", ","}, Before) || !is_contained({"]", ")", ",", "#"}, After))
    return false;
  return Option.First == Option.Last ? bracketAround(In, Written.begin()) == '['
                                     : gapAfter(In, Option.First).has_value();
}

bool holdsCMakeString(const Statement &In, size_t Index) {
  if (In.Language != BuildFileKind::CMake)
    return false;
  return (In.Name.starts_with("CMAKE_") && StringRef(In.Name).contains("_FLAGS")) ||
         (Index && In.Keyword.starts_with("set_") &&
          is_contained({"COMPILE_FLAGS", "LINK_FLAGS"}, In.Words[Index - 1].Text));
}

std::string separatorAfter(const Statement &In, const WrittenOption &Option) {
  const WrittenWord &Last = In.Words[Option.Last];
  if (In.Language == BuildFileKind::Python && Last.Outer != Last.Text)
    return ", ";
  // A plain space would make a list of a string.
  bool IsString = In.Language == BuildFileKind::CMake
                      ? holdsCMakeString(In, Option.First)
                      : In.Whole.empty() && In.What == Statement::Assignment &&
                            In.Words.size() == 1 && Last.Text.begin()[-1] == '=';
  if (IsString && !Last.Quote)
    return "\\ ";
  std::optional<StringRef> Gap = gapAfter(In, Option.First);
  if (!Gap && Option.First)
    Gap = gapAfter(In, Option.First - 1);
  return Gap && Gap->contains(';') ? ";" : " ";
}

void replace(const Statement &In, StringRef Part, StringRef Text, Fix &Change) {
  if (Part != Text)
    Change.Edits.insert({In.span(Part), Text.str()});
}

Fix replacement(const Statement &In, StringRef Part, StringRef Text) {
  Fix Change;
  replace(In, Part, Text, Change);
  return Change;
}

void insertAfter(const Statement &In, StringRef Part, StringRef Text, Fix &Change) {
  Change.Edits.insert({In.span(Part).finish(), Text.str()});
}

void replaceByWords(const Statement &In, const WrittenWord &Word, StringRef Text, Fix &Change) {
  bool NeedsQuotes = !Word.Quote && holdsCMakeString(In, &Word - In.Words.data());
  replace(In, Word.Text, NeedsQuotes ? '"' + Text.str() + '"' : Text.str(), Change);
}

void appendWords(const Statement &In, const WrittenWord &Word, StringRef Added, Fix &Change) {
  // A replacement, so that no other fix moves the word away from what is added.
  std::string Longer = (Word.Text + " " + Added).str();
  bool IsShells = In.What == Statement::Assignment && In.Whole.empty() && In.Targets.empty() &&
                  In.Words[0].Outer.begin()[-1] != ' ';
  if (Word.Outer != Word.Text && !IsShells)
    replace(In, Word.Outer, (Word.Outer + " " + Added).str(), Change);
  else if (IsShells && In.Words.size() == 1 && !Word.Quote && Word.Text.begin()[-1] == '=')
    replace(In, Word.Text, '"' + Longer + '"', Change);
  else
    replaceByWords(In, Word, Longer, Change);
}

Error removeWords(const Statement &In, const std::set<size_t> &Indices, Fix &Change) {
  if (!Indices.empty() && wouldAppendNothing(In, Indices)) {
    Change.Edits.insert(removal(*In.File, In.span(In.Whole)));
    return Error::success();
  }
  // One line must stay, or a block may be left empty.
  if (Indices.size() < In.Words.size() && all_of(Indices, [&](size_t Index) {
        return appendingLine(In, In.Words[Index]).has_value();
      })) {
    for (size_t Index : Indices)
      if (std::optional<Span> Line = appendingLine(In, In.Words[Index]))
        Change.Edits.insert(removal(*In.File, *Line));
    return Error::success();
  }
  for (size_t First : Indices) {
    auto Joins = [&](size_t Index) {
      // An option's value may stand in quotes, with nothing else between them.
      return Indices.contains(Index) && Indices.contains(Index + 1) &&
             (gapAfter(In, Index) ||
              In.Words[Index + 1].Quote == In.Words[Index + 1].Text.data() - 1);
    };
    if (First && Joins(First - 1))
      continue;
    size_t Last = First;
    while (Joins(Last))
      ++Last;
    if (Error Stuck = removeRun(In, First, Last, Change))
      return Stuck;
  }
  return Error::success();
}

} // namespace cuda_migrate
