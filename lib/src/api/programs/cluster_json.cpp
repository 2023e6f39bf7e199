#include "api/programs/cluster_json.h"

#include "base/shell.h"
#include "model/cuts.h"
#include "znode/codec/cuts.h"

namespace topicconf::api {
namespace {

/// Nothing if there is nothing to bring back.
std::string command_for(const TrashEntry& entry, const RecentCuts& cuts, bool exists,
                        const std::vector<std::string>& flags) {
  const bool is_deletion = entry.cause == TrashEntry::Cause::kDeletion;
  const auto open = std::ranges::find_if(
      cuts.listed, [&](const RecentCut& cut) { return cut.topic == entry.topic && !cut.is_deletion; });
  if (entry.is_cutting && open != cuts.listed.end())
    return ShellCommand("topicconf").words(open->undo).words(flags).text();
  if (entry.bytes == 0 && !is_deletion) return "";
  const bool fits = is_deletion ? !exists : entry.cause == TrashEntry::Cause::kCut && !entry.is_cutting;
  return ShellCommand("topicconf")
      .words(model::restore_arguments(entry.topic, !fits))
      .option("--from", entry.id)
      .words(flags)
      .text();
}

}  // namespace

Json cuts_json(const RecentCuts& cuts, const std::vector<std::string>& flags,
               const std::vector<BrokerInfo>& brokers) {
  const auto cut_json = [&](const RecentCut& cut) {
    Json json(json::write(cut, znode::recent_cut_fields));
    json.set("problem", json_of(describe_cut(cut, flags, brokers)));
    return json;
  };
  return {{"total", cuts.total}, {"listed", array_of(cuts.listed, cut_json)}};
}

Json losses_json(const LossesUnderWay& losses) {
  return {{"findings", json_of(losses.problems)}, {"unchecked", losses.unchecked}, {"notes", losses.notes}};
}

Json trash_sums_json(const TrashReport& report, const RecentCuts& cuts, const std::vector<std::string>& flags,
                     const std::function<bool(const std::string&)>& exists) {
  const auto sum_json = [&](const TrashSum& sum) {
    const TrashEntry& all = sum.all;
    return Json{{"topic", all.topic},
                {"id", all.id},
                {"cause", to_string(all.cause)},
                {"since", format_time(all.since)},
                {"until", format_time(all.until)},
                {"bytes", all.bytes},
                {"dropped_bytes", all.dropped_bytes},
                {"brokers", sum.brokers},
                {"command", or_null(command_for(all, cuts, exists(all.topic), flags))}};
  };
  return {{"entries", array_of(report.sums(), sum_json)},
          {"brokers", report.brokers},
          {"silent", json_of(report.silent)},
          {"unprotected", json_of(report.unprotected)}};
}

Json deleted_json(AgentMemory remains, std::size_t limit, const std::vector<std::string>& flags) {
  const std::size_t total = remains.topics.size();
  remains.topics.resize(std::min(total, limit));
  Json json = json_of(remains);
  json.set("total", total);
  for (std::size_t i = 0; i < remains.topics.size(); ++i) {
    const DeletedTopic& gone = remains.topics[i];
    if (gone.replaced) continue;
    json.at("topics").at(i).as_object()["command"] =
        ShellCommand("topicconf").words(model::restore_arguments(gone.topic, false)).words(flags).text();
  }
  return json;
}

}  // namespace topicconf::api
