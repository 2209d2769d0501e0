#include "tool/machine/GpuArchitecture.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

struct Lifetime {
  unsigned Number;
  Release First, Dropped;
};

constexpr Lifetime Lifetimes[] = {
    {10, 1000, 6050},  {11, 1000, 7000},    {12, 2000, 7000},  {13, 2000, 7000},  {20, 3000, 9000},
    {21, 3020, 9000},  {30, 4020, 11000},   {32, 6000, 11000}, {35, 5000, 12000}, {37, 6050, 12000},
    {50, 6000, 13000}, {52, 7000, 13000},   {53, 7000, 13000}, {60, 8000, 13000}, {61, 8000, 13000},
    {62, 8000, 13000}, {70, 9000, 13000},   {72, 9010, 13000}, {75, 10000},       {80, 11000},
    {86, 11010},       {87, 11040},         {88, 13000},       {89, 11080},       {90, 11080},
    {100, 12080},      {101, 12080, 13000}, {103, 12090},      {110, 13000},      {120, 12080},
    {121, 12090}};

Lifetime lifetimeOf(unsigned Number) {
  const Lifetime *Found = std::ranges::find(Lifetimes, Number, &Lifetime::Number);
  return Found == std::end(Lifetimes) ? Lifetime() : *Found;
}

} // namespace

std::optional<GpuArchitecture> GpuArchitecture::parse(StringRef Text) {
  if (!Text.consume_front("sm_"))
    Text.consume_front("compute_");
  GpuArchitecture Parsed;
  if (Text.ends_with("a") || Text.ends_with("f")) {
    Parsed.Suffix = Text.back();
    Text = Text.drop_back();
  }
  auto [Major, Minor] = Text.split('.');
  if ((Text.contains('.') && Minor.size() != 1) ||
      !to_integer((Major + Minor).str(), Parsed.Number, 10))
    return std::nullopt;
  return Parsed;
}

std::string GpuArchitecture::code() const {
  return Suffix ? utostr(Number) + Suffix : utostr(Number);
}

Release GpuArchitecture::firstToolkit() const {
  Release First = lifetimeOf(Number).First;
  if (!First || !Suffix)
    return First;
  if (Suffix == 'a')
    return Number < 90 ? 0 : std::max(First, 12000U);
  return Number < 100 ? 0 : std::max(First, 12090U);
}

Release GpuArchitecture::droppedBy() const { return lifetimeOf(Number).Dropped; }

bool GpuArchitecture::isIn(Release Toolkit) const {
  return firstToolkit() && firstToolkit() <= Toolkit && (!droppedBy() || Toolkit < droppedBy());
}

bool GpuArchitecture::runsOn(unsigned Gpu, bool AsPtx) const {
  if (Suffix == 'a')
    return Gpu == Number;
  bool IsOfFamily = Gpu / 10 == Number / 10;
  return Gpu >= Number && (IsOfFamily || (AsPtx && !Suffix));
}

std::vector<GpuArchitecture> architecturesOf(Release Toolkit) {
  std::vector<GpuArchitecture> Found;
  for (const Lifetime &Next : Lifetimes)
    if (GpuArchitecture Plain{Next.Number}; Plain.isIn(Toolkit))
      Found.push_back(Plain);
  return Found;
}

} // namespace cuda_migrate
