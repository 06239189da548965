#include "server/worker_service.h"

#include "common/data_dir.h"
#include "common/rpc/server.h"
#include "hiveql/session/session_service.h"
#include "ingest/ingest_language.h"
#include "mapreduce/streaming.h"
#include "mrexec/worker.h"
#include "pig/session/interpreter.h"

namespace skep {
namespace {

constexpr int kWorkerFormat = 1;

// What a session runs besides HiveQL.
hiveql::Languages OtherLanguages() {
  hiveql::Languages languages;
  languages["import"] = languages["sqoop"] = ingest::MakeIngestLanguage;
  languages["pig"] = pig::MakeInterpreter;
  languages["streaming"] = mapreduce::MakeStreamingLanguage;
  return languages;
}

class WorkerService : public Service {
 public:
  WorkerService(DataDir dir, const Secret& secret) : dir_(std::move(dir)), server_(secret) {}

  ~WorkerService() override {
    if (joined_) {
      worker_->Withdraw();
      sessions_->Drain(worker_->drain_time());
      worker_->Leave();
    }
    server_.Stop();
  }

  Result<void> Start(const ServiceOptions& options) {
    TRY_ASSIGN(worker_, mrexec::Worker::Create(options, server_));
    sessions_.emplace(server_, *worker_, OtherLanguages());
    TRY(server_.Start(worker_->binding()));
    TRY(worker_->Join(server_.address()));
    joined_ = true;
    return {};
  }

  std::string address() const override { return server_.address(); }

 private:
  const DataDir dir_;
  rpc::Server server_;
  std::unique_ptr<mrexec::Worker> worker_;
  std::optional<hiveql::SessionService> sessions_;
  bool joined_ = false;
};

}  // namespace

Result<std::unique_ptr<Service>> StartWorker(const ServiceOptions& options) {
  TRY_ASSIGN(DataDir dir, DataDir::Open(options.dir, "worker", options.secret.cluster_id(), kWorkerFormat));
  if (dir.needs_format()) TRY(dir.FinishFormat());
  auto service = std::make_unique<WorkerService>(std::move(dir), options.secret);
  TRY(service->Start(options));
  return service;
}

}  // namespace skep
