#include "follow/census.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "base/text.h"
#include "wire/paths.h"

namespace topicconf::follow {
namespace {

/// Lets a burst of creates share one listing, and a tool that is not atomic finish what it began.
constexpr async::Duration kCoalesce = std::chrono::milliseconds(50);
/// The pause after a listing, as a multiple of its duration, so that a large cluster is listed less often.
constexpr int kRestFactor = 10;
constexpr async::Duration kLongestRest = std::chrono::seconds(5);

}  // namespace

async::Task<> Census::run() {
  async::Loop& loop = context_.loop();
  for (;;) {
    co_await wake_.wait();
    co_await async::sleep(loop, kCoalesce);
    wake_.clear();
    const async::Instant start = loop.now();
    const std::optional<Roll> roll = co_await take(false);
    async::Duration rest = std::min((loop.now() - start) * kRestFactor, kLongestRest);

    bool complete = false;
    if (roll) complete = co_await read(*roll, Cause::kListing);
    if (!complete) {
      wake_.raise();
      rest = kPollInterval / 4;
    }
    co_await async::sleep(loop, rest);
  }
}

void Census::on_watch(const std::string& path) {
  if (path == wire::kConfigTopics || path == wire::kBrokerTopics) wake_.raise();
}

async::Task<bool> Census::read(const Roll& roll, Cause cause) {
  const auto step = [&](std::size_t index) { return read_one(roll, index, cause); };
  const bool complete = co_await async::pipeline(context_.loop(), roll.topics.size(), step);
  if (!complete) co_return false;
  listed_ = std::max(roll.configs_pzxid, roll.assignments_pzxid);
  context_.alarms.progressed();
  co_return true;
}

async::Task<bool> Census::read_one(const Roll& roll, std::size_t index, Cause cause) {
  const Roll::Topic& topic = roll.topics[index];
  const std::optional<model::Revision> known = context_.replica.revision(topic.name);
  return reader_.read_topic(topic.name,
                            {.origin = {.cause = cause},
                             .listed_at = topic.has_assignment ? roll.assignments_pzxid : 0,
                             .check_assignment = known && (known->assigned > 0) != topic.has_assignment});
}

async::Task<std::optional<Roll>> Census::take(bool all) {
  zk::Client& client = context_.client;
  const auto assignments_reply = client.send(zk::list(wire::kBrokerTopics, zk::Watch::kYes));
  const auto configs_reply = client.send(zk::list(wire::kConfigTopics, zk::Watch::kYes));
  zk::Reply assignments = co_await assignments_reply;
  zk::Reply configs = co_await configs_reply;
  if (!assignments.answered() || !configs.answered()) co_return std::nullopt;
  if (configs.status == zk::Status::kNoAuth) {
    context_.board.report_obstacle(client.denied("read", wire::kConfigTopics));
    context_.alarms.want_resync(ResyncCause::kGap);
    co_return std::nullopt;
  }
  if (!tree_.confirm(configs, assignments)) co_return std::nullopt;

  const bool configs_hid = configs_.replace(configs);
  const bool assignments_hid = assignments_.replace(assignments);
  if (!all && (configs_hid || assignments_hid)) context_.alarms.want_sweep();
  keep_topics(configs.names, wire::kConfigTopics);
  keep_topics(assignments.names, wire::kBrokerTopics);
  Roll roll{.topics = choose(std::move(configs.names), std::move(assignments.names), all),
            .configs_pzxid = configs.stat.pzxid,
            .assignments_pzxid = assignments.stat.pzxid};

  if (assignments.missing()) {  // A listing sets no watch on a missing znode.
    const zk::Reply made = co_await client.send(zk::stat(wire::kBrokerTopics, zk::Watch::kYes));
    if (!made.missing()) wake_.raise();
  } else if (!assignments.ok()) {
    context_.board.report(wire::kBrokerTopics, client.denied("read", wire::kBrokerTopics));
  }
  co_return roll;
}

void Census::keep_topics(std::vector<std::string>& names, const char* parent) {
  const auto stray = std::ranges::find_if_not(names, is_topic_name);
  if (stray == names.end()) {
    context_.board.clear(parent);
  } else {
    context_.board.report(parent,
                          Error(ErrorCode::kBadData,
                                fmt::format("{} has the child {}, which is no topic name and is ignored",
                                            context_.client.full_path(parent), quote(*stray)),
                                "delete that znode"));
  }
  std::erase_if(names,
                [&](const std::string& name) { return !is_topic_name(name) || !context_.follows(name); });
  std::ranges::sort(names);
}

/// A listing only says what to read. A topic is deleted on its own reply, never for being absent here.
std::vector<Roll::Topic> Census::choose(std::vector<std::string> configs,
                                        std::vector<std::string> assignments, bool all) const {
  std::vector<Roll::Topic> chosen;
  chosen.reserve(all ? configs.size() : 0);
  context_.replica.for_each_topic([&](std::string_view name) {
    if (!std::ranges::binary_search(configs, name) && !std::ranges::binary_search(assignments, name)) {
      chosen.push_back({.name = std::string(name)});
    }
  });

  // Both lists are sorted, so walk them side by side.
  for (auto config = configs.begin(), assignment = assignments.begin();
       config != configs.end() || assignment != assignments.end();) {
    Roll::Topic topic{.has_config = config != configs.end() &&
                                    (assignment == assignments.end() || *config <= *assignment)};
    topic.has_assignment = !topic.has_config || (assignment != assignments.end() && *config == *assignment);
    if (topic.has_config) topic.name = std::move(*config++);
    if (topic.has_assignment) topic.name = std::move(*assignment++);
    const std::optional<model::Revision> known = all ? std::nullopt : context_.replica.revision(topic.name);
    if (!known || (known->created != 0) != topic.has_config ||
        (known->assigned > 0) != topic.has_assignment) {
      chosen.push_back(std::move(topic));
    }
  }
  return chosen;
}

bool Census::Memory::replace(const zk::Reply& listing) {
  std::vector<std::size_t> now(listing.names.size());
  std::ranges::transform(listing.names, now.begin(), std::hash<std::string>());
  std::ranges::sort(now);
  const auto added =
      std::ranges::count_if(now, [&](std::size_t hash) { return !std::ranges::binary_search(hashes, hash); });
  const bool hid = listing.stat.czxid == stat.czxid && listing.stat.creates() - stat.creates() != added;
  stat = listing.stat;
  hashes = std::move(now);
  return hid;
}

}  // namespace topicconf::follow
