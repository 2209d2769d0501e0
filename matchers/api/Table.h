#pragma once

#include "matchers/model/ApiChange.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace cuda_migrate {

inline constexpr llvm::StringLiteral ProjectApiRule = "project-api",
                                     RuntimeHeader = "cuda_runtime.h";

/// The rows of tables/, with those of tables/generated that they do not replace.
llvm::ArrayRef<ApiChange> apiChanges();

/// Rows in their order, by the last identifier of their name. A header's key is its whole name.
using ApiIndex = llvm::StringMap<std::vector<const ApiChange *>>;
ApiIndex indexOf(llvm::ArrayRef<ApiChange> Rows);
/// Those of `apiChanges`.
llvm::ArrayRef<const ApiChange *> apiChangesFor(llvm::StringRef Key);

/// Whether the rule has no code of its own for its rows.
bool isTableRule(llvm::StringRef Rule);

/// The qualified name that `With` starts with.
llvm::StringRef successorOf(const ApiChange &Row);
/// Replaces each `$name` in a row's text.
std::string substitute(llvm::StringRef Text,
                       llvm::function_ref<std::string(llvm::StringRef)> Value);
/// Says what is wrong with a row that is to join these.
llvm::Error checkRow(const ApiChange &Row, llvm::ArrayRef<ApiChange> Others);

/// `cudaThreadExit was removed in CUDA 13`.
std::string messageFor(const ApiChange &Row);
/// What to do about a use that gets no fix.
std::string adviceFor(const ApiChange &Row);
/// The row as a line of the manual.
std::string describe(const ApiChange &Row);

} // namespace cuda_migrate
