#pragma once

#include "matchers/ast/Matching.h"
#include "matchers/plan/Planner.h"
#include "matchers/rules/cxx/Dialect.h"

namespace cuda_migrate {

/// Code that today's host compiler refuses, unless the build asks it to be lenient.
struct Rejection {
  Proposal Found;
  Leniency Unless;
  /// The fix cannot be compiled as C++98.
  bool NeedsCxx11 = false;
};

/// Does nothing in a branch that the build may not take.
void reject(Unit &U, const Rejection &Fault);

/// Whether a build gives this parse to the host compiler. Branches that were forced on may be for
/// other systems.
bool isAsBuilt(const UnitCommand &Command);

/// The plan of a rule whose parses call `reject`.
void reportRejections(Planner &Plan);

/// Toolkits before 9.0 take no host compiler that refuses these forms.
inline bool hasStrictHostCompiler(const VersionRange &Versions) { return from<9000>(Versions); }

/// Gathers what a rule's matchers find. It makes no edit for the sake of one instance of a
/// template.
class Rejections {
public:
  using Callback = void (*)(const Match &, Rejections &);

  explicit Rejections(Unit &Searched) : U(Searched) {}

  /// Only in C++.
  template <class Node> void on(Finder &Find, const Matcher<Node> &Sought, Callback Found) {
    if (U.context().getLangOpts().CPlusPlus)
      Find.on(Sought, [this, Found](const Match &M) { Found(M, *this); });
  }
  void add(const Match &M, Rejection Fault);
  /// For what nvcc's own front end takes, so that it is right in code that g++ never sees.
  void addForHost(const Match &M, Rejection Fault);
  void finish();

private:
  Unit &U;
  std::vector<Rejection> Written, OfInstances;
};

/// Where an edit of the expression changes nothing else: invalid inside a macro's body.
Span editable(const Unit &U, const clang::Stmt *Node);
/// Puts text on both sides of a span.
std::set<Edit> surround(const Span &Where, std::string Before, std::string After);
/// `(Type)value`, with parentheses around a value that needs them.
std::set<Edit> castTo(const std::string &Type, const clang::Expr *Value, const Span &Where);

} // namespace cuda_migrate
