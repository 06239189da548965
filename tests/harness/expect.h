// GoogleTest assertions on Results.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <functional>
#include <string_view>

#include "common/result.h"

namespace skep::test {

template <typename T>
testing::AssertionResult IsOk(const Result<T>& result) {
  if (result) return testing::AssertionSuccess();
  return testing::AssertionFailure() << result.error().message;
}

// Failed with this code, and `text` somewhere in the message.
template <typename T>
testing::AssertionResult Failed(const Result<T>& result, Code code, std::string_view text) {
  if (result) return testing::AssertionFailure() << "it succeeded";
  if (result.error().code == code && result.error().message.contains(text)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "code " << std::to_underlying(result.error().code) << ": "
                                     << result.error().message;
}

// Polls until `condition` holds. The limit is generous: it only ends a test that has already failed.
bool Eventually(const std::function<bool()>& condition, std::chrono::seconds limit = std::chrono::seconds(90));

}  // namespace skep::test

// For what a laptop may lack: root, or a program from outside the environment. In CI nothing may be skipped for it.
#define SKIP_UNLESS(condition, why)                        \
  do {                                                     \
    if (condition) break;                                  \
    if (std::getenv("SKEP_SKIP_NOTHING")) FAIL() << (why); \
    GTEST_SKIP() << (why);                                 \
  } while (false)

#define ASSERT_OK(...) ASSERT_TRUE(::skep::test::IsOk(__VA_ARGS__))
#define EXPECT_OK(...) EXPECT_TRUE(::skep::test::IsOk(__VA_ARGS__))
#define EXPECT_ERROR(result, code, text) EXPECT_TRUE(::skep::test::Failed(result, code, text))

#define SKEP_ASSERT_OK_ASSIGN(result, target, ...) \
  auto result = (__VA_ARGS__);                     \
  ASSERT_OK(result);                               \
  target = *std::move(result)
#define ASSERT_OK_ASSIGN(target, ...) SKEP_ASSERT_OK_ASSIGN(SKEP_CONCAT(ok_result_, __LINE__), target, __VA_ARGS__)
