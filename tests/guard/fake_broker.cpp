#include "guard/fake_broker.h"

#include <filesystem>
#include <utility>

#include <nlohmann/json.hpp>

#include "support/expect.h"
#include "znode/topic.h"

namespace topicconf::testing {
namespace {

std::string refusal_of(const Settings& overrides) {
  const auto retention = overrides.find("retention.ms");
  const bool bad =
      retention != overrides.end() && retention->second.find_first_not_of("-0123456789") != std::string::npos;
  return bad ? "Invalid value " + retention->second : "";
}

}  // namespace

FakeBroker::FakeBroker(const std::string& ensemble, Guarding how)
    : guarding(how),
      guard_options{.ensemble = ensemble,
                    .broker_id = 1,
                    .defaults = {{"log.retention.ms", "3600000"}},
                    .retention_check = std::chrono::minutes(5),
                    .ready_timeout = std::chrono::seconds(60),
                    .sweep_interval = {},
                    .collect = false,
                    .log = log.log_sink()},
      properties{{"log.dirs", disk.path()}, {"topicconf.trash.min.free", "1MB"}},
      zookeeper_(ensemble) {}

bool FakeBroker::start() {
  zookeeper_.init();
  reload_defaults();
  if (guarding == Guarding::kEarly) {
    start_guard();
    reload_defaults();
  }
  bool started = load_logs();
  if (started && guarding == Guarding::kLate) {
    start_guard();
    const Result<void> safe = guard_->check_loaded_logs();
    if (!safe) log.add(safe.error().message());
    started = safe.has_value();
  }
  if (!started) {
    stop();
    return false;
  }
  zookeeper_.add_broker(1);
  if (guard_) {
    watcher_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) guard_->watch();
    });
  }
  return true;
}

void FakeBroker::start_guard() {
  AgentOptions options = guard_options;
  findings_ = {};
  agent_ = must(guard::open_agent(options, properties, refusal_of, findings_));
  guard_.emplace(*agent_, options.guard, *this, logs, findings_,
                 GuardRecord{.starts_early = guarding == Guarding::kEarly}, Logger(options.log));
}

bool FakeBroker::load_logs() {
  std::map<std::string, Settings> configs;
  std::vector<std::string> listed = zookeeper_.children("/brokers/topics");
  if (guard_) listed.insert(listed.end(), findings_.topics.begin(), findings_.topics.end());
  for (const std::string& topic : listed) {
    const std::string refusal = refusal_of(configs[topic] = read("/config/topics/" + topic));
    if (refusal.empty()) continue;
    log.add(refusal);
    return false;
  }
  const std::lock_guard lock(mutex_);
  for (const auto& entry : std::filesystem::directory_iterator(disk.path())) {
    const std::string name = entry.path().filename();
    if (!name.ends_with("-0")) continue;
    const std::string topic = name.substr(0, name.size() - 2);
    logs_[topic] = {configs[topic], defaults_, configs[topic]};
    changed_.insert(topic);
  }
  return true;
}

void FakeBroker::stop() {
  watcher_.request_stop();
  if (guard_) guard_->note_unrest();
  watcher_ = {};
  guard_.reset();
  agent_.reset();
  logs_.clear();
}

Settings FakeBroker::read(const std::string& path) {
  std::unique_lock lock(zookeeper_mutex_);
  const zk::Reply znode = zookeeper_.send(zk::get(path));
  lock.unlock();
  using Found = follow::ConfigRead::Found;
  const follow::ConfigRead reading{.found = znode.ok() ? Found::kData : Found::kMissing,
                                   .data = znode.data,
                                   .stamp = znode::stamp_of(znode)};
  const std::optional<std::string> better = guard_ ? guard_->feeder().vet(path, reading) : std::nullopt;
  const auto json = nlohmann::json::parse(better.value_or(znode.data), nullptr, false);
  return json.is_object() && json.value("config", nlohmann::json()).is_object()
             ? json["config"].get<Settings>()
             : Settings();
}

void FakeBroker::create(const std::string& topic, const Settings& config) {
  {
    const std::lock_guard lock(zookeeper_mutex_);
    zookeeper_.create_topic(topic, config);
  }
  make_log(topic);
}

void FakeBroker::make_log(const std::string& topic) {
  const Settings config = read("/config/topics/" + topic);
  std::filesystem::create_directories(disk / (topic + "-0"));
  const std::lock_guard lock(mutex_);
  if (logs_.try_emplace(topic, Log{config, defaults_, config}).second) changed_.insert(topic);
  if (guard_) guard_->note_unrest();
}

void FakeBroker::delete_log(const std::string& topic) {
  std::filesystem::remove_all(disk / (topic + "-0"));
  const std::lock_guard lock(mutex_);
  logs_.erase(topic);
  changed_.insert(topic);
  if (guard_) guard_->note_unrest();
}

void FakeBroker::hear(const std::string& topic) {
  const Settings config = read("/config/topics/" + topic);
  guard_ ? guard_->feeder().feed_once(topic) : void(apply(topic, config));
}

std::string FakeBroker::runs(const std::string& topic, const std::string& key) const {
  const std::lock_guard lock(mutex_);
  const Log& found = logs_.at(topic);
  if (found.overrides.contains(key)) return found.overrides.at(key);
  return found.defaults.contains("log." + key) ? found.defaults.at("log." + key) : "";
}

Settings FakeBroker::loaded(const std::string& topic) const {
  const std::lock_guard lock(mutex_);
  return logs_.at(topic).loaded;
}

void FakeBroker::change_defaults_during_next_apply(const Settings& defaults) {
  const std::lock_guard lock(mutex_);
  racing_defaults_ = defaults;
}

std::string FakeBroker::apply(const std::string& topic, const Settings& overrides) {
  if (std::string refusal = refusal_of(overrides); !refusal.empty()) return refusal;
  const std::lock_guard lock(mutex_);
  const Settings defaults = defaults_;
  if (racing_defaults_) set_defaults_locked(*std::exchange(racing_defaults_, std::nullopt));
  if (const auto found = logs_.find(topic); found != logs_.end()) {
    found->second.overrides = overrides;
    found->second.defaults = defaults;
    changed_.insert(topic);
  }
  return "";
}

std::vector<std::string> FakeBroker::changed_topics() {
  const std::lock_guard lock(mutex_);
  ++looks;
  const std::set<std::string> changed = std::exchange(changed_, {});
  return {changed.begin(), changed.end()};
}

std::vector<Settings> FakeBroker::overrides(const std::string& topic) {
  const std::lock_guard lock(mutex_);
  return logs_.contains(topic) ? std::vector{logs_.at(topic).overrides} : std::vector<Settings>();
}

void FakeBroker::reload_defaults() {
  Settings dynamic = read("/config/brokers/1");
  dynamic.merge(read("/config/brokers/<default>"));
  const std::lock_guard lock(mutex_);
  set_defaults_locked(dynamic);
}

void FakeBroker::set_defaults_locked(const Settings& dynamic) {
  defaults_ = dynamic;
  defaults_.insert(guard_options.defaults.begin(), guard_options.defaults.end());
  ++defaults_version_;
  for (auto& [topic, found] : logs_) found.defaults = defaults_;
}

}  // namespace topicconf::testing
