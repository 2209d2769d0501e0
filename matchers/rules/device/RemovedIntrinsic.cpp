#include "matchers/ast/Syntax.h"
#include "matchers/plan/Spellings.h"
#include "matchers/plan/Unchecked.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr Era Versions{12000};

enum class Choice { None, BySign, TowardZero, ToNearest };

struct Intrinsic {
  StringRef Name, Successor;
  /// What picks among the successors, and how it rounds where the call does not say.
  Choice By = Choice::None;
};

constexpr Intrinsic Intrinsics[] = {
    {"int_as_float", "__int_as_float"},
    {"float_as_int", "__float_as_int"},
    {"uint_as_float", "__uint_as_float"},
    {"float_as_uint", "__float_as_uint"},
    {"mul24", "__mul24"},
    {"umul24", "__umul24"},
    {"trap", "__trap"},
    {"brkpt", "__brkpt"},
    {"syncthreads", "__syncthreads"},
    {"saturate", "__saturatef"},
    {"mulhi", "mulhi", Choice::BySign},
    {"mul64hi", "mul64hi", Choice::BySign},
    {"float2int", "__float2int", Choice::TowardZero},
    {"float2uint", "__float2uint", Choice::TowardZero},
    {"int2float", "__int2float", Choice::ToNearest},
    {"uint2float", "__uint2float", Choice::ToNearest},
};
/// By the value of a cudaRoundMode.
constexpr StringRef Roundings[] = {"_rn", "_rz", "_ru", "_rd"};

Proposal findingFor(const Intrinsic &Old, const Span &Name) {
  return {Name, ("the device function " + Old.Name + " is not in CUDA 12 or later").str(),
          Versions};
}

std::string plainSuccessor(const Intrinsic &Old) {
  return (Old.Successor + (Old.By == Choice::None ? "" : Roundings[Old.By == Choice::TowardZero]))
      .str();
}

void replace(const Unit &U, const Intrinsic &Old, const NameUse &Use, Proposal &Found) {
  if (Old.By == Choice::BySign) {
    auto IsSigned = [](const Expr *Given) {
      return Given->getType()->isSignedIntegerOrEnumerationType();
    };
    if (!hasLostArgument(U, Use) && llvm::all_of(Use.Arguments, [&](const Expr *Given) {
          return isKnown(Given->getType()) && isUnderstood(U, Given);
        }))
      Found.Edits = {
          {Found.Where,
           ((llvm::all_of(Use.Arguments, IsSigned) ? "__" : "__u") + Old.Successor).str()}};
    else
      Found.Reason =
          llvm::formatv("write __{0} if both arguments are signed, else __u{0}", Old.Name);
  } else if (Old.By != Choice::None && (Use.Arguments.size() == 2 || hasLostArgument(U, Use))) {
    std::optional<int64_t> Mode =
        Use.Arguments.size() == 2 ? constantOf(U, Use.Arguments[1]) : std::nullopt;
    std::optional<WrittenCall> Call = writtenCall(U, Use);
    if (Mode && uint64_t(*Mode) < std::size(Roundings) && Call)
      Found.Edits = {{Found.Where, (Old.Successor + Roundings[*Mode]).str()},
                     {{Call->Name.File, Call->Arguments[0].End, Call->Arguments[1].End}, ""}};
    else
      Found.Reason = llvm::formatv("choose among {0}_rn, _rz, _ru and _rd by the rounding mode",
                                   Old.Successor);
  } else {
    Found.Edits = {{Found.Where, plainSuccessor(Old)}};
  }
}

void collect(Unit &U) {
  for (const Intrinsic &Old : Intrinsics)
    for (const NameUse &Use : U.usesOf(Old.Name)) {
      const auto *Lookup = dyn_cast<UnresolvedLookupExpr>(Use.Node);
      bool IsToolkits =
          Use.Target ? isa<FunctionDecl>(Use.Target) && !U.inProject(Use.Target->getLocation()) &&
                           Use.Target->getDeclContext()->getRedeclContext()->isTranslationUnit()
                     : Lookup && !Lookup->hasExplicitTemplateArgs();
      bool TakesOthers = llvm::any_of(Use.Arguments, [](const Expr *Given) {
        return isKnown(Given->getType()) && Given->getType()->isRecordType();
      });
      bool IsUndecided =
          Lookup && Lookup->getNumDecls() &&
          llvm::any_of(Use.Arguments, [](const Expr *Given) { return !isKnown(Given->getType()); });
      if (!IsToolkits || !Use.Call || !mayRunOnDevice(U, Use.In) || TakesOthers) {
        U.propose({U.spelling(Use.Name)});
      } else if (!runsOnDevice(Use.In) || (IsUndecided && Use.Call->containsErrors())) {
        noteUnchecked(U, Use.Name);
      } else if (IsUndecided) {
        U.explain(Use.Name);
      } else {
        Proposal Found = findingFor(Old, U.spelling(Use.Name));
        replace(U, Old, Use, Found);
        if (StringRef Header = absentHeaderBefore(U, Use.Name); !Header.empty())
          Found.Assumption = isNotDeclaredIn(Header, Old.Name);
        U.propose(Found);
      }
    }
}

void plan(Planner &Plan) {
  const Program &P = Plan.program();
  DeviceBodies OnDevice(P);
  reportProposals(Plan);
  for (const Intrinsic &Old : Intrinsics) {
    std::vector<Span> Spellings = Plan.ownSpellings(Old.Name, Pass::Device);
    if (Spellings.empty())
      continue;
    bool HasOwn = !Plan.definitionsOf(Old.Name).empty();
    for (const Span &Use : Spellings) {
      const SourceFile &File = P.file(Use.File);
      std::optional<WrittenCall> Call = callAt(File, Use);
      bool InMacro = File.macroAround(Use.Begin);
      if (!Call || isMember(File, Use) || tokenBefore(File, Use).is(tok::coloncolon) ||
          !(InMacro || OnDevice.contain(Use)))
        continue;
      Plan.needParsedAsCuda(Use);
      auto IsCudaUnit = [&](ParseId Id) {
        return P.command(Id).Lang == Language::Cuda && !P.command(Id).Standalone;
      };
      if (Plan.isExplained(Use) || HasOwn ||
          (InMacro && llvm::none_of(Plan.readersOf(Use.File), IsCudaUnit)))
        continue;
      Proposal Found = findingFor(Old, Use);
      if (Old.By == Choice::None || (Old.By != Choice::BySign && Call->Arguments.size() == 1))
        Found.Edits = {{Use, plainSuccessor(Old)}};
      else
        Found.Reason = "no parse showed its arguments; the rule's page lists the successors";
      if (std::string Header = absentHeaderBefore(Plan, Use); !Header.empty())
        Found.Assumption = isNotDeclaredIn(Header, Old.Name);
      Plan.report(Found);
    }
  }
}

const RuleRegistration RemovedIntrinsicRule({
    .Name = "removed-intrinsic",
    .Summary = "a device function is gone, such as mul24 or saturate",
    .Needed = from<Versions.Ended>,
    .Collect = collect,
    .Plan = plan,
    .Symptoms = {{.Pattern = "'(u?int_as_float|float_as_u?int|u?mul24|mulhi|mul64hi|trap|brkpt|"
                             "syncthreads|saturate|float2u?int|u?int2float)' is undefined",
                  .Cause = "CUDA 12 removed this name of a device function. It has a successor "
                           "that starts with two underscores."}},
});

} // namespace
} // namespace cuda_migrate
