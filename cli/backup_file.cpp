#include "cli/backup_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include <topicconf/properties.h>
#include <topicconf/report.h>

#include "base/document.h"

namespace topicconf::cli {
namespace {

constexpr std::size_t kLargestBackup = std::size_t{256} << 20U;

}  // namespace

std::string default_backup_file() {
  std::string time = format_time(std::chrono::system_clock::now());
  std::erase(time, ':');
  return fmt::format("topicconf-repair-{}.json", time);
}

Result<void> save_backup(const std::string& file, const Repairs& repairs) {
  const std::string text = repairs.to_json();
  errno = EFBIG;  // A backup that cannot be read again is none.
  const int fd = text.size() > kLargestBackup
                     ? -1
                     : open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (fd >= 0) errno = ENOSPC;  // A short write sets none.
  const bool saved = fd >= 0 && write(fd, text.data(), text.size()) == std::ssize(text) && fsync(fd) == 0;
  const int cause = errno;
  if (fd >= 0) close(fd);
  if (saved) return {};
  return Error(ErrorCode::kRefused,
               fmt::format("nothing was repaired, as the backup {} cannot be written: {}", file,
                           std::generic_category().message(cause)),
               "name a new file with --backup");
}

Result<Repairs> read_backup(const std::string& file) {
  // Such a one is as the doctor wrote it, and is known to be sound before it takes that much memory.
  constexpr std::size_t kLargeBackup = std::size_t{32} << 20U;
  std::error_code failure;
  if (const std::uintmax_t size = std::filesystem::file_size(file, failure);
      size > kLargeBackup && size <= kLargestBackup) {
    std::ifstream stream(file, std::ios::binary);
    const Result<void> sound = document::catching([&] {
      if (stream) document::check_json(stream, file);
    });
    if (!sound) return sound.error();
  }
  const Result<std::string> text = read_text_file(file, kLargestBackup);
  if (!text) return text.error();
  return Repairs::from_json(*text, file);
}

}  // namespace topicconf::cli
