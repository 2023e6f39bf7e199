#include "daemon/topic_query.h"

#include <algorithm>
#include <charconv>
#include <compare>
#include <cstdint>
#include <limits>
#include <ranges>
#include <string_view>

#include <fmt/format.h>

namespace topicconf::daemon {
namespace {

constexpr std::size_t kDefaultPage = 1000;
constexpr std::size_t kLargestPage = 10'000;

/// The index of the parameter's value among `choices`. The first is the default.
Result<std::size_t> choice(const Request& request, std::string_view name,
                           const std::vector<std::string_view>& choices) {
  if (request.parameter(name).empty()) return std::size_t{0};
  const auto found = std::ranges::find(choices, request.parameter(name));
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  return Error(ErrorCode::kInvalidArgument, fmt::format("{} is not valid", name),
               fmt::format("use {}", fmt::join(choices, " or ")));
}

const KeySpec* declared_key(const TopicSnapshot& defaults, std::string_view name) {
  const std::optional<EffectiveValue> declared = defaults.find(name);
  return declared ? declared->key : nullptr;
}

Result<void> parse_sort(const Request& request, const TopicSnapshot& defaults, TopicQuery& query) {
  const std::string_view sort = request.parameter("sort");
  if (sort.empty() || sort == "name") return {};
  query.sort_key = declared_key(defaults, sort);
  query.sort = query.sort_key == nullptr ? TopicQuery::Sort::kState : TopicQuery::Sort::kKey;
  if (query.sort_key == nullptr && sort != "state")
    return Error(ErrorCode::kInvalidArgument, "sort is not valid", "use name, state or a key from /v1/keys");
  if (!query.after.empty())
    return Error(ErrorCode::kInvalidArgument, "after needs sort=name", "page with offset");
  return {};
}

Result<void> parse_values(const Request& request, const TopicSnapshot& defaults, TopicQuery& query) {
  for (const auto name : std::views::split(request.parameter("values"), ',')) {
    const KeySpec* key = declared_key(defaults, std::string_view(name.begin(), name.end()));
    if (key == nullptr)
      return Error(ErrorCode::kInvalidArgument, "values is not valid",
                   "list keys from /v1/keys, with commas");
    if (std::ranges::count(query.values, key) == 0) query.values.push_back(key);
  }
  return {};
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return part.empty() || !std::ranges::search(text, part, {}, lower, lower).empty();
}

bool matches(const TopicSnapshot& topic, const TopicQuery& query, const Policy& policy) {
  if (!contains_ignoring_case(topic.name(), query.search)) return false;
  if (query.filter == TopicQuery::Filter::kInvalid) return topic.state() != TopicState::kOk;
  return query.filter == TopicQuery::Filter::kAll || !policy.judge(TopicFacts{topic}).empty();
}

template <class T>
T value_of(const TopicSnapshot& topic, const KeySpec& key) {
  return topic.get(BuiltinKey<T>{static_cast<std::size_t>(&key - builtin_keys().data()), key.name});
}

/// A negative time or size is no limit, and so the largest. But a local retention of -2 is the whole one.
std::int64_t amount_of(const TopicSnapshot& topic, const KeySpec& key) {
  constexpr std::string_view kLocal = "local.";
  auto amount = value_of<std::int64_t>(topic, key);
  if (amount == -2 && key.name.starts_with(kLocal)) {
    if (const KeySpec* whole = find_builtin_key(std::string_view(key.name).substr(kLocal.size())))
      amount = value_of<std::int64_t>(topic, *whole);
  }
  return amount < 0 && key.unit != Unit::kNone ? std::numeric_limits<std::int64_t>::max() : amount;
}

/// A topic with what it is sorted by, read once rather than in each comparison.
struct Row {
  Row(const TopicSnapshot& snapshot, const TopicQuery& query) : topic(&snapshot), name(snapshot.name()) {
    if (query.sort == TopicQuery::Sort::kState) whole = static_cast<std::int64_t>(snapshot.state());
    if (query.sort != TopicQuery::Sort::kKey) return;
    const KeySpec& key = *query.sort_key;
    if (key.since.empty()) {  // A host's own key, which only its name reaches.
      text = snapshot.find(key.name).value().value;
      if (key.type != ValueType::kString) std::from_chars(text.data(), text.data() + text.size(), real);
    } else if (key.type == ValueType::kInt || key.type == ValueType::kLong) {
      whole = amount_of(snapshot, key);
    } else if (key.type == ValueType::kDouble) {
      real = value_of<double>(snapshot, key);
    } else {
      text = value_of<std::string>(snapshot, key);
    }
  }

  [[nodiscard]] std::weak_ordering compare_value(const Row& other) const {
    if (whole != other.whole) return whole <=> other.whole;
    if (const std::weak_ordering order = std::weak_order(real, other.real); std::is_neq(order)) return order;
    return text <=> other.text;
  }

  const TopicSnapshot* topic;
  std::string_view name;
  std::int64_t whole = 0;
  double real = 0;
  std::string text;
};

}  // namespace

Result<TopicQuery> TopicQuery::parse(const Request& request, const TopicSnapshot& defaults) {
  const Result<std::uint64_t> limit = request.number("limit", 1, kLargestPage, kDefaultPage);
  if (!limit) return limit.error();
  const Result<std::uint64_t> offset =
      request.number("offset", 0, std::numeric_limits<std::uint32_t>::max(), 0);
  if (!offset) return offset.error();
  const Result<std::size_t> filter = choice(request, "filter", {"all", "invalid", "findings"});
  if (!filter) return filter.error();
  const Result<std::size_t> order = choice(request, "order", {"asc", "desc"});
  if (!order) return order.error();
  const Result<std::size_t> findings = choice(request, "findings", {"false", "true"});
  if (!findings) return findings.error();

  TopicQuery query{.search = std::string(request.parameter("search")),
                   .filter = static_cast<Filter>(*filter),
                   .descending = *order == 1,
                   .after = std::string(request.parameter("after")),
                   .offset = *offset,
                   .limit = *limit,
                   .with_findings = *findings == 1};
  if (const Result<void> parsed = parse_sort(request, defaults, query); !parsed) return parsed.error();
  if (const Result<void> parsed = parse_values(request, defaults, query); !parsed) return parsed.error();
  return query;
}

TopicPage select_page(const std::vector<TopicSnapshot>& topics, const TopicQuery& query,
                      const Policy& policy) {
  const auto name_precedes = [&](std::string_view left, std::string_view right) {
    return query.descending && query.sort == TopicQuery::Sort::kName ? right < left : left < right;
  };
  const auto precedes = [&](const Row& left, const Row& right) {
    const std::weak_ordering order = left.compare_value(right);
    return std::is_eq(order) ? name_precedes(left.name, right.name) : std::is_lt(order) != query.descending;
  };

  TopicPage page;
  std::vector<Row> rows;
  const std::size_t needed = query.offset + query.limit + 1;  // The last tells whether there are more.
  for (const TopicSnapshot& topic : topics) {
    if (!matches(topic, query, policy)) continue;
    ++page.matched;
    if (query.after.empty() || name_precedes(query.after, topic.name())) rows.emplace_back(topic, query);
    if (rows.size() < 2 * needed) continue;
    const auto cut = rows.begin() + static_cast<std::ptrdiff_t>(needed);
    std::nth_element(rows.begin(), cut, rows.end(), precedes);
    rows.erase(cut, rows.end());
  }

  const auto first = std::ranges::next(rows.begin(), static_cast<std::ptrdiff_t>(query.offset), rows.end());
  const auto last = std::ranges::next(first, static_cast<std::ptrdiff_t>(query.limit), rows.end());
  if (first != rows.begin()) std::nth_element(rows.begin(), first, rows.end(), precedes);
  std::partial_sort(first, last, rows.end(), precedes);
  for (const Row& row : std::ranges::subrange(first, last)) page.topics.push_back(*row.topic);
  page.more = last != rows.end();
  return page;
}

}  // namespace topicconf::daemon
