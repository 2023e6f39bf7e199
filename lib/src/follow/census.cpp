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
    } else if (roll && doubts_ == doubts_settled_) {
      tree_.advance_horizon(roll->assignments);
    }
    co_await async::sleep(loop, rest);
  }
}

void Census::on_watch(const std::string& path) {
  if (path == wire::kConfigTopics || path == wire::kBrokerTopics) wake_.raise();
}

void Census::settle(const Roll& roll) {
  doubts_settled_ = std::max(doubts_settled_, roll.doubts);
  tree_.advance_horizon(roll.assignments);
}

async::Task<bool> Census::read(const Roll& roll, Cause cause) {
  const Hint hint{.origin = {.cause = cause}};
  const auto read_one = [&](std::size_t i) { return reader_.read_topic(roll.topics[i], hint); };
  co_return co_await async::pipeline(context_.loop(), roll.topics.size(), read_one);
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
  if (configs_hid || assignments_hid) {
    ++doubts_;
    if (!all) context_.alarms.want_sweep();
  }
  keep_topics(configs.names, wire::kConfigTopics);
  keep_topics(assignments.names, wire::kBrokerTopics);
  Roll roll{.topics = choose(std::move(configs.names), std::move(assignments.names), all),
            .assignments = assignments.stat,
            .doubts = doubts_};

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
std::vector<std::string> Census::choose(std::vector<std::string> configs,
                                        std::vector<std::string> assignments, bool all) const {
  const Replica& replica = context_.replica;
  std::erase_if(assignments,
                [&](const std::string& name) { return std::ranges::binary_search(configs, name); });
  std::vector<std::string> unlisted;
  replica.for_each_topic([&](std::string_view name) {
    if (!std::ranges::binary_search(configs, name) && !std::ranges::binary_search(assignments, name)) {
      unlisted.emplace_back(name);
    }
  });
  if (!all) {
    const auto drop_if_known = [&](std::vector<std::string>& names, bool has_config) {
      std::erase_if(names, [&](const std::string& name) {
        const std::optional<model::Revision> known = replica.revision(name);
        return known && (known->created != 0) == has_config;
      });
    };
    drop_if_known(configs, true);
    drop_if_known(assignments, false);
  }
  std::ranges::move(assignments, std::back_inserter(configs));
  std::ranges::move(unlisted, std::back_inserter(configs));
  return configs;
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
