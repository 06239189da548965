#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/proto/admin.pb.h"
#include "namenode/store/stored.pb.h"

namespace skep::namenode {

// A datanode's number: the order in which it first registered. Stored blocks name datanodes by it.
using NodeId = uint32_t;
using NodeList = std::vector<NodeId>;

// Every datanode as it stood at one moment.
class Roster {
 public:
  struct Node {
    pb::DatanodeReport report;
    // Live, or known from before a restart so recent that it could not have called yet.
    bool expected = false;
  };

  explicit Roster(std::vector<Node> nodes);
  Roster(Roster&&) = default;

  NodeId size() const { return nodes_.size(); }
  const pb::DatanodeReport& operator[](NodeId node) const { return nodes_[node].report; }
  const pb::DatanodeInfo& Info(NodeId node) const { return (*this)[node].datanode(); }
  // By id, or by host:port.
  std::optional<NodeId> Find(std::string_view name) const;

  bool IsLive(NodeId node) const { return (*this)[node].liveness() == pb::DatanodeReport::LIVE; }
  bool IsExpected(NodeId node) const { return nodes_[node].expected; }
  bool IsDead(NodeId node) const { return (*this)[node].liveness() == pb::DatanodeReport::DEAD; }
  // Its replicas count towards a block's replication.
  bool IsServing(NodeId node) const { return !IsDead(node) && (*this)[node].duty() == pb::DatanodeReport::IN_SERVICE; }
  // The share of its capacity that replicas take.
  double Utilisation(NodeId node) const;

  const NodeList& serving() const { return serving_; }
  std::span<const NodeId> ServingOnRack(std::string_view rack) const;
  std::span<const NodeId> ServingOnHost(std::string_view host) const;
  size_t serving_count() const { return serving_.size(); }
  size_t serving_racks() const { return by_rack_.size(); }
  size_t CountRacks(std::span<const NodeId> nodes) const;
  // `configured`, or if that is 0, the number of datanodes in service, up to three.
  uint32_t DefaultReplication(uint32_t configured) const;

 private:
  std::vector<Node> nodes_;
  NodeList serving_;
  // The keys point into nodes_.
  std::unordered_map<std::string_view, NodeId> by_id_;
  std::unordered_map<std::string_view, NodeList> by_rack_;
  std::unordered_map<std::string_view, NodeList> by_host_;
  size_t in_service_ = 0;
};

// How a sealed block stands against its replication.
struct Health {
  Health(const pb::StoredBlock& block, const Roster& roster);

  bool missing() const { return readable.empty(); }
  bool short_of_replicas() const { return counted.size() < wanted; }
  bool has_surplus() const { return counted.size() > wanted || !bad.empty(); }
  bool needs_work() const { return short_of_replicas() || misplaced || has_surplus(); }

  size_t wanted = 0;
  // These leave out dead nodes.
  NodeList readable;
  NodeList counted;
  NodeList bad;
  bool misplaced = false;
};

}  // namespace skep::namenode
