#include "model/value.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <unordered_set>

#include <fmt/format.h>

#include <topicconf/write.h>

#include "base/text.h"
#include "model/java_number.h"
#include "model/throttle_list.h"

namespace topicconf {

std::string detail::real_to_text(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  return fmt::format("{}", value);
}

namespace model {
namespace {

std::pair<std::int64_t, std::int64_t> bounds_of(const KeySpec& key) {
  if (key.type == ValueType::kLong) return {key.check.min, key.check.max};
  using Int = std::numeric_limits<std::int32_t>;
  return {std::max<std::int64_t>(key.check.min, Int::min()),
          std::min<std::int64_t>(key.check.max, Int::max())};
}

Value with_text(std::int64_t bits, std::string_view text) {
  return {.bits = bits, .text = share(std::string(text))};
}

std::optional<std::int64_t> choice_index(const Check& check, std::string_view text) {
  const auto found = std::ranges::find(check.choices, text);
  if (found == check.choices.end()) return std::nullopt;
  return found - check.choices.begin();
}

std::optional<Value> parse_boolean(std::string_view text) {
  const std::string word = to_lower(text);
  if (word != "true" && word != "false") return std::nullopt;
  return Value{.bits = word == "true" ? 1 : 0};
}

std::optional<Value> parse_integer(const KeySpec& key, std::string_view text) {
  const std::optional<std::int64_t> number = parse_java_long(text);
  const auto [min, max] = bounds_of(key);
  if (!number || ((*number < min || *number > max) && number != key.check.also_valid)) return std::nullopt;
  return Value{.bits = *number};
}

std::optional<Value> parse_real(const Check& check, std::string_view text) {
  const std::optional<double> number = parse_java_double(text);
  // NaN passes both comparisons, as it does in Kafka.
  if (!number || *number < check.real_min || *number > check.real_max) return std::nullopt;
  return Value{.bits = std::bit_cast<std::int64_t>(*number)};
}

/// Kafka compares two parts of a version, or three if the first is 0, so `2.8.1` means `2.8`.
std::string significant_version(std::string_view text) {
  std::vector<std::string_view> parts = split(text, '.');
  while (!parts.empty() && parts.back().empty()) parts.pop_back();
  const std::size_t significant = text.starts_with("0.") ? 3 : 2;
  if (parts.size() <= significant) return std::string(text);
  parts.resize(significant);
  return fmt::to_string(fmt::join(parts, "."));
}

std::optional<Value> parse_string(const Check& check, std::string_view text) {
  if (check.choices.empty()) return with_text(0, text);
  const std::optional<std::int64_t> index =
      choice_index(check, check.syntax == Syntax::kVersion ? significant_version(text) : std::string(text));
  if (!index) return std::nullopt;
  return with_text(*index, text);
}

bool is_replica(std::string_view item) {
  const std::size_t colon = item.find(':');
  return colon != std::string_view::npos && all_digits(item.substr(0, colon)) &&
         all_digits(item.substr(colon + 1));
}

std::optional<Value> parse_list(const Check& check, std::string_view text) {
  if (check.syntax == Syntax::kReplicas && is_plain_replica_list(text)) return with_text(0, text);
  std::vector<std::string_view> items = list_items(text);
  if (check.syntax == Syntax::kReplicas) {
    for (std::string_view& item : items) item = trim(item);
    std::erase(items, "");
    if (items.size() == 1 && items.front() == "*") return with_text(0, "*");
    if (!std::ranges::all_of(items, is_replica)) return std::nullopt;
  }

  std::uint64_t bits = 0;
  std::unordered_set<std::string_view> seen;
  std::vector<std::string_view> distinct;
  for (const std::string_view item : items) {
    if (!check.choices.empty()) {
      const std::optional<std::int64_t> index = choice_index(check, item);
      if (!index) return std::nullopt;
      bits |= std::rotl(std::uint64_t{1}, static_cast<int>(*index));
    }
    if (seen.insert(item).second) distinct.push_back(item);
  }
  return with_text(static_cast<std::int64_t>(bits), fmt::to_string(fmt::join(distinct, ",")));
}

std::optional<Value> parse_trimmed(const KeySpec& key, std::string_view text) {
  switch (key.type) {
    case ValueType::kBoolean:
      return parse_boolean(text);
    case ValueType::kInt:
    case ValueType::kLong:
      return parse_integer(key, text);
    case ValueType::kDouble:
      return parse_real(key.check, text);
    case ValueType::kString:
      return parse_string(key.check, text);
    case ValueType::kList:
      return parse_list(key.check, text);
  }
  return std::nullopt;
}

}  // namespace

Result<Value> parse_value(const KeySpec& key, std::string_view text) {
  if (std::optional<Value> value = parse_trimmed(key, trim(text))) return std::move(*value);
  return Error(ErrorCode::kInvalidArgument, fmt::format("{} is not a valid value", quote(text)),
               "use " + accepted_values(key));
}

std::string to_text(const KeySpec& key, const Value& value) {
  if (value.text) return *value.text;
  if (key.type == ValueType::kBoolean) return value.bits != 0 ? "true" : "false";
  if (key.type == ValueType::kDouble) return detail::real_to_text(std::bit_cast<double>(value.bits));
  return std::to_string(value.bits);
}

bool is_normal_spelling(const KeySpec& key, const Value& value, std::string_view text) {
  if (value.text) return *value.text == text;
  const bool is_whole = key.type == ValueType::kInt || key.type == ValueType::kLong;
  return (is_whole && all_digits(text) && text.front() != '0') || to_text(key, value) == text;
}

std::vector<std::string_view> list_items(std::string_view text) {
  constexpr std::string_view kSpace = " \t\n\v\f\r";
  if (trim(text).empty()) return {};
  std::vector<std::string_view> items = split(trim(text), ',');
  for (std::string_view& item : items) {
    item.remove_prefix(std::min(item.find_first_not_of(kSpace), item.size()));
    item = item.substr(0, item.find_last_not_of(kSpace) + 1);
  }
  return items;
}

const KeySpec* whole_retention_key(const KeySpec& key, std::optional<std::int64_t> amount) {
  constexpr std::string_view kLocal = "local.";
  if (amount != -2 || !key.name.starts_with(kLocal)) return nullptr;
  return find_builtin_key(std::string_view(key.name).substr(kLocal.size()));
}

bool breaks_throttle_handler(const KeySpec& key, std::string_view text) {
  if (key.check.syntax != Syntax::kReplicas) return false;
  text = trim(text);
  if (is_plain_replica_list(text)) return false;
  return text.find_first_of(" \t") != std::string_view::npos || text.starts_with(',') ||
         text.find(",,") != std::string_view::npos || !normalise_value(key, text);
}

}  // namespace model

std::string accepted_values(const KeySpec& key) {
  const Check& check = key.check;
  if (check.syntax == Syntax::kReplicas) return "* or a list of partition:broker, such as 0:1,1:2";
  if (check.syntax == Syntax::kVersion) return "a Kafka version, such as 2.8";
  if (key.type == ValueType::kBoolean) return "true or false";
  if (key.type == ValueType::kDouble)
    return fmt::format("a number from {} to {}", check.real_min, check.real_max);
  if (key.type == ValueType::kInt || key.type == ValueType::kLong) {
    const auto [min, max] = model::bounds_of(key);
    return fmt::format("a whole number from {} to {}{}", min, max,
                       check.also_valid ? fmt::format(", or {}", *check.also_valid) : "");
  }
  if (check.choices.empty()) return "any text";
  return fmt::format("{} of {}", key.type == ValueType::kList ? "a list" : "one",
                     fmt::join(check.choices, ", "));
}

}  // namespace topicconf
