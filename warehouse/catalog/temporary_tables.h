#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "client/leases.h"
#include "warehouse/catalog/catalog.pb.h"

namespace skep::warehouse {

class Snapshot;

// The tables that one session alone can see. Destroy them before the FileSystem that made their folders.
class TemporaryTables {
 public:
  // Null if there is none.
  const pb::Table* Find(std::string_view database, std::string_view name) const;
  // `folder` holds its files, unless it has a LOCATION. The name must be free.
  void Add(pb::Table table, std::optional<Scratch> folder);
  // `after` may have another name, which must be free.
  void Replace(const pb::Table& before, pb::Table after);
  void Remove(const pb::Table& table);
  void RemoveDatabase(std::string_view database);

  bool empty() const { return entries_.empty(); }
  void ShowIn(Snapshot& snapshot) const;

 private:
  struct Entry {
    pb::Table table;
    std::optional<Scratch> folder;
  };

  std::map<std::string, Entry> entries_;  // By the key that a record would have.
};

}  // namespace skep::warehouse
