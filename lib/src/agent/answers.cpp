// Joins the meter to the agent's callers, and answers those who ask through ZooKeeper.
#include <algorithm>
#include <future>

#include "agent/impl.h"
#include "base/guard.h"
#include "znode/codec/change_entry.h"

namespace topicconf {
namespace {

void add_leaders(detail::GuardLink& guard, model::HeldReplicas& held) {
  for (auto& [topic, replicas] : held.topics) {
    for (model::HeldReplica& replica : replicas) replica.leads = guard.leads(topic, replica.partition);
  }
}

}  // namespace

void Agent::Impl::locate_logs(const files::Setup& setup) {
  const std::lock_guard lock(owner_mutex_);
  owner_ = {
      .directories = options.log_dirs.empty() ? setup.server.log_dirs : options.log_dirs,
      .broker = setup.server.broker_id,
      .retention_check = options.retention_check ? options.retention_check : setup.server.retention_check,
      .agent = options.id,
      .is_this_process = options.guard || options.traits,
      .cleans = setup.traits.value_or(BrokerTraits()).cleans};
}

usage::LogOwner Agent::Impl::log_owner() const {
  const std::string cluster_id = tracker.status().cluster.value_or(ClusterIdentity()).cluster_id;
  const std::lock_guard lock(owner_mutex_);
  usage::LogOwner owner = owner_;
  owner.cluster_id = cluster_id;
  return owner;
}

void Agent::Impl::measure(const UsageQuery& query, const usage::Meter::Done& done) {
  const std::shared_ptr<detail::GuardLink>& guard = options.guard;
  const std::filesystem::path file = guard ? guard->command_line.file : options.server_properties;
  if (query.topics.empty() && !query.in_depth) return meter->measure(query, done);
  const auto complete = [query, done, guard, file,
                         catalogue = publisher.cache().table().defaults()->catalogue](BrokerUsage usage) {
    if (usage.directories.empty()) return done(std::move(usage));  // It may be the loop that calls.
    if (guard) guard->add_live_facts(query.topics, usage);
    if (query.topics.empty() && !file.empty()) {
      Result<NextStart> next =
          files::read_next_start(file, *catalogue, guard ? guard->command_line.overrides : Settings());
      if (next) usage.next_start = std::move(*next);
    }
    done(std::move(usage));
  };
  meter->measure(query, complete);
}

void Agent::Impl::measure_loss(std::vector<std::string> topics,
                               std::function<void(std::shared_ptr<const BrokerUsage>)> done) {
  using Logs = std::shared_ptr<const BrokerUsage>;
  const auto once = [waiting = std::make_shared<decltype(done)>(std::move(done))](const Logs& logs) {
    if (*waiting) std::exchange(*waiting, nullptr)(logs);
  };
  thread.loop().post([this, once, topics = std::move(topics)] {
    // A disk that hangs must not hold up the history.
    measure_patience_ = thread.loop().after(std::chrono::seconds(1), [once] { once(nullptr); });
    meter->measure({topics}, [this, once](BrokerUsage usage) {
      thread.loop().post(
          [once, logs = std::make_shared<const BrokerUsage>(std::move(usage))] { once(logs); });
    });
  });
}

znode::MemoryAnswer Agent::Impl::recall(const znode::Question& question) {
  const AgentStatus status = tracker.status();
  const std::vector<model::ImagePtr> images = publisher.cache().table().all();  // First, as in Recovery.
  znode::MemoryAnswer answer{{.remains = remains(true), .cluster = status.cluster}, images.size()};
  Recovery& memory = answer.memory;
  if (const auto now = std::chrono::system_clock::now(); !status.in_sync) {
    memory.stale_since = status.stale_since.value_or(now);
    answer.stale_for = std::chrono::floor<std::chrono::milliseconds>(now - *memory.stale_since);
  }
  answer.weight += memory.remains.topics.size();
  for (const auto& [topic, layouts] : memory.remains.layouts)
    answer.weight += layouts.empty() ? 0 : layouts.back().partitions.size();

  const std::set<std::string> named(question.topics.begin(), question.topics.end());
  const auto is_wanted = [&](const std::string& topic) {
    return question.parts > 0 && std::hash<std::string>()(topic) % question.parts == question.part &&
           (named.empty() || named.contains(topic));
  };
  std::erase_if(memory.remains.topics, [&](const DeletedTopic& gone) { return !is_wanted(gone.topic); });
  std::erase_if(memory.remains.layouts, [&](const auto& layouts) { return !is_wanted(layouts.first); });
  std::erase_if(memory.remains.reverts, [&](const auto& revert) { return !is_wanted(revert.first); });
  if (question.parts == 0) {
    memory.remains.policy.clear();
    return answer;
  }
  for (const model::ImagePtr& image : images) {
    if (is_wanted(image->name))
      memory.cached.push_back(TopicReport::of({image, !status.in_sync}, TopicReport::Detail::kOverrides));
  }
  // A restore needs the history only to tell which values were temporary.
  memory.history = publisher.history({.limit = options.history_limit});
  std::set<std::string> temporary;
  for (const HistoryEntry& entry : memory.history) {
    if (entry.origin.reason.find(znode::kTemporaryMark) != std::string::npos && is_wanted(entry.topic))
      temporary.insert(entry.topic);
  }
  std::erase_if(memory.history, [&](const HistoryEntry& entry) { return !temporary.contains(entry.topic); });
  return answer;
}

async::Future<std::string> Agent::Impl::answer(const znode::Question& question) {
  const async::Promise<std::string> text;
  async::Future<std::string> future = text.future();
  const auto reply = [this, text](std::string encoded) {
    thread.loop().post([text, encoded = std::move(encoded)] { text.set(encoded); });
  };
  const std::set<std::string> topics(question.topics.begin(), question.topics.end());
  if (question.kind == znode::Question::kHistory) {
    text.set(options.history_limit == 0
                 ? znode::encode_refusal("it keeps no history")
                 : znode::encode_entries({publisher.history(question.history), !publisher.cache().stale(),
                                          publisher.records().history().dropped()}));
  } else if (question.kind == znode::Question::kTrash || question.kind == znode::Question::kTrashNews) {
    const auto work = [guard = options.guard, question] {
      // Nobody reads the answer to news, so it is kept short.
      const std::vector<std::string> wanted =
          question.kind == znode::Question::kTrash ? question.topics : std::vector<std::string>(1);
      const std::optional<model::BrokerTrash> trash = guard->ask_trash(wanted, question.orders);
      return trash ? znode::encode_trash(*trash) : znode::encode_refusal("its guard is starting or stopping");
    };
    if (!meter->work_out(work, reply)) text.set(znode::encode_refusal(usage::kStillReading));
  } else if (question.kind == znode::Question::kMemory) {
    const auto work = [this, question, reply] { reply(znode::encode_memory(recall(question))); };
    if (!meter->work_for_owner(work)) text.set(znode::encode_refusal(usage::kStillReading));
  } else if (question.kind == znode::Question::kReplicas) {
    const bool opens = publisher.setup().traits.value_or(BrokerTraits()).opens_without_acls;
    meter->find_replicas(topics, [reply, opens, guard = options.guard,
                                  defaults = publisher.broker_defaults()](model::HeldReplicas held) {
      held.defaults = defaults;
      held.opens_without_acls = opens;
      if (guard) add_leaders(*guard, held);
      reply(znode::encode_replicas(held));
    });
  } else {
    measure({question.topics, question.in_depth},
            [reply](const BrokerUsage& usage) { reply(znode::encode_usage(usage)); });
  }
  return future;
}

Result<BrokerUsage> Agent::usage(const std::vector<std::string>& topics,
                                 std::chrono::milliseconds timeout) const {
  return guarded([&]() -> Result<BrokerUsage> {
    const auto answer = std::make_shared<std::promise<BrokerUsage>>();
    std::future<BrokerUsage> future = answer->get_future();
    impl_->measure({topics}, [answer](BrokerUsage usage) { answer->set_value(std::move(usage)); });
    if (future.wait_for(async::bounded(timeout)) == std::future_status::ready) return future.get();
    return Error(ErrorCode::kUnavailable, "the log directories were not read in time",
                 "try again, or check the broker's disks");
  });
}

}  // namespace topicconf
