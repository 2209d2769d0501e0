#pragma once

#include "matchers/ast/Unit.h"

namespace cuda_migrate {

/// The header of C or POSIX for a global name, or that of C++ for a name in `std`. Empty if there
/// is none, or if the name is too common to tell.
llvm::StringRef globalHeaderFor(llvm::StringRef Name);
llvm::StringRef stdHeaderFor(llvm::StringRef Name);
bool isStandardHeader(llvm::StringRef Header);

/// Whether nvcc includes it in every CUDA unit. Clang's list is another.
bool comesWithNvcc(llvm::StringRef Header);
/// Whether the unit's own `#include` lines lead to a header with one of these file names.
bool includesItself(const Unit &U, llvm::ArrayRef<llvm::StringRef> Headers);
/// Whether only Clang declares this type of `stdint.h` in a CUDA unit, and nvcc would not.
bool isOnlyClangs(const Unit &U, llvm::StringRef Type);

inline constexpr llvm::StringRef TypesOfStdint[] = {"uint8_t", "uint16_t", "uint32_t", "uint64_t",
                                                    "uintptr_t"};

} // namespace cuda_migrate
