#include "namenode/blocks/roster.h"

#include <algorithm>

#include "common/format.h"

namespace skep::namenode {

Roster::Roster(std::vector<Node> nodes) : nodes_(std::move(nodes)) {
  for (NodeId node = 0; node < size(); ++node) {
    by_id_.emplace(Info(node).id(), node);
    if ((*this)[node].duty() == pb::DatanodeReport::IN_SERVICE) ++in_service_;
    if (!IsServing(node)) continue;
    serving_.push_back(node);
    by_rack_[Info(node).rack()].push_back(node);
    by_host_[Info(node).host()].push_back(node);
  }
}

std::span<const NodeId> Roster::ServingOnRack(std::string_view rack) const {
  const auto found = by_rack_.find(rack);
  return found == by_rack_.end() ? std::span<const NodeId>() : found->second;
}

std::span<const NodeId> Roster::ServingOnHost(std::string_view host) const {
  const auto found = by_host_.find(host);
  return found == by_host_.end() ? std::span<const NodeId>() : found->second;
}

std::optional<NodeId> Roster::Find(std::string_view name) const {
  if (const auto found = by_id_.find(name); found != by_id_.end()) return found->second;
  // Newest first: a node whose folder was wiped comes back at its old address with a new id.
  for (NodeId node = size(); node-- > 0;) {
    if (Format("{}:{}", Info(node).host(), Info(node).port()) == name) return node;
  }
  return std::nullopt;
}

double Roster::Utilisation(NodeId node) const {
  const pb::DatanodeStats& stats = (*this)[node].stats();
  return stats.capacity() == 0 ? 0 : static_cast<double>(stats.used()) / static_cast<double>(stats.capacity());
}

size_t Roster::CountRacks(std::span<const NodeId> nodes) const {
  std::vector<std::string_view> racks;
  for (const NodeId node : nodes) {
    if (!std::ranges::contains(racks, Info(node).rack())) racks.emplace_back(Info(node).rack());
  }
  return racks.size();
}

uint32_t Roster::DefaultReplication(uint32_t configured) const {
  if (configured != 0) return configured;
  return std::clamp<uint32_t>(in_service_, 1, 3);
}

Health::Health(const pb::StoredBlock& block, const Roster& roster) : wanted(block.replication()) {
  for (const NodeId node : block.replicas()) {
    if (!roster.IsDead(node)) readable.push_back(node);
    if (roster.IsServing(node)) counted.push_back(node);
  }
  for (const NodeId node : block.bad()) {
    if (!roster.IsDead(node)) bad.push_back(node);
  }
  misplaced = wanted > 1 && roster.serving_racks() > 1 && roster.CountRacks(counted) == 1;
}

}  // namespace skep::namenode
