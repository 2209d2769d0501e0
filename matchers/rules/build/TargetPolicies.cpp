#include "matchers/project/BuildEdits.h"
#include "matchers/project/Commands.h"
#include "matchers/rules/build/CMakePolicies.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr StringRef LinkKeywords[] = {"PUBLIC", "PRIVATE", "INTERFACE", "LINK_PUBLIC",
                                      "LINK_PRIVATE"};

bool isComputed(StringRef Name) { return Name.contains('$'); }

StringRef folderOf(const Statement &Call) { return sys::path::parent_path(Call.File->path()); }

/// Whether the first call runs whenever the second does, as far as their conditions read.
bool runsWith(const Statement &Maker, const Statement &User) {
  return all_of(Maker.Guards, [&](const BuildGuard &Needed) {
    return any_of(User.Guards, [&](const BuildGuard &Given) {
      return Given.Test == Needed.Test && Given.Holds == Needed.Holds;
    });
  });
}

class TargetReview {
public:
  explicit TargetReview(PolicyReview &Begun) : Review(Begun), Project(Review.Project) {}

  void run() {
    for (const Statement *Call : Review.Governed) {
      if (Call->Arguments.empty())
        continue;
      std::string First = argumentOf(*Call, 0);
      if (is_contained(Project.Targets.lookup(First), Call))
        reviewName(*Call, First);
      else if (Call->Keyword == "target_link_libraries")
        reviewLink(*Call, First);
      else
        reviewUse(*Call, First);
    }
    if (Review.turnsOn(65, Version(3, 4)))
      keepExports();
  }

private:
  /// A name with a variable stands for the same target only within one file.
  bool names(const Statement &Other, const Statement &Call) const {
    std::string Name = argumentOf(Call, 0);
    return argumentOf(Other, 0) == Name && (!isComputed(Name) || Other.File == Call.File);
  }

  Statements makersOf(const Statement &Call) const {
    Statements Makers = Project.Targets.lookup(argumentOf(Call, 0));
    std::erase_if(Makers, [&](const Statement *Maker) { return !names(*Maker, Call); });
    return Makers;
  }

  bool mayBeMissing(StringRef Name, const Statement &User) const {
    if (isComputed(Name) || Name.contains("::") || Project.ComputedTargets.contains(Name) ||
        any_of(User.Guards,
               [&](const BuildGuard &Next) { return Next.Test.contains("TARGET " + Name.str()); }))
      return false;
    Statements Makers = Project.Targets.lookup(Name);
    return Makers.empty() || (Makers.size() == 1 && !runsWith(*Makers[0], User));
  }

  /// `add_dependencies(app ${CUDA_LIBRARIES})` was ignored, and so was a list of files.
  bool holdsNoTargets(StringRef Variable, const Statement &User) const {
    Statements Settings = Project.Variables.lookup(Variable);
    if (Settings.empty())
      return Variable.ends_with("_LIBRARIES") || Variable.ends_with("_LIBRARY") ||
             Variable.ends_with("_LIBS");
    return any_of(Settings, [&](const Statement *Setting) {
      return any_of(Setting->Words, [&](const WrittenWord &Word) {
        return !Project.Targets.contains(Word.Text) && mayBeMissing(Word.Text, User);
      });
    });
  }

  void reviewName(const Statement &Call, StringRef Name) {
    if (hasArgument(Call, {"IMPORTED", "ALIAS"}))
      return;
    bool IsReserved =
        is_contained(
            {"all", "clean", "help", "install", "preinstall", "edit_cache", "rebuild_cache"},
            Name) ||
        (Name == "test" && (Project.calls({"enable_testing"}) || Project.mentions("CTest"))) ||
        ((Name == "package" || Name == "package_source") && Project.mentions("CPack"));
    bool IsOdd = !isComputed(Name) && !all_of(Name, [](char Next) {
      return isNameChar(Next) || StringRef(".+-").contains(Next);
    });
    if ((IsReserved || IsOdd) && Review.turnsOn(37, Version(3, 0)))
      Review.assume(37, Call, "a target may be called '" + Name + "'");
    if (Statements Makers = Project.Targets.lookup(Name); !isComputed(Name) && Makers[0] != &Call &&
                                                          Makers[0]->Guards.empty() &&
                                                          Review.turnsOn(2, Version(2, 6)))
      Review.assume(2, Call, "only one target is called '" + Name + "'");
  }

  void reviewUse(const Statement &Call, StringRef First) {
    if (Call.Keyword == "add_dependencies" && Review.turnsOn(46, Version(3, 0)))
      for (const WrittenWord &Word : drop_begin(Call.Words))
        if (mayBeMissing(Word.Text, Call) || holdsNoTargets(variableIn(Word), Call))
          Review.assume(46, Call, "there is a target " + Word.Text);
    std::string Name = argumentOf(Call, 1);
    auto IsLater = [&](const Statement *Maker) {
      return Maker->File == Call.File && Maker > &Call;
    };
    auto IsElsewhere = [&](const Statement *Maker) {
      return Maker->File->path().ends_with(".txt") && Call.File->path().ends_with(".txt") &&
             folderOf(*Maker) != folderOf(Call);
    };
    Statements Makers = isComputed(Name) ? Statements() : Project.Targets.lookup(Name);
    bool IsEarly = !Makers.empty() && all_of(Makers, IsLater);
    if (Call.Keyword == "get_target_property" && (IsEarly || mayBeMissing(Name, Call)) &&
        Review.turnsOn(45, Version(3, 0)))
      Review.assume(45, Call, "there is a target " + Name + " at this point");
    if (Call.Keyword == "add_custom_command" && First == "TARGET" &&
        (IsEarly || mayBeMissing(Name, Call) || (!Makers.empty() && all_of(Makers, IsElsewhere))) &&
        Review.turnsOn(40, Version(3, 0)))
      Review.assume(40, Call, "this folder has a target " + Name + " at this point");
  }

  void reviewLink(const Statement &Call, StringRef Name) {
    Statements Makers = makersOf(Call);
    if (Call.Arguments.size() == 1 && mayBeMissing(Name, Call) &&
        Review.turnsOn(16, Version(2, 8, 3)))
      Review.assume(16, Call, "there is a target " + Name);
    if (any_of(Makers,
               [](const Statement *Maker) { return Maker->Keyword == "add_custom_target"; }) &&
        Review.turnsOn(39, Version(3, 0)))
      Review.assume(39, Call, "the custom target " + Name + " links no libraries");
    if (Review.turnsOn(3, Version(2, 6)) && Call.Arguments.size() > 2 &&
        any_of(Call.Words, [](const WrittenWord &Word) { return Word.Text.starts_with("/"); }))
      Review.assume(3, Call,
                    "no library is found only because another one is named by its full path");

    std::set<size_t> Dropped;
    for (size_t Index = 1; Index < Call.Words.size(); ++Index)
      if (Call.Words[Index].Text == Name && Review.turnsOn(38, Version(3, 0))) {
        Dropped.insert(Index);
        if (is_contained({"debug", "optimized", "general"}, Call.Words[Index - 1].Text))
          Dropped.insert(Index - 1);
      }
    if (hasArgument(Call, LinkKeywords) && isLinkedPlainly(Call) &&
        Review.turnsOn(23, Version(2, 8, 12)))
      dropKeywords(Call, Makers, Dropped);
    if (errorToBool(removeWords(Call, Dropped, Review.Change)))
      Review.assume(38, Call, Name + " does not link itself");
  }

  /// FindCUDA's commands link their target without a keyword, unless a variable gives one.
  bool isLinkedPlainly(const Statement &Call) const {
    bool FindCudaIsPlain = !Project.Variables.contains("CUDA_LINK_LIBRARIES_KEYWORD");
    return any_of(Project.Calls, [&](const Statement *Other) {
      bool IsPlain = Other->Keyword == "target_link_libraries"
                         ? Other->Arguments.size() > 1 && !hasArgument(*Other, LinkKeywords)
                         : Other->Keyword.starts_with("cuda_add_") && FindCudaIsPlain;
      return IsPlain && names(*Other, Call);
    });
  }

  /// Before: target_link_libraries(app PRIVATE m)    After: target_link_libraries(app m)
  void dropKeywords(const Statement &Call, const Statements &Makers, std::set<size_t> &Dropped) {
    // Without a keyword a library is public, and nothing links against a program.
    bool IsProgram = !Makers.empty() && all_of(Makers, [](const Statement *Maker) {
      return Maker->Keyword.ends_with("add_executable");
    });
    if (hasArgument(Call, {"INTERFACE"}) ||
        Project.Variables.contains("CUDA_LINK_LIBRARIES_KEYWORD") ||
        (!IsProgram && hasArgument(Call, {"PRIVATE", "LINK_PRIVATE"})))
      return Review.assume(23, Call, argumentOf(Call, 0) + " is not also linked without a keyword");
    for (auto [Index, Word] : enumerate(Call.Words))
      if (is_contained(LinkKeywords, Word.Text))
        Dropped.insert(Index);
  }

  /// Programs were linked with -rdynamic, which a plugin or a backtrace may rely on.
  void keepExports() {
    auto Spells = [&](StringRef Name) { return !Project.P.spellingsOf(Name).empty(); };
    bool HasProgram = any_of(Review.Governed, [](const Statement *Call) {
      return Call->Keyword.ends_with("add_executable");
    });
    bool HasPlugin = any_of(Project.Calls, [](const Statement *Call) {
      return Call->Keyword.ends_with("add_library") && hasArgument(*Call, {"MODULE"});
    });
    if (HasProgram && !Project.mentions("CMAKE_ENABLE_EXPORTS") &&
        (HasPlugin || any_of(std::array{"dlopen", "dlsym", "dladdr", "backtrace_symbols",
                                        "backtrace_symbols_fd", "gtk_builder_connect_signals"},
                             Spells)))
      Review.Change.Edits.insert(lineBeside(Project.P,
                                            Review.VersionCall.span(Review.VersionCall.Line),
                                            "set(CMAKE_ENABLE_EXPORTS ON)", /*After=*/true));
  }

  PolicyReview &Review;
  const CMakeProject &Project;
};

} // namespace

void reviewTargets(PolicyReview &Review) { TargetReview(Review).run(); }

} // namespace cuda_migrate
