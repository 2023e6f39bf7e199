#include <atomic>
#include <cstdio>
#include <mutex>

#include <fmt/core.h>

#include <topicconf/report.h>

#include "cli/command.h"
#include "common/json.h"
#include "common/signals.h"

namespace topicconf::cli {

Result<Exit> run_watch(Arguments arguments) {
  Flags flags("topicconf watch",
              "Print each change to a topic's config as it happens, until interrupted. It only reads.",
              "  topicconf watch --topic orders --zookeeper localhost:2181 --output json");
  AgentOptions options;
  flags.texts("--topic", "NAME", options.only_topics, "Follow only this topic; may be repeated");
  flags.duration("--sweep-interval", options.sweep_interval,
                 "The pause between looks for edits that nobody announced");
  Invocation call;
  const Result<bool> proceed = call.parse(flags, arguments);
  if (!proceed) return proceed.error();
  if (!*proceed) return Exit::kDone;

  std::atomic<bool> ready = false;
  options.log = [&ready](LogLevel level, std::string_view text) {
    if (ready) level >= LogLevel::kWarning ? warn(text) : note(text);
  };
  Result<Agent> agent = call.open_agent(options);
  if (!agent) return agent.error();

  const common::Signals stop{SIGINT, SIGTERM};  // The library's threads block every signal.
  std::atomic<bool> broken = false;
  const auto emit = [&](const std::string& line) {
    print(line);
    if (std::fflush(stdout) != 0) broken = true;
  };
  std::mutex output;
  std::unique_lock ready_comes_first(output);
  const Subscription subscription = agent->subscribe(
      [&](const Change& change) {
        const std::lock_guard lock(output);
        emit(call.json() ? to_json(ChangeReport::of(change)) : to_text(ChangeReport::of(change)));
      },
      Replay::kNothing);
  const AgentStatus status = agent->status();
  emit(call.json() ? common::to_line({{"event", "ready"},
                                      {"topics", status.topics},
                                      {"invalid_topics", status.invalid_topics.size()}})
                   : fmt::format("ready: following {} topics at {}", status.topics, status.ensemble));
  if (call.connection().server_properties.empty()) note_assumed_defaults();
  ready = true;
  ready_comes_first.unlock();

  while (!broken && !stop.wait(std::chrono::milliseconds(200))) {
  }
  common::exit_within(std::chrono::seconds(5));
  return Exit::kDone;
}

}  // namespace topicconf::cli
