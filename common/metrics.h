// What a server says of itself to those who watch it. Never a user's name, path or text.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace skep {

class Readings {
 public:
  using Labels = std::map<std::string, std::string>;

  // A health check comes often, and needs no figure that takes time.
  enum class Depth : uint8_t { kHealth, kAll };

  struct Family {
    std::string help;
    bool is_counter = false;
    std::map<Labels, double> values;
  };

  explicit Readings(Depth depth) : depth_(depth) {}

  // Names are given without the prefix skep_. Readings with the same name and labels add up.
  template <typename Number>
  void Gauge(std::string_view name, std::string_view help, Number value, const Labels& labels = {}) {
    Add(name, help, false, static_cast<double>(value), labels);
  }
  void Counter(std::string_view name, std::string_view help, uint64_t value, const Labels& labels = {}) {
    Add(name, help, true, static_cast<double>(value), labels);
  }
  // Fails the health check.
  void Trouble(std::string reason) { troubles_.push_back(std::move(reason)); }

  Depth depth() const { return depth_; }
  const std::map<std::string, Family>& families() const { return families_; }
  const std::vector<std::string>& troubles() const { return troubles_; }

 private:
  void Add(std::string_view name, std::string_view help, bool is_counter, double value, const Labels& labels);

  Depth depth_;
  std::map<std::string, Family> families_;
  std::vector<std::string> troubles_;
};

// While it lives, TakeReadings calls its function, from any thread. Make it a class's last member.
class Probe {
 public:
  explicit Probe(std::function<void(Readings&)> read);
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe();

 private:
  const std::function<void(Readings&)> read_;
};

// Of every probe in this process.
Readings TakeReadings(Readings::Depth depth);

}  // namespace skep
