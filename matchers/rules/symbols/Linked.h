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

  explicit Linked(const Program &Project) : P(Project), Plain(readPlainBuild(P)) {}

  Presence presenceOf(const std::string &Definer, ParseId From, const Site &Where) const;

private:
  bool isOffByDefault(ParseId From, const Site &Where) const;
  bool isCalled(const std::string &Definer) const;
  bool isLinkedTwice(const std::string &Definer) const;

  const Program &P;
  PlainBuild Plain;
};

/// What stands before a function of ours that other files call.
std::string exportPrefix(const Program &P);

} // namespace cuda_migrate
