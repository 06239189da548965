#pragma once

#include <string>

#include "namenode/etcd/etcd.pb.h"

namespace skep::etcd {

inline Range MakeRange(std::string key, std::string end) {
  Range range;
  range.set_key(std::move(key));
  range.set_end(std::move(end));
  return range;
}

// Writes a transaction as it reads: conditions, then what to do if all of them hold.
class TxnBuilder {
 public:
  TxnBuilder& IfCreatedAt(std::string key, int64_t revision) {
    AddCondition(std::move(key), Condition::CREATED).set_created(revision);
    return *this;
  }
  TxnBuilder& IfModifiedAt(std::string key, int64_t revision) {
    AddCondition(std::move(key), Condition::MODIFIED).set_modified(revision);
    return *this;
  }

  TxnBuilder& Get(std::string key) {
    *txn_.add_success()->mutable_get() = MakeRange(std::move(key), {});
    return *this;
  }
  TxnBuilder& Erase(std::string key, std::string end = {}) {
    *txn_.add_success()->mutable_erase() = MakeRange(std::move(key), std::move(end));
    return *this;
  }
  TxnBuilder& Put(std::string key, std::string value, int64_t lease = 0) {
    etcd::Put& put = *txn_.add_success()->mutable_put();
    put.set_key(std::move(key));
    put.set_value(std::move(value));
    put.set_lease(lease);
    return *this;
  }

  const Txn& txn() const { return txn_; }

 private:
  Condition& AddCondition(std::string key, Condition::Target target) {
    Condition& condition = *txn_.add_conditions();
    condition.set_key(std::move(key));
    condition.set_target(target);
    return condition;
  }

  Txn txn_;
};

}  // namespace skep::etcd
