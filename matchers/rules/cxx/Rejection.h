#pragma once

#include "matchers/ast/Syntax.h"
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

/// Visits a C++ unit's own code. It makes no edit for the sake of one instance of a template.
class RejectionFinder : public clang::DynamicRecursiveASTVisitor {
public:
  explicit RejectionFinder(Unit &Searched) : U(Searched) {}

  void run();
  bool TraverseDecl(clang::Decl *Declared) override;

protected:
  void add(Rejection Fault) { (InInstance ? OfInstances : Written).push_back(std::move(Fault)); }
  /// For what nvcc's own front end takes, so that it is right in code that g++ never sees.
  void addForHost(Rejection Fault);
  /// Where an edit of the expression changes nothing else: invalid inside a macro's body.
  Span editable(const clang::Stmt *Node) const;

  Unit &U;
  const clang::FunctionDecl *Function = nullptr;

private:
  bool InInstance = false, OnDeviceOnly = false;
  std::vector<Rejection> Written, OfInstances;
};

/// Puts text on both sides of a span.
std::set<Edit> surround(const Span &Where, std::string Before, std::string After);
/// `(Type)value`, with parentheses around a value that needs them.
std::set<Edit> castTo(const std::string &Type, const clang::Expr *Value, const Span &Where);

} // namespace cuda_migrate
