#pragma once

#include "matchers/model/Index.h"
#include "matchers/model/Version.h"

#include "llvm/ADT/STLExtras.h"

namespace cuda_migrate {

/// A runtime function that used to take a symbol's name.
struct SymbolApi {
  llvm::StringRef Name;
  unsigned SymbolArgument;
  SymbolKind Takes;
};

inline constexpr SymbolApi SymbolApis[] = {
    {"cudaMemcpyToSymbol", 0, SymbolKind::Variable},
    {"cudaMemcpyToSymbolAsync", 0, SymbolKind::Variable},
    {"cudaMemcpyFromSymbol", 1, SymbolKind::Variable},
    {"cudaMemcpyFromSymbolAsync", 1, SymbolKind::Variable},
    {"cudaGetSymbolAddress", 1, SymbolKind::Variable},
    {"cudaGetSymbolSize", 1, SymbolKind::Variable},
    {"cudaFuncGetAttributes", 1, SymbolKind::Kernel},
    {"cudaFuncSetCacheConfig", 0, SymbolKind::Kernel},
    {"cudaFuncSetSharedMemConfig", 0, SymbolKind::Kernel},
    {"cudaGetTextureReference", 1, SymbolKind::TextureOrSurface},
    {"cudaGetSurfaceReference", 1, SymbolKind::TextureOrSurface},
};

inline const SymbolApi *findSymbolApi(llvm::StringRef Name) {
  const auto *Found = std::ranges::find(SymbolApis, Name, &SymbolApi::Name);
  return Found == std::end(SymbolApis) ? nullptr : Found;
}

/// Those that every toolkit has.
inline std::vector<llvm::StringRef> symbolApiNames() {
  std::vector<llvm::StringRef> Names;
  for (const SymbolApi &Api : SymbolApis)
    if (Api.Takes != SymbolKind::TextureOrSurface)
      Names.push_back(Api.Name);
  return Names;
}

/// From CUDA 12 on, texture-reference replaces the references, and with them their names.
inline bool isInTarget(SymbolKind Kind, const VersionRange &Versions) {
  return Kind != SymbolKind::TextureOrSurface || Versions.Target < Version(12);
}

inline llvm::StringRef noun(SymbolKind Kind) {
  if (Kind == SymbolKind::TextureOrSurface)
    return "texture or surface";
  return Kind == SymbolKind::Kernel ? "kernel" : "device symbol";
}

} // namespace cuda_migrate
