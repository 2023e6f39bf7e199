#include "model/cuts.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include <topicconf/roster.h>
#include <topicconf/text.h>
#include <topicconf/units.h>

namespace topicconf {
namespace {

std::string value_in_words(const std::string& key, const std::string& value) {
  const KeySpec* spec = find_builtin_key(key);
  std::string words = spec == nullptr ? "" : gloss(*spec, value);
  if (!words.empty()) return words;
  return spec != nullptr && spec->unit == Unit::kMilliseconds ? value + "ms" : value;
}

void merge_into(RecentCut& kept, RecentCut other) {
  // Only an agent that read the change entry knows who it was, and only a guard knows of the records.
  const auto rank = [](const RecentCut& one) {
    return std::tuple(one.in_force, !one.cut.is_assumed, one.origin.names_anybody(), one.until.has_value());
  };
  if (rank(other) > rank(kept)) std::swap(kept, other);
  kept.time = std::max(kept.time, other.time);
  kept.cut.add_shares(other.cut.shares);
  if (other.until) kept.until = std::min(kept.until.value_or(*other.until), *other.until);
}

}  // namespace

std::vector<std::string> model::restore_arguments(const std::string& topic, bool as_new_topic) {
  constexpr std::size_t kRoomForEnding = 240;
  std::vector<std::string> words = {"restore", "--yes", "--topic=" + topic};  // A name may begin like a flag.
  if (as_new_topic) words.push_back(fmt::format("--as={}-restored", topic.substr(0, kRoomForEnding)));
  return words;
}

void Cut::add_shares(const std::vector<Share>& more) {
  for (const Share& share : more) {
    const auto place = std::ranges::lower_bound(shares, share.broker, {}, &Share::broker);
    if (place == shares.end() || place->broker != share.broker) shares.insert(place, share);
  }
}

std::string to_text(const Cut& cut) {
  std::vector<std::string> parts;
  for (const Difference& step : differences(cut.before, cut.after)) {
    parts.push_back(fmt::format("{} from {} to {}", step.key,
                                value_in_words(step.key, step.before.value_or("")),
                                value_in_words(step.key, step.after.value_or(""))));
  }
  if (cut.is_assumed && !parts.empty()) parts.back() += ", if the brokers' defaults are Kafka's own";
  std::int64_t bytes = 0;
  std::vector<BrokerId> brokers;
  for (const Cut::Share& share : cut.shares) {
    bytes += share.bytes;
    brokers.push_back(share.broker);
  }
  parts.push_back(brokers.empty()
                      ? "bytes unknown"
                      : fmt::format("{} on broker {}", approximate_size(bytes), fmt::join(brokers, ", ")));
  return printable(fmt::to_string(fmt::join(parts, "; ")));
}

void RecentCuts::add(const RecentCuts& more) {
  const auto identity = [](const RecentCut& one) {
    return std::tie(one.topic, one.subject, one.broker, one.is_deletion);
  };
  for (const RecentCut& cut : more.listed) {
    const auto same = std::ranges::find(listed, identity(cut), identity);
    same == listed.end() ? listed.push_back(cut) : merge_into(*same, cut);
  }
  std::ranges::stable_sort(listed, std::greater(), &RecentCut::time);
  total = std::max({total, more.total, listed.size()});
  listed.resize(std::min(listed.size(), kMostListed));
}

RecentCuts Roster::recent_cuts() const {
  RecentCuts all;
  for (const RosterAgent& agent : agents) all.add(agent.outputs.cuts);
  return all;
}

}  // namespace topicconf
