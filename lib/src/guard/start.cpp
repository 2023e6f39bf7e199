#include "guard/start.h"

#include <algorithm>
#include <future>
#include <system_error>

#include <topicconf/keys.h>

#include "base/guard.h"
#include "base/logger.h"
#include "base/read_file.h"
#include "base/text.h"
#include "base/thread.h"
#include "files/broker_id.h"
#include "fleet/guard_link.h"
#include "guard/feeder.h"
#include "guard/holds.h"
#include "usage/log_files.h"

namespace topicconf::guard {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

/// Kafka passes over plain files in its log directories, and surely may write there. Those that have a cache
/// file come first, the newest before the others.
std::vector<std::filesystem::path> state_directories(const AgentOptions& options,
                                                     std::vector<std::filesystem::path> log_dirs) {
  std::map<std::filesystem::path, std::filesystem::file_time_type> written;
  std::error_code none;  // That gives the earliest time.
  for (const auto& directory : log_dirs)
    written[directory] = std::filesystem::last_write_time(directory / "cache.db", none);
  std::ranges::stable_sort(log_dirs, std::greater(), [&](const auto& path) { return written.at(path); });
  if (!options.state_dir.empty()) log_dirs.insert(log_dirs.begin(), options.state_dir);
  return log_dirs;
}

/// Kafka keeps neither the path of its file, nor which settings came from `--override`.
detail::GuardLink::CommandLine read_command_line() {
  const std::string text = read_bytes("/proc/self/cmdline").value_or("");
  const std::vector<std::string_view> words = split(text, '\0');
  auto word = std::ranges::find_if(
      words, [](std::string_view one) { return one == "kafka.Kafka" || one.ends_with(".SupportedKafka"); });
  if (words.end() - word < 2) return {};
  detail::GuardLink::CommandLine line{*++word};
  while (++word != words.end()) {
    const std::string_view setting =
        word->starts_with("--") ? word->substr(std::min(word->find('='), word->size() - 1) + 1) : *word;
    if (const std::size_t equals = setting.find('='); equals != std::string_view::npos)
      line.overrides[std::string(setting.substr(0, equals))] = setting.substr(equals + 1);
  }
  return line;
}

/// A disk that hangs keeps only the thread that is left behind here.
Result<Agent> open_within(const AgentOptions& options, SteadyClock::duration patience) {
  std::packaged_task<Result<Agent>()> open([options] { return Agent::open(options); });
  std::future<Result<Agent>> opened = open.get_future();
  start_thread("topicconf-open", std::move(open)).detach();
  if (opened.wait_for(patience) == std::future_status::ready) return opened.get();
  return Error(ErrorCode::kUnavailable, options.state_dir.string() + " does not answer");
}

/// With its cache file in the first of `directories` that works, or else with none. It is paused.
Result<Agent> open_paused(AgentOptions& options, const std::vector<std::filesystem::path>& directories,
                          SteadyClock::time_point deadline, StartFindings& findings) {
  constexpr SteadyClock::duration kLeastPatience = 1s;
  options.start_paused = true;
  const auto use = [&](const std::filesystem::path& directory) {
    options.state_dir = directory;
    options.guard = std::make_shared<detail::GuardLink>(options.guard->enforces, options.guard->strictness);
    options.guard->command_line = read_command_line();
  };
  std::string cause;
  for (const std::filesystem::path& directory : directories) {
    use(directory);
    Result<Agent> agent = open_within(options, std::max((deadline - SteadyClock::now()) / 2, kLeastPatience));
    if (agent) return agent;
    cause = agent.error().cause();
    Logger(options.log).warn("the guard cannot keep its cache file in {}: {}", directory.string(), cause);
  }
  findings.no_cache =
      Problem{.code = "no-cache-file",
              .level = Problem::Level::kSerious,
              .cause = "the guard will forget its last good configs at a restart, as " + cause,
              .remedy = "mend that, or set topicconf.state.dir, and restart the broker"};
  use({});
  return Agent::open(options);
}

/// What the logs of one topic ran on, if ZooKeeper does not show that. `then` is from the cache file.
std::optional<Settings> find_unexplained(const std::string& topic, const model::ImagePtr& then,
                                         const Agent& agent, const AgentOptions& options,
                                         const usage::LogFiles& files) {
  const model::ImagePtr now = image_of(agent, topic);
  if (!is_bare(now) && !has_no_good_config(now)) return std::nullopt;
  Settings known = then ? then->overrides.stored(then->catalogue()) : Settings();
  const bool tiered = options.traits && options.traits->tiered_storage == true;
  if (tiered && files.has_remote_records(topic)) known[std::string(keys::kRemoteStorageEnable.name)] = "true";
  if (!known.empty() || has_no_good_config(now) || (then && then->state != TopicState::kOk)) return known;
  // A sound config with no overrides is somebody's word, even if the logs are older.
  if (then || (now && now->damage != model::Damage::kReadAsEmpty)) return std::nullopt;
  const bool ran_on_overrides =
      files.ran_on_overrides(topic, agent.defaults(), options.retention_check.value_or(0ms));
  return ran_on_overrides ? std::optional(known) : std::nullopt;
}

}  // namespace

model::ImagePtr image_of(const Agent& agent, const std::string& topic) {
  const std::optional<TopicSnapshot> found = agent.find(topic);
  return found ? found->image() : nullptr;
}

Result<Agent> open_agent(AgentOptions& options, const Settings& properties,
                         const std::function<std::string(const Settings&)>& broker_refusal,
                         StartFindings& findings) {
  const auto given = properties.find("topicconf.guard.mode");
  const std::string_view mode = given == properties.end() ? "enforce" : trim(given->second);
  if (mode != "enforce" && mode != "observe")
    return Error(ErrorCode::kInvalidArgument, "topicconf.guard.mode: " + quote(mode) + " is no mode",
                 "use enforce or observe");
  Result<trash::Options> trash = trash::read_options(properties);
  if (!trash) return trash.error();
  findings.trash = std::move(*trash);
  findings.trash.directories = files::log_directories(properties);
  if (mode == "observe") findings.trash.keep = {};
  if (!options.broker_id) return Error(ErrorCode::kNotFound, "the broker has no id yet", "set broker.id");
  if (options.id.empty()) options.id = "kafka-" + std::to_string(*options.broker_id);
  options.restore_invalid = options.revert = mode == "enforce";
  options.remember_layouts = true;
  if (options.traits && mode == "enforce") options.traits->judges_alters = true;
  options.guard = std::make_shared<detail::GuardLink>(
      options.restore_invalid, model::Strictness{.for_kafka = true, .broker_refusal = broker_refusal});

  const SteadyClock::time_point deadline = SteadyClock::now() + options.ready_timeout;
  const std::vector<std::filesystem::path>& log_dirs = findings.trash.directories;
  Result<Agent> agent = open_paused(options, state_directories(options, log_dirs), deadline, findings);
  if (!agent) return agent;
  const usage::LogFiles files(log_dirs);
  findings.topics = files.topics();
  std::map<std::string, model::ImagePtr> remembered;
  for (const std::string& topic : findings.topics) remembered[topic] = image_of(*agent, topic);
  agent->start();
  // The guard says later what is in the way, if something is.
  std::ignore = agent->wait_until_in_sync(
      std::max(std::chrono::ceil<std::chrono::milliseconds>(deadline - SteadyClock::now()), 0ms));
  if (!options.guard->enforces) return agent;
  if (find_refusal(*agent)) options.guard->resume_producer_ids(kReadPatience);

  const bool loaded = agent->status().loaded;
  for (const auto& [topic, then] : remembered) {
    std::optional<Settings> known = find_unexplained(topic, then, *agent, options, files);
    if (!known) continue;
    findings.unexplained[topic] = {std::move(*known), then || loaded};
    if (const model::ImagePtr now = image_of(*agent, topic); now && is_bare(now))
      options.guard->distrust(*now, kRanOnOverrides);
  }
  return agent;
}

}  // namespace topicconf::guard
