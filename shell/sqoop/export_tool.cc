#include "shell/sqoop/export_tool.h"

#include "client/interrupt.h"
#include "common/text.h"
#include "shell/sqoop/record_format.h"

namespace skep::sqoop {
namespace {

using ingest::DatabaseColumn;
using ingest::Row;
using ingest::Value;
using ingest::ValueKind;

// Turns the lines that the worker sends into statements.
class TableFiller {
 public:
  struct Target {
    std::string table;  // Quoted.
    ingest::DatabaseColumns columns;
    std::vector<std::string> keys;  // With any, rows are updated.
    bool allow_insert = false;
  };

  TableFiller(ingest::Database& database, const RecordFormat& format, Target target)
      : database_(database), format_(format), target_(std::move(target)) {}

  Result<void> Add(Row line) {
    if (columns_.empty()) return UseColumns(line);
    if (!from_text_) {
      from_text_ = line.front() == ingest::kRowsFromText;
      return {};
    }
    ++rows_;
    if (!keys_.empty() && !target_.allow_insert) return Update(line);
    statement_ += statement_.empty() ? insert_ : ",";
    for (size_t i = 0; i < line.size(); ++i) {
      statement_ += i == 0 ? '(' : ',';
      TRY(AppendValue(line, i));
    }
    statement_ += ')';
    return statement_.size() < kStatementBytes ? Result<void>() : Flush();
  }

  Result<void> Flush() {
    if (statement_.empty()) return {};
    TRY(CheckInterrupt());
    TRY(WithContext(database_.Execute(statement_ += upsert_), Format("rows {} to {}", sent_rows_ + 1, rows_)));
    sent_rows_ = rows_;
    statement_.clear();
    return {};
  }

  uint64_t rows() const { return rows_; }
  uint64_t unmatched() const { return unmatched_; }

 private:
  // Well below any server's limit, and large enough that round trips do not count.
  static constexpr size_t kStatementBytes = 256 << 10;

  Result<void> UseColumns(Row names) {
    for (const Value& name : names) {
      TRY_ASSIGN(columns_.emplace_back(), RequireColumn(target_.columns, name.value_or("")));
      names_.push_back(database_.QuoteName(columns_.back().name));
    }
    std::vector<std::string> key_names;
    for (const std::string& key : target_.keys) {
      TRY(WithContext(RequireColumn(columns_, key), "--update-key"));
      keys_.push_back(FindColumn(columns_, key) - columns_.data());
      key_names.push_back(names_[keys_.back()]);
    }
    std::vector<std::string> other_names;
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (std::ranges::contains(keys_, i)) continue;
      others_.push_back(i);
      other_names.push_back(names_[i]);
    }
    if (others_.empty() && !target_.allow_insert)
      return Fail(Code::kInvalidArgument, "--update-key leaves nothing to set");
    insert_ = Format("INSERT INTO {} ({}) VALUES ", target_.table, Join(names_, ", "));
    if (!keys_.empty()) upsert_ = database_.UpsertClause(key_names, other_names);
    return {};
  }

  Result<void> Update(Row row) {
    statement_ = Format("UPDATE {}", target_.table);
    for (const bool is_key : {false, true}) {
      const std::vector<size_t>& places = is_key ? keys_ : others_;
      for (const size_t i : places) {
        statement_ += i == places.front() ? (is_key ? " WHERE " : " SET ") : (is_key ? " AND " : ", ");
        statement_.append(names_[i]).append(" = ");
        TRY(AppendValue(row, i));
      }
    }
    TRY(CheckInterrupt());
    TRY_ASSIGN(const uint64_t changed,
               WithContext(database_.Run(std::exchange(statement_, {}), {}), Format("row {}", rows_)));
    if (changed == 0) ++unmatched_;
    return {};
  }

  // The worker has found the NULLs that are spelled as a string's and have no quotes.
  bool IsNullText(std::string_view text, ValueKind kind) const {
    if (kind == ValueKind::kText) return format_.always_quoted && text == format_.null_string;
    return text == format_.null_non_string || (text.empty() && kind != ValueKind::kBinary);
  }

  Result<void> AppendValue(Row row, size_t i) {
    const DatabaseColumn& column = columns_[i];
    Value value = row[i];
    // The worker takes a string's text for NULL as that in every column, but in a number's it may be a number.
    if (!value && *from_text_ && column.kind != ValueKind::kText && ParseInt(format_.null_string))
      value = format_.null_string;
    if (!value || (*from_text_ && IsNullText(*value, column.kind))) {
      statement_ += "NULL";
      return {};
    }
    std::optional<std::string> bytes;
    if (*from_text_ && column.kind == ValueKind::kBinary) value = bytes = ingest::FromHexPairs(*value);
    Result<void> appended = Fail(Code::kInvalidArgument, "a binary value in text must be pairs of hexadecimal digits");
    if (value) appended = database_.AppendLiteral(statement_, *value, column.kind);
    return appended ? appended : WithContext(appended, Format("row {}, column {}", rows_, column.name));
  }

  ingest::Database& database_;
  const RecordFormat& format_;
  const Target target_;
  ingest::DatabaseColumns columns_;  // Those that get values.
  std::vector<std::string> names_;   // Theirs, quoted.
  std::vector<size_t> keys_;
  std::vector<size_t> others_;
  std::optional<bool> from_text_;
  std::string insert_;
  std::string upsert_;
  std::string statement_;
  uint64_t rows_ = 0;
  uint64_t sent_rows_ = 0;
  uint64_t unmatched_ = 0;
};

Result<void> ChooseSource(const Arguments& arguments, const RecordFormat& format, pb::DatabaseExport& request) {
  TRY(arguments.RefuseBoth("export-dir", "hcatalog-table"));
  if (const auto table = QualifiedTable(arguments.Find("hcatalog-database"), arguments.Find("hcatalog-table"))) {
    request.set_table(*table);
  } else {
    TRY_ASSIGN(*request.mutable_path(), arguments.Require("export-dir"));
  }
  if (format.line_delimiter != '\n' && format.line_delimiter != '\r') {
    return Fail(Code::kUnsupported, "an export reads only lines that end with \\n or \\r");
  }
  request.set_field_delimiter(std::string(1, format.field_delimiter));
  if (format.quote) request.set_quote(std::string(1, *format.quote));
  if (format.escape) request.set_escape(std::string(1, *format.escape));
  request.set_null_text(format.null_string);
  return {};
}

Result<TableFiller::Target> ChooseTarget(const Arguments& arguments, const std::string& table,
                                         ingest::Database& database, pb::DatabaseExport& request) {
  const std::string mode = arguments.Find("update-mode").value_or("updateonly");
  if (mode != "updateonly" && mode != "allowinsert") {
    return Fail(Code::kInvalidArgument, "--update-mode takes updateonly or allowinsert");
  }
  TableFiller::Target target{.keys = arguments.List("update-key"), .allow_insert = mode == "allowinsert"};
  TRY_ASSIGN(target.table, QuoteTable(database, table));
  TRY_ASSIGN(target.columns, database.ColumnsOf(Format("SELECT * FROM {} WHERE 1 = 0", target.table)));
  for (const std::string& name : arguments.List("columns")) {
    TRY_ASSIGN(const DatabaseColumn column, WithContext(RequireColumn(target.columns, name), "--columns"));
    request.add_columns(column.name);
  }
  request.set_some_columns(!request.columns().empty());
  for (const DatabaseColumn& column : target.columns) {
    if (!request.some_columns()) request.add_columns(column.name);
  }
  return target;
}

}  // namespace

Result<void> ExportRows(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  TRY_ASSIGN(const std::string table, arguments.Require("table"));
  TRY_ASSIGN(const RecordFormat format, RecordFormat::From(arguments, /*for_input=*/true));
  pb::IngestRequest request;
  request.set_description(Format("export {} to {}", table, invocation.url.ToString()));
  TRY(ChooseSource(arguments, format, *request.mutable_database_export()));
  TRY_ASSIGN(const auto database, ingest::Database::Connect(invocation.url, /*to_write=*/true));
  TRY_ASSIGN(TableFiller::Target target, ChooseTarget(arguments, table, *database, *request.mutable_database_export()));
  invocation.RemarkOnUnused();

  TRY(database->BeginWriting(target.table));
  TableFiller filler(*database, format, std::move(target));
  std::string lines;
  const auto take_rows = [&](pb::StatementStep& step, FileSystem& /*fs*/) {
    lines += std::exchange(*step.mutable_output(), {});
    return ingest::ReadRowLines(lines, [&](Row line) { return filler.Add(line); });
  };
  TRY(WithContext(invocation.RunJob(request, take_rows).and_then([&] { return filler.Flush(); }),
                  "nothing was exported"));
  TRY(WithContext(database->Execute("COMMIT"), "the commit failed; the table has all of the rows or none"));
  if (filler.unmatched() > 0) {
    invocation.Remark(Format("{} record(s) matched no row; --update-mode allowinsert adds such", filler.unmatched()));
  }
  invocation.Remark(Format("Exported {} records.", filler.rows()));
  return {};
}

}  // namespace skep::sqoop
