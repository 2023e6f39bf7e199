#include "base/json.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <istream>
#include <utility>

#include <boost/json/src.hpp>
#include <fmt/core.h>

#include "base/text.h"

namespace topicconf::json {
namespace {

constexpr std::size_t kMaxNesting = 32;

/// A number that overflowed could not be written back.
bool is_finite(const Value& value) {
  if (value.is_array()) return std::ranges::all_of(value.get_array(), is_finite);
  if (value.is_object())
    return std::ranges::all_of(value.get_object(), [](const auto& one) { return is_finite(one.value()); });
  return !value.is_double() || std::isfinite(value.get_double());
}

/// Boost.JSON's events, with the parts of a token joined.
struct Scanner {
  using Text = boost::json::string_view;
  using Code = boost::json::error_code;
  // NOLINTBEGIN(readability-identifier-naming): the parser asks for these names
  static constexpr std::size_t max_object_size = SIZE_MAX, max_array_size = SIZE_MAX, max_key_size = SIZE_MAX,
                               max_string_size = SIZE_MAX;
  // NOLINTEND(readability-identifier-naming)

  bool add(Text part) {
    if (spells) spelled.append(part.data(), part.size());
    return true;
  }
  bool tell(Token token, Text rest = {}) {
    add(rest);
    take(token, std::exchange(spelled, {}), line);
    return true;
  }
  static bool on_document_begin(Code&) { return true; }
  static bool on_document_end(Code&) { return true; }
  static bool on_comment_part(Text, Code&) { return true; }
  static bool on_comment(Text, Code&) { return true; }
  bool on_object_begin(Code&) { return tell(Token::kObject); }
  bool on_object_end(std::size_t, Code&) { return tell(Token::kEnd); }
  bool on_array_begin(Code&) { return tell(Token::kArray); }
  bool on_array_end(std::size_t, Code&) { return tell(Token::kEnd); }
  bool on_key_part(Text part, std::size_t, Code&) { return add(part); }
  bool on_key(Text rest, std::size_t, Code&) { return tell(Token::kKey, rest); }
  bool on_string_part(Text part, std::size_t, Code&) { return add(part); }
  bool on_string(Text rest, std::size_t, Code&) { return tell(Token::kScalar, rest); }
  bool on_number_part(Text part, Code&) { return add(part); }
  bool on_int64(std::int64_t, Text rest, Code&) { return tell(Token::kScalar, rest); }
  bool on_uint64(std::uint64_t, Text rest, Code&) { return tell(Token::kScalar, rest); }
  bool on_double(double, Text rest, Code&) { return tell(Token::kScalar, rest); }
  bool on_bool(bool value, Code&) { return tell(Token::kScalar, value ? "true" : "false"); }
  bool on_null(Code&) { return tell(Token::kNull); }

  const std::function<void(Token, std::string, int)>& take;
  bool spells;
  std::string spelled{};
  int line = 1;
};

/// `next_part` gives the text in parts, and then an empty one.
template <class NextPart>
std::optional<int> scan_parts(NextPart next_part, Scanner scanner) {
  boost::json::parse_options limits;
  limits.max_depth = 2 * kMaxNesting;  // So that `take` can refuse first, in its own words.
  boost::json::basic_parser<Scanner> parser(limits, std::move(scanner));
  boost::json::error_code error;
  int& line = parser.handler().line;
  bool line_ended = false;
  for (std::string_view text = without_mark(next_part()); !text.empty();
       text = text.empty() ? next_part() : text) {
    if (line_ended) ++line;
    const std::string_view next = text.substr(0, std::min(text.find('\n'), text.size()) + 1);
    text.remove_prefix(next.size());
    line_ended = next.ends_with('\n');
    const std::size_t used = parser.done() ? 0 : parser.write_some(true, next.data(), next.size(), error);
    if (error || !trim(next.substr(used)).empty()) return line;
  }
  if (!parser.done()) parser.write_some(false, "", 0, error);
  return error ? std::optional(line) : std::nullopt;
}

}  // namespace

Result<Value> parse(std::string_view text) {
  const std::string_view rest = without_mark(text);
  boost::json::parse_options limits;
  limits.max_depth = kMaxNesting;
  boost::json::parser parser({}, limits);
  boost::json::error_code error;
  const std::size_t used = parser.write_some(rest.data(), rest.size(), error);
  if (error == boost::json::error::too_deep)
    return Error(ErrorCode::kBadData, fmt::format("the JSON nests deeper than the limit of {}", kMaxNesting));
  if (!error) {
    Value value = parser.release();
    if ((value.is_structured() || used == rest.size()) && is_finite(value)) return value;
  }
  return Error(ErrorCode::kBadData,
               fmt::format("the JSON is broken at byte {}", text.size() - rest.size() + used + 1));
}

std::optional<int> scan(std::string_view text, const std::function<void(Token, std::string, int)>& take) {
  return scan_parts([&] { return std::exchange(text, {}); }, {take, true});
}

std::optional<int> skim(std::istream& text, const std::function<void(Token, int)>& take) {
  std::array<char, 16384> block{};
  const auto next_part = [&] {
    return std::string_view(block.data(),
                            static_cast<std::size_t>(text.read(block.data(), block.size()).gcount()));
  };
  const std::function tell = [&](Token token, std::string /*spelled*/, int line) {
    take(token, line);
  };  // NOLINT(performance-unnecessary-value-param)
  return scan_parts(next_part, {tell, false});
}

std::string dump(const Value& value) { return boost::json::serialize(value); }

const Value& member(const Value& object, std::string_view name) {
  static const Value kNull;
  const Value* found = object.is_object() ? object.get_object().if_contains(name) : nullptr;
  return found == nullptr ? kNull : *found;
}

std::optional<std::string> string_member(const Value& object, std::string_view name) {
  const boost::json::string* text = member(object, name).if_string();
  return text == nullptr ? std::nullopt : std::optional(std::string(text->subview()));
}

std::optional<std::int64_t> integer_member(const Value& object, std::string_view name) {
  const std::int64_t* number = member(object, name).if_int64();
  return number == nullptr ? std::nullopt : std::optional(*number);
}

std::optional<Settings> settings_member(const Value& object, std::string_view name) {
  const boost::json::object* members = member(object, name).if_object();
  if (members == nullptr) return std::nullopt;
  Settings settings;
  for (const auto& [key, value] : *members) {
    if (!value.is_string()) return std::nullopt;
    settings.emplace(std::string_view(key), std::string_view(value.get_string().subview()));
  }
  return settings;
}

}  // namespace topicconf::json
