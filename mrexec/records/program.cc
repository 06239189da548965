#include "mrexec/records/program.h"

#include <array>
#include <utility>

#include "common/text.h"
#include "mrexec/code/workspace.h"
#include "mrexec/records/launch.h"
#include "warehouse/types/arrays.h"

namespace skep::mrexec {
namespace {

constexpr size_t kMaxReportBytes = 1000;
constexpr size_t kMaxCounters = 1000;

// Stands for `cat`.
class LineCutter final : public Program {
 public:
  using Program::Program;

 private:
  Result<void> Consume(const warehouse::Batch& batch) override {
    const warehouse::StringView lines(*batch.columns.front());
    for (int64_t row = 0; row < batch.rows; ++row) AddLine(lines[row]);
    TRY_ASSIGN(warehouse::Batch records, TakeRecords());
    return Emit(std::move(records));
  }

  Result<void> Drain() override { return {}; }
};

}  // namespace

Program::~Program() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

Result<void> Program::Push(warehouse::Batch batch) {
  started_ = true;
  Count("input", batch.rows);
  return Consume(batch);
}

Result<void> Program::Finish() {
  if (started_) TRY(Drain());
  return next().Finish();
}

Result<std::unique_ptr<Child>> Program::Launch(std::span<const int> areas) {
  TRY_ASSIGN(const CodeScope* scope, CodeScope::Current());
  TRY_ASSIGN(folder_, scope->workspace->TaskFolder(message_.files(), task().stop));
  TRY_ASSIGN(SpawnOptions spawn, CommandOf(message_, folder_, *task().work));
  return Child::Start({.name = NameOf(message_, *task().work),
                       .spawn = std::move(spawn),
                       .private_pipes = !areas.empty(),
                       .more_descriptors = {areas.begin(), areas.end()},
                       .timeout = std::chrono::milliseconds(message_.timeout_ms()),
                       .any_exit_code = message_.ignore_exit_code(),
                       .takes_error_line = std::bind_front(&Program::TakeReport, this),
                       .stop = task().stop});
}

void Program::AddLine(std::string_view line) {
  const std::string_view separator = message_.output().separator();
  if (message_.output().key_fields() == 0) return Add({.key = line, .value = std::nullopt});
  size_t value = 0;
  for (uint32_t field = 0; field < message_.output().key_fields(); ++field) {
    const size_t at = separator.size() == 1 ? line.find(separator.front(), value) : line.find(separator, value);
    if (at == std::string_view::npos) return Add({.key = line, .value = ""});
    value = at + separator.size();
  }
  Add({.key = line.substr(0, value - separator.size()), .value = line.substr(value)});
}

Result<warehouse::Batch> Program::TakeRecords() {
  size_t key_bytes = 0;
  size_t value_bytes = 0;
  for (const Record& record : records_) {
    key_bytes += record.key.size();
    value_bytes += record.value ? record.value->size() : 0;
  }
  warehouse::Batch batch{.rows = std::ssize(records_), .columns = {}};
  warehouse::StringWriter keys(batch.rows, key_bytes);
  warehouse::StringWriter values(batch.rows, value_bytes);
  for (const Record& record : records_) {
    keys.Append(record.key);
    record.value ? values.Append(*record.value) : values.AppendNull();
  }
  records_.clear();
  Count("output", batch.rows);
  for (warehouse::StringWriter* column : {&keys, &values}) {
    TRY_ASSIGN(batch.columns.emplace_back(), column->Finish(warehouse::Type(warehouse::TypeKind::kString)));
  }
  return batch;
}

Result<bool> Program::TakeReport(std::string_view line) {
  const auto take = [&](std::string_view start) {
    const bool found = line.starts_with(start);
    if (found) line.remove_prefix(start.size());
    return found;
  };
  if (!take(message_.reporter_prefix())) return false;
  if (take("status:")) {
    task().counters.SetStatus(Trim(line).substr(0, kMaxReportBytes));
    return true;
  }
  if (!take("counter:") || line.size() > kMaxReportBytes) return false;
  line = Trim(line);
  const size_t first = line.find(',');
  const size_t last = line.rfind(',');
  const std::optional<int64_t> amount = ParseInt(Trim(line.substr(last + 1)));
  if (first == last || !amount) return false;
  if (task().counters.Count(line.substr(0, first), line.substr(first + 1, last - first - 1), *amount) > kMaxCounters) {
    return Fail(Code::kLimitExceeded, "{} reports more than {} counters", NameOf(message_, *task().work), kMaxCounters);
  }
  return true;
}

void Program::Count(std::string_view what, int64_t records) {
  constexpr auto kRoles = std::to_array<std::string_view>({"Map", "Combine", "Reduce"});
  if (message_.role() == pb::ProgramOperator::CUT) return;
  task().counters.Count("Map-Reduce Framework", Format("{} {} records", kRoles[message_.role()], what), records);
}

Result<Step> PrepareProgram(const pb::ProgramOperator& message, const StepInput& input) {
  const warehouse::Type text(warehouse::TypeKind::kString);
  const Types records(2, text);
  if (input.types() != Types{text} && (input.types() != records || message.command().empty())) {
    return BadPlan("a program's input is not records");
  }
  if (!pb::ProgramOperator::Role_IsValid(message.role())) return BadPlan("a program's role is unknown");
  return Step{.output = records, .make = [&message](TaskContext& task, Operator& next) -> std::unique_ptr<Operator> {
                if (message.command().empty()) return std::make_unique<LineCutter>(message, task, next);
                return message.native() ? MakeNativeProgram(message, task, next) : MakeLineProgram(message, task, next);
              }};
}

}  // namespace skep::mrexec
