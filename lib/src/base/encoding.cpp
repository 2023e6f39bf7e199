#include "base/encoding.h"

#include <boost/endian/conversion.hpp>
#include <boost/nowide/utf/convert.hpp>

#include "base/text.h"

namespace topicconf {
namespace {

std::string from_utf16_bytes(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (; bytes.size() >= 2; bytes.remove_prefix(2)) {
    const auto* unit = reinterpret_cast<const unsigned char*>(bytes.data());
    units += static_cast<char16_t>(big_endian ? boost::endian::load_big_u16(unit)
                                              : boost::endian::load_little_u16(unit));
  }
  return from_utf16(units);
}

}  // namespace

std::string to_utf8(std::string bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return from_utf16_bytes(std::string_view(bytes).substr(2), bytes[0] == '\xFE');
  // Without a mark, UTF-16 shows by the zero half of its first character, which is ASCII in any config file.
  if (bytes.size() >= 2 && bytes.size() % 2 == 0 && (bytes[0] == '\0') != (bytes[1] == '\0'))
    return from_utf16_bytes(bytes, bytes[0] == '\0');
  std::size_t marks = 0;
  while (bytes.compare(marks, 3, "\xEF\xBB\xBF") == 0) marks += 3;
  bytes.erase(0, marks);
  if (is_utf8(bytes)) return bytes;
  const auto* latin1 = reinterpret_cast<const unsigned char*>(bytes.data());
  return from_utf16(std::u16string(latin1, latin1 + bytes.size()));
}

std::string from_utf16(std::u16string_view units) {
  return boost::nowide::utf::convert_string<char>(units.begin(), units.end());
}

std::u16string to_utf16(std::string_view text) {
  return boost::nowide::utf::convert_string<char16_t>(text.begin(), text.end());
}

}  // namespace topicconf
