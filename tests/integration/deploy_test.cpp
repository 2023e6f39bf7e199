// The packages, the unit and the alerts, judged by the tools that will use them.
#include <unistd.h>

#include <regex>

#include "support/cluster_test.h"
#include "support/daemon.h"
#include "support/packages.h"
#include "znode/codec/agent_record.h"

namespace topicconf::testing {
namespace {

Outcome promtool(const std::string& arguments) {
  return run({"sh", "-c", R"(PATH="$0:$PATH"; promtool )" + arguments, source_file("build/tools")});
}

class Deploy : public ClusterTest {
 protected:
  const TempDir& root = installed();
  const std::string unit = root / "lib/systemd/system/topicconfd.service";
};

TEST_F(Deploy, ThePackageRunsTheMainJobAsAnOrdinaryUser) {
  const Words user = getuid() == 0 ? Words{"setpriv",        "--reuid=65534", "--regid=65534",
                                           "--clear-groups", "--pdeathsig",   "KILL"}
                                   : Words{};
  std::filesystem::permissions(dir.path(), std::filesystem::perms::all);
  // The shipped config, with the ensemble filled in and the service's directories moved.
  const std::string config =
      dir.write("conf", read_file(root / "etc/topicconf/topicconfd.conf") + "zookeeper = " + ensemble +
                            "\nstate-dir = " + dir / "state" + "\nsocket = " + dir / "agent.sock");
  Process daemon(user + Words{root / "usr/bin/topicconfd", "--config", config});
  const auto command = [&](const Words& arguments) {
    return run(user + Words{root / "usr/bin/topicconf"} + arguments, {"TOPICCONF_CONFIG=" + config});
  };
  ASSERT_EVENTUALLY(has(command({"status"}).out, " live ")) << daemon.err();
  EXPECT_EQ(command({"topics", "--create", "--topic", "t", "--replica-assignment", "0", "--config",
                     "retention.ms=3d", "--wait"})
                .exit,
            0);
  EXPECT_EQ(command({"get", "t", "retention.ms"}).out, "259200000\n");
  EXPECT_TRUE(has(command({"history"}).out, "created"));
}

TEST_F(Deploy, EverySettingInTheSampleConfigExists) {
  const std::string help = run({program("topicconfd"), "--help"}).out;
  std::size_t settings = 0;
  for (const std::string& line : lines_of(read_file(root / "etc/topicconf/topicconfd.conf"))) {
    if (line.find(" = ") == std::string::npos) continue;
    const std::size_t start = line.starts_with('#') ? 1 : 0;
    EXPECT_TRUE(has(help, "  --" + line.substr(start, line.find(' ') - start) + " "));
    ++settings;
  }
  EXPECT_GT(settings, 10U);
}

TEST_F(Deploy, TheRuntimePackageHasItsDependenciesAndManPages) {
  EXPECT_TRUE(has(read_file(root / "control/control"), "libzookeeper-mt2"));
  for (const std::string package :
       {"topicconf", "libtopicconf2", "libtopicconf-manifest2", "libtopicconf-dev"}) {
    EXPECT_TRUE(has(read_file(root / ("usr/share/doc/" + package + "/copyright")), "Apache-2.0"));
    EXPECT_EQ(run({"dpkg-parsechangelog", "--show-field", "Source", "--file",
                   root / ("usr/share/doc/" + package + "/changelog.gz")})
                  .out,
              "topicconf\n");
  }
  EXPECT_TRUE(has(read_file(root / "usr/share/doc/topicconf/README.md"), "](runbook-disk.md)"));
  EXPECT_EQ(read_file(root / "control/conffiles"), "/etc/topicconf/topicconfd.conf\n");
  EXPECT_TRUE(has(run({"zcat", root / "usr/share/man/man1/topicconf-configs.1.gz"}).out, ".B \\-\\-wait\n"));
  EXPECT_TRUE(has(run({"zcat", root / "usr/share/man/man8/topicconfd.8.gz"}).out, ".SH EXAMPLES"));
}

TEST_F(Deploy, BashAndZshComplete) {
  tree.create_topic("orders");
  const auto bash = [&](const std::string& line) {
    return run({"bash", "-c",
                R"(. "$0"; COMP_LINE="$1 $2"; COMP_POINT=${#COMP_LINE}; _topicconf "$1"; echo "${COMPREPLY[*]}")",
                root / "usr/share/bash-completion/completions/topicconf", root / "usr/bin/topicconf", line})
        .out;
  };
  EXPECT_EQ(bash("ro"), "rollback\n");
  EXPECT_EQ(bash("topics --wa"), "--wait --wait-brokers --wait-timeout\n");
  EXPECT_EQ(bash("get --output "), "text json\n");
  EXPECT_EQ(bash("configs --zookeeper " + ensemble + " --topic=o"), "orders\n");

  const std::string setup =
      "fpath=(" + root / "usr/share/zsh/vendor-completions" + " $fpath); autoload compinit; compinit -u -D\n";
  Process zsh({"script", "--quiet", "--command", "exec zsh -f", "/dev/null"},
              {"TERM=xterm", "TOPICCONF_ZOOKEEPER=" + ensemble, "PATH=" + root / "usr/bin:/usr/bin:/bin"});
  zsh.type(setup + "topicconf get o\t" + "retention.m\t\n");
  ASSERT_EVENTUALLY(has(zsh.out(), "604800000")) << zsh.out();
  zsh.type("exit\n");
  zsh.wait();
}

TEST_F(Deploy, TheDevelopmentPackageBuildsTheExampleBroker) {
  const Outcome built = run({"sh", "-ec", R"sh(
      export PKG_CONFIG_PATH=$(dirname "$(find "$0/usr" -name topicconf.pc)")
      c++ -std=c++20 "$1" -o "$2" $(pkg-config --cflags --libs topicconf) -Wl,-rpath,"$PKG_CONFIG_PATH/..")sh",
                             root.path(), source_file("lib/examples/broker.cpp"), dir / "broker"});
  ASSERT_EQ(built.exit, 0) << built.err;
  const Process broker({dir / "broker", ensemble});
  ASSERT_EVENTUALLY(has(broker.out(), "ready")) << broker.err();
}

TEST_F(Deploy, TheSharedLibraryHasAPackageThatNeedsNoYaml) {
  const auto ask = [&](const std::string& option, const std::string& package) {
    return run({"sh", "-c", R"(dpkg-deb "$1" "$0"/debs/"$2"_*.deb)", root.path(), option, package}).out;
  };
  EXPECT_TRUE(has(ask("--contents", "libtopicconf2"), "libtopicconf.so.2 -> libtopicconf.so.0."));
  const std::string library = ask("--info", "libtopicconf2");
  EXPECT_TRUE(has(library, "libzookeeper-mt2"));
  EXPECT_TRUE(has(library, "shlibs"));
  EXPECT_TRUE(has(library, "triggers"));
  EXPECT_FALSE(has(library, "yaml"));
  EXPECT_TRUE(has(ask("--field", "libtopicconf-manifest2"), "libyaml-0"));
  EXPECT_TRUE(has(ask("--field", "libtopicconf-dev"), "libtopicconf2 (= "));
}

TEST_F(Deploy, TheUnitIsSoundAndHardened) {
  std::string text = read_file(unit);
  text.insert(text.find("/usr/bin/topicconfd"), root.path());
  const Outcome verified =
      run({"systemd-analyze", "verify", "--man=no", dir.write("topicconfd.service", text)});
  EXPECT_EQ(verified.exit, 0);
  EXPECT_FALSE(has(verified.out + verified.err, "topicconfd"));
  const Outcome scored = run({"systemd-analyze", "security", "--offline=true", "--threshold=20", unit});
  EXPECT_EQ(scored.exit, 0) << scored.out << scored.err;
}

/// For promtool: each query of the dashboard must find something in ten minutes of this scrape.
std::string dashboard_test(const std::string& metrics) {
  nlohmann::json test = {{"interval", "1m"}};
  for (const std::string& line : lines_of(metrics)) {
    if (line.starts_with('#')) continue;
    std::string series = line.substr(0, line.rfind(' '));
    series.ends_with('}') ? series.insert(series.size() - 1, R"(,job="one")") : series += R"({job="one"})";
    test["input_series"].push_back(
        {{"series", series}, {"values", line.substr(line.rfind(' ') + 1) + "x10"}});
  }
  const nlohmann::json dashboard = nlohmann::json::parse(read_file(source_file("deploy/dashboard.json")));
  for (const nlohmann::json& panel : dashboard.at("panels")) {
    const std::string query = std::regex_replace(panel.at("targets").at(0).at("expr").get<std::string>(),
                                                 std::regex(R"(\$job)"), "one");
    test["promql_expr_test"].push_back(
        {{"expr", "count(" + query + ") > bool 0"},
         {"eval_time", "10m"},
         {"exp_samples", nlohmann::json::array({{{"labels", "{}"}, {"value", 1}}})}});
  }
  EXPECT_GT(test["promql_expr_test"].size(), 10);
  return nlohmann::json{{"tests", nlohmann::json::array({test})}}.dump();
}

TEST_F(Deploy, TheMetricsAlertsAndDashboardPassPromtool) {
  tree.create_topic("audit", retention_of("-1"));
  tree.add_broker(1);
  tree.put("/topicconf/agents/kafka-1", znode::encode_record({.broker_id = 1}));
  tree.put("/topicconf/agents/kafka-1/running");
  tree.put("/topicconf/guards/kafka-1", znode::encode_guard({.enforces = true}));
  tree.create_topic("orders");
  tree.put("/topicconf/policy", Policy().to_json());
  const Daemon daemon(dir, {"--zookeeper", ensemble, "--restore-invalid=false"});
  ASSERT_EVENTUALLY(daemon.ready());
  tree.alter("orders", retention_of("x"));
  ASSERT_EVENTUALLY(has(daemon.get("/metrics").body, "topicconf_apply_latency_seconds_count 1\n"));
  const std::string metrics = daemon.get("/metrics").body;
  EXPECT_TRUE(has(metrics, "topicconf_invalid_topics{state=\"invalid\"} 1\n"));
  EXPECT_TRUE(has(metrics, "topicconf_resyncs_total{cause=\"start\"} 1\n"));
  EXPECT_FALSE(has(metrics, "orders"));

  const std::string alerts = read_file(source_file("deploy/alerts.yml"));
  for (std::size_t at = 0; (at = alerts.find("topicconf_", at + 1)) != std::string::npos;) {
    EXPECT_TRUE(has(metrics, "# TYPE " + alerts.substr(at, alerts.find_first_of(" [){", at) - at) + " "));
  }
  for (const std::string& check :
       {"check metrics < " + dir.write("metrics", metrics), "check rules " + source_file("deploy/alerts.yml"),
        "test rules " + source_file("tests/integration/alerts_test.yml"),
        "test rules " + dir.write("dashboard.yml", dashboard_test(metrics))}) {
    const Outcome outcome = promtool(check);
    EXPECT_EQ(outcome.exit, 0) << check << ": " << outcome.out << outcome.err;
  }
}

}  // namespace
}  // namespace topicconf::testing
