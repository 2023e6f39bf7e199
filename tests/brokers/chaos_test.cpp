// Three guarded brokers, one of each release, through random damage, pauses, restarts, collected entries,
// cuts, deletions and undos. TOPICCONF_SEED repeats a run, and TOPICCONF_FAULTS makes it longer.
#include <csignal>
#include <iostream>
#include <map>
#include <random>
#include <thread>

#include <fmt/core.h>

#include "support/replicated.h"

namespace topicconf::testing {
namespace {

class GuardedChaos : public Replicated {
 protected:
  struct Topic {
    std::string retention = kForEver;  ///< The last that was meant.
    std::int64_t records = 0;
  };

  void start() {
    start_brokers({"1.1.1", "2.8.2", "3.9.2"}, {{"inter.broker.protocol.version", "1.1"},
                                                {"log.message.format.version", "1.1"},
                                                {"topicconf.sweep.interval.ms", "1000"}});
    for (int i = 0; i < 6; ++i) {
      const std::string name = "topic-" + std::to_string(i);
      ASSERT_EQ(cli({"topics", "--create", "--topic", name, "--partitions", "1", "--replication-factor", "3",
                     "--config", "retention.ms=-1"})
                    .exit,
                0);
      topics_.try_emplace(name);
    }
    for (auto& [name, topic] : topics_) add_records(name);
  }

  std::size_t pick(std::size_t count) { return random_() % count; }

  void add_records(const std::string& name) {
    brokers.front().produce(name, kRecords);
    topics_[name].records += kRecords;
  }

  /// With an entry, with one that is collected at once, or with none.
  void write(const std::string& name, const std::string& bytes) {
    tree.put("/config/topics/" + name, bytes);
    const std::size_t how = pick(3);
    if (how == 0) return;
    const std::string entry = tree.add_entry(v2_entry("topics/" + name));
    if (how == 1) tree.send(zk::remove(entry));
  }

  /// Every retention that is meant keeps the records, and the brokers' default does not.
  void edit_or_damage() {
    auto& [name, topic] = *std::next(topics_.begin(), static_cast<std::ptrdiff_t>(pick(topics_.size())));
    if (pick(2) == 0) {
      topic.retention = std::to_string(86'400'000 + pick(1'000'000));
      ++counts["edits"];
      return write(name, config_json(retention_of(topic.retention)));
    }
    const Lines damages = {kTruncated, "", "retention.ms=5", config_json(retention_of("7d"))};
    ++counts["damages"];
    write(name, damages[pick(damages.size())]);
  }

  /// As an operator would, where no guard is sure of the last good config.
  void mend(const std::function<bool(const std::string&)>& wanted) {
    for (const auto& [name, topic] : topics_) {
      if (!wanted(name)) continue;
      tree.alter(name, retention_of(topic.retention));
      ++counts["mended by hand"];
    }
  }

  /// With `crashes`, a broker is killed at some point of the first try.
  void undo(const std::string& name, bool crashes) {
    const Words restore = {"restore", "--topic", name, "--yes"};
    if (crashes) {
      const Process first(Words{program("topicconf")} + restore +
                          Words{"--zookeeper", ensemble, "--timeout", "2s", "--wait-timeout", "2s"});
      std::this_thread::sleep_for(std::chrono::milliseconds(pick(400)));
      restart(static_cast<int>(pick(brokers.size())));
      await_guards();
      await_in_sync();
      ++counts["crashes during an undo"];
    }
    const Outcome done = cli(restore);
    ASSERT_EQ(done.exit, 0) << name << done.out << done.err;
  }

  void lose_and_undo(bool deletes, bool crashes) {
    auto& [name, topic] = *std::next(topics_.begin(), static_cast<std::ptrdiff_t>(pick(topics_.size())));
    const auto run_everywhere = [&, lost = name](const std::string& retention) {
      tree.alter(lost, retention_of(retention));
      for (KafkaBroker& each : brokers) ASSERT_EVENTUALLY(each.runs(lost) == retention) << each.log();
    };
    // A replica that is behind at a cut never had all that it would need.
    ASSERT_NO_FATAL_FAILURE(run_everywhere(topic.retention));
    await_guards();
    await_in_sync();
    add_records(name);
    const std::string before = read(name);
    ASSERT_TRUE(before.starts_with(fmt::format("{} from 0,", topic.records))) << name << ": " << before;
    if (deletes) {
      delete_topic(name);
    } else {
      ASSERT_NO_FATAL_FAILURE(run_everywhere("1000"));
      await_deletion(name, topic.records);
      ASSERT_NO_FATAL_FAILURE(run_everywhere(topic.retention));
    }
    ASSERT_NO_FATAL_FAILURE(undo(name, crashes));
    ASSERT_EVENTUALLY(read(name) == before) << name << ": " << read(name) << ", not " << before;
    for (int id = 0; id < 3; ++id) ASSERT_EQ(span(id, name).start, 0) << name << " on broker " << id;
    ++counts[deletes ? "deletions undone" : "cuts undone"];
  }

  /// The first few are one of each rare kind, so that a short run has them all.
  void step(std::uint64_t number) {
    KafkaBroker& one = brokers[pick(brokers.size())];
    const std::size_t kind = number < 3 ? number * 2 : pick(100);
    if (kind > 0 && kind < 7) {
      ASSERT_NO_FATAL_FAILURE(lose_and_undo(kind < 3, number == 2 || pick(12) == 0));
    } else if (kind == 0) {
      one.stop();
      edit_or_damage();
      mend([&](const std::string& name) { return static_cast<bool>(has(stored(name), "7d")); });
      ASSERT_TRUE(one.start()) << one.log();
      ++counts["restarts"];
    } else if (kind < 37) {
      one.signal(SIGSTOP);
      for (std::size_t left = 1 + pick(4); left > 0; --left) edit_or_damage();
      one.signal(SIGCONT);
      ++counts["pauses"];
    } else {
      edit_or_damage();
    }
    add_records(std::next(topics_.begin(), static_cast<std::ptrdiff_t>(pick(topics_.size())))->first);
    for (KafkaBroker& each : brokers) each.ask({"clean"});
  }

  std::string stored(const std::string& name) { return tree.get("/config/topics/" + name); }

  void expect_convergence() {
    for (const auto& entry : topics_) {
      const std::string& name = entry.first;
      const Topic& topic = entry.second;
      const std::string meant = config_json(retention_of(topic.retention));
      const std::string now = stored(name);
      if (now != meant) {
        EXPECT_FALSE(now.ends_with("}}") && !has(now, "7d"))
            << name << " was restored to an outdated config: " << now;
        mend([&](const std::string& other) { return other == name; });
      }
      for (KafkaBroker& one : brokers) {
        ASSERT_EVENTUALLY(one.runs(name) == topic.retention)
            << name << " runs " << one.runs(name) << one.log();
        ASSERT_EVENTUALLY(one.records_after_retention(name) == topic.records) << name << one.log();
      }
      EXPECT_EQ(stored(name), meant);
      counts["records"] += topic.records;
    }
  }

  const std::uint64_t seed = knob("TOPICCONF_SEED", std::random_device()());
  std::map<std::string, std::int64_t> counts;

 private:
  std::mt19937_64 random_{seed};
  std::map<std::string, Topic> topics_;
};

TEST_F(GuardedChaos, EveryLogEndsEqualToZooKeeperWithAllItsRecords) {
  SCOPED_TRACE(fmt::format("TOPICCONF_SEED={}", seed));
  ASSERT_NO_FATAL_FAILURE(start());
  const std::uint64_t faults = knob("TOPICCONF_FAULTS", 60);
  for (std::uint64_t number = 0; number < faults; ++number) {
    if (number % 500 == 499) std::cout << "fault " << number + 1 << std::endl;
    ASSERT_NO_FATAL_FAILURE(step(number)) << "at fault " << number;
  }
  expect_convergence();
  const Outcome confirmed =
      cli({"configs", "--alter", "--topic", "topic-0", "--add-config", "segment.ms=1d", "--wait-brokers"});
  EXPECT_TRUE(has(confirmed.err, "confirmed by brokers 0, 1, 2"));
  for (const auto& [what, count] : counts) std::cout << what << ": " << count << "\n";
}

}  // namespace
}  // namespace topicconf::testing
