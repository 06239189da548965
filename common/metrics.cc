#include "common/metrics.h"

#include <mutex>

namespace skep {
namespace {

struct ProbeList {
  std::mutex mutex;
  std::vector<const std::function<void(Readings&)>*> readers;
};

ProbeList& Probes() {
  // Never destroyed, because threads may still run while the process exits.
  static auto* const probes = new ProbeList;
  return *probes;
}

}  // namespace

void Readings::Add(std::string_view name, std::string_view help, bool is_counter, double value, const Labels& labels) {
  Family& family = families_[std::string("skep_").append(name)];
  family.help = help;
  family.is_counter = is_counter;
  family.values[labels] += value;
}

Probe::Probe(std::function<void(Readings&)> read) : read_(std::move(read)) {
  const std::scoped_lock lock(Probes().mutex);
  Probes().readers.push_back(&read_);
}

Probe::~Probe() {
  const std::scoped_lock lock(Probes().mutex);
  std::erase(Probes().readers, &read_);
}

Readings TakeReadings(Readings::Depth depth) {
  Readings readings(depth);
  const std::scoped_lock lock(Probes().mutex);
  for (const auto* read : Probes().readers) (*read)(readings);
  return readings;
}

}  // namespace skep
