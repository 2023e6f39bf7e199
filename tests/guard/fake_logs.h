// A broker's logs as the trash sees them: real folders of sparse segments, which a test rolls and deletes as
// Kafka would. The suite `brokers` takes real ones through the same steps.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "support/log_files.h"
#include "trash/trash.h"

namespace topicconf::testing {

class FakeLogs final : public trash::LiveLogs {
 public:
  /// Of 100 offsets each, from 100 on, as write_log makes them; then an empty one.
  void create(const std::filesystem::path& folder, const std::vector<FakeSegment>& segments,
              const Settings& overrides);
  /// Takes up the files that lie there, as a starting broker does.
  void load(const std::filesystem::path& folder, const Settings& overrides);
  void configure(const std::string& topic, const Settings& overrides);
  /// Its first `count` segments, as retention does.
  void delete_segments(const std::string& topic, int count);
  void delete_records(const std::string& topic, std::int64_t before);
  /// As a follower does when it hears where its leader begins.
  void raise_start(const std::string& topic, std::int64_t start);
  void delete_log(const std::string& topic);
  void unload();
  std::int64_t start(const std::string& topic);

  std::optional<trash::LogFacts> facts(const std::string& topic, std::int32_t partition,
                                       bool settled) override;
  bool put_back(const trash::LogFacts& seen, const std::vector<std::int64_t>& bases,
                std::int64_t start) override;
  void prefer_directory(const std::string& /*topic*/, std::int32_t /*partition*/,
                        const std::filesystem::path& /*directory*/) override {}

  trash::Trash* trash = nullptr;
  std::function<void()> before_put_back;  ///< The files are linked by then. It may throw.

 private:
  std::recursive_mutex mutex_;
  std::map<std::string, trash::LogFacts> logs_;
};

}  // namespace topicconf::testing
