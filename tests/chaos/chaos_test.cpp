// Daemons and writers on a real ensemble, under one fault after another. TOPICCONF_FAULTS sets how many, and
// TOPICCONF_SEED their order. Sweeps are off, so that they cannot hide a missed change.
#include <csignal>
#include <iostream>

#include "chaos/quorum.h"
#include "chaos/writers.h"
#include "support/daemon.h"
#include "support/tree.h"

namespace topicconf::testing {
namespace {

constexpr std::size_t kAgents = 4;
constexpr std::size_t kTopics = 20;

class Chaos : public ::testing::Test {
 protected:
  struct Member {
    Member(const Quorum& quorum, std::string name) : id(std::move(name)), links(quorum) { start(); }
    void start() {
      daemon.reset();
      daemon.emplace(dir, Words{"--zookeeper", links.address(), "--id", id, "--state-dir", dir / "state",
                                "--session-timeout", "2s", "--sweep-interval", "0", "--change-expiry",
                                "300ms", "--gc-interval", "200ms", "--history-limit", "500",
                                "--zookeeper-client", id.back() % 2 == 0 ? "asio" : "c"});
    }

    std::string id;
    TempDir dir;
    Links links;
    std::optional<Daemon> daemon;
  };
  struct Usage {
    std::int64_t kibibytes, threads, descriptors;
  };
  struct Fault {
    const char* name;
    void (Chaos::*inflict)();
  };

  Chaos() {
    Tree tree(quorum.address());
    tree.init();
    std::vector<std::string> topics;
    while (topics.size() < kTopics) tree.create_topic(topics.emplace_back(fmt::format("t{}", topics.size())));
    while (members.size() < kAgents) members.emplace_back(quorum, fmt::format("agent{}", members.size()));
    writers.emplace(writer_links.address(), topics);
    take_backup();
  }

  static void await(const char* what, const std::function<bool()>& condition) {
    if (!eventually(condition)) throw std::runtime_error(fmt::format("gave up waiting for {}", what));
  }
  /// A fault lasts for some number of writes.
  void let_writes_pass() {
    const std::int64_t goal = writers->acknowledged() + 2 + static_cast<std::int64_t>(random() % 20);
    await("writes", [&] { return writers->acknowledged() >= goal; });
  }
  Member& any_member() { return members[random() % kAgents]; }
  Admin connect() { return must(Admin::connect({.ensemble = quorum.address(), .timeout = kPatience})); }

  void kill_leader() {
    ZooKeeperServer& leader = quorum.settle();
    leader.kill();
    let_writes_pass();
    leader.start();
  }
  void pause_leader() {
    const ZooKeeperServer& leader = quorum.settle();
    leader.process().signal(SIGSTOP);
    await("a new leader", [&] { return quorum.leader_other_than(&leader) != nullptr; });
    leader.process().signal(SIGCONT);
  }
  void take_backup() {
    ZooKeeperServer& server = quorum.servers[random() % Quorum::kSize];
    quorum.settle();
    server.kill();
    server.back_up(backup);
    server.start();
  }
  void restore() {
    check();
    writers->pause();
    for (ZooKeeperServer& server : quorum.servers) server.kill();
    for (ZooKeeperServer& server : quorum.servers) server.restore(backup);
    for (ZooKeeperServer& server : quorum.servers) server.start();
    quorum.settle();
    writers->forget();
    writers->resume();
  }

  void break_links(Proxy::Mode mode, bool until_expiry) {
    Member& member = any_member();
    member.links.set(mode);
    let_writes_pass();
    if (random() % 2 == 0) collect_everything();
    if (until_expiry) await_expiry(member);
    member.links.set(Proxy::Mode::kOpen);
  }
  void cut_agent() { break_links(Proxy::Mode::kCut, false); }
  void silence_agent() { break_links(Proxy::Mode::kSilent, false); }
  void expire_agent() { break_links(Proxy::Mode::kCut, true); }
  void await_expiry(const Member& member) {
    Admin admin = connect();
    await("a session to expire", [&] {
      const Roster roster = must(admin.roster());
      const auto agent = std::ranges::find(roster.agents, member.id, &RosterAgent::id);
      return agent == roster.agents.end() || agent->state == RosterAgent::State::kOffline;
    });
  }
  void pause_agent() {
    const Member& member = any_member();
    member.daemon->signal(SIGSTOP);
    let_writes_pass();
    if (random() % 4 == 0) await_expiry(member);
    member.daemon->signal(SIGCONT);
  }
  /// The first agent is spared, to show what it accumulates.
  void kill_agent() {
    Member& member = members[1 + random() % (kAgents - 1)];
    member.daemon.reset();
    let_writes_pass();
    member.start();
  }
  void cut_writer() {
    writer_links.arm({.opcode = Proxy::kMulti, .bytes = random() % 2 == 0 ? std::string::npos : 40});
  }
  void collect_everything() {
    quorum.settle();
    Tree tree(quorum.address());
    for (const std::string& name : tree.send(zk::list("/config/changes")).names)
      tree.send(zk::remove("/config/changes/" + name));
  }
  /// As Kafka does it, with no entry. The writers leave this topic alone.
  void create_or_delete() {
    quorum.settle();
    Tree tree(quorum.address());
    tree.send(zk::sync());
    if (tree.exists("/config/topics/passing")) return tree.delete_topic("passing");
    tree.create_topic("passing", {{"retention.ms", std::to_string(random() % 1000)}});
  }

  /// Every cache equals ZooKeeper, and that holds every acknowledged write.
  void check() {
    writers->pause();
    quorum.settle();
    std::map<std::string, Settings> stored;
    for (const StoredConfig& config : must(connect().read_configs())) {
      stored[config.topic] = config.overrides;
      writers->expect_nothing_lost(config.topic, config.overrides);
    }
    for (Member& member : members) {
      std::map<std::string, Settings> served;
      eventually([&] {
        served.clear();
        if (!member.daemon->ready()) return !member.daemon->running();
        const nlohmann::json page = member.daemon->get("/v1/topics").json();
        for (const auto& topic : page.at("topics")) served[topic.at("topic")] = topic.at("overrides");
        return served == stored;
      });
      ASSERT_EQ(served, stored) << member.id << " said:\n" << member.daemon->err();
    }
    writers->resume();
  }

  [[nodiscard]] Usage usage() const {
    const Daemon& daemon = *members.front().daemon;
    return {daemon.usage("VmRSS"), daemon.usage("Threads"), count_open_files(daemon.pid())};
  }

  static constexpr std::array kFaults = {
      Fault{"leader killed", &Chaos::kill_leader},      Fault{"leader paused", &Chaos::pause_leader},
      Fault{"server stopped", &Chaos::take_backup},     Fault{"older snapshot restored", &Chaos::restore},
      Fault{"agent cut off", &Chaos::cut_agent},        Fault{"agent's link silent", &Chaos::silence_agent},
      Fault{"session expired", &Chaos::expire_agent},   Fault{"agent paused", &Chaos::pause_agent},
      Fault{"agent killed", &Chaos::kill_agent},        Fault{"write cut", &Chaos::cut_writer},
      Fault{"log emptied", &Chaos::collect_everything}, Fault{"topic came or went", &Chaos::create_or_delete},
  };

  std::mt19937_64 random{knob("TOPICCONF_SEED", 1)};
  Quorum quorum;
  TempDir backup;
  std::deque<Member> members;
  Links writer_links{quorum};
  std::optional<Writers> writers;
};

TEST_F(Chaos, CachesConvergeNoWriteIsLostAndNothingGrows) {
  const std::uint64_t total = knob("TOPICCONF_FAULTS", 2 * kFaults.size());
  auto round = kFaults;
  std::optional<Usage> early;
  for (std::uint64_t done = 0; done < total && !HasFailure(); ++done) {
    if (done % round.size() == 0) std::ranges::shuffle(round, random);
    const Fault& fault = round.at(done % round.size());
    SCOPED_TRACE(fmt::format("fault {}: {}", done + 1, fault.name));
    (this->*fault.inflict)();
    let_writes_pass();
    // Often, since a later resync would cover up for an earlier miss.
    if (random() % 2 == 0) check();
    if ((done + 1) % round.size() != 0 && done + 1 != total) continue;

    check();
    const Usage now = usage();
    std::cout << fmt::format(
                     "{} faults, {} writes, {} of unknown outcome; {} KiB, {} threads, {} descriptors",
                     done + 1, writers->acknowledged(), writers->unknown(), now.kibibytes, now.threads,
                     now.descriptors)
              << std::endl;
    if (!early) early = now;
    // The daemon's feed of recent events fills up to 4 MiB, and a session that is closing holds threads.
    EXPECT_LE(now.kibibytes, early->kibibytes + 8192);
    EXPECT_LE(now.threads, early->threads + 3);
    EXPECT_LE(now.descriptors, early->descriptors + 5);
  }
}

}  // namespace
}  // namespace topicconf::testing
