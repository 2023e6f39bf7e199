#include "trash/open_files.h"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/core.h>

namespace topicconf::trash {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kNoLimit = std::numeric_limits<std::int64_t>::max();

/// Kafka renames what it deletes, and closes it after a delay. Linux marks a name that has since been
/// removed.
bool is_closing(const fs::path& file) {
  return file.extension().native().starts_with(".deleted") ||
         file.parent_path().native().ends_with("-delete");
}

std::int64_t read_file_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return kNoLimit;
  return static_cast<std::int64_t>(std::min<rlim_t>(limit.rlim_cur, kNoLimit));
}

/// A sandbox may hide the limit, or have none.
std::int64_t read_map_limit(const fs::path& file) {
  std::int64_t limit = 0;
  return std::ifstream(file) >> limit ? limit : kNoLimit;
}

/// The lowest limit under which a broker may use that many, with some left for its connections and rolls.
std::int64_t limit_for(std::int64_t used) { return used + std::max<std::int64_t>(used / 20, 100); }

}  // namespace

Handles& Handles::operator+=(const Handles& more) {
  files += more.files;
  maps += more.maps;
  return *this;
}

Handles count_handles(const Segments& segments) {
  Handles handles;
  for (const auto& [base, segment] : segments) {
    handles += kSegmentHandles;
    if (fs::exists(segment.stem() + ".txnindex")) ++handles.files;
  }
  return handles;
}

OpenFiles::OpenFiles(fs::path map_limit_file, std::function<Handles()> promised)
    : map_limit_file_(std::move(map_limit_file)),
      file_limit_at_start_(read_file_limit()),
      promised_(std::move(promised)) {}

void OpenFiles::measure() {
  const auto is_refilled = [this](const fs::path& file) {
    return refilled_.contains(file.parent_path().filename());
  };
  // This comes first, so that a log which is opened meanwhile is not missed.
  Handles used = promised_();
  Handles closing;
  for (const fs::directory_entry& open : fs::directory_iterator("/proc/self/fd")) {
    std::error_code closed;
    const fs::path file = fs::read_symlink(open, closed);
    used += file.extension() == ".log" && is_refilled(file) ? kSegmentHandles : Handles{.files = 1};
    if (is_closing(file)) ++closing.files;
  }
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    const fs::path file = line;  // Only its end is looked at, which is the mapped file's.
    if (is_closing(file)) ++closing.maps;
    if (is_closing(file) || !is_refilled(file)) ++used.maps;
  }
  used_ = used;
  closing_ = closing;
  has_taken_ = false;
  measure_ends_ = Clock::now() + std::chrono::seconds(1);
}

Result<void> OpenFiles::check(const Handles& wanted) const {
  const Handles limit{std::min(read_file_limit(), file_limit_at_start_), read_map_limit(map_limit_file_)};
  Handles all = used_;
  all += wanted;
  const Handles needed{limit_for(all.files - closing_.files), limit_for(all.maps - closing_.maps)};
  if (needed.files > limit.files)
    return Error(
        ErrorCode::kRefused,
        fmt::format("it could run out of open files, which would stop it; raise its limit from {} to "
                    "well over {}, as LimitNOFILE does under systemd, and restart it",
                    limit.files, needed.files));
  if (needed.maps > limit.maps)
    return Error(ErrorCode::kRefused,
                 fmt::format("it could run out of memory maps; raise vm.max_map_count on "
                             "its host from {} to well over {}",
                             limit.maps, needed.maps));
  if (limit_for(all.files) > limit.files || limit_for(all.maps) > limit.maps)
    return Error(
        ErrorCode::kConflict,
        "it cannot open that many files until Kafka has closed those that it deleted; wait for that, "
        "which takes a minute by default");
  return {};
}

Result<void> OpenFiles::take(const fs::path& folder, const Handles& wanted) {
  if (wanted.files == 0) return {};
  // Some of what was taken may never have been opened, so only a measure refuses.
  if (Clock::now() >= measure_ends_ || (has_taken_ && !check(wanted))) measure();
  if (Result<void> fits = check(wanted); !fits) return fits;
  refilled_.insert(folder.filename());
  used_ += wanted;
  has_taken_ = true;
  return {};
}

}  // namespace topicconf::trash
