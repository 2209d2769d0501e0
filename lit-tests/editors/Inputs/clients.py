"""Editors with chosen capabilities, which also apply the actions that they are offered."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from editor import Editor


class Client(Editor):
    def __init__(self, **capabilities: Any) -> None:
        self.capabilities = capabilities
        super().__init__()

    def request(self, method: str, **params: Any) -> Any:
        if method == "initialize":
            params["capabilities"] = self.capabilities
        return super().request(method, **params)

    def announce(self, name: str | Path) -> None:
        change = {"uri": (self.root / name).as_uri(), "type": 2}
        self.notify("workspace/didChangeWatchedFiles", changes=[change])

    def hover(self, name: str, line: int, character: int) -> Any:
        return self.request("textDocument/hover", textDocument=self.document(name),
                            position={"line": line, "character": character})["result"]

    def titled(self, name: str, line: int, start: str) -> list[Any]:
        return [action for action in self.actions(name, line) if action["title"].startswith(start)]

    def apply(self, action: Any) -> None:
        """Writes the action's edits to disk, and runs its command."""
        changes = action["edit"].get("changes", {})
        for step in action["edit"].get("documentChanges", []):
            if step.get("kind") == "create":
                Path(unquote(urlparse(step["uri"]).path)).touch(exist_ok=False)
            else:
                changes[step["textDocument"]["uri"]] = step["edits"]
        for name, text in self.texts_after({"edit": {"changes": changes}}).items():
            (self.root / name).write_bytes(text.encode())
            if name in self.texts:
                self.type(name, text)
        if "command" in action:
            assert "error" not in self.request("workspace/executeCommand", **action["command"])
