#!/usr/bin/env python3
"""Writes small old warp programs, each of which prints "ok" if it computes what lockstep gave."""

import argparse
import random
from pathlib import Path
from typing import Callable

from stages import MASK, STAGES, Program, Stage, Values

TEXT = """#include <stdio.h>
#define W {width}
#define GROUPS {groups}
{declarations}
__global__ void kernel(unsigned *out, const unsigned *in, int n, int shift)
{{
{shared}
    int t = {thread}, lane = t % W, group = t / W;
    if (t >= n) return;
    unsigned v = in[t];
{body}
    out[t] = v;
}}

int main(int argc, char **)
{{
    const unsigned given[] = {{{given}}};
    const unsigned expected[] = {{{expected}}};
    unsigned *in, *out, got[{live}];
    cudaMalloc(&in, sizeof given);
    cudaMalloc(&out, sizeof got);
    cudaMemcpy(in, given, sizeof given, cudaMemcpyHostToDevice);
    kernel<<<1, dim3({block})>>>(out, in, {arguments});
    bool right = cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost) == cudaSuccess;
    for (int t = 0; t < {live}; t++)
        right = right && got[t] == expected[t];
    puts(right ? "ok" : "wrong");
    return !right;
}}
"""
Test = Callable[[int, int], bool]


def indented(lines: list[str]) -> list[str]:
    return [line if line.startswith("#") else "    " + line for line in lines]


def condition(program: Program, given: list[int], by_groups: bool) -> tuple[str, Test]:
    """Its text, and its value for a thread and that thread's `v`."""
    width = program.width
    choices: list[tuple[str, Test]] = [
        ("t < 32", lambda t, v: t < 32), ("group % 2 == 0", lambda t, v: t // width % 2 == 0),
        ("in[group] & 1", lambda t, v: bool(given[t // width] & 1)), ("n > 4", lambda t, v: True)]
    if not by_groups:
        choices += [("v & 2", lambda t, v: bool(v & 2)), ("t % 3", lambda t, v: t % 3 != 0)]
    return program.rng.choice(choices)


def only(test: Test, stage: Stage) -> Callable[[Values], Values]:
    return lambda values: values | stage.effect({t: v for t, v in values.items() if test(t, v)})


def branch(program: Program, given: list[int], inner: Stage) -> Stage:
    text, test = condition(program, given, inner.needs_groups)
    block = ["{", *indented(inner.lines), "}"]
    style = program.rng.choice(["if", "else", "ifdef on", "ifdef off"])
    if style == "if":
        return Stage([f"if ({text}) {{", *block[1:]], only(test, inner), inner.needs_groups)
    if style == "else":
        def effect(values: Values) -> Values:
            taken = {t: (v + 1) & MASK for t, v in values.items() if test(t, v)}
            return taken | inner.effect({t: v for t, v in values.items() if t not in taken})
        return Stage([f"if ({text})", "    v++;", "else {", *block[1:]], effect, inner.needs_groups)
    # Only the build, and not the migration, is given GUARDED.
    macro = "GUARDED" if style == "ifdef on" else "UNSET"
    return Stage([f"#ifdef {macro}", f"if ({text})", "#endif", *block],
                 only(test, inner) if style == "ifdef on" else inner.effect, inner.needs_groups)


def loop(program: Program, given: list[int], inner: Stage) -> Stage:
    counter, width = program.fresh("i"), program.width
    bounds: list[tuple[str, Callable[[int], int]]] = [
        ("2", lambda t: 2), ("shift", lambda t: 3), ("group % 3 + 1", lambda t: t // width % 3 + 1)]
    bound, turns = program.rng.choice(bounds)
    jump = program.rng.choice(["", "", "break", "continue"])
    text, test = condition(program, given, inner.needs_groups)
    leaving = [f"if ({counter} == 1 && ({text})) {jump};"] if jump else []

    def effect(values: Values) -> Values:
        values, broken = dict(values), set()
        for turn in range(3):
            active = {t: v for t, v in values.items() if turn < turns(t) and t not in broken}
            skipping = {t for t, v in active.items() if jump and turn == 1 and test(t, v)}
            if jump == "break":
                broken |= skipping
            values |= inner.effect({t: v for t, v in active.items() if t not in skipping})
        return values

    head = f"for (int {counter} = 0; {counter} < {bound}; {counter}++) {{"
    return Stage([head, *indented(leaving + inner.lines), "}"], effect, inner.needs_groups)


def generate(seed: int) -> str:
    rng = random.Random(seed)
    program = Program(rng, str(seed), rng.choice([8, 16, 32, 32]))
    groups = rng.randint(2, 6)
    threads = groups * program.width
    live = threads - rng.choice([0, 0, program.width])
    given = [rng.randrange(1000) for _ in range(threads)]
    values = dict(enumerate(given[:live]))
    body: list[str] = []
    for _ in range(rng.randint(1, 3)):
        stage = rng.choice(STAGES)(program)
        for _ in range(rng.choice([0, 1, 1, 2])):
            stage = rng.choice([branch, loop])(program, given, stage)
        body += stage.lines
        values = stage.effect(values)
    has_rows = rng.random() < 0.25
    # A factor that only a run can tell hides the launch from the tool.
    hidden = rng.choice(["", " * argc"])
    return TEXT.format(
        width=program.width, groups=groups, live=live,
        declarations="\n".join(program.declarations), shared="\n".join(indented(program.shared)),
        thread="threadIdx.y * W + threadIdx.x" if has_rows else "threadIdx.x",
        block=f"W{hidden}, GROUPS" if has_rows else f"{threads}{hidden}",
        arguments=f"{live}{hidden}, 3{hidden}", body="\n".join(indented(body)),
        given=", ".join(map(str, given)),
        expected=", ".join(f"{values[thread]}u" for thread in range(live)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("first_seed", type=int, nargs="?", default=1)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for seed in range(options.first_seed, options.first_seed + options.count):
        (options.folder / f"warp{seed}.cu").write_text(generate(seed))


if __name__ == "__main__":
    main()
