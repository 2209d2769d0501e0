#pragma once

#include "matchers/source/Program.h"

namespace cuda_migrate {

/// The builds in which a faulty form still compiles.
struct Leniency {
  /// The year of the first C++ standard without the form.
  unsigned Ended = 0;
  /// Any of these options lets it pass.
  std::vector<std::string> Options;
};

/// What one command of the project's build asks of the host compiler. The parser always reads
/// C++17, so this decides whether its complaints matter.
struct Dialect {
  unsigned Year = 2017;
  std::set<std::string> Options;

  bool accepts(const Leniency &Form) const;
};

class Dialects {
public:
  explicit Dialects(const Program &Project);

  /// One for each command that compiles the unit, and never none.
  std::vector<Dialect> of(const UnitCommand &Unit) const;
  bool allAccept(const UnitCommand &Unit, const Leniency &Form) const;

private:
  Dialect read(const BuildCommand *Command, const UnitCommand &Unit) const;

  const Program &P;
  std::map<std::string, std::vector<const BuildCommand *>> ByFile;
  std::map<std::string, const BuildCommand *, std::less<>> LooseByDir;
};

} // namespace cuda_migrate
