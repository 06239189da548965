// Hadoop Streaming's protocol: a record is a line on the program's stdin or stdout.

#include <utility>

#include "mrexec/records/program.h"
#include "warehouse/formats/text/verbatim_writer.h"

namespace skep::mrexec {
namespace {

class LineProgram final : public Program {
 public:
  using Program::Program;

  // As `head` does, a program may stop reading.
  [[nodiscard]] bool Satisfied() const override { return child_ != nullptr && child_->input_ended(); }

 private:
  Result<void> Consume(const warehouse::Batch& batch) override {
    if (child_ == nullptr) {
      TRY_ASSIGN(child_, Launch());
    }
    lines_.clear();
    warehouse::AppendVerbatim(batch, message().input_separator(), message().input_line_end(), lines_);
    for (std::string_view unsent = lines_; !unsent.empty();) TRY(Advance(unsent));
    return {};
  }

  Result<void> Drain() override {
    child_->CloseInput();
    for (std::string_view nothing; !child_->output_ended();) TRY(Advance(nothing));
    return child_->AwaitSuccess();
  }

  Result<void> Advance(std::string_view& unsent) {
    return child_->StepLines(unsent, [this](std::string_view lines) -> Result<void> {
      while (!lines.empty()) {
        std::string_view line = lines.substr(0, lines.find('\n'));
        lines.remove_prefix(std::min(line.size() + 1, lines.size()));
        if (line.ends_with('\r')) line.remove_suffix(1);
        AddLine(line);
      }
      TRY_ASSIGN(warehouse::Batch records, TakeRecords());
      return Emit(std::move(records));
    });
  }

  std::unique_ptr<Child> child_;
  std::string lines_;
};

}  // namespace

std::unique_ptr<Operator> MakeLineProgram(const pb::ProgramOperator& message, TaskContext& task, Operator& next) {
  return std::make_unique<LineProgram>(message, task, next);
}

}  // namespace skep::mrexec
