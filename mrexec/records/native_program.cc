// The worker's side of include/skep/mapreduce/wire.h.

#include <fcntl.h>
#include <sys/mman.h>

#include <array>
#include <utility>

#include "include/skep/mapreduce/wire.h"
#include "mrexec/records/program.h"
#include "warehouse/types/arrays.h"

namespace skep::mrexec {
namespace {

namespace wire = skep::mapreduce::internal;

// A program that could shrink it would crash the worker.
Fd MakeAreaFile() {
  Fd file(::memfd_create("records", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (file && ::fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0) file.Reset();
  return file;
}

class NativeProgram final : public Program {
 public:
  using Program::Program;

 private:
  Result<void> Consume(const warehouse::Batch& batch) override {
    if (child_ == nullptr) TRY(Start());
    const warehouse::StringView keys(*batch.columns.front());
    const warehouse::StringView values(*batch.columns.back());
    const warehouse::NullView no_value(*batch.columns.back());
    const bool has_values = batch.columns.size() > 1;
    for (int64_t row = 0; row < batch.rows; ++row) {
      const std::string_view value = values[row];
      if (!input_.Append(input_bytes_, keys[row], has_values && !no_value[row] ? &value : nullptr)) return NoArea();
      if (input_bytes_ >= wire::kTurnBytes) TRY(SendInput());
    }
    return {};
  }

  Result<void> Drain() override {
    if (input_bytes_ > 0) TRY(SendInput());
    TRY(Say(wire::Turn::kInput, 0));
    TRY(TakeOutputUntil(wire::Turn::kDone));
    return child_->AwaitSuccess();
  }

  Result<void> Start() {
    if (!input_file_ || !output_file_) return NoArea();
    TRY_ASSIGN(child_, Launch(std::array{input_file_.get(), output_file_.get()}));
    return TakeOutputUntil(wire::Turn::kWantsInput);
  }

  Result<void> SendInput() {
    TRY(Say(wire::Turn::kInput, std::exchange(input_bytes_, 0)));
    return TakeOutputUntil(wire::Turn::kWantsInput);
  }

  Result<void> TakeOutputUntil(wire::Turn::Signal expected) {
    while (true) {
      TRY_ASSIGN(const wire::Turn turn, Hear());
      if (turn.signal == expected) return {};
      if (turn.signal != wire::Turn::kOutput) return Garbled();
      TRY_ASSIGN(warehouse::Batch records, CopyOutput(turn.bytes));
      TRY(Say(wire::Turn::kOutputTaken, 0));
      TRY(Emit(std::move(records)));
    }
  }

  Result<warehouse::Batch> CopyOutput(uint64_t bytes) {
    if (bytes > wire::kTurnBytes + sizeof(wire::RecordHead) + wire::kMaxRecordBytes) return Garbled();
    if (!output_.Reserve(bytes)) return NoArea();
    for (std::string_view rest(output_.data(), bytes); !rest.empty();) {
      wire::RecordHead head{};
      if (rest.size() < sizeof head) return Garbled();
      std::memcpy(&head, rest.data(), sizeof head);
      rest.remove_prefix(sizeof head);
      if (rest.size() < head.key_size + head.value_bytes()) return Garbled();
      const std::string_view value = rest.substr(head.key_size, head.value_bytes());
      Add({.key = rest.substr(0, head.key_size),
           .value = head.value_size == wire::RecordHead::kNoValue ? std::nullopt : std::optional(value)});
      rest.remove_prefix(head.key_size + value.size());
    }
    return TakeRecords();
  }

  Result<void> Say(wire::Turn::Signal signal, uint64_t bytes) {
    const auto turn = std::bit_cast<std::array<char, sizeof(wire::Turn)>>(wire::Turn{.signal = signal, .bytes = bytes});
    for (std::string_view unsent(turn); !unsent.empty();) TRY(child_->Step(unsent));
    return {};
  }

  Result<wire::Turn> Hear() {
    wire::Turn turn;
    std::string& heard = child_->output();
    for (std::string_view nothing; heard.size() < sizeof turn;) {
      if (child_->output_ended()) {
        TRY(child_->AwaitSuccess());
        return child_->Failure("ended early; after cpp: comes a program whose main() returns skep::mapreduce::Run");
      }
      TRY(child_->Step(nothing));
    }
    std::memcpy(&turn, heard.data(), sizeof turn);
    heard.erase(0, sizeof turn);
    if (turn.version == wire::Turn::kVersion) return turn;
    return child_->Failure("was built with another version of skep/mapreduce.h; build it again");
  }

  [[nodiscard]] std::unexpected<Error> Garbled() const { return child_->Failure("has damaged its output"); }
  static std::unexpected<Error> NoArea() { return FailErrno("share memory with a job's program"); }

  const Fd input_file_ = MakeAreaFile();
  const Fd output_file_ = MakeAreaFile();
  wire::Area input_{input_file_.get()};
  wire::Area output_{output_file_.get()};
  size_t input_bytes_ = 0;
  std::unique_ptr<Child> child_;
};

}  // namespace

std::unique_ptr<Operator> MakeNativeProgram(const pb::ProgramOperator& message, TaskContext& task, Operator& next) {
  return std::make_unique<NativeProgram>(message, task, next);
}

}  // namespace skep::mrexec
