#include "namenode/blocks/placement.h"

#include <algorithm>
#include <random>
#include <ranges>
#include <tuple>

#include "common/random.h"

namespace skep::namenode {
namespace {

constexpr int kDraws = 8;

std::minstd_rand& PlacementRandom() {
  thread_local std::minstd_rand random(RandomUint64());
  return random;
}

void Shuffle(NodeList& nodes) { std::ranges::shuffle(nodes, PlacementRandom()); }

size_t CountOnRackOf(const Roster& roster, std::span<const NodeId> nodes, NodeId node) {
  return std::ranges::count_if(nodes,
                               [&](NodeId other) { return roster.Info(other).rack() == roster.Info(node).rack(); });
}

// `taken` are the nodes that hold the block, or have been chosen to.
bool CanTake(const Roster& roster, const PlacementRequest& request, const NodeList& taken, NodeId node) {
  const bool full = roster[node].has_stats() && roster[node].stats().remaining() < request.bytes;
  return !full && !std::ranges::contains(request.excluded, node) && !std::ranges::contains(taken, node);
}

bool WantsLastRack(const Roster& roster, const NodeList& taken) {
  return !taken.empty() && roster.CountRacks(taken) > 1 && CountOnRackOf(roster, taken, taken.back()) == 1;
}

// A few draws mostly find a node that Search could not better, whatever the size of the cluster.
std::optional<NodeId> DrawIdeal(const Roster& roster, const PlacementRequest& request, const NodeList& taken) {
  std::span<const NodeId> pool;
  if (taken.empty()) pool = roster.ServingOnHost(request.writer_host);
  if (WantsLastRack(roster, taken)) pool = roster.ServingOnRack(roster.Info(taken.back()).rack());
  const bool wants_new_rack = pool.empty() && roster.serving_racks() > 1;
  if (pool.empty()) pool = roster.serving();
  for (int draw = 0; draw < kDraws && !pool.empty(); ++draw) {
    const NodeId node = pool[PlacementRandom()() % pool.size()];
    if (wants_new_rack && CountOnRackOf(roster, taken, node) > 0) continue;
    if (roster.IsLive(node) && CanTake(roster, request, taken, node)) return node;
  }
  return std::nullopt;
}

std::optional<NodeId> Search(const Roster& roster, const PlacementRequest& request, const NodeList& taken) {
  NodeList candidates = roster.serving();
  std::erase_if(candidates, [&](NodeId node) { return !CanTake(roster, request, taken, node); });
  // A silent node is most likely down, and is tried only when there is no other.
  const auto expected = [&](NodeId node) { return roster.IsExpected(node); };
  if (std::ranges::any_of(candidates, expected) ||
      std::ranges::any_of(taken | std::views::drop(request.holders.size()), expected)) {
    std::erase_if(candidates, std::not_fn(expected));
  }
  if (candidates.empty()) return std::nullopt;
  Shuffle(candidates);
  const bool wants_last_rack = WantsLastRack(roster, taken);
  return *std::ranges::min_element(candidates, {}, [&](NodeId node) {
    const bool pairs_up = wants_last_rack && roster.Info(taken.back()).rack() == roster.Info(node).rack();
    const bool at_writer = taken.empty() && roster.Info(node).host() == request.writer_host;
    return std::tuple(!roster.IsLive(node), !at_writer, !pairs_up, CountOnRackOf(roster, taken, node));
  });
}

}  // namespace

NodeList ChooseTargets(const Roster& roster, const PlacementRequest& request) {
  NodeList taken(request.holders.begin(), request.holders.end());
  for (size_t chosen = 0; chosen < request.count; ++chosen) {
    const std::optional<NodeId> node =
        DrawIdeal(roster, request, taken).or_else([&] { return Search(roster, request, taken); });
    if (!node) break;
    taken.push_back(*node);
  }
  return taken | std::views::drop(request.holders.size()) | std::ranges::to<NodeList>();
}

NodeId TakeSurplus(const Roster& roster, NodeList& holders) {
  const bool racks_to_spare = holders.size() == 2 || roster.CountRacks(holders) > 2;
  const auto worst = std::ranges::max_element(holders, {}, [&](NodeId node) {
    return std::tuple(racks_to_spare || CountOnRackOf(roster, holders, node) > 1, !roster.IsLive(node),
                      roster.Utilisation(node));
  });
  const NodeId node = *worst;
  holders.erase(worst);
  return node;
}

NodeList OrderForReading(const Roster& roster, NodeList nodes) {
  Shuffle(nodes);
  std::ranges::sort(nodes, {}, [&](NodeId node) { return std::pair(roster[node].liveness(), roster[node].duty()); });
  return nodes;
}

}  // namespace skep::namenode
