#include <algorithm>
#include <charconv>
#include <compare>
#include <cstdint>
#include <limits>
#include <ranges>
#include <string_view>

#include <topicconf/topic_query.h>

#include "model/value.h"

namespace topicconf {
namespace {

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return part.empty() || !std::ranges::search(text, part, {}, lower, lower).empty();
}

bool matches(const TopicSnapshot& topic, const TopicQuery& query, const Policy& policy) {
  if (!contains_ignoring_case(topic.name(), query.search)) return false;
  if (query.filter == TopicQuery::Filter::kInvalid) return topic.state() != TopicState::kOk;
  return query.filter == TopicQuery::Filter::kAll ||
         std::ranges::any_of(policy.monitor(topic), [&](const Problem& finding) {
           return query.rule.empty() || finding.code == query.rule;
         });
}

template <class T>
T value_of(const TopicSnapshot& topic, const KeySpec& key) {
  return topic.get(BuiltinKey<T>{static_cast<std::size_t>(&key - builtin_keys().data()), key.name});
}

/// A negative time or size is no limit, and so the largest.
std::int64_t amount_of(const TopicSnapshot& topic, const KeySpec& key) {
  auto amount = value_of<std::int64_t>(topic, key);
  if (const KeySpec* whole = model::whole_retention_key(key, amount))
    amount = value_of<std::int64_t>(topic, *whole);
  return amount < 0 && key.unit != Unit::kNone ? std::numeric_limits<std::int64_t>::max() : amount;
}

/// A topic with what it is sorted by, read once rather than in each comparison.
struct Row {
  Row(const TopicSnapshot& snapshot, const TopicQuery& query, const Policy& policy)
      : topic(&snapshot), name(snapshot.name()) {
    if (query.sort == TopicQuery::Sort::kState) whole = static_cast<std::int64_t>(snapshot.state());
    if (query.sort == TopicQuery::Sort::kGravity) {
      for (const Problem& finding : policy.monitor(snapshot))
        whole = std::min(whole, -1 - static_cast<std::int64_t>(finding.level));
    }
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
    if (query.after.empty() || name_precedes(query.after, topic.name()))
      rows.emplace_back(topic, query, policy);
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

}  // namespace topicconf
