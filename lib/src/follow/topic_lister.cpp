#include "follow/topic_lister.h"

#include <algorithm>
#include <array>
#include <utility>

#include "follow/choose_topics.h"
#include "znode/paths.h"

namespace topicconf::follow {
namespace {

/// Lets a burst of creates share one listing, and a tool that is not atomic finish what it began.
constexpr async::Duration kCoalesce = std::chrono::milliseconds(50);
/// The pause after a listing, as a multiple of its duration, so that a large cluster is listed less often.
constexpr int kRestFactor = 10;
constexpr async::Duration kLongestRest = std::chrono::seconds(5);
/// An agent that follows no more topics than this watches each of them, and never lists.
constexpr std::size_t kFewTopics = 100;
constexpr std::array kTopicParents = {znode::kConfigTopics, znode::kBrokerTopics};
constexpr async::Duration kUnwatchedPoll = std::chrono::seconds(10);

}  // namespace

async::Task<> TopicLister::run() {
  async::Loop& loop = context_.loop();
  for (;;) {
    co_await wait_for_news();
    co_await let_writers_finish();
    wake_.clear();
    const async::Instant start = loop.now();
    const std::optional<TopicList> list = co_await take(Purpose::kChanges);
    async::Duration rest = std::min((loop.now() - start) * kRestFactor, kLongestRest);

    bool complete = false;
    if (list) complete = co_await read(*list, Cause::kListing);
    if (!complete) {
      // The tallies have moved past those topics, and a listing does not show one that was made again.
      const auto may_have_gone = [this](const TopicList::Topic& topic) {
        return !(topic.has_config && topic.has_assignment) && context_.mirror.revision(topic.name);
      };
      if (list && (list->from_shortcut || std::ranges::any_of(list->topics, may_have_gone)))
        context_.events.want_resync(ResyncCause::kGap);
      must_list_ = true;
      wake_.raise();
      rest = kPollInterval / 4;
    }
    co_await async::sleep(loop, rest);
  }
}

/// Newer servers report nothing of a znode that this client may not read, and only a listing's watch is on
/// the parent.
async::Task<> TopicLister::wait_for_news() {
  for (;;) {
    const bool woken = co_await wake_.wait(kUnwatchedPoll);
    if (woken) co_return;
    if (!watches_.are_held() && !follows_few()) continue;
    for (const char* path : kTopicParents) {
      const zk::Reply parent = co_await context_.client.send(zk::stat(path));
      if (parent.stat.pzxid > listed_) co_return;
    }
  }
}

async::Task<> TopicLister::let_writers_finish() {
  async::Loop& loop = context_.loop();
  for (const async::Instant due = loop.now() + kCoalesce; loop.now() < due;) {
    co_await shortcut_.witness_newcomers();
    co_await wake_.wait(due - loop.now());
  }
}

void TopicLister::on_watch(const std::string& path) {
  const auto concerns = [&](std::string_view parent) {
    return path == parent || znode::parent_of(path) == parent;
  };
  if (concerns(znode::kBrokerTopics)) ++context_.assignment_notices;
  if (concerns(znode::kConfigTopics) || concerns(znode::kBrokerTopics)) wake_.raise();
}

void TopicLister::on_link(zk::Link link) {
  ++context_.assignment_notices;
  const bool had = watches_.on_link(link);
  if (link == zk::Link::kResumed && (had || context_.client.has_bulk())) wake_.raise();
}

void TopicLister::suspect(const std::string& topic) {
  shortcut_.suspect(topic);
  wake_.raise();
}

async::Task<bool> TopicLister::read(const TopicList& list, Cause cause) {
  zk::BulkReader bulk(context_.client);
  const bool complete = co_await read_some(list, list.topics, cause, bulk);
  if (!complete) co_return false;
  const std::int64_t listed = std::max(list.configs_pzxid, list.assignments_pzxid);
  if (listed < std::exchange(listed_, listed)) wake_.raise();  // A newer listing was read meanwhile.
  if (cause != Cause::kListing) resync_unread_ = false;
  if (cause == Cause::kListing || context_.assignment_notices == list.notices) notices_read_ = list.notices;
  deletions_.accounted_for(list.unseen_markers);
  context_.events.progressed();
  co_return true;
}

async::Task<bool> TopicLister::read_some(const TopicList& list, std::span<const TopicList::Topic> topics,
                                         Cause cause, zk::BulkReader& bulk) {
  const auto why = [&](std::size_t i) -> ReadContext {
    const TopicList::Topic& topic = topics[i];
    const std::optional<model::Revision> known = context_.mirror.revision(topic.name);
    return {.origin = {.cause = cause},
            .listed_at = topic.has_assignment ? list.assignments_pzxid : 0,
            .check_assignment =
                known && (topic.has_new_assignment || (known->assignment_zxid > 0) != topic.has_assignment),
            .notices = list.notices};
  };
  const Reader::Wanted wanted{topics.size(),
                              [&](std::size_t i) -> const std::string& { return topics[i].name; }, why};
  co_return co_await reader_.read_topics(bulk, wanted);
}

bool TopicLister::follows_few() const {
  const std::size_t count = context_.options.only_topics.size();
  return count > 0 && count <= kFewTopics;
}

async::Task<std::optional<TopicList>> TopicLister::take(Purpose purpose) {
  if (follows_few()) co_return co_await look_at_few(purpose);
  const bool watches = co_await watches_.ask();
  if (!watches) co_return std::nullopt;

  const std::uint32_t unseen_markers = deletions_.unseen();
  const std::uint64_t notices = context_.assignment_notices;
  std::optional<TopicList> list;
  if (purpose == Purpose::kChanges) list = co_await try_shortcut();
  if (!list && watches_.are_decided()) list = co_await list_all(purpose);
  if (list) {
    list->unseen_markers = unseen_markers;
    list->notices = notices;
  }
  co_return list;
}

async::Task<std::optional<TopicList>> TopicLister::try_shortcut() {
  const auto is_open = [this] { return watches_.are_held() && !must_list_ && !resync_unread_; };
  std::optional<TopicList> list;
  if (is_open()) list = co_await shortcut_.take();
  if (list && !is_open()) {  // Somebody's listing came first, and its topics are not read yet.
    zk::BulkReader bulk(context_.client);
    const bool read = co_await read_some(*list, list->topics, Cause::kListing, bulk);
    if (!read) context_.events.want_resync(ResyncCause::kGap);
    list.reset();
  }
  must_list_ = false;
  co_return list;
}

async::Task<std::optional<TopicList>> TopicLister::look_at_few(Purpose purpose) {
  const std::set<std::string, std::less<>>& only = context_.options.only_topics;
  std::vector<std::string> names(only.begin(), only.end());
  const std::optional<TopicStats> stats =
      co_await TopicStats::read(context_.client, std::move(names), zk::Watch::kYes);
  if (!stats || !verifier_.confirm(stats->config_parent, stats->assignment_parent)) co_return std::nullopt;
  TopicList list{.configs_pzxid = stats->config_parent.stat.pzxid,
                 .assignments_pzxid = stats->assignment_parent.stat.pzxid};
  for (std::size_t i = 0; i < stats->names.size(); ++i) {
    if (purpose != Purpose::kChanges || stats->is_news(i, context_.mirror))
      list.topics.push_back(stats->topic(i, context_.mirror));
    else if (context_.client.has_bulk() && stats->is_edited(i, context_.mirror))
      context_.events.want_edit(stats->names[i]);
  }
  co_return list;
}

async::Task<std::optional<TopicList>> TopicLister::list_all(Purpose purpose) {
  zk::Client& client = context_.client;
  const zk::Watch watch = watches_.are_held() ? zk::Watch::kNo : zk::Watch::kYes;
  const auto assignments_reply = client.send(zk::list(znode::kBrokerTopics, watch));
  const auto configs_reply = client.send(zk::list(znode::kConfigTopics, watch));
  zk::Reply assignments = co_await assignments_reply;
  zk::Reply configs = co_await configs_reply;
  if (!assignments.answered() || !configs.answered()) co_return std::nullopt;
  if (configs.status == zk::Status::kNoAuth) {
    context_.tracker.report_obstacle(client.denied("read", znode::kConfigTopics));
    context_.events.want_resync(ResyncCause::kGap);
    co_return std::nullopt;
  }
  if (!verifier_.confirm(configs, assignments)) co_return std::nullopt;

  const CreationTally::Interval new_configs = context_.configs_created.advance(configs);
  const CreationTally::Interval new_assignments = context_.assignments_created.advance(assignments);
  // A sweep takes long to come to the topics that the tallies have now moved past.
  if (purpose == Purpose::kSweep && watch == zk::Watch::kNo &&
      (new_configs.from != new_configs.to || new_assignments.from != new_assignments.to)) {
    must_list_ = true;
    wake_.raise();
  }
  if (purpose == Purpose::kResync) resync_unread_ = true;
  if (purpose == Purpose::kChanges) {
    const bool read = co_await read_suspects();
    if (!read) context_.events.want_resync(ResyncCause::kGap);
  }
  if (purpose != Purpose::kResync) co_await find_recreated(new_configs, new_assignments);
  TopicList list{.topics = choose_topics(context_, std::move(configs.names), std::move(assignments.names),
                                         purpose != Purpose::kChanges),
                 .configs_pzxid = configs.stat.pzxid,
                 .assignments_pzxid = assignments.stat.pzxid};

  if (assignments.missing() && watch == zk::Watch::kYes) {  // A listing sets no watch on a missing znode.
    const zk::Reply made = co_await client.send(zk::stat(znode::kBrokerTopics, zk::Watch::kYes));
    if (!made.missing()) wake_.raise();
  } else if (!assignments.ok() && !assignments.missing()) {
    context_.tracker.report(znode::kBrokerTopics, client.denied("read", znode::kBrokerTopics));
  }
  co_return list;
}

/// The listing shows those that are new.
async::Task<bool> TopicLister::read_suspects() {
  std::vector<std::string> topics = shortcut_.release_suspects();
  std::erase_if(topics, [this](const std::string& topic) { return !context_.mirror.revision(topic); });
  const Reader::Wanted wanted{
      topics.size(), [&](std::size_t i) -> const std::string& { return topics[i]; },
      [](std::size_t /*i*/) { return ReadContext{.origin = {.cause = Cause::kListing}}; }};
  zk::BulkReader bulk(context_.client);
  co_return co_await reader_.read_topics(bulk, wanted);
}

async::Task<> TopicLister::find_recreated(const CreationTally::Interval& configs,
                                          const CreationTally::Interval& assignments) {
  if (!configs.hides_some() && !assignments.hides_some()) co_return;
  const std::set<std::string, std::less<>>& only = context_.options.only_topics;
  const std::vector<std::string> suspects =
      only.empty() ? deletions_.marked() : std::vector(only.begin(), only.end());
  const ReadContext why{.origin = {.cause = Cause::kListing}, .check_assignment = true};
  const auto step = [&](std::size_t i) { return reader_.read_topic(suspects[i], why); };

  const bool answered = co_await async::pipeline(context_.loop(), suspects.size(), step);

  const bool explained = !only.empty() || (context_.configs_created.explains(configs) &&
                                           context_.assignments_created.explains(assignments));
  if (!answered || !explained) context_.events.want_resync(ResyncCause::kGap);
}

}  // namespace topicconf::follow
