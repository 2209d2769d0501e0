#include "tool/report/Symptoms.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace cuda_migrate {
namespace {

/// What follows a name that nvcc, g++ or gcc does not know.
#define UNDECLARED                                                                                 \
  " (is undefined($|[^ ])|was not declared|undeclared|has not been declared|does not name a type)"

constexpr llvm::StringRef Fix = Symptom::Fix;

constexpr Symptom OfDeviceLinkAndSymbols[] = {
    {"(Undefined reference to|Unresolved extern function) '(cuda[A-Za-z0-9_]+)'",
     "unresolved-device-function",
     "Device code launches a kernel or calls the runtime. Compile with -rdc=true and link with "
     "-lcudadevrt.",
     ""},
    {"Undefined reference to '((_ZL?[0-9]+)?(curand|skipahead)[A-Za-z0-9_]*)'",
     "fortran-device-binding",
     "cuRAND's device routines are overloaded, inline C++ functions, so no library exports this "
     "name. A Fortran interface needs an extern \"C\" wrapper to bind to.",
     Fix, true},
    {"Unresolved extern function '([^']+)'", "unresolved-device-function",
     "Device code calls a function that its own file does not define. It is in another file, lacks "
     "__device__, has another signature, or does not exist.",
     Fix, true},
    {"non-inlined call to ([A-Za-z0-9_]+)", "unresolved-device-function",
     "Device code calls a function that its own file does not define, which takes separate "
     "compilation.",
     Fix, true},
    {"nvlink.*Undefined reference to '([^']+)'", "unresolved-device-function",
     "No object in the device link defines this function or variable. Its file is not compiled "
     "with -dc, it "
     "lacks __device__, has another signature, or does not exist. A Fortran interface may also be "
     "bound to a C++ function, whose name is mangled.",
     Fix, true},
    {"nvlink.*Multiple definition of '([^']+)'", "unresolved-device-function",
     "Under separate compilation a device variable or function may be defined in only one file. "
     "Declare it extern in the header and define it once, or make it static.",
     "", true},
    {"undefined reference to .__cudaRegisterLinkedBinary", "unresolved-device-function",
     "Objects made with -dc were linked without a device link. Link with nvcc, or add a step with "
     "nvcc -dlink; the rule's page shows it.",
     ""},
    {"(_ZN[A-Za-z0-9_]+E)[^A-Za-z0-9_].*(was not declared|undeclared|is undefined)",
     "namespaced-enum-argument",
     "nvcc 4.0 writes a broken host stub for a kernel with a template parameter of an enum type "
     "from a namespace.",
     "cuda-migrate fix --oldest 4.0 .", true},
    {"buffer overflow detected.*ptxas|ptxas.*(buffer overflow|died due to signal (6|11))",
     "long-kernel-signature",
     "The ptxas of CUDA 1.1 overflows a buffer when a kernel's mangled name and a parameter's name "
     "are too long together.",
     "cuda-migrate fix --oldest 1.1 ."},
    {"(texture is|surface is) not a template|cudaBindTexture.*(undefined|not "
     "declared)|textureReference.*(undefined|not declared|not name a type)",
     "texture-reference",
     "CUDA 12 removed texture and surface references, and the functions that bind them."},
    {"[Ii]nvalid device symbol|cudaErrorInvalidSymbol", "string-symbol",
     "The runtime was given a string or an address where it wants the symbol itself, as it does "
     "since CUDA 5.0. If check finds none, the program was built for another GPU: see nvcc's "
     "-arch."},
};

constexpr Symptom OfToolkit[] = {
    {"cudaThread(Synchronize|Exit|[GS]et[A-Za-z]+)'" UNDECLARED
     "|(undeclared identifier|reference to) "
     "'cudaThread|'(cudaSetDoubleFor[A-Za-z]+|cudaProfilerInitialize|"
     "cudaLaunchCooperativeKernelMultiDevice|cudaDevicePropDontCare|cuda[A-Za-z]+_v[23])"
     "'" UNDECLARED "|__CUDACC_VER__ is no longer",
     "removed-api",
     "The runtime no longer has this name. Most have a successor, as cudaThreadSynchronize has in "
     "cudaDeviceSynchronize."},
    {"(cuda_(texture|surface)_types|texture_fetch_functions|surface_functions|sm_1[123]_[a-z_]+|"
     "math_functions[a-z_13]*|device_functions[a-z_]*|nvToolsExt[A-Za-z]*)\\.h(pp)?: No such file",
     "removed-header", "The toolkit no longer has this header, or has moved it."},
    {"cudaDeviceProp'.* has no member( named)? "
     "'(clockRate|memoryClockRate|deviceOverlap|computeMode|"
     "kernelExecTimeoutEnabled|maxTexture1DLinear|singleToDoublePrecisionPerfRatio|"
     "cooperativeMultiDeviceLaunch)",
     "device-property",
     "CUDA 13 removed this field of cudaDeviceProp. cudaDeviceGetAttribute gives its value."},
    {"cudaPointerAttributes'.* has no member", "pointer-attributes",
     "CUDA 11 replaced the fields memoryType and isManaged by type."},
    {"to '(cudaMemLocation|CUmemLocation|CUctxCreateParams|(const )?(cuda|CU)[gG]raphEdgeData)|too "
     "few arguments to function '.*(cudaMemPrefetchAsync|cuCtxCreate|cudaGraph)",
     "changed-signature", "This function takes other arguments since CUDA 13."},
    {"'(cudaConfigureCall|cudaSetupArgument|cudaLaunch)'" UNDECLARED, "staged-launch",
     "The runtime no longer launches a kernel in stages. cudaLaunchKernel does it in one call."},
    {"'(u?int_as_float|float_as_u?int|u?mul24|mulhi|mul64hi|trap|brkpt|syncthreads|saturate|"
     "float2u?int|u?int2float)' is undefined",
     "removed-intrinsic",
     "CUDA 12 removed this name of a device function. It has a successor that starts with two "
     "underscores."},
    {"'(atomic[A-Za-z]+|__ldg|__shfl[a-z_]*)[(].*already been defined|more than one instance of "
     "overloaded function '(atomic[A-Za-z]+|__ldg)'",
     "builtin-collision", "The project defines a function that CUDA now has itself."},
    {"__host__ function ?[(]?'cudaDeviceSynchronize'|cudaDeviceSynchronize' is undefined in device "
     "code",
     "device-synchronization",
     "Since CUDA 12 a kernel cannot wait for the kernels that it launched. Move the work that "
     "follows into a kernel on cudaStreamTailLaunch.",
     ""},
    {"calling a __host__ function ?[(]?'operator", "host-operator",
     "Device code uses an operator that is not marked __device__."},
    {"Duplicate definition of label", "ptx-label",
     "The compiler has copied inline PTX that has a label. Put the PTX in braces."},
    {"type 'cudaStream_t' is incompatible with parameter of type 'size_t'", "stream-as-size",
     "The third argument of a launch is the size of its shared memory, and the stream the fourth."},
    {"'__(shfl|shfl_up|shfl_down|shfl_xor|any|all|ballot)' is undefined|'(vote|shfl)' without "
     "'.sync'",
     "maskless-warp-call",
     "Since sm_70 the threads of a warp need not run in step, so a shuffle or a vote must name "
     "them with a mask."},
    {"'?__half'? has no member( named)? 'x'|__half::__x' .*(inaccessible|protected)|from '(const "
     ")?__half' to '(unsigned )?short'",
     "half-bits",
     "A half is no longer a plain struct around its bits. __half_as_ushort gives them."},
    {"convert '(unsigned )?(int|long) ?[*]' to '(size_t|CUdeviceptr) ?[*]'|type '(unsigned "
     ")?(int|long) [*]' is incompatible with parameter of type '(size_t|CUdeviceptr) [*]'",
     "narrow-integer", "Sizes and device addresses have had 64 bits since CUDA 3.2."},
    {"(cutil[a-z_]*|helper_[a-z]+|shrUtils|shrQATest|sdkHelper)\\.h: No such file", "sdk-helper",
     "This header came with the SDK's samples, not with the toolkit."},
    {"(thrust|cub|cuda/std)/[a-z_/.]*: No such file", "thrust-include-path",
     "The header is gone, or the host compiler does not look in include/cccl, where CUDA 13 keeps "
     "Thrust and CUB."},
    {"namespace '(thrust|cub)[A-Za-z0-9_:]*' has no member|is not a member of "
     "'(thrust|cub)'|'(cusparse|cusolver|cublas)[A-Z][A-Za-z0-9_]*'" UNDECLARED,
     "removed-library-api", "The library no longer has this name, or its header is not included."},
    {"no kernel image is available|cudaErrorNoKernelImageForDevice|cudaErrorUnsupportedPtxVersion",
     "removed-architecture",
     "The program holds no code that this GPU and its driver can run. Build for the GPU's "
     "architecture.",
     ""},
};

constexpr Symptom OfBuildFiles[] = {
    {"[{][^ ]*,[^ ]*[}][^ ]*: No such file", "bash-only-recipe",
     "make runs its recipes with /bin/sh, which does not expand braces here."},
    {"\\.cu\\.c(pp)?: No such file", "changed-nvcc-output",
     "nvcc --cuda now names its output NAME.cu.cpp.ii."},
    {"#error.*(__CUDA_ARCH__|[Cc]ompute [Cc]apability)", "defined-cuda-arch",
     "The sources test __CUDA_ARCH__, which nvcc sets only while it compiles for the device.", ""},
    {"Unsupported gpu architecture|Value '(sm|compute)_[0-9]+' is not defined",
     "removed-architecture", "The toolkit no longer compiles for this GPU."},
    {"Unknown option '-(m32|-machine)|32 bit compilation is only", "32-bit-build",
     "nvcc no longer makes 32-bit programs."},
    {"nvcc fatal.*Unknown option '-(f[a-z]+-|fPIC|fopenmp|W[a-z]|march|msse|pthread)",
     "host-flag-for-nvcc", "This is an option of the host compiler, and nvcc does not know it."},
    {"nvcc fatal.*(Unknown option|expected a number)", "removed-flag",
     "nvcc no longer takes this option, or it is the host compiler's and needs -Xcompiler."},
    {"(Thrust|CUB|libcu[+][+]) requires at least C[+][+]|is not defined for option 'std'",
     "old-cxx-standard", "The build asks for a C++ standard that the toolkit no longer takes."},
    {"unsupported GNU version|Failed to preprocess host compiler|(gcc|g[+][+])-?[3-9][.0-9]*: (No "
     "such file|.*not found)",
     "old-host-compiler",
     "The build names a host compiler that is missing, or that the toolkit does not work with."},
    {"Compatibility with CMake < 3.5 has been removed", "old-cmake-version",
     "CMake 4 refuses a cmake_minimum_required below 3.5."},
    {"common[a-z_]*\\.mk'?(: No such file|\\. +Stop|\\.$)", "sdk-makefile",
     "The Makefile includes the rules of the old SDK, which no toolkit has."},
    {"cannot find "
     "-l(cutil|shrutil|GLEW_|paramgl|rendercheck|nvToolsExt|npp[i:]|cublas_device|cudpp|tlshook)",
     "removed-library", "This library came with an old toolkit or its SDK."},
    {"cannot find -l(cudart|cublas|cufft|curand|cusparse)|/nvcc: (No such file|.*not "
     "found)|cuda(_runtime(_api)?)?\\.h: No such file",
     "old-toolkit-path",
     "The build does not look where the toolkit is, or looks in lib for lib64."},
    {"undefined reference to '(__cxa_guard|__gxx_personality|operator (new|delete))",
     "missing-cxx-runtime",
     "nvcc's objects need the C++ runtime, which a C or Fortran compiler does not link."},
    {"undefined reference to '(cudaMalloc|cudaMemcpy|__cudaRegisterFatBinary)'", "link-order",
     "CUDA's runtime is not linked, or comes before the objects that need it."},
    {"libcudart[.a-z0-9]*: error adding symbols: DSO missing", "missing-cuda-runtime",
     "The program calls CUDA's runtime, which only one of its libraries links."},
    {"hidden symbol '.*(isn't defined|is referenced by DSO)|undefined hidden symbol",
     "hidden-device-symbol",
     "Since CUDA 13 a kernel or a device variable is hidden in its shared library."},
    {"undefined reference to 'void [A-Za-z0-9_:]+<", "local-kernel-template",
     "No file instantiates this template for others to use. Since CUDA 13 each instance of a "
     "kernel template is local to its file."},
    {"[\\\\][A-Za-z0-9_]+\\.(h|hpp|cuh): No such file", "windows-include",
     "The #include has backslashes, which only Windows takes."},
};

constexpr Symptom OfHostCode[] = {
    {"(iostream|fstream|iomanip|istream|ostream|streambuf|strstream|sstream|typeinfo)\\.h: No such "
     "file",
     "pre-standard-header", "This header is from before standard C++."},
    {"dynamic exception specification", "exception-specification",
     "C++17 has no throw(TYPE) on a function."},
    {"error: narrowing conversion", "narrowed-constant",
     "Since C++11 a constant in braces must fit its type."},
    {"ordered comparison of pointer with integer|comparison between pointer and "
     "integer|(from|convert) '(char|bool)' to '[^']*[*]'|'std::[a-z_]*stream.* to 'bool'|no match "
     "for 'operator[!=]=' .*stream",
     "lost-conversion", "The code relies on a conversion that C++98 had."},
    {"'(std::)?abs[(]?[a-z &)]*' (is ambiguous|matches the argument list)|'(std::)?make_pair[<']",
     "changed-overload", "The standard library's overloads have changed."},
    {"extra qualification|'constexpr' needed for in-class|specialization cannot have a storage "
     "class|storage class is not allowed in an explicit spec|'bool' in 'operator[+][+]'",
     "old-syntax", "Only old compilers took this form."},
    {"need 'typename' before|use the 'typename' keyword", "dependent-name",
     "A type that depends on a template's arguments needs typename."},
    {"(error: (reference to )?'[a-z_0-9]+' is ambiguous)|(conflicting declaration|invalid "
     "redeclaration of type name) '([a-z ]* )?u(int|short|long)",
     "library-name-clash", "The standard library now has a name that the project declares too."},
    {"unimplemented for this system", "thrust-in-host-file",
     "Thrust is to run this on the device, and nvcc does not compile the file as CUDA."},
    {"[(]\\.bss[+]0x[0-9a-f]+[)]: multiple definition of|\\.h:[0-9]+: multiple definition of "
     "'[A-Za-z0-9_]+'",
     "tentative-definition",
     "Several files define this variable. For C, linkers merged them until GCC 10."},
    {"'(f?printf|sn?printf|std(err|out)|FILE|assert|u?sleep|read|write|close|lseek|getpid|getopt|"
     "gettimeofday|mem(cpy|set|cmp)|str(len|cmp|cpy)|malloc|free|exit|atoi|u?int[0-9]+_t|(INT|UINT|"
     "FLT|DBL)_M[AXIN]+)'" UNDECLARED "|is not a member of 'std'|namespace 'std' has no member",
     "missing-include", "The name's header is not included. Other headers used to bring it along."},
    {": No such file or directory$", "",
     "A file is missing. Install the library or the tool that it belongs to, or correct the path.",
     ""},
};

} // namespace

llvm::ArrayRef<Symptom> allSymptoms() {
  static const auto All = llvm::to_vector(
      llvm::concat<const Symptom>(OfDeviceLinkAndSymbols, OfToolkit, OfBuildFiles, OfHostCode));
  return All;
}

} // namespace cuda_migrate
