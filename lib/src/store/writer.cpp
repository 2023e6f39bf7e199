#include "store/writer.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/guard.h"
#include "base/thread.h"

namespace topicconf::store {
namespace {

constexpr std::chrono::milliseconds kGather{50};
/// Between two writes, unless somebody waits for the second.
constexpr std::chrono::seconds kRest{1};
constexpr std::chrono::milliseconds kRetry{2000};

template <class Key>
void overlay(std::map<Key, Record>& rows, const std::map<Key, Record>& newer) {
  for (const auto& [key, record] : newer) rows[key] = record;
}

}  // namespace

Writer::Writer(std::unique_ptr<CacheFile> file, Source source, bool whole, Logger log)
    : file_(std::move(file)), source_(std::move(source)), log_(std::move(log)), whole_(whole) {}

void Writer::start() {
  thread_ = start_thread("topicconf-disk", [this] { run(); });
}

Writer::~Writer() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Writer::put(Update update) {
  const std::lock_guard lock(mutex_);
  const bool was_idle = !has_work();
  if (!update.header.empty()) header_ = std::move(update.header);
  if (!whole_) {
    if (update.image) dirty_.insert_or_assign(update.image->name, update.image);
    overlay(dirty_rows_.history, update.rows.history);
    overlay(dirty_rows_.deleted, update.rows.deleted);
    overlay(dirty_rows_.notes, update.rows.notes);
  }
  ++handed_;
  if (was_idle && has_work()) wake_.notify_one();
}

std::uint64_t Writer::hurry() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(awaited_, handed_) <= written_ && has_work()) wake_.notify_one();
  return handed_;
}

bool Writer::settled(std::uint64_t mark) const {
  const std::lock_guard lock(mutex_);
  return written_ >= mark || problem_;
}

std::optional<Error> Writer::problem() const {
  const std::lock_guard lock(mutex_);
  return problem_;
}

void Writer::run() {
  std::unique_lock lock(mutex_);
  std::chrono::steady_clock::time_point rested;
  for (bool last = false; !last; rested = std::chrono::steady_clock::now() + kRest) {
    wake_.wait(lock, [&] { return stopping_ || has_work(); });
    wake_.wait_for(lock, problem_ ? kRetry : kGather, [this] { return stopping_; });
    wake_.wait_until(lock, rested, [this] { return stopping_ || awaited_ > written_; });
    last = stopping_;
    flush(lock);
  }
}

void Writer::flush() {
  std::unique_lock lock(mutex_);
  flush(lock);
}

void Writer::flush(std::unique_lock<std::mutex>& lock) {
  if (!has_work()) return;

  const std::uint64_t mark = handed_;
  const Result<void> done = guarded([&] {
    Batch batch{
        .whole = std::exchange(whole_, false), .header = header_, .rows = std::exchange(dirty_rows_, {})};
    for (auto& [name, image] : std::exchange(dirty_, {})) batch.topics.push_back(std::move(image));
    lock.unlock();
    Result<void> written = write(std::move(batch));
    if (!written && !problem())
      log_.warn("the cache is kept in memory only, for now: {}", written.error().cause());
    if (written && problem()) log_.info("the cache file is being written again");
    return written;
  });
  if (!lock.owns_lock()) lock.lock();

  if (done) {
    written_ = mark;
    problem_.reset();
  } else {  // Remembering what failed would grow without bound, so the next try writes everything.
    whole_ = true;
    dirty_.clear();
    dirty_rows_ = {};
    problem_ = Error(done.error().code(), "the cache is kept in memory only: " + done.error().cause(),
                     "free some space, or let this user write there; the agent keeps trying");
  }
  source_.after_write();
}

Result<void> Writer::write(Batch batch) {
  if (batch.whole) {
    source_.fill(batch);
    std::ranges::sort(batch.topics, {}, &model::Image::name);
  }
  source_.before_write();
  Result<void> written = file_->write(batch);

  if (!written && written.error().code() == ErrorCode::kBadData) {
    log_.warn("{}; it is set aside as {}, and rebuilt", written.error().cause(),
              file_->set_aside(".corrupt").string());
  }
  return written;
}

}  // namespace topicconf::store
