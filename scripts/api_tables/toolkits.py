"""The downloaded versions, their libraries, and which headers are parsed together."""

import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

# The first match decides. A header that matches nothing is not compared.
LIBRARIES = {
    "thrust": r"thrust/",
    "cub": r"cub/",
    "libcudacxx": r"cuda/|nv/",
    "cudnn": r"cudnn",
    "cublas": r"cublas",
    "cufft": r"cufft|cudalibxt",
    "curand": r"curand",
    "cusolver": r"cusolver",
    "cusparse": r"cusparse",
    "npp": r"npp",
    "nvjpeg": r"nvjpeg",
    "nvrtc": r"nvrtc",
    "nvtx": r"nvToolsExt|nvtx3/",
    "driver": r"cuda(\.h|[A-Z])",
    "device": r"crt/|sm_|mma\.h|cooperative_groups|nvfunctional|cuda_(fp|bf|awbarrier|pipeline)"
    r"|(common|math|device|surface|texture)_\w*functions|math_constants|device_launch",
    "runtime": r"cuda_(?!stdint)|cudart_|cuComplex|channel_|host_|\w+_(types|functions)\.h",
}
TEMPLATE_LIBRARIES = ("thrust", "cub", "libcudacxx")
PRIVATE_PATH = re.compile(r"(^|/)(details?|internal|nvtxDetail|cmake|__[^/]*)(/|$)|crt/.*\.hpp")


@dataclass(frozen=True)
class Unit:
    """Headers that can be included together."""

    language: str  # host, device (CUDA with NVIDIA's declarations only) or templates
    libraries: tuple[str, ...]
    skipped: str  # a pattern of headers
    first: tuple[str, ...]


HOST = ("runtime", "driver", "cublas", "cufft", "curand", "cusolver", "cusparse", "npp", "nvjpeg",
        "nvrtc", "nvtx", "cudnn")
UNITS = {
    "host": Unit(
        "host", HOST, r"cublas\.h|nvToolsExt|curand_|cufft_device|cudnn.*_v\d|.*\.hpp",
        ("cuda_runtime.h", "cuda.h", "cublas_v2.h", "cufft.h", "npp.h", "cudnn.h")),
    # The first interface of cuBLAS and the second of NVTX clash with their successors.
    "legacy": Unit("host", ("cublas", "nvtx"), r"(?!cublas\.h|nvToolsExt)", ("cuda_runtime.h",)),
    "device": Unit(
        "device", ("device", "curand", "cufft"), r"crt/|.*\.hpp|curand_(?!kernel|mtgp32_host)",
        ("cuda.h", "cuda_runtime.h", "cuda_fp16.h", "cuda_bf16.h", "cooperative_groups.h")),
    "templates": Unit("templates", TEMPLATE_LIBRARIES, r"$", ()),
    # Some of libcu++ is declared for a host compiler only, such as what takes a long double.
    "host-templates": Unit("host", ("libcudacxx",), r"(?!cuda/std/)", ()),
}


def library_of(header: str) -> str | None:
    return next((name for name, start in LIBRARIES.items() if re.match(start, header)), None)


def version_key(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version))


@dataclass(frozen=True)
class Toolkit:
    version: str  # "12.4" or "cudnn 8"
    include: Path
    runtime: Path | None = None  # where cuDNN finds the runtime's headers

    @cached_property
    def roots(self) -> list[Path]:
        """The folders that include names start from."""
        return [root for root in (self.include / "cccl", self.include) if root.is_dir()]

    def include_name(self, path: str) -> str | None:
        for root in self.roots:
            if path.startswith(f"{root}/"):
                return path.removeprefix(f"{root}/")
        return None

    @cached_property
    def headers(self) -> dict[str, str]:
        """The library of each public header."""
        found = {}
        for path in sorted(self.include.rglob("*")):
            name = self.include_name(str(path))
            if not name or not path.is_file() or path.suffix not in ("", ".h", ".cuh", ".hpp"):
                continue
            library = library_of(name)
            if library and not PRIVATE_PATH.search(name):
                found[name] = library
        return found

    @cached_property
    def libraries(self) -> set[str]:
        return set(self.headers.values())

    @cached_property
    def npp_exports(self) -> set[str]:
        """What NPP's stub libraries define. Empty if the download has none."""
        stubs = sorted(self.include.parent.glob("lib/**/stubs/libnpp*.so"))
        if not stubs:
            return set()
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", *stubs], text=True)
        return set(re.findall(r" T (\w+)", symbols))

    def includes(self, unit: Unit) -> list[str]:
        names = [name for name, library in self.headers.items()
                 if library in unit.libraries and not re.match(unit.skipped, name)]
        first = [name for name in unit.first if name in self.headers]
        return first + names if names else []


def find_series(folder: Path) -> tuple[list[Toolkit], list[Toolkit]]:
    """The CUDA toolkits and the versions of cuDNN, each oldest first."""
    cuda: list[Toolkit] = []
    cudnn: list[Toolkit] = []
    paths = sorted(folder.resolve().iterdir(), key=lambda path: version_key(path.name))
    for path in paths:
        if re.fullmatch(r"\d+\.\d+", path.name):
            cuda.append(Toolkit(path.name, include_folder(path)))
    for path in paths:
        if cuda and re.fullmatch(r"cudnn\d+", path.name):
            version = path.name.replace("cudnn", "cudnn ")
            cudnn.append(Toolkit(version, include_folder(path), cuda[0].include))
    return cuda, cudnn


def include_folder(path: Path) -> Path:
    for name in ("targets/x86_64-linux/include", "usr/include", "include"):
        if (path / name).is_dir():
            return path / name
    raise FileNotFoundError(f"{path} has no include folder")
