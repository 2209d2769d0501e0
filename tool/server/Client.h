#pragma once

#include "tool/server/Parameters.h"

namespace cuda_migrate {

/// What the editor has said that it can do.
struct Client {
  bool WatchesFiles = false;
  bool ShowsMarkdown = false;
  bool LinksRuleNames = false;
  /// It takes `documentChanges`, and so refuses an edit for an older text.
  bool ChecksVersions = false;
  bool CreatesFiles = false;
  bool RunsCommands = false;
  /// What it can ask for after it has shown the menu of actions.
  bool ResolvesEdits = false, ResolvesCommands = false;

  /// Whether a fix that adds a file can be applied, by the editor or with the server's help.
  bool takesNewFiles() const { return CreatesFiles || RunsCommands; }
};

inline Client clientWith(Parameters Capabilities) {
  Parameters Project = Capabilities["workspace"], Text = Capabilities["textDocument"];
  Parameters Resolved = Text["codeAction"]["resolveSupport"]["properties"];
  return {.WatchesFiles = Project["didChangeWatchedFiles"]["dynamicRegistration"].isTrue(),
          .ShowsMarkdown = Text["hover"]["contentFormat"].lists("markdown"),
          .LinksRuleNames = Text["publishDiagnostics"]["codeDescriptionSupport"].isTrue(),
          .ChecksVersions = Project["workspaceEdit"]["documentChanges"].isTrue(),
          .CreatesFiles = Project["workspaceEdit"]["resourceOperations"].lists("create"),
          .RunsCommands = Project["executeCommand"].exists(),
          .ResolvesEdits = Resolved.lists("edit"),
          .ResolvesCommands = Resolved.lists("command")};
}

} // namespace cuda_migrate
