#include "tool/verify/Races.h"

#include "tool/explain/Log.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// A line such as `Write access at sum(int *)+0xa0 in /src/a.cu:15 [512 hazards]`.
struct Frame {
  /// `read` or `write`, in a race.
  std::string Access;
  std::string Function;
  /// `FILE:LINE`. Empty for code without line information.
  std::string Place;

  std::string where() const { return Place.empty() ? Function : Place; }
};

std::vector<Frame> framesIn(StringRef Record) {
  static const Regex Start("([A-Za-z]+) access at |^ +at |Device Frame: ?");
  std::vector<Frame> Frames;
  for (StringRef Line : split(Record, '\n')) {
    SmallVector<StringRef> Groups;
    if (!Start.match(Line, &Groups))
      continue;
    StringRef Rest = Line.drop_front(Groups[0].end() - Line.begin());
    if (Rest.ends_with(" hazards]") || Rest.ends_with(" hazard]"))
      Rest = Rest.rsplit(" [").first;
    auto [Function, Place] = Rest.split(" in ");
    Frames.push_back({Groups[1].lower(), Function.rsplit("+0x").first.str(), Place.str()});
  }
  return Frames;
}

class HazardPrinter {
public:
  explicit HazardPrinter(const Copy &Copied) : Work(Copied) {}

  /// The first access races with each of the others.
  void race(StringRef Record) {
    std::vector<Frame> Frames = framesIn(Record);
    if (Frames.size() < 2)
      return print(Record.rtrim().str());
    for (const Frame &Other : drop_begin(Frames)) {
      const Frame &Write = Other.Access == "write" ? Other : Frames[0];
      const Frame &Second = Other.Access == "write" ? Frames[0] : Other;
      // The sanitizer only warns of a race within a warp, which was safe before sm_70.
      bool IsInWarp = Record.starts_with("Warning");
      HasLockstep |= IsInWarp;
      LacksLines |= Write.Place.empty();
      print(formatv("{0}: error: this write to shared memory races with the {1} at {2} {3}",
                    Write.where(), Second.Access, Second.where(),
                    IsInWarp ? "in the same warp; put __syncwarp() between them"
                             : "in the same block; put __syncthreads() between them"));
    }
  }

  /// `__syncwarp` is a function of the toolkit's headers, so the place is that of a caller.
  void barrier(StringRef Record) {
    std::vector<Frame> Frames = framesIn(Record);
    if (Frames.empty())
      return print(Record.rtrim().str());
    auto Own = find_if(Frames, [&](const Frame &Next) { return Work.holds(Next.Place); });
    const Frame &Shown = Own == Frames.end() ? Frames.back() : *Own;
    LacksLines |= Shown.Place.empty();
    StringRef Kind = Record.split('\n').first.split("detected. ").second.rtrim('.');
    print(formatv("{0}: error: bad barrier ({1}); {2}", Shown.where(), Kind.lower(),
                  Kind.starts_with("Invalid")
                      ? "the mask must name exactly the threads that reach the call"
                      : "every thread that takes part must reach this same call"));
  }

  void finish() const {
    if (HasLockstep)
      outs() << "  more:  cuda-migrate explain lockstep-warp\n";
    if (LacksLines)
      outs() << "  note:  some of the code has no line information; compile it with -lineinfo\n";
  }

private:
  void print(const std::string &Text) {
    if (Printed.insert(Text).second)
      printLines(outs(), Work.translate(Text));
  }

  const Copy &Work;
  std::set<std::string> Printed;
  bool HasLockstep = false, LacksLines = false;
};

} // namespace

void printHazards(const Copy &Work, const SanitizerReport &Report) {
  HazardPrinter Printer(Work);
  for (const std::string &Record : Report.Races)
    Printer.race(Record);
  for (const std::string &Record : Report.Barriers)
    Printer.barrier(Record);
  Printer.finish();
}

} // namespace cuda_migrate
