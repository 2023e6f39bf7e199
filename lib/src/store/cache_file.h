// The SQLite file in the state directory. cache_file.cpp is the only file that sees SQLite.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/result.h>

#include "model/image.h"
#include "store/record.h"

struct sqlite3;

namespace topicconf::store {

inline constexpr int kFormatVersion = 4;

/// One transaction.
struct Batch {
  bool whole = false;  ///< Replaces all that the file holds. An earlier format takes no other batch.
  std::string header;
  std::vector<model::ImagePtr> topics;  ///< By name. One that does not exist is deleted.
  Rows rows;
};

/// Errors are kBadData for a damaged file, kRefused for one that is not ours to touch, and kInternal for a
/// disk that failed. One thread at a time may use it.
class CacheFile {
 public:
  /// Makes the directory if need be, and locks it against other agents.
  static Result<std::unique_ptr<CacheFile>> lock(const std::filesystem::path& directory);
  ~CacheFile();
  CacheFile(const CacheFile&) = delete;
  CacheFile& operator=(const CacheFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Of the file as it was last read; 0 if there is none.
  [[nodiscard]] int format() const { return format_; }

  enum class Table { kHeader, kTopics, kHistory, kDeleted, kNotes };
  /// Visits the table's records in key order; a missing file has none. A visitor returns false for damage.
  Result<void> read(Table table, const std::function<bool(std::string_view record)>& visit);
  Result<void> write(const Batch& batch);
  /// Renames the file to end in `suffix`, so that the next write begins a new one. Returns its new name.
  std::filesystem::path set_aside(std::string_view suffix);

 private:
  CacheFile(const std::filesystem::path& directory, int lock) : path_(directory / "cache.db"), lock_(lock) {}

  /// Runs `work` on the open database, and turns what SQLite says into an error.
  Result<void> attempt(const std::function<void()>& work);
  void open();
  void begin_again();
  void close() noexcept;

  std::filesystem::path path_;
  int lock_;
  sqlite3* database_ = nullptr;
  int format_ = 0;
};

}  // namespace topicconf::store
