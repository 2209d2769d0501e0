import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

interface Manifest {
  version: string;
  capabilities: { untrustedWorkspaces: { restrictedConfigurations: string[] } };
  contributes: { configuration: { properties: Record<string, unknown> } };
}

const manifest = JSON.parse(readFileSync("package.json", "utf8")) as Manifest;

test("an untrusted workspace can change no setting", () => {
  assert.deepEqual(
    manifest.capabilities.untrustedWorkspaces.restrictedConfigurations,
    Object.keys(manifest.contributes.configuration.properties),
  );
});

test("the version is the program's", () => {
  const project = /^project\(cuda-migrate VERSION (\S+)/m;
  assert.equal(project.exec(readFileSync("../../CMakeLists.txt", "utf8"))?.[1], manifest.version);
});
