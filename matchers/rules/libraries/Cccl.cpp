#include "matchers/rules/libraries/Cccl.h"

#include "matchers/api/Table.h"
#include "matchers/project/CopyUses.h"

#include "clang/Basic/DiagnosticSema.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

struct MemberChange {
  StringRef Class, Old;
  /// Empty if it has no successor.
  StringRef New;
};

/// For the classes that a row replaces.
constexpr MemberChange OfRemovedClasses[] = {{"cub::If", "Type", "type"},
                                             {"cub::EnableIf", "Type", "type"},
                                             {"cub::RemoveQualifiers", "Type", "type"},
                                             {"cub::Equals", "VALUE", "value"},
                                             {"cub::Equals", "NEGATE"},
                                             {"cub::IsPointer", "VALUE", "value"},
                                             {"cub::IsVolatile", "VALUE", "value"},
                                             {"cub::Int2Type", "VALUE", "value"},
                                             {"cub::FpLimits", "Max", "max"},
                                             {"cub::FpLimits", "Lowest", "lowest"}};

/// Macros that were always defined for CUDA code, so that a test of them now fails in silence.
constexpr StringRef FeatureMacros[] = {"CUB_RUNTIME_ENABLED", "CUB_USE_COOPERATIVE_GROUPS",
                                       "THRUST_DEVICE_CODE"};

constexpr StringRef Functors[] = {
    "plus",       "minus",       "multiplies",   "divides",     "modulus",   "negate",
    "square",     "equal_to",    "not_equal_to", "greater",     "less",      "greater_equal",
    "less_equal", "logical_and", "logical_or",   "logical_not", "bit_and",   "bit_or",
    "bit_xor",    "maximum",     "minimum",      "project1st",  "project2nd"};
constexpr StringRef FunctorTypedefs[] = {"result_type", "argument_type", "first_argument_type",
                                         "second_argument_type"};

/// A use of a member through a typedef, a template's parameter or `decltype`.
std::optional<Span> indirectUseOf(const Program &P, StringRef Member) {
  std::vector<LibraryCopy> Copies = libraryCopies(P);
  for (const Span &Use : P.spellingsOf(Member))
    if (Tokens Before = P.file(Use.File).tokensIn(0, Use.Begin).take_back(2);
        Before.size() == 2 && Before[1].is(tok::coloncolon) && Before[0].Text != "cub" &&
        (Before[0].isIdentifier() || Before[0].is(tok::r_paren)) && !isInCopy(Copies, Use.File))
      return Use;
  return std::nullopt;
}

/// Before: cub::If<A, B, C>::Type    After: cuda::std::conditional<A, B, C>::type
void renameMember(const Program &P, const ApiChange &Row, Proposal &Found) {
  const SourceFile &File = P.file(Found.Where.File);
  std::optional<WrittenCall> List = templateArgumentsAt(File, Found.Where);
  Tokens After = List ? File.tokensIn(List->Close.End, UINT_MAX).take_front(2) : Tokens();
  // In `A<B<C>>::member` it is the outer template's.
  bool IsDirect = After.size() == 2 && After[0].is(tok::coloncolon) &&
                  tokenBefore(File, spanOf(File, After[0])).end() == List->Close.End;
  for (const MemberChange &Member : OfRemovedClasses) {
    if (Member.Class != Row.Name || (IsDirect && After[1].Text != Member.Old))
      continue;
    if (IsDirect && !Member.New.empty())
      Found.Edits.insert({spanOf(File, After[1]), Member.New.str()});
    else if (IsDirect)
      Found.Reason = formatv("{0}, which has no member {1}", adviceFor(Row), Member.Old);
    else if (std::optional<Span> Use = indirectUseOf(P, Member.Old))
      Found.Reason = formatv("{0}, which has no member {1}; {2} may use that", adviceFor(Row),
                             Member.Old, P.displayPlace(*Use));
  }
}

/// Before: namespace cub = thrust::cuda_cub::cub;    After: nothing
void dropAliasOfItself(const SourceFile &File, const ApiUse &Use, Proposal &Found) {
  Tokens Before = File.tokensIn(0, Use.Qualified.Begin);
  if (!Before.empty() && Before.back().is(tok::coloncolon))
    Before = Before.drop_back();
  RawToken Next = tokenAfter(File, Found.Where);
  if (Before.size() < 3 || Before.end()[-3].Text != "namespace" || Before.end()[-2].Text != "cub" ||
      !Next.is(tok::semi))
    return;
  auto Count = [&](tok::TokenKind Kind) {
    return count_if(Before, [&](const RawToken &Token) { return Token.is(Kind); });
  };
  if (Count(tok::l_brace) == Count(tok::r_brace))
    Found.Edits = {removal(File, {File.path(), Before.end()[-3].Begin, Next.end()})};
}

/// Before: tuple<int, thrust::null_type>    After: tuple<int>
void dropPadding(const SourceFile &File, const ApiUse &Use, Proposal &Found) {
  for (const Span &Tuple : File.spellingsOf("tuple"))
    if (std::optional<WrittenCall> List = templateArgumentsAt(File, Tuple))
      for (size_t Index = List->Arguments.size(); Index-- > 1;) {
        const Span &Argument = List->Arguments[Index];
        if (textAt(File, Argument) != textAt(File, Use.Qualified))
          break;
        if (Argument == Use.Qualified) {
          Found.Edits = {{{File.path(), tokenBefore(File, Argument).Begin, Argument.End}, ""}};
          Found.Reason.clear();
        }
      }
}

/// The old macros multiplied by their second argument without parentheses around it.
bool hasLooseFactor(const Program &P, const ApiUse &Use) {
  return any_of(std::array{tok::plus, tok::minus, tok::slash, tok::percent, tok::question,
                           tok::greatergreater, tok::amp, tok::pipe},
                [&](tok::TokenKind Operator) {
                  return splitOutsideBrackets(P.tokens(Use.Call.Arguments[1]), Operator).size() > 1;
                });
}

/// By their new names, since most are libcu++'s now.
bool isThrustFunctor(StringRef Class) {
  auto [Scope, Name] = Class.rsplit("::");
  return is_contained({"thrust", "cuda", "cuda::std"}, Scope) && is_contained(Functors, Name);
}

void reportLostMembers(Planner &Plan) {
  const Program &P = Plan.program();
  for (const Parse &Done : P.Parses)
    for (const ParseError &Error : Done.Index->Errors) {
      if (!P.has(Error.Where.File) || Error.Scope.empty())
        continue;
      Span Name{Error.Where.File, Error.Where.Begin,
                Error.Where.Begin + unsigned(Error.Name.size())};
      if (P.text(Name) != Error.Name)
        continue;
      Proposal Found{Name,
                     formatv("{0}::{1} was removed in CUDA 13", Error.Scope, Error.Name),
                     {13000, 13000}};
      if (Error.Scope == "cub::BinaryOpHasIdxParam" && Error.Name == "HAS_PARAM")
        Found.Edits = {{Name, "value"}};
      else if (is_contained({"cub::Traits", "cub::NumericTraits"}, Error.Scope) &&
               is_contained({"CATEGORY", "PRIMITIVE", "NULL_TYPE"}, Error.Name))
        Found.Reason = "use the traits of <cuda/std/type_traits>, and cuda::is_floating_point "
                       "where __half counts";
      else if (isThrustFunctor(Error.Scope) && is_contained(FunctorTypedefs, Error.Name))
        Found.Reason = "name the type, or take decltype of a call";
      else
        continue;
      Plan.report(Found);
    }
}

/// Before: CachingDeviceAllocator pool(8, 3, 7, limit, false, debug)
/// After:  CachingDeviceAllocator pool(8, 3, 7, limit, false)
void reportAllocatorFlags(Planner &Plan) {
  const Program &P = Plan.program();
  for (const Parse &Done : P.Parses)
    for (const ParseError &Error : Done.Index->Errors) {
      if (Error.Id != clang::diag::err_ovl_no_viable_function_in_init || Error.Types.empty() ||
          !StringRef(Error.Types[0]).ends_with("::CachingDeviceAllocator") ||
          !P.has(Error.Where.File))
        continue;
      const SourceFile &File = P.file(Error.Where.File);
      Tokens Name = File.tokensIn(Error.Where.Begin, UINT_MAX).take_while([](const RawToken &Next) {
        return Next.isIdentifier() || Next.is(tok::coloncolon);
      });
      auto Call = Name.empty() ? std::nullopt : callAt(File, spanOf(File, Name.back()));
      if (!Call || Call->Arguments.size() != 6)
        continue;
      const Span &Flag = Call->Arguments.back();
      Plan.report(
          {.Where = Flag,
           .Message = "CachingDeviceAllocator's debug argument was removed in CUDA 13",
           .Versions = {13000},
           .Edits = {{{File.path(), Call->Arguments[4].End, Flag.End}, ""}},
           .Reason = P.tokens(Flag).size() > 1 ? "delete it, but keep its side effects" : ""});
    }
}

void reportBackends(Planner &Plan) {
  const Program &P = Plan.program();
  for (StringRef Side : {"THRUST_HOST", "THRUST_DEVICE"})
    for (const Span &Defined : Plan.definitionsOf((Side + "_BACKEND").str()))
      if (!isInCopy(libraryCopies(P), Defined.File))
        Plan.leave(
            Defined, formatv("Thrust no longer selects its system by {0}_BACKEND", Side),
            formatv("replace BACKEND with SYSTEM in its name and its value, as in {0}_SYSTEM_OMP",
                    Side));
}

void reportFeatureTests(Planner &Plan) {
  const Program &P = Plan.program();
  for (StringRef Macro : FeatureMacros)
    for (const Span &Use : P.spellingsOf(Macro))
      if (P.file(Use.File).inDirective(Use.Begin) && Plan.definitionsOf(Macro).empty() &&
          is_contained({"ifdef", "ifndef", "defined", "("},
                       tokenBefore(P.file(Use.File), Use).Text) &&
          !isInCopy(libraryCopies(P), Use.File))
        Plan.report({.Where = Use,
                     .Message = formatv("{0} is not defined since CUDA 13, so this #if takes its "
                                        "other branch",
                                        Macro),
                     .Versions = {13000},
                     .Reason = "keep the branch that was taken when the macro was defined, or test "
                               "what it stood for"});
}

} // namespace

void matchCccl(Finder &Find) {
  matchCubOperators(Find);
  matchDebugArguments(Find);
  matchLostCopies(Find);
  matchResultTypes(Find);
  matchStartValues(Find);
  matchTupleMembers(Find);
}

void amendCccl(Planner &Plan, const ApiChange &Row, const ApiUse &Use, Proposal &Found) {
  const Program &P = Plan.program();
  const SourceFile &File = P.file(Found.Where.File);
  Tokens After = File.tokensIn(Found.Where.End, UINT_MAX).take_front(3);
  if (Found.Assumption.empty())
    Found.Assumption = assumedOfCubOperator(Plan, Row.Name, Use.Qualified);
  if (Row.Name == "thrust::null_type")
    dropPadding(File, Use, Found);
  // The allocator's own row takes the namespace along.
  if (Row.With == "cccl_helpers" && After.size() > 1 && After[1].Text == "pinned_allocator")
    Found = {Found.Where};
  if (!Found.Reason.empty())
    return;
  if (Row.With == "cub")
    dropAliasOfItself(File, Use, Found);
  if (Row.Name.starts_with("CUB_ROUND_") && hasLooseFactor(P, Use))
    Found.Assumption = "a multiple of the whole second argument was meant; the macro did not put "
                       "that in parentheses";
  if (Row.Name == "cub::FpLimits" && tokenBefore(File, Use.Qualified).Text == "struct")
    Found.Reason = "specialise cuda::std::numeric_limits, with max() and lowest()";
  else if (Row.Library == "cub")
    renameMember(P, Row, Found);
}

void planCccl(Planner &Plan) {
  if (!from<13000>(Plan.options().Versions))
    return;
  if (!usesOldCopy(Plan.program(), "thrust")) {
    planThrustHeaders(Plan);
    reportBackends(Plan);
    requestResultTypes(Plan);
  }
  if (usesOldCopy(Plan.program(), "cub"))
    return;
  requestDebugArguments(Plan);
  reportLostMembers(Plan);
  reportAllocatorFlags(Plan);
  reportFeatureTests(Plan);
  reportProposals(Plan);
}

} // namespace cuda_migrate
