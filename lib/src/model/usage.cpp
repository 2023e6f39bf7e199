#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include <topicconf/usage.h>

namespace topicconf {
namespace {

std::string name_of_place(std::optional<BrokerId> broker, const std::string& agent) {
  if (broker) return fmt::format("broker {}", *broker);
  return agent.empty() ? "this host" : "agent " + agent;
}

}  // namespace

std::int64_t TopicLogs::bytes() const {
  std::int64_t sum = 0;
  for (const PartitionLog& log : partitions) sum += log.bytes;
  return sum;
}

std::optional<std::chrono::milliseconds> TopicLogs::oldest() const {
  std::optional<std::chrono::milliseconds> age;
  for (const PartitionLog& log : partitions) age = std::max(age, log.oldest);
  return age;
}

std::string BrokerUsage::name() const { return name_of_place(broker, agent); }

std::optional<std::int64_t> BrokerUsage::least_free(const TopicLogs& logs) const {
  std::optional<std::int64_t> least;
  for (const PartitionLog& log : logs.partitions) {
    const std::optional<std::int64_t>& free = directories.at(log.directory).free_bytes;
    if (free && (!least || free < least)) least = free;
  }
  return least;
}

std::vector<std::string> to_lines(const std::vector<Unmeasured>& gaps) {
  std::vector<std::pair<std::string, std::string>> places;  // By reason.
  for (const Unmeasured& gap : gaps) {
    const std::string place =
        gap.broker || !gap.agent.empty() ? name_of_place(gap.broker, gap.agent) : "the cluster";
    const auto same = std::ranges::find(places, gap.reason, &decltype(places)::value_type::first);
    same == places.end() ? void(places.emplace_back(gap.reason, place)) : void(same->second += ", " + place);
  }
  std::vector<std::string> lines;
  lines.reserve(places.size());
  for (const auto& [reason, where] : places) lines.push_back(fmt::format("{}: {}", where, reason));
  return lines;
}

std::vector<TopicUsage> ClusterUsage::topics() const {
  struct Sum {
    TopicUsage usage{.growth = 0};
    std::map<std::int32_t, std::int64_t> partitions;
  };
  std::map<std::string, Sum> sums;
  for (const BrokerUsage& broker : brokers) {
    for (const auto& [name, logs] : broker.topics) {
      auto& [usage, partitions] = sums[name];
      usage.bytes += logs.bytes();
      usage.oldest = std::max(usage.oldest, logs.oldest());
      usage.growth = usage.growth && logs.growth ? std::optional(*usage.growth + *logs.growth) : std::nullopt;
      usage.growth_window = std::max(usage.growth_window, broker.growth_window);
      for (const PartitionLog& log : logs.partitions)
        partitions[log.partition] = std::max(partitions[log.partition], log.bytes);
    }
  }
  std::vector<TopicUsage> all;
  for (auto& [name, sum] : sums) {
    sum.usage.topic = name;
    for (const auto& [partition, bytes] : sum.partitions) {
      sum.usage.bytes_of_one_copy += bytes;
      sum.usage.largest_partition = std::max(sum.usage.largest_partition, bytes);
    }
    all.push_back(std::move(sum.usage));
  }
  std::ranges::stable_sort(all, std::greater(), &TopicUsage::bytes);
  return all;
}

void ClusterUsage::add(BrokerUsage answer) {
  if (answer.groups) std::ranges::move(std::exchange(*answer.groups, {}), std::back_inserter(groups));
  const auto same_broker = [&](const auto& other) {
    return answer.broker ? other.broker == answer.broker : other.agent == answer.agent;
  };
  if (const auto rival = std::ranges::find_if(brokers, same_broker); rival != brokers.end()) {
    const auto lacks = [](const BrokerUsage& one) {
      return std::pair(one.problems.size(), !one.groups && one.why_no_groups.empty());  // A guard knows more.
    };
    if (answer.directories.empty() || lacks(answer) >= lacks(*rival)) return;
    brokers.erase(rival);
  }
  if (!answer.directories.empty()) std::erase_if(unmeasured, same_broker);
  for (const std::string& problem : answer.problems)
    unmeasured.push_back({answer.broker, answer.agent, problem});
  if (answer.directories.empty()) return;
  const auto place = std::ranges::upper_bound(brokers, answer.broker, {}, &BrokerUsage::broker);
  brokers.insert(place, std::move(answer));
}

std::int64_t DeletionForecast::bytes() const {
  std::int64_t sum = 0;
  for (const Broker& broker : brokers) sum += broker.bytes.value_or(0);
  return sum;
}

std::optional<std::chrono::milliseconds> DeletionForecast::held_for() const {
  if (brokers.empty() || !unmeasured.empty()) return std::nullopt;
  return std::ranges::min(brokers, {}, &Broker::held_for).held_for;
}

}  // namespace topicconf
