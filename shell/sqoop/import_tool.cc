#include "shell/sqoop/import_tool.h"

#include <atomic>

#include "client/codecs/codec.h"
#include "client/interrupt.h"
#include "client/streams/file_writer.h"
#include "common/text.h"
#include "common/threads.h"
#include "shell/sqoop/record_format.h"
#include "shell/sqoop/selection.h"

namespace skep::sqoop {
namespace {

using Folder = pb::DatabaseImport::Folder;

Result<void> ChooseHiveTable(const Arguments& arguments, const std::optional<std::string>& source,
                             pb::IngestTable& table) {
  const std::optional<std::string> given = arguments.FindAny({"hcatalog-table", "hive-table"});
  const auto name = QualifiedTable(arguments.FindAny({"hcatalog-database", "hive-database"}),
                                   given || !source ? given : source->substr(source->find('.') + 1));
  if (!name) return Fail(Code::kInvalidArgument, "--query needs --hive-table");
  table.set_name(*name);
  table.set_mode(arguments.Has("hive-overwrite") ? pb::IngestTable::OVERWRITE : pb::IngestTable::APPEND);
  if (arguments.FindAny({"create-hive-table", "create-hcatalog-table"})) table.set_mode(pb::IngestTable::CREATE);
  table.set_stored_as(arguments.Has("as-parquetfile") ? "parquet" : "textfile");
  if (const std::optional<std::string> stanza = arguments.Find("hcatalog-storage-stanza")) {
    const std::string words = ToLower(Trim(*stanza));
    constexpr std::string_view kStoredAs = "stored as ";
    if (!words.starts_with(kStoredAs) || words.find(' ', kStoredAs.size()) != std::string::npos) {
      return Fail(Code::kUnsupported, "--hcatalog-storage-stanza takes only 'stored as FORMAT'");
    }
    table.set_stored_as(words.substr(kStoredAs.size()));
  }
  if (table.stored_as() == "textfile") {
    TRY_ASSIGN(const auto fields, CharacterOf(arguments.Find("fields-terminated-by")));
    if (fields) table.set_field_delimiter(std::string(1, *fields));
  }
  if (const std::optional<std::string> key = arguments.Find("hive-partition-key")) {
    table.add_partition_keys(*key);
    TRY_ASSIGN(*table.add_partition_values(), arguments.Require("hive-partition-value"));
  }
  for (const std::string& key : arguments.List("hcatalog-partition-keys")) table.add_partition_keys(key);
  for (const std::string& value : arguments.List("hcatalog-partition-values")) table.add_partition_values(value);
  return {};
}

Result<void> ChooseFolder(const Arguments& arguments, const std::optional<std::string>& source, Folder& folder) {
  TRY(arguments.RefuseBoth("target-dir", "warehouse-dir"));
  TRY(arguments.RefuseBoth("append", "delete-target-dir"));
  TRY(arguments.RefuseBoth("incremental", "delete-target-dir"));
  if (const std::optional<std::string> path = arguments.Find("target-dir")) {
    folder.set_path(*path);
  } else if (!source) {
    return Fail(Code::kInvalidArgument, "--query needs --target-dir");
  } else {
    TRY(WithContext(Path::CheckName(*source), "the table's name cannot be a folder's; give --target-dir"));
    folder.set_path(Format("{}/{}", arguments.Find("warehouse-dir").value_or("."), *source));
  }
  if (arguments.Has("append") || arguments.Has("incremental")) folder.set_mode(Folder::APPEND);
  if (arguments.Has("delete-target-dir")) folder.set_mode(Folder::REPLACE);
  folder.set_parquet(arguments.Has("as-parquetfile"));
  return {};
}

Result<void> ChooseTypes(const Arguments& arguments, pb::DatabaseImport& request) {
  for (std::string entry : arguments.List("map-column-hive")) {
    // Sqoop has a decimal's comma written so.
    if (const size_t comma = ToUpper(entry).find("%2C"); comma != std::string::npos) entry.replace(comma, 3, ",");
    const size_t equals = entry.find('=');
    if (equals == std::string::npos) return Fail(Code::kInvalidArgument, "--map-column-hive takes COLUMN=TYPE,...");
    pb::IngestColumn& column = *request.add_types();
    column.set_name(entry.substr(0, equals));
    column.set_type(entry.substr(equals + 1));
  }
  return {};
}

Result<std::optional<codecs::Codec>> ChooseCodec(const Arguments& arguments) {
  const bool compress = arguments.Has("compress");
  const std::optional<std::string> name = arguments.Find("compression-codec");
  if (!name) return compress ? std::optional(codecs::Codec::kGzip) : std::nullopt;
  for (auto codec = codecs::Codec::kDeflate; codec <= codecs::Codec::kZstd;
       codec = static_cast<codecs::Codec>(std::to_underlying(codec) + 1)) {
    if (EqualsIgnoreCase(*name, codecs::NameOf(codec))) return codec;
  }
  return codecs::CodecOfClass(*name);
}

// Copies each part of a selection into a file of its own, all at once.
class PartWriter {
 public:
  // Returns once all have ended.
  Result<void> WriteAll(FileSystem& fs, const std::string& folder) {
    const size_t parts = selection.part_queries.size();
    std::vector<std::unique_ptr<ingest::Database>> connections(parts);
    // One after another, so that the moments which they see lie close together.
    for (auto& connection : connections) {
      TRY_ASSIGN(connection, ingest::Database::Connect(url, /*to_write=*/false));
    }
    for (const auto& connection : connections) TRY(connection->BeginReading(moment));
    return ParallelFor(parts, static_cast<int>(parts), [&](size_t i) -> Result<void> {
      TRY_ASSIGN(const Path path, Path::Parse(Format("{}/{:05}{}", folder, i, codec ? codecs::SuffixOf(*codec) : "")));
      const Result<void> written = Write(*connections[i], selection.part_queries[i], fs, path);
      // Only the first failure is a cause.
      return written || failed.exchange(true) ? Result<void>() : written;
    });
  }

  const ingest::JdbcUrl& url;
  const Selection& selection;
  const RecordFormat& format;
  std::optional<codecs::Codec> codec;
  std::string moment;
  std::atomic<uint64_t> rows = 0;
  std::atomic<uint64_t> look_like_null = 0;
  std::atomic<bool> failed = false;

 private:
  Result<void> Write(ingest::Database& database, const std::string& query, FileSystem& fs, const Path& path) {
    constexpr size_t kFlushBytes = 256 << 10;
    TRY_ASSIGN(FileWriter file, FileWriter::Create(fs, path, {.make_parents = false}));
    const std::unique_ptr<codecs::Encoder> encoder = codec ? codecs::Encoder::For(*codec) : nullptr;
    RecordFormatter formatter(format, selection.columns);
    // The worker skips a first line, so that no value can be taken for the mark of another format.
    std::string text = format.for_worker ? "rows\n" : "";
    const auto flush = [&](bool last) -> Result<void> {
      if (failed) return Fail(Code::kCancelled, "another part failed");
      TRY(CheckInterrupt());
      std::string compressed;
      if (encoder) encoder->Encode(text, last, compressed);
      TRY(file.Write(encoder ? compressed : text));
      text.clear();
      return {};
    };
    uint64_t count = 0;
    const auto add = [&](ingest::Row row) -> Result<void> {
      ++count;
      TRY(formatter.Append(text, row));
      return text.size() < kFlushBytes ? Result<void>() : flush(/*last=*/false);
    };
    TRY(database.Run(query, {.row = add}));
    TRY(flush(/*last=*/true));
    rows += count;
    look_like_null += formatter.look_like_null();
    return file.Close();
  }
};

Error WithRemedy(Error error) {
  if (error.message.contains("'0000-00-00")) {
    error.message += "; add ?zeroDateTimeBehavior=convertToNull to the URL";
  } else if (error.message.contains("does not fit in")) {
    error.message =
        error.message.substr(0, error.message.find("; CAST it")) + "; choose its type with --map-column-hive";
  }
  return error;
}

}  // namespace

Result<void> ImportRows(const Invocation& invocation, const std::optional<std::string>& table, bool only_define) {
  const Arguments& arguments = invocation.arguments;
  TRY(arguments.RefuseBoth("as-textfile", "as-parquetfile"));
  (void)arguments.Has("as-textfile");  // The default.
  pb::IngestRequest request;
  request.set_description(Format("import {} from {}", table.value_or("a query"), invocation.url.ToString()));
  pb::DatabaseImport& import = *request.mutable_database_import();
  const bool to_hive = arguments.Has("hive-import") || arguments.Has("hcatalog-table") || only_define;
  TRY(to_hive ? ChooseHiveTable(arguments, table, *import.mutable_table())
              : ChooseFolder(arguments, table, *import.mutable_folder()));
  if (only_define && import.table().mode() == pb::IngestTable::OVERWRITE) {
    import.mutable_table()->set_mode(pb::IngestTable::APPEND);
  }
  const bool typed = to_hive || import.folder().parquet();
  TRY_ASSIGN(RecordFormat format, typed ? RecordFormat::ForWorker() : RecordFormat::From(arguments, false));
  TRY(arguments.RefuseBoth("hive-drop-import-delims", "hive-delims-replacement"));
  format.hive_replacement = arguments.Has("hive-drop-import-delims") ? "" : arguments.Find("hive-delims-replacement");
  TRY_ASSIGN(const auto codec, typed ? std::nullopt : ChooseCodec(arguments));

  TRY_ASSIGN(const auto database, ingest::Database::Connect(invocation.url, /*to_write=*/false));
  TRY_ASSIGN(const std::string moment, database->BeginReading(""));
  TRY_ASSIGN(Selection selection, Select(invocation, *database, table, only_define));
  if (typed) {
    TRY(ChooseTypes(arguments, import));
    TRY(database->SettleTypes(selection.whole_query, selection.columns));
    for (const ingest::DatabaseColumn& column : selection.columns) {
      pb::IngestColumn& added = *import.add_columns();
      added.set_name(column.name);
      added.set_type(column.type);
    }
  }
  invocation.RemarkOnUnused();

  PartWriter writer{invocation.url, selection, format, codec, moment};
  const auto write_parts = [&](pb::StatementStep& step, FileSystem& fs) -> Result<void> {
    if (!step.has_upload()) return {};
    const std::string folder(step.upload().cluster_folder());
    step.clear_upload();
    return writer.WriteAll(fs, folder);
  };
  TRY(invocation.RunJob(request, write_parts).transform_error(WithRemedy));
  if (writer.look_like_null > 0) {
    invocation.Remark(Format("{} value(s) are spelled as the text for NULL, and will read back as NULL",
                             writer.look_like_null.load()));
  }
  if (!only_define) invocation.Remark(Format("Retrieved {} records.", writer.rows.load()));
  if (selection.last_value) {
    invocation.Remark(Format("To import only later rows next time, give --last-value '{}'", *selection.last_value));
  }
  return {};
}

}  // namespace skep::sqoop
