#include <algorithm>

#include <fmt/format.h>

#include <topicconf/report.h>
#include <topicconf/text.h>
#include <topicconf/units.h>

#include "api/json.h"
#include "base/text.h"

namespace topicconf {

ChangeReport ChangeReport::of(const Change& change) {
  return {.kind = change.kind(),
          .after = TopicReport::of(change.after(), TopicReport::Detail::kOverrides),
          .differences = change.differences(),
          .origin = change.origin()};
}

std::string to_text(const std::vector<Difference>& differences) {
  const auto shown = [](const std::optional<std::string>& value) {
    if (!value) return std::string("(unset)");
    constexpr std::size_t kLongestBare = 200;
    const bool bare =
        !value->empty() && value->size() <= kLongestBare && value->find(' ') == std::string::npos;
    return bare ? printable(*value) : quote(*value);
  };
  std::string text;
  for (const Difference& step : differences) {
    const auto in_units = [&, key = find_builtin_key(step.key)](const std::optional<std::string>& value) {
      const std::string words = key != nullptr && value ? gloss(*key, *value) : "";
      return words.empty() ? shown(value) : words;
    };
    text += fmt::format("{}{} {} → {}", text.empty() ? "" : ", ", shown(step.key), in_units(step.before),
                        in_units(step.after));
  }
  return text;
}

std::string to_text(const ChangeReport& change) {
  std::string text =
      fmt::format("{} {}", change.after.topic,
                  change.unknown_kind.empty() ? to_string(change.kind) : printable(change.unknown_kind));
  if (change.kind == ChangeKind::kInvalid && !change.after.problems.empty()) {
    text += ": " + printable(change.after.problems.front());
  } else if (change.kind != ChangeKind::kDeleted && !change.differences.empty()) {
    text += ": " + to_text(change.differences);
  }
  text += fmt::format(" ({}", change.origin.unknown_cause.empty() ? to_string(change.origin.cause)
                                                                  : printable(change.origin.unknown_cause));
  if (!change.origin.author.empty()) text += ", by " + printable(change.origin.author);
  if (change.origin.requester) text += ", by " + to_text(*change.origin.requester);
  if (!change.origin.reason.empty()) text += ": " + quote(change.origin.reason);
  return text + ")";
}

std::string to_json(const TopicReport& topic) { return api::to_line(api::json_of(topic)); }
std::string to_json(const ChangeReport& change) { return api::to_line(api::json_of(change)); }
std::string to_json(const HistoryEntry& entry) { return api::to_line(api::json_of(entry)); }
std::string to_json(const AgentStatus& status) { return api::to_line(api::json_of(status)); }
std::string to_json(const Roster& roster) { return api::to_line(api::json_of(roster)); }

}  // namespace topicconf
