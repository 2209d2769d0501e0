// A fix on saving can change or create other files. VS Code would leave those unsaved, so that the
// saved file includes a header that is empty on disk.

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

export const saveCommand = "cuda-migrate.saveFixedFiles";

function unsavedDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(
    (document) => document.isDirty && document.uri.toString() === uri.toString(),
  );
}

/** Does not wait, since it runs in the middle of another file's saving. */
export function saveFiles(files: vscode.Uri[]): void {
  for (const file of files) {
    void unsavedDocument(file)?.save();
  }
}

const requestedFor = new WeakMap<object, vscode.Uri>();

/** Makes "fix all" save the other files that it edits, unless they hold the user's changes too. */
export const savingOtherFiles: Middleware = {
  async provideCodeActions(document, range, context, token, next) {
    const actions = await next(document, range, context, token);
    for (const action of actions ?? []) {
      requestedFor.set(action, document.uri);
    }
    return actions;
  },

  async resolveCodeAction(action, token, next) {
    const resolved = await next(action, token);
    if (resolved?.edit && action.kind && vscode.CodeActionKind.SourceFixAll.contains(action.kind)) {
      const own = requestedFor.get(action)?.toString();
      const others = resolved.edit
        .entries()
        .map(([file]) => file)
        .filter((file) => file.toString() !== own && unsavedDocument(file) === undefined);
      resolved.command = { title: "Save", command: saveCommand, arguments: [others] };
    }
    return resolved;
  },
};
