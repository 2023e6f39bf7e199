// The service's peak memory on a large cluster, through what makes it grow.
#include <functional>

#include <fmt/format.h>

#include "bench/scenarios.h"
#include "bench/service.h"

namespace topicconf::bench {

void measure_memory(const Scale& scale, Results& results) {
  Stage stage;
  stage.grow(scale.large);
  const Service service(stage);
  const auto add = [&](std::string name) {
    results.measures.push_back({std::move(name), service.peak_megabytes(), "MB", "", 64});
  };
  const auto await = [](const std::function<bool()>& caught_up) {
    if (!testing::eventually(caught_up)) throw std::runtime_error("the daemon fell behind");
  };
  add(fmt::format("The service's peak memory, {} topics", stage.topics()));
  // This fills its history and its feed of events, and lists the topics as the console does.
  const std::string last =
      std::to_string(stage.change(scale.small, std::chrono::milliseconds(1), scale.small).back().value);
  await([&] { return service.daemon().retention(Stage::topic(scale.small - 1)) == last; });
  std::ignore = service.daemon().get("/v1/topics?limit=50&sort=retention.ms");
  add(fmt::format("The same after {} changes and a sorted listing", scale.small));
  stage.tree().put("/config/brokers/<default>", testing::config_json({{"log.flush.interval.ms", "1001"}}));
  stage.tree().add_entry(testing::v2_entry("brokers/<default>"));
  await([&] {
    return service.daemon()
               .get("/v1/topics/" + Stage::topic(0))
               .json()
               .at("effective")
               .at("flush.ms")
               .at("value") == "1001";
  });
  service.await_caught_up();
  add("The same after a change of a default");
}

}  // namespace topicconf::bench
