#include "tool/server/Server.h"

#include "matchers/model/Failure.h"
#include "tool/frontend/Cache.h"
#include "tool/options/Configuration.h"
#include "tool/report/Report.h"
#include "tool/server/Protocol.h"
#include "tool/server/Workspace.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LSP/Transport.h"
#include "llvm/Support/Path.h"

#include <poll.h>
#include <unistd.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr int InfoMessage = 3;
constexpr StringRef FixAllKind = "source.fixAll.cuda-migrate";

/// A message's parameters. What is missing, or of another type, reads as nothing.
struct Parameters {
  json::Value Whole = nullptr;

  const json::Value &at(std::initializer_list<StringRef> Keys) const {
    static const json::Value Nothing = nullptr;
    const json::Value *Found = &Whole;
    for (StringRef Key : Keys)
      if (!Found->getAsObject() || !(Found = Found->getAsObject()->get(Key)))
        return Nothing;
    return *Found;
  }
  StringRef text(std::initializer_list<StringRef> Keys) const {
    return at(Keys).getAsString().value_or("");
  }
  std::string path() const { return pathOfUri(text({"textDocument", "uri"})); }
};

bool fromJSON(const json::Value &Value, Parameters &Into, json::Path) {
  Into.Whole = Value;
  return true;
}

/// It holds for one text of the file, and one assumption of the fix.
std::string identityOf(const Program &P, const Finding &Found) {
  return utohexstr(hashOf(P.file(Found.Where.File).digest(), Found.Where, Found.Rule, Found.Message,
                          Found.Remedy->Assumption));
}

bool inputIsWaiting() {
  pollfd Input{STDIN_FILENO, POLLIN, 0};
  return poll(&Input, 1, 0) > 0;
}

/// LLVM's parser recurses with no limit.
bool nestsTooDeeply(StringRef Json) {
  constexpr int MaxDepth = 500;
  int Depth = 0;
  bool InString = false;
  for (size_t Index = 0; Index < Json.size() && Depth <= MaxDepth; ++Index)
    if (Json[Index] == '\\')
      ++Index;
    else if (Json[Index] == '"')
      InString = !InString;
    else if (!InString)
      Depth +=
          int(StringRef("[{").contains(Json[Index])) - int(StringRef("]}").contains(Json[Index]));
  return Depth > MaxDepth;
}

/// Workers are forked, so there is no second thread: analysis runs when no message is waiting.
class IdleInput : public lsp::JSONTransportInput {
public:
  IdleInput(std::function<void()> WhenIdle, std::string &LastMessage)
      : Idle(std::move(WhenIdle)), Last(LastMessage) {
    // poll cannot see what stdio has read ahead.
    std::setvbuf(stdin, nullptr, _IONBF, 0);
  }

  bool hasError() const override { return Input.hasError(); }
  bool isEndOfInput() const override { return Input.isEndOfInput(); }
  LogicalResult readDelimitedMessage(std::string &) override { return llvm::failure(); }
  LogicalResult readStandardMessage(std::string &Json) override {
    if (!inputIsWaiting())
      Idle();
    LogicalResult Result = Input.readMessage(Json);
    Last = Json;
    return llvm::success(Result.succeeded() && !nestsTooDeeply(Json));
  }

private:
  lsp::JSONTransportInputOverFile Input{stdin};
  std::function<void()> Idle;
  std::string &Last;
};

class Server {
public:
  explicit Server(const Options &Chosen)
      : Given(Chosen),
        Transport(std::make_unique<IdleInput>([this] { refresh(inputIsWaiting); }, LastMessage),
                  outs()) {}

  ExitStatus run() {
    lsp::MessageHandler Handler(Transport);
    Handler.method("initialize", this, &Server::initialize);
    Handler.method("shutdown", this, &Server::shutdown);
    Handler.method("textDocument/codeAction", this, &Server::codeAction);
    Handler.method("codeAction/resolve", this, &Server::resolveAction);
    Handler.notification("initialized", this, &Server::initialized);
    Handler.notification("textDocument/didOpen", this, &Server::didOpen);
    Handler.notification("textDocument/didChange", this, &Server::didChange);
    Handler.notification("textDocument/didClose", this, &Server::didClose);
    Handler.notification("textDocument/didSave", this, &Server::diskChanged);
    Handler.notification("workspace/didChangeWatchedFiles", this, &Server::diskChanged);
    Watch = Handler.outgoingRequest<json::Value, Parameters>(
        "client/registerCapability",
        [](const json::Value &, Expected<Parameters> Reply) { consumeError(Reply.takeError()); });
    // The transport stops in the same way on `exit` and on a message that is no object.
    while (!errorToBool(Transport.run(Handler)))
      if (Parameters{expectedToOptional(json::parse(LastMessage)).value_or(nullptr)}.text(
              {"method"}) == "exit")
        break;
    return IsShutDown ? Clean : Attention;
  }

private:
  struct Document {
    std::string Text;
    json::Value Version = nullptr;
    std::string Root;
    /// The key of its workspace: the root and the configuration.
    std::string Project;
  };

  void initialize(const Parameters &Sent, lsp::Callback<json::Value> Reply) {
    // Without a repository, the project's root is sought up to the working directory.
    if (auto Root = expectedToOptional(lsp::URIForFile::fromURI(Sent.text({"rootUri"}))))
      (void)sys::fs::set_current_path(Root->file());
    CanWatch = Sent.at({"capabilities", "workspace", "didChangeWatchedFiles",
                        "dynamicRegistration"}) == true;
    const json::Array *Resolved =
        Sent.at({"capabilities", "textDocument", "codeAction", "resolveSupport", "properties"})
            .getAsArray();
    CanResolve = Resolved && is_contained(*Resolved, "edit");
    Reply(json::Object{
        {"serverInfo", json::Object{{"name", "cuda-migrate"}, {"version", PROJECT_VERSION}}},
        {"capabilities",
         json::Object{
             {"positionEncoding", "utf-16"},
             {"textDocumentSync", json::Object{{"openClose", true},
                                               {"save", true},
                                               {"change", int(lsp::TextDocumentSyncKind::Full)}}},
             {"codeActionProvider",
              json::Object{{"codeActionKinds", json::Array{"quickfix", FixAllKind}},
                           {"resolveProvider", true}}}}}});
  }

  void initialized(const Parameters &) {
    if (!CanWatch)
      return;
    json::Object Everything{{"watchers", json::Array{json::Object{{"globPattern", "**/*"}}}}};
    Watch(json::Object{{"registrations",
                        json::Array{json::Object{{"id", "files"},
                                                 {"method", "workspace/didChangeWatchedFiles"},
                                                 {"registerOptions", std::move(Everything)}}}}},
          "watch");
  }

  void shutdown(const Parameters &, lsp::Callback<json::Value> Reply) {
    IsShutDown = true;
    Reply(nullptr);
  }

  void didOpen(const Parameters &Sent) {
    std::string Path = Sent.path(), Dir = sys::path::parent_path(Path).str();
    std::optional<Scope> Around = expectedToOptional(Scope::create({Dir}, {}));
    if (Path.empty() || !Around)
      return;
    Uris[Path] = Sent.text({"textDocument", "uri"});
    Documents[Path] = {Sent.text({"textDocument", "text"}).str(),
                       Sent.at({"textDocument", "version"}), Around->Root};
    IsCurrent = false;
  }

  void didChange(const Parameters &Sent) {
    const json::Array *Changes = Sent.at({"contentChanges"}).getAsArray();
    auto Changed = Documents.find(Sent.path());
    if (Changed == Documents.end() || !Changes || Changes->empty())
      return;
    Parameters Last{Changes->back()};
    if (!Last.at({"text"}).getAsString() || Last.at({"range"}) != nullptr)
      return;
    Changed->second.Text = Last.text({"text"});
    Changed->second.Version = Sent.at({"textDocument", "version"});
    IsCurrent = false;
  }

  void didClose(const Parameters &Sent) {
    std::string Path = Sent.path();
    if (!Documents.contains(Path))
      return;
    publish(Path, {});
    Documents.erase(Path);
    Uris.erase(Path);
    IsCurrent = false;
  }

  void diskChanged(const Parameters &Sent) {
    std::vector<std::string> Paths = {Sent.path()};
    if (const json::Array *Changes = Sent.at({"changes"}).getAsArray())
      for (const json::Value &Change : *Changes)
        Paths.push_back(pathOfUri(Parameters{Change}.text({"uri"})));
    for (Workspace &Space : make_second_range(Workspaces))
      for (const std::string &Path : Paths)
        Space.noteChange(Path);
    IsCurrent = false;
  }

  void publish(const std::string &Path, json::Array Diagnostics) {
    json::Object Sent{{"uri", Uris.at(Path)}, {"diagnostics", std::move(Diagnostics)}};
    if (Documents.at(Path).Version.getAsInteger())
      Sent["version"] = Documents.at(Path).Version;
    Transport.notify("textDocument/publishDiagnostics", std::move(Sent));
  }

  void refresh(const std::function<bool()> &IsStale) {
    if (IsCurrent || IsShutDown)
      return;
    std::map<std::string, Buffers> ByProject;
    for (auto &[Path, Open] : Documents) {
      Open.Project = Open.Root + '\n' + findConfiguration({sys::path::parent_path(Path).str()});
      ByProject[Open.Project][Path] = Open.Text;
    }
    std::erase_if(Workspaces, [&](const auto &Entry) { return !ByProject.contains(Entry.first); });
    for (const auto &[Project, Open] : ByProject) {
      Workspace &Space = Workspaces.try_emplace(Project, Given.Arguments).first->second;
      std::string Problem = toString(Space.refresh(Open, IsStale));
      if (IsStale())
        return;
      for (const std::string &Note : Space.notes())
        if (Logged.insert(Note).second)
          Transport.notify("window/logMessage",
                           json::Object{{"type", InfoMessage}, {"message", asUtf8(Note)}});
      for (const std::string &Path : make_first_range(Open)) {
        json::Array Diagnostics;
        if (std::string Failure = Problem.empty() ? Space.failureOf(Path) : Problem;
            !Failure.empty())
          Diagnostics.push_back(failureDiagnostic(Failure));
        for (const Finding &Found : Space.findings())
          if (Found.Where.File == Path)
            Diagnostics.push_back(diagnosticOf(Space.program(), Found));
        publish(Path, std::move(Diagnostics));
      }
    }
    IsCurrent = true;
  }

  void codeAction(const Parameters &Sent, lsp::Callback<json::Value> Reply) {
    refresh([] { return false; });
    std::string Path = Sent.path();
    json::Array Actions;
    if (Documents.contains(Path) && !IsShutDown)
      if (Error Stuck = addActions(Sent, Path, Actions))
        return Reply(std::move(Stuck));
    Reply(std::move(Actions));
  }

  /// Works out one finding's fix, or all the file's. There is no edit if a parse disproves it.
  Error addEdit(const std::string &Path, const Finding *Fixed, json::Object &Action) {
    Workspace &Space = Workspaces.at(Documents.at(Path).Project);
    Expected<Changes> Made = Fixed ? Space.fixOne(*Fixed) : Space.fixAll(Path);
    if (Made && !Made->empty() && hasExactColumns(Space.program(), *Made))
      Action["edit"] = workspaceEditOf(Space.program(), *Made, Uris);
    return Made.takeError();
  }

  void resolveAction(const Parameters &Sent, lsp::Callback<json::Value> Reply) {
    refresh([] { return false; });
    Parameters Data{Sent.at({"data"})};
    std::string Path = Data.path();
    if (!Documents.contains(Path) || IsShutDown)
      return Reply(failure("the file of this fix is not open"));
    const Workspace &Space = Workspaces.at(Documents.at(Path).Project);
    const Finding *Fixed = nullptr;
    if (StringRef Identity = Data.text({"finding"}); !Identity.empty()) {
      Fixed = find_if(Space.findings(), [&](const Finding &Found) {
        return Found.Remedy && identityOf(Space.program(), Found) == Identity;
      });
      if (Fixed == Space.findings().end())
        return Reply(failure("the code has changed since this fix was offered"));
    }
    json::Object Action = *Sent.Whole.getAsObject();
    if (Error Stuck = addEdit(Path, Fixed, Action))
      return Reply(std::move(Stuck));
    if (Fixed && !Action.get("edit"))
      return Reply(failure("this fix cannot be applied here; try 'cuda-migrate fix'"));
    Reply(std::move(Action));
  }

  Error addActions(const Parameters &Sent, const std::string &Path, json::Array &Actions) {
    Workspace &Space = Workspaces.at(Documents.at(Path).Project);
    const Program &P = Space.program();
    const json::Array *Only = Sent.at({"context", "only"}).getAsArray();
    auto IsWanted = [&](StringRef Kind) {
      return !Only || any_of(*Only, [&](const json::Value &Next) {
        return Kind.starts_with(Next.getAsString().value_or("?"));
      });
    };
    auto Add = [&](const std::string &Title, const Finding *Fixed,
                   json::Object Action = {}) -> Error {
      Action["title"] = asUtf8(Title);
      Action["kind"] = Fixed ? "quickfix" : FixAllKind;
      if (CanResolve)
        Action["data"] = json::Object{{"textDocument", json::Object{{"uri", Uris.at(Path)}}},
                                      {"finding", Fixed ? identityOf(P, *Fixed) : ""}};
      else if (Error Stuck = addEdit(Path, Fixed, Action))
        return Stuck;
      if (CanResolve || Action.get("edit"))
        Actions.push_back(std::move(Action));
      return Error::success();
    };

    int64_t First = Sent.at({"range", "start", "line"}).getAsInteger().value_or(0),
            Last = Sent.at({"range", "end", "line"}).getAsInteger().value_or(First);
    bool AnyInRange = false;
    std::set<const Fix *> Offered;
    for (const Finding &Found : Space.findings()) {
      if (Found.Where.File != Path || !Found.Remedy ||
          P.file(Path).lineOf(Found.Where.End) - 1 < First ||
          P.file(Path).lineOf(Found.Where.Begin) - 1 > Last ||
          !Offered.insert(Found.Remedy.get()).second)
        continue;
      AnyInRange = true;
      bool Safe = Found.Remedy->safe();
      if (IsWanted("quickfix"))
        if (Error Stuck = Add(Safe ? "Fix: " + Found.Message
                                   : "Fix, assuming that " + Found.Remedy->Assumption,
                              &Found,
                              json::Object{{"diagnostics", json::Array{diagnosticOf(P, Found)}},
                                           {"isPreferred", Safe}}))
          return Stuck;
    }
    // Editors ask at each move of the cursor, and this takes parses.
    bool AnyHasFix = any_of(Space.findings(), [&](const Finding &Found) {
      return Found.Where.File == Path && Found.Remedy;
    });
    if (IsWanted(FixAllKind) && (AnyInRange || Only) && AnyHasFix)
      return Add("Fix all cuda-migrate findings in this file", nullptr);
    return Error::success();
  }

  const Options &Given;
  std::string LastMessage;
  lsp::JSONTransport Transport;
  lsp::OutgoingRequest<json::Value> Watch;
  std::map<std::string, Document> Documents;
  std::map<std::string, std::string> Uris;
  std::map<std::string, Workspace> Workspaces;
  std::set<std::string> Logged;
  bool IsCurrent = true, IsShutDown = false, CanWatch = false, CanResolve = false;
};

} // namespace

Expected<ExitStatus> serve(const Options &Given) { return Server(Given).run(); }

} // namespace cuda_migrate
