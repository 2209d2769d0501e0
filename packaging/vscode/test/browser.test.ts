// Installs the .vsix in code-server, and uses it in Chromium. Both must be on PATH, and so must
// cuda-migrate, with a CUDA Toolkit. Each test leaves a picture of the editor in out/screenshots.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type Page } from "playwright-core";
import { absoluteFolders, findProgram } from "../src/program";

const patience = 120_000;
const folders = absoluteFolders(process.env.PATH ?? "");
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "cuda-migrate-")));
const project = path.join(scratch, "old project");
const marker = path.join(scratch, "the workspace's program ran");
const serverOptions = [
  `--config=${scratch}/config.yaml`,
  `--user-data-dir=${scratch}/data`,
  `--extensions-dir=${scratch}/extensions`,
];

function write(name: string, text: string, mode = 0o644): void {
  const file = path.resolve(project, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode });
}

function read(name: string): string {
  const file = path.resolve(project, name);
  return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
}

function writeUserSettings(more: object = {}): void {
  const settings = {
    "workbench.startupEditor": "none",
    "security.workspace.trust.startupPrompt": "never",
    "files.autoSave": "off",
    "git.enabled": false,
    "chat.disableAIFeatures": true,
    "editor.codeActionsOnSave": { "source.fixAll.cuda-migrate": "explicit" },
  };
  write(`${scratch}/data/User/settings.json`, JSON.stringify({ ...settings, ...more }));
}

function writeProject(): void {
  const reads = (name: string, field: string) =>
    `#include <cuda_runtime.h>\nint ${name}(int device) {\n  cudaDeviceProp p;\n` +
    `  cudaGetDeviceProperties(&p, device);\n  return p.${field};\n}\n`;
  write("clock.cu", reads("clockOf", "clockRate"));
  write("saved.cu", reads("memoryClockOf", "memoryClockRate"));
  for (const symbol of ["gain", "bias"]) {
    write(`${symbol}.cu`, `__constant__ float ${symbol};\n`);
    write(
      `set_${symbol}.cpp`,
      `#include <cuda_runtime.h>\nvoid set_${symbol}(float value) {\n` +
        `  cudaMemcpyToSymbol("${symbol}", &value, sizeof value);\n}\n`,
    );
  }
  write("Makefile", "clock.o: clock.cu\n\tnvcc -arch=sm_20 -c clock.cu\n");
  write("lib/CMakeLists.txt", "set(CMAKE_CUDA_ARCHITECTURES 35)\n");
  write("own", `#!/bin/sh\ntouch "${marker}"\nexec cuda-migrate "$@"\n`, 0o755);
  write(".vscode/settings.json", JSON.stringify({ "cuda-migrate.path": `${project}/own` }));
}

let stopCodeServer: (() => void) | undefined;
let browser: Browser | undefined;
let page: Page;

/** Returns its address. */
async function startCodeServer(): Promise<string> {
  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const env = {
    ...process.env,
    EXTENSIONS_GALLERY: "{}", // With no gallery, it asks no other host for anything.
    VSCODE_CLI: "1", // It keeps this PATH, and does not take a login shell's.
    XDG_DATA_HOME: scratch,
  };
  execFileSync("code-server", [...serverOptions, "--install-extension=cuda-migrate.vsix"], { env });
  const server = spawn(
    "code-server",
    [...serverOptions, ...quiet, "--auth=none", "--bind-addr=127.0.0.1:0"],
    { env, detached: true, stdio: ["ignore", "pipe", "ignore"] },
  );
  stopCodeServer = () => server.pid && process.kill(-server.pid, "SIGKILL");
  for await (const line of createInterface(server.stdout)) {
    const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line);
    if (address) {
      server.stdout.resume();
      return address[0];
    }
  }
  throw new Error("code-server did not start");
}

async function until(holds: () => boolean): Promise<void> {
  const deadline = Date.now() + patience;
  while (!holds()) {
    assert.ok(Date.now() < deadline, `it never held that ${holds.toString()}`);
    await sleep(200);
  }
}

/** Types into the command palette, and takes the row with this text. */
async function choose(typed: string, row: string): Promise<void> {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(typed);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: row }).first().click();
}

const runCommand = (title: string) => choose(`>${title}`, title);

async function openAtFinding(name: string, line: number, column: number): Promise<void> {
  await choose(`${name}:${String(line)}:${String(column)}`, name);
  await page.locator(`.monaco-editor[data-uri$="${name}"] [class*="squiggly-"]`).first().waitFor();
}

before(async () => {
  writeProject();
  writeUserSettings();
  const address = await startCodeServer();
  browser = await chromium.launch({ executablePath: findProgram("chromium", folders) });
  page = await browser.newPage();
  page.setDefaultTimeout(patience);
  await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
  await page.goto(`${address}/?folder=${encodeURIComponent(project)}`);
  await page.locator(".explorer-item", { hasText: "clock.cu" }).waitFor();
});

afterEach(({ name }) => page.screenshot({ path: `out/screenshots/${name}.png` }));

after(async () => {
  await browser?.close();
  stopCodeServer?.();
  fs.rmSync(scratch, { recursive: true, maxRetries: 5 });
});

test("an untrusted workspace has findings, and cannot choose the program", async () => {
  await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor();
  await openAtFinding("clock.cu", 5, 14);
  assert.ok(!fs.existsSync(marker));
});

test("hovering shows the rule's page", async () => {
  await runCommand("Show or Focus Hover");
  await page.locator(".monaco-hover h1", { hasText: "device-property" }).waitFor();
  await page.keyboard.press("Escape");
});

test("a quick fix creates a file", async () => {
  await page.keyboard.press("Control+.");
  await page.locator(".action-widget", { hasText: "create device_attributes.h" }).waitFor();
  await page.keyboard.press("Enter");
  await page.locator(".view-line", { hasText: "cudaDevAttrClockRate" }).first().waitFor();
  await runCommand("File: Save All Files");
  await until(() => read("clock.cu").includes("queryDevice(cudaDevAttrClockRate, device)"));
  await until(() => read("device_attributes.h").includes("queryDevice"));
});

test("saving applies the fixes, and writes the file that they create", async () => {
  await runCommand("View: Close All Editors");
  fs.rmSync(path.join(project, "device_attributes.h"), { force: true });
  await openAtFinding("saved.cu", 5, 14);
  await page.keyboard.press("Control+s");
  await until(() => read("saved.cu").includes("cudaDevAttrMemoryClockRate"));
  await until(() => read("device_attributes.h").includes("queryDevice"));
});

test("saving also writes the other file of a fix", async () => {
  await openAtFinding("set_gain.cpp", 3, 24);
  await page.keyboard.press("Control+s");
  await until(() => read("set_gain.cpp").includes("gain_symbol()"));
  await until(() => read("gain.cu").includes("return &gain;"));
});

test("saving does not write another file that the user is editing", async () => {
  await choose("bias.cu:2:1", "bias.cu");
  await page.locator('.monaco-editor.focused[data-uri$="bias.cu"]').waitFor();
  await page.keyboard.type("// draft");
  await openAtFinding("set_bias.cpp", 3, 24);
  await page.keyboard.press("Control+s");
  await until(() => read("set_bias.cpp").includes("bias_symbol()"));
  await sleep(1000);
  assert.equal(read("bias.cu"), "__constant__ float bias;\n");
  await runCommand("File: Save All Files");
  await until(() => read("bias.cu").includes("return &bias;") && read("bias.cu").includes("draft"));
});

test("build files have findings", async () => {
  await openAtFinding("Makefile", 2, 1);
  await openAtFinding("CMakeLists.txt", 1, 1);
});

test("a missing program is explained", async () => {
  writeUserSettings({ "cuda-migrate.path": "not-installed" });
  await page.reload(); // code-server does not watch that file.
  const message = "The program not-installed was not found on PATH";
  await page.locator(".notification-toast", { hasText: message }).waitFor();
});

test("a trusted workspace can choose the program", async () => {
  await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).click();
  await page.getByRole("button", { name: /^Trust\b/ }).first().click();
  await until(() => fs.existsSync(marker));
});
