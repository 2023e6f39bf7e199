// What the payloads of our own znodes have in common.
#pragma once

#include <optional>
#include <string>

#include <topicconf/kafka_release.h>
#include <topicconf/report.h>

#include "base/fields.h"

namespace topicconf::znode {

using json::Fields;

/// The error for a payload that cannot be used. The caller adds the path and the remedy.
inline Error bad(std::string cause) { return {ErrorCode::kBadData, std::move(cause)}; }

/// A later time than this does not fit the system's clock.
inline constexpr std::int64_t kLatestMs = 9'000'000'000'000;

struct AsRelease {
  static json::Value write(KafkaRelease release) { return json::write(release.to_string()); }
  static void read(const json::Value& text, KafkaRelease& release) {
    release = *KafkaRelease::parse(text.as_string().subview());
  }
};

struct AsTime {
  static json::Value write(std::chrono::system_clock::time_point time) {
    return json::write(format_time(time));
  }
  static void read(const json::Value& text, std::chrono::system_clock::time_point& time) {
    time = *parse_time(text.as_string().subview());
  }
};

inline void requester_fields(Fields& f, Requester& requester) {
  f("broker_id", requester.broker);
  f.sparse("principal", requester.principal);
  f.sparse("client_id", requester.client_id);
  f.sparse("address", requester.address);
}

template <class T>
std::string encode_own(const T& record, void (*fields)(Fields&, T&)) {
  return json::to_text(record, [&](Fields& f, T& same) {
    f.shown("version", 1);
    fields(f, same);
  });
}

/// Nothing if it is damaged, or of a later version.
template <class T>
std::optional<T> decode_own(const Result<json::Value>& data, void (*fields)(Fields&, T&)) {
  return data && json::integer_member(*data, "version") == 1 ? json::read_as<T>(data, fields) : std::nullopt;
}

}  // namespace topicconf::znode
