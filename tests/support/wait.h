// Tests wait for conditions, never for a fixed time.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include <gtest/gtest.h>

namespace topicconf::testing {

/// Only a failing test waits this long, so it can allow for a very busy machine.
inline constexpr std::chrono::seconds kPatience{60};

inline bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace topicconf::testing

#define ASSERT_EVENTUALLY(...)                                                                  \
  ASSERT_TRUE(::topicconf::testing::eventually([&] { return static_cast<bool>(__VA_ARGS__); })) \
      << #__VA_ARGS__ << "\n"
