#include "admin/recall.h"

#include <ranges>

#include "admin/init.h"
#include "fleet/memory.h"
#include "tree/identity.h"
#include "tree/multi.h"
#include "tree/retry.h"
#include "tree/upkeep.h"
#include "znode/paths.h"

namespace topicconf::admin {
namespace {

/// Awaits `ask()` while the parents of questions and answers are there. The address may be a slip, so it
/// leaves none of them behind.
template <class Ask>
auto with_parents(const tree::Context& context, Ask ask) -> decltype(ask()) {
  Leaves parents;
  for (const char* path : {znode::kOwnRoot, znode::kQuestions, znode::kAnswers})
    parents[path] = znode::kOwnRootData;
  const Result<std::vector<std::string>> made = co_await make_paths(context, parents, false);
  if (!made) co_return made.error().at("the tree is gone, and the agents cannot be asked");
  auto answer = co_await ask();
  for (const std::string& path : std::views::reverse(*made)) {
    // An agent removes a late answer by itself.
    const auto remove = [&] { return tree::remove_from_tree(context.client, path); };
    const Result<void> removed = co_await tree::retry(context.client, std::chrono::seconds(2), remove);
    if (!removed) break;
  }
  co_return answer;
}

async::Task<Result<Recovery>> recall_lost_tree(const tree::Context& context, const ClusterIdentity& remains,
                                               const std::vector<std::string>& topics) {
  const auto choose = [&] { return fleet::choose_source(context, remains); };
  const Result<fleet::Source> source = co_await with_parents(context, choose);
  if (!source) co_return source.error().at(context.client.no_tree(znode::kConfigTopics).cause());
  // That the agent can still answer then shows that a tree which this client makes will admit the brokers.
  tree::Context closed = context;
  if (source->was_closed) closed.new_tree_acl = context.closed_tree_acl;
  const auto read = [&] { return fleet::read_memory(closed, *source, topics); };
  Result<Recovery> memory = co_await with_parents(closed, read);
  if (memory || !source->was_closed || memory.error().code() != ErrorCode::kRefused) co_return memory;
  co_return Error(ErrorCode::kRefused, memory.error().cause(),
                  "the lost tree had an ACL, so log in as the brokers do: give their --jaas-file, or their "
                  "client certificate");
}

}  // namespace

async::Task<Result<Recovery>> recall(const tree::Context& context, const std::vector<std::string>& topics) {
  const std::optional<tree::TreeStat> seen = co_await tree::look_at_tree(context.client);
  if (!seen) co_return context.client.unreachable();
  if (seen->configs.missing()) co_return co_await recall_lost_tree(context, seen->identity, topics);
  // In a tree that has just been made anew, the agents may have yet to make them.
  if (seen->assignments.stat.children == 0)
    std::ignore = co_await tree::ensure_shared_parents(context.client);
  const Result<fleet::Source> source = co_await fleet::choose_source(context, seen->identity);
  if (!source) co_return source.error();
  co_return co_await fleet::read_memory(context, *source, topics);
}

}  // namespace topicconf::admin
