#pragma once

#include "matchers/plan/Planner.h"

namespace cuda_migrate {

/// Adds statements and braces to one function or one macro, in the right order where they meet.
class StatementEdits {
public:
  /// The definition is invalid for a macro, whose new code stays on its line.
  StatementEdits(const Program &Project, Span Function) : P(Project), Definition(Function) {}

  /// Makes a block of a statement, once.
  void enclose(const Span &Statement);
  void before(const Span &Statement, const std::string &Added);
  void after(const Span &Statement, const std::string &Added);
  /// What goes between the statements that are made of this one.
  std::string separatorIn(const Span &Statement);
  void surround(const Span &Expression, std::string Before, std::string After);
  void replace(const Span &Where, std::string Text) {
    Replacements.insert({Where, std::move(Text)});
  }

  bool isForMacro() const { return !Definition.valid(); }
  void writeTo(Fix &Change) const;

private:
  /// Of the texts at one end of a span, the first goes outside.
  enum Layer { Brace, Neighbour, Operand, Layers };

  void open(const Span &Where, Layer Depth, std::string Text);
  void close(const Span &Where, Layer Depth, std::string Text);
  bool isInMacro(const Span &Where) const;

  const Program &P;
  Span Definition;
  std::set<Span> Enclosed;
  std::set<std::pair<Span, std::string>> Followers;
  /// Where libFormat is to break and indent the lines.
  std::vector<Span> Crowded;
  std::map<Span, std::multimap<int64_t, std::string>> Insertions;
  std::set<Edit> Replacements;
};

} // namespace cuda_migrate
