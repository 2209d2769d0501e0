#include "matchers/rules/build/CMakePolicies.h"
#include "matchers/rules/build/WordEdits.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr std::pair<StringRef, unsigned> RemovedCommands[] = {{"subdir_depends", 29},
                                                              {"use_mangled_mesa", 30},
                                                              {"load_command", 31},
                                                              {"output_required_files", 32},
                                                              {"export_library_dependencies", 33},
                                                              {"utility_source", 34},
                                                              {"variable_requires", 35},
                                                              {"build_name", 36}};

bool isCondition(const Statement &Call) {
  return is_contained({"if", "elseif", "while"}, Call.Keyword);
}

/// The `A` of `${A}`, if that is all of the text.
StringRef soleReference(StringRef Text) {
  return Text.consume_front("${") && Text.consume_back("}") && all_of(Text, isNameChar) ? Text : "";
}

/// What the project's `set` and `option` calls give a variable, where that is one word.
std::vector<std::string> valuesOf(const CMakeProject &Project, StringRef Name) {
  std::vector<std::string> Values;
  for (const Statement *Call : Project.Variables.lookup(Name))
    if (Call->Keyword == "option")
      Values.emplace_back("ON");
    else if (Call->Words.size() == 1)
      Values.push_back(Call->Words[0].Text.str());
  return Values;
}

/// Before: if("MODE" STREQUAL "fast")    After: if(MODE STREQUAL "fast")
void reviewQuotedOperands(PolicyReview &Review, const Statement &Call) {
  auto IsVariable = [&](StringRef Name) {
    return !Name.empty() && all_of(Name, isNameChar) &&
           (Review.Project.Variables.contains(Name) || Name.starts_with("CMAKE_") ||
            Name == "UNIX");
  };
  for (auto [Index, Argument] : enumerate(Call.Arguments)) {
    // These take their operand as it is.
    if (!Argument.starts_with('"') ||
        (Index && is_contained({"MATCHES", "DEFINED", "EXISTS", "TARGET", "COMMAND", "POLICY",
                                "IS_DIRECTORY", "IS_ABSOLUTE", "IS_SYMLINK"},
                               Call.Arguments[Index - 1])))
      continue;
    StringRef Text = Argument.drop_front().drop_back();
    if (IsVariable(Text))
      replace(Call, Argument, Text, Review.Change);
    for (const std::string &Value : valuesOf(Review.Project, soleReference(Text)))
      // Both sides of `"${A}" STREQUAL "B"` were looked up, and the edit would part them.
      if (IsVariable(Value))
        Review.assume(54, Call, Argument + " is not meant to name the variable " + Value);
  }
}

/// `if(ON)` and `if(${OPTION})` once asked for a variable called ON, and so were false.
void reviewConstants(PolicyReview &Review, const Statement &Call) {
  auto IsTrue = [](StringRef Text) {
    return is_contained({"ON", "TRUE", "YES", "Y"}, Text.upper());
  };
  auto Joins = [&](size_t Index) {
    return Index >= Call.Arguments.size() ||
           is_contained({"AND", "OR", "NOT", "(", ")"}, Call.Arguments[Index]);
  };
  for (size_t Index = 0; Index < Call.Arguments.size(); ++Index)
    if (std::string Text = argumentOf(Call, Index);
        (Index == 0 || Joins(Index - 1)) && Joins(Index + 1) &&
        (IsTrue(Text) || any_of(valuesOf(Review.Project, soleReference(Text)), IsTrue)))
      Review.assume(12, Call,
                    "the test of " + Text + ", which was never true, is meant to be true");
}

/// `TEST` was a variable like any other, and is now an operator.
void reviewTestOperator(PolicyReview &Review, const Statement &Call) {
  for (size_t Index = 0; Index + 1 < Call.Arguments.size(); ++Index)
    if (argumentOf(Call, Index) == "TEST" && Call.Arguments[Index + 1] != ")" &&
        (Call.Arguments[Index] == "TEST" || Review.Project.Variables.contains("TEST")) &&
        Review.turnsOn(64, Version(3, 4)))
      Review.assume(64, Call, "TEST is meant as the operator");
}

/// Whether only `configure_file` reads the file, and replaces its `@NAME@` before CMake runs it.
bool isTemplate(const CMakeProject &Project, const SourceFile &File) {
  StringRef Stem = sys::path::stem(File.path());
  Stem.consume_front("Find");
  auto Names = [&](ArrayRef<StringRef> Commands) {
    return any_of(Project.Calls, [&](const Statement *Call) {
      return is_contained(Commands, Call->Keyword) &&
             StringRef(argumentOf(*Call, 0)).contains(Stem);
    });
  };
  return Stem != "CMakeLists" && Names({"configure_file"}) && !Names({"include", "find_package"});
}

void reviewAtSigns(PolicyReview &Review, const Statement &Call) {
  if ((Call.Keyword == "string" && argumentOf(Call, 0) == "CONFIGURE") ||
      isTemplate(Review.Project, *Call.File))
    return;
  for (StringRef Argument : Call.Arguments)
    for (StringRef Name : referencesIn(Argument))
      if (Argument.contains(("@" + Name + "@").str()) &&
          (Review.Project.Variables.contains(Name) || Name.starts_with("CMAKE_") ||
           Name.starts_with("PROJECT_")))
        Review.assume(53, Call, "@" + Name + "@ is not meant as ${" + Name + "}");
}

/// `project` now empties the variables of a version that it is not given.
void reviewProject(PolicyReview &Review, const Statement &Call) {
  if (hasArgument(Call, {"VERSION"}))
    return;
  StringRef Dir = sys::path::parent_path(Call.File->path());
  for (const std::string &Owner : {std::string("PROJECT"), argumentOf(Call, 0)})
    for (StringRef Part : {"", "_MAJOR", "_MINOR", "_PATCH", "_TWEAK"}) {
      std::string Name = Owner + "_VERSION" + Part.str();
      if (any_of(Review.Project.Variables.lookup(Name), [&](const Statement *Setting) {
            return Setting->File == Call.File
                       ? Setting < &Call
                       : isWithin(Dir, sys::path::parent_path(Setting->File->path()));
          }))
        return Review.assume(48, Call, "project() is allowed to clear " + Name);
    }
}

/// The linker ran in the binary folder, and was given the path as it is.
void reviewLinkDirectories(PolicyReview &Review, const Statement &Call) {
  bool HasSubfolders = any_of(Review.Project.Calls, [&](const Statement *Other) {
    return Other->File == Call.File &&
           is_contained({"add_subdirectory", "subdirs"}, Other->Keyword);
  });
  for (StringRef Argument : Call.Arguments) {
    StringRef Path = Argument.trim('"');
    if (Path.empty() || StringRef("/$~").contains(Path[0]) || Path.contains(':'))
      continue;
    if (HasSubfolders || !Call.File->path().ends_with("/CMakeLists.txt"))
      Review.assume(15, Call, Path + " is meant to be relative to the source folder");
    else
      Review.Change.Edits.insert({Call.span(Path).start(), "${CMAKE_CURRENT_BINARY_DIR}/"});
  }
}

void reviewSubfolder(PolicyReview &Review, const Statement &Call) {
  std::string Dir = argumentOf(Call, 0);
  if (Dir.find('$') != std::string::npos || !Call.File->path().ends_with("/CMakeLists.txt"))
    return;
  if (Review.turnsOn(14, Version(2, 8)) &&
      !Review.Project.P.has(
          pathFrom(sys::path::parent_path(Call.File->path()), Dir + "/CMakeLists.txt")))
    Review.assume(14, Call, Dir + " has a CMakeLists.txt");
  if (Review.turnsOn(13, Version(2, 8)) && any_of(Review.Governed, [&](const Statement *Other) {
        return Other->File == Call.File && Other < &Call && Other->Keyword == Call.Keyword &&
               Other->Arguments == Call.Arguments && Other->Guards == Call.Guards;
      }))
    Review.assume(13, Call, Dir + " is added only once");
}

void reviewExport(PolicyReview &Review, const Statement &Call) {
  auto File = find(Call.Arguments, "FILE");
  if (Call.Arguments.end() - File < 2)
    return;
  std::string Name = sys::path::filename(unquoted(File[1])).str();
  for (const Statement *User : Review.Governed) {
    if (none_of(User->Arguments,
                [&](StringRef Next) { return sys::path::filename(unquoted(Next)) == Name; }))
      continue;
    if (User->Keyword == "include" && Review.turnsOn(24, Version(3, 0)))
      Review.assume(24, *User, "the file that export() writes is not included");
    if (User->Keyword == "install" && hasArgument(*User, {"FILES"}) &&
        Review.turnsOn(62, Version(3, 3)))
      Review.assume(62, *User, "the file that export() writes is not installed");
  }
}

/// A script's policies once stayed set in the list that had read it.
void reviewInclusion(PolicyReview &Review, const Statement &Call) {
  std::string Name = argumentOf(Call, 0);
  std::string Stem = Call.Keyword == "include" ? sys::path::stem(Name).str() : "Find" + Name;
  for (const Statement *Other : Review.Project.Calls)
    if (sys::path::stem(Other->File->path()) == Stem && !Other->File->text().contains("PUSH") &&
        (Other->Keyword == "cmake_policy" || Other->Keyword == "cmake_minimum_required"))
      return Review.assume(11, Call, "the policies that " + Stem + " sets need not apply here");
}

/// `list` once skipped empty elements, which literal text and the splitting of a string give.
void reviewList(PolicyReview &Review, const Statement &Call) {
  if (is_contained({"APPEND", "PREPEND"}, argumentOf(Call, 0)))
    return;
  for (const Statement *Setting : Review.Project.Variables.lookup(argumentOf(Call, 1)))
    if (Setting->Keyword == "string" || Setting->Line.contains(";;") ||
        (Setting->Arguments.size() > 2 && is_contained(Setting->Arguments, "\"\"")))
      return Review.assume(7, Call, argumentOf(Call, 1) + " has no empty element");
}

/// An open `${` and an escape such as `\d` were once left as they are.
bool isMalformed(StringRef Argument) {
  int Open = 0;
  while (!Argument.empty()) {
    if (Argument.consume_front("\\")) {
      if (!Argument.empty() && isAlnum(Argument[0]) && !StringRef("trn").contains(Argument[0]))
        return true;
    } else if (Argument.starts_with("${")) {
      ++Open;
    } else if (Open && Argument[0] == '}') {
      --Open;
    }
    Argument = Argument.substr(1);
  }
  return Open != 0;
}

void reviewBreaks(PolicyReview &Review) {
  std::map<const SourceFile *, int> Loops;
  for (const Statement *Call : Review.Governed) {
    int &Depth = Loops[Call->File];
    Depth += int(is_contained({"foreach", "while"}, Call->Keyword)) -
             int(is_contained({"endforeach", "endwhile"}, Call->Keyword));
    if (Call->Keyword == "break" && (Depth <= 0 || !Call->Arguments.empty()))
      Review.assume(55, *Call, "break() is called only in a loop, and with no argument");
  }
}

void reviewCommand(PolicyReview &Review, const Statement &Call) {
  StringRef Command = Call.Keyword;
  for (auto [Name, Policy] : RemovedCommands)
    if (Command == Name && Review.turnsOn(Policy, Version(3, 0)))
      Review.assume(Policy, Call, Name + " is never called");
  if (Command == "add_custom_command" && argumentOf(Call, 0) == "SOURCE" &&
      Review.turnsOn(50, Version(3, 0)))
    Review.assume(50, Call, "add_custom_command(SOURCE) is never called");
  if (Command == "add_definitions" && Call.Line.contains('\\') && Review.turnsOn(5, Version(2, 6)))
    Review.assume(5, Call, "it does no harm if CMake escapes this definition again");
  if (Command == "file" && argumentOf(Call, 0) == "GLOB_RECURSE" && Call.Arguments.size() > 2 &&
      !hasArgument(Call, {"FOLLOW_SYMLINKS"}) && Review.turnsOn(9, Version(2, 6, 2)))
    insertAfter(Call, Call.Arguments[1], " FOLLOW_SYMLINKS", Review.Change);
  if (Command == "project" && Review.turnsOn(48, Version(3, 0)))
    reviewProject(Review, Call);
  if (Command == "link_directories" && Review.turnsOn(15, Version(2, 8, 1)))
    reviewLinkDirectories(Review, Call);
  if (Command == "add_subdirectory")
    reviewSubfolder(Review, Call);
  if ((Command == "include" || Command == "find_package") && Review.turnsOn(11, Version(2, 6, 3)))
    reviewInclusion(Review, Call);
  if (Command == "export")
    reviewExport(Review, Call);
  if (!Call.Line.contains("\\${"))
    return;
  if (is_contained({"include_directories", "link_directories", "link_libraries"}, Command) &&
      Review.turnsOn(19, Version(2, 8, 11)))
    Review.assume(19, Call, "the escaped variable need not be expanded later");
  if ((Command.ends_with("add_executable") || Command.ends_with("add_library")) &&
      Review.turnsOn(49, Version(3, 0)))
    Review.assume(49, Call, "the escaped variable need not be expanded later");
}

void reviewVariable(PolicyReview &Review, const Statement &Call) {
  if (is_contained({"CMAKE_SHARED_LIBRARY_C_FLAGS", "CMAKE_SHARED_LIBRARY_CXX_FLAGS"}, Call.Name) &&
      Review.turnsOn(18, Version(2, 8, 9)))
    Review.assume(18, Call, "the flags in " + Call.Name + " are not needed");
  if (Call.Name == "CMAKE_BACKWARDS_COMPATIBILITY" && Review.turnsOn(1, Version(2, 6)))
    Review.assume(1, Call, Call.Name + " can safely be ignored");
  auto IsLibrary = [](const WrittenWord &Word) { return Word.Text.starts_with("-l"); };
  auto IsLaterTest = [&](const Statement *Other) {
    return (Other->File != Call.File || Other > &Call) &&
           (Other->Keyword.starts_with("try_") || Other->Keyword.starts_with("check_"));
  };
  if (Call.Name == "CMAKE_EXE_LINKER_FLAGS" && any_of(Call.Words, IsLibrary) &&
      any_of(Review.Governed, IsLaterTest) && Review.turnsOn(56, Version(3, 2)))
    Review.assume(56, Call, "CMake's test programs can link these libraries too");
}

} // namespace

void reviewLanguage(PolicyReview &Review) {
  bool Constants = Review.turnsOn(12, Version(2, 8)), AtSigns = Review.turnsOn(53, Version(3, 1)),
       Quotes = Review.turnsOn(54, Version(3, 1));
  bool Lists = Review.turnsOn(7, Version(2, 6)), Syntax = Review.turnsOn(10, Version(2, 6, 3));
  if (Review.turnsOn(55, Version(3, 2)))
    reviewBreaks(Review);
  for (const Statement *Call : Review.Governed) {
    if (Lists && Call->Keyword == "list")
      reviewList(Review, *Call);
    if (Syntax && any_of(Call->Arguments, isMalformed))
      Review.assume(10, *Call, "this bad reference or escape is never reached");
    if (isCondition(*Call) && Constants)
      reviewConstants(Review, *Call);
    if (isCondition(*Call) && Quotes)
      reviewQuotedOperands(Review, *Call);
    if (isCondition(*Call))
      reviewTestOperator(Review, *Call);
    if (AtSigns && Call->Line.contains('@'))
      reviewAtSigns(Review, *Call);
    if (Call->What == Statement::Assignment)
      reviewVariable(Review, *Call);
    else
      reviewCommand(Review, *Call);
  }
}

} // namespace cuda_migrate
