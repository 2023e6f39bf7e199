// Handles and subscriptions, fed by the publisher with no ZooKeeper behind it.
#include <atomic>
#include <future>
#include <thread>

#include <topicconf/keys.h>

#include "agent/publisher.h"
#include "support/expect.h"
#include "support/recorder.h"
#include "support/tree.h"
#include "support/wait.h"

namespace topicconf::testing {
namespace {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

class CacheTest : public ::testing::Test {
 protected:
  CacheTest() { publisher->set_in_sync(true); }

  void put_data(const std::string& topic, const std::string& data, std::int64_t topic_epoch = 1) {
    publisher->apply_topic(topic,
                           {.topic_epoch = topic_epoch, .config_czxid = topic_epoch, .config_mzxid = ++zxid},
                           {.data = data});
  }
  void put(const std::string& topic, const Settings& config, std::int64_t topic_epoch = 1) {
    put_data(topic, config_json(config), topic_epoch);
  }
  void put_layer(Source layer, const Settings& config) {
    const std::string data = config_json(config);
    publisher->apply_layer(layer, "/layer", {.data = data});
  }
  [[nodiscard]] TopicHandle handle(const std::string& topic = "t") const {
    return publisher->cache().handle(topic);
  }
  Subscription subscribe(ChangeCallback callback, Replay replay = Replay::kNothing) const {
    return publisher->cache().subscribe(nullptr, std::move(callback), replay);
  }

  /// Occupies the callback thread until the returned promise is kept.
  std::promise<void> block_callbacks() {
    std::promise<void> release;
    std::promise<void> entered;
    blocker =
        handle("blocker").subscribe([&entered, gate = release.get_future().share()](const Change& change) {
          if (change.kind() != ChangeKind::kInitial) return;
          entered.set_value();
          gate.wait();
        });
    entered.get_future().wait();
    return release;
  }

  const Key<int> percent{{.name = "acme.percent", .default_value = 5, .check = between(0, 100)}};
  const Key<std::string> tier{
      {.name = "acme.tier", .default_value = "hot", .check = one_of({"hot", "cold"})}};
  Recorder seen;
  Recorder log;
  std::optional<agent::Publisher> publisher{
      std::in_place,
      must(files::make_setup({"unused", {}, {{"log.roll.hours", "1"}, {"flush.ms", "1"}}, {percent, tier}})),
      agent::StorageOptions(), Logger(log.log_sink())};
  Subscription blocker;
  std::int64_t zxid = 1;
};

TEST_F(CacheTest, ReadsAreTyped) {
  put("t", {{"retention.ms", "-1"},
            {"cleanup.policy", "delete,compact"},
            {"compression.type", "lz4"},
            {"preallocate", "TRUE"},
            {"message.timestamp.type", "LogAppendTime"},
            {"min.cleanable.dirty.ratio", ".25"},
            {"acme.percent", "7"},
            {"leader.replication.throttled.replicas", "0:1"}});
  const TopicHandle config = handle();
  EXPECT_TRUE(config.get(keys::kRetentionTime).unlimited());
  EXPECT_EQ(config.get(keys::kCleanupPolicy), (CleanupPolicy{.compacts = true, .deletes = true}));
  EXPECT_EQ(config.get(keys::kCompressionType), Compression::kLz4);
  EXPECT_EQ(config.get(keys::kTimestampType), TimestampType::kLogAppendTime);
  EXPECT_TRUE(config.get(keys::kPreallocate));
  EXPECT_EQ(config.get(keys::kMinCleanableDirtyRatio), 0.25);
  EXPECT_EQ(config.get(keys::kSegmentTime), 1h);
  EXPECT_EQ(config.get(keys::kLeaderThrottledReplicas), "0:1");
  EXPECT_EQ(config.get(percent), 7);
  EXPECT_EQ(config.get(tier), "hot");
  EXPECT_EQ(config.get(Key<bool>({.name = "never.registered", .default_value = true})), true);
  EXPECT_EQ(config.snapshot().overrides().at("preallocate"), "TRUE");
  EXPECT_EQ(config.snapshot().find("preallocate")->value, "true");
}

TEST_F(CacheTest, EachValueKnowsItsLayer) {
  put_layer(Source::kCluster,
            {{"log.flush.interval.ms", "2"}, {"log.segment.bytes", "200"}, {"log.retention.bytes", "2"}});
  put_layer(Source::kBroker,
            {{"log.segment.bytes", "300"}, {"log.retention.bytes", "3"}, {"log.retention.hours", "1"}});
  put("t", {{"retention.bytes", "4"}});
  const TopicSnapshot config = handle().snapshot();
  Lines found;
  for (const char* key : {"retention.bytes", "segment.bytes", "flush.ms", "segment.ms", "retention.ms"}) {
    found.push_back(config.find(key)->value + " " + std::string(to_string(config.find(key)->source)));
  }
  EXPECT_EQ(found, (Lines{"4 topic", "300 broker", "2 cluster", "3600000 file", "604800000 default"}));
  EXPECT_TRUE(has(config.problems(), "log.retention.hours is ignored"));
}

TEST_F(CacheTest, TimestampBoundsFallBackOnTheOldKey) {
  put("t", {{"message.timestamp.difference.max.ms", "5"}, {"message.timestamp.after.max.ms", "6"}});
  EXPECT_EQ(handle().get(keys::kTimestampBeforeMax), 5ms);
  EXPECT_EQ(handle().get(keys::kTimestampAfterMax), 6ms);
}

TEST_F(CacheTest, ABadBrokerValueKeepsItsLastGoodOne) {
  put_layer(Source::kCluster, {{"log.retention.ms", "-1"}});
  put_layer(Source::kCluster, {{"log.retention.ms", "soon"}, {"log.segment.bytes", "200"}});
  EXPECT_TRUE(handle().get(keys::kRetentionTime).unlimited());
  EXPECT_EQ(handle().get(keys::kSegmentBytes), 200);
}

TEST_F(CacheTest, NothingIsTrustedOverALayerThatWasNeverRead) {
  put("t", {});
  publisher->apply_layer(Source::kCluster, "/layer", {.found = follow::ConfigRead::Found::kDenied});
  EXPECT_EQ(handle().snapshot().state(), TopicState::kOk);
  EXPECT_FALSE(handle().snapshot().trusted());
  put_layer(Source::kCluster, {});
  EXPECT_TRUE(handle().snapshot().trusted());
}

TEST_F(CacheTest, AHandleFollowsItsNameAndOutlivesTheAgent) {
  const TopicHandle config = handle();
  EXPECT_FALSE(config.snapshot().trusted());
  put("t", {{"acme.percent", "1"}});
  const TopicSnapshot old = config.snapshot();
  publisher->remove_topic("t", {});
  EXPECT_EQ(config.get(percent), 5);
  put("t", {{"acme.percent", "2"}}, 9);
  const Subscription early = config.subscribe([](const Change& /*change*/) {});
  publisher.reset();

  EXPECT_EQ(old.get(percent), 1);
  EXPECT_EQ(config.get(percent), 2);
  EXPECT_TRUE(config.snapshot().stale());
  EXPECT_FALSE(config.snapshot().trusted());
  const Subscription late = config.subscribe(seen.change_sink());
  EXPECT_EQ(seen.lines(), Lines{});
}

TEST_F(CacheTest, ReadersSeeWholeConfigsInOrder) {
  constexpr int kLast = 5000;
  put("t", {{"flush.messages", "1"}, {"index.interval.bytes", "1"}});
  const auto read = [config = handle()] {
    for (std::int64_t last = 0; last < kLast;) {
      const TopicSnapshot now = config.snapshot();
      if (now.get(keys::kFlushMessages) != now.get(keys::kIndexIntervalBytes) ||
          now.get(keys::kFlushMessages) < last)
        return false;
      last = config.get(keys::kFlushMessages);
    }
    return true;
  };
  auto first = std::async(std::launch::async, read);
  auto second = std::async(std::launch::async, read);
  for (int i = 2; i <= kLast; ++i)
    put("t", {{"flush.messages", std::to_string(i)}, {"index.interval.bytes", std::to_string(i)}});
  EXPECT_TRUE(first.get());
  EXPECT_TRUE(second.get());
}

TEST_F(CacheTest, SubscribersHearTheCurrentStateThenEachKindOfChange) {
  put("t", {{"retention.ms", "1"}});
  const Subscription subscription = subscribe(seen.change_sink(), Replay::kCurrentState);
  auto next = [&, count = std::size_t{0}](const std::string& line) mutable {
    ++count;
    ASSERT_EVENTUALLY(seen.lines().size() >= count);
    EXPECT_EQ(seen.lines().at(count - 1), line);
  };
  next("initial t");
  put("t", {{"retention.ms", "1"}});  // The same again is no news.
  put_data("t", "{");
  next("invalid t");
  put("t", {{"retention.ms", "2"}});
  next("changed t");
  put("t", {{"retention.ms", "2"}}, 7);
  next("deleted t");
  next("created t");
  put_layer(Source::kCluster, {{"log.retention.ms", "9"}});  // The topic overrides it.
  publisher->remove_topic("t", {});
  next("deleted t");
}

TEST_F(CacheTest, ASlowSubscriberGetsOneMergedChangeForEachTopic) {
  put("t", {{"flush.messages", "1"}});
  std::promise<Change> merged;
  const Subscription all = subscribe(seen.change_sink());
  const Subscription one = subscribe([&](const Change& change) {
    if (change.topic() == "t") merged.set_value(change);
  });
  std::promise<void> release = block_callbacks();
  for (int i = 2; i <= 1000; ++i) {
    put("t", {{"flush.messages", std::to_string(i)}});
    put("brief" + std::to_string(i), {});
    publisher->remove_topic("brief" + std::to_string(i), {});
  }
  put("last", {});
  EXPECT_EQ(handle().get(keys::kFlushMessages), 1000);
  release.set_value();

  const Change change = merged.get_future().get();
  EXPECT_EQ(change.differences(), (std::vector<Difference>{{"flush.messages", "1", "1000"}}));
  EXPECT_TRUE(change.touches(keys::kFlushMessages));
  EXPECT_FALSE(change.touches(percent));
  ASSERT_EVENTUALLY(seen.count("last"));
  EXPECT_EQ(seen.lines(), (Lines{"changed t", "created last"}));
}

TEST_F(CacheTest, ANewDefaultMergesWithWhatFollowsItForASlowSubscriber) {
  for (const char* topic : {"plain", "edited", "gone", "undone"}) put(topic, {});
  std::map<std::string, std::vector<Change>> heard;
  const Subscription all = subscribe([&](const Change& change) { heard[change.topic()].push_back(change); });
  std::promise<void> release = block_callbacks();
  put_layer(Source::kCluster, {{"log.retention.ms", "9"}});
  put("edited", {{"flush.messages", "2"}});
  publisher->remove_topic("gone", {});
  put("undone", {{"flush.messages", "2"}});
  put("undone", {});
  put_layer(Source::kCluster, {{"log.retention.ms", "8"}});
  release.set_value();
  publisher->cache().drain();

  const Difference retention{"retention.ms", "604800000", "8"};
  for (const auto& [topic, changes] : heard) ASSERT_EQ(changes.size(), 1U) << topic;
  EXPECT_EQ(heard.at("plain")[0].differences(), std::vector{retention});
  EXPECT_EQ(heard.at("undone")[0].differences(), std::vector{retention});
  EXPECT_EQ(heard.at("edited")[0].differences().size(), 2U);
  EXPECT_EQ(heard.at("edited")[0].differences().back(), retention);
  EXPECT_EQ(heard.at("gone")[0].kind(), ChangeKind::kDeleted);

  heard.clear();
  release = block_callbacks();
  put_layer(Source::kCluster, {{"log.retention.ms", "7"}});
  put_layer(Source::kCluster, {{"log.retention.ms", "8"}});
  release.set_value();
  publisher->cache().drain();
  EXPECT_TRUE(heard.empty());
}

TEST_F(CacheTest, AThrowingSubscriberIsCountedAndHeardOutAgain) {
  const Subscription throwing = subscribe([](const Change& /*change*/) { throw std::runtime_error("boom"); });
  const Subscription sound = subscribe(seen.change_sink());
  put("a", {});
  put("b", {});
  ASSERT_EVENTUALLY(publisher->cache().subscriber_failures() == 2 && seen.lines().size() == 2);
  ASSERT_EVENTUALLY(log.count("boom") == 2);
}

TEST_F(CacheTest, EndingASubscriptionWaitsForItsCallback) {
  std::promise<void> entered;
  std::atomic<bool> ending = false;
  std::atomic<bool> finished = false;
  Subscription subscription = handle().subscribe([&](const Change& /*change*/) {
    entered.set_value();
    ending.wait(false);
    for (int i = 0; i < 1000; ++i) std::this_thread::yield();
    finished = true;
  });
  entered.get_future().wait();
  ending = true;
  ending.notify_one();
  subscription.reset();
  EXPECT_TRUE(finished);
}

TEST_F(CacheTest, ACallbackMayEndItselfAndTheAgent) {
  put("t", {});
  std::promise<void> assigned;
  std::promise<void> done;
  Subscription subscription;
  subscription = handle().subscribe([&](const Change& /*change*/) {
    assigned.get_future().wait();
    subscription.reset();
    publisher.reset();
    done.set_value();
  });
  assigned.set_value();
  EXPECT_EQ(done.get_future().wait_for(kPatience), std::future_status::ready);
}

}  // namespace
}  // namespace topicconf::testing
