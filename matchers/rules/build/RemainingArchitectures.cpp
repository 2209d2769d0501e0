#include "matchers/model/Failure.h"
#include "matchers/project/CommandParts.h"
#include "matchers/project/Commands.h"
#include "matchers/rules/build/ArchitectureVariables.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// A Python program may name GPUs for many reasons, as in a table of their properties.
bool isOnlyData(const Statement &In, const WrittenWord &Word) {
  if (In.Language != BuildFileKind::Python ||
      buildFileKind(In.File->path()) != BuildFileKind::None || Word.Text.contains('='))
    return false;
  StringRef Before =
      between(In.Value.empty() ? Word.Text.begin() : In.Value.begin(), Word.Text.begin());
  return Word.Outer == Word.Text || *Word.Outer.end() == ':' ||
         none_of(std::array{"arch", "code", "nvcc"},
                 [&](StringRef Part) { return Before.contains_insensitive(Part); });
}

/// `-o compute_20` and `mkdir sm_35`.
bool namesFile(const Statement &In, const WrittenWord &Word) {
  return isShellCommand(In) && &Word != In.Words.data() &&
         ((&Word - 1)->Text == "-o" ||
          is_contained({"mkdir", "rmdir", "rm", "cp", "mv", "ln", "cd", "touch", "$(RM)"},
                       In.Words[0].Text.ltrim("@-")));
}

/// Whatever else names an old architecture is fixed if it is a setting, and else reported.
void reportWords(Retargeting &Job, const Statement &In) {
  for (const WrittenWord &Word : In.Words) {
    std::vector<Architecture> Named = architecturesIn(Word.Text);
    erase_if(Named, [&](const Architecture &Next) { return !Job.isGone(Next); });
    bool IsPattern = Word.Function.starts_with("filter") || Word.Function == "findstring" ||
                     (Word.Function == "patsubst" && Word.Argument == 0);
    if (Named.empty() || IsPattern || Job.Handled.contains(Named[0].Text.data()) ||
        !Job.Handled.insert(Word.Text.data()).second || isOnlyData(In, Word) ||
        namesFile(In, Word) || (Word.Text.starts_with("-D") && Job.Text.reachesNvcc(In)))
      continue;
    // `-DCUDA_NVCC_FLAGS=-arch=sm_20` is also read as an assignment.
    if (auto Inner = Job.Handled.upper_bound(Word.Text.begin());
        Inner != Job.Handled.end() && *Inner < Word.Text.end())
      continue;
    std::string Successor = Named[0].Prefix.str() + Job.successorOf(Named[0]);
    // `--with-arch=sm_20`
    if (auto [Setting, Value] = Word.Text.split('=');
        Word.isPlain() && Value == Named[0].Text && namesArchitecture(Setting))
      Job.report(In, Named[0], replacement(In, Value, Successor));
    else
      Job.report(
          In, Named[0],
          failure("cannot tell how it is used; if it is passed to nvcc, write {0}", Successor));
  }
}

/// Whether the file puts a value behind `sm_`, in a language whose variables are not followed.
bool formatsArchitecture(StringRef Text) {
  for (StringRef Prefix : {"sm_", "compute_", "ARCHITECTURES=", "ARCH_LIST: ", "ARCH_LIST="})
    for (StringRef Start : {"{", "%", "$", "@", "\" +", "' +"})
      if (Text.contains((Prefix + Start).str()))
        return true;
  return Text.contains("TORCH_CUDA_ARCH_LIST");
}

/// `archs = [60, 70]` in Python, and the same in the matrix of a workflow.
void reportNumbers(Retargeting &Job, const Statement &In) {
  if (!is_contained({BuildFileKind::Python, BuildFileKind::Settings}, In.Language))
    return;
  StringRef Name = In.Name, Value = In.Value.split('#').first;
  if (In.Language == BuildFileKind::Python && Name == "for")
    std::tie(Name, Value) = Value.drop_front(Name.size()).split(" in ");
  else if (In.Language == BuildFileKind::Python)
    Value =
        Value.drop_while(isNameChar).ltrim(" +").starts_with("=") ? Value.split('=').second : "";
  std::string Lower = Name.trim().lower();
  bool IsNamed = any_of(split(Lower, '_'), [](StringRef Part) {
    return Part.starts_with("arch") || Part.ends_with("-arch") || Part.starts_with("capabilit") ||
           is_contained({"sm", "sms", "cc", "ccs", "cap", "caps"}, Part);
  });
  StringRef Text = In.File->text();
  if (!(IsNamed || Text.contains("sm_{" + Name.trim().str() + "}")) || !formatsArchitecture(Text))
    return;
  SmallVector<StringRef> Items;
  SplitString(Value, Items, " \t\r\n,;:[]()\"'");
  for (StringRef Item : Items)
    if (std::optional<Architecture> Named = asArchitecture(Item);
        Named && Job.isGone(*Named) && Job.Handled.insert(Item.data()).second)
      return Job.report(In, *Named,
                        failure("variables are not tracked in this kind of file; if it is passed "
                                "to nvcc, write {0}, and drop the other old architectures",
                                Job.successorOf(*Named)));
}

bool spells(const WrittenWord &Word, unsigned Number) {
  std::vector<Architecture> Named = architecturesIn(Word.Text);
  if (std::optional<Architecture> Alone = asArchitecture(Word.Text))
    Named.push_back(*Alone);
  return is_contained(map_range(Named, std::mem_fn(&Architecture::Number)), Number);
}

bool isExplained(Retargeting &Job, const Statement &Command, unsigned Number) {
  Statements Sources = Job.Text.withSources(Command);
  // The commands of a `define` are no assignments.
  for (const std::string &Path : Job.Text.relativesOf(Command))
    for (const Statement &Next : statementsOf(Job.Text.program().OtherFiles.at(Path)).All)
      if (Next.What == Statement::Command && Next.Line.empty())
        append_range(Sources, Job.Text.withSources(Next));
  return any_of(Sources, [&](const Statement *In) {
    return any_of(In->Words, [&](const WrittenWord &Word) {
      bool IsPart =
          all_of(Word.Text, isDigit) && StringRef(utostr(Number)).drop_back() == Word.Text;
      return (spells(Word, Number) || IsPart) && !Job.Dismissed.contains(Word.Text.data()) &&
             (Job.Handled.contains(Word.Text.data()) || !Job.Text.applies(*In) ||
              Job.isAskedFor(*In));
    });
  });
}

/// `sm_$*` and the like: only the evaluated command shows the architecture.
void reportCommand(Retargeting &Job, const BuildCommand &Command) {
  auto Given = find_if(Command.Words, [&](const Word &Next) {
    return any_of(architecturesIn(Next.Text),
                  [&](const Architecture &Named) { return Job.isGone(Named); });
  });
  const Program &P = Job.Text.program();
  if (Given == Command.Words.end() || !P.OtherFiles.contains(Given->Where.File))
    return;
  // Such a file is searched by itself.
  if (StringRef Written = P.text(Given->Where);
      Written.starts_with("--options-file") || Written.starts_with("-optf"))
    return;
  std::optional<CommandParts> Parts = partsOf(Command);
  for (const Statement &In : statementsOf(P.OtherFiles.at(Given->Where.File)).All) {
    if (!Parts || In.What != Statement::Command || In.Words.empty() ||
        In.span(In.Words.back().Text).End < Given->Where.Begin)
      continue;
    for (const std::string &Code : Parts->Codes)
      if (Architecture Named{.Text = P.text(Given->Where), .Number = numberOfCode(Code)};
          Job.isGone(Named) && !isExplained(Job, In, Named.Number))
        return Job.report(In, Named,
                          failure("the value is computed, here for {0}; make it {1}",
                                  Parts->Target.empty() ? "this command" : Parts->Target,
                                  Job.successorOf(Named)));
    return;
  }
}

/// The `macro` or `function` call that opens the body around a statement.
const Statement *definitionAround(const BuildText &Text, const Statement &In) {
  const Statement *Open = nullptr;
  for (const Statement &Next : Text.beside(In)) {
    if (&Next == &In)
      break;
    if (is_contained({"macro", "function", "endmacro", "endfunction"}, Next.Keyword))
      Open = Next.Keyword.starts_with("end") || Next.Arguments.empty() ? nullptr : &Next;
  }
  return Open;
}

void reportArgument(Retargeting &Job, const Statement &Call, StringRef Argument) {
  std::vector<std::pair<const Statement *, StringRef>> Values = {{&Call, Argument.trim('"')}};
  for (const Statement *Holder : holdersOf(Job, Argument, Call))
    for (const WrittenWord &Word : Holder->Words)
      Values.emplace_back(Holder, Word.Text);
  for (auto [In, Text] : Values)
    if (std::optional<Architecture> Named = asArchitecture(Text);
        Named && Job.isGone(*Named) && Job.Handled.insert(Text.data()).second)
      return Job.report(
          *In, *Named,
          failure("'{0}' gives it to nvcc, and is defined in another file; write {1}, "
                  "and drop the other old architectures",
                  Call.Keyword, Job.successorOf(*Named)));
}

/// A CMake parameter is followed only from the calls in its own file.
void reportCallsElsewhere(Retargeting &Job, const Statement &In) {
  const Statement *Definition =
      In.Language == BuildFileKind::CMake && (mentions(In, "sm_${") || mentions(In, "compute_${"))
          ? definitionAround(Job.Text, In)
          : nullptr;
  if (!Definition)
    return;
  std::string Callee = Definition->Arguments[0].lower();
  for (auto [Index, Name] : enumerate(drop_begin(Definition->Arguments)))
    if (mentions(In, ("sm_${" + Name + "}").str()) ||
        mentions(In, ("compute_${" + Name + "}").str()))
      for (const Statement *Call : Job.Text.inFilesWith({""}))
        if (Call->Keyword == Callee && Call->File != In.File && Index < Call->Arguments.size())
          reportArgument(Job, *Call, Call->Arguments[Index]);
}

} // namespace

void reportRemaining(Retargeting &Job, ArrayRef<const Statement *> All) {
  for (const Statement *Next : All) {
    reportWords(Job, *Next);
    reportNumbers(Job, *Next);
    reportCallsElsewhere(Job, *Next);
  }
  for (const BuildCommand &Command : Job.Text.program().Builds.Commands)
    reportCommand(Job, Command);
}

} // namespace cuda_migrate
