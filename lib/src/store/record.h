// Rows of the cache file: a list of strings, with a checksum. SQLite notices a damaged page structure, but
// not a changed digit in a retention value.
//
// The writer and the reader are called alike, so a struct's members are listed once, in a function that takes
// either: see `stamp_fields`. Enumerators are stored by number, so their order is part of the file's format.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <topicconf/settings.h>
#include <topicconf/subscription.h>

#include "model/image.h"

namespace topicconf::store {

/// Shared between the memory that holds it and the writer. As a change to a table, null removes the row.
using Record = std::shared_ptr<const std::string>;

/// Of the tables other than the header and the topics.
struct Rows {
  std::map<std::uint64_t, Record> history{};
  std::map<std::string, Record> deleted{};
  std::map<std::string, Record> notes{};
};

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

/// Each field is its length in decimal, a colon and its bytes. The last is the CRC-32 of all before it.
class RecordWriter {
 public:
  RecordWriter& operator()(const auto&... fields) {
    (put(fields), ...);
    return *this;
  }
  /// Of a list, whose items follow.
  void length(const auto& items) { put(items.size()); }
  std::string finish();

 private:
  void put(std::string_view field);
  void put(const Settings& fields);
  void put(const std::optional<Settings>& fields);
  void put(const std::optional<Requester>& requester);
  void put(std::chrono::system_clock::time_point field);
  void put(Number auto field) { put(std::to_string(static_cast<std::int64_t>(field))); }
  template <class T>
  void put(const std::vector<T>& items) {
    length(items);
    for (const T& item : items) put(item);
  }

  std::string bytes_;
};

/// After a fault every field reads as empty, so check `sound` once, at the end.
class RecordReader {
 public:
  explicit RecordReader(std::string_view record) : record_(record), rest_(record) {}

  void operator()(auto&... fields) { (take(fields), ...); }
  void length(auto& items) { items.resize(count()); }

  std::string_view text();
  std::int64_t number();
  Settings settings();
  bool flag() { return number() != 0; }
  std::chrono::system_clock::time_point time();
  /// The length of a list, which cannot be more than the record has room for.
  std::size_t count();
  /// Whether any field is left before the checksum, for one that is optional.
  [[nodiscard]] bool has_more() const;
  /// Whether every field was there, none is left over, and the checksum matches.
  bool sound();

 private:
  void take(std::string& field) { field = text(); }
  void take(Settings& fields) { fields = settings(); }
  void take(std::optional<Settings>& fields) { fields = flag() ? std::optional(settings()) : std::nullopt; }
  void take(std::optional<Requester>& requester);
  void take(std::chrono::system_clock::time_point& field) { field = time(); }
  template <Number T>
  void take(T& field) {
    field = static_cast<T>(number());
  }
  template <class T>
  void take(std::vector<T>& items) {
    length(items);
    for (T& item : items) take(item);
  }

  std::string_view record_;
  std::string_view rest_;
  bool broken_ = false;
};

void stamp_fields(auto& record, auto& stamp) { record(stamp.czxid, stamp.mzxid, stamp.mtime, stamp.version); }

std::string encode(const model::Image& image);
std::optional<model::Image> decode_image(std::string_view record,
                                         const std::shared_ptr<const model::Defaults>& defaults);

}  // namespace topicconf::store
