#pragma once

#include "matchers/model/Serialize.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

namespace cuda_migrate {

template <class... Parts> std::string bytesOf(const Parts &...Values) {
  std::string Bytes;
  (serialize(Values, Bytes), ...);
  return Bytes;
}

template <class T> T valueOf(llvm::StringRef Bytes) { return deserialize<T>(Bytes); }

template <class... Parts> uint64_t hashOf(const Parts &...Values) {
  return llvm::xxh3_64bits(bytesOf(Values...));
}

/// Bytes by key, in a folder that concurrent runs share. No fault is an error: what cannot be
/// written is dropped, and what is damaged is absent.
class Cache {
public:
  struct Entry {
    std::unique_ptr<llvm::MemoryBuffer> Owner;
    llvm::StringRef Bytes;
  };

  /// Keeps nothing if the folder's name is empty. Entries with another salt are never seen.
  Cache(std::string Dir, std::string KeySalt, uint64_t Limit = uint64_t(1) << 30)
      : Folder(std::move(Dir)), Salt(std::move(KeySalt)), MaxBytes(Limit) {}
  /// Empty if the user has no home.
  static std::string usualFolder();

  bool isOn() const { return !Folder.empty(); }
  std::optional<Entry> get(llvm::StringRef Key) const;
  /// Atomic, and a worker may call it.
  void put(llvm::StringRef Key, llvm::StringRef Bytes) const;

  /// The same for plain structs, which are compressed.
  template <class T> std::optional<T> load(llvm::StringRef Key) const {
    std::optional<std::string> Bytes = getPacked(Key);
    return Bytes ? std::optional(valueOf<T>(*Bytes)) : std::nullopt;
  }
  std::optional<std::string> getPacked(llvm::StringRef Key) const;
  void putPacked(llvm::StringRef Key, llvm::StringRef Serialized) const;

  /// To be called after writing about so many bytes. Drops what was used longest ago.
  void trim(uint64_t Written);

private:
  std::string pathOf(llvm::StringRef Key) const;

  std::string Folder, Salt;
  uint64_t MaxBytes, UntilTrim = 0;
};

} // namespace cuda_migrate
