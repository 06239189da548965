#include "gateway/core/protocol_server.h"

#include "common/binding.h"
#include "common/text.h"

namespace skep::gateway {
namespace {

int PortOf(std::string_view address) {
  return static_cast<int>(ParseInt(address.substr(address.rfind(':') + 1)).value_or(0));
}

// A port that the operator chose is that port or an error. Otherwise the last run's is best, since clients know it.
Result<Listener> Listen(const Protocol& protocol, Binding binding, ConfigSection& settings, const Urls& last_urls) {
  const std::string setting = Format("{}_port", protocol.PortName());
  const auto chosen = static_cast<int>(settings.Int(setting, -1, 0, UINT16_MAX));
  const auto last = last_urls.find(protocol.name);
  const int preferred = last == last_urls.end() ? protocol.usual_port : PortOf(last->second);
  binding.port = chosen < 0 ? preferred : chosen;
  TRY_ASSIGN(Listener listener, binding.Listen());
  if (chosen > 0 && PortOf(listener.address) != chosen) {
    return Fail(Code::kBusy, "{} is {}, and that port is taken", setting, chosen);
  }
  return listener;
}

}  // namespace

Result<void> ProtocolServer::Start(const ServiceOptions& options, ConfigSection& settings,
                                   std::span<const Protocol> protocols) {
  TRY_ASSIGN(const Binding binding, Binding::Read(options, settings));
  if (!binding.any_port_will_do || binding.advertised_port != 0) {
    return Fail(Code::kInvalidArgument, "this section has no one port: set {}_port and its like",
                protocols.front().PortName());
  }
  std::vector<Listener> listeners;
  Urls urls;
  for (const Protocol& protocol : protocols) {
    TRY_ASSIGN(listeners.emplace_back(), Listen(protocol, binding, settings, options.last_urls));
    const bool secure = protocol.scheme == "http" && !IsLoopback(binding.host);
    urls.emplace(protocol.name, Format("{}://{}", secure ? "https" : protocol.scheme, listeners.back().address));
  }
  TRY(settings.Finish());
  address_ = listeners.front().address;
  gate_ = std::make_unique<Gate>(options, std::move(urls));
  for (size_t i = 0; i < protocols.size(); ++i) {
    TRY_ASSIGN(fronts_.emplace_back(), protocols[i].start(*gate_, std::move(listeners[i])));
  }
  return {};
}

}  // namespace skep::gateway
