import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, test } from "node:test";
import { absoluteFolders, findProgram, tryLaunch } from "../src/program";

const home = mkdtempSync(path.join(tmpdir(), "cuda migrate "));
process.env.HOME = home;
process.chdir(home);
after(() => {
  rmSync(home, { recursive: true });
});

function writeScript(name: string, body: string, mode = 0o755): string {
  const file = path.join(home, name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode });
  return file;
}

test("a name is the first executable file on PATH", () => {
  writeScript("plain/tool", "", 0o644);
  writeScript("folder/tool/inner", "");
  const wanted = writeScript("bin/tool", "");
  const folders = ["plain", "folder", "bin"].map((folder) => path.join(home, folder));
  assert.equal(findProgram("tool", folders), wanted);
  assert.equal(findProgram("~/bin/tool", []), wanted);
  assert.equal(findProgram(wanted, []), wanted);
});

test("the working folder cannot supply the program", () => {
  writeScript("local", "");
  writeScript("bin/local", "");
  const folders = absoluteFolders(".::bin:/missing");
  assert.deepEqual(folders, ["/missing"]);
  assert.throws(() => findProgram("local", folders), /local was not found on PATH. Install it/);
  assert.throws(() => findProgram("./local", folders), /is a relative path/);
  assert.throws(() => findProgram("bin/local", folders), /is a relative path/);
});

test("a wrong path is named", () => {
  assert.throws(() => findProgram("/missing/tool", []), /\/missing\/tool is not an executable/);
});

test("a server that cannot start gives its own words", async () => {
  const launch = (command: string) => tryLaunch({ command, args: ["$x"], options: { env: {} } });
  await launch(writeScript("good", "read -r line; exit 1"));
  const refusing = writeScript("bad", 'echo "unknown option $1" >&2; exit 2');
  await assert.rejects(launch(refusing), /bad did not start: unknown option \$x$/);
  const unlinked = writeScript("old", "echo 'GLIBC_2.28 not found' >&2; exit 1");
  await assert.rejects(launch(unlinked), /GLIBC_2.28 not found/);
});
