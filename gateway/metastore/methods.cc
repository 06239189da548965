#include "gateway/metastore/methods.h"

#include "gateway/metastore/databases.h"
#include "gateway/metastore/partitions.h"
#include "gateway/metastore/statistics.h"
#include "gateway/metastore/tables.h"

namespace skep::gateway::metastore {
namespace {

// A method's exceptions, in the order of their fields, each as a letter: Meta, Already exists, No such object,
// Unknown table or database, Invalid object or operation. `-` is one that Skep never raises.
using Exceptions = std::string_view;

// Those that fit, the best first.
std::string_view ExceptionsFor(Code code) {
  switch (code) {
    case Code::kNotFound:
      return "NUIM";
    case Code::kAlreadyExists:
      return "AIM";
    case Code::kInvalidArgument:
    case Code::kUnsupported:
    case Code::kNotEmpty:
      return "IM";
    default:
      return "M";
  }
}

Result<void> Raise(ThriftCall& call, Exceptions declared, const Error& error) {
  const std::string_view fitting = ExceptionsFor(error.code);
  const size_t best = fitting.find_first_of(declared);
  if (best == std::string_view::npos) return call.Refuse({Code::kInternal, error.message});
  hms::Failure failure;
  failure.message = error.message;
  return call.Reply(failure, static_cast<int16_t>(declared.find(fitting[best]) + 1));
}

template <typename Reply, typename... Arguments>
Result<void> Invoke(Result<Reply> (*function)(const Caller&, Arguments...), ThriftCall& call, const Caller& caller,
                    Exceptions declared) {
  const auto run = [&](auto&... arguments) {
    return call.Read(arguments...).and_then([&] { return function(caller, arguments...); });
  };
  std::tuple<std::decay_t<Arguments>...> arguments;
  const Result<Reply> reply = std::apply(run, arguments);
  if (!reply) return Raise(call, declared, reply.error());
  if constexpr (std::is_void_v<Reply>) {
    return call.ReplyVoid();
  } else {
    return call.Reply(*reply);
  }
}

// The function's parameters are the method's first arguments. So it also serves the forms that take fewer, or add a
// context or a user's name.
template <auto kFunction>
Result<void> By(ThriftCall& call, const Caller& caller, Exceptions declared) {
  return Invoke(kFunction, call, caller, declared);
}

// Hive's client asks before it moves files. Any value can be escaped in a folder's name.
Result<bool> AllowsAnyValue(const Caller& /*caller*/) { return true; }

// The metastore has no settings of its own.
Result<std::string> GetSetting(const Caller& /*caller*/, const std::string& /*name*/, const std::string& fallback) {
  return fallback;
}

// Files' permissions decide, so there are no grants to list.
Result<Names> NoGrants(const Caller& /*caller*/) { return {}; }

struct Method {
  std::string_view name;
  Exceptions exceptions;
  Result<void> (*serve)(ThriftCall&, const Caller&, Exceptions);
};

constexpr auto kMethods = std::to_array<Method>({
    {"get_all_databases", "M", By<GetDatabases>},
    {"get_databases", "M", By<GetDatabases>},
    {"get_database", "NM", By<GetDatabase>},
    {"create_database", "AIM", By<CreateDatabase>},
    {"alter_database", "MN", By<AlterDatabase>},
    {"drop_database", "NIM", By<DropDatabase>},

    {"get_all_functions", "M", By<GetAllFunctions>},
    {"get_functions", "M", By<GetFunctions>},
    {"get_function", "MN", By<GetFunction>},
    {"create_function", "AIMN", By<CreateFunction>},
    {"alter_function", "IM", By<AlterFunction>},
    {"drop_function", "NM", By<DropFunction>},

    {"get_all_tables", "M", By<GetTableNames>},
    {"get_tables", "M", By<GetTableNames>},
    {"get_tables_by_type", "M", By<GetTableNames>},
    {"get_table_meta", "M", By<GetTableSummaries>},
    {"get_table", "MN", By<GetTable>},
    {"get_table_req", "MN", By<GetRequestedTable>},
    {"get_table_objects_by_name", "MIU", By<GetTables>},
    {"get_table_objects_by_name_req", "MIU", By<GetRequestedTables>},
    {"get_fields", "MU-", By<GetFields>},
    {"get_fields_with_environment_context", "MU-", By<GetFields>},
    {"get_schema", "MU-", By<GetSchema>},
    {"get_schema_with_environment_context", "MU-", By<GetSchema>},
    {"create_table", "AIMN", By<CreateTable>},
    {"create_table_with_environment_context", "AIMN", By<CreateTable>},
    {"alter_table", "IM", By<AlterTable>},
    {"alter_table_with_cascade", "IM", By<AlterTable>},
    {"alter_table_with_environment_context", "IM", By<AlterTable>},
    {"drop_table", "NM", By<DropTable>},
    {"drop_table_with_environment_context", "NM", By<DropTable>},

    {"get_partition", "MN", By<GetPartition<Names>>},
    {"get_partition_with_auth", "MN", By<GetPartition<Names>>},
    {"get_partition_by_name", "MN", By<GetPartition<std::string>>},
    {"get_partitions", "NM", By<GetPartitions>},
    {"get_partitions_with_auth", "NM", By<GetPartitions>},
    {"get_partitions_ps", "MN", By<GetMatchingPartitions>},
    {"get_partitions_ps_with_auth", "NM", By<GetMatchingPartitions>},
    {"get_partitions_by_names", "MN", By<GetNamedPartitions>},
    {"get_partitions_by_filter", "MN", By<FilterPartitions>},
    {"get_num_partitions_by_filter", "MN", By<CountPartitions>},
    {"get_partition_names", "NM", By<GetPartitionNames>},
    {"get_partition_names_ps", "MN", By<GetMatchingPartitionNames>},
    {"add_partition", "IAM", By<AddPartition>},
    {"add_partition_with_environment_context", "IAM", By<AddPartition>},
    {"add_partitions", "IAM", By<AddPartitions>},
    {"add_partitions_req", "IAM", By<AddRequestedPartitions>},
    {"alter_partition", "IM", By<AlterPartition>},
    {"alter_partition_with_environment_context", "IM", By<AlterPartition>},
    {"alter_partitions", "IM", By<AlterPartitions>},
    {"alter_partitions_with_environment_context", "IM", By<AlterPartitions>},
    {"rename_partition", "IM", By<RenamePartition>},
    {"drop_partition", "NM", By<DropPartition<Names>>},
    {"drop_partition_with_environment_context", "NM", By<DropPartition<Names>>},
    {"drop_partition_by_name", "NM", By<DropPartition<std::string>>},
    {"drop_partition_by_name_with_environment_context", "NM", By<DropPartition<std::string>>},
    {"drop_partitions_req", "NM", By<DropRequestedPartitions>},
    {"partition_name_has_valid_characters", "M", By<AllowsAnyValue>},

    {"get_table_statistics_req", "NM", By<GetTableStatistics>},
    {"get_partitions_statistics_req", "NM", By<GetPartitionStatistics>},
    {"get_aggr_stats_for", "NM", By<GetTotalStatistics>},
    {"update_table_column_statistics", "NIM-", By<UpdateStatistics>},
    {"update_partition_column_statistics", "NIM-", By<UpdateStatistics>},
    {"delete_table_column_statistics", "NMI-", By<DeleteTableStatistics>},
    {"delete_partition_column_statistics", "NMI-", By<DeletePartitionStatistics>},

    {"get_config_value", "-", By<GetSetting>},
    {"get_role_names", "M", By<NoGrants>},
    {"list_roles", "M", By<NoGrants>},
    {"list_privileges", "M", By<NoGrants>},
});

}  // namespace

Result<void> Answer(ThriftCall& call, const Result<Caller>& caller) {
  const auto* method = std::ranges::find(kMethods, call.method(), &Method::name);
  if (method == kMethods.end()) return call.RefuseAsUnknown();
  return caller ? method->serve(call, *caller, method->exceptions) : Raise(call, method->exceptions, caller.error());
}

}  // namespace skep::gateway::metastore
