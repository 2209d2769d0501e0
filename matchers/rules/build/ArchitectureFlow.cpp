#include "matchers/project/Commands.h"
#include "matchers/project/Guards.h"
#include "matchers/project/Switches.h"
#include "matchers/rules/build/ArchitectureVariables.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <deque>

using namespace llvm;

namespace cuda_migrate {
namespace {

bool namesHeader(StringRef Path) {
  Path.consume_back(".in");
  return is_contained({".h", ".hh", ".hpp", ".cuh"}, sys::path::extension(Path));
}

/// The macro that a word defines. Empty if it defines none.
StringRef macroDefinedBy(const Statement &In, size_t Index) {
  StringRef Word = In.Words[Index].Text;
  // `$<$<CONFIG:Debug>:-DSM=20>`
  if (Word.starts_with("$<"))
    Word = Word.drop_front(Word.take_front(Word.find('=')).rfind(':') + 1);
  bool IsBare = (Index && In.Words[Index - 1].Text == "-D") ||
                In.Keyword.ends_with("compile_definitions") || hasWord(In, {"COMPILE_DEFINITIONS"});
  // To `cmake`, -D gives a variable.
  if ((In.Language != BuildFileKind::CMake && mentions(In, "cmake")) ||
      !(Word.consume_front("-D") || IsBare))
    return "";
  return Word.take_while(isNameChar);
}

/// Follows a variable through the written statements, whether or not a setting reaches them.
class ValueFollower {
public:
  ValueFollower(Retargeting &Shared, const Architecture &Replaced)
      : Job(Shared), P(Job.Text.program()), Old(Replaced) {}

  std::string run(const Statement &Start) {
    Reached.insert(&Start);
    for (size_t Done = 0; Done < Reached.size();) {
      const Statement &Holder = *Reached[Done++];
      if (std::string Macro = configuredMacro(Holder); !Macro.empty())
        return "the edit would also change the macro " + Macro;
      if (editsHeader(Holder))
        return "the edit would also change a generated header";
      for (const Statement *User : Job.Text.usesOf(Holder))
        if (std::string Effect = visit(*User, Holder.Name); !Effect.empty())
          return formatv("the edit would also change {0} at {1}", Effect,
                         P.displayPlace(User->span(User->Words[0].Text)));
    }
    return "";
  }

private:
  std::string visit(const Statement &User, StringRef Name) {
    std::set<size_t> InOptions;
    for (ArrayRef<StringRef> Names : {ArrayRef(NvccArchOptions), {CodeOptions}, {GencodeOptions}})
      for (const WrittenOption &Option : optionsIn(User, Names))
        InOptions.insert(Option.Last);
    for (auto [Index, Word] : enumerate(User.Words)) {
      if (InOptions.contains(Index) || !is_contained(referencesIn(Word.Text), Name))
        continue;
      if (StringRef Macro = macroDefinedBy(User, Index); !Macro.empty()) {
        if (!P.spellingsOf(Macro).empty() || !P.spellingsOf((Macro + Old.Digits).str()).empty())
          return "the macro " + Macro.str();
        continue;
      }
      if (User.Keyword.ends_with("link_libraries") && !Word.Text.contains("sm_") &&
          (Index || User.Keyword == "link_libraries"))
        return "a library";
      if (turnsOrdering(User, Index))
        return "the outcome of the test";
      handOn(User);
    }
    return "";
  }

  void handOn(const Statement &User) {
    if (User.What == Statement::Assignment) {
      Reached.insert(&User);
    } else if (User.Keyword == "math" && User.Words.size() > 2 && Computed.insert(&User).second) {
      Results.push_back({.What = Statement::Assignment,
                         .File = User.File,
                         .Language = User.Language,
                         .Name = User.Words[1].Text.str()});
      Reached.insert(&Results.back());
    }
  }

  /// `[ $SM -ge 60 ]`, where the old value and the new one lie on different sides.
  bool turnsOrdering(const Statement &User, size_t Index) const {
    unsigned Bound = 0;
    if (Index + 2 >= User.Words.size() || !User.Words[Index + 1].Text.starts_with("-") ||
        !isOrdering(User.Words[Index + 1].Text) ||
        !to_integer(User.Words[Index + 2].Text.rtrim(';'), Bound, 10))
      return false;
    // `> 60` is `>= 61`.
    Bound += unsigned(is_contained({"-gt", "-le"}, User.Words[Index + 1].Text));
    return Old.Number < Bound && Bound <= architectureNumber(Job.successorOf(Old));
  }

  /// `sed s/@SM@/$(SM)/ config.h.in`, also where only the rule names the header.
  bool editsHeader(const Statement &Holder) const {
    const Statement *Rule = nullptr;
    for (const Statement &Next : Job.Text.beside(Holder)) {
      if (Next.What == Statement::Prerequisites)
        Rule = &Next;
      auto Refers = [&](StringRef Text) {
        return Text.contains('$') &&
               is_contained(referencesIn(Text.substr(Text.find('$'))), Holder.Name);
      };
      if (!Next.Arguments.empty() &&
          is_contained({"sed", "m4", "awk"}, Next.Arguments[0].ltrim('@')) &&
          any_of(Next.Arguments, Refers) &&
          ((Rule && namesHeader(Rule->Targets.trim())) || any_of(Next.Arguments, namesHeader)))
        return true;
    }
    return false;
  }

  /// `#define SM @SM@` in a template of `configure_file`. A string only tells what was built.
  std::string configuredMacro(const Statement &Holder) const {
    if (Holder.Language != BuildFileKind::CMake)
      return "";
    for (const auto &[Path, File] : concat<const FileMap::value_type>(P.Files, P.OtherFiles))
      for (StringRef Line :
           split(Path.ends_with("in") || Path.ends_with(".cmake") ? File->text() : StringRef(),
                 '\n')) {
        if (!Line.consume_front("#define ") && !Line.consume_front("#cmakedefine "))
          continue;
        auto [Macro, Value] = getToken(Line);
        if (!Value.contains('"') && is_contained(referencesIn(Value), Holder.Name) &&
            any_of(P.spellingsOf(Macro), [&](const Span &Use) { return Use.File != Path; }))
          return Macro.str() + " in " + P.displayPath(Path);
      }
    return "";
  }

  Retargeting &Job;
  const Program &P;
  const Architecture &Old;
  SetVector<const Statement *> Reached;
  /// The calls of `math`, and an assignment that stands for the result of each.
  std::set<const Statement *> Computed;
  std::deque<Statement> Results;
};

} // namespace

std::string otherUseOf(Retargeting &Job, const Statement &Assignment, const Architecture &Old) {
  return ValueFollower(Job, Old).run(Assignment);
}

Statements usesBehindHandovers(Retargeting &Job, const Statement &Assignment) {
  SetVector<const Statement *> Found;
  Found.insert_range(Job.Text.usesOf(Assignment));
  for (size_t Done = 0; Done < Found.size();)
    if (const Statement &Next = *Found[Done++]; Next.IsPassed && Next.Name == Assignment.Name)
      Found.insert_range(Job.Text.usesOf(Next));
  return {Found.begin(), Found.end()};
}

} // namespace cuda_migrate
