#include "ingest/ingest_language.h"

#include "ingest/databases/receive_rows.h"
#include "ingest/databases/send_rows.h"
#include "ingest/files/import_file.h"

namespace skep::ingest {
namespace {

class IngestLanguage final : public hiveql::Language {
 public:
  Result<void> Run(const hiveql::LanguageRequest& message, hiveql::LanguageContext& context) override {
    pb::IngestRequest request;
    if (!request.ParseFromString(message.text)) return Fail(Code::kInvalidArgument, "the request is malformed");
    context.job.SetText(request.description());
    context.job.Announce();
    const std::stop_token stop = context.job.stop();
    if (request.has_database_import()) return ReceiveRows(request.database_import(), context.statement, stop);
    if (request.has_database_export()) return SendRows(request.database_export(), context.statement, stop);
    return ImportFile(request.file(), context.statement, stop);
  }
};

}  // namespace

std::unique_ptr<hiveql::Language> MakeIngestLanguage() { return std::make_unique<IngestLanguage>(); }

}  // namespace skep::ingest
