#include "gateway/metastore/metastore.h"

#include "gateway/metastore/methods.h"
#include "gateway/thrift/front.h"

namespace skep::gateway {
namespace {

class MetastoreConnection {
 public:
  MetastoreConnection(Gate& gate, int socket) : gate_(gate), wire_(socket) { Identify(""); }

  Result<void> Serve() {
    return ServeThriftCalls(wire_, [this](ThriftCall& call) -> Result<void> {
      if (call.method() == "set_ugi") return SetUser(call);
      return metastore::Answer(call, fs_.transform([this](const std::shared_ptr<FileSystem>& fs) {
        return metastore::Caller{*fs, gate_.urls().at("hdfs")};
      }));
    });
  }

 private:
  // A name that is refused leaves the connection with no user: clients go on regardless, and would act as another.
  void Identify(const std::string& name) {
    fs_ = gate_.IdentifyByName(wire_.socket(), name).and_then(std::bind_front(&Gate::WarehouseOf, &gate_));
    if (fs_) wire_.Trust();
  }

  // The groups that a client claims are not believed.
  Result<void> SetUser(ThriftCall& call) {
    std::string name;
    TRY(call.Read(name));
    Identify(name);
    if (fs_) return call.Reply(metastore::Names{name});
    hms::Failure failure;
    failure.message = fs_.error().message;
    return call.Reply(failure, 1);
  }

  Gate& gate_;
  ThriftWire wire_;
  Result<std::shared_ptr<FileSystem>> fs_;
};

}  // namespace

Result<std::unique_ptr<Front>> StartMetastore(Gate& gate, Listener listener) {
  return std::make_unique<ThriftFront>("metastore", std::move(listener),
                                       [&gate](int socket) { return MetastoreConnection(gate, socket).Serve(); });
}

}  // namespace skep::gateway
