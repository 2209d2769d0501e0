#pragma once

#include "matchers/project/PlainBuild.h"
#include "matchers/rules/symbols/Facts.h"

namespace cuda_migrate {

/// Tells from the build files whether a call into another file would link. A string needed no
/// link, so a program could name a symbol that it does not have.
class Linked {
public:
  enum Presence {
    Once,
    Never,     ///< No build file knows the file.
    Sometimes, ///< Only another setting of the build has it.
    Twice,     ///< One program takes several objects that are made from it.
  };

  explicit Linked(const Program &Project);

  Presence presenceOf(const std::string &Definer, ParseId From, const Site &Where) const;

private:
  auto compilersOf(const std::string &Source) const {
    return llvm::make_second_range(llvm::make_range(Compilers.equal_range(Source)));
  }
  bool isOffByDefault(ParseId From, const Site &Where) const;
  bool isCalled(const std::string &Definer) const;
  bool isLinkedTwice(const std::string &Definer) const;

  const Program &P;
  PlainBuild Plain;
  /// Those of the plain build, by the source.
  std::multimap<std::string, const BuildCommand *> Compilers;
};

/// What stands before a function of ours that other files call.
std::string exportPrefix(const Program &P);

} // namespace cuda_migrate
