#pragma once

#include "matchers/source/Program.h"

/// What a unit shows of its threads, and of who calls whom.
namespace cuda_migrate {

class Unit;

inline constexpr llvm::StringRef ThreadExit = "cudaThreadExit";
/// Each is given the function that the new thread runs.
inline constexpr llvm::StringRef ThreadStarters[] = {
    "pthread_create", "thrd_create",     "CreateThread",      "_beginthread",
    "_beginthreadex", "AfxBeginThread",  "QueueUserWorkItem", "SDL_CreateThread",
    "g_thread_new",   "g_thread_create", "cutStartThread"};

/// A use of one of the project's functions, or of cudaThreadExit.
struct ThreadUse {
  Span Where;
  /// As `linkId` gives them. There is no user at file scope.
  std::string Used, User;
  std::string UserName;
  /// Why this use may not be the main thread's, whoever calls the user.
  std::string Doubt;
  /// The doubt holds only if some thread makes calls that no name shows.
  bool IsIndirect = false;
};

/// A use of cudaThreadExit, and whether it is the statement right after a cudaDeviceReset.
struct ExitAfterReset {
  Span Where;
  bool Holds = false;
};

/// A call that starts a thread. It has no routine unless it names one.
struct ThreadStart {
  Span Where;
  std::string Routine;
  /// Only the instances of a template run, and each has a fact of its own.
  bool IsInTemplate = false;
};

/// A definition whose calls all name their functions.
struct PlainFunction {
  std::string Id;
};

/// Whether the project has OpenMP regions, or threads that a class starts.
bool hasThreadLibrary(const Program &P);
bool startsThreads(const Program &P);

/// Records `ExitAfterReset`, and the other facts if the project has both threads and
/// cudaThreadExit.
void collectThreadUses(Unit &U);

} // namespace cuda_migrate
