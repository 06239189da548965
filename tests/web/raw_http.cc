#include "tests/web/raw_http.h"

#include <sys/socket.h>

#include "common/socket.h"
#include "common/text.h"

namespace skep::test {

HttpAnswer Exchange(const std::string& address, std::string_view bytes) {
  const Fd socket = ConnectTcp(address).value();
  CHECK(WriteAll(socket.get(), bytes).has_value());
  ::shutdown(socket.get(), SHUT_WR);
  const std::string all = ReadToEnd(socket.get()).value_or("");
  const size_t end = all.find("\r\n\r\n");
  if (end == std::string::npos) return {};
  return {static_cast<int>(ParseInt(all.substr(9, 3)).value_or(0)), all.substr(0, end + 2), all.substr(end + 4)};
}

HttpAnswer Fetch(const std::string& address, std::string_view method, std::string_view target, std::string_view body,
                 std::string_view headers) {
  return Exchange(address, Format("{} {} HTTP/1.1\r\nHost: {}\r\nContent-Length: {}\r\n{}\r\n{}", method, target,
                                  address, body.size(), headers, body));
}

}  // namespace skep::test
