#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"

namespace google::protobuf {
class MessageLite;
}

namespace skep::namenode {

struct KeyValue {
  std::string key;
  std::string value;
};

// A key without a value is erased.
using Changes = std::map<std::string, std::optional<std::string>, std::less<>>;

// Of the keys and values.
size_t CountBytes(const Changes& changes);

// One consistent state of the database.
class View {
 public:
  virtual ~View() = default;

  virtual Result<std::optional<std::string>> Get(std::string_view key) const = 0;
  // The first `limit` keys that start with `prefix` and are not below `from`.
  virtual Result<std::vector<KeyValue>> Scan(std::string_view prefix, std::string_view from, size_t limit) const = 0;

  // Returns false if there is no such key.
  Result<bool> Load(std::string_view key, google::protobuf::MessageLite& message) const;
  // Visits the keys that Scan would give, until `visit` returns false. `visit` may change this view.
  Result<void> ForEach(std::string_view prefix, const std::function<Result<bool>(const KeyValue&)>& visit,
                       std::string from = {}) const;
};

// The least key above `key`.
inline std::string KeyAfter(std::string_view key) { return std::string(key) + '\0'; }

Result<void> ParseValue(const std::string& value, google::protobuf::MessageLite& message);

// Changes in memory on top of another view, which must outlive it. Use from one thread at a time.
class Overlay : public View {
 public:
  explicit Overlay(const View& base) : base_(base) {}

  Result<std::optional<std::string>> Get(std::string_view key) const override;
  Result<std::vector<KeyValue>> Scan(std::string_view prefix, std::string_view from, size_t limit) const override;

  void Put(std::string key, std::string value = {});
  void Save(std::string key, const google::protobuf::MessageLite& message);
  void Erase(std::string key);
  // Takes over the changes of an overlay on top of this one.
  void Absorb(Overlay& upper);

  const Changes& changes() const { return changes_; }
  Changes TakeChanges() && { return std::move(changes_); }

 private:
  const View& base_;
  Changes changes_;
};

}  // namespace skep::namenode
