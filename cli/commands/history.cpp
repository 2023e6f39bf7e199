#include <algorithm>

#include <fmt/format.h>

#include <topicconf/report.h>

#include "api/programs/daemon_json.h"
#include "base/text.h"
#include "cli/change_id.h"
#include "cli/command.h"
#include "cli/output/author.h"
#include "cli/output/table.h"

namespace topicconf::cli {
namespace {

constexpr std::size_t kMostThroughZooKeeper = 10'000;

/// Its effective values are given only where the entry's own do not show them.
std::string describe_loss(const HistoryEntry& entry) {
  const bool keeps_less = entry.keeps_less == true && entry.kind != ChangeKind::kDeleted;
  if (!entry.cut) return keeps_less ? "keeps less" : "";
  Cut cut = *entry.cut;
  const std::vector<Difference> shown = differences(entry.before, entry.after);
  for (const Difference& step : differences(cut.before, cut.after)) {
    if (!entry.problem.empty() || std::ranges::count(shown, step) == 0) continue;
    cut.before.erase(step.key);
    cut.after.erase(step.key);
  }
  return (keeps_less ? "keeps less: " : "") + to_text(cut);
}

std::string describe(const HistoryEntry& entry) {
  std::string text = entry.problem.empty() ? to_text(differences(entry.before, entry.after)) : entry.problem;
  if (entry.skipped > 0 && entry.subject != HistorySubject::kGap)
    text +=
        fmt::format(" [{} earlier {} not seen]", entry.skipped, entry.skipped == 1 ? "version" : "versions");
  if (entry.kind == ChangeKind::kDeleted && entry.deletion == Deletion::kVanished)
    text += " [with no deletion marker]";
  if (entry.broker) text += fmt::format(" [on broker {}]", *entry.broker);
  if (!entry.shadowed.empty())
    text += fmt::format(" [a higher layer hides {}]", fmt::join(entry.shadowed, ", "));
  if (const std::string loss = describe_loss(entry); !loss.empty()) text += fmt::format(" [{}]", loss);
  if (const std::optional<Requester>& asker = entry.origin.requester; asker && !asker->principal.empty())
    text += fmt::format(" [from {}, with client {}]", asker->address, quote(asker->client_id));
  if (!entry.origin.reason.empty()) text += fmt::format(" ({})", entry.origin.reason);
  return text;
}

/// `id_of` gives what the first column holds.
template <class IdOf>
void print_entries(const std::vector<HistoryEntry>& entries, const char* heading, IdOf id_of) {
  std::vector<Row> rows = {{heading, "TIME", "TOPIC", "EVENT", "AUTHOR", "SAYS", "CHANGE"}};
  for (const HistoryEntry& entry : entries) {
    rows.push_back({id_of(entry), format_time(entry.time), entry.topic.empty() ? "-" : entry.topic,
                    std::string(entry.subject == HistorySubject::kTopic ? to_string(entry.kind)
                                                                        : to_string(entry.subject)),
                    author_cell(entry.origin), witness_cell(entry.origin), describe(entry)});
  }
  entries.empty() ? print("The history holds no such change.") : print_table(rows);
}

/// A default is recorded under the topic key that it stands for.
std::string to_topic_key(const std::string& name) {
  if (name.empty() || find_builtin_key(name) != nullptr) return name;
  for (const KeySpec& key : builtin_keys()) {
    if (std::ranges::count(key.synonyms, name, &BrokerSynonym::name) == 0) continue;
    note(fmt::format("{} is the brokers' name for {}, under which its changes are shown", name, key.name));
    return key.name;
  }
  warn(fmt::format("--key: '{}' is none of Kafka's topic keys, so check its spelling if nothing is found",
                   name));
  return name;
}

void warn_of_gaps(const ClusterHistory& history) {
  for (const ClusterHistory::Silent& one : history.silent)
    warn(fmt::format("the history of {} is missing: {}", one.agent, one.reason));
  for (const ClusterHistory::Silent& one : history.partial)
    warn(fmt::format("the history of {} may lack changes: {}", one.agent, one.reason));
}

// Each asks for one entry more than it shows.

Result<Exit> show_service(Invocation& call, const HistoryQuery& query) {
  const Result<RemoteAgent> agent = call.open_remote();
  const Result<AgentStatus> status = agent ? agent->status() : agent.error();
  if (!status) return status.error();
  warn_of_migration(*agent);
  if (!status->in_sync)
    warn("the agent is not in sync, so this may lack changes" +
         (status->problems.empty() ? "" : ": " + status->problems.front()));
  Result<std::vector<HistoryEntry>> entries = agent->history(query);
  if (!entries) return entries.error();
  if (call.json()) print_json(api::history_json(*entries, query.limit - 1));
  const bool more = entries->size() == query.limit;
  if (more) entries->pop_back();

  if (!call.json())
    print_entries(*entries, "ID", [](const HistoryEntry& entry) { return std::to_string(entry.id); });
  if (more) note("there are older changes; for them, give --before " + std::to_string(entries->back().id));
  if (!more && status->history_dropped > 0)
    note(fmt::format("to stay within its limits, the agent has dropped {} of all topics",
                     counted(status->history_dropped, "older change")));
  return Exit::kDone;
}

Result<Exit> show_one_agent(Invocation& call, const HistoryQuery& query, const std::string& wanted) {
  if (query.limit > kMostThroughZooKeeper + 1)
    return Error(ErrorCode::kInvalidArgument, "an agent can be asked for 10,000 entries at most",
                 "lower --limit, and go on with --before");
  Result<Admin> admin = call.open_admin();
  Result<ClusterHistory> history = admin ? admin->agent_history(query, wanted) : admin.error();
  if (!history) return history.error();
  warn_of_gaps(*history);
  std::vector<HistoryEntry>& entries = history->entries;
  if (call.json()) call.print_result(api::history_json(entries, query.limit - 1));
  const bool more = entries.size() == query.limit;
  if (more) entries.pop_back();

  const std::string& agent = history->agents.front();
  const auto id_of = [&](const HistoryEntry& entry) { return fmt::format("{}:{}", agent, entry.id); };
  if (!call.json()) print_entries(entries, "ID", id_of);
  note(fmt::format("this is what {} has seen; --all-agents merges every agent's history", agent));
  if (more) note("there are older changes; for them, give --before " + id_of(entries.back()));
  return Exit::kDone;
}

Result<Exit> show_all_agents(Invocation& call, const HistoryQuery& query) {
  Result<Admin> admin = call.open_admin();
  if (!admin) return admin.error();
  std::ignore = call.find_local_agent();
  const Result<RemoteAgent> own = call.open_remote();
  Result<ClusterHistory> history = own ? admin->history(query, *own) : admin->history(query);
  if (!history) return history.error();
  warn_of_gaps(*history);
  if (history->agents.empty())
    return Error(ErrorCode::kUnavailable, "no agent gave its history",
                 "see `topicconf status`, or name one with --agent");
  const bool more = history->entries.size() >= query.limit;
  if (more) history->entries.resize(query.limit - 1);

  const auto seen_by = [&](const HistoryEntry& entry) {
    const bool by_all = entry.agents.size() == history->agents.size() && entry.agents.size() > 1;
    return by_all ? "all" : fmt::to_string(fmt::join(entry.agents, ","));
  };
  call.json() ? call.print_result(api::merged_history_json(*history, more))
              : print_entries(history->entries, "AGENTS", seen_by);
  note(fmt::format("merged from {}", fmt::join(history->agents, ", ")));
  if (more)
    note("there are older changes; for them, raise --limit, or give --until " +
         format_time(history->entries.back().time));
  return Exit::kDone;
}

}  // namespace

Result<Exit> run_history(Arguments arguments) {
  Flags flags("topicconf history",
              "Show the changes that an agent has seen, from any tool, newest first; and what it has missed.",
              "  topicconf history --topic orders --since 1d\n  topicconf history --keeps-less --author ana\n"
              "  topicconf history --all-agents --key retention.ms --until 2026-03-01T14:30:00Z");
  HistoryQuery query{.everything = true};
  std::optional<std::int32_t> limit = 100;
  std::optional<ChangeId> before;
  bool all_agents = false;
  const auto time_in = [](std::optional<std::chrono::system_clock::time_point>& target) {
    return [&target](const std::string& text) -> Result<void> {
      const Result<std::chrono::system_clock::time_point> time = parse_time(text);
      if (!time) return time.error();
      target = *time;
      return {};
    };
  };
  flags.text("--topic", "NAME", query.topic,
             "Only this topic, with the defaults and policies that reached it");
  flags.text("--key", "KEY", query.key, "Only changes of this key");
  flags.text("--author", "NAME", query.author, "Only changes by this author or principal, such as ana");
  flags.toggle("--keeps-less", query.keeps_less, "Only deletions, and changes that kept less or may have");
  flags.value("--since", "TIME", time_in(query.since),
              "Nothing before this: 1d for a day ago, a date, or a time with its zone");
  flags.value("--until", "TIME", time_in(query.until), "Nothing after this");
  flags.toggle("--all-agents", all_agents, "Ask every agent, and merge their histories");
  flags.number("--limit", limit, "At most this many changes (default 100)");
  declare_change_id(flags, "--before", before, "Only changes with a lower ID, for the next page");
  Invocation call;
  if (const auto ended = call.parse(flags, arguments)) return *ended;
  if (limit < 1) return flags.misuse("--limit must be 1 or more");
  if (flags.given("--author") && query.author.empty()) return flags.misuse("--author is empty");
  if (before && all_agents)
    return flags.misuse("an ID belongs to one agent, so --all-agents pages with --until");
  if (query.since && query.until && query.since > query.until)
    return flags.misuse("--since is later than --until");
  if (before) query.before_id = before->number;
  query.key = to_topic_key(query.key);
  query.limit = static_cast<std::size_t>(*limit) + 1;
  if (all_agents) return show_all_agents(call, query);
  const Result<bool> from_service = reads_service(call, before);
  if (!from_service) return from_service.error();
  return *from_service ? show_service(call, query)
                       : show_one_agent(call, query, before.value_or(ChangeId()).agent);
}

}  // namespace topicconf::cli
