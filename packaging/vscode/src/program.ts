// Finds the program and makes sure that it starts. Nothing here depends on VS Code.

import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

/** The server runs in the workspace, so a relative entry would let that supply a program. */
export function absoluteFolders(searchPath: string): string[] {
  return searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

function isExecutableFile(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The absolute path for a value of `cuda-migrate.path`. Its errors are for the user. */
export function findProgram(setting: string, folders: string[]): string {
  const name = setting.startsWith("~/") ? path.join(homedir(), setting.slice(2)) : setting;
  if (path.isAbsolute(name)) {
    if (!isExecutableFile(name)) {
      throw new Error(`${name} is not an executable file. Correct the setting cuda-migrate.path.`);
    }
    return name;
  }
  if (path.basename(name) !== name) {
    throw new Error(`${name} is a relative path. Set cuda-migrate.path to an absolute one.`);
  }
  const found = folders.map((folder) => path.join(folder, name)).find(isExecutableFile);
  if (found === undefined) {
    throw new Error(
      `The program ${name} was not found on PATH. Install it, or set cuda-migrate.path to it.`,
    );
  }
  return found;
}

export interface Launch {
  command: string;
  args: string[];
  options: { env: NodeJS.ProcessEnv };
}

/**
 * Runs the server with no input, and throws what it says if it refuses its arguments or cannot
 * start. The language client would only report a closed connection.
 */
export function tryLaunch({ command, args, options }: Launch): Promise<void> {
  const endedWithoutShutdown = 1;
  return new Promise((resolve, reject) => {
    const server = execFile(command, args, { ...options, timeout: 60_000 }, (error, _, stderr) => {
      if (error === null || (error.code === endedWithoutShutdown && stderr === "")) {
        resolve();
      } else {
        reject(new Error(`${command} did not start: ${stderr.trim() || error.message}`));
      }
    });
    server.stdin?.end();
  });
}
