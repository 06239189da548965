#include "mrexec/jobs/stage_graph.h"

#include <algorithm>

#include "common/format.h"
#include "common/text.h"

namespace skep::mrexec {
namespace {

std::string StepName(const pb::Operator& op) {
  switch (op.kind_case()) {
    case pb::Operator::kFilter:
      return "filter";
    case pb::Operator::kProject:
      return "project";
    case pb::Operator::kAggregate:
      if (op.aggregate().mode() == pb::AggregateOperator::COMPLETE) return "aggregate";
      return Format("{} aggregate", ToLower(pb::AggregateOperator::Mode_Name(op.aggregate().mode())));
    case pb::Operator::kJoin: {
      std::string kind = ToLower(pb::JoinOperator::Kind_Name(op.join().kind()));
      std::ranges::replace(kind, '_', ' ');
      return kind + " join";
    }
    case pb::Operator::kSort:
      return op.sort().has_limit() ? Format("top {}", op.sort().limit()) : "sort";
    case pb::Operator::kLimit:
      return "limit";
    case pb::Operator::kGenerate:
      return op.generate().function();
    case pb::Operator::kWrite:
      return "write";
    case pb::Operator::kWindow:
      return "window";
    case pb::Operator::kExpand:
      return "expand";
    case pb::Operator::kScript:
      return "script";
    case pb::Operator::kFork:
      return "fork";
    case pb::Operator::kBranch:
      return "branch";
    case pb::Operator::kProgram:
      return ToLower(pb::ProgramOperator::Role_Name(op.program().role()));
    case pb::Operator::kRecordKeys:
      return "keys";
    case pb::Operator::KIND_NOT_SET:
      break;
  }
  return "";
}

void AddInputs(const pb::Pipeline& pipeline, uint32_t first_stage, pb::JobStage& stage) {
  const auto add = [&](uint32_t input) {
    if (!std::ranges::contains(stage.inputs(), first_stage + input)) stage.add_inputs(first_stage + input);
  };
  if (pipeline.has_shuffle()) add(pipeline.shuffle());
  for (const pb::Pipeline& input : pipeline.union_all().inputs()) AddInputs(input, first_stage, stage);
  for (const pb::Operator& op : pipeline.operators()) {
    if (op.has_join()) add(op.join().right_stage());
  }
}

const char* SourceName(const pb::Pipeline& pipeline) {
  if (pipeline.has_scan()) return "scan";
  if (pipeline.has_values()) return "values";
  return pipeline.has_shuffle() ? "shuffle" : "union";
}

}  // namespace

void AddStages(const pb::Plan& plan, pb::JobReport& job) {
  const uint32_t first_stage = job.stages_size();
  for (const pb::Stage& planned : plan.stages()) {
    pb::JobStage& stage = *job.add_stages();
    stage.add_steps(SourceName(planned.pipeline()));
    for (const pb::Operator& op : planned.pipeline().operators()) stage.add_steps(StepName(op));
    AddInputs(planned.pipeline(), first_stage, stage);
    if (&planned != &*plan.stages().rbegin())
      stage.set_output(ToLower(pb::StageOutput::Kind_Name(planned.output().kind())));
  }
}

}  // namespace skep::mrexec
