"""Decides which declared names are public, and which library each belongs to."""

import re

from .reader import Declaration
from .toolkits import PRIVATE_PATH, TEMPLATE_LIBRARIES, library_of

NAMESPACES = {"thrust": "thrust", "cub": "cub", "cuda": "libcudacxx", "nv": "libcudacxx",
              "cooperative_groups": "device", "nvcuda": "device", "nvstd": "device"}
PREFIX = re.compile(r"cu(da|[A-Z]|blas|dnn|fft|rand|solver|sparse)|CU|nv|NV|npp|Npp|NPP|PFN_"
                    r"|THRUST_|CCCL_|LIBCUDACXX_|make_cu|Cub[A-Z]")
# Public, and distinctive without a library's prefix.
UNPREFIXED = re.compile(r"(texture|surface)Reference|(csr|bsr|prune)\w*Info(_t)?$")
INTRINSIC = re.compile(r"__(?!nv_|internal|cuda|device|host)[a-z]")
PRIVATE_SCOPE = re.compile(r"_.*|.*details?|internal|cuda_cub|unimplemented|fallback")
PRIVATE_IN_CUB = re.compile(
    r"Agent|Dispatch|Policy|[Tt]uning|Kernel(?!Config)|Launcher|Continuation")
GUARD = re.compile(r"_(H|HPP|CUH|INCLUDED|GUARD|MUTEX)_*$")


def library_if_public(name: str, declaration: Declaration) -> str | None:
    if declaration.kind == "field":
        owner, member = name.split("::")
        if re.match(r"_|reserved|pad", member, re.IGNORECASE):
            return None
        return library_if_public(owner, Declaration("type", declaration.headers))
    headers = [header for header in declaration.headers if not PRIVATE_PATH.search(header)]
    if "::" in name:
        return library_of_qualified(name, declaration, bool(headers))
    library = library_of(headers[0]) if headers else None
    if not library or "_DETAIL_" in name or (declaration.empty and GUARD.search(name)):
        return None
    if PREFIX.match(name) or UNPREFIXED.match(name):
        return library
    if declaration.kind != "function" or library in TEMPLATE_LIBRARIES:
        return None
    if name.startswith("_"):
        return library if library == "device" and INTRINSIC.match(name) else None
    return None if declaration.host else library


def library_of_qualified(name: str, declaration: Declaration, in_public: bool) -> str | None:
    top, *scopes, last = name.split("::")
    library = NAMESPACES.get(top)
    if last.startswith("_") or any(PRIVATE_SCOPE.fullmatch(scope) for scope in scopes):
        return None
    if library == "cub" and PRIVATE_IN_CUB.search(name):
        return None
    # These keep their whole interface in private folders, so the name has to decide.
    if top in ("cuda", "nv", "cooperative_groups"):
        return library if declaration.defined else None
    return library if in_public else None
