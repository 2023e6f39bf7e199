// The `java.util.Properties` text format.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/result.h>
#include <topicconf/settings.h>

namespace topicconf {

inline constexpr std::size_t kMaxTextFileBytes = std::size_t{16} << 20U;

/// A text file as UTF-8, however it was saved: UTF-8 or UTF-16, with or without a byte-order mark, or else
/// Latin-1, which is what Java assumes. Refuses a binary file, and one over `most_bytes`.
Result<std::string> read_text_file(const std::filesystem::path& file,
                                   std::size_t most_bytes = kMaxTextFileBytes);

struct Property {
  std::string key;
  std::string value;
  int line = 0;  ///< Where its key begins.
};

/// Every property of UTF-8 `text`, in order, repeats included. An error names `origin` and the line.
Result<std::vector<Property>> parse_properties(std::string_view text, std::string_view origin);
Result<std::vector<Property>> read_properties(const std::filesystem::path& file);

/// The last of a repeated key wins, as in Java.
Settings to_settings(const std::vector<Property>& properties);

/// One `key=value` line for each, in ASCII, escaped as Java reads it.
std::string format_properties(const Settings& settings);

}  // namespace topicconf
