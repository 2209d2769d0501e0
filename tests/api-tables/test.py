#!/usr/bin/python3
"""Runs scripts/compare-headers on made-up toolkits. Exits 77 without Clang's Python bindings."""

import importlib.util
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/compare-headers"
OLD = """
#define CU_OLD_H
#define CU_BECOMES_ENUMERATOR 1
#define CU_GONE 1
#define CU_UNDEFINED 1
#undef CU_UNDEFINED
#define cuOpen cuOpen_v2
#define cuAlias cuKept
#define PFN_cuKept PFN_cuKept_v2000
#define PFN_cuOpen PFN_cuOpen_v2000
typedef int (*PFN_cuKept_v2000)(), (*PFN_cuOpen_v2000)();
typedef struct CUthing_st *CUthing;
struct CUprop { int kept, gone, reserved; };
enum CUmode { CU_MODE_OLD_FAST = 1, CU_MODE_FAST = 1, CU_MODE_SLOW = 2, CU_MODE_MAX = 2 };
extern "C" {
int cuOpen_v2(CUthing *thing);
int cuKept(int), cuSize(int *), cuHarmless(char *, int), cuCopy(int), cuCopy_v2(int, float);
int unprefixed();
}
"""
NEW = """
#define cuOpen cuOpen_v3
typedef int (*PFN_cuKept_v2000)(), (*PFN_cuOpen_v2000)(), (*PFN_cuOpen_v13000)();
typedef struct CUthing_st *CUthing;
struct CUprop { int kept; };
enum CUmode { CU_MODE_FAST = 1, CU_MODE_SLOW = 2, CU_BECOMES_ENUMERATOR };
extern "C" {
int cuOpen_v2(CUthing *thing), cuOpen_v3(CUthing *thing, CUprop prop, int flags = 0);
int cuKept(int), cuSize(long *), cuHarmless(const char *, long), cuCopy(int, float);
}
"""
FILES = {
    "12.0/include/cuda.h": OLD,
    "12.0/include/cudaGone.h": "",
    "12.0/include/nvrtc.h": "int nvrtcNotDownloadedLater();",
    "12.0/include/sm_20_intrinsics.h": "__attribute__((device)) int mul24(int, int);",
    "12.0/include/thrust/a.h": """namespace thrust { inline namespace V1 {
        struct gone {}; struct moved {}; namespace detail { struct hidden {}; } } }""",
    "13.0/include/cuda.h": NEW,
    "13.0/include/sm_20_intrinsics.h": "",
    "13.0/include/cccl/thrust/a.h": """namespace other { struct moved {}; }
        namespace thrust { using namespace other; }""",
}
DRIVER = [
    "CU_GONE, kind: macro, removed: 13.0",
    "CU_MODE_MAX, kind: constant, removed: 13.0",
    "CU_MODE_OLD_FAST, kind: constant, removed: 13.0, with: CU_MODE_FAST, since: 12.0",
    '"CUprop::gone", kind: field, removed: 13.0',
    "PFN_cuKept, kind: macro, removed: 13.0, with: PFN_cuKept_v2000, since: 12.0",
    "PFN_cuOpen, kind: macro, removed: 13.0",
    "cuAlias, kind: function, removed: 13.0, with: cuKept, since: 12.0",
    "cuCopy, kind: function, changed: 13.0, before: [integer], after: [integer, float]",
    "cuCopy_v2, kind: function, removed: 13.0, with: cuCopy, since: 13.0",
    "cuOpen, kind: function, changed: 13.0, before: [pointer-pointer], "
    'after: [pointer-pointer, record, "integer?"]',
    "cuSize, kind: function, changed: 13.0, before: [pointer], after: [pointer]",
    "cudaGone.h, kind: header, removed: 13.0",
]


class CompareHeaders(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for name, text in FILES.items():
            (cls.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (cls.folder / name).write_text(text + "\n")

    def run_script(self, *options: str) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, str(SCRIPT), str(self.folder), f"--tables={self.folder}"]
        return subprocess.run([*command, *options], capture_output=True, text=True)

    def test_rows(self) -> None:
        result = self.run_script()
        self.assertEqual(result.returncode, 0, result.stderr)
        tables = {path.stem: [line.removeprefix("- {name: ").removesuffix("}")
                              for line in path.read_text().splitlines()[1:]]
                  for path in (self.folder / "generated").iterdir()}
        self.maxDiff = None
        self.assertEqual(tables, {
            "driver": DRIVER,
            "device": ["mul24, kind: function, removed: 13.0, device: true"],
            "thrust": ['"thrust::gone", kind: type, removed: 13.0']})

    def test_successors(self) -> None:
        table = self.folder / "mine.yaml"
        good = """
- {name: a, with: "cuOpen_v3($thing, 0)", since: 13.0}
- {name: b, with: "thrust::moved<>"}
- {name: c.h, with: thrust/a.h}
- {name: d, with: $thing}
- {name: e, advice: none}
"""
        table.write_text(good)
        result = self.run_script("--check-successors")
        self.assertEqual((result.returncode, result.stdout), (0, ""), result.stderr)
        table.write_text(good + """
- {name: f, with: cuOpen_v3}
- {name: g.h, with: cudaGone.h, since: 12.0}
""")
        result = self.run_script("--check-successors")
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertEqual(result.stdout.splitlines(), [
            "mine.yaml: f: 12.0 has no cuOpen_v3", "mine.yaml: g.h: 13.0 has no cudaGone.h"])


if __name__ == "__main__":
    if not all(importlib.util.find_spec(name) for name in ("clang", "yaml")):
        sys.exit(77)
    unittest.main()
