#include "matchers/rules/cxx/Headers.h"

#include "clang/Lex/HeaderSearch.h"
#include "clang/Tooling/Inclusions/StandardLibrary.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <deque>

using namespace clang;
namespace stdlib = tooling::stdlib;

namespace cuda_migrate {
namespace {

/// POSIX and glibc, and what Clang's tables give to several headers or to none.
constexpr std::pair<StringRef, StringRef> GlobalNames[] = {
    {"unistd.h", "access alarm chdir close dup dup2 execl execlp execv execvp fork fsync ftruncate "
                 "getcwd gethostname getopt getpagesize getpid getppid getuid isatty lseek optarg "
                 "opterr optind optopt pipe pread pwrite read readlink rmdir sleep sysconf unlink "
                 "usleep write STDIN_FILENO STDOUT_FILENO STDERR_FILENO F_OK R_OK W_OK X_OK"},
    {"getopt.h", "getopt_long getopt_long_only no_argument optional_argument required_argument"},
    {"fcntl.h", "fcntl open O_APPEND O_CREAT O_RDONLY O_RDWR O_TRUNC O_WRONLY"},
    {"sys/stat.h", "chmod fstat lstat mkdir umask S_ISDIR S_ISREG S_IRUSR S_IWUSR S_IRWXU"},
    {"sys/time.h", "gettimeofday timeradd timersub"},
    {"sys/types.h", "off_t pid_t ssize_t u_char u_int u_int32_t u_int64_t uint ulong ushort"},
    {"malloc.h", "memalign"},
    {"strings.h", "bzero strcasecmp strncasecmp"},
    {"string.h", "strdup strndup strsep strtok_r"},
    {"stdio.h", "EOF FILE SEEK_CUR SEEK_END SEEK_SET fileno pclose popen stderr stdin stdout"},
    {"stdlib.h", "EXIT_FAILURE EXIT_SUCCESS RAND_MAX abs alloca drand48 labs lrand48 mkstemp "
                 "posix_memalign setenv srand48 srandom"},
    {"stddef.h", "NULL offsetof ptrdiff_t size_t"},
    {"stdarg.h", "va_arg va_end va_list va_start"},
    {"math.h", "M_E M_LN2 M_PI M_PI_2 M_PI_4 M_SQRT2 isfinite isinf isnan"},
    {"limits.h", "PATH_MAX"},
    {"time.h", "CLOCK_MONOTONIC CLOCK_REALTIME clock_gettime nanosleep"},
    {"assert.h", "assert"},
    {"errno.h", "errno"},
};
constexpr std::pair<StringRef, StringRef> StdNames[] = {
    {"algorithm", "remove"},
    {"cmath", "abs"},
    {"cstddef", "size_t"},
    {"iostream", "endl flush"},
    {"utility", "move swap"},
    {"fstream", "basic_filebuf basic_fstream basic_ifstream basic_ofstream"},
    {"sstream", "basic_istringstream basic_ostringstream basic_stringstream"},
};
/// The others declare words such as `I`, `complex` and `bool`, which programs define themselves.
constexpr StringRef HeadersOfC[] = {"ctype.h",  "errno.h",  "float.h",  "inttypes.h", "limits.h",
                                    "locale.h", "math.h",   "setjmp.h", "signal.h",   "stdint.h",
                                    "stdio.h",  "stdlib.h", "string.h", "time.h"};

StringRef findIn(ArrayRef<std::pair<StringRef, StringRef>> Table, StringRef Name) {
  for (auto [Header, Names] : Table)
    if (llvm::is_contained(llvm::split(Names, ' '), Name))
      return Header;
  return "";
}

StringRef headerOf(std::optional<stdlib::Symbol> Symbol) {
  return Symbol && Symbol->header() ? Symbol->header()->name().trim("<>") : "";
}

} // namespace

StringRef globalHeaderFor(StringRef Name) {
  StringRef OfC = headerOf(stdlib::Symbol::named("", Name, stdlib::Lang::C));
  StringRef Listed = findIn(GlobalNames, Name);
  return Listed.empty() && llvm::is_contained(HeadersOfC, OfC) ? OfC : Listed;
}

StringRef stdHeaderFor(StringRef Name) {
  StringRef Listed = findIn(StdNames, Name);
  return Listed.empty() ? headerOf(stdlib::Symbol::named("std::", Name)) : Listed;
}

bool isStandardHeader(StringRef Header) {
  return stdlib::Header::named(("<" + Header + ">").str()) ||
         stdlib::Header::named(("<" + Header + ">").str(), stdlib::Lang::C);
}

bool comesWithNvcc(StringRef Header) {
  return llvm::is_contained({"ctype.h", "limits.h", "math.h", "stddef.h", "stdlib.h", "string.h",
                             "strings.h", "sys/types.h", "time.h", "cmath", "cstdlib", "limits",
                             "new", "type_traits", "utility"},
                            Header);
}

/// Guards keep the preprocessor from following a line to a header that Clang has brought in
/// already, so the lines are followed here: in every branch, but only to files that were read.
bool includesItself(const Unit &U, ArrayRef<StringRef> Headers) {
  std::deque<std::pair<std::string, std::string>> Pending;
  for (const std::string &Path : llvm::make_first_range(U.index().Files))
    for (const Inclusion &Line : U.file(Path).includes())
      if (U.index().covers({Path, Line.Offset, Line.Offset}))
        Pending.emplace_back(Path, Line.Name);

  Preprocessor &PP = U.preprocessor();
  llvm::DenseSet<const FileEntry *> Seen;
  for (; !Pending.empty(); Pending.pop_front()) {
    auto [From, Name] = Pending.front();
    std::vector<StringRef> Dirs = {llvm::sys::path::parent_path(From)};
    for (const DirectoryLookup &Dir : PP.getHeaderSearchInfo().search_dir_range())
      Dirs.push_back(Dir.getName());
    for (StringRef Dir : Dirs) {
      std::string Path = pathFrom(Dir, Name);
      OptionalFileEntryRef File = PP.getFileManager().getOptionalFileRef((Dir + "/" + Name).str());
      if (!File || U.index().Files.contains(Path) || !PP.alreadyIncluded(*File) ||
          !Seen.insert(&File->getFileEntry()).second)
        continue;
      if (llvm::is_contained(Headers, llvm::sys::path::filename(Name)))
        return true;
      if (auto Bytes = PP.getFileManager().getBufferForFile(*File)) {
        SourceFile Header(Path, (*Bytes)->getBuffer().str());
        for (const Inclusion &Line : Header.includes())
          Pending.emplace_back(Path, Line.Name);
      }
    }
  }
  return false;
}

bool isOnlyClangs(const Unit &U, StringRef Type) {
  return U.context().getLangOpts().CUDA && llvm::is_contained(TypesOfStdint, Type) &&
         !includesItself(U, {"stdint.h", "cstdint", "stdint-uintn.h"});
}

} // namespace cuda_migrate
