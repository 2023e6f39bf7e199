#include "znode/codec/ordinary_config.h"

#include <utility>

#include <boost/json/basic_parser_impl.hpp>

namespace topicconf::znode {
namespace {

/// Takes one object of strings, and stops the parser at anything else.
struct PlainMembers {
  using Text = boost::json::string_view;
  using Code = boost::json::error_code;
  // NOLINTBEGIN(readability-identifier-naming): the parser asks for these names
  static constexpr std::size_t max_object_size = SIZE_MAX, max_array_size = 0, max_key_size = SIZE_MAX,
                               max_string_size = SIZE_MAX;
  // NOLINTEND(readability-identifier-naming)

  static bool stop(Code& code) {
    code = boost::json::error::syntax;
    return false;
  }
  static bool on_document_begin(Code&) { return true; }
  static bool on_document_end(Code&) { return true; }
  static bool on_object_begin(Code&) { return true; }
  static bool on_object_end(std::size_t, Code&) { return true; }
  bool on_key_part(Text text, std::size_t, Code&) {
    key.append(text.data(), text.size());
    return true;
  }
  bool on_key(Text rest, std::size_t size, Code& code) { return on_key_part(rest, size, code); }
  bool on_string_part(Text text, std::size_t, Code&) {
    value.append(text.data(), text.size());
    return true;
  }
  bool on_string(Text rest, std::size_t size, Code& code) {
    on_string_part(rest, size, code);
    settings.insert_or_assign(settings.end(), std::exchange(key, {}), std::exchange(value, {}));
    return true;
  }
  static bool on_array_begin(Code& code) { return stop(code); }
  static bool on_array_end(std::size_t, Code& code) { return stop(code); }
  static bool on_number_part(Text, Code& code) { return stop(code); }
  static bool on_int64(std::int64_t, Text, Code& code) { return stop(code); }
  static bool on_uint64(std::uint64_t, Text, Code& code) { return stop(code); }
  static bool on_double(double, Text, Code& code) { return stop(code); }
  static bool on_bool(bool, Code& code) { return stop(code); }
  static bool on_null(Code& code) { return stop(code); }
  static bool on_comment_part(Text, Code& code) { return stop(code); }
  static bool on_comment(Text, Code& code) { return stop(code); }

  std::string key;
  std::string value;
  Settings settings;
};

}  // namespace

std::optional<Settings> read_ordinary_config(std::string_view data) {
  constexpr std::string_view kStart = R"({"version":1,"config":{)";
  if (!data.starts_with(kStart) || !data.ends_with('}')) return std::nullopt;
  data.remove_prefix(kStart.size() - 1);
  data.remove_suffix(1);

  boost::json::parse_options flat;
  flat.max_depth = 1;
  boost::json::basic_parser<PlainMembers> parser(flat);
  boost::json::error_code error;
  if (parser.write_some(false, data.data(), data.size(), error) != data.size() || error) return std::nullopt;
  return std::move(parser.handler().settings);
}

}  // namespace topicconf::znode
