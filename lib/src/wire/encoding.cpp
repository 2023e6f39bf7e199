#include "wire/encoding.h"

#include "base/text.h"

namespace topicconf::wire {
namespace {

std::string from_utf16_bytes(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (; bytes.size() >= 2; bytes.remove_prefix(2)) {
    const auto high = static_cast<unsigned char>(bytes[big_endian ? 0 : 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? 1 : 0]);
    units += static_cast<char16_t>(high * 256U + low);
  }
  return from_utf16(units);
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return from_utf16_bytes(bytes.substr(2), false);
  if (bytes.starts_with("\xFE\xFF")) return from_utf16_bytes(bytes.substr(2), true);
  // Without a mark, UTF-16 shows by the zero half of its first character, which is ASCII in any config file.
  if (bytes.size() >= 2 && bytes.size() % 2 == 0 && (bytes[0] == '\0') != (bytes[1] == '\0')) {
    return from_utf16_bytes(bytes, bytes[0] == '\0');
  }
  while (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  if (is_utf8(bytes)) return std::string(bytes);

  std::string text;
  for (const char byte : bytes) append_utf8(text, static_cast<unsigned char>(byte));
  return text;
}

std::string from_utf16(std::u16string_view units) {
  const auto is_half = [](char32_t unit, char32_t first) { return unit >= first && unit < first + 0x400; };
  std::string text;
  for (std::size_t i = 0; i < units.size(); ++i) {
    char32_t point = units[i];
    if (is_half(point, 0xD800) && i + 1 < units.size() && is_half(units[i + 1], 0xDC00)) {
      point = 0x10000 + ((point - 0xD800) << 10U) + (units[++i] - 0xDC00U);
    } else if (is_half(point, 0xD800) || is_half(point, 0xDC00)) {
      point = 0xFFFD;
    }
    append_utf8(text, point);
  }
  return text;
}

}  // namespace topicconf::wire
