#pragma once

#include "tool/frontend/Preludes.h"

namespace cuda_migrate {

/// Decides which library headers are worth precompiling. Its preludes form a tree, and a unit
/// starts from one that holds only headers which it includes somewhere.
class PreludeChooser {
public:
  using Handle = Preludes::Handle;
  struct Request {
    const UnitCommand *Command;
    /// For the progress line.
    std::string Name;
    /// The system's headers and folders that the unit's own folders shadow.
    std::vector<std::string> Shadowed;
  };

  /// `ParsesOften` says that the same units will be parsed again and again, as in an editor.
  PreludeChooser(const Toolchain &Chain, Preludes &Built, WorkerLimits Allowed, bool ParsesOften)
      : Tools(Chain), Compiled(Built), Limits(Allowed), Often(ParsesOften) {}

  /// A start for each unit.
  llvm::Expected<std::vector<Handle>> provide(FileView &View, llvm::ArrayRef<Request> Units);
  /// The unit would mean something else with these files of its start before it.
  void refuse(const UnitCommand &Command, const Prelude &Start, const std::set<uint64_t> &Unfit);

private:
  /// A parse on its way down the tree.
  struct Seeker {
    const Request *Asked;
    Handle Base, Start;
    LibraryHeaders All;

    /// What `Start` lacks.
    LibraryHeaders rest() const;
  };

  void listHeaders(FileView &View, std::vector<Seeker> &Seekers);
  /// A recipe on the seeker's start, with no headers yet.
  Prelude::Recipe nextRecipe(const Seeker &Parse) const;
  bool descend(Seeker &Parse);
  /// For parses that have the same start and macros.
  void planSteps(const Prelude::Recipe &Empty, std::vector<const Seeker *> Group,
                 std::vector<std::pair<Prelude::Recipe, Handle>> &Planned);

  const Toolchain &Tools;
  Preludes &Compiled;
  WorkerLimits Limits;
  bool Often;
  /// By the unit, its branches and its own `#include` lines.
  std::map<uint64_t, LibraryHeaders> Listed;
  /// By the unit's file: the files that must not precede it, and how often one was found.
  std::map<std::string, std::pair<std::set<uint64_t>, unsigned>> Refused;
  /// By the unit's file.
  std::map<std::string, unsigned> EarlierParses;
  /// The builds' macros that libraries mention. More are learnt from the preludes.
  std::set<std::string, std::less<>> Influential = {"NDEBUG", "_FILE_OFFSET_BITS", "_REENTRANT"};
};

} // namespace cuda_migrate
