// Small text helpers that every layer shares.
#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/settings.h>

namespace topicconf {

/// Drops characters up to U+0020 from both ends, as Java's `String.trim` does.
std::string_view trim(std::string_view text);
/// Drops UTF-8's byte-order mark, which some editors put first.
inline std::string_view without_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}
/// Empty if there is no such setting.
std::string_view trimmed_value(const Settings& settings, std::string_view name);

/// Keeps empty parts, so the result is never empty.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Removes a line from the front of `text`, and returns it without its LF, CR or CR LF.
std::string_view take_line(std::string_view& text);

std::string to_lower(std::string_view text);
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool all_digits(std::string_view text);

/// Plain decimal with an optional minus sign, and nothing else.
template <std::integral T>
std::optional<T> to_integer(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Removes one code point from the front of `text`. Returns nothing, and removes one byte, if it is not
/// UTF-8. `text` must not be empty.
std::optional<char32_t> take_code_point(std::string_view& text);

bool is_utf8(std::string_view text);

/// Someone else's text for a message: in quotes, printable, and cut short if it is long.
std::string quote(std::string_view text);

/// Each byte that is no part of a character becomes U+FFFD.
std::string with_valid_utf8(std::string_view text);

}  // namespace topicconf
