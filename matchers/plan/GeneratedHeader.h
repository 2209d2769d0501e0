#pragma once

#include "matchers/plan/Planner.h"
#include "matchers/source/Edits.h"

namespace cuda_migrate {

struct IncludeLine {
  const SourceFile *File;
  const Inclusion *Line;
};

/// A header that a fix gives a project: the parts of a real header that the project uses.
///
/// In the real one, a line `//: a b` starts a part that is needed if `a` or `b` is used, by the
/// project or by a later part. A line `//:` starts one that always is.
class GeneratedHeader {
public:
  /// A new one is `STEM.h`, in the deepest folder that holds all these files. `Suits` can rule out
  /// those that the project has.
  GeneratedHeader(const Program &Project, llvm::StringRef Stem, const std::set<std::string> &Users,
                  llvm::function_ref<bool(const SourceFile &)> Suits = nullptr);

  GeneratedHeader(const Program &Project, std::string Known) : P(Project), Path(std::move(Known)) {}

  /// The headers of this name that are blank or gone, each with the lines that still include it.
  static std::map<std::string, std::vector<IncludeLine>> findLost(Planner &Plan,
                                                                  llvm::StringRef Stem);

  const std::string &path() const { return Path; }
  /// Makes the header, or adds what it lacks before the line that starts `// The end of`.
  llvm::Error write(llvm::StringRef Template, llvm::function_ref<bool(llvm::StringRef)> IsUsed,
                    Fix &Change) const;
  /// With its quotes. Adds to the fix what the name takes for granted.
  std::string nameFrom(const SourceFile &File, Fix &Change) const;
  /// Makes it visible at these points of one file, which are in order.
  void include(llvm::ArrayRef<Span> Points, Fix &Change) const;
  /// Includes it before all the file's code.
  void includeFirst(const SourceFile &File, Fix &Change) const;

private:
  void includeAt(const SourceFile &File, unsigned Offset, Fix &Change) const;

  const Program &P;
  std::string Path;
};

/// Reports each line that includes a lost header, with the fix that writes it again.
void reportLost(Planner &Plan, llvm::ArrayRef<IncludeLine> Lines, llvm::Expected<Fix> Refill);

} // namespace cuda_migrate
