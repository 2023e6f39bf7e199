#include "znode/reverts.h"

#include <fmt/core.h>

#include <topicconf/text.h>

#include "base/shell.h"
#include "znode/codec/change_entry.h"
#include "znode/paths.h"

namespace topicconf::znode {

std::optional<std::string> find_override(const Settings& overrides, const std::string& key) {
  const auto found = overrides.find(key);
  return found == overrides.end() ? std::nullopt : std::optional(found->second);
}

StoredRevert StoredRevert::decode(const std::string& topic, Reply reply) {
  StoredRevert stored{topic, std::move(reply)};
  if (stored.znode.ok()) {
    stored.record = decode_revert(topic, stored.znode.data, stored.znode.stat.mtime);
  } else if (!stored.znode.missing()) {
    stored.record = Error(ErrorCode::kPermissionDenied, "this client may not read it");
  }
  return stored;
}

bool StoredRevert::is_of(const Topic& now) const {
  if (!record || !znode.ok()) return false;
  const Reply& mark = record->config_only ? now.config.znode : now.assignment;
  // A znode that may not be read shows no czxid, and is no sign of a deletion.
  return mark.ok() ? mark.stat.czxid == record->topic_czxid : !mark.missing();
}

bool StoredRevert::holds(const Topic& now, const std::string& key) const {
  return is_of(now) && now.config.readable() && record->keys.contains(key) &&
         find_override(now.config.settings, key) == record->keys.at(key).temporary;
}

Revert StoredRevert::describe(std::chrono::milliseconds now, const Topic* stored) const {
  if (!record) return {.topic = topic, .damage = record.error().cause()};
  Revert revert{.topic = topic, .author = record->author, .reason = record->reason};
  for (const auto& [name, value] : record->keys) {
    const bool superseded =
        stored != nullptr && (!is_of(*stored) || (stored->config.may_announce() && !holds(*stored, name)));
    revert.keys.push_back({name, value.original, value.temporary,
                           std::chrono::system_clock::time_point(value.due), superseded});
    revert.overdue = revert.overdue || now >= value.due + kRevertGrace;
  }
  return revert;
}

void put_revert(Transaction& transaction, const StoredRevert& seen, const RevertRecord& next) {
  const std::string path = child_path(kReverts, seen.topic);
  if (next.keys.empty() && seen.znode.missing()) return;
  next.keys.empty() ? transaction.remove(path, seen.znode.ok() ? seen.znode.stat.version : kAnyVersion)
                    : transaction.put(path, seen.znode, encode_revert(seen.topic, next));
  // Agents watch no single record, and this also tells them that a removal is meant.
  transaction.set(kReverts, kOwnRootData);
}

std::string revert_reason(const RevertRecord& record) {
  const std::string reason =
      fmt::format("revert of a temporary change{}{}", record.author.empty() ? "" : " by " + record.author,
                  record.reason.empty() ? "" : ": " + record.reason);
  return reason.size() <= kLongestRemark ? reason : "revert of a temporary change";
}

Problem describe_trouble(const Site& site, const Revert& revert) {
  const auto command = [&](std::string_view flag) {
    return site.cite(ShellCommand("topicconf reverts").option(flag, revert.topic));
  };
  Problem problem{.level = Problem::Level::kSerious,
                  .subject = site.full_path(child_path(kReverts, revert.topic)),
                  .consequence = "a temporary value stays in force"};
  if (revert.damage.empty()) {
    problem.code = "overdue-revert";
    problem.cause = fmt::format("the revert of topic {} is overdue", revert.topic);
    problem.remedy = fmt::format("carry it out with {}, or keep the values with {}", command("--now"),
                                 command("--cancel"));
  } else {
    problem.code = "damaged-revert";
    problem.cause = fmt::format("the revert record of {} is damaged, and will not be carried out: {}",
                                printable(revert.topic), revert.damage);
    problem.remedy = "put the old values back yourself, from `topicconf history`, and remove it with " +
                     command("--cancel");
  }
  return problem;
}

}  // namespace topicconf::znode
