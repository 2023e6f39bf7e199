#include "plan/new_names.h"

#include <algorithm>

#include <fmt/core.h>

#include "plan/plan.h"

namespace topicconf::plan {
namespace {

constexpr std::size_t kLongestNewName = 249;

/// Kafka's metric names do not tell `.` from `_`.
std::string metric_name(std::string topic) {
  std::ranges::replace(topic, '.', '_');
  return topic;
}

}  // namespace

bool may_collide(std::string_view topic) { return topic.find_first_of("._") != std::string_view::npos; }

NewNames::NewNames(const std::vector<std::string>& taken) {
  for (const std::string& name : taken) {
    if (may_collide(name)) by_metric_name_.emplace(metric_name(name), name);
  }
}

Result<void> NewNames::claim(const std::string& name) {
  if (name.size() > kLongestNewName) {
    return Error(ErrorCode::kInvalidArgument, "the name is too long",
                 fmt::format("use at most {} characters", kLongestNewName));
  }
  if (name == "__cluster_metadata")
    return Error(ErrorCode::kInvalidArgument, "KRaft reserves this name", "choose another");
  const auto [holder, free] = by_metric_name_.emplace(metric_name(name), name);
  if (free || holder->second == name) return {};
  return Error(ErrorCode::kAlreadyExists,
               fmt::format("the name collides with the topic {}, as Kafka's metrics do not tell '.' from '_'",
                           holder->second),
               "choose another");
}

}  // namespace topicconf::plan
