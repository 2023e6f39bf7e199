// The JSON shapes of the library. programs/ has those that only the command and the daemon print.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/recovery.h>
#include <topicconf/report.h>
#include <topicconf/usage.h>

#include "base/fields.h"

namespace topicconf::api {

using json::Fields;
using Json = json::Object;

/// One line, which is safe on a terminal.
template <class T>
std::string to_line(const T& value) {
  const std::string line = json::to_text(value);
  // The escapes of `printable` are JSON's own.
  return std::ranges::any_of(line, [](unsigned char byte) { return byte >= 0x7F; }) ? printable(line) : line;
}

inline json::Value or_null(const std::string& text) { return json::NullIfEmpty::write(text); }

/// A page of /v1/topics.
struct ReportPage {
  std::vector<TopicReport> topics{};
  std::optional<std::string> next{};
};

void fields(Fields& f, Problem& problem);
void fields(Fields& f, TopicReport& topic);
void fields(Fields& f, ReportPage& page);
void fields(Fields& f, ChangeReport& change);
void fields(Fields& f, HistoryEntry& entry);
void fields(Fields& f, AgentStatus& status);
void fields(Fields& f, Roster& roster);
void fields(Fields& f, Revert& revert);
void fields(Fields& f, Unmeasured& gap);
void fields(Fields& f, ClusterUsage& usage);
void fields(Fields& f, ClusterHistory& history);
void fields(Fields& f, AgentMemory& remains);
void fields(Fields& f, RecoveryPlan::Counter& counter);
/// A problem that a rule of the policy has found also goes by the rule's names for its members.
void finding_fields(Fields& f, Problem& finding);

inline constexpr auto kFields = [](Fields& f, auto& value) -> decltype(fields(f, value)) {
  fields(f, value);
};

template <class T>
Json json_of(const T& value) {
  return Json(json::write(value, kFields));
}
template <class T>
json::Value json_of(const std::vector<T>& items) {
  return json::write(items, kFields);
}
inline json::Value json_of_findings(const std::vector<Problem>& findings) {
  return json::write(findings, finding_fields);
}

/// An array of what `shape` makes of each item.
template <class Range, class Shape>
json::Value array_of(const Range& items, Shape shape) {
  boost::json::array all;
  for (const auto& item : items) all.push_back(json::write(shape(item)));
  return all;
}

/// Nothing for text of another shape.
template <class T>
std::optional<T> parse(std::string_view text) {
  return json::read_as<T>(json::parse(text), kFields);
}
/// A page of /v1/history.
std::optional<std::vector<HistoryEntry>> parse_history(std::string_view text);
std::optional<BrokerUsage> parse_usage(std::string_view text);

}  // namespace topicconf::api
