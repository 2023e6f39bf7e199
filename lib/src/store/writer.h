// Writes the cache file in batches, on a thread of its own, so that no change waits for the disk.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/logger.h"
#include "model/image.h"
#include "store/cache_file.h"

namespace topicconf::store {

/// What goes to the disk together, or not at all.
struct Update {
  model::ImagePtr image{};
  Rows rows{};
  std::string header{};  ///< Empty to leave it.
};

/// Any thread may call it. It writes nothing until it has a header.
class Writer {
 public:
  struct Source {
    /// Gives all topics and rows, for rewriting the file: at first if `whole` is set, and after any failure.
    std::function<void(Batch&)> fill;
    std::function<void()> before_write;
    std::function<void()> after_write;  ///< It must not call the writer.
  };

  Writer(std::unique_ptr<CacheFile> file, Source source, bool whole, Logger log);
  /// Writes what is left, if it was started.
  ~Writer();
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  /// Starts the thread. Without it, only `flush` writes.
  void start();
  void flush();

  void put(Update update);

  /// Has all that has been handed over so far written soon, and gives a mark that stands for it.
  std::uint64_t hurry();
  /// Whether that is on disk, or the disk has failed and `problem` says so.
  [[nodiscard]] bool settled(std::uint64_t mark) const;
  [[nodiscard]] std::optional<Error> problem() const;

 private:
  void run();
  [[nodiscard]] bool has_work() const { return handed_ > written_ && !header_.empty(); }
  void flush(std::unique_lock<std::mutex>& lock);
  Result<void> write(Batch batch);

  std::unique_ptr<CacheFile> file_;
  Source source_;
  Logger log_;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  bool whole_;
  std::string header_;
  std::map<std::string, model::ImagePtr> dirty_;
  Rows dirty_rows_;
  std::uint64_t handed_ = 0;
  std::uint64_t awaited_ = 0;
  std::uint64_t written_ = 0;
  std::optional<Error> problem_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace topicconf::store
