// The doctor's writes.
#include <algorithm>

#include <fmt/format.h>

#include "admin/batches.h"
#include "admin/doctor/doctor.h"
#include "admin/transaction.h"
#include "async/wait.h"
#include "wire/config_payload.h"
#include "wire/paths.h"
#include "znodes/brokers.h"
#include "znodes/create.h"
#include "znodes/identity.h"
#include "znodes/retry.h"

namespace topicconf::admin::doctor {
namespace {

std::optional<std::string> content_of(const zk::Reply& znode) {
  return znode.missing() ? std::nullopt : std::optional(znode.data);
}

Error changed_since(const zk::Client& client, const std::string& path) {
  return {ErrorCode::kRefused,
          fmt::format("conflict: {} has changed since the doctor saw it", client.full_path(path)),
          "look at it again"};
}

async::Task<Result<void>> check_tree(zk::Client& client, const ClusterIdentity& expected) {
  const std::optional<znodes::Sighting> found = co_await znodes::look_at_tree(client);
  if (!found) co_return client.unreachable();
  if (!expected.is_same_cluster(found->identity))
    co_return Error(ErrorCode::kWrongCluster,
                    "these znodes belong to another cluster than " + client.ensemble().to_string(),
                    "check the address and the chroot");
  co_return co_await znodes::check_not_migrated(client);
}

/// With no change entry. An edit that is done already passes, so this is safe to repeat.
async::Task<Result<void>> edit_quietly(zk::Client& client, const ZnodeEdit& edit, bool dry_run) {
  const zk::Reply now = co_await client.send(zk::get(edit.path));
  if (!now.ok() && !now.missing()) co_return znodes::failure(client, now, "read", edit.path);
  if (content_of(now) == edit.after) co_return Result<void>();
  if (content_of(now) != edit.before) co_return changed_since(client, edit.path);
  if (dry_run) co_return Result<void>();

  zk::Request request =
      edit.after ? zk::set(edit.path, edit.after, now.stat.version) : zk::remove(edit.path, now.stat.version);
  if (now.missing()) {
    const std::string parent(zk::parent_of(edit.path));
    const Result<zk::Acl> acl = co_await znodes::inherit_acl(client, parent);
    if (!acl) co_return acl.error();
    request = zk::create(edit.path, edit.after, *acl);
  }
  const zk::Reply reply = co_await client.send(request);
  if (!reply.ok()) co_return znodes::failure(client, reply, std::span(&request, 1));
  co_return Result<void>();
}

async::Task<Result<void>> edit_all_quietly(const Context& context, const ClusterIdentity& cluster,
                                           const std::vector<ZnodeEdit>& edits, bool dry_run) {
  const auto attempt = [&]() -> async::Task<Result<void>> {
    Result<void> done = co_await check_tree(context.client, cluster);
    const auto step = [&](std::size_t i) -> async::Task<bool> {
      const Result<void> edited = co_await edit_quietly(context.client, edits[i], dry_run);
      if (done) done = edited;
      co_return edited.has_value();
    };
    if (done) co_await async::pipeline(context.client.loop(), edits.size(), step);
    co_return done;
  };
  co_return co_await znodes::retry(context.client, context.timeout, attempt);
}

std::string topic_of(const ZnodeEdit& edit) { return edit.path.substr(edit.path.rfind('/') + 1); }

async::Task<Result<WriteReport>> rewrite_configs(const Context& context, std::span<const ZnodeEdit> edits,
                                                 const WriteOptions& options) {
  Write write{.judging = Judging::kNone, .options = options};
  std::ranges::transform(edits, std::back_inserter(write.topics), topic_of);
  write.plan = [&](const ClusterView& view) -> Result<Plan> {
    Plan plan;
    for (const ZnodeEdit& edit : edits) {
      const zk::Reply& now = view.topics.at(topic_of(edit)).config;
      if (content_of(now) == edit.after) continue;
      if (content_of(now) != edit.before) return changed_since(context.client, edit.path);
      const Result<wire::ConfigPayload> payload =
          wire::decode_config(edit.after.value_or(""), *context.setup.catalogue);
      if (!payload || payload->form != wire::ConfigForm::kJson)
        return Error(ErrorCode::kInvalidArgument, "the repair of " + edit.path + " is no config",
                     "take it from `examine`");
      plan.report.topics.push_back({.topic = topic_of(edit),
                                    .action = TopicOutcome::Action::kAltered,
                                    .config_after = payload->settings});
      plan.steps.push_back(zk::set(edit.path, edit.after, now.stat.version));
      plan.announced.push_back(topic_of(edit));
    }
    return plan;
  };
  co_return co_await commit(context, write);
}

/// Empty if a broker reads the config as it was meant, and comes to no harm.
std::string why_not_announce(const Context& context, const ClusterView& view, const std::string& name) {
  const TopicView& topic = view.topics.at(name);
  if (topic.assignment.missing() || topic.marked) return "no broker hosts it";
  const Diagnoses found = examine_config(context, view.brokers, view.defaults, name, topic.config);
  const auto worst = std::ranges::min_element(found, {}, &Diagnosis::level);
  if (worst != found.end() && worst->level != Level::kWarning) return worst->cause;
  // If it was emptied by accident, an entry would make running brokers drop the overrides that they still
  // have.
  const Result<wire::ConfigPayload> payload =
      wire::decode_config(topic.config.data, *context.setup.catalogue);
  return payload && payload->form == wire::ConfigForm::kJson
             ? ""
             : "its config znode is missing, empty or unreadable";
}

async::Task<Result<WriteReport>> announce_configs(const Context& context, std::span<const std::string> topics,
                                                  const WriteOptions& options) {
  Write write{.topics = {topics.begin(), topics.end()}, .judging = Judging::kNone, .options = options};
  write.plan = [&](const ClusterView& view) {
    Plan plan;
    for (const std::string& name : topics) {
      TopicOutcome& outcome = plan.report.topics.emplace_back(TopicOutcome{.topic = name});
      if (const std::string obstacle = why_not_announce(context, view, name); !obstacle.empty()) {
        outcome.action = TopicOutcome::Action::kSkipped;
        outcome.warnings.push_back("not announced: " + obstacle);
      } else {
        plan.steps.push_back(zk::check(wire::config_path(name), view.topics.at(name).config.stat.version));
        plan.announced.push_back(name);
      }
    }
    return plan;
  };
  co_return co_await commit(context, write);
}

}  // namespace

async::Task<Result<void>> repair(const Context& context, const Repairs& repairs, const WriteOptions& options,
                                 const Progress& progress) {
  std::vector<ZnodeEdit> deletions;
  std::vector<ZnodeEdit> configs;
  for (const ZnodeEdit& edit : repairs.edits)
    (zk::parent_of(edit.path) == wire::kConfigTopics ? configs : deletions).push_back(edit);
  // Strays go first, since they keep Kafka's brokers from hearing of the rest.
  const Result<void> deleted =
      co_await edit_all_quietly(context, repairs.cluster, deletions, options.dry_run);
  if (!deleted) co_return deleted;

  const auto weigh = [&](std::size_t i) { return configs[i].after.value_or("").size(); };
  const auto write = [&](std::size_t first, std::size_t count) {
    return rewrite_configs(context, std::span(configs).subspan(first, count), options);
  };
  const Batching batching{.total = configs.size(), .weigh = weigh, .write = write, .progress = progress};
  const Result<WriteReport> report = co_await commit_batches(options, batching);
  if (!report) co_return report.error();
  co_return Result<void>();
}

async::Task<Result<void>> restore(const Context& context, const Repairs& repairs, bool dry_run) {
  std::vector<ZnodeEdit> edits = repairs.edits;
  for (ZnodeEdit& edit : edits) std::swap(edit.before, edit.after);
  const Result<void> possible = co_await edit_all_quietly(context, repairs.cluster, edits, true);
  if (!possible || dry_run) co_return possible;
  co_return co_await edit_all_quietly(context, repairs.cluster, edits, false);
}

async::Task<Result<WriteReport>> reannounce(const Context& context, const std::vector<std::string>& topics,
                                            std::size_t per_second, const WriteOptions& options,
                                            const Progress& progress) {
  async::Loop& loop = context.client.loop();
  async::Instant due = loop.now();
  const auto write = [&](std::size_t first, std::size_t count) -> async::Task<Result<WriteReport>> {
    if (!options.dry_run) co_await async::sleep(loop, due - loop.now());
    due = loop.now() + std::chrono::microseconds(count * 1'000'000 / per_second);
    const std::span<const std::string> batch = std::span(topics).subspan(first, count);
    co_return co_await announce_configs(context, batch, options);
  };
  Batching batching{.total = topics.size(),
                    .weigh = [](std::size_t /*index*/) { return 0U; },
                    .write = write,
                    .progress = progress};
  batching.most = std::min(batching.most, per_second);
  co_return co_await commit_batches(options, batching);
}

}  // namespace topicconf::admin::doctor
