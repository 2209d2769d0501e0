// Starts `cuda-migrate server`, and starts it again when its settings change.

import * as path from "node:path";
import * as vscode from "vscode";
import {
  LanguageClient,
  LSPErrorCodes,
  type MessageSignature,
  ResponseError,
} from "vscode-languageclient/node";
import { absoluteFolders, findProgram, type Launch, tryLaunch } from "./program";
import { saveCommand, saveFiles, savingOtherFiles } from "./saving";

const name = "cuda-migrate";

// VS Code has no language of its own for CMake or Fortran, so those go by the file's name.
const documentSelector = [
  ...["cuda-cpp", "cpp", "c", "makefile"].map((language) => ({ scheme: "file", language })),
  ...[
    "**/{CMakeLists.txt,*.cmake}",
    "**/{Makefile.*,makefile.*,make.inc,configure.ac,setup.py,*.sh,*.vcxproj}",
    "**/*.{cuf,f90,f95,f03,f08,CUF,F90,F95,F03,F08}",
  ].map((pattern) => ({ scheme: "file", pattern })),
];

/** A notification would turn `[text](command:...)` in a file's name into a link. */
function withoutLinks(message: string): string {
  return message.replaceAll("](", "] (");
}

class Client extends LanguageClient {
  /** Shows why a fix was refused, in place of "Request codeAction/resolve failed". */
  override handleFailedRequest<T>(
    type: MessageSignature,
    token: vscode.CancellationToken | undefined,
    error: unknown,
    defaultValue: T,
    showNotification?: boolean,
  ): T {
    if (error instanceof ResponseError && error.code === LSPErrorCodes.RequestFailed) {
      void vscode.window.showWarningMessage(withoutLinks(`${name}: ${error.message}`));
      return defaultValue;
    }
    return super.handleFailedRequest(type, token, error, defaultValue, showNotification);
  }
}

/** VS Code hides an untrusted workspace's values: see `restrictedConfigurations`. */
function configuredLaunch(): Launch {
  const settings = vscode.workspace.getConfiguration(name);
  const folders = absoluteFolders(process.env.PATH ?? "");
  return {
    command: findProgram(settings.get<string>("path", "") || name, folders),
    args: ["server", ...settings.get<string[]>("arguments", [])],
    options: { env: { ...process.env, PATH: folders.join(path.delimiter) } },
  };
}

async function showStartFailure(error: unknown): Promise<void> {
  const cause = error instanceof Error ? error.message : String(error);
  const message = withoutLinks(`CUDA files are not being checked. ${cause}`);
  const choice = await vscode.window.showErrorMessage(message, "Open Settings", "Try Again");
  if (choice === "Open Settings") {
    await vscode.commands.executeCommand("workbench.action.openSettings", `${name}.`);
  } else if (choice === "Try Again") {
    await vscode.commands.executeCommand(`${name}.restart`);
  }
}

let client: Client | undefined;
/** Each start or stop waits for the one before. */
let lastStep = Promise.resolve();

async function stopServer(): Promise<void> {
  const running = client;
  client = undefined;
  // A server that is too busy to answer is killed.
  await running?.dispose().catch(() => undefined);
}

async function restartServer(outputChannel: vscode.OutputChannel): Promise<void> {
  await stopServer();
  try {
    const launch = configuredLaunch();
    await tryLaunch(launch);
    const options = { documentSelector, outputChannel, middleware: savingOtherFiles };
    client = new Client(name, name, launch, options);
    await client.start();
  } catch (error) {
    void showStartFailure(error);
  }
}

export function activate(context: vscode.ExtensionContext): void {
  const outputChannel = vscode.window.createOutputChannel(name);
  const restart = (): void => {
    lastStep = lastStep.then(() => restartServer(outputChannel));
  };
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand(`${name}.restart`, restart),
    vscode.commands.registerCommand(saveCommand, saveFiles),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(name)) {
        restart();
      }
    }),
  );
  restart();
}

export function deactivate(): Promise<void> {
  return lastStep.then(stopServer);
}
