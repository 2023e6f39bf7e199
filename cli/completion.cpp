// The topics and keys that a shell offers.
#include <algorithm>
#include <array>

#include <topicconf/topic_name.h>

#include "cli/invocation.h"

namespace topicconf::cli {

std::vector<std::string> Invocation::list_values(common::Flags& flags, const std::string& name) {
  constexpr std::array kOfTopics = {"TOPIC", "--topic", "--entity-name", "--cancel", "--now"};
  constexpr std::array kOfKeys = {"KEY", "--key", "--delete-config"};
  std::vector<std::string> words;
  const bool sets = name == "--add-config" || name == "--config";
  if (sets || std::ranges::count(kOfKeys, name) > 0) {
    for (const KeySpec& key : builtin_keys()) words.push_back(key.name + (sets ? "=" : ""));
  }
  if (std::ranges::count(kOfTopics, name) == 0) return words;
  const Result<void> found = find_cluster(flags);
  timeout_ = std::chrono::seconds(2);
  const Result<AdminOptions> options = found ? admin_options() : found.error();
  Result<Admin> admin = options ? Admin::connect(*options) : options.error();
  if (!admin) return words;
  for (const TopicListing& topic : admin->list_topics({}).value_or({})) {
    if (is_topic_name(topic.name))
      words.push_back(topic.name);  // A shell would read any other as its own words.
  }
  return words;
}

}  // namespace topicconf::cli
