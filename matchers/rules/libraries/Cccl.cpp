#include "matchers/rules/libraries/Cccl.h"

#include "matchers/source/Edits.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

constexpr Release Removal = 13000;

struct Removed {
  StringRef Library, Name;
  /// `{0}` and so on stand for the template arguments. Empty if a person must follow `Detail`.
  StringRef Successor;
  /// The header that the successor needs.
  StringRef Detail = "";
  Release Since = Removal;
};

constexpr Removed Names[] = {
    {"thrust", "not1", "thrust::not_fn", "", 12060},
    {"thrust", "not2", "thrust::not_fn", "", 12060},
    {"thrust", "null_type", "", "tuples are variadic now; leave it out"},
    {"thrust", "optional", "", "use cuda::std::optional, from <cuda/std/optional>"},
    {"thrust", "unary_negate", "", "use the result of thrust::not_fn"},
    {"thrust", "binary_negate", "", "use the result of thrust::not_fn"},
    {"cub", "Sum", "cuda::std::plus<>", "", 11000},
    {"cub", "Difference", "cuda::std::minus<>", "", 11000},
    {"cub", "Division", "cuda::std::divides<>", "", 11000},
    {"cub", "Equality", "cuda::std::equal_to<>", "", 11000},
    {"cub", "Inequality", "cuda::std::not_equal_to<>", "", 11000},
    {"cub", "Min", "cuda::minimum<>", "", 12090},
    {"cub", "Max", "cuda::maximum<>", "", 12090},
    {"cub", "CTA_SYNC", "__syncthreads", "", 0},
    {"cub", "WARP_SYNC", "__syncwarp", "", 9000},
    {"cub", "LaneId", "cuda::ptx::get_sreg_laneid", "<cuda/ptx>", 12040},
    {"cub", "Int2Type", "cuda::std::integral_constant<int, {0}>", "", 11000},
    {"cub", "CountingInputIterator", "thrust::counting_iterator<{0}>",
     "<thrust/iterator/counting_iterator.h>", 0},
    {"cub", "ConstantInputIterator", "thrust::constant_iterator<{0}>",
     "<thrust/iterator/constant_iterator.h>", 0},
    {"cub", "DiscardOutputIterator", "thrust::discard_iterator<>",
     "<thrust/iterator/discard_iterator.h>", 0},
    {"cub", "TransformInputIterator", "thrust::transform_iterator<{1}, {2}, {0}, {0}>",
     "<thrust/iterator/transform_iterator.h>", 0},
    {"cub", "TexRefInputIterator", "", "use cub::TexObjInputIterator"},
    {"cub", "DeviceSpmv", "", "use cusparseSpMV"},
    {"cub", "GridBarrier", "",
     "use cooperative_groups::this_grid().sync(), in a cooperative launch"},
};

constexpr std::pair<StringRef, StringRef> Headers[] = {
    {"thrust/optional.h", "use <cuda/std/optional>"},
    {"thrust/limits.h", "use <cuda/std/limits>"},
    {"thrust/future.h", "run the algorithms with thrust::cuda::par_nosync on a stream"},
    {"thrust/event.h", "use the runtime's events"},
    {"thrust/system/cuda/experimental/pinned_allocator.h",
     "use thrust::cuda::universal_host_pinned_allocator, from <thrust/system/cuda/memory.h>"},
};

/// `library::name<arguments>` as a file spells it.
struct Qualified {
  const SourceFile *File;
  Span Name, Whole;
  std::vector<Span> Arguments;
  bool IsGlobal = false;
};

void readArguments(Qualified &Use) {
  const SourceFile &File = *Use.File;
  Tokens Rest = File.tokensIn(Use.Name.End, UINT_MAX);
  if (Rest.empty() || !Rest[0].is(tok::less))
    return;
  unsigned Start = Rest[0].end();
  for (int Depth = 0; !Rest.empty() && !is_contained({tok::semi, tok::l_brace}, Rest[0].Kind);
       Rest = Rest.drop_front()) {
    if (Rest[0].is(tok::l_paren))
      Rest = Rest.drop_front(closingBracket(Rest).value_or(0));
    int Closed =
        std::min<int>(Depth, Rest[0].Text.take_while([](char Next) { return Next == '>'; }).size());
    Depth += Rest[0].is(tok::less) - Closed;
    if (Depth == 0 || (Depth == 1 && Rest[0].is(tok::comma))) {
      unsigned End = Rest[0].Begin + std::max(Closed - 1, 0);
      Use.Arguments.push_back({File.path(), Start, End});
      Start = End + 1;
    }
    if (Depth == 0) {
      Use.Whole.End = Start;
      return;
    }
  }
  Use.Arguments.clear();
}

class CcclPlanner {
public:
  explicit CcclPlanner(Planner &Planning) : Plan(Planning), P(Planning.program()) {}

  void run() {
    findCopies();
    for (const Removed &Old : Names)
      for (std::vector<Qualified> Uses = usesOf(Old.Library, Old.Name);
           const Qualified &Use : reverse(Uses))
        replace(Old, Use);
    for (StringRef Base : {"unary_function", "binary_function"})
      for (const Qualified &Use : usesOf("thrust", Base))
        dropBase(Use);
    for (const Qualified &Use : usesOf("thrust", "identity"))
      replaceIdentity(Use);
    if (!Bundled.contains("thrust"))
      planThrustHeaders(Plan);
    if (!Bundled.contains("cub"))
      planCubCalls();
    for (const auto &[Path, File] : P.Files)
      for (const Inclusion &Line : File->includes())
        if (const auto *Old =
                std::ranges::find(Headers, Line.Name, &std::pair<StringRef, StringRef>::first);
            Old != std::end(Headers) && !Bundled.contains("thrust"))
          Plan.report({.Where = nameIn(*File, Line),
                       .Message = Line.Name + " is not in CUDA 13",
                       .Versions = {Removal},
                       .Reason = Old->second.str()});
  }

private:
  void findCopies() {
    for (const auto &[Path, File] : P.Files)
      for (auto [Library, Sign] : {std::pair<StringRef, StringRef>("cub", "/cub/util_arch.cuh"),
                                   {"thrust", "/thrust/version.h"}})
        if (StringRef(Path).ends_with(Sign) && !File->text().contains("cuda/std/") &&
            !File->text().contains("cccl")) {
          Bundled.insert(Library);
          Plan.leave({Path, 0, 0},
                     formatv("the project has its own copy of {0}, from before CUDA 13",
                             Library == "cub" ? "CUB" : "Thrust"),
                     "delete the folder and its -I flag, since the toolkit has both libraries, and "
                     "run again");
        }
  }

  std::vector<Qualified> usesOf(StringRef Library, StringRef Name) const {
    std::vector<Qualified> Uses;
    for (const Span &Where :
         Bundled.contains(Library) ? std::vector<Span>() : Plan.ownSpellings(Name)) {
      const SourceFile &File = P.file(Where.File);
      Tokens Before = File.tokensIn(0, Where.Begin).take_back(3);
      if (Before.size() < 3 || isGuarded(File, Where))
        continue;
      if (Before[2].is(tok::coloncolon) && Before[1].Text == Library)
        Uses.push_back({&File,
                        Where,
                        {Where.File, Before[1].Begin, Where.End},
                        {},
                        Before[0].is(tok::coloncolon)});
      else if (!Before[2].is(tok::coloncolon) && isUnknownAfterUsing(Library, Where))
        Uses.push_back({&File, Where, Where});
      else
        continue;
      readArguments(Uses.back());
    }
    return Uses;
  }

  bool isUnknownAfterUsing(StringRef Library, const Span &Name) const {
    return any_of(Plan.readersOf(Name.File), [&](ParseId Id) {
      const UnitIndex &Index = P.index(Id);
      return Index.MissingHeaders.empty() &&
             any_of(Index.Errors,
                    [&](const ParseError &Error) { return Error.Where == Name.start(); }) &&
             any_of(P.spellingsOf(Library), [&](const Span &Use) {
               return Index.covers(Use) && tokenBefore(P.file(Use.File), Use).Text == "namespace" &&
                      tokenAfter(P.file(Use.File), Use).is(tok::semi);
             });
    });
  }

  static bool isGuarded(const SourceFile &File, const Span &Where) {
    return any_of(File.conditionsAt(Where.Begin), [](StringRef Test) {
      return Test.contains("THRUST_VERSION") || Test.contains("CUB_VERSION") ||
             Test.contains("CCCL_");
    });
  }

  Proposal findingFor(const Qualified &Use, Release Since = 0) {
    Plan.needReaders(Use.Name.File);
    return {Use.Name,
            P.text({Use.Name.File, Use.Whole.Begin, Use.Name.End}).str() +
                " was removed in CUDA 13",
            {Removal, Since}};
  }

  /// A namespace of the project's, or `thrust::cuda`, may hide the library's.
  bool isCudaHidden() const {
    return any_of(P.spellingsOf("namespace"), [&](const Span &Use) {
      return is_contained({"cuda", "thrust"}, tokenAfter(P.file(Use.File), Use).Text);
    });
  }

  void replace(const Removed &Old, const Qualified &Use) {
    Proposal Found = findingFor(Use, Old.Since);
    std::string Text =
        (Old.Successor.starts_with("cuda::") && !Use.IsGlobal && isCudaHidden() ? "::" : "") +
        Old.Successor.str();
    for (auto [Index, Argument] : enumerate(Use.Arguments))
      for (size_t At; (At = Text.find(formatv("{{{0}}", Index).str())) != std::string::npos;)
        Text.replace(At, 3, edited(Argument, Found));
    if (Old.Successor.empty() || StringRef(Text).contains('{'))
      Found.Reason =
          Old.Successor.empty() ? Old.Detail.str() : "use " + Old.Successor.split('<').first.str();
    bool KeepsArguments = !Old.Successor.contains('<');
    Found.Edits = {
        {{Use.Name.File, Use.Whole.Begin, KeepsArguments ? Use.Name.End : Use.Whole.End}, Text}};
    if (!Old.Successor.empty() && !Old.Detail.empty() &&
        none_of(Use.File->includes(),
                [&](const Inclusion &Line) { return "<" + Line.Name + ">" == Old.Detail; }))
      Found.Helpers.insert(inclusionFor(*Use.File, Use.Name.Begin, Old.Detail.str()));
    if (Found.Reason.empty())
      Replaced.emplace(Found.Edits.begin()->Where, Found);
    Plan.report(Found);
  }

  /// A template argument, with the removed names in it replaced.
  std::string edited(const Span &Argument, Proposal &Outer) const {
    std::string Text;
    unsigned Copied = Argument.Begin;
    for (const auto &[Where, Inner] : make_range(Replaced.lower_bound(Argument.start()),
                                                 Replaced.lower_bound(Argument.finish())))
      if (Copied <= Where.Begin) {
        Text += P.text({Where.File, Copied, Where.Begin}).str() + Inner.Edits.begin()->Text;
        Copied = Where.End;
        Outer.Helpers.insert(Inner.Helpers.begin(), Inner.Helpers.end());
      }
    return StringRef(Text + P.text({Argument.File, Copied, Argument.End}).str()).trim().str();
  }

  /// The base gave only typedefs, and those that the project uses move into the class.
  void dropBase(const Qualified &Use) {
    const SourceFile &File = *Use.File;
    Proposal Found = findingFor(Use);
    Tokens Before = File.tokensIn(0, Use.Whole.Begin).drop_back(Use.IsGlobal),
           After = File.tokensIn(Use.Whole.End, UINT_MAX);
    while (!Before.empty() &&
           is_contained({"public", "private", "protected", "virtual"}, Before.back().Text))
      Before = Before.drop_back();
    Tokens Body = After.drop_until(
        [](const RawToken &Token) { return Token.is(tok::l_brace) || Token.is(tok::semi); });
    if (Use.Arguments.size() < 2 || Before.size() < 2 ||
        !is_contained({tok::colon, tok::comma}, Before.back().Kind) || Body.empty() ||
        !is_contained({tok::comma, tok::l_brace}, After[0].Kind) || !Body[0].is(tok::l_brace)) {
      Found.Reason = "it only held typedefs; take it out, and write those that are used";
      return Plan.report(Found);
    }
    if (Before.back().is(tok::colon) && After[0].is(tok::comma))
      Found.Edits = {{{File.path(), Before.back().end(), After[0].end()}, ""}};
    else
      Found.Edits = {{{File.path(), Before.drop_back().back().end(), Use.Whole.End}, ""}};
    std::vector<StringRef> Typedefs = {"argument_type", "result_type"};
    if (Use.Arguments.size() == 3)
      Typedefs = {"first_argument_type", "second_argument_type", "result_type"};
    std::string Text;
    std::string Break = Body.size() > 1 && Body[1].StartsLine && !File.macroAround(Use.Name.Begin)
                            ? (File.lineEnding() + File.indentAt(Body[1].Begin)).str()
                            : " ";
    for (auto [Name, Type] : zip(Typedefs, Use.Arguments))
      if (!P.spellingsOf(Name).empty() &&
          none_of(Body.take_front(closingBracket(Body).value_or(0)), [&](const RawToken &Token) {
            return Token.Text == Name && (&Token)[1].is(tok::semi);
          }))
        Text += formatv("{0}typedef {1} {2};", Break, P.text(Type).trim(), Name);
    Tokens Head = Before.take_back(find_if(reverse(Before),
                                           [](const RawToken &Token) {
                                             return Token.Text == "struct" || Token.Text == "class";
                                           }) -
                                   Before.rbegin() + 1);
    if (!Text.empty())
      Found.Edits.insert(
          {spanOf(File, Body[0]).finish(),
           Head[0].Text == "class" ? Break + "public:" + Text + Break + "private:" : Text});
    Plan.report(Found);
  }

  /// `cuda::std::identity` would not convert its argument.
  void replaceIdentity(const Qualified &Use) {
    Proposal Found = findingFor(Use);
    const SourceFile &File = *Use.File;
    if (Use.Arguments.empty() || is_contained({"", "void"}, P.text(Use.Arguments[0]).trim())) {
      Found.Versions.Successor = 12000;
      Found.Edits = {{Use.Whole, Use.IsGlobal || !isCudaHidden() ? "cuda::std::identity"
                                                                 : "::cuda::std::identity"}};
      return Plan.report(Found);
    }
    std::string Name = Plan.freshName("identity in " + File.path(), "Identity");
    Helper Functor = inclusionFor(File, Use.Name.Begin, "");
    Functor.Order = Helper::Declaration;
    Functor.Code = "template <class T> struct " + Name +
                   " { __host__ __device__ T operator()(const T &value) const { return value; } };";
    Found.Helpers = {Functor};
    Found.Edits = {{{File.path(), Use.Whole.Begin, Use.Name.End}, Name}};
    Plan.report(Found);
  }

  void planCubCalls() {
    for (StringRef Macro : {"CUB_MAX", "CUB_MIN"})
      for (const Span &Use :
           Plan.definitionsOf(Macro).empty() ? Plan.ownSpellings(Macro) : std::vector<Span>())
        if (std::optional<WrittenCall> Call = callAt(P.file(Use.File), Use);
            Call && Call->Arguments.size() == 2)
          Plan.report(
              {Use,
               Macro.str() + " was removed in CUDA 13",
               {Removal},
               {{Call->whole(),
                 formatv("({1} {2} {0} ? {1} : {0})", asOperand(P.text(Call->Arguments[0])),
                         asOperand(P.text(Call->Arguments[1])), Macro == "CUB_MAX" ? '>' : '<')}}});
    planDebugArguments(Plan);
  }

  Planner &Plan;
  const Program &P;
  std::set<StringRef> Bundled;
  std::map<Span, Proposal> Replaced;
};

} // namespace

void planCccl(Planner &Plan) { CcclPlanner(Plan).run(); }

} // namespace cuda_migrate
