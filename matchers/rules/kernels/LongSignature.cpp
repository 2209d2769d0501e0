#include "matchers/ast/AbsentHeaders.h"
#include "matchers/model/Failure.h"
#include "matchers/plan/Planner.h"
#include "matchers/plan/Unchecked.h"
#include "matchers/rules/kernels/ShortNames.h"
#include "matchers/rules/kernels/Signatures.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

using Renames = std::map<std::string, std::string>;

/// ptxas spells a parameter `__cudaparm_<mangled kernel>_<parameter>`.
constexpr ptrdiff_t FixedLength = StringRef("__cudaparm__").size();

/// How short names may get, from the most readable attempt to the last resort.
struct Attempt {
  size_t NameLength;
  ptrdiff_t ParameterLength;
};
constexpr Attempt Attempts[] = {{28, 16}, {16, 10}, {8, 5}, {4, 2}, {4, 1}};

constexpr StringRef LookupFunctions[] = {
    "cuModuleGetFunction",    "cuLibraryGetKernel",         "cudaLaunch", "cudaFuncGetAttributes",
    "cudaFuncSetCacheConfig", "cudaFuncSetSharedMemConfig", "dlsym"};

ptrdiff_t longestParameter(const KernelSignature &Kernel) {
  size_t Longest = 1;
  for (const KernelParameter &Parameter : Kernel.Parameters)
    Longest = std::max(Longest, Parameter.Name.size());
  return ptrdiff_t(Longest);
}

ptrdiff_t longestMangled(const KernelSignature &Kernel, const Renames &Renamed = {}) {
  size_t Longest = 0;
  for (std::string Mangled : Kernel.Mangled) {
    for (const auto &[Long, Short] : Renamed)
      Mangled =
          Mangled == Long ? Short : join(split(Mangled, mangledPart(Long)), mangledPart(Short));
    Longest = std::max(Longest, Mangled.size());
  }
  return ptrdiff_t(Longest);
}

/// Each definition that is over the limit, with the instances of all units.
std::vector<KernelSignature> overlongKernels(const Planner &Plan) {
  std::map<std::pair<Span, std::string>, KernelSignature> ByPlace;
  for (const Parse &Done : Plan.program().Parses)
    for (const KernelSignature &Fact : Done.Index->Facts.all<KernelSignature>()) {
      if (Done.Command.ForNvrtc)
        continue;
      KernelSignature &Known = ByPlace.try_emplace({Fact.Where, Fact.Name}, Fact).first->second;
      Known.Mangled.insert(Fact.Mangled.begin(), Fact.Mangled.end());
      Known.OwnNames.insert(Fact.OwnNames.begin(), Fact.OwnNames.end());

      for (const KernelParameter &Parameter : Fact.Parameters)
        if (none_of(Known.Parameters,
                    [&](const KernelParameter &Other) { return Other.Name == Parameter.Name; }))
          Known.Parameters.push_back(Parameter);
    }
  std::vector<KernelSignature> Overlong;
  for (const KernelSignature &Kernel : make_second_range(ByPlace))
    if (!Kernel.Mangled.empty() && FixedLength + longestMangled(Kernel) + longestParameter(Kernel) >
                                       Plan.options().SignatureLimit)
      Overlong.push_back(Kernel);
  return Overlong;
}

/// Gives kernels and types short names by macro, so that callers read as before, and renames
/// parameters.
class Shortener {
public:
  explicit Shortener(Planner &Planning) : Plan(Planning), P(Planning.program()) {
    for (const auto &File : make_second_range(P.Files))
      for (const MacroDefinition &Macro : File->macros()) {
        MacroNames.insert(Macro.Name);
        for (const RawToken &Token : P.tokens(Macro.Body))
          if (!is_contained(Macro.Parameters, Token.Text))
            InMacros.insert(Token.Text);
      }
  }

  Expected<Fix> fix(const KernelSignature &Kernel) {
    if (std::optional<Span> Lookup = lookupOf(Kernel.Name))
      return failure("it is looked up by its name at {0}; shorten both", P.displayPlace(*Lookup));
    std::vector<std::string> Names(Kernel.OwnNames.begin(), Kernel.OwnNames.end());
    std::ranges::sort(Names, [](StringRef Left, StringRef Right) {
      return std::pair(Right.size(), Left) < std::pair(Left.size(), Right);
    });
    Names.insert(Names.begin(), Kernel.Name);

    for (auto [NameLength, ParameterLength] : Attempts) {
      ptrdiff_t Wanted = std::min(ParameterLength, longestParameter(Kernel));
      for (const KernelParameter &Parameter : Kernel.Parameters)
        if (!Parameter.Where.valid())
          Wanted = std::max(Wanted, ptrdiff_t(Parameter.Name.size()));
      Renames Used;
      for (const std::string &Name : Names)
        if (std::optional<std::string> Short;
            roomIn(Kernel, Used) < Wanted && (Short = shortName(Name, NameLength, Used)))
          Used[Name] = *Short;
      Fix Change;
      if (roomIn(Kernel, Used) < Wanted || !renameParameters(Kernel, roomIn(Kernel, Used), Change))
        continue;
      for (const auto &[Long, Short] : Used)
        define(Long, Chosen[Long] = Short, Kernel, Change);
      if (Kernel.IsEntryPoint && Used.contains(Kernel.Name))
        Change.Assumption = "no other program loads this kernel by its name";
      // A declaration there may come before the macro, and keep the long name.
      if (std::string Header = absentHeaderBeside(Plan, Kernel.Extent.File);
          !Header.empty() && !Used.empty())
        Change.Assumption = isNotDeclaredIn(Header, Used.begin()->first);
      return Change;
    }
    if (any_of(Kernel.Parameters, [](const KernelParameter &Next) { return !Next.Where.valid(); }))
      return failure("its parameters come from a macro; shorten their names there");
    return failure("even the shortest names leave it too long; pass its parameters in one struct");
  }

private:
  ptrdiff_t roomIn(const KernelSignature &Kernel, const Renames &Used) const {
    return Plan.options().SignatureLimit - FixedLength - longestMangled(Kernel, Used);
  }

  std::optional<Span> lookupOf(const std::string &Name) const {
    // The plain name is as often the text of an error message.
    if (any_of(LookupFunctions,
               [&](StringRef Function) { return !P.spellingsOf(Function).empty(); }))
      if (std::vector<Span> Strings = P.spellingsOf('"' + Name + '"'); !Strings.empty())
        return Strings[0];
    return mangledSpelling(P, Name);
  }

  /// A library that is already built keeps the long name in its symbols.
  bool isInPrebuiltSignature(const std::string &Name) const {
    std::map<StringRef, bool> Defined;
    for (const Parse &Done : P.Parses)
      for (const Function &Declared : Done.Index->Functions)
        if (StringRef(Declared.Id).contains("@" + Name))
          Defined[Declared.Id] |= Declared.Defined;
    return any_of(Defined, [&](const auto &Entry) {
      return !Entry.second && any_of(P.Parses, [&](const Parse &Done) {
        return Done.Index->CalledFunctions.contains(Entry.first.str());
      });
    });
  }

  std::optional<std::string> shortName(const std::string &Name, size_t Length,
                                       const Renames &Used) {
    if (auto Known = Chosen.find(Name); Known != Chosen.end())
      return Known->second;
    // A name that macros make or mention as their own would not be replaced everywhere.
    if (Name.size() <= Length || MacroNames.contains(Name) || P.spellingsOf(Name).empty() ||
        lookupOf(Name) || Plan.unreachedSpelling(Name) || isInPrebuiltSignature(Name))
      return std::nullopt;
    // The mark keeps the name clear of those in system headers.
    std::optional<std::string> Stem = shorten(Name, Length - 1, [&](const std::string &Candidate) {
      return P.spellingsOf(Candidate + '_').empty() &&
             !is_contained(make_second_range(Chosen), Candidate + '_') &&
             !is_contained(make_second_range(Used), Candidate + '_');
    });
    return Stem ? std::optional(*Stem + '_') : std::nullopt;
  }

  /// Those of the kernel's program, and those that share a file with them which spells the name.
  std::set<ParseId> parsesWith(const KernelSignature &Kernel, ArrayRef<Span> Spellings) const {
    std::set<ParseId> Found;
    for (ParseId Id : P.parseIds())
      if (any_of(Plan.readersOf(Kernel.Extent.File), [&](ParseId Own) {
            return Plan.links().mayLinkTogether(P.command(Own).File, P.command(Id).File);
          }))
        Found.insert(Id);
    for (size_t Known = 0; std::exchange(Known, Found.size()) != Found.size();)
      for (const Span &Spelling : Spellings)
        if (const std::vector<ParseId> &Readers = Plan.readersOf(Spelling.File);
            any_of(Readers, [&](ParseId Id) { return Found.contains(Id); }))
          Found.insert(Readers.begin(), Readers.end());
    return Found;
  }

  /// The macro goes to the top of each file that is the first in some unit to spell the name.
  void define(const std::string &Long, const std::string &Short, const KernelSignature &Kernel,
              Fix &Change) const {
    std::vector<Span> Spellings = P.spellingsOf(Long);
    for (ParseId Id : parsesWith(Kernel, Spellings)) {
      Place First;
      for (const Span &Spelling : Spellings) {
        if (!P.index(Id).covers(Spelling))
          continue;
        Place At = P.index(Id).FirstEntered.at(Spelling.File);
        At.back() = Spelling;
        if (First.empty() || comesBefore(At, First))
          First = At;
      }
      if (First.empty())
        continue;
      unsigned Top = P.file(First.back().File).preambleEnd();
      Change.Helpers.insert(
          {.Where = {First.back().File, Top, Top},
           .Order = Helper::Declaration,
           .Open = "/* The ptxas of CUDA 1.1 overflows on long kernel signatures. */",
           .Code = "#define " + Long + " " + Short});
    }
  }

  bool renameParameters(const KernelSignature &Kernel, size_t Room, Fix &Change) const {
    Tokens Text = P.tokens(Kernel.Extent);
    StringSet<> Taken;
    for (const RawToken &Token : Text)
      Taken.insert(Token.Text);
    bool Includes = Taken.contains("include");
    for (const KernelParameter &Parameter : Kernel.Parameters) {
      if (Parameter.Name.size() <= Room)
        continue;
      std::optional<std::string> Short =
          shorten(Parameter.Name, Room, [&](const std::string &Candidate) {
            return !Taken.contains(Candidate) && !MacroNames.contains(Candidate) &&
                   !InMacros.contains(Candidate);
          });
      // Text from elsewhere may use the old name, which then lives on as a variable.
      bool KeepsName = Includes || InMacros.contains(Parameter.Name);
      if (!Short || (KeepsName && !Kernel.Body.Where.valid()))
        return false;
      Taken.insert(*Short);
      if (KeepsName) {
        Change.Edits.insert(
            {{Parameter.Where, *Short},
             {Kernel.Body.Where, Kernel.Body.Lead + Parameter.Declaration + " = " + *Short + ";"}});
        continue;
      }
      for (auto [Before, Token] : zip(Text, Text.drop_front()))
        if (Token.Text == Parameter.Name && Token.Begin >= Parameter.Where.Begin &&
            !is_contained({tok::period, tok::arrow, tok::coloncolon}, Before.Kind))
          Change.Edits.insert({{Kernel.Extent.File, Token.Begin, Token.end()}, *Short});
    }
    return true;
  }

  Planner &Plan;
  const Program &P;
  StringSet<> MacroNames, InMacros;
  Renames Chosen;
};

void planLongSignature(Planner &Plan) {
  for (const Span &Keyword : Plan.program().spellingsOf("__global__"))
    Plan.needParsedAsCuda(Keyword);
  Shortener Names(Plan);
  for (const KernelSignature &Kernel : overlongKernels(Plan))
    Plan.report(Kernel.Where,
                formatv("a parameter of kernel '{0}' gets a name of {1} characters in CUDA 1.1's "
                        "PTX; the limit is {2}",
                        Kernel.Name,
                        FixedLength + longestMangled(Kernel) + longestParameter(Kernel),
                        Plan.options().SignatureLimit),
                Names.fix(Kernel));
}

void hintLongSignature(Planner &Plan) {
  for (const KernelSignature &Kernel : overlongKernels(Plan))
    Plan.note(Kernel.Where.File,
              "a kernel's signature is too long for CUDA 1.1; --oldest 1.1 shortens it");
}

const RuleRegistration LongSignatureRule({
    .Name = "long-kernel-signature",
    .Summary = "a kernel's mangled name and parameter names overflow the ptxas of CUDA 1.1",
    .Needed = [](const VersionRange &Versions) { return Versions.Oldest < Version(2); },
    .FaultCompiles = true,
    .Collect = collectSignatures,
    .Plan = planLongSignature,
    .Hint = hintLongSignature,
    .Symptoms =
        {{.Pattern =
              "buffer overflow detected.*ptxas|ptxas.*(buffer overflow|died due to signal (6|11))",
          .Cause = "The ptxas of CUDA 1.1 overflows a buffer when a kernel's mangled name and a "
                   "parameter's name are too long together.",
          .Command = "cuda-migrate fix --oldest 1.1 ."}},
});

} // namespace
} // namespace cuda_migrate
