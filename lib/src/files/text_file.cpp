#include "files/text_file.h"

#include <fmt/core.h>

#include <topicconf/properties.h>

#include "base/encoding.h"
#include "base/read_file.h"

namespace topicconf {

Result<std::string> read_text_file(const std::filesystem::path& file, std::size_t most_bytes) {
  Result<std::string> read = read_bytes(file, most_bytes);
  return read ? files::to_text(std::move(*read), file) : read.error();
}

Result<std::string> files::to_text(std::string bytes, const std::filesystem::path& file) {
  const bool begins_with_zero = bytes.starts_with('\0');
  std::string text = to_utf8(std::move(bytes));
  // Some editors and copies end a file with Ctrl-Z, or pad it with zeros.
  text.erase(text.find_last_not_of(std::string_view("\x1A\0", 2)) + 1);
  if (text.find('\0') != std::string::npos || (text.empty() && begins_with_zero)) {
    return Error(ErrorCode::kInvalidArgument,
                 fmt::format("{} is not a text file: it holds zero bytes", file.string()),
                 "check that it is the right file, and save it as UTF-8");
  }
  return text;
}

}  // namespace topicconf
