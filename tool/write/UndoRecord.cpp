#include "tool/write/UndoRecord.h"

#include "matchers/model/Failure.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

constexpr int FirstVersion = 1, FormatVersion = 2;

std::optional<std::string> bytesOf(const json::Object &Entry, StringRef Key) {
  std::optional<StringRef> Encoded = Entry.getString(Key);
  std::vector<char> Bytes;
  if (!Encoded || errorToBool(decodeBase64(*Encoded, Bytes)))
    return std::nullopt;
  return std::string(Bytes.begin(), Bytes.end());
}

std::optional<RecordedFile> decodeFile(const json::Object *Entry) {
  if (!Entry)
    return std::nullopt;
  std::optional<std::string> Path = bytesOf(*Entry, "path"), Before = bytesOf(*Entry, "before");
  std::optional<StringRef> Digest = Entry->getString("after_sha256");
  // GCC and Clang return the result of getNull in different ways, and either may have built LLVM.
  const json::Value *Old = Entry->get("before");
  if (!Path || !Digest || (!Before && !(Old && Old->kind() == json::Value::Null)))
    return std::nullopt;
  return RecordedFile{*Path, Before, Digest->str()};
}

/// It covers the names and the digests too: with a wrong one, a file would pass for edited.
std::string checksumOf(ArrayRef<RecordedFile> Files) {
  std::string Lines;
  for (const RecordedFile &File : Files)
    Lines += formatv("{0} {1} {2}\n", digestOf(File.Path),
                     File.Before ? digestOf(*File.Before) : "null", File.AfterDigest);
  return digestOf(Lines);
}

} // namespace

std::string digestOf(StringRef Bytes) {
  return toHex(SHA256::hash(arrayRefFromStringRef(Bytes)), /*LowerCase=*/true);
}

std::string encodeRecord(ArrayRef<RecordedFile> Files) {
  json::Array Entries;
  for (const RecordedFile &File : Files)
    Entries.push_back(
        json::Object{{"path", encodeBase64(File.Path)},
                     {"before", File.Before ? json::Value(encodeBase64(*File.Before)) : nullptr},
                     {"after_sha256", File.AfterDigest}});
  return formatv("{0:2}\n", json::Value(json::Object{{"version", FormatVersion},
                                                     {"sha256", checksumOf(Files)},
                                                     {"files", std::move(Entries)}}));
}

Expected<std::vector<RecordedFile>> decodeRecord(StringRef Text, bool *HasChecksum) {
  auto Damaged = [] {
    return failure("the undo record is damaged, and nothing was changed; move it away to reach the "
                   "previous one");
  };
  // LLVM's parser recurses without a limit. The strings are Base64, and hold no brackets.
  constexpr int MaxDepth = 16;
  if (int Depth = 0; any_of(Text, [&](char Next) {
        return (Depth += int(Next == '[' || Next == '{') - int(Next == ']' || Next == '}')) >
               MaxDepth;
      }))
    return Damaged();
  std::optional<json::Value> Parsed = expectedToOptional(json::parse(Text));
  const json::Object *Top = Parsed ? Parsed->getAsObject() : nullptr;
  if (Top && Top->getInteger("version") > FormatVersion)
    return failure("a later release wrote this undo record; use that release");
  const json::Array *Entries = Top ? Top->getArray("files") : nullptr;
  if (!Entries || Top->getInteger("version") < FirstVersion)
    return Damaged();
  std::vector<RecordedFile> Files;
  for (const json::Value &Entry : *Entries) {
    std::optional<RecordedFile> File = decodeFile(Entry.getAsObject());
    if (!File)
      return Damaged();
    Files.push_back(std::move(*File));
  }
  bool IsChecked = Top->getInteger("version") > FirstVersion || Top->get("sha256");
  if (IsChecked && Top->getString("sha256") != checksumOf(Files))
    return Damaged();
  if (HasChecksum)
    *HasChecksum = IsChecked;
  return Files;
}

} // namespace cuda_migrate
