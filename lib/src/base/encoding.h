#pragma once

#include <string>
#include <string_view>

namespace topicconf {

/// Text of unknown origin as UTF-8, without a byte-order mark. Takes UTF-8 and UTF-16, else Latin-1.
std::string to_utf8(std::string bytes);

/// Half a surrogate pair becomes U+FFFD.
std::string from_utf16(std::u16string_view units);
std::u16string to_utf16(std::string_view text);

}  // namespace topicconf
