// What reading every topic, and touching one, costs on a large cluster.
#include <filesystem>

#include <fmt/format.h>

#include "bench/scenarios.h"
#include "bench/service.h"
#include "support/proxy.h"
#include "znode/paths.h"

namespace topicconf::bench {
namespace {

/// `lint` and `doctor` exit with 2 when they have findings.
Cost cost_of(const Words& command) { return run_timed(command, {0, 2}); }

void await(const std::string& what, const std::function<bool()>& condition) {
  if (!testing::eventually(condition)) throw std::runtime_error("waited in vain for " + what);
}

Words command_at(const std::string& address, const Words& arguments) {
  return Words{testing::program("topicconf")} + arguments + Words{"--zookeeper", address};
}

void measure_every_topic(const Stage& stage, const Scale& scale, std::vector<Measure>& out) {
  const testing::TempDir dir;
  const std::string file =
      dir.write("topics.yaml", testing::run(command_at(stage.address(), {"export"})).out);
  for (const Words& arguments : {Words{"export"}, Words{"plan", "-f", file}, Words{"lint"}, Words{"doctor"},
                                 Words{"topics", "--describe"}}) {
    Samples times;
    while (times.size() < (scale.rounds + 1) / 2)
      times.push_back(cost_of(command_at(stage.address(), arguments)).wall_ms);
    out.push_back(
        {fmt::format("`{}`, {} topics",
                     arguments.front() == "topics" ? "topics --describe" : arguments.front(), stage.topics()),
         median(times), "ms"});
  }
}

void measure_one_topic(const Stage& stage, std::vector<Measure>& out) {
  testing::Proxy proxy(stage.port());
  const auto run = [&](const Words& arguments) {
    proxy.reset_counts();
    time_process(command_at(proxy.address(), arguments));
  };
  run({"get", Stage::topic(1)});
  out.push_back({"`get` of one topic", static_cast<double>(proxy.bytes()) / 1e3, "kB", "", 20});
  run({"topics", "--create", "--topic", "one-more", "--partitions", "1", "--replication-factor", "1"});
  out.push_back({"A create: requests", static_cast<double>(proxy.requests()), ""});
  run({"topics", "--alter", "--topic", "one-more", "--partitions", "2"});
  out.push_back({"One more partition: requests", static_cast<double>(proxy.requests()), ""});
}

/// A topic is made and deleted in Kafka's steps.
void measure_short_life(Stage& stage, std::vector<Measure>& out) {
  testing::Proxy proxy(stage.port());
  const Service service(stage, {}, proxy.address());
  stage.settle();  // It first reads where each topic's partitions lie.
  testing::Tree& tree = stage.tree();
  const auto bytes_for = [&](const std::function<void()>& step, const std::string& then) {
    proxy.reset_counts();
    step();
    await("the agent", [&] { return service.daemon().retention("brief") == then; });
    stage.settle();
    return static_cast<double>(proxy.bytes()) / 1e3;
  };
  const auto create = [&] { tree.create_topic("brief", {{"retention.ms", "5"}}); };
  const auto erase = [&] {
    tree.put("/admin/delete_topics/brief");
    tree.delete_topic("brief");
    tree.erase("/admin/delete_topics/brief");
  };
  const double created = bytes_for(create, "5");
  const double deleted = bytes_for(erase, "404");
  out.push_back({"A create or a delete, for each agent", std::max(created, deleted), "kB",
                 fmt::format("{} and {} kB", figure(created), figure(deleted)), 10});
  const nlohmann::json status = service.daemon().get("/v1/status").json();
  double full_reads = status.at("sweeps").get<double>() - 1;  // Less the start.
  for (const nlohmann::json& count : status.at("resyncs")) full_reads += count.get<double>();
  out.push_back({"Sweeps and resyncs for that short-lived topic", full_reads, "", "", 0});
}

Measure change_a_default(Stage& stage) {
  const testing::TempDir dir("/dev/shm");
  const std::string hook = dir.write("hook", "#!/bin/sh\nwc -l >>\"$0.counts\"\n");
  std::filesystem::permissions(hook, std::filesystem::perms::owner_all);
  const Service service(stage, {"--export-dir", dir / "exports", "--on-change", hook});
  stage.tree().put("/config/brokers/<default>", testing::config_json({{"log.flush.interval.ms", "1001"}}));
  stage.tree().add_entry(testing::v2_entry("brokers/<default>"));
  await("the hook", [&] {
    std::size_t lines = 0;
    for (const std::string& count : testing::lines_of(testing::read_file(hook + ".counts")))
      lines += std::stoul(count);
    return lines >= stage.topics();
  });
  return {"One cluster default changes, with exports and a hook: peak memory", service.peak_megabytes(), "MB",
          "", 64};
}

void measure_throttles(Stage& stage, std::size_t topics, std::vector<Measure>& out) {
  std::string list = "0:0";
  for (int i = 1; list.size() < 879'000; ++i) list += fmt::format(",{}:{}", i / 3, i * 7 % 9);
  for (std::size_t i = 0; i < topics; ++i)
    stage.tree().put_config(Stage::topic(i), {{"leader.replication.throttled.replicas", list}});
  for (const char* command : {"export", "lint", "doctor"}) {
    out.push_back({fmt::format("`{}` with {} throttle lists of 879 kB: CPU time", command, topics),
                   cost_of(command_at(stage.address(), {command})).cpu_ms, "ms", "", 3000});
  }
}

}  // namespace

void measure_large(const Scale& scale, Results& results) {
  std::vector<Measure>& out = results.measures;
  Stage stage;
  stage.grow(scale.large / 2, Stage::With::kStates);
  measure_every_topic(stage, scale, out);
  measure_one_topic(stage, out);
  measure_short_life(stage, out);
  out.push_back(change_a_default(stage));
  measure_throttles(stage, std::max<std::size_t>(scale.large / 500, 1), out);
}

}  // namespace topicconf::bench
