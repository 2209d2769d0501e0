#include "matchers/project/Guards.h"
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

class GroupEditor {
public:
  GroupEditor(Retargeting &Shared, const Group &Edited) : Job(Shared), Whole(Edited) {}

  void run() {
    std::vector<const Gencode *> Old;
    bool HasCode = false, HasPtx = false, HasNewPtx = false;
    for (const Gencode &Next : Whole.Members) {
      Job.Handled.insert(Next.In->Words[Next.Option.Last].Text.data());
      if (Job.isGone(Next.Virtual) && !First)
        First = &Next;
      if (Job.isGone(Next.Virtual) && !keepsLaterCodes(Next))
        Old.push_back(&Next);
      for (const Architecture &Code : Next.Codes) {
        HasPtx |= Code.isVirtual() && !Job.isGone(Code);
        (Code.isVirtual() ? HasNewPtx : HasCode) |= Code.Number == Job.NewNumber;
      }
    }
    if (!First)
      return;
    // Only -arch has PTX and yet suits -cubin.
    if (Whole.Members.size() == 1 && Old.size() == 1 && First->Codes.size() == 1 &&
        Job.reachesCubin(*First->In)) {
      replace(*First->In, First->Option.Name, "-arch", Change);
      replace(*First->In, First->Option.Value, "sm_" + Job.New, Change);
      return Job.report(*First->In, First->Virtual, Change);
    }
    // GPUs that ran the old PTX may be older than the PTX that stays.
    bool HadPtx = any_of(Old, [](const Gencode *Next) { return Next->gives(/*Ptx=*/true); });
    bool HadCode = any_of(Old, [](const Gencode *Next) { return Next->gives(/*Ptx=*/false); });
    if (Old.empty() && !HasPtx && !First->gives(/*Ptx=*/true))
      addPtxAfter(*First);
    rewrite(Old, HadCode && !HasCode, !HasPtx || (HadPtx && !HasNewPtx));
    Error Stuck = remove(Old);
    Job.report(*First->In, First->Virtual, Stuck ? Expected<Fix>(std::move(Stuck)) : Change);
  }

private:
  /// `arch=compute_50,code=sm_80` stays, with the lowest virtual architecture that is left.
  bool keepsLaterCodes(const Gencode &Next) {
    std::vector<std::string> Kept;
    unsigned Lowest = Job.NewNumber;
    for (const Architecture &Code : Next.Codes)
      if (!Job.isGone(Code)) {
        Kept.push_back(Code.Text.str());
        Lowest = std::min(Lowest, Code.Number);
      }
    if (Kept.empty())
      return false;
    if (Next.gives(/*Ptx=*/true) &&
        Job.isGone(*find_if(Next.Codes, std::mem_fn(&Architecture::isVirtual))))
      Kept.push_back("compute_" + utostr(Lowest));
    replace(*Next.In, Next.Virtual.Text, "compute_" + utostr(Lowest), Change);
    replace(*Next.In, Next.codeText(), join(Kept, ","), Change);
    return true;
  }

  void retarget(const Gencode &Next, const std::string &Codes) {
    replace(*Next.In, Next.Virtual.Text, "compute_" + Job.New, Change);
    replace(*Next.In, Next.codeText(), Codes, Change);
  }

  /// A second option needs no quotes, which each language writes in its own way.
  void addPtxAfter(const Gencode &Only) {
    std::string Ptx = "compute_" + Job.New;
    StringRef Written = textOf(*Only.In, Only.Option);
    std::string Copy = Written.str();
    std::vector<std::pair<StringRef, std::string>> Parts = {{Only.codeText(), Ptx},
                                                            {Only.Virtual.Text, Ptx}};
    if (Parts[0].first.data() < Parts[1].first.data())
      std::swap(Parts[0], Parts[1]);
    for (const auto &[Part, Text] : Parts)
      Copy.replace(Part.begin() - Written.begin(), Part.size(), Text);
    insertAfter(*Only.In, Written, separatorAfter(*Only.In, Only.Option) + Copy, Change);
  }

  /// Gives the new architecture to as few of the old options as it takes, and drops these from the
  /// list.
  void rewrite(std::vector<const Gencode *> &Old, bool WantsCode, bool WantsPtx) {
    std::string Code = "sm_" + Job.New, Ptx = "compute_" + Job.New;
    auto List = find_if(reverse(Old), [](const Gencode *Next) { return Next->Codes.size() > 1; });
    if (WantsCode && WantsPtx && List != Old.rend()) {
      retarget(**List, Code + "," + Ptx);
      Old.erase(std::next(List).base());
      return;
    }
    if (WantsCode && WantsPtx && Old.size() == 1) {
      addPtxAfter(*Old[0]);
      WantsPtx = false;
    }
    for (const auto &[Wanted, Text] : {std::pair(WantsPtx, Ptx), {WantsCode, Code}})
      if (Wanted && !Old.empty()) {
        retarget(*Old.back(), Text);
        Old.pop_back();
      }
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
  Fix Change;
};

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
