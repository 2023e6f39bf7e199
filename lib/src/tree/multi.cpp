#include "tree/multi.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "tree/brokers.h"
#include "tree/failure.h"
#include "tree/room.h"
#include "znode/acl.h"
#include "znode/codec/change_entry.h"
#include "znode/paths.h"

namespace topicconf::tree {
namespace {

/// The first that exists counts. Our znodes must be no easier to change than a config, but a restore asks the
/// agents even where no config is left.
std::vector<std::string> acl_sources(const std::string& path) {
  const std::string parent(znode::parent_of(path));
  if (parent == znode::kQuestions || parent == znode::kAnswers) return {znode::kConfigTopics, parent};
  return {path.starts_with(znode::kOwnRoot) ? znode::kConfigTopics : parent};
}

bool needs_fence(const zk::Request& step) {
  const std::string_view parent = znode::parent_of(step.path);
  const bool writes = step.op == zk::Op::kCreate || step.op == zk::Op::kSet;
  return step.path == znode::kPolicy || step.path == znode::kCluster ||
         (writes && (parent == znode::kConfigTopics || parent == znode::kChanges ||
                     parent == znode::kDeleteTopics || parent == znode::kBrokerTopics));
}

/// The server checks a multi's steps in order. With this one last it checks them all, and then undoes them.
zk::Request failing_step() { return zk::check("/", -2); }

async::Task<Result<void>> send_once(const Result<Multi>& multi, Run run) {
  if (!multi) co_return multi.error();
  if (run == Run::kRehearsal) co_return co_await multi->rehearse();
  const zk::Reply reply = co_await multi->send();
  co_return multi->outcome(reply);
}

}  // namespace

Multi::Multi(zk::Client& client, const znode::Transaction& transaction) : client_(&client) {
  constexpr std::array kOps = {zk::Op::kCreate, zk::Op::kSet, zk::Op::kRemove, zk::Op::kCheck};
  for (const auto& [kind, path, data, version, mode, acl] : transaction.steps())
    steps_.push_back(
        {kOps.at(static_cast<std::size_t>(kind)), path, data, version, zk::Watch::kNo, mode, acl});
}

async::Task<Result<Multi>> Multi::fenced(zk::Client& client, const znode::Transaction& transaction,
                                         const znode::Fence& fence, const Signature& signature, Run run) {
  Multi multi(client, transaction);
  if (fence.policy_znode.ok() && std::ranges::count(multi.steps_, znode::kPolicy, &zk::Request::path) == 0)
    multi.steps_.push_back(zk::check(znode::kPolicy, fence.policy_znode.stat.version));
  Result<void> done = multi.add_entries(transaction, fence, signature);
  if (const zk::Reply& topics = fence.parents.at(znode::kBrokerTopics); topics.ok()) {
    multi.steps_.push_back(transaction.raises_fence()
                               ? zk::set(znode::kBrokerTopics, std::nullopt, topics.stat.version)
                               : zk::check(znode::kBrokerTopics, topics.stat.version));
  }
  // A KRaft controller raises the epoch as it takes over.
  if (fence.controller_epoch.ok())
    multi.steps_.push_back(zk::check(znode::kControllerEpoch, fence.controller_epoch.stat.version));
  if (done) done = co_await multi.finish(fence.parents, transaction.announced().size());
  const auto entries = std::ranges::count(multi.steps_, zk::Mode::kSequential, &zk::Request::mode);
  // An urgent single change still fits after the others have filled their share.
  const std::int64_t limit =
      entries > 1 || transaction.can_wait() ? znode::kBulkBacklogLimit : znode::kSingleBacklogLimit;
  WhenFull when_full = run == Run::kRehearsal ? WhenFull::kWarn : WhenFull::kRefuse;
  if (run == Run::kForReal && signature.by_hand) when_full = WhenFull::kCollect;
  if (done) done = co_await make_room(client, fence, entries, limit, when_full, multi.warnings_);
  if (!done) co_return done.error();
  co_return multi;
}

async::Task<Result<Multi>> Multi::unfenced(zk::Client& client, const znode::Transaction& transaction) {
  Multi multi(client, transaction);
  if (std::ranges::any_of(multi.steps_, needs_fence) || !transaction.announced().empty())
    co_return Error(ErrorCode::kInternal, "this write needs the fence");
  const std::map<std::string, zk::Reply> none;
  const Result<void> done = co_await multi.finish(none, 0);
  if (!done) co_return done.error();
  co_return multi;
}

Result<void> Multi::add_entries(const znode::Transaction& transaction, const znode::Fence& fence,
                                const Signature& signature) {
  if (transaction.announced().empty()) return {};
  const Result<EntryFormat> format = znode::choose_entry_format(fence.brokers, signature.format);
  if (!format) return format.error();
  if (*format == EntryFormat::kV1)
    write_id_ = fmt::format("{:016x}{:016x}", client_->loop().random(), client_->loop().random());
  std::map<std::string, std::int64_t> deletes = transaction.deletes();
  for (const std::string& topic : transaction.announced()) {
    znode::ChangeEntry entry{znode::ChangeEntry::Entity::kTopic,
                             topic,
                             signature.author,
                             signature.reason,
                             write_id_,
                             signature.rollback};
    entry.consented = true;
    if (!write_id_.empty()) short_entries_[steps_.size()] = znode::encode_entry(entry);
    if (transaction.writes().contains(topic)) entry.write = transaction.writes().at(topic);
    if (deletes.contains(topic)) entry.deletes = std::exchange(deletes, {});
    steps_.push_back(
        zk::create(znode::child_path(znode::kChanges, znode::kEntryPrefix),
                   write_id_.empty() ? znode::encode_quoted_entry(topic) : znode::encode_entry(entry), {},
                   zk::Mode::kSequential));
  }
  return {};
}

async::Task<Result<void>> Multi::finish(std::map<std::string, zk::Reply> acls, std::size_t topics) {
  std::string masked;
  for (zk::Request& step : steps_) {
    if (step.op != zk::Op::kCreate || !step.acl.empty()) continue;
    std::string source;
    for (const std::string& candidate : acl_sources(step.path)) {
      source = candidate;
      if (!acls.contains(source)) {
        zk::Reply read = co_await client_->send(zk::get_acl(source));
        acls[source] = std::move(read);
      }
      if (!acls[source].missing()) break;
    }
    if (!acls[source].ok()) co_return failure(*client_, acls[source], "read", source);
    step.acl = acls[source].acl;
    acls[step.path] = acls[source];
    if (masked.empty() && znode::is_masked(step.acl)) masked = source;
  }
  const auto measure = [this] { return zk::multi(steps_).bytes(client_->ensemble().chroot.size()); };
  std::size_t bytes = measure();
  if (bytes > zk::kMaxRequestBytes) {
    warnings_.emplace_back(
        "the write is too large to record more than its author, so the history of an agent that is away may "
        "not credit it");
    for (auto& [step, data] : short_entries_) steps_[step].data = std::move(data);
    bytes = measure();
  }
  if (bytes > zk::kMaxRequestBytes) {
    co_return Error(ErrorCode::kRefused,
                    fmt::format("the write is too large: {} bytes, where the limit of one transaction is {}",
                                bytes, zk::kMaxRequestBytes),
                    topics > 1
                        ? fmt::format("take about {} topics at a time", topics * zk::kMaxRequestBytes / bytes)
                        : "use smaller values, or fewer partitions");
  }
  if (masked.empty()) co_return Result<void>();
  // The usual cause is having no write rights at all, which is the more useful thing to say.
  const Result<void> allowed = co_await rehearse();
  if (!allowed) co_return allowed;
  co_return client_->denied("admin", masked).at("cannot copy an ACL for a new znode");
}

async::Task<Result<void>> Multi::rehearse() const {
  std::vector<zk::Request> steps = steps_;
  steps.push_back(failing_step());
  const zk::Reply reply = co_await client_->send(zk::multi(steps));
  if (!reply.answered()) co_return client_->unreachable();
  co_return reply.failed_step == steps_.size() ? Result<void>() : outcome(reply);
}

async::Future<zk::Reply> Multi::send() const {
  const bool alone = steps_.size() == 1 && steps_.front().op != zk::Op::kCheck;
  return client_->send(alone ? steps_.front() : zk::multi(steps_));
}

Result<void> Multi::outcome(const zk::Reply& reply) const {
  if (reply.ok()) return {};
  const zk::Request& step = steps_.at(reply.failed_step);
  if (reply.status == zk::Status::kNodeExists && step.mode == zk::Mode::kSequential) {
    return Error(
        ErrorCode::kRefused,
        fmt::format(
            "the next name under {} is taken, by a hand-made znode or because its counter has run out",
            client_->full_path(znode::kChanges)),
        "delete the child with the highest number");
  }
  // A znode that was there when the multi was planned has been deleted since.
  if (reply.missing()) return failure(*client_, {.status = zk::Status::kBadVersion}, "", step.path);
  if (reply.status != zk::Status::kNoAuth) return failure(*client_, reply, "", step.path);
  if (step.op == zk::Op::kCreate) return client_->denied("create", znode::parent_of(step.path));
  if (step.op == zk::Op::kRemove) return client_->denied("delete", znode::parent_of(step.path));
  return client_->denied(step.op == zk::Op::kSet ? "write" : "read", step.path);
}

async::Task<Result<void>> commit(zk::Client& client, const znode::Transaction& transaction,
                                 const znode::Fence& fence, const Signature& signature, Run run) {
  const Result<Multi> multi = co_await Multi::fenced(client, transaction, fence, signature, run);
  co_return co_await send_once(multi, run);
}

async::Task<Result<void>> commit_upkeep(zk::Client& client, const znode::Transaction& transaction, Run run) {
  const Result<Multi> multi = co_await Multi::unfenced(client, transaction);
  co_return co_await send_once(multi, run);
}

async::Task<Result<void>> commit_tree(zk::Client& client, const std::vector<NewZnode>& znodes, Run run) {
  std::vector<zk::Request> steps;
  steps.reserve(znodes.size());
  for (const auto& [path, data, acl] : znodes) steps.push_back(zk::create(path, data, acl));
  if (run == Run::kRehearsal) steps.push_back(failing_step());
  const zk::Reply made = co_await client.send_unrooted(zk::multi(steps));
  if (made.answered() && made.failed_step == znodes.size()) co_return Result<void>();
  if (made.status == zk::Status::kNoAuth)
    co_return znode::denied("create", znode::parent_of(steps.at(made.failed_step).path));
  if (!made.ok()) co_return failure(client, made, "create", "/");
  co_return Result<void>();
}

async::Task<Result<void>> remove_from_tree(zk::Client& client, const std::string& path) {
  const zk::Reply removed = co_await client.send_unrooted(zk::remove(path));
  if (!removed.ok() && !removed.missing()) co_return failure(client, removed, "delete", "/");
  co_return Result<void>();
}

async::Task<Result<void>> commit_acl(zk::Client& client, const std::string& path, const zk::Acl& acl) {
  const zk::Reply reply = co_await client.send(zk::set_acl(path, acl));
  if (!reply.ok() && !reply.missing()) co_return failure(client, reply, "admin", path);
  co_return Result<void>();
}

}  // namespace topicconf::tree
