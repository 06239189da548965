#include "hiveql/statements/execute.h"

#include "common/lost_pin.h"
#include "hiveql/statements/listing.h"
#include "hiveql/statements/statements.h"

namespace skep::hiveql {
namespace {

Result<void> Run(const ast::Explain& explain, StatementContext& context) {
  const auto lines_of = [&](const auto& node) -> Result<std::vector<std::string>> {
    if constexpr (requires { ExplainAnalyze(node, context); }) {
      if (explain.analyze) return ExplainAnalyze(node, context);
    }
    if constexpr (requires { Explain(node, context); }) {
      return Explain(node, context);
    } else {
      return FailAt(explain.statement->position, Code::kUnsupported, "EXPLAIN of this statement is not supported");
    }
  };
  TRY_ASSIGN(const auto lines, std::visit(lines_of, explain.statement->node));
  return Print(context, {"Explain"}, lines);
}

}  // namespace

Result<void> Execute(const ast::Statement& statement, StatementContext& context) {
  const auto run = [&] { return std::visit([&](const auto& node) { return Run(node, context); }, statement.node); };
  // A statement reads no snapshot after it has committed or sent rows, so one that has lost its own has had no effect.
  // LOAD repeats only what follows its upload, which may have emptied a pipe.
  return std::holds_alternative<ast::Load>(statement.node) ? run() : RepeatOnLostPin(run);
}

}  // namespace skep::hiveql
