#include "base/text.h"

#include <algorithm>
#include <iterator>

#include <boost/nowide/utf/utf.hpp>
#include <fmt/core.h>

#include <topicconf/text.h>

namespace topicconf {

using Utf8 = boost::nowide::utf::utf_traits<char>;

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view trimmed_value(const Settings& settings, std::string_view name) {
  const auto found = settings.find(name);
  return found == settings.end() ? std::string_view() : trim(found->second);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (;;) {
    const std::size_t end = text.find(separator);
    parts.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string_view take_line(std::string_view& text) {
  const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool all_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

std::optional<char32_t> take_code_point(std::string_view& text) {
  if (const auto first = static_cast<unsigned char>(text.front()); first < 0x80) {
    text.remove_prefix(1);
    return first;
  }
  const char* rest = text.begin();
  const char32_t point = Utf8::decode(rest, text.end());
  const bool valid = boost::nowide::utf::is_valid_codepoint(point);
  text = {valid ? rest : text.begin() + 1, text.end()};
  return valid ? std::optional(point) : std::nullopt;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!take_code_point(text)) return false;
  }
  return true;
}

namespace {

/// Controls, and what breaks a line or turns the text around unseen.
bool is_unprintable(char32_t point) {
  return point < 0x20 || (point >= 0x7F && point <= 0xA0) || point == 0x061C || point == 0x200E ||
         point == 0x200F || (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069) ||
         point == 0xFEFF;
}

}  // namespace

std::string with_valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) Utf8::encode(take_code_point(text).value_or(U'\uFFFD'), std::back_inserter(valid));
  return valid;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text.front());
    const std::optional<char32_t> point = take_code_point(text);
    if (!point) {
      shown += fmt::format("\\x{:02x}", first);
    } else if (is_unprintable(*point)) {
      shown += fmt::format("\\u{:04x}", static_cast<unsigned>(*point));
    } else {
      Utf8::encode(*point, std::back_inserter(shown));
    }
  }
  return shown;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kMostShown = 260;  // A whole topic name fits.
  return fmt::format("'{}{}'", printable(text.substr(0, kMostShown)), text.size() > kMostShown ? "..." : "");
}

}  // namespace topicconf
