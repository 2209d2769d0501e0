#!/usr/bin/env python3
"""Measures the CPU time of `check`, beside that of clang-tidy with one check on the same files."""

import argparse
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

C_HEADERS = ["assert.h", "math.h", "stdio.h", "string.h", "time.h", "cstdlib"]
CXX_HEADERS = ["algorithm", "fstream", "iostream", "map", "sstream", "string", "vector"]
RULE_KEY = '"rule":'
FINDING = """
__constant__ float gain{n};

__global__ void scale{n}(float *values) {{ values[threadIdx.x] *= gain{n}; }}

void run{n}(float *values, float gain) {{
  if (cudaMemcpyToSymbol("gain{n}", &gain, sizeof gain) == cudaSuccess)
    scale{n}<<<1, 32>>>(values);
}}
"""
PROGRAM = {
    "filter.cu": FINDING.format(n=""),
    "main.cpp": '#include <cuda_runtime.h>\n'
                'int main() { float one = 1; return cudaMemcpyToSymbol("gain", &one, 4); }\n',
    "Makefile": "program: main.cpp filter.cu\n\tnvcc $^ -o $@\n",
}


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


def ours(folder: Path, *arguments: str, verdict: bool = False) -> Run:
    ignored = [] if verdict else ["--ignore", "compile-error"]
    run = measure([str(GIVEN.tool.resolve()), *arguments, *ignored, "--format", "json",
                   "--cuda-path", GIVEN.cuda_path], folder)
    if "cuda-migrate: error: " in run.output:
        sys.exit(f"not every unit was checked:\n{run.output[-1000:]}")
    return run


def units_in(listing: str) -> dict[str, list[str]]:
    """Clang's options for each unit of --verbose, with the stand-in headers that we parse."""
    stand_ins = GIVEN.tool.resolve().parent.parent / "share/cuda-migrate/include"
    units: dict[str, list[str]] = {}
    for file, language, flags, found in re.findall(
            r"(?m)^(.*): (CUDA|C\+\+|C)\n  flags \(.*?\):(.*)\n((?:  headers found in .*\n)*)",
            listing):
        for_cuda = ["--cuda-host-only", "-nocudalib", f"--cuda-path={GIVEN.cuda_path}",
                    "-include", f"{stand_ins}/prelude.h"]
        units.setdefault(file, [
            f"-x{language.lower()}", *shlex.split(flags), *(for_cuda if language == "CUDA" else []),
            *(f"-idirafter{path}" for path in re.findall(" in (.*)", found)),
            f"-idirafter{stand_ins}/sdk", f"-isystem{GIVEN.cuda_path}/include",
            f"-isystem{GIVEN.cuda_path}/include/cccl", "-w", "-ferror-limit=0",
            "-fno-spell-checking"])
    return units


def clang_tidy(folder: Path, units: dict[str, list[str]]) -> tuple[float, int]:
    """Its time for all units, and the memory of Clang alone on the largest."""
    sample = random.Random(1).sample(sorted(units), min(GIVEN.sample or len(units), len(units)))
    runs = {file: measure(["clang-tidy-22", "-config={Checks: '-*,bugprone-sizeof-expression'}",
                           file, "--", *units[file]], folder) for file in sample}
    seconds = sum(run.seconds for run in runs.values())
    largest = max(runs, key=lambda file: runs[file].mebibytes)
    alone = measure(["clang-22", "-fsyntax-only", *units[largest], largest], folder)
    print(f"clang-tidy: {seconds:.1f} s for {len(sample)} of {len(units)} units; "
          f"Clang alone needs {alone.mebibytes} MiB")
    return seconds * len(units) / len(sample), alone.mebibytes


def profiled(folder: Path, *arguments: str) -> tuple[Run, Counter[str]]:
    """With the milliseconds of each step."""
    steps: Counter[str] = Counter()
    PROFILE.unlink(missing_ok=True)
    run = ours(folder, *arguments)
    for line in PROFILE.read_text().splitlines():
        seconds, step = line.split(" ", 1)
        keeps_detail = GIVEN.details or step == "collect: lockstep-warp"
        steps[step if keeps_detail else step.split(":")[0]] += round(1000 * float(seconds))
    return run, steps


def shares(steps: Counter[str]) -> str:
    return ", ".join(f"{step} {share:.0%}" for step, spent in steps.most_common()
                     if (share := spent / steps.total()) >= 0.01)


def compare(folder: Path, cold_target: float) -> bool:
    cold, cold_steps = profiled(folder, "check")
    unchanged = ours(folder, "check")
    units = units_in(ours(folder, "check", "--verbose").output)
    theirs, memory = clang_tidy(folder, units)
    print(f"cold: {cold.seconds:.1f} s, {theirs / cold.seconds:.1f} times cheaper; "
          f"{cold.mebibytes} MiB, {cold.mebibytes / memory:.1f} times Clang's\n"
          f"  {shares(cold_steps)}\n"
          f"unchanged: {unchanged.seconds:.2f} s, {theirs / unchanged.seconds:.0f} times cheaper")
    by_size = sorted((file for file in units if file.endswith(".cu") and (folder / file).exists()),
                     key=lambda file: (folder / file).stat().st_size)
    if not by_size:
        sys.exit(f"{GIVEN.folder}: no CUDA file was checked")
    if GIVEN.verdict:
        print(f"the verdict: {ours(folder, 'check', verdict=True).seconds:.1f} s more")
    with (folder / by_size[len(by_size) // 2]).open("a") as edited:
        edited.write("\n// An edit.\n")
    changed, changed_steps = profiled(folder, "check", "--verbose")
    print(f"the median CUDA file changed: {changed.seconds:.2f} s; "
          f"{re.findall('parses: .*cache', changed.output)[0]}\n  {shares(changed_steps)}")
    return (theirs / cold.seconds >= cold_target and cold.mebibytes <= 1.2 * memory
            and unchanged.seconds <= max(theirs / 200, 0.1))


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
    return compare(write_units(scratch / "small", 200, mixed=True), 16)


def project(scratch: Path) -> bool:
    return compare(shutil.copytree(GIVEN.folder, scratch / "project", symlinks=True), 1.5)


def plain(_: Path) -> bool:
    """Whether the findings and their fixes are those of a parse without short cuts."""
    fast = ours(GIVEN.folder, "check")
    os.environ["CUDA_MIGRATE_PLAIN_PARSE"] = "1"
    slow = ours(GIVEN.folder, "check")
    print(f"{fast.seconds:.1f} s; plain {slow.seconds:.1f} s; {fast.output.count(RULE_KEY)} "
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


def programs(scratch: Path) -> bool:
    """Programs that all use the same names, each across its two files."""
    ours(write_units(scratch / "prelude", 1), "check")
    seconds = []
    for count in 25, 200:
        for number in range(count):
            folder = scratch / f"programs{count}/program{number}"
            folder.mkdir(parents=True)
            for name, text in PROGRAM.items():
                (folder / name).write_text(text)
        seconds.append(ours(scratch / f"programs{count}", "check").seconds)
    few, many = seconds
    print(f"25 and 200 programs: {few:.1f} s and {many:.1f} s, {many / few:.1f} times")
    return many <= 10 * few


MEASUREMENTS = {each.__name__: each for each in (small, project, plain, scaling, programs)}
PARSER = argparse.ArgumentParser(description=__doc__)
PARSER.add_argument("tool", type=Path, help="the cuda-migrate program")
PARSER.add_argument("what", choices=MEASUREMENTS)
PARSER.add_argument("folder", type=Path, nargs="?", default=".", help="for project and plain")
PARSER.add_argument("--sample", type=int, help="run clang-tidy on so many units only")
PARSER.add_argument("--verdict", action="store_true", help="also time compile-error")
PARSER.add_argument("--details", action="store_true", help="give the share of each rule")
PARSER.add_argument("--files", type=int, default=100)
PARSER.add_argument("--findings", type=int, default=500)
PARSER.add_argument("--cuda-path", default="/usr/local/cuda")
GIVEN = PARSER.parse_args()
with tempfile.TemporaryDirectory() as temporary:
    os.environ["XDG_CACHE_HOME"] = f"{temporary}/cache"
    PROFILE = Path(temporary, "profile")
    os.environ["CUDA_MIGRATE_PROFILE"] = str(PROFILE)
    sys.exit(not MEASUREMENTS[GIVEN.what](Path(temporary)))
