// An HTTP client that sends exactly the bytes that it is given.
#pragma once

#include <string>
#include <string_view>

namespace skep::test {

struct HttpAnswer {
  int status = 0;  // 0 if there was no answer.
  std::string head;
  std::string body;  // All that followed the first head.
};

// Sends `bytes`, closes that direction, and reads to the end.
HttpAnswer Exchange(const std::string& address, std::string_view bytes);
// A well-formed request. Each line of `headers` ends with CRLF.
HttpAnswer Fetch(const std::string& address, std::string_view method, std::string_view target,
                 std::string_view body = "", std::string_view headers = "");

}  // namespace skep::test
