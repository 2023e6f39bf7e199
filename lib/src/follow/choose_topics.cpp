#include "follow/choose_topics.h"

#include <algorithm>
#include <utility>

#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "base/text.h"
#include "znode/paths.h"

namespace topicconf::follow {
namespace {

using NameSet = boost::unordered_flat_set<std::string_view, std::hash<std::string_view>>;

constexpr std::size_t kMostSorted = 1000;

void keep_topics(Context& context, std::vector<std::string>& names, const char* parent) {
  const auto stray = std::ranges::find_if_not(names, is_topic_name);
  if (stray == names.end()) {
    context.tracker.clear(parent);
  } else {
    context.tracker.report(parent,
                           Error(ErrorCode::kBadData,
                                 fmt::format("{} has the child {}, which is no topic name and is ignored",
                                             context.client.full_path(parent), quote(*stray)),
                                 "delete that znode"));
  }
  if (stray == names.end() && context.options.only_topics.empty()) return;
  std::erase_if(names,
                [&](const std::string& name) { return !is_topic_name(name) || !context.follows(name); });
}

}  // namespace

std::vector<TopicList::Topic> choose_topics(Context& context, std::vector<std::string> configs,
                                            std::vector<std::string> assignments, bool all) {
  const bool are_equal = configs == assignments;  // They usually are, even in their order.
  keep_topics(context, configs, znode::kConfigTopics);
  if (are_equal && configs.size() == assignments.size()) {
    context.tracker.clear(znode::kBrokerTopics);
  } else {
    keep_topics(context, assignments, znode::kBrokerTopics);
  }

  std::vector<TopicList::Topic> chosen;
  chosen.reserve(all ? configs.size() : 0);
  const NameSet assigned = are_equal ? NameSet() : NameSet(assignments.begin(), assignments.end());
  std::optional<NameSet> configured;  // A first load needs none.
  const auto has_config = [&](std::string_view name) {
    if (!configured) configured.emplace(configs.begin(), configs.end());
    return configured->contains(name);
  };
  context.mirror.for_each_topic([&](std::string_view name) {
    if (!has_config(name) && !assigned.contains(name)) chosen.push_back({.name = std::string(name)});
  });

  const auto consider = [&](TopicList::Topic topic) {
    const std::optional<model::Revision> known = all ? std::nullopt : context.mirror.revision(topic.name);
    if (!known || (known->config_czxid != 0) != topic.has_config ||
        (known->assignment_zxid > 0) != topic.has_assignment)
      chosen.push_back(std::move(topic));
  };
  for (const std::string& name : assignments) {
    if (!are_equal && !has_config(name)) consider({.name = name, .has_assignment = true});
  }
  for (std::string& name : configs) {
    const bool has_assignment = are_equal || assigned.contains(name);
    consider({.name = std::move(name), .has_config = true, .has_assignment = has_assignment});
  }
  // Subscribers hear of a few in the order of their names, and of those that have gone first.
  if (chosen.size() <= kMostSorted) {
    std::ranges::sort(chosen, {}, [](const TopicList::Topic& topic) {
      return std::pair<bool, std::string_view>(topic.has_config || topic.has_assignment, topic.name);
    });
  }
  return chosen;
}

}  // namespace topicconf::follow
