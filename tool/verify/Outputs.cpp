#include "tool/verify/Outputs.h"

#include "tool/project/Printable.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr size_t ShownBefore = 80, ShownAfter = 120;

/// Takes a decimal number, with the blanks that pad it to a column. The digits of `x1` or `0x1f`
/// are none, and neither are those of a checksum such as `12ab34`.
std::optional<double> takeNumber(StringRef Line, size_t &At) {
  StringRef Rest = Line.substr(At).ltrim(" \t");
  char Before = Rest.begin() == Line.begin() ? ' ' : Rest.begin()[-1];
  if (!Rest.starts_with("+-"))
    Rest.consume_front("+");
  bool HasSign = Line.substr(At).starts_with("-") || Line.substr(At).starts_with("+");
  if (!HasSign && (isAlnum(Before) || Before == '_' || Before == '.'))
    return std::nullopt;
  double Value = 0;
  auto [End, Problem] = std::from_chars(Rest.begin(), Rest.end(), Value);
  if (Problem != std::errc() || !std::isfinite(Value))
    return std::nullopt;
  StringRef Number = Rest.take_front(End - Rest.begin()), After = Rest.substr(Number.size());
  if (!Number.contains('.') && !After.empty() && isAlpha(After[0]))
    return std::nullopt;
  At = End - Line.begin();
  return Value;
}

bool isClose(double A, double B, double Tolerance) {
  // In binary, 0.4 - 0.3 is a little more than 0.1.
  constexpr double Slack = 1 + 1e-9;
  return std::abs(A - B) <= Tolerance * Slack * std::max({1.0, std::abs(A), std::abs(B)});
}

/// Where two lines part, in each.
std::optional<std::pair<size_t, size_t>> mismatch(StringRef Left, StringRef Right,
                                                  std::optional<double> Tolerance) {
  size_t L = 0, R = 0;
  while (L < Left.size() && R < Right.size()) {
    size_t AfterL = L, AfterR = R;
    // Within a run of blanks, the first has been tried.
    bool MayBeNumber = Tolerance && !(L > 0 && isSpace(Left[L - 1]) && isSpace(Left[L]));
    std::optional<double> A = MayBeNumber ? takeNumber(Left, AfterL) : std::nullopt;
    std::optional<double> B = A ? takeNumber(Right, AfterR) : std::nullopt;
    if (B && !isClose(*A, *B, *Tolerance))
      break;
    if (B) {
      L = AfterL;
      R = AfterR;
    } else if (Left[L] == Right[R]) {
      ++L;
      ++R;
    } else {
      break;
    }
  }
  if (L == Left.size() && R == Right.size())
    return std::nullopt;
  return std::pair(L, R);
}

std::string around(StringRef Line, size_t At) {
  size_t Begin = At > ShownBefore ? At - ShownBefore : 0, End = At + ShownAfter;
  return (Begin ? "..." : "") + printable(Line.slice(Begin, End)) +
         (End < Line.size() ? "..." : "");
}

} // namespace

std::optional<OutputDifference> firstDifference(StringRef Wanted, StringRef Printed,
                                                std::optional<double> Tolerance) {
  Wanted.consume_front("\xEF\xBB\xBF");
  Printed.consume_front("\xEF\xBB\xBF");
  for (unsigned Line = 1; !Wanted.empty() || !Printed.empty(); ++Line) {
    StringRef Left = Wanted.split('\n').first.rtrim('\r'),
              Right = Printed.split('\n').first.rtrim('\r');
    if (Wanted.empty())
      return OutputDifference{Line, "(the end)", around(Right, 0)};
    if (Printed.empty())
      return OutputDifference{Line, around(Left, 0), "(the end)"};
    if (auto Places = mismatch(Left, Right, Tolerance))
      return OutputDifference{Line, around(Left, Places->first), around(Right, Places->second)};
    Wanted = Wanted.split('\n').second;
    Printed = Printed.split('\n').second;
  }
  return std::nullopt;
}

} // namespace cuda_migrate
