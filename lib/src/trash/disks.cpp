#include "trash/disks.h"

#include <algorithm>
#include <system_error>

#include <fmt/core.h>

#include <topicconf/units.h>

#include "trash/files.h"

namespace topicconf::trash {
namespace {

namespace fs = std::filesystem;

}  // namespace

Disks::Disks(const Options& options) : options_(options) {
  for (const fs::path& directory : options.directories) {
    if (options.keep.count() == 0) break;
    std::error_code left_to_kafka;
    fs::create_directories(directory, left_to_kafka);
    link_faults_[directory] = find_link_fault(directory);
  }
}

std::optional<fs::path> Disks::directory_of(const fs::path& folder) const {
  std::error_code unknown;
  const auto found = std::ranges::find_if(options_.directories, [&](const fs::path& directory) {
    return fs::equivalent(directory, folder.parent_path(), unknown);
  });
  return found == options_.directories.end() ? std::nullopt : std::optional(*found);
}

std::int64_t Disks::room(const fs::path& directory) const {
  std::error_code failure;
  const fs::space_info disk = fs::space(directory, failure);
  if (failure) return 0;
  // As `df` counts: blocks that are reserved for root are neither used nor free.
  const auto size = static_cast<std::int64_t>(disk.capacity - disk.free + disk.available);
  const std::int64_t least =
      std::min(options_.min_free_bytes.value_or(size / 100 * options_.min_free_percent), size);
  // The margin is for what is written between two looks.
  return static_cast<std::int64_t>(disk.available) - least - least / 20;
}

std::int64_t Disks::shortfall(const fs::path& directory) {
  const std::int64_t missing = -room(directory);
  const std::lock_guard lock(mutex_);
  auto& expected = expected_[directory];
  while (!expected.empty() && expected.front().first < Clock::now()) expected.pop_front();
  std::int64_t coming = 0;
  for (const auto& [until, bytes] : expected) coming += bytes;
  return missing - coming;
}

void Disks::expect_freed(const fs::path& directory, std::int64_t bytes) {
  constexpr std::chrono::minutes kUsualDelay{1};  // Kafka's file.delete.delay.ms
  const std::lock_guard lock(mutex_);
  expected_[directory].emplace_back(Clock::now() + kUsualDelay, bytes);
}

std::string Disks::obstacle(const fs::path& directory) const {
  if (const auto fault = link_faults_.find(directory); fault != link_faults_.end() && !fault->second.empty())
    return fmt::format("no hard link can be made in {}: {}", directory.string(), fault->second);
  if (room(directory) > 0) return "";
  return fmt::format("the disk of {} is too full for a trash, which leaves {} free", directory.string(),
                     options_.min_free_bytes ? format_size(*options_.min_free_bytes)
                                             : fmt::format("{}%", options_.min_free_percent));
}

}  // namespace topicconf::trash
