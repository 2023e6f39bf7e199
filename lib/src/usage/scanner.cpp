#include "usage/scanner.h"

#include <algorithm>

#include <fmt/format.h>

namespace topicconf::usage {
namespace {

namespace fs = std::filesystem;
using std::chrono::milliseconds;

constexpr std::chrono::hours kGrowthWindow{1};
constexpr std::size_t kMostProblems = 5;

}  // namespace

struct Scanner::Walk {
  const LogOwner& owner;
  std::set<std::string> topics;
  bool has_offsets;
  const Pause& pause;
  BrokerUsage usage{};
  std::set<std::string> paths{};       ///< Of the partitions that were found.
  std::set<std::string> unreadable{};  ///< Topics with a partition that could not be read.
  std::set<std::pair<std::string, std::int32_t>> moving{};
  bool given_up = false;
};

BrokerUsage Scanner::scan(const LogOwner& owner, const UsageQuery& query, const Pause& pause) {
  Walk walk{owner,
            {query.topics.begin(), query.topics.end()},
            query.in_depth || !query.topics.empty(),
            pause,
            {.agent = owner.agent,
             .broker = owner.broker,
             .retention_check = owner.retention_check,
             .cleans = owner.cleans}};
  std::vector<std::string>& problems = walk.usage.problems;
  if (owner.directories.empty()) problems.emplace_back(kNoDirectories);
  for (const fs::path& directory : owner.directories) scan_directory(directory, walk);
  if (walk.given_up)
    return {.agent = owner.agent, .broker = owner.broker, .problems = {"its agent is stopping"}};

  if (const std::size_t all = problems.size(); all > kMostProblems) {
    problems.resize(kMostProblems);
    problems.push_back(fmt::format("{} more directories cannot be read", all - kMostProblems));
  }
  for (auto& [topic, logs] : walk.usage.topics) {
    for (PartitionLog& log : logs.partitions) log.is_moving = walk.moving.contains({topic, log.partition});
  }
  if (query.topics.empty())
    std::erase_if(known_, [&](const auto& log) { return !walk.paths.contains(log.first); });
  add_growth(walk);
  return std::move(walk.usage);
}

void Scanner::scan_directory(const fs::path& directory, Walk& walk) {
  const Result<std::vector<std::string>> names =
      list_logs(directory, walk.owner.cluster_id, walk.usage.broker);
  if (!names) return walk.usage.problems.push_back(names.error().message());

  LogDirectory& found = walk.usage.directories.emplace_back(LogDirectory{.path = directory});
  std::error_code failure;
  if (const fs::space_info disk = fs::space(directory, failure); !failure) {
    found.free_bytes = disk.available;
    found.total_bytes = disk.capacity;
  }
  for (const std::string& child : *names) {
    if (walk.topics.empty() && child.starts_with(kTrashPrefix) && child.ends_with(".log")) {
      const std::uintmax_t bytes = fs::file_size(directory / child, failure);
      found.trash_bytes += failure ? 0 : static_cast<std::int64_t>(bytes);
    }
    const std::optional<LogName> name = parse_log_name(child);
    if (!name || (!walk.topics.empty() && !walk.topics.contains(name->topic))) continue;
    if (child.ends_with("-future")) walk.moving.emplace(name->topic, name->partition);
    walk.given_up = walk.given_up || !walk.pause();
    if (!walk.given_up) scan_log(directory / child, *name, walk);
  }
}

void Scanner::scan_log(const fs::path& path, const LogName& name, Walk& walk) {
  walk.paths.insert(path);
  std::vector<SegmentFile>& known = known_[path];
  Result<std::vector<SegmentFile>> segments = read_segments(path, known);
  if (!segments) {
    walk.unreadable.insert(name.topic);
    return walk.usage.problems.push_back(segments.error().message());
  }
  known = std::move(*segments);

  const std::int64_t now = std::chrono::system_clock::now().time_since_epoch() / milliseconds(1);
  PartitionLog log{.partition = name.partition, .directory = walk.usage.directories.size() - 1};
  for (const SegmentFile& segment : known) {
    log.bytes += segment.bytes;
    if (segment.first) log.oldest = milliseconds(now - *segment.first);
    const LogSegment seen{segment.bytes, milliseconds(now - segment.newest), segment.base_offset};
    if (!walk.topics.empty()) log.segments.push_back(seen);
    if (!walk.has_offsets || segment.bytes == 0) continue;
    log.latest = seen;
    log.idle = milliseconds(now - segment.modified_ns / 1'000'000);
  }
  if (!name.live) {
    if (walk.topics.empty()) walk.usage.directories.back().other_bytes += log.bytes;
    if (!walk.topics.empty() && path.native().ends_with("-delete"))
      walk.usage.just_deleted[name.topic] += log.bytes;
    return;
  }
  if (known.empty()) return;
  if (walk.has_offsets) log.start = known.front().base_offset;
  if (!walk.topics.empty()) log.end = read_end_offset(path).value_or(-1);
  walk.usage.topics[name.topic].partitions.push_back(std::move(log));
}

void Scanner::add_growth(Walk& walk) {
  BrokerUsage& usage = walk.usage;
  const Clock::time_point now = Clock::now();
  // A directory that comes or goes is no growth.
  std::erase_if(samples_, [&](const Sample& sample) {
    return now - sample.taken > kGrowthWindow + kSampleInterval ||
           sample.directories != usage.directories.size();
  });
  if (!samples_.empty()) {
    const Sample& then = samples_.front();
    usage.growth_window = std::chrono::ceil<milliseconds>(now - then.taken);
    for (auto& [topic, logs] : usage.topics) {
      if (then.unknown.contains(topic) || walk.unreadable.contains(topic)) continue;
      logs.growth = logs.bytes() - (then.bytes.contains(topic) ? then.bytes.at(topic) : 0);
    }
  }
  if (!walk.topics.empty() || (!samples_.empty() && now - samples_.back().taken < kSampleInterval)) return;
  Sample& sample = samples_.emplace_back(Sample{now, {}, walk.unreadable, usage.directories.size()});
  for (const auto& [topic, logs] : usage.topics) sample.bytes.emplace(topic, logs.bytes());
}

}  // namespace topicconf::usage
