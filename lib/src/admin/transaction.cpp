#include "admin/transaction.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <topicconf/topic_name.h>

#include "admin/backlog.h"
#include "admin/enforcement.h"
#include "admin/evidence.h"
#include "wire/change_entry.h"
#include "wire/paths.h"
#include "znodes/brokers.h"
#include "znodes/create.h"
#include "znodes/retry.h"

namespace topicconf::admin {
namespace {

std::string recorded_reason(const std::string& exception, const std::string& reason) {
  if (exception.empty()) return reason;
  return fmt::format("{}{}policy overridden: {}", reason, reason.empty() ? "" : "; ", exception);
}

Result<void> check_request(const Write& write) {
  if (Result<void> sound = check_names(write.topics); !sound) return sound;
  const WriteOptions& options = write.options;
  if (std::max(options.author.size(), recorded_reason(options.override_policy, options.reason).size()) >
      wire::kLongestRemark) {
    return Error(ErrorCode::kInvalidArgument, "the author or the reason is too long",
                 fmt::format("use at most {} bytes", wire::kLongestRemark));
  }
  return {};
}

/// One try at a write, from one view of the cluster.
class Attempt {
 public:
  Attempt(const Context& context, const ClusterView& view, const WriteOptions& options, Plan plan)
      : context_(context), client_(context.client), view_(view), options_(options), plan_(std::move(plan)) {}

  async::Task<Result<WriteReport>> run() {
    plan_.report.position = {.log = view_.changes().czxid, .next = view_.changes().creates()};
    if (plan_.steps.empty()) co_return plan_.report;
    Result<void> done = complete_steps();
    if (done) done = co_await check_acls();
    if (done)
      done = co_await make_room(context_, view_, plan_.announced.size(), options_.dry_run,
                                plan_.report.warnings);
    if (done && !options_.dry_run) done = co_await send();
    if (!done) co_return done.error();
    plan_.report.written = !options_.dry_run;
    co_return plan_.report;
  }

 private:
  struct Final {
    Result<void> outcome;
  };

  /// Adds the change entries, the fences and the ACLs.
  Result<void> complete_steps() {
    const Result<EntryFormat> format = znodes::choose_entry_format(view_.brokers, options_.entry_format);
    if (!format && !plan_.announced.empty()) return format.error();
    if (format && *format == EntryFormat::kQuoted && !plan_.exception.empty())
      plan_.report.warnings.emplace_back(
          "the exception to the policy is not recorded, as Kafka 0.8's change entries have no room for it");
    for (const std::string& topic : plan_.announced) {
      if (*format == EntryFormat::kV1 && write_id_.empty()) {
        write_id_ = fmt::format("{:016x}{:016x}", client_.loop().random(), client_.loop().random());
      }
      const wire::ChangeEntry entry{.name = topic,
                                    .author = options_.author,
                                    .reason = recorded_reason(plan_.exception, options_.reason),
                                    .write_id = write_id_};
      plan_.steps.push_back(
          zk::create(wire::child_path(wire::kChanges, wire::kEntryPrefix),
                     write_id_.empty() ? wire::encode_quoted_entry(topic) : wire::encode_entry(entry), {},
                     zk::Mode::kSequential));
    }
    // A re-created znode is at version 0 again, and no check covers a list of names. So our creates raise the
    // version of /brokers/topics, and every write of ours depends on it.
    if (const zk::Reply& assignments = view_.parents.at(wire::kBrokerTopics); assignments.ok()) {
      const bool creates =
          std::ranges::count(plan_.report.topics, TopicOutcome::Action::kCreated, &TopicOutcome::action) > 0;
      plan_.steps.push_back(creates ? zk::set(wire::kBrokerTopics, std::nullopt, assignments.stat.version)
                                    : zk::check(wire::kBrokerTopics, assignments.stat.version));
    }
    // A KRaft controller raises the epoch as it takes over.
    if (view_.controller_epoch.ok())
      plan_.steps.push_back(zk::check(wire::kControllerEpoch, view_.controller_epoch.stat.version));

    for (zk::Request& step : plan_.steps) {
      if (step.op != zk::Op::kCreate) continue;
      const std::string parent(zk::parent_of(step.path));
      const zk::Reply& acl = view_.parents.at(parent);
      if (!acl.ok()) return znodes::failure(client_, acl, "read", parent);
      step.acl = acl.acl;
    }
    const std::size_t bytes = zk::multi(plan_.steps).bytes(client_.ensemble().chroot.size());
    if (bytes <= zk::kMaxRequestBytes) return {};
    return Error(ErrorCode::kRefused,
                 fmt::format("the write is too large: {} bytes, where the limit of one transaction is {}",
                             bytes, zk::kMaxRequestBytes),
                 plan_.report.topics.size() > 1
                     ? fmt::format("take about {} topics at a time",
                                   plan_.report.topics.size() * zk::kMaxRequestBytes / bytes)
                     : "use smaller values, or fewer partitions");
  }

  /// A masked ACL must not be copied. Its usual cause is having no write rights at all, which is the more
  /// useful thing to say, so the server is asked: with a last step that must fail, the multi changes nothing.
  async::Task<Result<void>> check_acls() {
    const auto masked = std::ranges::find_if(
        plan_.steps, [](const zk::Request& step) { return znodes::is_masked(step.acl); });
    if (masked == plan_.steps.end()) co_return Result<void>();
    std::vector<zk::Request> rehearsal = plan_.steps;
    rehearsal.push_back(zk::check(wire::kChanges, -2));
    const zk::Reply reply = co_await client_.send(zk::multi(rehearsal));
    if (reply.status == zk::Status::kNoAuth) co_return znodes::failure(client_, reply, rehearsal);
    co_return znodes::masked(client_, zk::parent_of(masked->path));
  }

  async::Task<Result<void>> send() {
    const zk::Reply reply = co_await client_.send(zk::multi(plan_.steps));
    if (reply.status != zk::Status::kLost) co_return conclude(reply);

    // From here on only proof counts: "try again" would be a lie if the lost multi has landed, or still can.
    const auto try_to_settle = [this] { return settle(); };
    const Result<Final> settled = co_await znodes::retry(client_, context_.timeout, try_to_settle);
    if (settled) co_return settled->outcome;
    co_return Error(ErrorCode::kOutcomeUnknown,
                    "outcome unknown: the reply to the write was lost, and then " + settled.error().cause(),
                    "it was applied whole or not at all; look at the topic before repeating it");
  }

  /// The lost multi may still be on its way, so its absence proves nothing. But it and a copy of it cannot
  /// both pass their version checks: whatever the server says to the copy makes the outcome final.
  async::Task<Result<Final>> settle() {
    Result<Evidence> seen = co_await look_for_write(context_, view_, plan_, write_id_);
    zk::Reply copy;
    if (seen && seen->verdict == Verdict::kAbsent) {
      if (seen->recreated) co_return Error(ErrorCode::kOutcomeUnknown, "the topic was re-created");
      copy = co_await client_.send(zk::multi(plan_.steps));
      if (!copy.answered()) co_return client_.unreachable();
      if (copy.ok()) co_return Final{conclude(copy)};
      seen = co_await look_for_write(context_, view_, plan_, write_id_);
    }
    if (!seen) co_return seen.error();
    if (seen->verdict == Verdict::kAbsent) co_return Final{conclude(copy)};
    if (seen->verdict == Verdict::kUnknown)
      co_return Error(ErrorCode::kOutcomeUnknown, "other writers erased the signs of it");
    plan_.report.position = seen->position;
    co_return Final();
  }

  Result<void> conclude(const zk::Reply& reply) {
    if (reply.ok()) {
      if (!plan_.announced.empty()) {
        const std::string& last_entry = reply.names.back();
        plan_.report.position.next =
            wire::entry_number(last_entry.substr(last_entry.rfind('/') + 1)).value_or(0) + 1;
      }
      return {};
    }
    if (reply.status == zk::Status::kNodeExists &&
        plan_.steps.at(reply.failed_step).mode == zk::Mode::kSequential) {
      return Error(
          ErrorCode::kRefused,
          fmt::format(
              "the next name under {} is taken, by a hand-made znode or because its counter has run out",
              client_.full_path(wire::kChanges)),
          "delete the child with the highest number");
    }
    return znodes::failure(client_, reply, plan_.steps);
  }

  const Context& context_;
  zk::Client& client_;
  const ClusterView& view_;
  const WriteOptions& options_;
  Plan plan_;
  std::string write_id_;  ///< Empty if no entry can carry one.
};

async::Task<Result<void>> judge_plan(const Context& context, const ClusterView& view, const Write& write,
                                     Plan& plan) {
  std::vector<Finding>& findings = plan.report.findings = judge_topics(view, plan.report.topics);
  if (write.judging == Judging::kWhole) {
    const Result<std::vector<Finding>> growth = co_await judge_growth(context, view, plan.report.topics);
    if (!growth) co_return growth.error();
    findings.insert(findings.end(), growth->begin(), growth->end());
  }
  co_return enforce(context, view, write.options, plan);
}

async::Task<Result<WriteReport>> try_once(const Context& context, const Write& write) {
  Result<ClusterView> view = co_await read_cluster(context, write.topics, write.list_all);
  if (!view) co_return view.error();
  if (const Result<void> chosen = choose_policy(context, write.options, *view);
      !chosen && write.judging != Judging::kNone)
    co_return chosen.error();
  Result<Plan> plan = write.plan(*view);
  if (plan && write.options.ensure_announced && plan->announced.size() < write.topics.size()) {
    const Result<void> found = co_await find_unannounced(context.client, *view);
    if (!found) co_return found.error();
    plan = write.plan(*view);
  }
  if (!plan) co_return plan.error();

  if (write.judging != Judging::kNone) {
    const Result<void> allowed = co_await judge_plan(context, *view, write, *plan);
    if (!allowed) co_return allowed.error();
  }
  Attempt attempt(context, *view, write.options, std::move(*plan));
  co_return co_await attempt.run();
}

}  // namespace

Write create_write(const Context& context, const std::vector<NewTopic>& topics, const WriteOptions& options) {
  return {.topics = names_of(topics),
          .list_all = std::ranges::any_of(topics, may_collide, &NewTopic::name),
          .plan = [&](const ClusterView& view) { return plan_create(context, view, topics, options); },
          .options = options};
}

Write alter_write(const Context& context, const std::vector<TopicEdit>& edits, const WriteOptions& options) {
  return {.topics = names_of(edits),
          .plan = [&](const ClusterView& view) { return plan_alter(context, view, edits, options); },
          .options = options};
}

Write delete_write(const std::vector<std::string>& topics, const WriteOptions& options) {
  return {.topics = topics,
          .plan = [&](const ClusterView& view) { return plan_delete(view, topics, options); },
          .options = options};
}

async::Task<Result<WriteReport>> commit(const Context& context, const Write& write) {
  if (const Result<void> sound = check_request(write); !sound) co_return sound.error();
  const auto attempt = [&] { return try_once(context, write); };
  co_return co_await znodes::retry(context.client, context.timeout, attempt);
}

}  // namespace topicconf::admin
