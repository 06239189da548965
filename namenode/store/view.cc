#include "namenode/store/view.h"

#include <google/protobuf/message_lite.h>

#include <algorithm>

namespace skep::namenode {

Result<void> ParseValue(const std::string& value, google::protobuf::MessageLite& message) {
  if (!message.ParseFromString(value)) {
    return Fail(Code::kCorrupt, "the namenode's database holds an unreadable {}", message.GetTypeName());
  }
  return {};
}

Result<bool> View::Load(std::string_view key, google::protobuf::MessageLite& message) const {
  TRY_ASSIGN(const auto value, Get(key));
  if (!value) return false;
  TRY(ParseValue(*value, message));
  return true;
}

Result<void> View::ForEach(std::string_view prefix, const std::function<Result<bool>(const KeyValue&)>& visit,
                           std::string from) const {
  // Pages grow, so that a visitor that stops early has not paid for many.
  for (size_t limit = 8;; limit = std::min<size_t>(limit * 4, 512)) {
    TRY_ASSIGN(const auto page, Scan(prefix, from, limit));
    for (const KeyValue& item : page) {
      TRY_ASSIGN(const bool go_on, visit(item));
      if (!go_on) return {};
    }
    if (page.size() < limit) return {};
    from = KeyAfter(page.back().key);
  }
}

Result<std::optional<std::string>> Overlay::Get(std::string_view key) const {
  if (const auto found = changes_.find(key); found != changes_.end()) return found->second;
  return base_.Get(key);
}

Result<std::vector<KeyValue>> Overlay::Scan(std::string_view prefix, std::string_view from, size_t limit) const {
  std::vector<KeyValue> merged;
  std::string next(std::max(prefix, from));
  auto own = changes_.lower_bound(next);
  const auto take_own_while = [&](auto&& in_range) {
    for (; own != changes_.end() && merged.size() < limit && in_range(own->first); ++own) {
      if (const auto& value = own->second) merged.push_back({.key = own->first, .value = *value});
    }
  };
  while (merged.size() < limit) {
    TRY_ASSIGN(auto page, base_.Scan(prefix, next, limit));
    if (!page.empty()) next = KeyAfter(page.back().key);
    for (KeyValue& item : page) {
      take_own_while([&](const std::string& key) { return key <= item.key; });
      if (merged.size() < limit && !changes_.contains(item.key)) merged.push_back(std::move(item));
    }
    if (page.size() < limit) {
      take_own_while([&](const std::string& key) { return key.starts_with(prefix); });
      break;
    }
  }
  return merged;
}

size_t CountBytes(const Changes& changes) {
  size_t bytes = 0;
  for (const auto& [key, value] : changes) bytes += key.size() + (value ? value->size() : 0);
  return bytes;
}

void Overlay::Put(std::string key, std::string value) { changes_.insert_or_assign(std::move(key), std::move(value)); }

void Overlay::Save(std::string key, const google::protobuf::MessageLite& message) {
  Put(std::move(key), message.SerializeAsString());
}

void Overlay::Erase(std::string key) { changes_.insert_or_assign(std::move(key), std::nullopt); }

void Overlay::Absorb(Overlay& upper) {
  while (!upper.changes_.empty()) {
    auto placed = changes_.insert(upper.changes_.extract(upper.changes_.begin()));
    if (!placed.inserted) placed.position->second = std::move(placed.node.mapped());
  }
}

}  // namespace skep::namenode
