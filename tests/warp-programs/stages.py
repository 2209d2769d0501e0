"""Pieces of old warp code, each with what it computes when a warp runs in lockstep.

A stage changes `v` in the threads that reach it. Those that work in groups of `W` lanes are only
reached by whole groups.
"""

import random
from dataclasses import dataclass, field
from typing import Callable

MASK = 0xFFFFFFFF
Values = dict[int, int]


@dataclass
class Program:
    rng: random.Random
    name: str
    width: int
    declarations: list[str] = field(default_factory=list)
    shared: list[str] = field(default_factory=list)
    names: int = 0

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}_{self.name}_{self.names}"


@dataclass
class Stage:
    lines: list[str]
    # From the values of the threads that get there to their new values.
    effect: Callable[[Values], Values]
    needs_groups: bool = True


def by_groups(width: int, change: Callable[[list[int]], list[int]]) -> Callable[[Values], Values]:
    def effect(values: Values) -> Values:
        result: Values = {}
        for group in {thread // width for thread in values}:
            threads = [thread for thread in sorted(values) if thread // width == group]
            result.update(zip(threads, change([values[thread] for thread in threads])))
        return {thread: value & MASK for thread, value in result.items()}
    return effect


@dataclass
class Storage:
    """A row of 2 * W elements for each group, and one of the ways to name an element of it."""
    setup: list[str]
    element: Callable[[str], str]
    parameter: str
    argument: str


def storage(program: Program) -> Storage:
    rng, name = program.rng, program.fresh("s")
    kind = rng.choice(["unsigned", "volatile unsigned"])
    length = 2 * program.width
    style = rng.choice(["flat", "rows", "columns", "pointer", "member", "offset last"])
    shape = {"rows": f"[GROUPS][{length}]", "columns": f"[{length}][GROUPS]"}.get(
        style, f"[GROUPS * {length}]")
    if style == "member":
        program.declarations.append(f"struct {name}_t {{ {kind} other, value; }};")
        kind = f"{name}_t"
    program.shared.append(f"__shared__ {kind} {name}{shape};")
    if style == "pointer":
        mine = program.fresh("mine")
        return Storage([f"{kind} *{mine} = {name} + group * {length} + lane;"],
                       lambda by: f"{mine}[0{by}]" if by else f"*{mine}", f"{kind} *{mine}", mine)
    text = {"flat": f"{name}[group * {length} + lane{{}}]", "rows": f"{name}[group][lane{{}}]",
            "columns": f"{name}[lane{{}}][group]",
            "member": f"{name}[group * {length} + lane{{}}].value",
            "offset last": f"{name}[lane{{}} + {length} * group]"}[style]
    return Storage([], text.format, f"{kind} {name}{shape}", name)


def repeated(program: Program, cells: Storage, step: Callable[[str], str], upwards: bool,
             may_leave_function: bool) -> list[str]:
    """The step for each power of two below W: written out, in a loop, a macro or a function."""
    distances = [1 << bit for bit in range(program.width.bit_length() - 1)]
    if not upwards:
        distances.reverse()
    style = program.rng.choice(["written", "one line", "loop", "bare loop", "macro"] +
                               ["helper", "template"] * may_leave_function)
    head = "for (int d = 1; d < W; d *= 2)" if upwards else "for (int d = W / 2; d > 0; d >>= 1)"
    name = program.fresh("step")
    parameters = f"{cells.parameter}, int lane, int group"
    if style == "loop":
        return [head + " {", "    " + step("d"), "}"]
    if style == "bare loop":
        return [head, "    " + step("d")]
    if style == "macro":
        body = step("(d)")[:program.rng.choice([-1, None])]
        program.declarations.append(f"#define {name}(d) {body}")
        return [f"{name}({distance});" for distance in distances]
    if style == "helper":
        program.declarations.append(
            f"__device__ void {name}({parameters}, int d) {{ {step('d')} }}")
        return [f"{name}({cells.argument}, lane, group, {distance});" for distance in distances]
    if style == "template":
        program.declarations.append(
            f"template <int d> __device__ void {name}({parameters})\n{{\n    {step('d')}\n}}")
        return [f"{name}<{distance}>({cells.argument}, lane, group);" for distance in distances]
    steps = [step(str(distance)) for distance in distances]
    return [" ".join(steps)] if style == "one line" else steps


def reduction(program: Program) -> Stage:
    cells = storage(program)
    own = cells.element("")
    form = program.rng.choice(["sum", "sum", "running sum", "largest", "largest by test"])
    guard = program.rng.choice(["", "if (lane < {}) "])

    def step(distance: str) -> str:
        other = cells.element(f" + {distance}")
        return guard.format(distance) + {
            "sum": f"{own} += {other};", "running sum": f"{own} = v = v + {other};",
            "largest": f"{own} = {own} > {other} ? {own} : {other};",
            "largest by test": f"if ({other} > {own}) {own} = {other};"}[form]

    def combine(row: list[int]) -> int:
        return sum(row) if "sum" in form else max(row)

    lines = [*cells.setup, f"{cells.element(' + W')} = 0;", f"{own} = v;",
             *repeated(program, cells, step, False, form != "running sum"),
             f"v = {cells.element(' - lane')} + lane;"]
    return Stage(lines, by_groups(program.width,
                                  lambda row: [combine(row) + lane for lane in range(len(row))]))


def prefix_sums(row: list[int]) -> list[int]:
    return [sum(row[:lane + 1]) for lane in range(len(row))]


def scan(program: Program) -> Stage:
    cells = storage(program)
    padded = program.rng.random() < 0.5
    shift = " + W" if padded else ""
    own = cells.element(shift)

    def step(distance: str) -> str:
        guard = "" if padded else f"if (lane >= {distance}) "
        return f"{guard}{own} += {cells.element(f'{shift} - {distance}')};"

    lines = [*cells.setup, *[f"{cells.element('')} = 0;"] * padded, f"{own} = v;",
             *repeated(program, cells, step, True, True), f"v = {own};"]
    return Stage(lines, by_groups(program.width, prefix_sums))


def broadcast(program: Program) -> Stage:
    cells = storage(program)
    leader = program.rng.randrange(program.width)
    slot = cells.element(" - lane")
    return Stage([*cells.setup, f"if (lane == {leader}) {slot} = v;", f"v += {slot};"],
                 by_groups(program.width, lambda row: [value + row[leader] for value in row]))


def rotation(program: Program) -> Stage:
    cells = storage(program)
    width = program.width
    sources: list[tuple[str, Callable[[int, list[int]], int]]] = [
        ("(lane + shift) % W", lambda lane, row: (lane + 3) % width),
        ("(lane ^ 1)", lambda lane, row: lane ^ 1),
        ("W - 1 - lane", lambda lane, row: width - 1 - lane),
        ("(int)(v % W)", lambda lane, row: row[lane] % width)]
    source, lane_of = program.rng.choice(sources)
    return Stage([*cells.setup, f"{cells.element('')} = v;",
                  f"v = 3 * v + {cells.element(f' - lane + {source}')};"],
                 by_groups(width, lambda row: [3 * value + row[lane_of(lane, row)]
                                               for lane, value in enumerate(row)]))


def spelled(program: Program, lines: list[str]) -> list[str]:
    """In place, in a function or in a macro."""
    style, name = program.rng.choice(["inline", "function", "macro"]), program.fresh("warp")
    if style == "function":
        body = "".join(f"    {line}\n" for line in lines)
        program.declarations.append(
            f"__device__ unsigned {name}(unsigned v, int lane)\n{{\n{body}    return v;\n}}")
        return [f"v = {name}(v, lane);"]
    if style == "macro":
        program.declarations.append(f"#define {name}(v) {{ {' '.join(lines)} }}")
        return [f"{name}(v)"]
    return lines


def shuffles(program: Program) -> Stage:
    if program.rng.random() < 0.5:
        lines = ["for (int d = W / 2; d > 0; d /= 2)", "    v += __shfl_xor((int)v, d, W);"]
        return Stage(spelled(program, lines),
                     by_groups(program.width, lambda row: [sum(row)] * len(row)))
    lines = ["for (int d = 1; d < W; d *= 2) {", "    unsigned below = __shfl_up((int)v, d, W);",
             "    if (lane >= d) v += below;", "}"]
    return Stage(spelled(program, lines), by_groups(program.width, prefix_sums))


def vote(program: Program) -> Stage:
    call = program.rng.choice(["__ballot", "__any", "__all"])
    bits = program.rng.choice([1, 7, 31])

    def effect(values: Values) -> Values:
        result: Values = {}
        for thread, value in values.items():
            warp = [other for other in values if other // 32 == thread // 32]
            ayes = [other for other in warp if values[other] & bits]
            outcome = {"__ballot": sum(1 << other % 32 for other in ayes), "__any": bool(ayes),
                       "__all": ayes == warp}[call]
            result[thread] = (5 * value + outcome) & MASK
        return result

    test = "" if call == "__ballot" else " != 0"
    return Stage(spelled(program, [f"v = 5 * v + ({call}(v & {bits}){test});"]), effect, False)


STAGES = [reduction, reduction, reduction, scan, scan, broadcast, rotation, shuffles, vote, vote]
