"""The client's side of the Language Server Protocol, for the benchmark and the tests."""

import json
import subprocess
from pathlib import Path
from typing import Any, Callable
from urllib.parse import unquote, urlparse


def offset_of(text: str, position: dict[str, int]) -> int:
    lines = text.split("\n")
    head = lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]]
    return sum(len(line) + 1 for line in lines[: position["line"]]) + len(head.decode("utf-16-le"))


class Editor:
    def __init__(self, tool: str = "cuda-migrate", root: Path = Path(),
                 resolves: bool = False) -> None:
        self.server = subprocess.Popen(
            [tool, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.root = root.resolve()
        self.texts: dict[str, str] = {}
        self.count = 0
        lazily = {"textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}}
        self.request("initialize", rootUri=self.root.as_uri(),
                     capabilities=lazily if resolves else {})
        self.notify("initialized")

    def send(self, *bodies: bytes) -> None:
        assert self.server.stdin
        self.server.stdin.write(
            b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
        )
        self.server.stdin.flush()

    def wait_for(self, wanted: Callable[[Any], Any]) -> Any:
        assert self.server.stdout
        while True:
            length = int(self.server.stdout.readline().split()[1])
            message = json.loads(self.server.stdout.read(length + 2))
            if wanted(message):
                return message

    def notify(self, method: str, **params: Any) -> None:
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())

    def request(self, method: str, **params: Any) -> Any:
        self.count += 1
        body = {"jsonrpc": "2.0", "id": self.count, "method": method, "params": params}
        self.send(json.dumps(body).encode())
        return self.wait_for(lambda message: message.get("id") == self.count)

    def document(self, name: str) -> dict[str, Any]:
        return {"uri": (self.root / name).as_uri(), "version": self.count}

    def text_of(self, name: str) -> str:
        if name in self.texts:
            return self.texts[name]
        return (self.root / name).read_bytes().decode("utf-8-sig")

    def type(self, name: str, text: str) -> None:
        """Opens the file if need be, and gives its buffer this text."""
        self.count += 1
        if name in self.texts:
            self.notify("textDocument/didChange", textDocument=self.document(name),
                        contentChanges=[{"text": text}])
        else:
            self.notify("textDocument/didOpen", textDocument=self.document(name) | {"text": text})
        self.texts[name] = text

    def findings(self, name: str) -> Any:
        """The next that are published for a file."""
        uri = self.document(name)["uri"]
        return self.wait_for(lambda message: message.get("params", {}).get("uri") == uri)["params"]

    def check(self, name: str, text: str | None = None) -> Any:
        self.type(name, self.text_of(name) if text is None else text)
        while (published := self.findings(name))["version"] != self.count:
            pass
        return published["diagnostics"]

    def actions(self, name: str, line: int, **context: Any) -> Any:
        point = {"line": line, "character": 0}
        return self.request("textDocument/codeAction", textDocument=self.document(name),
                            range={"start": point, "end": point}, context=context)["result"]

    def texts_after(self, action: Any) -> dict[str, str]:
        result = {}
        for uri, edits in action["edit"]["changes"].items():
            name = str(Path(unquote(urlparse(uri).path)).relative_to(self.root))
            text = self.text_of(name)
            for edit in reversed(edits):
                start, end = (offset_of(text, edit["range"][side]) for side in ("start", "end"))
                text = text[:start] + edit["newText"] + text[end:]
            result[name] = text
        return result

    def quit(self) -> int:
        self.request("shutdown")
        self.notify("exit")
        return self.server.wait()
