#include "follow/layout_reader.h"

#include <algorithm>
#include <utility>

#include "tree/counts.h"
#include "znode/acl.h"
#include "znode/codec/cluster_payloads.h"
#include "znode/counts.h"
#include "znode/paths.h"

namespace topicconf::follow {
namespace {

constexpr async::Duration kFirstReadPause = std::chrono::milliseconds(1);
constexpr async::Duration kRereadPause = std::chrono::milliseconds(10);
constexpr std::size_t kLayoutsTogether = 20;
/// By then the controller has dealt with a new topic, or with a broker that came or went.
constexpr async::Duration kControllerTime = std::chrono::seconds(2);

}  // namespace

void LayoutReader::begin() {
  if (std::exchange(begun_, true)) return;
  due_.raise();
  brokers_changed_.raise();
}

void LayoutReader::on_watch(const std::string& path) {
  if (begun_ && (path == znode::kController || path == znode::kBrokerIds)) due_.raise();
  if (begun_ && path == znode::kBrokerIds) brokers_changed_.raise();
}

void LayoutReader::on_new_assignment(const std::string& topic) {
  if (!begun_ || !context_.options.remember_layouts) return;
  newcomers_.insert(topic);
  found_.raise();
}

async::Task<> LayoutReader::read_all() {
  const async::Duration interval = context_.options.sweep_interval;
  begun_ = false;
  due_.clear();
  bool is_first = true;
  for (async::Duration pause = async::kForever;;) {
    const bool woken = co_await due_.wait(pause);
    const bool complete = co_await pass();
    pause = interval > async::Duration() ? interval : async::kForever;
    if ((woken && !std::exchange(is_first, false)) || !complete) pause = std::min(pause, kControllerTime);
  }
}

async::Task<> LayoutReader::read_newcomers() {
  std::vector<std::string> again;
  for (;;) {
    const async::Duration pause = again.empty() ? async::kForever : kControllerTime;
    const bool woken = co_await found_.wait(pause);
    std::vector<std::string> topics(newcomers_.begin(), newcomers_.end());
    newcomers_.clear();
    again.insert(again.end(), topics.begin(), topics.end());
    // Each is read twice, as it has no states at first.
    if (!woken || again.size() > topics.size() + 10 * kLayoutsTogether) topics = std::exchange(again, {});
    std::string names;
    for (const std::string& topic : topics) names.append(topic) += ',';
    const bool complete = co_await read(names, kFirstReadPause);
    if (!complete) due_.raise();
  }
}

async::Task<> LayoutReader::read_guards() {
  constexpr async::Duration kLongestStart = std::chrono::minutes(1);
  async::Instant changed;
  for (async::Duration pause = async::kForever;;) {
    const bool woken = co_await brokers_changed_.wait(pause);
    if (woken) changed = context_.loop().now();
    const Result<RosterSummary> roster = co_await context_.duties.summarize_roster();
    if (roster) context_.mirror.journal().note_guards(roster->coverage);
    // A guard joins the roster a moment after its broker has registered.
    pause = woken ? kPollInterval / 2 : pause * 2;
    const bool is_outdated = roster && roster->age > context_.loop().now() - changed;
    if (!is_outdated && (pause > kLongestStart || (roster && roster->silent_brokers.empty())))
      pause = async::kForever;
  }
}

async::Task<bool> LayoutReader::pass() {
  co_await context_.client.wait_connected(async::kForever);
  Journal& journal = context_.mirror.journal();
  const std::optional<ZnodeCounts> counts = co_await tree::read_counts(context_.client);
  if (!counts) co_return false;
  journal.note_counts(*counts);
  const zk::Reply configs = co_await context_.client.send(zk::get_acl(znode::kConfigTopics));
  if (configs.ok()) journal.note_acl((znode::rights_of_anybody(configs.acl) & znode::kWritingRights) == 0);
  std::string known;
  std::string unknown;
  context_.mirror.for_each_topic([&](std::string_view topic) {
    (journal.has_layout(std::string(topic)) ? known : unknown).append(topic) += ',';
  });
  const bool complete = co_await read(unknown, kFirstReadPause);
  if (!complete) co_return false;
  co_return co_await read(known, kRereadPause);
}

async::Task<bool> LayoutReader::read(std::string_view topics, async::Duration pause) {
  while (!topics.empty()) {
    std::vector<std::string> some;
    while (!topics.empty() && some.size() < kLayoutsTogether)
      topics.remove_prefix(some.emplace_back(topics.substr(0, topics.find(','))).size() + 1);
    std::size_t requests = 0;
    const auto step = [&](std::size_t i) { return read_topic(some[i], requests); };
    const bool answered = co_await async::pipeline(context_.loop(), some.size(), step);
    if (!answered) co_return false;
    co_await async::sleep(context_.loop(), pause * requests);
  }
  co_return true;
}

async::Task<bool> LayoutReader::read_topic(const std::string& topic, std::size_t& requests) {
  zk::Client& client = context_.client;
  ++requests;
  const zk::Reply assignment = co_await client.send(zk::get(znode::assignment_path(topic)));
  const Result<znode::TopicNode> node = znode::decode_topic(assignment.data);
  if (!assignment.ok() || !node) co_return assignment.answered();
  TopicLayout layout{.czxid = assignment.stat.czxid, .topic_id = node->topic_id};
  for (const std::vector<BrokerId>& replicas : node->assignment) layout.partitions.push_back({replicas});
  const auto read_state = [&](std::size_t i) -> async::Task<bool> {
    const zk::Reply znode = co_await client.send(zk::get(znode::state_path(topic, i)));
    if (const Result<znode::StateNode> state = znode::decode_state(znode.data)) {
      layout.partitions[i].leader = state->state.leader.value_or(-1);
      layout.partitions[i].leader_epoch = state->leader_epoch;
      layout.partitions[i].version = znode.stat.version;
    }
    co_return znode.answered();
  };
  const std::size_t states = assignment.stat.children > 0 ? layout.partitions.size() : 0;
  requests += states;
  const bool answered = co_await async::pipeline(context_.loop(), states, read_state);
  if (answered) context_.mirror.journal().note_layout(topic, std::move(layout));
  co_return answered;
}

}  // namespace topicconf::follow
