#include "guard/fake_logs.h"

#include "support/expect.h"
#include "usage/segment_files.h"

namespace topicconf::testing {
namespace {

namespace fs = std::filesystem;

std::vector<usage::SegmentFile> files_of(const fs::path& folder) {
  return must(usage::read_segments(folder, {}));
}

}  // namespace

void FakeLogs::create(const fs::path& folder, const std::vector<FakeSegment>& segments,
                      const Settings& overrides) {
  std::vector<FakeSegment> all = segments;
  all.push_back({0, {}});
  write_log(folder, all);
  load(folder, overrides);
}

void FakeLogs::load(const fs::path& folder, const Settings& overrides) {
  const std::lock_guard lock(mutex_);
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    if (file.path().extension() == trash::kProvisional) fs::remove(file);
  }
  const std::vector<usage::SegmentFile> files = files_of(folder);
  const std::string topic = usage::parse_log_name(folder.filename().native()).value().topic;
  logs_[topic] = {
      topic, 0,   folder, files.front().base_offset, files.front().base_offset, files.back().base_offset,
      0,     true};
  configure(topic, overrides);
}

void FakeLogs::configure(const std::string& topic, const Settings& overrides) {
  const std::lock_guard lock(mutex_);
  trash::LogFacts& log = logs_.at(topic);
  log.config = log.overrides = overrides;
  log.config.insert({{"cleanup.policy", "delete"},
                     {"retention.ms", "3600000"},
                     {"retention.bytes", "-1"},
                     {"min.compaction.lag.ms", "0"},
                     {"delete.retention.ms", "86400000"}});
  trash->see(log);
}

void FakeLogs::delete_segments(const std::string& topic, int count) {
  const std::lock_guard lock(mutex_);
  trash::LogFacts& log = logs_.at(topic);
  const std::vector<usage::SegmentFile> files = files_of(log.folder);
  for (auto file = files.begin(); file != files.begin() + count; ++file) {
    trash->keep({topic, 0}, {file->base_offset, log.first_base = file[1].base_offset, file->newest});
    trash::unlink_segment(trash::live_stem(log.folder, file->base_offset));
  }
  log.start = std::max(log.start, log.first_base);
}

void FakeLogs::delete_records(const std::string& topic, std::int64_t before) {
  const std::lock_guard lock(mutex_);
  trash->erase_before({topic, 0}, logs_.at(topic).start = before);
}

void FakeLogs::delete_log(const std::string& topic) {
  const std::lock_guard lock(mutex_);
  trash::LogFacts log = logs_.extract(topic).mapped();
  const fs::path renamed = log.folder.native() + ".0123-delete";
  fs::rename(std::exchange(log.folder, renamed), renamed);
  trash->remove(log);
  fs::remove_all(renamed);
}

void FakeLogs::unload() {
  const std::lock_guard lock(mutex_);
  logs_.clear();
}

void FakeLogs::raise_start(const std::string& topic, std::int64_t start) {
  const std::lock_guard lock(mutex_);
  logs_.at(topic).start = start;
  logs_.at(topic).leads = false;
}

std::int64_t FakeLogs::start(const std::string& topic) {
  const std::lock_guard lock(mutex_);
  return logs_.at(topic).start;
}

std::optional<trash::LogFacts> FakeLogs::facts(const std::string& topic, std::int32_t /*partition*/,
                                               bool /*settled*/) {
  const std::lock_guard lock(mutex_);
  if (!logs_.contains(topic)) return std::nullopt;
  trash::LogFacts log = logs_.at(topic);
  for (const usage::SegmentFile& file : files_of(log.folder))
    log.bytes += file.base_offset >= log.first_base ? file.bytes : 0;
  return log;
}

bool FakeLogs::put_back(const trash::LogFacts& seen, const std::vector<std::int64_t>& bases,
                        std::int64_t start) {
  if (before_put_back) before_put_back();
  const std::lock_guard lock(mutex_);
  trash::LogFacts& log = logs_.at(seen.topic);
  if (log.start != seen.start || log.first_base != seen.first_base) return false;
  for (const std::int64_t base : bases) {
    log.first_base = std::min(log.first_base, base);
    for (const char* ending : trash::kEndings) {
      const std::string file = trash::live_stem(log.folder, base) + ending;
      if (base < start && fs::exists(file + trash::kProvisional))
        fs::rename(file + trash::kProvisional, file);
    }
  }
  log.start = start;
  return true;
}

}  // namespace topicconf::testing
