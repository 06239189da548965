#pragma once

#include <cerrno>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>

#include "wire.h"

namespace skep::mapreduce::internal {

// The program's side of wire.h. Throws if the worker has gone.
class TaskLink {
 public:
  // Moves to the next record. False at the end.
  bool Read() {
    if (read_ == input_bytes_ && !Refill()) return false;
    RecordHead head{};
    std::memcpy(&head, input_.data() + read_, sizeof head);
    key_ = {input_.data() + read_ + sizeof head, head.key_size};
    value_ = {input_.data() + read_ + sizeof head + head.key_size, head.value_bytes()};
    read_ += sizeof head + key_.size() + value_.size();
    return true;
  }
  [[nodiscard]] std::string_view key() const { return key_; }
  [[nodiscard]] std::string_view value() const { return value_; }
  [[nodiscard]] bool ended() const { return ended_; }

  // `value` may be null.
  void Write(std::string_view key, const std::string_view* value) {
    if (key.size() + (value == nullptr ? 0 : value->size()) > kMaxRecordBytes) {
      throw std::length_error("a record is longer than the limit of 256 MiB");
    }
    Require(output_.Append(written_, key, value));
    if (written_ >= kTurnBytes) SendOutput();
  }

  void Finish() {
    if (written_ > 0) SendOutput();
    Say(Turn::kDone, 0);
  }

 private:
  static void Require(bool done) {
    if (!done) throw std::system_error(errno, std::generic_category(), "cannot exchange records with the worker");
  }

  static void Say(Turn::Signal signal, size_t bytes) {
    const Turn turn{Turn::kVersion, signal, bytes};
    Require(TEMP_FAILURE_RETRY(::write(kToWorker, &turn, sizeof turn)) == sizeof turn);
  }

  static Turn Hear() {
    Turn turn;
    Require(TEMP_FAILURE_RETRY(::read(kFromWorker, &turn, sizeof turn)) == sizeof turn);
    return turn;
  }

  bool Refill() {
    if (ended_) return false;
    Say(Turn::kWantsInput, 0);
    input_bytes_ = Hear().bytes;
    read_ = 0;
    Require(input_.Reserve(input_bytes_));
    ended_ = input_bytes_ == 0;
    return !ended_;
  }

  void SendOutput() {
    Say(Turn::kOutput, std::exchange(written_, 0));
    Hear();
  }

  Area input_{kInputArea};
  Area output_{kOutputArea};
  size_t input_bytes_ = 0;
  size_t read_ = 0;
  size_t written_ = 0;
  bool ended_ = false;
  std::string_view key_;
  std::string_view value_;
};

}  // namespace skep::mapreduce::internal
