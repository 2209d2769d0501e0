#pragma once

#include "matchers/source/Program.h"

#include "llvm/Support/Error.h"

namespace cuda_migrate {

/// Which units make up which executable. An executable is a unit with `main` and the units whose
/// functions it calls, directly or not. Units are named by their main files.
class LinkGraph {
public:
  using Units = std::set<std::string>;

  explicit LinkGraph(const Program &Whole);

  /// False only where the two are known to be in different executables.
  bool mayLinkTogether(const std::string &Left, const std::string &Right) const;
  /// Whether calls from some `main` lead to the unit, so that it is surely linked.
  bool isCalled(const std::string &Unit) const { return !executablesWith(Unit).empty(); }
  /// False also where each executable with the caller has a rival in the place of the unit.
  bool mayCallInto(const std::string &Caller, const std::string &Unit) const;
  /// Of the units that define something, the one that each executable with the user has. Empty if
  /// all belong to other programs; an error if an executable has several, or only some have one.
  llvm::Expected<Units> providersFor(const std::string &User, const Units &Candidates) const;

private:
  struct Object {
    std::set<std::string> Defines, Calls;
  };
  struct Executable {
    std::string Main;
    Units Members;
  };

  Executable link(const std::string &Main) const;
  std::vector<const Executable *> executablesWith(const std::string &Unit) const;
  /// Whether both define the same function, so that no linker would take both.
  bool clash(const std::string &Left, const std::string &Right) const;
  size_t smallestSharedGroup(const std::string &Left, const std::string &Right) const;
  /// The units that the build files, or failing that the folders, put closest to the user.
  Units closestTo(const std::string &User, const Units &Candidates) const;
  const Units &mainsClosestTo(const std::string &Unit) const;
  /// The candidates that an executable may hold although nothing in it calls them.
  Units uncalledMembers(const std::string &User, const Executable &Linked,
                        const Units &Candidates) const;

  const Program &P;
  std::map<std::string, Object> Objects;
  std::map<std::string, Units> Definers;
  std::vector<Executable> Executables;
  Units Mains;
  /// By the unit: the executables and the build's groups that have it.
  std::map<std::string, std::vector<size_t>> Linkers, Groups;
  mutable std::map<std::string, Units> ClosestMains;
};

} // namespace cuda_migrate
