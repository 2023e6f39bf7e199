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
  [[nodiscard]] int changes() const { return sqlite3_changes(database_); }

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

/// In the order of CacheFile::Table. A row's checksum cannot show that another row is missing, so the table
/// `totals` counts them.
constexpr std::array kTables = {"header", "topics", "history", "deleted", "notes"};
constexpr std::array kKeys = {"id", "name", "id", "name", "name"};
using Totals = std::array<std::int64_t, kTables.size()>;

Totals read_totals(sqlite3* database) {
  Statement row(database, "SELECT record FROM totals");
  RecordReader in(row.next() ? row.bytes() : "");
  Totals totals{};
  for (std::int64_t& total : totals) total = in.number();
  if (!in.sound()) throw Failure{ErrorCode::kBadData, "its count of rows is damaged"};
  return totals;
}

/// Changes rows of one table, and keeps their total.
class TableWriter {
 public:
  TableWriter(sqlite3* database, CacheFile::Table table, Totals& totals)
      : TableWriter(database, static_cast<std::size_t>(table), totals) {}

  /// Null removes the row.
  template <class Key>
  void put(const Key& key, const std::string* record) {
    if (!was_empty_) {
      remove_.run(key);
      total_ -= remove_.changes();
    }
    if (record == nullptr) return;
    insert_.run(key, *record);
    ++total_;
  }

  template <class Key>
  void put_all(const std::map<Key, Record>& rows) {
    for (const auto& [key, record] : rows) put(key, record.get());
  }

 private:
  TableWriter(sqlite3* database, std::size_t table, Totals& totals)
      : remove_(database,
                fmt::format("DELETE FROM {} WHERE {} = ?", kTables.at(table), kKeys.at(table)).c_str()),
        insert_(database, fmt::format("INSERT INTO {} VALUES (?, ?)", kTables.at(table)).c_str()),
        total_(totals.at(table)),
        was_empty_(total_ == 0) {}

  Statement remove_;
  Statement insert_;
  std::int64_t& total_;
  const bool was_empty_;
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
  const bool has_tables = Statement(database_, "SELECT count(*) FROM sqlite_master").only_number() > 0;
  if (has_tables && application != kApplicationId)
    throw Failure{ErrorCode::kRefused, "it is another program's database"};
  format_ = has_tables ? version : 0;
  // Making and deleting the journal's file would take a third of each small write's CPU time.
  execute(database_, "PRAGMA journal_mode = TRUNCATE");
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
  const auto index = static_cast<std::size_t>(table);
  std::error_code unknown;
  if (!std::filesystem::exists(path_, unknown)) return {};
  return attempt([&] {
    if (format_ <= 0) throw Failure{ErrorCode::kBadData, "it is empty"};
    if (format_ == 1 && table > Table::kHistory) return;
    if (format_ == 1 && table == Table::kHeader) {  // It has no totals.
      Statement verdict(database_, "PRAGMA quick_check(1)");
      if (!verdict.next() || verdict.bytes() != "ok") throw Failure{ErrorCode::kBadData, "a page is damaged"};
    }
    std::int64_t count = 0;
    const std::string query =
        fmt::format("SELECT record FROM {} ORDER BY {}", kTables.at(index), kKeys.at(index));
    for (Statement rows(database_, query.c_str()); rows.next(); ++count) {
      if (!visit(rows.bytes())) throw Failure{ErrorCode::kBadData, "a record fails its checksum"};
    }
    if (const std::int64_t total = format_ == 1 ? count : read_totals(database_).at(index); count != total)
      throw Failure{ErrorCode::kBadData,
                    fmt::format("its table {} has {} rows, not {}", kTables.at(index), count, total)};
  });
}

void CacheFile::begin_again() {
  execute(database_,
          fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};"
                      "CREATE TABLE IF NOT EXISTS totals (id INTEGER PRIMARY KEY, record BLOB NOT NULL)",
                      kApplicationId, kFormatVersion));
  for (std::size_t table = 0; table < kTables.size(); ++table) {
    const bool by_id = std::string_view(kKeys.at(table)) == "id";
    execute(database_,
            fmt::format(
                "CREATE TABLE IF NOT EXISTS {0} ({1} PRIMARY KEY, record BLOB NOT NULL) {2}; DELETE FROM {0}",
                kTables.at(table), by_id ? "id INTEGER" : "name BLOB", by_id ? "" : "WITHOUT ROWID"));
  }
}

Result<void> CacheFile::write(const Batch& batch) {
  return attempt([&] {
    // The rollback journal makes a transaction whole or absent, wherever the process is killed. So
    // it is with the change from an earlier format, which is one such transaction.
    execute(database_, "BEGIN IMMEDIATE");
    if (batch.whole) begin_again();
    Totals totals = batch.whole ? Totals() : read_totals(database_);
    TableWriter(database_, Table::kHeader, totals).put(std::uint64_t{1}, &batch.header);
    TableWriter topics(database_, Table::kTopics, totals);
    for (const model::ImagePtr& image : batch.topics) {
      const std::string record = encode(*image);
      topics.put(image->name, image->exists ? &record : nullptr);
    }
    TableWriter(database_, Table::kHistory, totals).put_all(batch.rows.history);
    TableWriter(database_, Table::kDeleted, totals).put_all(batch.rows.deleted);
    TableWriter(database_, Table::kNotes, totals).put_all(batch.rows.notes);
    RecordWriter counted;
    for (const std::int64_t total : totals) counted(total);
    Statement(database_, "REPLACE INTO totals VALUES (1, ?)").run(counted.finish());
    execute(database_, "COMMIT");
    format_ = kFormatVersion;
  });
}

std::filesystem::path CacheFile::set_aside(std::string_view suffix) {
  close();
  format_ = 0;
  std::filesystem::path aside = path_.string() + std::string(suffix);
  std::error_code ignored;  // If this fails, so does the next write, which says why.
  std::filesystem::rename(path_, aside, ignored);
  std::filesystem::remove(path_.string() + "-journal", ignored);
  return aside;
}

}  // namespace topicconf::store
