#include "matchers/model/Failure.h"
#include "matchers/project/Guards.h"
#include "matchers/project/Switches.h"
#include "matchers/rules/build/Architectures.h"
#include "matchers/source/Edits.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// `-gencode arch=compute_20,code=\"sm_20,compute_20\"`
struct Gencode {
  const Statement *In;
  WrittenOption Option;
  Architecture Virtual;
  std::vector<Architecture> Codes;

  bool gives(bool Ptx) const {
    return any_of(Codes, [&](const Architecture &Code) { return Code.isVirtual() == Ptx; });
  }
  StringRef codeText() const { return between(Codes[0].Text.begin(), Codes.back().Text.end()); }
};

std::vector<Gencode> gencodesIn(const Statement &In) {
  std::vector<Gencode> Found;
  for (size_t Index = 0; Index < In.Words.size(); ++Index)
    if (std::optional<WrittenOption> Option = optionAt(In, Index, GencodeOptions)) {
      StringRef Value = Option->Value;
      std::vector<Architecture> Virtual =
          architecturesIn(Value.split("arch=").second.split(',').first);
      std::vector<Architecture> Codes =
          architecturesIn(Value.split("code=").second.split("arch=").first);
      if (Virtual.size() == 1 && !Codes.empty())
        Found.push_back({&In, *Option, Virtual[0], Codes});
    }
  return Found;
}

/// Options that always reach nvcc together, and so need the new architecture only once.
struct Group {
  std::string Variable;
  std::vector<BuildGuard> Guards;
  /// Set if the group is made of variables that hold nothing else and are always used together.
  Statements Users;
  std::vector<Gencode> Members;
};

/// The `arch=` and the `code=` of an option that is to be written.
struct Target {
  std::string Virtual, Codes;
};

Target ptxFor(StringRef Architecture) {
  std::string Name = "compute_" + utostr(architectureNumber(Architecture));
  return {Name, Name};
}

class GroupEditor {
public:
  GroupEditor(Retargeting &Shared, const Group &Edited) : Job(Shared), Whole(Edited) {}

  void run() {
    std::vector<const Gencode *> Old;
    for (const Gencode &Next : Whole.Members) {
      Job.Handled.insert(Next.In->Words[Next.Option.Last].Text.data());
      bool IsOld = Job.isGone(Next.Virtual) || any_of(Next.Codes, [&](const Architecture &Code) {
                     return Job.isRenamed(Code);
                   });
      if (IsOld && !First)
        First = &Next;
      if (IsOld && !keepsItsCodes(Next) && !keepsLaterCodes(Next))
        Old.push_back(&Next);
      for (const Architecture &Code : Next.Codes)
        if (!Job.isGone(Code))
          Kept.insert(Code.Text.str());
    }
    if (!First)
      return;
    Architecture Gone = Job.isGone(First->Virtual) ? First->Virtual : First->Codes[0];
    // Only -arch has PTX and yet suits -cubin. -ptx takes several codes, but of one architecture.
    bool NeedsSeveral = Job.Targets.size() > 1 || !isDigit(Job.New.back());
    bool IsOneOption = all_of(Whole.Members, [&](const Gencode &Next) {
      return Next.In == First->In && Next.Option.Value == First->Option.Value;
    });
    if (IsOneOption && Old.size() == Whole.Members.size() && First->Codes.size() == 1 &&
        (NeedsSeveral ? Job.reachesSingleOutput(*First->In) : Job.reachesCubin(*First->In))) {
      replace(*First->In, First->Option.Name, "-arch", Change);
      replace(*First->In, First->Option.Value, "sm_" + Job.New, Change);
      std::set<size_t> Repeats;
      for (const Gencode &Next : drop_begin(Whole.Members))
        Repeats.insert({Next.Option.First, Next.Option.Last});
      Error Stuck = removeWords(*First->In, Repeats, Change);
      return Job.report(*First->In, Gone, Stuck ? Expected<Fix>(std::move(Stuck)) : Change);
    }
    Error Stuck = Old.empty() ? addPtxToKept(Gone) : rewrite(Old);
    Job.report(*First->In, Gone, Stuck ? Expected<Fix>(std::move(Stuck)) : Change);
  }

private:
  bool keepsPtx() const {
    return any_of(
        Kept, [](StringRef Code) { return Code.starts_with("compute_") && isDigit(Code.back()); });
  }

  /// An option for link-time optimization, or for a GPU with a new name, changes only its numbers.
  bool keepsItsCodes(const Gencode &Next) {
    if (none_of(Next.Codes, [&](const Architecture &Code) {
          return Code.Prefix == "lto_" || Job.isRenamed(Code);
        }))
      return false;
    if (Job.isGone(Next.Virtual))
      replace(*Next.In, Next.Virtual.Text, "compute_" + Job.successorOf(Next.Virtual), Change);
    for (const Architecture &Code : Next.Codes)
      if (Job.isGone(Code)) {
        std::string Text = Code.Prefix.str() + Job.successorOf(Code);
        replace(*Next.In, Code.Text, Text, Change);
        Kept.insert(Text);
      }
    return true;
  }

  /// `arch=compute_50,code=sm_80` stays, with the lowest virtual architecture that is left.
  bool keepsLaterCodes(const Gencode &Next) {
    std::vector<std::string> Codes;
    unsigned Lowest = Job.NewNumber;
    for (const Architecture &Code : Next.Codes)
      if (!Job.isGone(Code)) {
        Codes.push_back(Code.Text.str());
        Lowest = std::min(Lowest, Code.Number);
      }
    if (Codes.empty())
      return false;
    if (Next.gives(/*Ptx=*/true) &&
        Job.isGone(*find_if(Next.Codes, std::mem_fn(&Architecture::isVirtual))))
      Codes.push_back("compute_" + utostr(Lowest));
    Kept.insert(Codes.begin(), Codes.end());
    retarget(Next, {"compute_" + utostr(Lowest), join(Codes, ",")});
    return true;
  }

  void retarget(const Gencode &Next, const Target &New) {
    replace(*Next.In, Next.Virtual.Text, New.Virtual, Change);
    replace(*Next.In, Next.codeText(), New.Codes, Change);
  }

  /// Further options need no quotes, which each language writes in its own way.
  Error addAfter(const Gencode &Model, ArrayRef<Target> Added) {
    if (Added.empty())
      return Error::success();
    if (!Job.takesMore(*Model.In, Model.Option))
      return failure("it needs one more option, -gencode=arch={0},code={1}", Added[0].Virtual,
                     Added[0].Codes);
    StringRef Written = textOf(*Model.In, Model.Option);
    std::string All;
    for (const Target &Next : Added) {
      std::string Copy = Written.str();
      std::vector<std::pair<StringRef, std::string>> Parts = {{Model.codeText(), Next.Codes},
                                                              {Model.Virtual.Text, Next.Virtual}};
      if (Parts[0].first.data() < Parts[1].first.data())
        std::swap(Parts[0], Parts[1]);
      for (const auto &[Part, Text] : Parts)
        Copy.replace(Part.begin() - Written.begin(), Part.size(), Text);
      All +=
          separatorAfter(*Model.In, Model.Option) + Job.besideItself(*Model.In, Model.Option, Copy);
    }
    insertAfter(*Model.In, Written, All, Change);
    return Error::success();
  }

  Error addPtxToKept(const Architecture &Gone) {
    // The link makes the PTX of such objects.
    if (keepsPtx() || any_of(Kept, [](StringRef Code) { return Code.starts_with("lto_"); }))
      return Error::success();
    return addAfter(*First,
                    ptxFor(Job.isRenamed(Gone) ? Job.successorOf(Gone) : Job.Targets.back()));
  }

  /// What the old options are to give, beside those that stay.
  std::vector<Target> wantedFor(ArrayRef<const Gencode *> Old) const {
    bool HadPtx = any_of(Old, [](const Gencode *Next) { return Next->gives(/*Ptx=*/true); });
    bool HadCode = any_of(Old, [](const Gencode *Next) { return Next->gives(/*Ptx=*/false); });
    std::vector<Target> Wanted;
    for (const std::string &Next : Job.Targets)
      if ((HadCode || Job.Targets.size() > 1) && !Kept.contains("sm_" + Next))
        Wanted.push_back({"compute_" + Next, "sm_" + Next});
    // GPUs that ran the old PTX may be older than the PTX that stays.
    Target Ptx = ptxFor(Job.Targets.back());
    if (!keepsPtx() || ((HadPtx || Job.Targets.size() > 1) && !Kept.contains(Ptx.Codes)))
      Wanted.push_back(Ptx);
    return Wanted;
  }

  /// Gives the new architectures to as few of the old options as it takes, and removes the others.
  Error rewrite(std::vector<const Gencode *> Old) {
    std::vector<Target> Wanted = wantedFor(Old);
    auto List = find_if(reverse(Old), [](const Gencode *Next) { return Next->Codes.size() > 1; });
    bool HasList = List != Old.rend();
    if (HasList)
      std::rotate(std::next(List).base(), List.base(), Old.end());
    const Gencode &Last = *Old.back();
    // Code and PTX go into one option where a list was, or where no second option fits.
    if (Wanted.size() > 1 && Wanted.end()[-2].Virtual == Wanted.back().Virtual &&
        (HasList || (Wanted.size() > Old.size() && !Job.takesMore(*Last.In, Last.Option)))) {
      Wanted.pop_back();
      Wanted.back().Codes += "," + Wanted.back().Virtual;
      if (Last.codeText().begin()[-1] == '=')
        Wanted.back().Codes = "[" + Wanted.back().Codes + "]";
    }
    // Of the variables that are named for an architecture, one is left.
    bool IsNamed = !Whole.Users.empty() && !staleNumberIn(Job, Last.In->Name).empty();
    size_t Reused = std::min({Wanted.size(), Old.size(), IsNamed ? 1 : Old.size()});
    for (auto [Option, New] : zip(ArrayRef(Old).take_back(Reused), Wanted))
      retarget(*Option, New);
    if (Error Stuck = addAfter(Last, ArrayRef(Wanted).drop_front(Reused)))
      return Stuck;
    if (Error Stuck = remove(ArrayRef(Old).drop_back(Reused)))
      return Stuck;
    if (Reused)
      Job.renameVariable(*Last.In, Change);
    return Error::success();
  }

  Error remove(ArrayRef<const Gencode *> Old) {
    std::map<const Statement *, std::set<size_t>> Gone;
    for (const Gencode *Next : Old)
      Gone[Next->In].insert({Next->Option.First, Next->Option.Last});
    for (const Gencode *Next : Old)
      if (auto Found = Gone.find(Next->In); Found != Gone.end() && !Whole.Users.empty() &&
                                            Found->second.size() == Next->In->Words.size() &&
                                            removeVariable(*Next->In, Gone))
        Gone.erase(Found);
    for (const auto &[In, Indices] : Gone)
      if (Error Stuck = removeWords(*In, Indices, Change))
        return Stuck;
    return Error::success();
  }

  bool removeVariable(const Statement &Emptied,
                      std::map<const Statement *, std::set<size_t>> &Gone) {
    if (Emptied.Whole.empty())
      return false;
    for (const Statement *User : Whole.Users)
      for (auto [Index, Word] : enumerate(User->Words))
        if (Word.Text == "$(" + Emptied.Name + ")" || Word.Text == "${" + Emptied.Name + "}")
          Gone[User].insert(Index);
    Change.Edits.insert(removal(*Emptied.File, Emptied.span(Emptied.Whole)));
    return true;
  }

  Retargeting &Job;
  const Group &Whole;
  const Gencode *First = nullptr;
  /// The codes that the group gives without its old options.
  std::set<std::string> Kept;
  Fix Change;
};

/// One statement of Python may hold several lists, or choose among strings. So may CMake's
/// generator expressions.
void addLists(ArrayRef<Gencode> Members, std::vector<Group> &Groups) {
  const Gencode *Previous = nullptr;
  for (const Gencode &Next : Members) {
    StringRef Gap =
        Previous ? between(Previous->Option.Value.end(), Next.Option.Name.begin()) : "]";
    if (Gap.contains(']') || Gap.contains('>') || Gap.contains(':') || Gap.contains("else") ||
        Gap.contains(" or "))
      Groups.emplace_back();
    Groups.back().Members.push_back(Next);
    Previous = &Next;
  }
}

/// The statements that use a variable which is only a name for these options.
Statements usersOfAlias(Retargeting &Job, const Statement &In, ArrayRef<Gencode> Members) {
  size_t Words = 0;
  for (const Gencode &Next : Members)
    Words += Next.Option.Last - Next.Option.First + 1;
  if (In.What != Statement::Assignment || In.Appends || Words != In.Words.size() ||
      Job.Text.assignmentsTo(In.Name, In).size() != 1)
    return {};
  return Job.Text.usesOf(In);
}

} // namespace

void retargetGencodes(Retargeting &Job, ArrayRef<const Statement *> All) {
  std::vector<Group> Groups;
  size_t FirstOfFile = 0;
  for (const Statement *Next : All) {
    if (!Groups.empty() && Groups.back().Members[0].In->File != Next->File)
      FirstOfFile = Groups.size();
    auto Earlier = drop_begin(Groups, FirstOfFile);
    // A new value ends the run of appends.
    if (Next->What == Statement::Assignment && !Next->Appends)
      for (Group &Other : Earlier)
        if (Other.Variable == Next->Name)
          Other.Variable.clear();
    std::vector<Gencode> Members = gencodesIn(*Next);
    if (Members.empty() || Next->What == Statement::Test || !Job.Text.applies(*Next))
      continue;
    if (Next->Language == BuildFileKind::Python ||
        (Next->Language == BuildFileKind::CMake && Next->Line.contains("$<$<"))) {
      addLists(Members, Groups);
      continue;
    }
    Group Own{Next->What == Statement::Assignment ? Next->Name : "",
              openGuards(*Next, Job.Text.versions().Target), usersOfAlias(Job, *Next, Members),
              Members};
    auto Joined = find_if(Earlier, [&](const Group &Other) {
      return Other.Guards == Own.Guards && ((Next->Appends && Other.Variable == Own.Variable) ||
                                            (!Own.Users.empty() && Other.Users == Own.Users));
    });
    if (Joined == Earlier.end())
      Groups.push_back(std::move(Own));
    else
      append_range(Joined->Members, Members);
  }
  for (const Group &Next : Groups)
    GroupEditor(Job, Next).run();
}

} // namespace cuda_migrate
