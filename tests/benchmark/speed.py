#!/usr/bin/env python3
"""Measures the CPU time of `check`, beside that of clang-tidy with one check on the same files."""

import argparse
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

C_HEADERS = ["assert.h", "math.h", "stdio.h", "string.h", "time.h", "cstdlib"]
CXX_HEADERS = ["algorithm", "fstream", "iostream", "map", "sstream", "string", "vector"]
FINDING = """
__constant__ float gain{n};

__global__ void scale{n}(float *values) {{ values[threadIdx.x] *= gain{n}; }}

void run{n}(float *values, float gain) {{
  if (cudaMemcpyToSymbol("gain{n}", &gain, sizeof gain) == cudaSuccess)
    scale{n}<<<1, 32>>>(values);
}}
"""


class Run(NamedTuple):
    seconds: float
    mebibytes: int
    output: str


def measure(command: list[str], folder: Path) -> Run:
    """The user and system time of a command and its workers, and the memory of the largest."""
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT) as process:
        assert process.stdout
        output = process.stdout.read().decode(errors="replace")
        usage = os.wait4(process.pid, 0)[2]
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10, output)


def ours(folder: Path, *arguments: str) -> Run:
    ignored = [] if GIVEN.verdict else ["--ignore", "compile-error"]
    return measure(
        [str(GIVEN.tool.resolve()), *arguments, *ignored, "--cuda-path", GIVEN.cuda_path], folder)


def tidy_seconds(folder: Path, listing: str) -> float:
    """For the units of --verbose, once each, scaled up from a sample of them."""
    units: dict[str, list[str]] = {}
    for file, language, flags, found in re.findall(
            r"(?m)^(.*): (CUDA|C\+\+|C)\n  flags \(.*?\):(.*)\n((?:  headers found in .*\n)*)",
            listing):
        units.setdefault(file, [f"-x{language.lower()}", *shlex.split(flags),
                                *(f"-idirafter{path}" for path in re.findall(" in (.*)", found))])
    sample = random.Random(1).sample(sorted(units), min(GIVEN.sample or len(units), len(units)))
    seconds = sum(measure(
        ["clang-tidy-22", "-config={Checks: '-*,bugprone-sizeof-expression'}", file, "--",
         *units[file], "--cuda-host-only", "-nocudalib", "-w", "-ferror-limit=0",
         f"--cuda-path={GIVEN.cuda_path}", f"-isystem{GIVEN.cuda_path}/include",
         f"-isystem{GIVEN.cuda_path}/include/cccl"], folder).seconds for file in sample)
    print(f"clang-tidy: {seconds:.1f} s for {len(sample)} of {len(units)} units")
    return seconds * len(units) / len(sample)


def compare(folder: Path, cold_target: float) -> bool:
    cold, warm = ours(folder, "check", "--verbose"), ours(folder, "check", "--verbose")
    if "cuda-migrate: error: " in cold.output or "parses: 0 run" not in warm.output:
        sys.exit(f"not every unit was parsed and cached:\n{warm.output[-1000:]}")
    theirs = tidy_seconds(folder, cold.output)
    for name, run in ("cold", cold), ("unchanged", warm):
        print(f"{name}: {run.seconds:.2f} s, {theirs / run.seconds:.1f} times less; "
              f"{run.mebibytes} MiB; {re.findall('parses: .*', run.output)[0]}")
    return theirs / cold.seconds >= cold_target and theirs / warm.seconds >= 200


def write_units(folder: Path, files: int, findings: int = 1, mixed: bool = False) -> Path:
    folder.mkdir()
    chance = random.Random(1)
    for unit in range(files):
        headers = chance.sample(C_HEADERS, 2) + chance.sample(CXX_HEADERS, chance.randint(0, 4))
        chance.shuffle(headers)
        (folder / f"unit{unit}.cu").write_text(
            "".join(f"#include <{header}>\n" for header in headers if mixed)
            + "".join(FINDING.format(n=unit * findings + n) for n in range(findings)))
    return folder


def small(scratch: Path) -> bool:
    return compare(write_units(scratch / "small", 200, mixed=True), 7)


def project(_: Path) -> bool:
    return compare(GIVEN.folder, 2.5)


def plain(_: Path) -> bool:
    """Whether the findings and their fixes are those of a parse without short cuts."""
    fast = ours(GIVEN.folder, "check")
    os.environ["CUDA_MIGRATE_PLAIN_PARSE"] = "1"
    slow = ours(GIVEN.folder, "check")
    print(f"{fast.seconds:.1f} s; plain {slow.seconds:.1f} s; {fast.output.count(' warning: ')} "
          f"findings, {'the same' if fast.output == slow.output else 'DIFFERENT'}")
    return fast.output == slow.output


def scaling(scratch: Path) -> bool:
    ours(write_units(scratch / "prelude", 1), "check")
    met = True
    for what, least in ("files", GIVEN.files), ("findings", GIVEN.findings):
        folders = [write_units(scratch / f"{what}{count}", *((count, 1) if what == "files" else
                                                             (1, count)))
                   for count in (least, least * 10)]
        for command in ("check", "fix") if what == "findings" else ("check",):
            few, many = (ours(folder, command) for folder in folders)
            print(f"{command}, {least} and {least * 10} {what}: {few.seconds:.2f} s and "
                  f"{many.seconds:.2f} s, {many.seconds / few.seconds:.1f} times; "
                  f"{many.mebibytes} MiB")
            met &= many.seconds <= 11 * few.seconds and many.mebibytes < 1024
    return met


MEASUREMENTS = {each.__name__: each for each in (small, project, plain, scaling)}
PARSER = argparse.ArgumentParser(description=__doc__)
PARSER.add_argument("tool", type=Path, help="the cuda-migrate program")
PARSER.add_argument("what", choices=MEASUREMENTS)
PARSER.add_argument("folder", type=Path, nargs="?", default=".", help="for project and plain")
PARSER.add_argument("--sample", type=int, help="run clang-tidy on so many units only")
PARSER.add_argument("--verdict", action="store_true", help="leave compile-error on")
PARSER.add_argument("--files", type=int, default=100)
PARSER.add_argument("--findings", type=int, default=500)
PARSER.add_argument("--cuda-path", default="/usr/local/cuda")
GIVEN = PARSER.parse_args()
with tempfile.TemporaryDirectory() as temporary:
    os.environ["XDG_CACHE_HOME"] = f"{temporary}/cache"
    sys.exit(not MEASUREMENTS[GIVEN.what](Path(temporary)))
