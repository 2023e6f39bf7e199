// JSON, read as Kafka reads it and within limits. base/fields.h takes it to and from our types.
#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include <boost/json/value.hpp>

#include <topicconf/result.h>
#include <topicconf/settings.h>

namespace topicconf::json {

using Value = boost::json::value;

/// Like Kafka, ignores text after an object or an array, and takes the last of a repeated key. The error
/// gives an offset and never quotes the input, which may hold passwords.
Result<Value> parse(std::string_view text);

enum class Token { kNull, kScalar, kKey, kObject, kArray, kEnd };
/// Tells of each token as it is spelled, with its line. Returns the line at which `text` stops being one JSON
/// value.
std::optional<int> scan(std::string_view text,
                        const std::function<void(Token, std::string text, int line)>& take);

/// The same, for text of any length, of which it keeps nothing: no token is spelled.
std::optional<int> skim(std::istream& text, const std::function<void(Token, int line)>& take);

/// Compact.
std::string dump(const Value& value);

/// Null if `object` is none, or lacks it.
const Value& member(const Value& object, std::string_view name);
// The same, if it has the type.
std::optional<std::string> string_member(const Value& object, std::string_view name);
std::optional<std::int64_t> integer_member(const Value& object, std::string_view name);
std::optional<Settings> settings_member(const Value& object, std::string_view name);

}  // namespace topicconf::json
