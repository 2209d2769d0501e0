#include "matchers/project/BuildEdits.h"
#include "matchers/rules/libraries/Cccl.h"
#include "matchers/source/Edits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// A header, then what it declares besides its own name.
constexpr StringRef Headers[] = {
    "adjacent_difference",
    "binary_search lower_bound upper_bound equal_range",
    "copy copy_if copy_n",
    "count count_if",
    "device_free",
    "device_malloc",
    "device_ptr device_pointer_cast",
    "device_vector",
    "equal",
    "execution_policy device host seq",
    "extrema min_element max_element minmax_element",
    "fill fill_n",
    "find find_if",
    "for_each for_each_n",
    "gather",
    "generate",
    "host_vector",
    "inner_product",
    "logical all_of any_of none_of",
    "merge",
    "pair make_pair",
    "partition stable_partition",
    "random default_random_engine",
    "reduce reduce_by_key",
    "remove remove_if remove_copy_if",
    "replace replace_if",
    "reverse",
    "scan inclusive_scan exclusive_scan inclusive_scan_by_key exclusive_scan_by_key",
    "scatter",
    "sequence",
    "sort sort_by_key stable_sort stable_sort_by_key is_sorted",
    "transform",
    "transform_reduce",
    "tuple make_tuple tie",
    "unique unique_by_key unique_copy",
    "iterator/constant_iterator make_constant_iterator",
    "iterator/counting_iterator make_counting_iterator",
    "iterator/discard_iterator make_discard_iterator",
    "iterator/permutation_iterator make_permutation_iterator",
    "iterator/transform_iterator make_transform_iterator",
    "iterator/zip_iterator make_zip_iterator",
};

void addMissing(Planner &Plan, const UnitIndex &Index) {
  const Program &P = Plan.program();
  for (const ParseError &Error : Index.Errors) {
    if (!P.has(Error.Where.File) || Error.Scope != "thrust")
      continue;
    StringRef Name = Error.Name;
    const SourceFile &File = P.file(Error.Where.File);
    if (std::string Header = thrustHeaderFor(Name);
        !Header.empty() && none_of(File.includes(), [&](const Inclusion &Line) {
          return "<" + Line.Name + ">" == Header;
        }))
      Plan.report({.Where = Error.Where,
                   .Message = formatv("'thrust::{0}' is used without {1}", Name, Header),
                   .Helpers = {inclusionFor(File, Error.Where.Begin, Header)}});
  }
}

/// When nvcc compiles a file as plain C++, Thrust takes it for CUDA, and fails.
void dropUnused(Planner &Plan, const Parse &Done) {
  const Program &P = Plan.program();
  const std::string &Path = Done.Command.File;
  auto IsThrusts = [](const Inclusion &Line) { return Line.Name.starts_with("thrust/"); };
  auto IsUsed = [&](StringRef Name) {
    return any_of(P.spellingsOf(Name), [&](const Span &Use) {
      const SourceFile &File = P.file(Use.File);
      return Done.Index->Files.contains(Use.File) &&
             (Name != "thrust" || !File.inDirective(Use.Begin));
    });
  };
  if (Done.Command.Lang != Language::Cxx || none_of(P.file(Path).includes(), IsThrusts) ||
      none_of(compilersOf(P, Path),
              [](const BuildCommand *Command) { return Command->What == BuildCommand::Recipe; }) ||
      any_of(std::array{"thrust", "THRUST_VERSION", "THRUST_MAJOR_VERSION", "THRUST_DEVICE_SYSTEM"},
             IsUsed))
    return;
  for (const Inclusion &Line : make_filter_range(P.file(Path).includes(), IsThrusts))
    Plan.report({nameIn(P.file(Path), Line),
                 Line.Name + " is unused, and nvcc 13 refuses Thrust in a file that is not CUDA",
                 {},
                 {removal(P.file(Path), lineOf(P.file(Path), Line))}});
}

} // namespace

std::string thrustHeaderFor(StringRef Name) {
  for (StringRef Row : Headers)
    if (is_contained(split(Row.substr(Row.find('/') + 1), ' '), Name))
      return formatv("<thrust/{0}.h>", Row.split(' ').first);
  return "";
}

void planThrustHeaders(Planner &Plan) {
  for (const Parse &Done : Plan.program().Parses)
    // A header that was not found may include Thrust's, or use them.
    if (Done.Command.Assumed.empty() && !Done.Command.Standalone && !Done.Command.ForNvrtc &&
        Done.Index->AbsentHeaders.empty()) {
      addMissing(Plan, *Done.Index);
      dropUnused(Plan, Done);
    }
}

} // namespace cuda_migrate
