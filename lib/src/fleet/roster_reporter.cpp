#include "fleet/roster_reporter.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "tree/failure.h"
#include "tree/upkeep.h"
#include "znode/codec/agent_record.h"
#include "znode/paths.h"

namespace topicconf::fleet {
namespace {

using namespace std::chrono_literals;

constexpr async::Duration kLeastPause = 250ms;  // At most four writes a second, however many changes come.
/// After so many reports in a row of other tools' changes, for which nobody waits, one a second is enough.
constexpr int kLongStream = 8;
constexpr async::Duration kDeniedPause = 1min;
constexpr const char* kRosterSubject = "roster";
constexpr const char* kDuplicateSubject = "duplicate";

}  // namespace

RosterReporter::RosterReporter(follow::Context& context, AgentFacts& facts, const Options& options,
                               Progress progress)
    : context_(context),
      facts_(facts),
      options_(options),
      progress_(std::move(progress)),
      path_(znode::child_path(znode::kAgents, context.options.id)),
      instance_path_(fmt::format("{}/{:016x}", path_, context.loop().random())),
      wake_(context.loop()),
      record_{.host = options.host,
              .broker_id = context.options.broker_id,
              .change_expiry = options.change_expiry} {}

void RosterReporter::on_watch(const std::string& path) {
  if (path != path_) return;
  joined_ = false;
  wake_.raise();
}

async::Task<> RosterReporter::run() {
  joined_ = withdrawn_ = false;
  for (;;) {
    wake_.clear();
    if (!may_speak()) {
      if (std::exchange(ever_joined_, false)) co_await leave();
      record_.stopped = joined_ = false;
      record_.position.reset();
      co_await options_.guard->wait_until_it_sees(context_.loop());
      continue;
    }
    Result<void> done;
    if (!std::exchange(joined_, true)) done = co_await join();
    if (done) done = co_await report();

    if (done) {
      context_.tracker.clear(kRosterSubject);
      // A sweep can reject a topic without waking us, and outputs never do.
      const async::Duration pause = outputs_.behind ? kLeastPause / 2 : follow::kPollInterval;
      co_await wake_.wait(pause);
      continue;
    }
    joined_ = false;
    const bool denied = done.error().code() == ErrorCode::kPermissionDenied;
    if (denied) {
      context_.shared_history.lose_record();
      context_.tracker.report(kRosterSubject,
                              done.error().at("this agent is not on the roster, so --wait cannot see it"));
    }
    co_await async::sleep(context_.loop(), denied ? kDeniedPause : follow::kPollInterval);
  }
}

/// The connection may have been lost since the record was put together, so its note is taken only now.
std::string RosterReporter::encode(AgentRecord record) const {
  record.newest_read = context_.shared_history.note();
  return znode::encode_record(record);
}

async::Task<Result<void>> RosterReporter::join() {
  zk::Client& client = context_.client;
  const std::string record = encode(record_);
  // It counts only while it is no older than the record, which this writes.
  guard_record_.reset();
  std::ignore = co_await tree::ensure_shared_parents(client);  // The answerer tries again, and reports.
  Result<void> done = co_await tree::ensure_own_root(client);
  if (done) done = co_await tree::ensure_znode(client, znode::kAgents, znode::kOwnRootData);
  if (done) done = co_await tree::ensure_znode(client, path_, record);
  if (done) done = co_await tree::ensure_znode(client, instance_path_, record, zk::Mode::kEphemeral);
  OutputRecord outputs = facts_.output_record();
  outputs.behind = std::exchange(outputs_, {}).behind;
  if (done) done = co_await write_again(outputs);
  if (done && options_.guard) {
    const std::string guard_path = znode::child_path(znode::kGuards, context_.options.id);
    done = co_await tree::ensure_znode(client, znode::kGuards, znode::kOwnRootData);
    if (done) done = co_await tree::ensure_znode(client, guard_path, znode::kOwnRootData);
  }
  if (!done) co_return done;

  const zk::Reply instances = co_await client.send(zk::list(path_, zk::Watch::kYes));
  if (!instances.ok()) co_return tree::failure(client, instances, "read", path_);
  std::size_t others = 0;
  for (const std::string& name : instances.names) {
    const std::string instance = znode::child_path(path_, name);
    if (instance == instance_path_) continue;
    ++others;
    if (ever_joined_) continue;
    // On this host it is probably our own last run, killed. If it is alive it comes back, as a true
    // duplicate.
    const zk::Reply other = co_await client.send(zk::get(instance));
    if (znode::decode_record(other.data).value_or(AgentRecord()).host == record_.host)
      std::ignore = co_await tree::remove_znode(client, instance);
    joined_ = false;
  }
  if (others == instances.names.size()) joined_ = false;
  if (std::exchange(ever_joined_, true) && others > 0) {
    context_.tracker.report(
        kDuplicateSubject,
        Error(ErrorCode::kAlreadyExists, "another agent is running with the id " + context_.options.id,
              "give each its own --id"));
  } else {
    context_.tracker.clear(kDuplicateSubject);
  }
  co_return Result<void>();
}

async::Task<Result<void>> RosterReporter::report() {
  AgentRecord next = record_;
  const std::uint64_t own_entries = context_.own_entries;
  if (!progress_(next)) co_return Result<void>();
  facts_.fill_record(next);
  next.newest_read = context_.shared_history.note();
  const std::shared_ptr<detail::GuardLink>& guard = options_.guard;
  const bool same = guard ? next == unconfirmed_ && guard->latest() == guard_record_ : next == record_;
  if (same && look_at_outputs(next) == outputs_) co_return Result<void>();
  AgentRecord unconfirmed = next;
  std::optional<GuardRecord> found;
  if (guard) found = co_await ask_guard(next);
  if (guard && !found) co_return Result<void>();
  co_await follow::wait_until_recorded(context_);
  const bool durable = co_await facts_.wait_until_stored(context_.loop());
  unconfirmed.durable = next.durable = durable;  // That very write may have failed.

  const OutputRecord outputs = look_at_outputs(next);
  const Result<void> written = co_await write(next, found, outputs);
  if (!written) co_return written;
  outputs_ = outputs;
  record_ = std::move(next);
  unconfirmed_ = unconfirmed;
  guard_record_ = std::move(found);
  co_await rest(own_entries);
  co_return Result<void>();
}

async::Task<> RosterReporter::rest(std::uint64_t own_entries) {
  async::Loop& loop = context_.loop();
  const bool goes_on =
      own_entries == stream_.own_entries && loop.now() < stream_.rested + follow::kPollInterval / 2;
  stream_.reports = goes_on ? std::min(stream_.reports + 1, kLongStream) : 0;
  const async::Instant end =
      loop.now() + (stream_.reports == kLongStream ? follow::kPollInterval : kLeastPause);
  while (loop.now() < end) {
    co_await async::sleep(loop, kLeastPause);
    if (context_.own_entries != own_entries) break;
  }
  stream_.own_entries = own_entries;
  stream_.rested = loop.now();
}

async::Task<Result<void>> RosterReporter::write(const AgentRecord& record,
                                                const std::optional<GuardRecord>& guard,
                                                const OutputRecord& outputs) {
  zk::Client& client = context_.client;
  znode::Transaction transaction;
  transaction.set(path_, encode(record));
  if (guard)
    transaction.set(znode::child_path(znode::kGuards, context_.options.id), znode::encode_guard(*guard));
  if (outputs != OutputRecord()) {
    const std::string path = znode::child_path(znode::kOutputs, context_.options.id);
    const std::string data = znode::encode_outputs(outputs);
    if (outputs_ == OutputRecord() || !joined_ || !record.position) {
      Result<void> made = co_await tree::ensure_znode(client, znode::kOutputs, znode::kOwnRootData);
      if (made) made = co_await tree::ensure_znode(client, path, data);
      if (!made) co_return made;
    }
    transaction.set(path, data);
  }
  co_return co_await tree::commit_upkeep(client, transaction);
}

async::Task<Result<void>> RosterReporter::write_again(const OutputRecord& outputs) {
  const Result<void> whole = co_await write(record_, guard_record_, outputs);
  outputs_ = whole ? outputs : OutputRecord();
  if (whole) co_return whole;
  // The outputs' record cannot be made while /config/topics, whose ACL it takes, is missing.
  co_return co_await write(record_, guard_record_, outputs_);
}

OutputRecord RosterReporter::look_at_outputs(const AgentRecord& record) {
  const OutputRecord::Progress now{record.position.value_or(Position()), record.listed};
  const auto take_delivery = [this] {
    if (awaited_ && facts_.outputs_have_reached(awaited_->second))
      delivered_ = std::exchange(awaited_, std::nullopt)->first;
  };
  take_delivery();
  if (auto marks = facts_.output_marks(); marks && !awaited_) awaited_.emplace(now, std::move(*marks));
  take_delivery();
  OutputRecord outputs = facts_.output_record();  // After that, so that it has their outcome.
  if (delivered_ != now) outputs.behind = delivered_;
  return outputs;
}

async::Task<std::optional<GuardRecord>> RosterReporter::ask_guard(AgentRecord& record) {
  detail::GuardLink& guard = *options_.guard;
  co_await guard.ask(context_.loop());
  std::optional<GuardRecord> found = guard.latest();
  if (!found) co_return found;
  // Whoever reads only the record must not take those topics for applied either.
  std::set<std::string> all(record.rejected.begin(), record.rejected.end());
  all.insert(found->differing.begin(), found->differing.end());
  record.rejected_total +=
      all.size() - record.rejected.size() + found->differing_total - found->differing.size();
  record.rejected.assign(all.begin(), all.end());
  record.rejected.resize(std::min(all.size(), znode::kMostRejected));
  co_return found;
}

async::Task<> RosterReporter::withdraw_position() {
  const std::optional<GuardRecord> guard = options_.guard ? options_.guard->latest() : std::nullopt;
  if (!ever_joined_ && !guard) co_return;
  const zk::Reply instance = co_await context_.client.send(zk::stat(instance_path_));
  if (instance.ok() && withdrawn_ && guard == guard_record_) co_return;
  record_.position.reset();
  if (!instance.ok()) {
    // A guard's broker is a member of this tree, whichever it is, so the guard may speak there.
    const zk::Reply broker = co_await context_.client.send(
        zk::stat(znode::child_path(znode::kBrokerIds, std::to_string(record_.broker_id.value_or(-1)))));
    if (!guard || !broker.ok()) co_return;
    const Result<void> joined = co_await join();
    if (!joined) co_return;
  }
  guard_record_ = guard;
  OutputRecord outputs = facts_.output_record();
  if (const std::size_t missing = context_.tracker.status().vanished_topics;
      missing >= model::kAlarmingVanished)
    outputs.vanished_topics = std::max(outputs.vanished_topics, missing);
  const Result<void> written = co_await write_again(outputs);
  withdrawn_ = written && outputs_ == outputs;
}

async::Task<> RosterReporter::leave() {
  // A join may have been cut short at any step, so this goes by what is there.
  zk::Reply instances = co_await context_.client.send(zk::list(path_));
  std::erase_if(instances.names, [this](const std::string& name) { return instance_path_.ends_with(name); });
  if (!instances.ok()) co_return;
  record_.stopped = instances.names.empty();  // A duplicate must still be waited for.
  std::ignore = co_await tree::set_znode(context_.client, path_, encode(record_));
  std::ignore = co_await tree::remove_znode(context_.client, instance_path_);
}

}  // namespace topicconf::fleet
