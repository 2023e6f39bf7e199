#include "plan/records.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <topicconf/units.h>

namespace topicconf::plan {
namespace {

using Entries = std::map<std::string, std::vector<Copy>>;

std::int64_t bytes_of(const std::vector<Copy>& copies) {
  std::int64_t bytes = 0;
  for (const Copy& copy : copies) bytes += copy.held->bytes;
  return bytes;
}

/// Those from which a new topic could be made, by id.
Entries find_entries(const ClusterTrash& trash, const std::string& topic) {
  Entries entries;
  for (const auto& [broker, state] : trash.brokers) {
    for (const model::HeldLog& held : state.held) {
      if (held.note.topic == topic) entries[held.entry_id()].push_back({broker, &held});
    }
  }
  std::erase_if(entries, [](const auto& entry) {
    const auto is_undone = [](const Copy& copy) {
      return copy.held->note.deletion && copy.held->note.deletion->is_undone;
    };
    return entry.first == "cut" ? bytes_of(entry.second) == 0 : std::ranges::any_of(entry.second, is_undone);
  });
  return entries;
}

struct LiveLogs {
  bool any_own = false;               ///< Whether one was not made from the trash.
  bool any_held = false;              ///< Whether the trash knows one, or that from which it was made.
  std::set<std::string> made_from{};  ///< Entries of `source`.
};

LiveLogs look_at_logs(const ClusterTrash& trash, const std::string& topic, const std::string& source) {
  LiveLogs found;
  for (const auto& [broker, state] : trash.brokers) {
    for (const model::GuardedLog& log : state.logs) {
      if (log.topic != topic) continue;
      const model::HeldLog* origin = trash.find_held(broker, log.source);
      found.any_own =
          found.any_own || origin == nullptr || (origin->note.deletion && origin->note.deletion->is_undone);
      found.any_held = found.any_held || origin != nullptr || trash.find_held(broker, log.id) != nullptr;
      if (origin != nullptr && origin->note.topic == source) found.made_from.insert(origin->entry_id());
    }
  }
  return found;
}

std::string describe_entry(const std::string& topic, const std::vector<Copy>& copies) {
  const model::HeldLog& one = *copies.front().held;
  const std::string size = approximate_size(bytes_of(copies));
  if (!one.note.deletion) return fmt::format("{} that was cut from {}", size, topic);
  return fmt::format("{} of a deleted topic {}, as entry {}", size, topic, one.entry_id());
}

std::string cite_other(const znode::Site& site, const std::string& topic, const std::string& id) {
  return site.cite(restore_command(topic).option("--from", id).option("--as", topic + "-restored"));
}

Error nothing_held(const RecordsRequest& request, const ClusterTrash& trash) {
  std::vector<std::string> gaps;
  for (const auto& [broker, reason] : trash.silent)
    gaps.push_back(fmt::format(", but broker {} may hold some: {}", broker, reason));
  return {ErrorCode::kNotFound,
          fmt::format("no guard's trash holds {}topic {}{}",
                      request.from.empty() ? "records of " : "an entry " + request.from + " of ",
                      request.topic, fmt::join(gaps, "")),
          "see `topicconf trash`"};
}

}  // namespace

Result<Records> plan_records(const znode::Site& site, const RecordsRequest& request,
                             const znode::Topics& topics, const ClusterTrash& trash) {
  Records records{{.request = request, .target = request.as.empty() ? request.topic : request.as}};
  const std::string& name = records.plan.target;
  const znode::Topic& target = topics.at(name);
  const LiveLogs live = look_at_logs(trash, name, request.topic);
  Entries entries = find_entries(trash, request.topic);
  const bool exists = !target.assignment.missing();
  // A topic that has lost only znodes comes back from its logs.
  const bool lacks_znodes = exists ? target.config.znode.missing() : live.any_own;
  const bool is_under_way =
      request.from.empty() ? !live.made_from.empty() : live.made_from.contains(request.from);
  if ((entries.empty() && !(exists && live.any_held)) || (lacks_znodes && name == request.topic) ||
      (!request.from.empty() && !entries.contains(request.from) && !is_under_way))
    return nothing_held(request, trash);
  if (target.marked)
    return Error(ErrorCode::kConflict, fmt::format("Kafka is still deleting topic {}", name),
                 "wait for that, which needs all of its brokers");

  if (exists) {
    const bool takes_own = name == request.topic && (request.from.empty() || request.from == "cut");
    if (!takes_own && !is_under_way)
      return Error(ErrorCode::kAlreadyExists, fmt::format("topic {} exists, and is not overwritten", name),
                   "give another name with --as");
    plan_in_place(site, target.partitions(), trash, records);
    std::erase_if(entries, [&](const auto& entry) {
      return name != request.topic || entry.first == "cut" || live.made_from.contains(entry.first);
    });
    for (const auto& [id, copies] : entries) {
      records.plan.left_out.push_back(
          {"name-in-use",
           live.any_held || request.config_will_keep ? Problem::Level::kAdvice : Problem::Level::kWarning,
           name,
           fmt::format("the trash holds {}, and the name is in use again", describe_entry(name, copies)),
           "to make a new topic of it, run " + cite_other(site, name, id)});
    }
    return records;
  }
  // What was cut from a replica that then moved away is not the topic that was deleted.
  if (name == request.topic && request.from.empty() && entries.size() > 1) entries.erase("cut");
  const auto chosen =
      request.from.empty()
          ? std::ranges::max_element(entries, {}, [](const auto& entry) { return bytes_of(entry.second); })
          : entries.find(request.from);
  if (chosen == entries.end()) return nothing_held(request, trash);
  if (const Result<void> planned =
          plan_new_topic(site, chosen->second, topics.at(request.topic), trash, records);
      !planned)
    return planned.error();
  for (const auto& [id, copies] : entries) {
    if (id != chosen->first)
      advise(records.plan, "other-entry",
             fmt::format("this takes {}, and not {}", describe_entry(request.topic, chosen->second),
                         describe_entry(request.topic, copies)),
             "for that, run " + cite_other(site, request.topic, id));
  }
  return records;
}

std::int64_t find_floor(const std::vector<Copy>& copies) {
  std::pair<bool, std::int64_t> highest(false, 0);
  for (const Copy& copy : copies)
    highest = std::max(highest, {copy.held->note.floor_is_sure, copy.held->note.floor});
  return highest.second;
}

std::string say_offsets(std::int64_t first, std::int64_t end) {
  return fmt::format("offsets {} to {}", first, end - 1);
}

void leave_out(RecordsPlan& plan, const char* code, std::int32_t partition, const std::string& cause,
               std::string remedy) {
  plan.left_out.push_back({code, Problem::Level::kWarning, plan.target,
                           fmt::format("partition {}: {}", partition, cause), std::move(remedy)});
}

void advise(RecordsPlan& plan, const char* code, std::string cause, std::string remedy) {
  plan.left_out.push_back({code, Problem::Level::kAdvice, plan.target, std::move(cause), std::move(remedy)});
}

ShellCommand restore_command(const std::string& topic) {
  return ShellCommand("topicconf restore").option("--topic", topic);
}

}  // namespace topicconf::plan
