#!/usr/bin/env python3
"""Measures the time from an edit of a file to the server's findings, and to its menu of fixes."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from editor import Editor

FINDINGS_MS, MENU_MS = 150, 50
EDITS = 30

STAGE = """
__constant__ float taps{n}[8];

__global__ void filter{n}(const float *in, float *out, int count) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  float sum = 0;
  for (int k = 0; k < 8 && k <= i; ++k)
    sum += taps{n}[k] * in[i - k];
  out[i] = sqrtf(sum);
}}

int run{n}(const float *taps, const float *in, float *out, int count) {{
  if (cudaMemcpyToSymbol("taps{n}", taps, 8 * sizeof(float)) != cudaSuccess)
    return 1;
  dim3 block(128), grid((count + 127) / 128);
  filter{n}<<<grid, block>>>(in, out, count);
  return cudaDeviceSynchronize();
}}
"""
THRUST_STAGE = """
struct Weigh{n} {{
  float gain;
  __host__ __device__ float operator()(float value) const {{ return gain * value + {n}; }}
}};

float total{n}(thrust::device_vector<float> &values, thrust::device_vector<int> &keys) {{
  thrust::transform(values.begin(), values.end(), values.begin(), Weigh{n}{{2}});
  thrust::sort_by_key(keys.begin(), keys.end(), values.begin());
  return thrust::reduce(values.begin(), values.end());
}}
"""
THRUST = ["thrust/device_vector.h", "thrust/reduce.h", "thrust/sort.h", "thrust/transform.h"]
KINDS = {
    "C headers": (["math.h", "stdio.h", "stdlib.h"], STAGE, 500),
    "C++ headers": (["algorithm", "iostream", "vector"], STAGE, 500),
    "Thrust": (THRUST, STAGE + THRUST_STAGE, 1300),
}


def measure(editor: Editor, name: str, text: str) -> tuple[float, float]:
    """The medians, in milliseconds."""
    findings = editor.check(name, text)
    if not findings:
        sys.exit(f"{name} has no findings")
    to_findings, to_menu = [], []
    for n in range(EDITS):
        start = time.perf_counter()
        if len(editor.check(name, text + f"int edit{n};\n")) != len(findings):
            sys.exit(f"the findings in {name} changed")
        checked = time.perf_counter()
        editor.actions(name, findings[0]["range"]["start"]["line"])
        to_findings.append(1000 * (checked - start))
        to_menu.append(1000 * (time.perf_counter() - checked))
    editor.quit()
    return statistics.median(to_findings), statistics.median(to_menu)


def generated(tool: str, headers: list[str], stage: str, lines: int) -> tuple[float, float]:
    text = '#include "project.h"\n' + "".join(f"#include <{header}>\n" for header in headers)
    text += "".join(stage.format(n=n) for n in range(lines // stage.count("\n")))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "project.h").write_text("struct Settings { int count; };\n")
        return measure(Editor(tool, Path(folder), resolves=True), "filters.cu", text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path, help="the cuda-migrate program")
    parser.add_argument("file", nargs="?", help="one in the working folder, in place of samples")
    given = parser.parse_args()
    tool = str(given.tool.resolve())
    if given.file:
        editor = Editor(tool, resolves=True)
        results = {given.file: measure(editor, given.file, editor.text_of(given.file))}
    else:
        results = {kind: generated(tool, *parts) for kind, parts in KINDS.items()}
    for kind, (findings, menu) in results.items():
        print(f"{kind}: findings after {findings:.0f} ms, the menu after {menu:.1f} ms")
    return int(any(findings > FINDINGS_MS or menu > MENU_MS for findings, menu in results.values()))


if __name__ == "__main__":
    sys.exit(main())
