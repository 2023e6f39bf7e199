#include "model/input.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include <topicconf/units.h>
#include <topicconf/write.h>

#include "base/text.h"
#include "model/throttle_list.h"
#include "model/value.h"

namespace topicconf {
namespace model {
namespace {

bool can_be_unlimited(const KeySpec& key) {
  return key.unit != Unit::kNone && key.check.min < 0 && !key.since.empty();
}

Result<std::string> to_plain_integer(const KeySpec& key, std::string_view text) {
  if (to_lower(text) == "unlimited" && can_be_unlimited(key)) return std::string("-1");
  if (text.empty() || !is_digit(text.front()) || all_digits(text)) return std::string(text);
  if (const std::optional<std::string> meant = whole_number_meant(text)) {
    return Error(
        ErrorCode::kInvalidArgument,
        fmt::format("{} is written as a fraction, which stops a broker and may already have lost digits",
                    quote(text)),
        fmt::format("write {} if that is what you meant", *meant));
  }
  if (key.unit == Unit::kMilliseconds) {
    const Result<std::chrono::milliseconds> time = parse_duration(text);
    if (!time) return time.error();
    return std::to_string(time->count());
  }
  if (key.unit == Unit::kBytes) {
    const Result<std::int64_t> size = parse_size(text);
    if (!size) return size.error();
    return std::to_string(*size);
  }
  return std::string(text);
}

Error with_units_hint(const KeySpec& key, const Error& error) {
  if (key.unit == Unit::kNone) return error;
  return {error.code(), error.cause(),
          fmt::format("{}, or {}{}", error.remedy(),
                      key.unit == Unit::kBytes ? "a size such as 512MiB" : "a time such as 7d",
                      can_be_unlimited(key) ? ", or unlimited" : "")};
}

bool fits_int(std::string_view replica) {
  return replica == "*" || std::ranges::all_of(split(replica, ':'), [](std::string_view number) {
           return to_integer<std::int32_t>(number).has_value();
         });
}

}  // namespace

std::optional<std::string> whole_number_meant(std::string_view text) {
  const std::string lower = to_lower(text);
  const std::vector<std::string_view> parts = split(lower, 'e');
  const std::vector<std::string_view> mantissa = split(parts[0], '.');
  const std::string_view decimals = mantissa.size() == 2 ? mantissa[1] : "0";
  const std::string_view power = parts.size() == 2 ? parts[1] : "0";
  const std::optional<std::uint8_t> exponent =
      to_integer<std::uint8_t>(power.starts_with('+') ? power.substr(1) : power);
  if (parts.size() > 2 || mantissa.size() > 2 || !all_digits(mantissa[0]) || !all_digits(decimals) ||
      !exponent || decimals.find_first_not_of('0', *exponent) != std::string_view::npos) {
    return std::nullopt;
  }
  const std::optional<std::int64_t> number = to_integer<std::int64_t>(
      fmt::format("{}{:0<{}}", mantissa[0], decimals.substr(0, *exponent), *exponent));
  if (!number) return std::nullopt;
  return std::to_string(*number);
}

Result<void> check_key_count(std::size_t keys) {
  if (keys <= kMaxKeys) return {};
  return Error(ErrorCode::kInvalidArgument,
               fmt::format("{} keys would pass the limit of {} keys in a config", keys, kMaxKeys),
               "give fewer, or delete some");
}

Result<std::string> normalise_input(const KeySpec& key, std::string_view typed,
                                    std::vector<std::string>& warnings) {
  if (key.check.syntax == Syntax::kReplicas && is_plain_replica_list(typed)) return std::string(typed);
  if (!is_utf8(typed))
    return Error(ErrorCode::kInvalidArgument, quote(typed) + " is not UTF-8", "check the locale");
  std::string_view text = trim(typed);
  if (key.type == ValueType::kList && text.starts_with('[') && text.ends_with(']'))
    text = text.substr(1, text.size() - 2);
  const bool integer = key.type == ValueType::kInt || key.type == ValueType::kLong;
  const Result<std::string> plain = integer ? to_plain_integer(key, text) : std::string(text);
  if (!plain) return plain.error();
  const Result<model::Value> value = model::parse_value(key, *plain);
  if (!value)
    return integer && !to_integer<std::int64_t>(*plain) ? with_units_hint(key, value.error()) : value.error();

  std::string normal = model::to_text(key, *value);
  const std::vector<std::string_view> items = model::list_items(normal);
  if ((key.type == ValueType::kDouble && normal == "NaN") ||
      (key.check.syntax == Syntax::kReplicas && !std::ranges::all_of(items, fits_int))) {
    return Error(ErrorCode::kInvalidArgument,
                 quote(typed) + " passes Kafka's validation, but a broker cannot use it",
                 "use " + accepted_values(key));
  }
  if (key.type == ValueType::kList && items.size() < model::list_items(text).size()) {
    warnings.push_back(fmt::format("{}: {} has a repeated or empty item, and is stored as {}", key.name,
                                   quote(typed), quote(normal)));
  }
  return normal;
}

Result<std::string> normalise_for_any_release(const KeySpec& key, std::string_view typed) {
  Result<std::string> today = normalise_value(key, typed);
  if (today || std::ranges::count(key.history, 0, &EarlierKey::min) == 0) return today;
  KeySpec earlier = key;
  earlier.check.min = 0;
  const Result<std::string> then = normalise_value(earlier, typed);
  return then ? then : today;
}

}  // namespace model

Result<std::string> normalise_value(const KeySpec& key, std::string_view typed) {
  std::vector<std::string> warnings;
  return model::normalise_input(key, typed, warnings);
}

}  // namespace topicconf
