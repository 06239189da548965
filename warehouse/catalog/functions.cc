#include "warehouse/catalog/functions.h"

#include "warehouse/catalog/records.h"

namespace skep::warehouse {
namespace {

constexpr std::string_view kFunctionKeyPrefix = "function/";

}  // namespace

std::string FunctionKey(std::string_view database, std::string_view name) {
  return Format("{}{}/{}", kFunctionKeyPrefix, database, name);
}

Result<std::optional<pb::Function>> FindFunction(Snapshot& snapshot, std::string_view database, std::string_view name) {
  pb::Function function;
  TRY_ASSIGN(const bool found, snapshot.records().Get(FunctionKey(database, name), function));
  return found ? std::optional(std::move(function)) : std::nullopt;
}

Result<std::optional<pb::Function>> FindCalledFunction(Snapshot& snapshot, std::string_view current_database,
                                                       std::string_view called) {
  const size_t dot = called.find('.');
  return FindFunction(snapshot, dot == std::string_view::npos ? current_database : called.substr(0, dot),
                      called.substr(dot + 1));
}

Result<std::vector<pb::Function>> ListFunctions(Snapshot& snapshot, std::string_view database) {
  TRY_ASSIGN(const std::vector<pb::Record> records,
             snapshot.records().Scan(database.empty() ? std::string(kFunctionKeyPrefix) : FunctionKey(database, "")));
  std::vector<pb::Function> functions;
  for (const pb::Record& record : records) TRY(DecodeRecord(record, functions.emplace_back()));
  return functions;
}

}  // namespace skep::warehouse
