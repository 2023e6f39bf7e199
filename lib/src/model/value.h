// Stored values: what Kafka accepts when it loads one, and its one normal spelling.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include <topicconf/key.h>
#include <topicconf/result.h>

namespace topicconf::model {

/// It counts its own holders, so that the many values and configs that have none carry only one pointer.
template <class T>
struct Counted : T, boost::intrusive_ref_counter<Counted<T>> {
  explicit Counted(T content) : T(std::move(content)) {}
};
template <class T>
using Shared = boost::intrusive_ptr<const Counted<T>>;
template <class T>
Shared<T> share(T content) {
  return new Counted<T>(std::move(content));
}

struct Value {
  /// A number, a boolean, a double's bits, a choice's index, or a bit for each choice in a list.
  std::int64_t bits = 0;
  /// The normal spelling of a string or a list.
  Shared<std::string> text;

  bool operator==(const Value& other) const {
    return bits == other.bits && (text && other.text ? *text == *other.text : text == other.text);
  }
};

/// Accepts exactly what Kafka 3.9 does. The error quotes the text but does not name the key.
Result<Value> parse_value(const KeySpec& key, std::string_view text);

std::string to_text(const KeySpec& key, const Value& value);

/// Whether `to_text` would give back `text`, from which `value` was parsed.
bool is_normal_spelling(const KeySpec& key, const Value& value, std::string_view text);

/// Splits as Kafka does: on commas, dropping white space beside them. Empty text has no items.
std::vector<std::string_view> list_items(std::string_view text);

/// A local retention of -2 stands for the topic's whole retention. Returns that key then, and otherwise null.
const KeySpec* whole_retention_key(const KeySpec& key, std::optional<std::int64_t> amount);

/// Such a list passes Kafka's validation, but a broker's handler trims nothing and counts on 32 bits.
bool breaks_throttle_handler(const KeySpec& key, std::string_view text);

}  // namespace topicconf::model
