#include "tool/server/Server.h"

#include "tool/server/CodeActions.h"
#include "tool/server/Hover.h"
#include "tool/server/Protocol.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Passes each message to what handles it, in the order that the protocol allows.
class Server {
public:
  explicit Server(const Options &Given) : Files(Given, Peer, Editor) {}

  ExitStatus run() {
    while (Peer.isOpen()) {
      // Workers are forked, so there is no second thread: analysis runs while no message waits.
      if (Now == Stage::Running && !Connection::messageIsWaiting())
        Files.refresh(Connection::messageIsWaiting);
      std::optional<json::Value> Received = Peer.receive();
      Parameters Message(Received ? &*Received : nullptr);
      StringRef Method = Message["method"].text();
      if (Method == "exit")
        break;
      if (!Method.empty() && Message["id"].exists())
        Peer.reply(Message["id"].value(), answer(Method, Message["params"]));
      else if (Now == Stage::Running)
        takeNotification(Method, Message["params"]);
    }
    return Now == Stage::ShutDown ? Clean : Attention;
  }

private:
  enum class Stage { Uninitialized, Running, ShutDown };

  Expected<json::Value> answer(StringRef Method, Parameters Sent) {
    if (Now == Stage::ShutDown)
      return protocolError(lsp::ErrorCode::InvalidRequest, "the server has been shut down");
    if (Method == "initialize")
      return initialize(Sent);
    if (Now == Stage::Uninitialized)
      return protocolError(lsp::ErrorCode::ServerNotInitialized, "'initialize' must come first");
    if (Method == "textDocument/hover")
      return hover(Sent);
    if (Method == "textDocument/codeAction")
      return Actions.list(Sent);
    if (Method == "codeAction/resolve")
      return Actions.resolve(Sent);
    if (Method == "workspace/executeCommand")
      return Actions.runCommand(Sent);
    if (Method != "shutdown")
      return protocolError(lsp::ErrorCode::MethodNotFound, "method not found: " + Method);
    Now = Stage::ShutDown;
    return nullptr;
  }

  void takeNotification(StringRef Method, Parameters Sent) {
    Parameters File = Sent["textDocument"];
    StringRef Uri = File["uri"].text();
    if (Method == "initialized")
      watchFiles();
    else if (Method == "textDocument/didOpen")
      Files.open({Uri.str(), pathOfUri(Uri), File["text"].text().str(), File["version"].number()});
    else if (Method == "textDocument/didChange")
      takeChange(File, Sent["contentChanges"].items());
    else if (Method == "textDocument/didClose")
      Files.close(Uri);
    else if (Method == "textDocument/didSave")
      Files.noteDiskChanges({pathOfUri(Uri)});
    else if (Method == "workspace/didChangeWatchedFiles")
      takeDiskChanges(Sent["changes"].items());
  }

  Expected<json::Value> initialize(Parameters Sent) {
    if (Now == Stage::Running)
      return protocolError(lsp::ErrorCode::InvalidRequest, "the server is already initialized");
    Now = Stage::Running;
    Editor = clientWith(Sent["capabilities"]);
    SmallString<256> Folder(pathOfUri(Sent["rootUri"].text()));
    if (!sys::fs::is_directory(Folder))
      (void)sys::fs::current_path(Folder);
    Files.workIn(std::string(Folder));
    return json::Object{
        {"serverInfo", json::Object{{"name", "cuda-migrate"}, {"version", PROJECT_VERSION}}},
        {"capabilities", capabilities()}};
  }

  static json::Object capabilities() {
    return json::Object{
        {"positionEncoding", "utf-16"},
        {"textDocumentSync", json::Object{{"openClose", true},
                                          {"save", true},
                                          {"change", int(lsp::TextDocumentSyncKind::Full)}}},
        {"hoverProvider", true},
        {"codeActionProvider",
         json::Object{{"codeActionKinds", json::Array{QuickFixKind, FixAllKind}},
                      {"resolveProvider", true}}},
        {"executeCommandProvider", json::Object{{"commands", json::Array{CreateFilesCommand}}}}};
  }

  void watchFiles() {
    if (!Editor.WatchesFiles)
      return;
    json::Object Everything{{"watchers", json::Array{json::Object{{"globPattern", "**/*"}}}}};
    json::Object Registration{{"id", "files"},
                              {"method", "workspace/didChangeWatchedFiles"},
                              {"registerOptions", std::move(Everything)}};
    Peer.request("client/registerCapability",
                 json::Object{{"registrations", json::Array{std::move(Registration)}}});
  }

  /// The server has asked for whole texts, so the last is all that counts.
  void takeChange(Parameters File, ArrayRef<Parameters> Texts) {
    if (!Texts.empty() && Texts.back()["text"].isText() && !Texts.back()["range"].exists())
      Files.change(File["uri"].text(), Texts.back()["text"].text().str(), File["version"].number());
  }

  void takeDiskChanges(ArrayRef<Parameters> Events) {
    std::vector<std::string> Paths;
    for (Parameters Event : Events)
      Paths.push_back(pathOfUri(Event["uri"].text()));
    Files.noteDiskChanges(Paths);
  }

  Expected<json::Value> hover(Parameters Sent) {
    std::optional<OpenFiles::Analysed> In = Files.analysed(Sent["textDocument"]["uri"].text());
    if (!In)
      return nullptr;
    return hoverAt(In->Project, In->File.Path, Sent["position"], Editor);
  }

  Connection Peer;
  Client Editor;
  OpenFiles Files;
  CodeActions Actions{Files, Editor};
  Stage Now = Stage::Uninitialized;
};

} // namespace

Expected<ExitStatus> serve(const Options &Given) { return Server(Given).run(); }

} // namespace cuda_migrate
