#include "agent/publisher.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <topicconf/damage.h>
#include <topicconf/text.h>

#include "judge/consequences.h"
#include "judge/hazards.h"
#include "policy/policy_rules.h"
#include "znode/codec/agent_record.h"
#include "znode/paths.h"
#include "znode/reverts.h"

namespace topicconf::agent {
namespace {

using model::BrokerLayer;
using SteadyClock = std::chrono::steady_clock;

constexpr std::chrono::seconds kJustNow{1};
constexpr const char* kRestoreAll = "restart no broker, and run `topicconf restore --all`";
constexpr std::size_t kMostDescribed = 100;
constexpr std::size_t kMostDamageKept = std::size_t{64} << 10U;

/// A layer that has not been read yet hides nothing, as no topic is published before it.
BrokerLayer or_unread(const std::optional<BrokerLayer>& layer) {
  return layer.value_or(BrokerLayer{.known = true});
}

bool has_lost_config(const model::Image& image) {
  return image.state != TopicState::kOk && image.revision.config_czxid == 0;
}

/// Adds each value under its place, such as `rules.retention.limit`. A rule that is off has no severity.
void flatten(const document::Node& node, const std::string& place, Settings& values) {
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const std::string name =
        node.kind == document::Node::Kind::kMap ? node.children[i].key : std::to_string(i);
    flatten(node.children[i], place.empty() ? name : fmt::format("{}.{}", place, name), values);
  }
  if (node.kind == document::Node::Kind::kText && place != "version" &&
      !(node.text == "off" && place.ends_with(".severity")))
    values.emplace(place, node.text);
}

}  // namespace

Publisher::Publisher(const files::Setup& setup, StorageOptions storage, Logger log, bool borrow_defaults,
                     std::vector<std::string> command_flags)
    : catalogue_(setup.catalogue),
      setup_(setup),
      borrows_defaults_(borrow_defaults),
      ensemble_(setup.ensemble),
      command_flags_(std::move(command_flags)),
      log_(std::move(log)),
      cache_(std::make_shared<cache::Cache>(current_defaults(), log_)),
      records_(storage, ensemble_.to_string(), cache_, log_) {
  load(storage.saved);
  records_.recall_cuts();
  observe_layer(HistorySubject::kServerProperties, {});
}

void Publisher::load(store::SavedState& saved) {
  if (!saved.header) return;
  catalogue_ = saved.catalogue;
  cluster_ = saved.header->cluster;
  broker_ = saved.header->broker;
  publish_defaults();
  const std::shared_ptr<const model::Defaults> defaults = cache_->table().defaults();
  for (model::Image& recalled : saved.topics) {
    recalled.defaults = defaults;
    const auto image = std::make_shared<const model::Image>(std::move(recalled));
    cache_->table().put(image);
    if (image->state != TopicState::kOk) invalid_.emplace(image->name, image->state);
    if (has_lost_config(*image)) ++missing_configs_;
  }
  loaded_ = true;
  log_.info("serving {} topics from {} until ZooKeeper has been read", saved.topics.size(), saved.path);
}

void Publisher::complete(AgentStatus& status) const {
  for (Revert& revert : status.reverts.next) {
    const model::ImagePtr image = cache_->table().find(revert.topic);
    if (!status.in_sync || (image && image->state != TopicState::kOk)) continue;
    const Settings overrides = image ? TopicSnapshot(image, false).overrides() : Settings();
    for (Revert::Key& key : revert.keys)
      key.superseded = !image || znode::find_override(overrides, key.name) != key.temporary;
  }
  const std::shared_ptr<const model::Defaults> defaults = cache_->table().defaults();
  for (const std::string& problem : defaults->problems) {
    if (std::ranges::count(status.problems, problem) == 0) status.problems.push_back(problem);
  }
  status.defaults_assumed = defaults->assumed;
  status.failures = failures();
  for (const OutputFailure& failure : status.failures)
    status.problems.push_back(Error(ErrorCode::kInternal, failure.cause, failure.remedy).message());
  status.durable = records_.is_durable();
  const store::DeletedTopics::Counts deleted = records_.deleted().count();
  status.deleted_topics = deleted.deleted;
  // The follower has put there how many configs a tree that it refuses lacks.
  status.vanished_topics = deleted.vanished + std::max(status.vanished_topics, missing_configs_.load());
  if (status.vanished_topics >= model::kAlarmingVanished) {
    status.problems.push_back(
        fmt::format("{} topics have vanished from ZooKeeper with no deletion marker; {}",
                    status.vanished_topics, kRestoreAll));
  }
  status.recent_cuts = recent_cuts();
  status.history_dropped = records_.history().dropped();
  status.topics = cache_->table().size();
  status.subscriber_failures = cache_->subscriber_failures();
  status.policy = policy_tracker_.status();
  status.damage = damage(status.coverage);
  const std::lock_guard lock(mutex_);
  status.invalid_topics = invalid_;
  status.changes_applied = changes_;
}

std::vector<HistoryEntry> Publisher::history(const HistoryQuery& query) const {
  const model::ImagePtr image = cache_->table().find(query.topic);
  return records_.history().find(
      query, image ? std::optional(image->overrides.stored(image->catalogue())) : std::nullopt);
}

AgentMemory Publisher::remains() const {
  AgentMemory remains = records_.remains();
  remains.cluster_defaults =
      model::to_broker_settings(*cache_->table().defaults()->catalogue, layers().cluster.values);
  remains.broker_defaults = broker_defaults();
  return remains;
}

Settings Publisher::broker_defaults() const {
  return model::to_broker_settings(*cache_->table().defaults()->catalogue, layers().broker.values);
}

std::shared_ptr<Output> Publisher::add_output(std::string name) {
  records_.let_subscribers_go_first();
  const std::lock_guard lock(mutex_);
  return outputs_.emplace_back(std::make_shared<Output>(std::move(name)));
}

std::vector<OutputFailure> Publisher::failures() const {
  std::vector<OutputFailure> found;
  if (const std::optional<Error> disk = records_.disk_problem())
    found.push_back({"cache", disk->cause(), disk->remedy()});
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<Output>& output : outputs_) {
    if (std::optional<OutputFailure> failure = output->failure()) found.push_back(std::move(*failure));
  }
  return found;
}

std::optional<std::vector<std::uint64_t>> Publisher::output_marks() const {
  const bool heard = cache_->drain({});
  const std::lock_guard lock(mutex_);
  if (!heard && !outputs_.empty()) return std::nullopt;
  std::vector<std::uint64_t> marks(outputs_.size());
  std::ranges::transform(outputs_, marks.begin(), &Output::accepted);
  return marks;
}

bool Publisher::outputs_have_reached(const std::vector<std::uint64_t>& marks) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::equal(marks, std::span(outputs_).first(marks.size()), std::less_equal(), {},
                            &Output::finished);
}

OutputRecord Publisher::output_record() const {
  const std::size_t vanished = records_.deleted().count().vanished + missing_configs_.load();
  return {.failures = failures(),
          .vanished_topics = vanished >= model::kAlarmingVanished ? vanished : 0,
          .cuts = recent_cuts()};
}

RecentCuts Publisher::recent_cuts() const {
  return records_.recent_cuts(policy_tracker_.policy().value_or(Policy()));
}

std::vector<std::string> Publisher::command_flags() const {
  std::vector<std::string> flags = {"--zookeeper", ensemble_.to_string()};
  flags.insert(flags.end(), command_flags_.begin(), command_flags_.end());
  return flags;
}

bool Publisher::just_mended(const std::string& topic) const {
  const std::lock_guard lock(mutex_);
  const auto found = mended_.find(topic);
  return found != mended_.end() && SteadyClock::now() - found->second < kJustNow;
}

std::vector<Problem> Publisher::damage(const std::optional<GuardCoverage>& brokers) const {
  std::vector<std::string> topics;
  {
    const std::lock_guard lock(mutex_);
    for (auto at = invalid_.begin(); at != invalid_.end() && topics.size() < kMostDescribed; ++at)
      topics.push_back(at->first);
  }
  const bool many_are_missing = missing_configs_.load() >= model::kAlarmingVanished;
  std::vector<Problem> problems;
  for (const std::string& topic : topics) {
    const model::ImagePtr image = cache_->table().find(topic);
    if (!image) continue;
    std::optional<Problem> problem =
        describe_damage({image, false}, brokers, ensemble_.to_string(), command_flags_);
    if (!problem) continue;
    if (many_are_missing && has_lost_config(*image)) problem->remedy = kRestoreAll;
    problems.push_back(std::move(*problem));
  }
  return problems;
}

std::optional<Settings> Publisher::restorable(std::string_view topic) const {
  const model::ImagePtr image = cache_->table().find(topic);
  if (!image || !image->nothing_skipped || image->damage == model::Damage::kDenied) return std::nullopt;
  Settings good = image->overrides.stored(*catalogue_);
  // It may come from a cache file that was written under another release of the broker.
  std::vector<std::string> faults;
  model::Overrides::parse(*catalogue_, good, faults);
  if (!faults.empty() || !fault_for_kafka(*catalogue_, good).empty()) return std::nullopt;
  return good;
}

std::optional<model::Revision> Publisher::revision(std::string_view topic) const {
  const model::ImagePtr image = cache_->table().find(topic);
  return image ? std::optional(image->revision) : std::nullopt;
}

void Publisher::for_each_topic(const std::function<void(std::string_view)>& visit) const {
  cache_->table().for_each([&](const model::ImagePtr& image) { visit(image->name); });
}

follow::ConfigRead Publisher::in_context(follow::ConfigRead reading) const {
  reading.in_sync = !cache_->stale();
  reading.migrating = has_left_zookeeper(known_.migration);
  return reading;
}

void Publisher::distrust(const model::Image& seen, const std::string& cause) {
  const model::ImagePtr before = cache_->table().find(seen.name);
  if (!before || before->state != TopicState::kOk || before->revision != seen.revision) return;
  const auto after = std::make_shared<const model::Image>(model::Image{
      .name = before->name,
      .defaults = before->defaults,
      .faults = {fmt::format("{}{}: {}", ensemble_.chroot, znode::config_path(seen.name), cause)},
      .revision = before->revision,
      .state = TopicState::kUntrusted,
      .exists = true,
      .damage = model::Damage::kReadAsEmpty});
  publish(before, after, {.origin = {Cause::kRefresh}, .zxid = before->revision.config_mzxid});
}

bool Publisher::apply_topic(std::string_view topic, const model::Revision& revision,
                            const follow::ConfigRead& reading) {
  model::ImagePtr before = cache_->table().find(topic);
  if (!before) before = cache_->table().absent(topic);
  model::Image judged = next_image(*before, revision, in_context(reading), ensemble_.chroot);
  if (judged.revision == before->revision && judged.damage == before->damage &&
      judged.nothing_skipped == before->nothing_skipped && judged.reads_like(*before))
    return false;
  const auto after = std::make_shared<const model::Image>(std::move(judged));
  publish(before, after, reading);

  return !reading.announced && before->revision.topic_epoch == revision.topic_epoch &&
         after->state == TopicState::kOk && !after->reads_like(*before) && !after->properties_text;
}

std::string Publisher::harm(std::string_view topic) const {
  const TopicSnapshot config = cache_->handle(topic).snapshot();
  return judge::find_harm(config, {known_.releases, known_.tiered_storage()}).value_or(Problem()).cause;
}

judge::KnownBrokers Publisher::any_brokers() const {
  const auto defaults = std::make_shared<model::Defaults>(*cache_->table().defaults());
  defaults->known = false;
  return judge::KnownBrokers::alike(known_, defaults);
}

judge::DefaultLayers Publisher::layers() const {
  const std::lock_guard lock(mutex_);
  return layers_;
}

void Publisher::remove_topic(std::string_view topic, const follow::ConfigRead& reading) {
  const model::ImagePtr absent = cache_->table().absent(topic);
  if (const model::ImagePtr known = cache_->table().find(topic)) return publish(known, absent, reading);
  if (loaded_ && records_.has_entries_for(topic))
    records_.observe({absent, absent, reading.origin.cause, reading.zxid, std::chrono::system_clock::now()},
                     false, [] {});
}

void Publisher::publish(const model::ImagePtr& before, const model::ImagePtr& after,
                        const follow::ConfigRead& reading) {
  {
    const std::lock_guard lock(mutex_);
    if (loaded_ && !before->reads_like(*after)) ++changes_;
    if (has_lost_config(*before)) --missing_configs_;
    if (has_lost_config(*after)) ++missing_configs_;
    if (after->state != TopicState::kOk) {
      invalid_.insert_or_assign(after->name, after->state);
    } else if (before->state != TopicState::kOk) {
      invalid_.erase(after->name);
      const SteadyClock::time_point now = SteadyClock::now();
      std::erase_if(mended_, [&](const auto& topic) { return now - topic.second >= kJustNow; });
      if (after->exists) mended_.insert_or_assign(after->name, now);
    }
  }
  const bool initial = !loaded_ && !before->exists;
  using Clock = std::chrono::system_clock;
  store::TopicStep step{before,
                        after,
                        reading.origin.cause,
                        reading.zxid,
                        reading.stamp.mtime == 0
                            ? Clock::now()
                            : Clock::time_point(std::chrono::milliseconds(reading.stamp.mtime)),
                        reading.removal};
  // An agent that writes over damage is the last to see it.
  if (!after->faults.empty() && catalogue_->strictness().for_kafka && !reading.data.empty())
    step.damage = "; the znode held: " + printable(reading.data.substr(0, kMostDamageKept));
  records_.observe(std::move(step), initial, [&] {
    cache_->publish({.before = before, .after = after, .origin = reading.origin, .initial = initial});
  });
  policy_tracker_.update(before, after, !initial);
  if (after->state != TopicState::kOk && after->faults != before->faults) {
    log_.warn("topic {} is {}: {}", after->name,
              after->state == TopicState::kInvalid ? "invalid, and this agent keeps its last good config"
                                                   : "untrusted, as no good config of it is known",
              fmt::join(after->faults, "; "));
  }
}

void Publisher::apply_layer(Source layer, std::string_view path, const follow::ConfigRead& reading) {
  std::optional<BrokerLayer>& current = layer == Source::kBroker ? broker_ : cluster_;
  const BrokerLayer previous = current.value_or(BrokerLayer());
  BrokerLayer next = next_layer(*catalogue_, previous, layer, in_context(reading), path);
  const bool differs = next != current;
  for (const std::string& problem : next.problems) {
    if (std::ranges::find(previous.problems, problem) == previous.problems.end()) log_.warn("{}", problem);
  }
  current = std::move(next);
  if (differs) publish_defaults();
  if (current->known && reading.found != follow::ConfigRead::Found::kDenied)
    observe_layer(
        layer == Source::kBroker ? HistorySubject::kBrokerDefaults : HistorySubject::kClusterDefaults,
        reading.stamp, reading.origin);
  if (differs) records_.set_layers(or_unread(cluster_), or_unread(broker_));
}

BrokerLayer Publisher::layer(Source layer) const {
  const judge::DefaultLayers all = layers();
  return layer == Source::kBroker ? all.broker : all.cluster;
}

void Publisher::observe_layer(HistorySubject subject, const model::Stamp& stamp, const Origin& origin) {
  const bool is_file = subject == HistorySubject::kServerProperties;
  if (is_file && !(setup_.has_defaults() && setup_.server.defaults_known)) return;
  SourceRead source{subject, {.stamp = stamp}};
  source.origin.requester = origin.requester;
  if (subject != HistorySubject::kClusterDefaults) source.broker = setup_.server.broker_id;
  bool is_higher = true;
  for (const auto& [name, layer] : {std::pair(HistorySubject::kBrokerDefaults, or_unread(broker_).values),
                                    std::pair(HistorySubject::kClusterDefaults, or_unread(cluster_).values),
                                    std::pair(HistorySubject::kServerProperties, setup_.file)}) {
    Settings values = model::to_settings(*catalogue_, layer);
    if (name == subject) {
      source.now.values = std::move(values);
      is_higher = false;
    } else if (is_higher) {
      for (const auto& [key, value] : values) source.shadowed.push_back(key);
    } else {
      source.below.merge(values);
    }
  }
  records_.observe(std::move(source));
}

void Publisher::apply_policy(const Result<Policy>& policy, const model::Stamp& stamp,
                             const model::PolicyAuthor& last_writer) {
  policy_tracker_.set_policy(policy, stamp.czxid != 0);
  if (!policy) return;
  Settings values;
  flatten(policy::to_document(*policy), "", values);
  SourceRead source{
      .now = {std::move(values), stamp}, .origin = {Cause::kRefresh}, .removed = last_writer.removed};
  if (stamp.czxid == 0 ? last_writer.removed != 0 : last_writer.zxid == stamp.mzxid)
    source.origin = {Cause::kRefresh, last_writer.author, last_writer.reason};
  records_.observe(std::move(source));
  records_.note_policy(stamp.czxid == 0 ? std::nullopt : std::optional(policy->to_json()),
                       last_writer.removed != 0);
}

void Publisher::reload(const files::Setup& setup) {
  setup_ = setup;
  publish_defaults();
  observe_layer(HistorySubject::kServerProperties, {});
}

znode::BrokerRecord Publisher::own_record(const std::string& cluster_id) const {
  const std::optional<Problem> mismatch = setup_.find_mismatch(cluster_id);
  if (mismatch && mismatch->level >= Problem::Level::kSerious) return {};
  znode::BrokerRecord record{.release = setup_.release, .traits = setup_.traits};
  if (!setup_.has_defaults()) return record;
  record.defaults = model::to_settings(*catalogue_, setup_.file);
  std::erase_if(*record.defaults,
                [](const auto& setting) { return find_builtin_key(setting.first) == nullptr; });
  return record;
}

bool Publisher::apply_cluster(const ClusterInfo& cluster) {
  const auto rules = [](const std::optional<ClusterReleases>& releases) {
    const ClusterReleases known = releases.value_or(ClusterReleases{.newest = {{{}, {}}}});
    return std::tuple(known.oldest.range.last, known.newest.range);
  };
  const bool judges_otherwise = rules(cluster.releases) != rules(catalogue_->releases());
  // A config that has vanished means something else from then on.
  const bool migration_began = has_left_zookeeper(cluster.migration) && !has_left_zookeeper(known_.migration);
  if (const std::optional<Problem> news = describe_migration(cluster.migration);
      cluster.migration == Migration::kDualWrite && known_.migration != cluster.migration && news)
    log_.warn("{}", news->message());
  known_ = cluster;

  known_.given = setup_.origin;
  if (judges_otherwise) {
    catalogue_ = catalogue_->for_releases(cluster.releases);
    records_.set_releases(cluster.releases);
  }
  publish_defaults();
  return (judges_otherwise || migration_began) && cache_->table().size() > 0;
}

model::Layer Publisher::running_defaults() const {
  const std::optional<BrokerId> own = setup_.server.broker_id;
  const auto guard = std::ranges::find_if(known_.defaults, [&](const BrokerDefaults& told) {
    return told.origin == DefaultsOrigin::kGuard &&
           (own ? told.broker == own : known_.unknown_defaults.empty());
  });
  if (guard == known_.defaults.end() || !setup_.has_defaults()) return setup_.file;
  // A guard tells only of Kafka's own keys.
  Settings values = model::to_settings(*catalogue_, setup_.file);
  std::erase_if(values, [](const auto& setting) { return find_builtin_key(setting.first) != nullptr; });
  values.insert(guard->values.begin(), guard->values.end());
  return model::to_layer(*catalogue_, values);
}

std::shared_ptr<const model::Defaults> Publisher::current_defaults() const {
  const bool borrows = borrows_defaults_ && !setup_.has_defaults() && !known_.defaults.empty();
  const std::shared_ptr<model::Defaults> defaults = model::make_defaults(
      catalogue_, borrows ? model::to_layer(*catalogue_, known_.defaults.front().values) : running_defaults(),
      or_unread(cluster_), or_unread(broker_));
  std::vector<std::string>& problems = defaults->problems;
  defaults->assumed = !setup_.has_defaults() && !borrows;
  if (!setup_.server.defaults_known && !borrows) {
    defaults->known = false;
    problems.insert(problems.end(), setup_.server.warnings.begin(), setup_.server.warnings.end());
  }
  const auto differs = [&](const BrokerDefaults& other) {
    return other.values != known_.defaults.front().values;
  };
  if (borrows && std::ranges::any_of(known_.defaults, differs))
    problems.push_back("the brokers' defaults differ, and these are from " + known_.defaults.front().source +
                       "; see `topicconf cluster show`");
  if (borrows && !known_.unknown_defaults.empty())
    problems.push_back(fmt::format("these defaults are from {}, and those of broker {} are not known",
                                   known_.defaults.front().source, fmt::join(known_.unknown_defaults, ", ")));
  if (const std::optional<Problem> mismatch = setup_.find_mismatch(known_.cluster_id);
      mismatch && mismatch->level >= Problem::Level::kSerious) {
    defaults->known = false;
    problems.push_back(mismatch->message());
  }
  if (const std::optional<Problem> migration = describe_migration(known_.migration))
    problems.push_back(migration->message());
  return defaults;
}

void Publisher::publish_defaults() {
  {
    const std::lock_guard lock(mutex_);
    layers_ = {setup_.file, or_unread(cluster_), or_unread(broker_)};
  }
  const std::shared_ptr<const model::Defaults> next = current_defaults();
  const std::shared_ptr<const model::Defaults> before = cache_->table().defaults();
  if (*next == *before) return;
  cache_->publish_defaults(next, !loaded_);
  policy_tracker_.warn_of_losses(before);
  policy_tracker_.recount();
}

void Publisher::set_in_sync(bool in_sync) {
  loaded_ = loaded_ || in_sync;
  if (!in_sync && !cache_->stale()) records_.note_current();
  cache_->set_stale(!in_sync);
}

void Publisher::fill_record(AgentRecord& record) const {
  record.durable = records_.is_durable();
  const std::lock_guard lock(mutex_);
  record.rejected_total = invalid_.size();
  record.rejected.clear();
  for (auto topic = invalid_.begin();
       topic != invalid_.end() && record.rejected.size() < znode::kMostRejected; ++topic) {
    record.rejected.push_back(topic->first);
  }
}

}  // namespace topicconf::agent
