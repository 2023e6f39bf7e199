// The README's one line on three secured brokers with ACLs, with no service and no policy: each everyday
// accident is refused, or undone to the last record.
#include <array>

#include "support/replicated.h"
#include "support/security.h"

namespace topicconf::testing {
namespace {

constexpr int kEach = 60;
constexpr const char* kDay = "86400000";

SecuredZooKeeper& secured_zookeeper() {
  static SecuredZooKeeper zookeeper({.login = SecuredZooKeeper::Login::kPassword});
  return zookeeper;
}

class OneLine : public Replicated {
 protected:
  OneLine() : Replicated(secured_zookeeper().server()) {
    Tree(server.address()).erase(chroot);  // Kafka makes it, with its own ACLs.
    for (int id = 0; id < 3; ++id) {
      KafkaBroker& added = brokers.emplace_back("3.9.2", ensemble, id, settings());
      added.settings["listeners"] +=
          ",SASL_PLAINTEXT://" + logins_.at(static_cast<std::size_t>(id)).address();
      added.jvm_options.push_back("-Djava.security.auth.login.config=" + jaas);
    }
    for (KafkaBroker& each : brokers) each.launch();
    for (KafkaBroker& each : brokers) {
      if (!each.await_start()) throw std::runtime_error("a broker did not start: " + each.log());
    }
    await_guards();
    admit_ana();
  }

  static Settings settings() {
    Settings all = guard_settings();
    all.insert(
        {{"zookeeper.set.acl", "true"},
         {"authorizer.class.name", "kafka.security.authorizer.AclAuthorizer"},
         {"super.users", "User:ANONYMOUS"},  // The brokers, and the test's own producers and consumers.
         {"sasl.enabled.mechanisms", "PLAIN"},
         {"listener.name.sasl_plaintext.plain.sasl.jaas.config",
          R"(org.apache.kafka.common.security.plain.PlainLoginModule required user_ana="ana" user_eve="eve";)"},
         {"log.retention.ms", kDay},
         {"offsets.topic.num.partitions", "1"},
         {"replica.fetch.wait.max.ms", "100"},
         {"replica.fetch.backoff.ms", "50"}});
    return all;
  }

  void admit_ana() {
    broker(2).ask({"allow", "ana"});
    ASSERT_EVENTUALLY(request({"validate", "#0"}).empty() && request({"validate", "#1"}).empty() &&
                      request({"validate", "#2"}).empty());
  }
  /// Gives the client's error.
  std::string request(const Words& words, const std::string& user = "ana") {
    broker(2).ask({"login", user, logins_.back().address()});
    std::string error = broker(2).refusal(words);
    broker(2).ask({"login"});
    return error;
  }
  [[nodiscard]] std::string command(const Words& arguments, int exit = 0) const {
    const Outcome outcome = cli(arguments + Words{"--jaas-file", jaas});
    EXPECT_EQ(outcome.exit, exit) << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  }
  void fill(const std::string& topic, const Words& flags) {
    std::ignore = command(Words{"topics", "--create", "--topic", topic, "--replica-assignment",
                                "0:1:2,1:2:0,2:0:1", "--config", "segment.bytes=2000", "--wait"} +
                          flags);
    for (int partition = 0; partition < 3; ++partition) {
      produce(topic, kEach, partition);
      expected[{topic, partition}] = read(topic, partition);
    }
  }
  void expect_every_record() {
    for (KafkaBroker& each : brokers) each.ask({"clean"});
    for (const auto& [where, digest] : expected) {
      EXPECT_EQ(read(where.first, where.second), digest) << where.first;
      for (int id = 0; id < 3; ++id) {
        const Span held = span(id, where.first, where.second);
        EXPECT_EQ(std::pair(held.start, held.end), (std::pair<std::int64_t, std::int64_t>(0, kEach)))
            << where.first;
      }
    }
    EXPECT_EQ(broker(2).ask({"offset", "orders"}), "42");
  }
  void restart_cleanly(int id) {
    broker(id).stop();
    ASSERT_TRUE(broker(id).start()) << broker(id).log();
  }
  void await_default(const std::string& value) {
    for (int id = 0; id < 3; ++id) ASSERT_EVENTUALLY(broker(id).runs("plain") == value);
  }

  void refused_accidents() {
    EXPECT_TRUE(has(request({"replace", "orders", "segment.bytes=2000"}), "leaves out retention.ms=-1"));
    for (const char* topic : {"_schemas", "__consumer_offsets"})
      EXPECT_TRUE(has(request({"alter", topic, "cleanup.policy=delete"}), "is protected"));
    EXPECT_TRUE(has(request({"delete", "_schemas"}), "no client may delete it"));
    EXPECT_TRUE(has(request({"delete", "_schemas"}, "eve"), "TopicAuthorizationException"))
        << "Kafka goes first";
  }

  void undone_accidents() {
    EXPECT_EQ(request({"alter", "orders", "retention.ms=604800"}), "");
    await_deletion("orders", kEach);
    const std::string blame = command({"history", "--keeps-less", "--author", "ana"});
    EXPECT_TRUE(has(blame, "User:ana  broker") && has(blame, "[from 127.0.0.1, with client 'peer']"))
        << blame;
    EXPECT_TRUE(has(command({"rollback", "orders"}), "every replica has confirmed"));

    EXPECT_EQ(request({"delete", "orders"}), "");
    ASSERT_EVENTUALLY(has(command({"history", "--topic", "orders", "--author", "ana"}), "deleted"));
    EXPECT_TRUE(has(command({"restore", "--topic", "orders", "--yes"}), "every replica has confirmed"));
    broker(2).ask({"offset", "orders", "42"});  // Kafka has dropped it with the topic.

    EXPECT_EQ(request({"alter", "", "log.retention.ms=60000"}), "");
    await_default("60000");
    await_deletion("plain", kEach);
    EXPECT_EQ(request({"unset", "", "log.retention.ms"}), "");
    await_default(kDay);
    EXPECT_TRUE(has(command({"restore", "--topic", "plain", "--yes"}), "every replica has confirmed"));
  }

  void lower_default_in_the_file() {
    broker(1).settings["log.retention.ms"] = "60000";
    restart_cleanly(1);
    ASSERT_EVENTUALLY(broker(1).ask({"clean"}) == "true" && span(1, "plain").start == kEach);
    broker(1).settings["log.retention.ms"] = kDay;
    restart_cleanly(1);
    await_guards();
    await_in_sync();
    EXPECT_TRUE(has(command({"restore", "--topic", "plain", "--yes"}), "every replica has confirmed"));
  }

  /// With ZooKeeper's own shell, under the running guards, which put znodes back as it goes.
  void delete_the_chroot() {
    Tree root(server.address());
    ASSERT_EVENTUALLY(broker(0)
                              .tool({"org.apache.zookeeper.ZooKeeperMain", "-server", server.address(),
                                     "deleteall", chroot})
                              .exit >= 0 &&
                      !root.exists(chroot));
  }

  void lost_tree() {
    EXPECT_EQ(request({"alter", "", "log.retention.ms=172800000"}), "");
    await_default("172800000");
    std::ignore = command({"policy", "set", dir.write("policy.yaml", "version: 2\nprotect: [orders]")});
    std::ignore = command({"configs", "--alter", "--topic", "orders", "--add-config",
                           "max.message.bytes=1999", "--for", "6h", "--wait"});
    const std::string id = tree.get("/cluster/id");
    const zk::Acl acl = tree.apply(zk::get_acl("/config/topics")).acl;
    const std::string reverts = command({"reverts", "--output", "json"});
    delete_the_chroot();

    EXPECT_TRUE(has(cli({"restore", "--all", "--yes"}).err, "--jaas-file")) << "it would be open to all";
    EXPECT_TRUE(
        has(command({"restore", "--all", "--dry-run"}), "with 4 topics, a policy and 1 pending revert"));
    EXPECT_FALSE(tree.exists("/"));
    const std::string said = command({"restore", "--all", "--yes"});
    EXPECT_TRUE(has(said, "the ACLs of topics") && has(said, "Restart broker 0, 1, 2, one at a time"))
        << said;
    EXPECT_EQ(tree.get("/cluster/id"), id);
    for (const char* path :
         {"/", "/cluster/id", "/config/topics/orders", "/brokers/topics/orders", "/topicconf"})
      EXPECT_EQ(tree.apply(zk::get_acl(path)).acl, acl) << path;
    EXPECT_EQ(command({"reverts", "--output", "json"}), reverts);
    await_guards();

    for (int id_of_broker = 0; id_of_broker < 3; ++id_of_broker) {
      restart_cleanly(id_of_broker);
      broker(id_of_broker).ask({"clean"});
    }
    await_guards();
    await_in_sync();
    await_default("172800000");
    admit_ana();
    EXPECT_TRUE(has(request({"delete", "orders"}), "protected by the policy"));
    EXPECT_TRUE(has(command({"history", "--author", "ana", "--topic", "orders"}), "10m4.8s"));
    EXPECT_TRUE(has(command({"restore", "--all", "--yes"}), "to restore."));
  }

  const std::string jaas = dir.write("jaas.conf", digest_jaas());
  std::map<std::pair<std::string, int>, std::string> expected;

 private:
  std::array<ReservedPort, 3> logins_;
};

TEST_F(OneLine, EachEverydayAccidentIsRefusedOrUndone) {
  fill("orders", {"--config", "retention.ms=-1"});
  fill("plain", {});
  std::ignore = command({"topics", "--create", "--topic", "_schemas", "--replica-assignment", "0:1:2",
                         "--config", "cleanup.policy=compact"});
  produce("_schemas", kEach);
  expected[{"_schemas", 0}] = read("_schemas");
  broker(2).ask({"offset", "orders", "42"});

  ASSERT_NO_FATAL_FAILURE(refused_accidents());
  ASSERT_NO_FATAL_FAILURE(undone_accidents());
  ASSERT_NO_FATAL_FAILURE(lower_default_in_the_file());
  expect_every_record();
  ASSERT_NO_FATAL_FAILURE(lost_tree());
  expect_every_record();
  produce("orders", 1);
  EXPECT_TRUE(read("orders").starts_with("61 from 0,"));
}

}  // namespace
}  // namespace topicconf::testing
