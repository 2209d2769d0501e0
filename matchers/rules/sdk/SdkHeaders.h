#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace cuda_migrate {

/// Of the names of the generated headers.
inline constexpr llvm::StringRef HelperStem = "sdk_helpers", MathStem = "sdk_math";

enum class SdkHeader { None, Helpers, Math, Unsupported };

/// By the name in an `#include` line.
SdkHeader sdkHeaderKind(llvm::StringRef Name);

/// cutil and shrUtils came with the SDKs up to 4.2, and the `helper_` headers with later samples.
enum class SdkGeneration { Any, Cutil, Samples };

SdkGeneration generationOfHeader(llvm::StringRef Name);
/// By a name that starts a part of the template.
SdkGeneration generationOfHelper(llvm::StringRef Name);

/// What a `GeneratedHeader` is cut from.
std::string helperTemplate();
llvm::StringRef mathTemplate();

/// Of a path or the name in an `#include`, with either slash.
llvm::StringRef fileNameOf(llvm::StringRef Path);
/// Whether a function or a macro is named as the SDK named its own.
bool looksLikeHelper(llvm::StringRef Name);

} // namespace cuda_migrate
