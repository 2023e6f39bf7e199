#include "base/text.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <topicconf/text.h>

namespace topicconf {

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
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

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool all_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

std::optional<char32_t> take_code_point(std::string_view& text) {
  constexpr std::array<char32_t, 4> kSmallest = {0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xC0 || lead > 0xF4) return std::nullopt;

  const std::size_t more = 1U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  if (text.size() < more) return std::nullopt;
  char32_t point = lead & (0x3FU >> more);
  for (const char c : text.substr(0, more)) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xC0U) != 0x80) return std::nullopt;
    point = (point << 6U) | (byte & 0x3FU);
  }
  if (point < kSmallest.at(more) || point > 0x10FFFF || (point >= 0xD800 && point < 0xE000))
    return std::nullopt;
  text.remove_prefix(more);
  return point;
}

void append_utf8(std::string& text, char32_t code_point) {
  constexpr std::array<unsigned, 4> kLead = {0x00, 0xC0, 0xE0, 0xF0};
  unsigned more = 0;
  for (const char32_t bound : {0x80U, 0x800U, 0x10000U}) more += code_point >= bound ? 1 : 0;
  text += static_cast<char>(kLead.at(more) | (code_point >> (6 * more)));
  while (more-- > 0) text += static_cast<char>(0x80U | ((code_point >> (6 * more)) & 0x3FU));
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!take_code_point(text)) return false;
  }
  return true;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text.front());
    const std::optional<char32_t> point = take_code_point(text);
    if (!point) {
      shown += fmt::format("\\x{:02x}", first);
    } else if (*point < 0x20 || (*point >= 0x7F && *point <= 0xA0) || *point == 0xFEFF) {
      shown += fmt::format("\\u{:04x}", static_cast<unsigned>(*point));
    } else {
      append_utf8(shown, *point);
    }
  }
  return shown;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kMostShown = 260;  // A whole topic name fits.
  return fmt::format("'{}{}'", printable(text.substr(0, kMostShown)), text.size() > kMostShown ? "..." : "");
}

}  // namespace topicconf
