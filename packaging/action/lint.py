#!/usr/bin/python3
"""usage: lint.py ACTIONLINT    Checks action.yml, and the workflows of its manual.

actionlint reads only workflows, so the action's steps are also given to it as a reusable one.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml  # type: ignore

ROOT = Path(__file__).resolve().parents[2]


def steps_as_workflow() -> str:
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {name: {**declared, "type": "string"} for name, declared in action["inputs"].items()}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"],
           "outputs": {name: output["value"] for name, output in action["outputs"].items()}}
    return str(yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}))


def main() -> int:
    manual = (ROOT / "docs/github-action.md").read_text().replace("OWNER/cuda-migrate@COMMIT", "./")
    workflows = [steps_as_workflow(), *re.findall(r"(?s)```yaml\n(.*?)```", manual)]
    with tempfile.TemporaryDirectory() as top:
        subprocess.run(["git", "init", "-q", top], check=True)
        shutil.copy(ROOT / "action.yml", top)
        folder = Path(top, ".github/workflows")
        folder.mkdir(parents=True)
        for number, text in enumerate(workflows):
            (folder / f"{number}.yml").write_text(text)
        return subprocess.run([Path(sys.argv[1]).resolve()], cwd=top).returncode


if __name__ == "__main__":
    sys.exit(main())
