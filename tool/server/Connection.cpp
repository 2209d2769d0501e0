#include "tool/server/Connection.h"

#include "tool/report/Report.h"

#include <poll.h>
#include <unistd.h>

using namespace llvm;

namespace cuda_migrate {
namespace {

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

Expected<json::Value> parseMessage(StringRef Json) {
  if (nestsTooDeeply(Json))
    return protocolError(lsp::ErrorCode::ParseError, "the message nests too deeply");
  Expected<json::Value> Message = json::parse(Json);
  if (!Message)
    return protocolError(lsp::ErrorCode::ParseError, toString(Message.takeError()));
  if (!Message->getAsObject())
    return protocolError(lsp::ErrorCode::InvalidRequest, "the message is not a JSON object");
  return Message;
}

} // namespace

Connection::Connection() {
  // poll cannot see what stdio has read ahead.
  std::setvbuf(stdin, nullptr, _IONBF, 0);
}

bool Connection::messageIsWaiting() {
  pollfd Waiting{STDIN_FILENO, POLLIN, 0};
  return poll(&Waiting, 1, 0) > 0;
}

std::optional<json::Value> Connection::receive() {
  std::string Json;
  if (failed(Input.readMessage(Json)))
    return std::nullopt;
  Expected<json::Value> Message = parseMessage(Json);
  if (Message)
    return std::move(*Message);
  reply(nullptr, Message.takeError());
  return std::nullopt;
}

void Connection::notify(StringRef Method, json::Object Sent) {
  Output.notify(Method, std::move(Sent));
}

void Connection::request(StringRef Method, json::Object Sent) {
  Output.call(Method, std::move(Sent), ++LastRequest);
}

void Connection::reply(json::Value Id, Expected<json::Value> Result) {
  if (!Result && !Result.errorIsA<lsp::LSPError>())
    return Output.reply(std::move(Id),
                        protocolError(lsp::ErrorCode::RequestFailed, toString(Result.takeError())));
  Output.reply(std::move(Id), std::move(Result));
}

Error protocolError(lsp::ErrorCode Code, const Twine &Message) {
  return make_error<lsp::LSPError>(asUtf8(Message.str()), Code);
}

} // namespace cuda_migrate
