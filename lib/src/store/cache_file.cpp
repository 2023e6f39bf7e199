#include "store/cache_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <sqlite3.h>

#include "store/record.h"

namespace topicconf::store {
namespace {

constexpr int kApplicationId = 0x74636F6E;  // "tcon"

/// Thrown and caught within this file only.
struct Failure {
  ErrorCode code;
  std::string cause;
};

void check(sqlite3* database, int result) {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  // Our statements are fixed, so a plain error means that the schema is not ours.
  const bool damaged = result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR;
  throw Failure{damaged ? ErrorCode::kBadData : ErrorCode::kInternal, sqlite3_errmsg(database)};
}

void execute(sqlite3* database, const std::string& sql) {
  check(database, sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr));
}

class Statement {
 public:
  Statement(sqlite3* database, const char* sql) : database_(database) {
    check(database, sqlite3_prepare_v2(database, sql, -1, &statement_, nullptr));
  }
  ~Statement() { sqlite3_finalize(statement_); }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;

  template <class... Values>
  void run(const Values&... values) {
    int index = 0;
    (bind(++index, values), ...);
    next();
    sqlite3_reset(statement_);
  }
  bool next() {
    const int result = sqlite3_step(statement_);
    check(database_, result);
    return result == SQLITE_ROW;
  }
  std::string_view bytes() {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, 0));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, 0))};
  }
  int only_number() { return next() ? sqlite3_column_int(statement_, 0) : 0; }

 private:
  void bind(int index, const std::string& bytes) {
    check(database_, sqlite3_bind_blob64(statement_, index, bytes.data(), bytes.size(), nullptr));
  }
  void bind(int index, std::uint64_t number) {
    check(database_, sqlite3_bind_int64(statement_, index, static_cast<sqlite3_int64>(number)));
  }

  sqlite3* database_;
  sqlite3_stmt* statement_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<CacheFile>> CacheFile::lock(const std::filesystem::path& directory) {
  std::error_code failure;
  std::filesystem::create_directories(directory, failure);
  // Locking the directory leaves no file behind, and holds while the cache file is replaced.
  const int fd = failure ? -1 : ::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) {
    return Error(ErrorCode::kInvalidArgument,
                 fmt::format("cannot use the state directory {}: {}", directory.string(),
                             failure ? failure.message() : std::generic_category().message(errno)),
                 "name a directory that this user may write");
  }
  std::unique_ptr<CacheFile> file(new CacheFile(std::filesystem::absolute(directory, failure), fd));
  if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
    return Error(ErrorCode::kRefused,
                 fmt::format("the state directory {} is in use by another agent", directory.string()),
                 "give each agent a directory of its own");
  }
  return file;
}

CacheFile::~CacheFile() {
  close();
  ::close(lock_);
}

void CacheFile::open() {
  const int opened = sqlite3_open_v2(
      path_.c_str(), &database_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  check(database_, opened);
  sqlite3_busy_timeout(database_, 1000);  // An operator may be looking at the file.
  // Rows are read and written in key order, so a few pages are all that is worth keeping.
  execute(database_, "PRAGMA cache_size = 64");
  const int application = Statement(database_, "PRAGMA application_id").only_number();
  const int version = Statement(database_, "PRAGMA user_version").only_number();
  if (application == kApplicationId && version > kFormatVersion) {
    throw Failure{ErrorCode::kRefused,
                  fmt::format("it has format {}, from a newer topicconf; this one knows format {}", version,
                              kFormatVersion)};
  }
  has_tables_ = Statement(database_, "SELECT count(*) FROM sqlite_master").only_number() > 0;
  if (has_tables_ && application != kApplicationId)
    throw Failure{ErrorCode::kRefused, "it is another program's database"};
}

void CacheFile::close() noexcept { sqlite3_close(std::exchange(database_, nullptr)); }

Result<void> CacheFile::attempt(const std::function<void()>& work) {
  try {
    if (database_ == nullptr) open();
    work();
    return {};
  } catch (const Failure& failure) {
    close();  // Which also rolls back.
    return Error(failure.code, fmt::format("{}: {}", path_.string(), failure.cause));
  }
}

Result<void> CacheFile::read(Table table, const std::function<bool(std::string_view)>& visit) {
  constexpr std::array kQueries = {"SELECT record FROM header", "SELECT record FROM topics",
                                   "SELECT record FROM history ORDER BY id"};
  std::error_code unknown;
  if (!std::filesystem::exists(path_, unknown)) return {};
  return attempt([&] {
    if (!has_tables_) return;
    for (Statement rows(database_, kQueries.at(static_cast<std::size_t>(table))); rows.next();) {
      if (!visit(rows.bytes())) throw Failure{ErrorCode::kBadData, "a record fails its checksum"};
    }
  });
}

Result<void> CacheFile::write(const Batch& batch) {
  return attempt([&] {
    // The default rollback journal makes a transaction whole or absent, wherever the process is killed.
    execute(database_, "BEGIN IMMEDIATE");
    if (!has_tables_) {
      execute(database_,
              fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};"
                          "CREATE TABLE header (id INTEGER PRIMARY KEY, record BLOB NOT NULL);"
                          "CREATE TABLE topics (name BLOB PRIMARY KEY, record BLOB NOT NULL) WITHOUT ROWID;"
                          "CREATE TABLE history (id INTEGER PRIMARY KEY, record BLOB NOT NULL)",
                          kApplicationId, kFormatVersion));
    }
    if (batch.whole) execute(database_, "DELETE FROM topics; DELETE FROM history");
    Statement(database_, "REPLACE INTO header VALUES (1, ?)").run(batch.header);
    Statement put(database_, "REPLACE INTO topics VALUES (?, ?)");
    Statement remove(database_, "DELETE FROM topics WHERE name = ?");
    for (const model::ImagePtr& image : batch.topics)
      image->exists ? put.run(image->name, encode(*image)) : remove.run(image->name);
    Statement append(database_, "REPLACE INTO history VALUES (?, ?)");
    for (const auto& [id, record] : batch.history) append.run(id, record);
    Statement(database_, "DELETE FROM history WHERE id < ?").run(batch.oldest_history);
    execute(database_, "COMMIT");
    has_tables_ = true;
  });
}

std::filesystem::path CacheFile::set_aside(std::string_view suffix) {
  close();
  std::filesystem::path aside = path_.string() + std::string(suffix);
  std::error_code ignored;  // If this fails, so does the next write, which says why.
  std::filesystem::rename(path_, aside, ignored);
  std::filesystem::remove(path_.string() + "-journal", ignored);
  return aside;
}

}  // namespace topicconf::store
