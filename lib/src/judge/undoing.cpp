#include "judge/undoing.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <topicconf/units.h>

namespace topicconf::judge {
namespace {

constexpr const char* kNoGuard = "no guard runs there";

std::string find_obstacle(const BrokerUsage& broker, const TopicLogs& logs, bool is_tiered) {
  if (!broker.trash) return kNoGuard;
  if (is_tiered) return "the trash holds nothing of a tiered topic";
  for (const auto& [path, obstacle] : broker.trash->obstacles) {
    // An agent beside the broker may know its directories by other paths.
    const auto directory = std::ranges::find(broker.directories, path, &LogDirectory::path);
    const auto index = static_cast<std::size_t>(directory - broker.directories.begin());
    if (directory == broker.directories.end() ||
        std::ranges::count(logs.partitions, index, &PartitionLog::directory) > 0)
      return obstacle;
  }
  return broker.trash->keep.count() > 0 ? "" : "its guard keeps no trash";
}

}  // namespace

void foresee_trash(const BrokerUsage& broker, const TopicLogs& logs, bool is_tiered,
                   DeletionForecast::Broker& part) {
  part.why_not_held = find_obstacle(broker, logs, is_tiered);
  if (broker.trash && part.why_not_held.empty()) part.held_for = broker.trash->keep;
}

std::vector<std::string> describe_trash(const DeletionForecast& forecast) {
  std::map<std::chrono::milliseconds, std::vector<std::string>> holders;
  std::map<std::string, std::vector<std::string>> others;
  for (const DeletionForecast::Broker& part : forecast.brokers)
    (part.held_for ? holders[*part.held_for] : others[part.why_not_held])
        .push_back(BrokerUsage{.agent = part.agent, .broker = part.broker}.name());
  std::vector<std::string> sentences;
  if (holders.empty() && others.size() == 1 && others.contains(kNoGuard)) return sentences;
  for (const auto& [keep, names] : holders) {
    sentences.push_back(fmt::format("the trash on {} holds what goes for {}, while the disk has room",
                                    fmt::join(names, ", "), format_duration(keep)));
  }
  for (const auto& [obstacle, names] : others)
    sentences.push_back(fmt::format("this cannot be undone on {}: {}", fmt::join(names, ", "), obstacle));
  return sentences;
}

}  // namespace topicconf::judge
