#include "base/read_file.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <tuple>

#include <fmt/core.h>

namespace topicconf {
namespace {

Error unreadable(const std::filesystem::path& file, int cause) {
  const std::string message =
      fmt::format("cannot read {}: {}", file.string(), std::generic_category().message(cause));
  if (cause == EACCES) return {ErrorCode::kPermissionDenied, message, "let this user read it"};
  return {cause == ENOENT ? ErrorCode::kNotFound : ErrorCode::kInvalidArgument, message, "check the path"};
}

Error too_large(const std::filesystem::path& file, std::size_t most_bytes) {
  return {ErrorCode::kInvalidArgument,
          fmt::format("{} is larger than the limit of {} MiB", file.string(), most_bytes >> 20U),
          "check that it is the right file"};
}

}  // namespace

Result<std::string> read_bytes(const std::filesystem::path& file, std::size_t most_bytes) {
  const auto close = [](std::FILE* stream) { std::ignore = std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(file.c_str(), "rbe"));
  if (!stream) return unreadable(file, errno);

  // A pipe has no size, and a file may grow.
  std::error_code failure;
  const std::uintmax_t expected = std::filesystem::file_size(file, failure);
  if (!failure && expected > most_bytes) return too_large(file, most_bytes);
  std::string bytes;
  if (!failure) bytes.reserve(expected);
  std::array<char, 16384> block{};
  while (std::feof(stream.get()) == 0) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), stream.get());
    if (std::ferror(stream.get()) != 0) return unreadable(file, errno);
    if (bytes.size() + size > most_bytes) return too_large(file, most_bytes);
    bytes.append(block.data(), size);
  }

  return bytes;
}

}  // namespace topicconf
