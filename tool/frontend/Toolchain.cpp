#include "tool/frontend/Toolchain.h"

#include "matchers/model/Failure.h"
#include "tool/frontend/Cache.h"
#include "tool/project/Tree.h"

#include "clang/Basic/Version.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <dlfcn.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Empty if the folder holds no toolkit. conda keeps one only under the name of its platform.
std::string toolkitIn(StringRef Dir) {
  for (StringRef Below : {"", "/targets/x86_64-linux", "/targets/sbsa-linux"})
    if (sys::fs::exists(Dir + Below + "/include/cuda_runtime.h"))
      return (Dir + Below).str();
  return "";
}

Expected<std::string> findToolkit(StringRef CudaPath) {
  std::string Named =
      CudaPath.empty() ? sys::Process::GetEnv("CUDA_PATH").value_or("") : CudaPath.str();
  SmallString<128> Real;
  if (Named == "none")
    return "";
  if (!Named.empty()) {
    if (sys::fs::real_path(Named, Real) || toolkitIn(Real).empty())
      return failure("{0} has no include/cuda_runtime.h; set {1} to the CUDA Toolkit's top folder",
                     Named, CudaPath.empty() ? "CUDA_PATH" : "--cuda-path");
    return toolkitIn(Real);
  }
  if (ErrorOr<std::string> Nvcc = sys::findProgramByName("nvcc");
      Nvcc && !sys::fs::real_path(*Nvcc, Real))
    if (std::string Top = toolkitIn(sys::path::parent_path(sys::path::parent_path(Real)));
        !Top.empty())
      return Top;
  for (StringRef Usual : {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"})
    if (std::string Top = toolkitIn(Usual); !Top.empty())
      return Top;
  return "";
}

/// The program or library that holds a function. As a plugin, our code is not in the program.
template <class Function> std::string fileWith(Function *Code) {
  Dl_info Holder{};
  dladdr(reinterpret_cast<void *>(Code), &Holder);
  SmallString<256> Path(sys::fs::getMainExecutable(nullptr, nullptr));
  if (sys::path::filename(Holder.dli_fname).contains(".so"))
    (void)sys::fs::real_path(Holder.dli_fname, Path);
  return std::string(Path);
}

std::string besideProgram(const Twine &Path) {
  return pathFrom(sys::path::parent_path(fileWith(findResource)), Path.str());
}

std::vector<std::string> childrenOf(const Twine &Dir) {
  std::vector<std::string> Paths;
  std::error_code Failed;
  for (sys::fs::directory_iterator Entry(Dir, Failed), End; !Failed && Entry != End;
       Entry.increment(Failed))
    Paths.push_back(Entry->path());
  return Paths;
}

/// The native GCCs below a prefix, such as /usr/lib/gcc/x86_64-linux-gnu/12, the newest first.
std::vector<std::string> gccsIn(StringRef Prefix) {
  std::vector<std::string> Found;
  Triple::ArchType Native = Triple(sys::getProcessTriple()).getArch();
  for (StringRef Below : {"/lib/gcc", "/lib64/gcc"})
    for (const std::string &Dir : childrenOf(Prefix + Below))
      if (Triple Target(Triple::normalize(sys::path::filename(Dir)));
          Target.getArch() == Native && Target.isOSLinux())
        append_range(Found, childrenOf(Dir));
  sort(Found, [](StringRef Left, StringRef Right) {
    int Order = sys::path::filename(Left).compare_numeric(sys::path::filename(Right));
    return Order != 0 ? Order > 0 : Left < Right;
  });
  return Found;
}

std::vector<std::string> prefixesForGcc() {
  std::vector<std::string> Prefixes;
  SmallString<128> Real;
  if (ErrorOr<std::string> Compiler = sys::findProgramByName("g++");
      Compiler && !sys::fs::real_path(*Compiler, Real))
    Prefixes.push_back(pathFrom(Real, "../.."));
  if (std::optional<std::string> Conda = sys::Process::GetEnv("CONDA_PREFIX"))
    Prefixes.push_back(*Conda);
  Prefixes.push_back(besideProgram(".."));
  Prefixes.emplace_back("/usr");
  return Prefixes;
}

} // namespace

Expected<std::string> findResource(StringRef Name) {
  std::string Path = besideProgram("../share/cuda-migrate/" + Name);
  if (!sys::fs::exists(Path))
    return failure("{0} is missing; keep the folders bin and share together, or build again", Path);
  return Path;
}

Expected<std::string> readResource(StringRef Name) {
  Expected<std::string> Path = findResource(Name);
  if (!Path)
    return Path;
  Expected<std::string> Text = readBytes(*Path);
  return Text ? std::move(Text) : createFileError(*Path, Text.takeError());
}

Expected<Toolchain> Toolchain::find(StringRef CudaPath) {
  Toolchain Found;
  Found.Plain = sys::Process::GetEnv("CUDA_MIGRATE_PLAIN_PARSE").has_value();
  if (Error Missing = findToolkit(CudaPath).moveInto(Found.Toolkit))
    return Missing;
  if (Error Missing = findResource("include").moveInto(Found.OwnHeaders))
    return Missing;
  Found.ClangResources = besideProgram(CLANG_HEADERS);
  if (!sys::fs::exists(Found.ClangResources + "/include/stddef.h"))
    return failure("Clang's own headers are not in {0}; {1}", Found.ClangResources,
                   sys::path::is_absolute(CLANG_HEADERS)
                       ? "install libclang-common-22-dev"
                       : "keep the folders bin and lib together, or install again");
  if (Error Missing = Found.findStandardLibrary())
    return Missing;
  for (Language Lang : {Language::C, Language::Cuda})
    if (Error Refused = Found.configure(Lang))
      return Refused;
  return Found;
}

/// Configures C++. Clang chooses the system's newest GCC, even one that is installed without g++.
Error Toolchain::findStandardLibrary() {
  auto Finds = [&](StringRef Header) {
    return any_of(Invocations.at(Language::Cxx)->getHeaderSearchOpts().UserEntries,
                  [&](const auto &Entry) { return sys::fs::exists(Entry.Path + "/" + Header); });
  };
  auto IsComplete = [&] { return Finds("cstdlib") && Finds("features.h"); };
  if (Error Refused = configure(Language::Cxx))
    return Refused;
  if (IsComplete())
    return Error::success();
  for (const std::string &Prefix : prefixesForGcc())
    for (const std::string &Dir : gccsIn(Prefix)) {
      Gcc = Dir;
      if (!errorToBool(configure(Language::Cxx)) && IsComplete())
        return Error::success();
    }
  return failure("the C++ standard headers were not found; install g++ (gcc-c++ on RHEL, gxx in "
                 "conda), or put one on the PATH");
}

Expected<Toolchain> Toolchain::forDevice(StringRef Gpu) const {
  Toolchain Device = *this;
  Device.Architecture = Gpu;
  if (Error Refused = Device.configure(Language::Cuda))
    return Refused;
  return Device;
}

Error Toolchain::configure(Language Lang) {
  std::string Headers = Toolkit.empty() ? OwnHeaders + "/no-toolkit" : Toolkit + "/include";
  std::string Libraries = Headers + "/cccl", ToolkitOption = "--cuda-path=" + Toolkit;
  std::string Optional = OwnHeaders + "/optional", Gpu = "--cuda-gpu-arch=sm_" + Architecture;
  std::string GccOption = "--gcc-install-dir=" + Gcc;
  // Without spell checking, Clang does not "correct" h_table to d_table.
  std::vector<const char *> Arguments = {
      "clang", "-fsyntax-only", "-resource-dir", ClangResources.c_str(), "-Wno-everything",
      "-ferror-limit=0", "-fno-spell-checking", "-fno-caret-diagnostics",
      // The C library must stay behind the C++ one.
      Toolkit == "/usr" ? "-idirafter" : "-isystem", Headers.c_str(), "-isystem",
      Libraries.c_str()};
  auto Add = [&](std::initializer_list<const char *> More) { append_range(Arguments, More); };
  if (!Gcc.empty())
    Add({GccOption.c_str()});
  if (Lang == Language::C)
    Add({"-xc", "-std=gnu17"});
  else
    Add({Lang == Language::Cuda ? "-xcuda" : "-xc++", "-std=gnu++17",
         "-fpch-instantiate-templates"});
  if (Lang == Language::Cuda)
    Add({Architecture.empty() ? "--cuda-host-only" : "--cuda-device-only", "-nocudalib",
         Toolkit.empty() ? "-nocudainc" : ToolkitOption.c_str()});
  if (Lang == Language::Cuda && !Architecture.empty())
    Add({Gpu.c_str()});
  if (!Toolkit.empty() && !sys::fs::exists(Headers + "/curand_mtgp32_kernel.h"))
    Add({"-idirafter", Optional.c_str()});
  Add({"/dev/null"});

  clang::DiagnosticOptions Options;
  clang::TextDiagnosticBuffer Messages;
  auto Diagnostics = makeIntrusiveRefCnt<clang::DiagnosticsEngine>(
      clang::DiagnosticIDs::create(), Options, &Messages, /*ShouldOwnClient=*/false);
  Invocations[Lang] = clang::createInvocation(Arguments, {.Diags = Diagnostics});
  if (Messages.err_begin() != Messages.err_end() || !Invocations[Lang])
    return failure("Clang cannot use the CUDA Toolkit in {0}: {1}. Name another with --cuda-path, "
                   "or pass --cuda-path none",
                   Toolkit,
                   Messages.err_begin() == Messages.err_end() ? "no reason given"
                                                              : Messages.err_begin()->second);
  return Error::success();
}

std::vector<std::string> Toolchain::systemDirs() const {
  std::vector<std::string> Dirs;
  for (const auto &Entry : Invocations.at(Language::Cuda)->getHeaderSearchOpts().UserEntries)
    Dirs.push_back(Entry.Path);
  return Dirs;
}

std::string Toolchain::identity() const {
  std::string Identity = bytesOf(Toolkit, OwnHeaders, Architecture, Plain, systemDirs());
  for (const std::string &Path : {fileWith(findResource), fileWith(clang::getClangFullVersion)})
    if (sys::fs::file_status Status; !sys::fs::status(Path, Status))
      Identity += bytesOf(Path, Status.getSize(), Status.getUniqueID().getFile(),
                          Status.getLastModificationTime().time_since_epoch().count());
  return bytesOf(hashOf(Identity));
}

std::shared_ptr<clang::CompilerInvocation> Toolchain::invocation(Language Lang) const {
  return std::make_shared<clang::CompilerInvocation>(*Invocations.at(Lang));
}

} // namespace cuda_migrate
