#include <algorithm>
#include <array>
#include <new>

#include <yaml.h>

#include "base/guard.h"
#include "base/text.h"
#include "manifest/yaml.h"

namespace topicconf::manifest {
namespace {

using document::Node;

/// Whether YAML 1.1 or 1.2 reads this, unquoted, as a boolean or a null.
bool is_reserved_word(std::string_view text) {
  constexpr std::array kWords = {"y", "n", "yes", "no", "true", "false", "on", "off", "null", "~", "=", "<<"};
  return std::ranges::count(kWords, to_lower(text)) > 0;
}

/// Whether it may be read as a number or a date. A value such as `7d` is neither.
bool looks_numeric(std::string_view text) {
  const std::string lower = to_lower(text.substr(std::min(text.find_first_not_of("+-"), text.size())));
  if (lower.empty() || !(is_digit(lower.front()) || lower.front() == '.')) return false;
  return lower.find_first_not_of("0123456789_.:e+-") == std::string::npos || lower == ".inf" ||
         lower == ".nan" || lower.starts_with("0x") || lower.starts_with("0o") || lower.starts_with("0b");
}

bool needs_quotes(std::string_view value) {
  // Every reader takes a plain integer for what it is.
  const std::optional<std::int64_t> number = to_integer<std::int64_t>(value);
  return is_reserved_word(value) || (looks_numeric(value) && !(number && std::to_string(*number) == value));
}

class YamlWriter {
 public:
  explicit YamlWriter(bool quote_text) : quote_text_(quote_text) {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc();
    const auto append = [](void* text, unsigned char* bytes, std::size_t size) {
      return try_to(
                 [&] { static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size); })
                 ? 1
                 : 0;
    };
    yaml_emitter_set_output(&emitter_, append, &text_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
  }
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }
  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;

  std::string write(const Node& root) && {
    emit(yaml_stream_start_event_initialize, YAML_UTF8_ENCODING);
    emit(yaml_document_start_event_initialize, nullptr, nullptr, nullptr, 1);
    put(root);
    emit(yaml_document_end_event_initialize, 1);
    return std::move(text_);
  }

 private:
  template <class Make, class... Arguments>
  void emit(Make make, Arguments... arguments) {
    yaml_event_t event;
    if (make(&event, arguments...) == 0 || yaml_emitter_emit(&emitter_, &event) == 0) throw std::bad_alloc();
  }

  void put_text(std::string_view given, bool quoted) {
    const std::string text = with_valid_utf8(given);
    // Left to itself, libyaml would write nothing for the first, and fold the second over several lines.
    quoted = quoted || text.empty() || text.find('\n') != std::string::npos;
    emit(yaml_scalar_event_initialize, nullptr, nullptr, reinterpret_cast<const yaml_char_t*>(text.data()),
         static_cast<int>(text.size()), 1, 1,
         quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
  }

  void put(const Node& node) {
    if (node.kind == Node::Kind::kNull) return put_text("~", false);
    if (node.kind == Node::Kind::kText)
      return put_text(node.text, !node.is_literal && (quote_text_ || needs_quotes(node.text)));
    if (node.kind == Node::Kind::kList) {
      const bool is_flat =
          std::ranges::count(node.children, Node::Kind::kText, &Node::kind) == std::ssize(node.children);
      emit(yaml_sequence_start_event_initialize, nullptr, nullptr, 1,
           is_flat ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE);
      for (const Node& item : node.children) put(item);
      return emit(yaml_sequence_end_event_initialize);
    }
    emit(yaml_mapping_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE);
    for (const Node& member : node.children) {
      put_text(member.key, is_reserved_word(member.key) || looks_numeric(member.key));
      put(member);
    }
    emit(yaml_mapping_end_event_initialize);
  }

  const bool quote_text_;
  std::string text_;
  yaml_emitter_t emitter_{};
};

}  // namespace

std::string to_yaml(const Node& root, bool quote_text) { return YamlWriter(quote_text).write(root); }

}  // namespace topicconf::manifest
