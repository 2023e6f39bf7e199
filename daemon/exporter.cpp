#include "daemon/exporter.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include <boost/crc.hpp>
#include <fmt/core.h>

#include <topicconf/properties.h>
#include <topicconf/text.h>

namespace topicconf::daemon {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::string_view kMark = "# Written by topicconfd, for the topic ";
constexpr const char* kTemporary = ".topicconfd.tmp";

/// A file name has 255 bytes, so the very longest topic names are cut short, and told apart by a checksum.
std::string file_name(const std::string& topic) {
  constexpr std::size_t kLongestWhole = 244;
  if (topic.size() <= kLongestWhole) return topic + ".properties";
  boost::crc_32_type crc;
  crc.process_bytes(topic.data(), topic.size());
  return fmt::format("{}~{:08x}.properties", topic.substr(0, kLongestWhole - 9), crc.checksum());
}

std::string render(const TopicSnapshot& topic) {
  std::string text = fmt::format("{}{}\n", kMark, topic.name());
  for (const std::string& problem : topic.problems()) text += fmt::format("# {}\n", printable(problem));
  Settings values = topic.overrides();
  for (EffectiveValue& effective : topic.effective())
    values[effective.key->name] = std::move(effective.value);
  return text + format_properties(values);
}

/// A reader sees the old file or the new one. Returns errno, or 0.
int replace(const fs::path& file, std::string_view text) {
  const fs::path temporary = file.parent_path() / kTemporary;
  unlink(temporary.c_str());
  const int fd = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
  if (fd < 0) return errno;
  errno = ENOSPC;  // The cause of a short write, which sets none.
  // Without the sync, a power cut could leave an empty file, which would read as "all defaults".
  const bool done = write(fd, text.data(), text.size()) == std::ssize(text) && fdatasync(fd) == 0 &&
                    rename(temporary.c_str(), file.c_str()) == 0;
  const int error = done ? 0 : errno;
  close(fd);
  return error;
}

}  // namespace

Result<void> Exporter::prepare(const fs::path& directory) {
  std::error_code failure;
  fs::create_directories(directory, failure);
  if (!failure && access(directory.c_str(), W_OK | X_OK) == 0) return {};
  return Error(ErrorCode::kInvalidArgument, "cannot write to " + directory.string(),
               "name a directory that this user may write");
}

Exporter::Exporter(Agent& agent, fs::path directory, LogSink log)
    : agent_(agent),
      directory_(std::move(directory)),
      log_(std::move(log)),
      thread_([this](const std::stop_token& stop) { run(stop); }),
      subscription_(agent.subscribe([this](const Change& change) {
        const std::lock_guard lock(mutex_);
        dirty_.insert(change.topic());
        wake_.notify_one();
      })) {}

void Exporter::flush(const std::set<std::string>& topics) {
  for (const std::string& topic : topics) update(topic);
}

void Exporter::run(const std::stop_token& stop) {
  bool pruned = false;
  while (!stop.stop_requested()) {
    if (!pruned && agent_.in_sync()) {
      prune();
      pruned = true;
    }
    std::unique_lock lock(mutex_);
    if (!wake_.wait_for(lock, stop, pruned ? 1h : 200ms, [this] { return !dirty_.empty(); })) continue;
    std::set<std::string> round = std::exchange(dirty_, {});
    lock.unlock();
    std::erase_if(round, [&](const std::string& topic) { return stop.stop_requested() || update(topic); });
    if (round.empty()) continue;
    lock.lock();
    dirty_.merge(round);
    wake_.wait_for(lock, stop, 1s, [] { return false; });
  }
}

bool Exporter::update(const std::string& topic) {
  const std::lock_guard lock(disk_);
  const std::optional<TopicSnapshot> snapshot = agent_.find(topic);
  const fs::path file = directory_ / file_name(topic);
  int error = 0;
  if (!snapshot || snapshot->state() == TopicState::kUntrusted) {
    if (unlink(file.c_str()) != 0 && errno != ENOENT) error = errno;
  } else {
    const std::string text = render(*snapshot);
    if (const Result<std::string> present = read_text_file(file); !present || *present != text)
      error = replace(file, text);
  }
  if (!std::exchange(failing_, error != 0) && error != 0) {
    log_(LogLevel::kWarning, fmt::format("cannot export {}: {}; trying again every second", file.string(),
                                         std::generic_category().message(error)));
  }
  return error == 0;
}

void Exporter::prune() {
  std::error_code failure;
  for (fs::directory_iterator entry(directory_, failure); !failure && entry != fs::directory_iterator();
       entry.increment(failure)) {
    if (entry->path().extension() != ".properties" || !entry->is_regular_file(failure) ||
        agent_.find(entry->path().stem().string()))
      continue;
    std::string first_line;
    std::getline(std::ifstream(entry->path()), first_line);
    const std::string topic = first_line.substr(std::min(kMark.size(), first_line.size()));
    if (first_line.starts_with(kMark) && entry->path().filename() == file_name(topic)) update(topic);
  }
}

}  // namespace topicconf::daemon
