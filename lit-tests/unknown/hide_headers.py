"""Checks a project whole, and then with each of its headers hidden in turn.

With a header hidden there must be no new finding, and no safe fix that differs from the one made
with it. A comment at the end of a line asks for more:

  // faulty    found with the header
  // fixed     found with it, and given the same safe fix without it
  // doubted   reported without it, with no safe fix
  // voted     found with it, and given a safe fix without it that may have a needless vote

With --sample N the project is a real one: N headers are chosen with a fixed seed, and a finding
needs no comment. Give it a copy, since headers are renamed while it runs.
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

MARKS = ("faulty", "fixed", "doubted", "voted")
HEADERS = (".h", ".hpp", ".cuh")


def check(options):
    """The findings by file, line and rule, each with the edits of its safe fix."""
    command = ["cuda-migrate", "check", "--format", "json", *options]
    result = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if result.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} exited with {result.returncode}")
    report = json.loads(result.stdout)
    findings = {}
    for found in report["findings"]:
        fix = None if found["fix"] is None else report["fixes"][found["fix"]]
        edits = findings.setdefault((found["file"], found["line"], found["rule"]), [])
        if fix and not fix["assumption"]:
            edits += fix["edits"]
    return findings


def read_marks():
    marks = {}
    for path in Path().rglob("*.*"):
        if path.is_file() and ".git" not in path.parts:
            for number, line in enumerate(path.read_text().splitlines(), 1):
                word = line.rpartition("// ")[2]
                if word in MARKS:
                    marks[str(path), number] = word
    return marks


def faults_of_whole(whole, marks):
    lines = {key[:2] for key in whole}
    for key in whole:
        if key[:2] not in marks:
            yield key, "is found, and has no comment"
    for line, mark in marks.items():
        if mark != "doubted" and line not in lines:
            yield line, "is not found"


def faults_of_hidden(whole, hidden, marks):
    for key, edits in hidden.items():
        mark = marks.get(key[:2])
        if key not in whole and mark != "doubted":
            yield key, "is new, with a safe fix" if edits else "is new"
        elif edits and mark == "doubted":
            yield key, "has a safe fix"
        elif mark != "voted" and any(edit not in whole.get(key, []) for edit in edits):
            yield key, f"has other edits: {edits}"
    for line, mark in marks.items():
        fixes = [edits for key, edits in hidden.items() if key[:2] == line]
        if mark == "doubted" and not fixes:
            yield line, "is not reported"
        elif mark in ("fixed", "voted") and not any(fixes):
            yield line, "has no safe fix"
    for key, edits in hidden.items():
        if marks.get(key[:2]) == "fixed" and edits != whole.get(key):
            yield key, f"has only {edits}"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--sample", type=int)
    arguments, options = parser.parse_known_args()
    headers = sorted(path for path in Path().rglob("*") if path.suffix in HEADERS)
    marks = {} if arguments.sample else read_marks()
    whole = check(options)
    faults = []
    if arguments.sample:
        headers = random.Random(0).sample(headers, min(arguments.sample, len(headers)))
    else:
        faults += [("whole", *fault) for fault in faults_of_whole(whole, marks)]
    for header in headers:
        aside = header.rename(f"{header}.hidden")
        try:
            hidden = check(options)
        finally:
            aside.rename(header)
        for fault in faults_of_hidden(whole, hidden, marks):
            faults.append((f"without {header}", *fault))
    for tree, key, problem in faults:
        print(f"{tree}: {':'.join(map(str, key))} {problem}")
    print(f"{len(headers)} headers hidden, {len(faults)} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
