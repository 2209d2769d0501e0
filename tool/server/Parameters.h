#pragma once

#include "llvm/Support/JSON.h"

namespace cuda_migrate {

/// A view of a message, or of a part of one. What is missing, or of another type, reads as nothing.
class Parameters {
public:
  explicit Parameters(const llvm::json::Value *Part) : Viewed(Part) {}

  Parameters operator[](llvm::StringRef Key) const {
    const llvm::json::Object *Fields = Viewed ? Viewed->getAsObject() : nullptr;
    return Parameters(Fields ? Fields->get(Key) : nullptr);
  }

  llvm::json::Value value() const { return Viewed ? *Viewed : nullptr; }
  bool exists() const { return Viewed && !Viewed->getAsNull(); }
  bool isTrue() const { return Viewed && Viewed->getAsBoolean().value_or(false); }
  bool isText() const { return Viewed && Viewed->getAsString(); }
  llvm::StringRef text() const { return isText() ? *Viewed->getAsString() : ""; }
  std::optional<int64_t> number() const { return Viewed ? Viewed->getAsInteger() : std::nullopt; }

  std::vector<Parameters> items() const {
    std::vector<Parameters> Items;
    if (const llvm::json::Array *List = Viewed ? Viewed->getAsArray() : nullptr)
      for (const llvm::json::Value &Item : *List)
        Items.emplace_back(&Item);
    return Items;
  }

  bool lists(llvm::StringRef Word) const {
    return llvm::any_of(items(), [&](Parameters Item) { return Item.text() == Word; });
  }

private:
  const llvm::json::Value *Viewed;
};

} // namespace cuda_migrate
