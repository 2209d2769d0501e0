#pragma once

#include "llvm/Support/LSP/Transport.h"

namespace cuda_migrate {

/// JSON-RPC on stdio.
class Connection {
public:
  Connection();

  static bool messageIsWaiting();
  bool isOpen() const { return !Input.hasError() && !Input.isEndOfInput(); }
  /// Waits for the next message. A malformed one is answered with an error, and gives nothing.
  std::optional<llvm::json::Value> receive();

  void notify(llvm::StringRef Method, llvm::json::Object Sent);
  /// For a request whose answer does not matter.
  void request(llvm::StringRef Method, llvm::json::Object Sent);
  void reply(llvm::json::Value Id, llvm::Expected<llvm::json::Value> Result);

private:
  llvm::lsp::JSONTransportInputOverFile Input{stdin};
  llvm::lsp::JSONTransport Output{stdin, llvm::outs()};
  int LastRequest = 0;
};

llvm::Error protocolError(llvm::lsp::ErrorCode Code, const llvm::Twine &Message);

} // namespace cuda_migrate
