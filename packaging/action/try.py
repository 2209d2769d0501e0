#!/usr/bin/python3
"""usage: try.py ARCHIVE|BUILD_DIR [TEST...]    Runs the action's steps as a runner would.

The upload to code scanning is not run: only its inputs are recorded.
"""

import functools
import hashlib
import http.server
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import unittest
from dataclasses import dataclass, field
from pathlib import Path

import yaml  # type: ignore

ROOT = Path(__file__).resolve().parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
OLD_CODE = "__device__ int gain;\nvoid set(int *p) { cudaMemcpyToSymbol(\"gain\", p, 4); }\n"


@dataclass
class Job:
    values: dict[str, str]
    path: str = os.defpath
    failed: bool = False
    log: str = ""
    summary: str = ""
    uploads: list[dict[str, str]] = field(default_factory=list)

    def expand(self, texts: dict[str, str]) -> dict[str, str]:
        def value(found: re.Match[str]) -> str:
            return self.values.get(found[1], "")

        return {name: re.sub(r"\${{ (\S+) }}", value, text) for name, text in texts.items()}

    def holds(self, condition: str) -> bool:
        comparisons = [term.split(" == ") for term in condition.split(" && ") if term]
        return all(self.values[name] == text.strip("'") for name, text in comparisons)

    def output(self, name: str) -> str:
        return self.expand({name: ACTION["outputs"][name]["value"]})[name]

    def annotated(self) -> set[str]:
        return set(re.findall(r"(?m)^::\w+ file=([^,]+),line=\d+", self.log))


def run_action(workspace: Path, inputs: dict[str, str]) -> Job:
    job = Job({f"inputs.{name}": inputs.get(name, declared.get("default", ""))
               for name, declared in ACTION["inputs"].items()})
    temporary = Path(tempfile.mkdtemp(dir=workspace.parent))
    for step in ACTION["runs"]["steps"]:
        if job.failed or not job.holds(step.get("if", "")):
            continue
        if "uses" in step:
            job.uploads.append(job.expand(step["with"]))
            continue
        files = {name: temporary / name
                 for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        variables = {"PATH": job.path, "HOME": str(workspace.parent), "CUDA_PATH": "none",
                     "RUNNER_TEMP": str(temporary), "GITHUB_ACTION_PATH": str(ROOT),
                     **{name: str(file) for name, file in files.items()},
                     **job.expand(step.get("env", {}))}
        done = subprocess.run(["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c",
                               step["run"]], cwd=workspace, env=variables, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        job.failed = done.returncode != 0
        job.log += done.stdout
        job.summary += files["GITHUB_STEP_SUMMARY"].read_text()
        job.path = ":".join([*files["GITHUB_PATH"].read_text().splitlines(), job.path])
        for line in files["GITHUB_OUTPUT"].read_text().splitlines():
            name, value = line.split("=", 1)
            job.values[f"steps.{step['id']}.outputs.{name}"] = value
    return job


class Steps(unittest.TestCase):
    archive: Path

    def setUp(self) -> None:
        self.workspace = Path(self.enterContext(tempfile.TemporaryDirectory()), "work space")
        (self.workspace / "src").mkdir(parents=True)
        (self.workspace / "src/old.cu").write_text(OLD_CODE)
        self.git("init")
        self.git("add", ".")
        self.git("-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-mOld")

    def git(self, *arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=self.workspace, check=True, capture_output=True)

    def act(self, **inputs: str) -> Job:
        named = {name.replace("_", "-"): value for name, value in inputs.items()}
        return run_action(self.workspace, {"archive": str(self.archive), **named})

    def test_findings_are_reported_and_uploaded_before_they_fail_the_job(self) -> None:
        job = self.act(paths="src", upload_sarif="true")
        self.assertEqual((job.failed, job.output("exit-code")), (True, "1"), job.log)
        self.assertEqual(job.annotated(), {"src/old.cu"})
        self.assertIn("string-symbol", job.summary)
        self.assertEqual(job.uploads,
                         [{"sarif_file": job.output("sarif-file"), "category": "cuda-migrate"}])
        sarif = json.loads(Path(job.output("sarif-file")).read_text())
        self.assertEqual(sarif["version"], "2.1.0")
        [result] = sarif["runs"][0]["results"]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "src/old.cu")
        self.assertIn("primaryLocationLineHash", result["partialFingerprints"])

    def test_since_keeps_new_findings_which_need_not_fail_the_job(self) -> None:
        (self.workspace / "new.cu").write_text(OLD_CODE.replace("gain", "bias"))
        job = self.act(since="HEAD", fail_on_findings="false")
        self.assertEqual((job.failed, job.output("exit-code")), (False, "1"), job.log)
        self.assertEqual((job.annotated(), job.uploads), ({"new.cu"}, []))

    def test_known_findings_pass(self) -> None:
        later_step = {"PATH": self.act().path, "CUDA_PATH": "none"}
        subprocess.run(["cuda-migrate", "check", "--no-cache", "--write-baseline",
                        "known findings.json"], cwd=self.workspace, env=later_step, check=True)
        job = self.act(baseline="known findings.json")
        self.assertEqual((job.failed, job.output("exit-code")), (False, "0"), job.log)

    def test_no_shell_reads_an_input(self) -> None:
        for step in ACTION["runs"]["steps"]:
            self.assertNotIn("${{", step.get("run", ""))
        name = "-it's $(touch made) *.cu"
        (self.workspace / name).write_text("#ifdef OLD\n" + OLD_CODE + "#endif\n")
        job = self.act(paths=name + "\n", arguments="--\n-DOLD")
        self.assertEqual(job.annotated(), {name}, job.log)
        self.assertFalse((self.workspace / "made").exists())

    def test_download(self) -> None:
        handler = functools.partial(http.server.SimpleHTTPRequestHandler,
                                    directory=str(self.archive.parent))
        server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        url = f"http://127.0.0.1:{server.server_port}/{self.archive.name}"
        checksum = hashlib.sha256(self.archive.read_bytes()).hexdigest().upper()
        self.assertEqual(self.act(archive=url, sha256=checksum).annotated(), {"src/old.cu"})
        self.assert_error("needs the input 'sha256'", archive=url)
        self.assert_error("could not be downloaded", archive=url + ".gone", sha256=checksum)

    def test_wrong_inputs(self) -> None:
        self.assert_error("'archive' is empty", archive="")
        self.assert_error("names no file", archive="missing.tar.gz")
        self.assert_error("not a .tar.gz", archive="src/old.cu")
        self.assert_error("64 hexadecimal digits", sha256="abc")
        self.assert_error("which is not the input 'sha256'", sha256="0" * 64)
        self.assert_error("must be true or false", fail_on_findings="no")
        self.assert_error("cannot choose a format", arguments="--format=json")
        self.assert_error("did not complete", since="no-such-branch")

    def assert_error(self, message: str, **inputs: str) -> None:
        job = self.act(**{"fail_on_findings": "false", "upload_sarif": "true", **inputs})
        self.assertRegex(job.log, "::error title=cuda-migrate::.*" + re.escape(message))
        self.assertEqual((job.failed, job.uploads), (True, []))


def archive_of(build: Path, folder: Path) -> Path:
    subprocess.run(["cmake", "--install", build, "--prefix", folder / "top"], check=True,
                   stdout=subprocess.DEVNULL)
    shutil.rmtree(folder / "top/lib")
    subprocess.run(["tar", "-I", "gzip -1", "-cf", "top.tar.gz", "top"], cwd=folder, check=True)
    return folder / "top.tar.gz"


if __name__ == "__main__":
    given = Path(sys.argv.pop(1)).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        Steps.archive = archive_of(given, Path(scratch)) if given.is_dir() else given
        unittest.main()
