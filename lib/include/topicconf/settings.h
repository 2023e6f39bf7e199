#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace topicconf {

/// Keys and their values, as text.
using Settings = std::map<std::string, std::string, std::less<>>;

/// One key's step from an old value to a new one. An absent value means that the key is not set.
struct Difference {
  std::string key;
  std::optional<std::string> before;
  std::optional<std::string> after;
  bool operator==(const Difference&) const = default;
};

/// In key order.
std::vector<Difference> differences(const Settings& before, const Settings& after);

}  // namespace topicconf
