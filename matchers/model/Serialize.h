#pragma once

#include "matchers/model/FilePath.h"

#include "llvm/ADT/StringRef.h"

#include <cassert>
#include <cstring>
#include <ranges>
#include <string>
#include <type_traits>

/// Carries plain structs from a worker to its parent. Both are the same binary, so the bytes need
/// no schema, and a struct needs no code of its own.
namespace cuda_migrate {

template <class T> void serialize(const T &Value, std::string &Bytes) {
  if constexpr (std::is_scalar_v<T>) {
    Bytes.append(reinterpret_cast<const char *>(&Value), sizeof Value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    serialize(Value.size(), Bytes);
    Bytes += Value;
  } else if constexpr (std::is_same_v<T, FilePath>) {
    serialize(Value.str(), Bytes);
  } else if constexpr (std::ranges::range<T>) {
    serialize(Value.size(), Bytes);
    for (const auto &Element : Value)
      serialize(Element, Bytes);
  } else {
    const auto &[... Fields] = Value;
    (serialize(Fields, Bytes), ...);
  }
}

/// Takes one value off the front of the bytes.
template <class T> T deserialize(llvm::StringRef &Bytes) {
  T Value{};
  if constexpr (std::is_scalar_v<T>) {
    assert(Bytes.size() >= sizeof Value);
    std::memcpy(&Value, Bytes.begin(), sizeof Value);
    Bytes = Bytes.drop_front(sizeof Value);
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, FilePath>) {
    auto Size = deserialize<size_t>(Bytes);
    Value = T(Bytes.take_front(Size));
    Bytes = Bytes.drop_front(Size);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (auto Count = deserialize<size_t>(Bytes); Count; --Count)
      Value.insert(Value.end(),
                   deserialize<std::pair<typename T::key_type, typename T::mapped_type>>(Bytes));
  } else if constexpr (std::ranges::range<T>) {
    auto Count = deserialize<size_t>(Bytes);
    if constexpr (requires { Value.reserve(Count); })
      Value.reserve(Count);
    for (; Count; --Count)
      Value.insert(Value.end(), deserialize<typename T::value_type>(Bytes));
  } else {
    auto &[... Fields] = Value;
    ((Fields = deserialize<std::remove_cvref_t<decltype(Fields)>>(Bytes)), ...);
  }
  return Value;
}

} // namespace cuda_migrate
