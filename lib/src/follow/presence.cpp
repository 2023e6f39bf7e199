#include "follow/presence.h"

#include <utility>

#include <fmt/core.h>

#include "wire/agent_record.h"
#include "wire/paths.h"
#include "znodes/create.h"

namespace topicconf::follow {
namespace {

using namespace std::chrono_literals;

constexpr async::Duration kLeastPause = 250ms;  // At most four writes a second, however many changes come.
constexpr async::Duration kDeniedPause = 1min;
constexpr const char* kRosterSubject = "roster";
constexpr const char* kDuplicateSubject = "duplicate";

}  // namespace

Presence::Presence(Context& context, Progress progress)
    : context_(context),
      progress_(std::move(progress)),
      path_(wire::child_path(wire::kAgents, context.options.id)),
      instance_path_(fmt::format("{}/{:016x}", path_, context.loop().random())),
      wake_(context.loop()),
      record_{.host = context.options.host, .broker_id = context.options.broker_id} {
  if (context.options.collect)
    record_.change_expiry = std::chrono::ceil<std::chrono::milliseconds>(context.options.change_expiry);
}

void Presence::on_watch(const std::string& path) {
  if (path != path_) return;
  joined_ = false;
  wake_.raise();
}

async::Task<> Presence::run() {
  joined_ = false;
  for (;;) {
    wake_.clear();
    Result<void> done;
    if (!std::exchange(joined_, true)) done = co_await join();
    if (done) done = co_await report();

    if (done) {
      context_.board.clear(kRosterSubject);
      co_await wake_.wait(kPollInterval);  // A sweep can reject a topic without waking us.
      continue;
    }
    joined_ = false;
    const bool denied = done.error().code() == ErrorCode::kPermissionDenied;
    if (denied)
      context_.board.report(kRosterSubject,
                            done.error().at("this agent is not on the roster, so --wait cannot see it"));
    co_await async::sleep(context_.loop(), denied ? kDeniedPause : kPollInterval);
  }
}

async::Task<Result<void>> Presence::join() {
  zk::Client& client = context_.client;
  const Result<zk::Acl> acl = co_await znodes::ensure_own_root(client);
  if (!acl) co_return acl.error();
  const std::string record = wire::encode_record(record_);
  std::vector<zk::Request> requests;
  requests.push_back(zk::create(wire::kAgents, znodes::kOwnRootData, *acl));
  requests.push_back(zk::create(path_, record, *acl));
  requests.push_back(zk::create(instance_path_, record, *acl, zk::Mode::kEphemeral));
  requests.push_back(zk::set(path_, record));
  for (const zk::Request& request : requests) {
    const zk::Reply reply = co_await client.send(request);
    if (!reply.ok() && reply.status != zk::Status::kNodeExists)
      co_return znodes::failure(client, reply, std::span(&request, 1));
  }

  const zk::Reply instances = co_await client.send(zk::list(path_, zk::Watch::kYes));
  if (!instances.ok()) co_return znodes::failure(client, instances, "read", path_);
  std::size_t others = 0;
  for (const std::string& name : instances.names) {
    const std::string instance = wire::child_path(path_, name);
    if (instance == instance_path_) continue;
    ++others;
    if (ever_joined_) continue;
    // On this host it is probably our own last run, killed. If it is alive it comes back, as a true
    // duplicate.
    const zk::Reply other = co_await client.send(zk::get(instance));
    if (wire::decode_record(other.data).value_or(AgentRecord()).host == record_.host)
      co_await client.send(zk::remove(instance));
    joined_ = false;
  }
  if (others == instances.names.size()) joined_ = false;
  if (std::exchange(ever_joined_, true) && others > 0) {
    context_.board.report(
        kDuplicateSubject,
        Error(ErrorCode::kAlreadyExists, "another agent is running with the id " + context_.options.id,
              "give each its own --id"));
  } else {
    context_.board.clear(kDuplicateSubject);
  }
  co_return Result<void>();
}

async::Task<Result<void>> Presence::report() {
  AgentRecord next = record_;
  if (!progress_(next)) co_return Result<void>();
  const std::uint64_t mark = context_.replica.fill_record(next);
  if (next == record_) co_return Result<void>();
  while (!context_.replica.is_stored(mark)) co_await async::sleep(context_.loop(), 5ms);

  const zk::Reply written = co_await context_.client.send(zk::set(path_, wire::encode_record(next)));
  if (!written.ok()) co_return znodes::failure(context_.client, written, "write", path_);
  record_ = std::move(next);
  co_await async::sleep(context_.loop(), kLeastPause);
  co_return Result<void>();
}

async::Task<> Presence::leave() {
  // A join may have been cut short at any step, so this goes by what is there.
  zk::Reply instances = co_await context_.client.send(zk::list(path_));
  std::erase_if(instances.names, [this](const std::string& name) { return instance_path_.ends_with(name); });
  if (!instances.ok()) co_return;
  record_.stopped = instances.names.empty();  // A duplicate must still be waited for.
  co_await context_.client.send(zk::set(path_, wire::encode_record(record_)));
  co_await context_.client.send(zk::remove(instance_path_));
}

}  // namespace topicconf::follow
