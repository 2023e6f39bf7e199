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

bool is_undone(const Copy& copy) { return copy.held->note.deletion && copy.held->note.deletion->is_undone; }

/// Whether there are records of a partition that no topic has taken, as when its broker was down then.
bool has_rest(const std::vector<Copy>& copies, const std::string& taker, const ClusterTrash& trash) {
  std::set<std::int32_t> taken;
  for (const Copy& copy : copies) {
    const model::TrashNote& note = copy.held->note;
    const model::GuardedLog* log = trash.find_log(copy.broker, taker, note.partition);
    if (is_undone(copy) || (log != nullptr && log->source == note.log_id)) taken.insert(note.partition);
  }
  return std::ranges::any_of(copies, [&](const Copy& copy) {
    return copy.held->bytes > 0 && !taken.contains(copy.held->note.partition);
  });
}

/// Those from which a new topic could be made, by id.
Entries find_entries(const ClusterTrash& trash, const std::string& topic) {
  Entries entries;
  for (const auto& [broker, state] : trash.brokers) {
    for (const model::HeldLog& held : state.held) {
      if (held.note.topic == topic) entries[held.entry_id()].push_back({broker, &held});
    }
  }
  std::erase_if(entries, [&](const auto& entry) {
    return entry.first == "cut"
               ? bytes_of(entry.second) == 0
               : std::ranges::any_of(entry.second, is_undone) && !has_rest(entry.second, "", trash);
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

bool has_silent_replica(const znode::Topic& topic, const ClusterTrash& trash) {
  return std::ranges::any_of(topic.partitions(), [&](const std::vector<BrokerId>& replicas) {
    return std::ranges::any_of(replicas, [&](BrokerId broker) { return trash.silent.contains(broker); });
  });
}

/// Whether `topic`, which was made from that cut, has all that is held of it now.
bool lies_within(const std::vector<Copy>& copies, const std::string& topic, const ClusterTrash& trash) {
  return std::ranges::all_of(copies, [&](const Copy& copy) {
    const model::GuardedLog* log = trash.find_log(copy.broker, topic, copy.held->note.partition);
    return log == nullptr || copy.held->end <= log->end;
  });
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
  std::string gaps;
  for (const auto& [broker, reason] : trash.silent)
    gaps += fmt::format(", but broker {} may hold some: {}", broker, reason);
  return {ErrorCode::kNotFound,
          fmt::format("no guard's trash holds {}topic {}{}",
                      request.from.empty() || request.from == "cut" ? "records of "
                                                                    : "an entry " + request.from + " of ",
                      request.topic, gaps),
          "see `topicconf trash`"};
}

/// `entries` are deleted topics whose name the live one has.
void name_namesakes(const znode::Site& site, const Entries& entries, const LiveLogs& live,
                    RecordsPlan& plan) {
  const bool was_meant = plan.partitions.empty() && plan.request.from.empty() && live.made_from.empty();
  for (const auto& [id, copies] : entries) {
    plan.left_out.push_back(
        {"name-in-use",
         was_meant || live.made_from.contains(id) ? Problem::Level::kWarning : Problem::Level::kAdvice,
         plan.target,
         fmt::format("the trash holds {}, and the name is in use again", describe_entry(plan.target, copies)),
         "to make a new topic of it, run " + cite_other(site, plan.target, id)});
  }
}

/// A new topic from one of `entries`: that which the request names, or else the largest.
Result<void> plan_from_entry(const znode::Site& site, Entries entries, const znode::Topic& source,
                             const ClusterTrash& trash, Records& records) {
  const RecordsRequest& request = records.plan.request;
  // What was cut from a replica that then moved away is not the topic that was deleted.
  if (records.plan.target == request.topic && request.from.empty() && entries.size() > 1)
    entries.erase("cut");
  const auto chosen =
      request.from.empty()
          ? std::ranges::max_element(entries, {}, [](const auto& entry) { return bytes_of(entry.second); })
          : entries.find(request.from);
  if (chosen == entries.end()) return nothing_held(request, trash);
  if (Result<void> planned = plan_new_topic(site, chosen->second, source, trash, records); !planned)
    return planned;
  for (const auto& [id, copies] : entries) {
    if (id != chosen->first)
      advise(records.plan, "other-entry",
             fmt::format("this takes {}, and not {}", describe_entry(request.topic, chosen->second),
                         describe_entry(request.topic, copies)),
             "for that, run " + cite_other(site, request.topic, id));
  }
  return {};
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
  const bool takes_own = exists && name == request.topic && (request.from.empty() || request.from == "cut");
  const bool may_have_lost = takes_own && (live.any_held || has_silent_replica(target, trash));
  const bool has_entry = request.from.empty() ? !entries.empty() : entries.contains(request.from);
  if ((lacks_znodes && name == request.topic) || !(may_have_lost || has_entry || (exists && is_under_way)))
    return nothing_held(request, trash);
  for (const auto& [broker, state] : trash.brokers) records.answered.insert(broker);
  if (target.marked)
    return Error(ErrorCode::kConflict, fmt::format("Kafka is still deleting topic {}", name),
                 "wait for that, which needs all of its brokers");

  if (!exists) {
    const Result<void> planned =
        plan_from_entry(site, std::move(entries), topics.at(request.topic), trash, records);
    return planned ? Result<Records>(std::move(records)) : planned.error();
  }

  const Error taken(ErrorCode::kAlreadyExists, fmt::format("topic {} exists, and is not overwritten", name),
                    "give another name with --as");
  if (!takes_own && !is_under_way) return taken;
  plan_in_place(site, target.partitions(), trash, records);
  std::erase_if(entries, [&](const auto& entry) {
    return entry.first == "cut"
               ? takes_own || lies_within(entry.second, name, trash)
               : live.made_from.contains(entry.first) && !has_rest(entry.second, name, trash);
  });
  if (!takes_own && records.plan.partitions.empty() && !entries.empty()) return taken;
  if (takes_own) name_namesakes(site, entries, live, records.plan);
  return records;
}

std::int64_t find_floor(const std::vector<Copy>& copies, const ClusterTrash& trash) {
  std::optional<std::int64_t> sure;
  std::int64_t unsure = 0;
  std::int64_t erased = 0;
  for (const Copy& copy : copies) {
    const model::TrashNote& note = copy.held->note;
    // A replica that joined between two cuts began its hold later.
    if (note.floor_is_sure) sure = std::min(sure.value_or(note.floor), note.floor);
    unsure = std::max(unsure, note.floor);
    erased = std::max(erased, note.erased_to);
    for (const auto& [broker, state] : trash.brokers) {
      const model::GuardedLog* log =
          note.deletion ? nullptr : trash.find_log(broker, note.topic, note.partition);
      if (log != nullptr) erased = std::max(erased, log->erased_to);
    }
  }
  return std::max(sure.value_or(unsure), erased);
}

std::string find_doubt(const std::vector<BrokerId>& replicas, const ClusterTrash& trash) {
  for (const BrokerId broker : replicas) {
    if (const std::string why = trash.why_absent(broker); !why.empty())
      return fmt::format("broker {} cannot say: {}", broker, why);
  }
  return "";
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
