#include "manifest/yaml.h"

#include <algorithm>
#include <map>
#include <new>
#include <set>

#include <fmt/format.h>
#include <yaml.h>

#include <topicconf/text.h>

#include "base/text.h"

namespace topicconf::manifest {
namespace {

using document::Node;

/// Copies into `map` those members of its `<<` that it lacks.
void merge_keys(Node& map) {
  const auto merge = std::ranges::find(map.children, "<<", &Node::key);
  if (merge == map.children.end()) return;
  const Node sources = std::move(*merge);
  map.children.erase(merge);
  std::set<std::string> present;
  for (const Node& member : map.children) present.insert(member.key);
  for (const Node& source : sources.kind == Node::Kind::kMap ? std::span(&sources, 1) : sources.items()) {
    for (const Node& member : source.members()) {
      if (present.insert(member.key).second) map.children.push_back(member);
    }
  }
}

struct Bulk {
  std::size_t weight = 0;
  std::size_t depth = 0;
};

Bulk bulk_of(const Node& node) {
  Bulk bulk{.weight = 1 + (node.key.size() + node.text.size()) / 64};
  for (const Node& child : node.children) {
    const Bulk inner = bulk_of(child);
    bulk = {bulk.weight + inner.weight, std::max(bulk.depth, inner.depth + 1)};
  }
  return bulk;
}

std::string_view text_at(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

/// One pass over a text. It takes memory for little more than one value.
class YamlEvents {
 public:
  YamlEvents(std::string_view text, std::string_view origin) : text_(text), places_(origin) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()), text.size());
  }
  ~YamlEvents() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;

  /// Null after the last. It lasts until the next call.
  const yaml_event_t* next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) refuse();
    return event_.type == YAML_STREAM_END_EVENT ? nullptr : &event_;
  }

 private:
  [[nodiscard]] int line_at(std::size_t offset) const {
    return 1 + static_cast<int>(std::ranges::count(text_.substr(0, offset), '\n'));
  }

  [[noreturn]] void refuse() const {
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    const std::string_view context = parser_.context == nullptr ? "" : parser_.context;
    const std::string_view problem = parser_.problem;
    const bool is_unclosed = context.ends_with("a quoted scalar") && problem.starts_with("found unexpected");
    // There the fault shows only later, perhaps much later.
    const yaml_mark_t& mark =
        is_unclosed || context.ends_with("a simple key") ? parser_.context_mark : parser_.problem_mark;
    const int line = parser_.error == YAML_READER_ERROR ? line_at(parser_.problem_offset)
                                                        : static_cast<int>(mark.line) + 1;
    blame_no_break_space(line);
    if (context.ends_with("an anchor") || context.ends_with("an alias")) {
      places_.at(line).refuse(
          "this is not valid YAML: the name after & or * is malformed",
          "make it of letters, digits, '-' and '_'; or put text that begins so in quotes");
    }
    places_.at(line).refuse(
        fmt::format("this is not valid YAML: {}",
                    is_unclosed ? "a quote from here on is never closed" : problem),
        "check the quotes, the brackets and the indentation, which takes spaces and no tabs");
  }

  /// Text that is pasted from a web page often has one, and the fault may show only on the next line.
  void blame_no_break_space(int fault) const {
    std::string_view rest = text_;
    for (int line = 1; line <= fault && !rest.empty(); ++line) {
      if (take_line(rest).find("\xC2\xA0") != std::string_view::npos && fault - line <= 1)
        places_.at(line).refuse("a no-break space makes this invalid YAML", "retype the spaces on this line");
    }
  }

  std::string_view text_;
  document::Builder places_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

int line_of(const yaml_event_t& event) { return static_cast<int>(event.start_mark.line) + 1; }

void check_limits(std::string_view text, std::string_view origin) {
  document::Tally tally(origin);
  YamlEvents events(text, origin);
  while (const yaml_event_t* event = events.next()) {
    const yaml_event_type_t type = event->type;
    if (type == YAML_SCALAR_EVENT || type == YAML_ALIAS_EVENT) tally.value(line_of(*event));
    if (type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT) tally.open(line_of(*event));
    if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT) tally.close();
  }
}

class TreeMaker {
 public:
  explicit TreeMaker(std::string_view origin) : builder_(origin) {}

  void take(const yaml_event_t& event) {
    const int line = line_of(event);
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        return put(to_scalar(event), text_at(event.data.scalar.anchor));
      case YAML_ALIAS_EVENT:
        return put_alias(text_at(event.data.alias.anchor), builder_.at(line));
      case YAML_SEQUENCE_START_EVENT:
        return open(builder_.at(line, Node::Kind::kList), text_at(event.data.sequence_start.anchor));
      case YAML_MAPPING_START_EVENT:
        return open(builder_.at(line, Node::Kind::kMap), text_at(event.data.mapping_start.anchor));
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        return close();
      default:  // Between documents.
        return anchors_.clear();
    }
  }

  std::vector<Node> take_documents() {
    std::vector<Node> documents = builder_.take_roots();
    std::erase_if(documents, [](const Node& root) { return root.kind == Node::Kind::kNull; });
    return documents;
  }

 private:
  [[nodiscard]] Node to_scalar(const yaml_event_t& event) const {
    const std::string_view tag = text_at(event.data.scalar.tag);
    const std::string_view text(reinterpret_cast<const char*>(event.data.scalar.value),
                                event.data.scalar.length);
    Node node = builder_.at(line_of(event));
    if (tag.size() > 1 && tag.starts_with('!'))
      node.refuse("the tag " + printable(tag) + " is another program's", "write the value itself");
    const bool is_plain = tag.empty() && event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (is_plain && (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL")) {
      node.is_literal = !text.empty();
      return node;
    }
    node.kind = Node::Kind::kText;
    node.text = text;
    node.is_plain = is_plain;
    return node;
  }

  void put_alias(std::string_view anchor, const Node& alias) {
    if (std::ranges::count(open_anchors_, anchor) > 0)
      alias.refuse("this alias is inside what it names", "remove it");
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end())
      alias.refuse("this is not valid YAML: no anchor has this alias's name",
                   "put text that begins with * in quotes");
    charge(target->second, alias);
    builder_.put(target->second);
  }

  void open(Node container, std::string_view anchor) {
    builder_.open(std::move(container));
    open_anchors_.emplace_back(anchor);
  }

  void close() {
    Node container = builder_.close();
    merge_keys(container);
    const std::string anchor = std::move(open_anchors_.back());
    open_anchors_.pop_back();
    put(std::move(container), anchor);
  }

  void put(Node node, std::string_view anchor) {
    if (!anchor.empty()) {
      charge(node, node);
      anchors_[std::string(anchor)] = node;
    }
    builder_.put(std::move(node));
  }

  /// Before each copy.
  void charge(const Node& copied, const Node& culprit) {
    const Bulk bulk = bulk_of(copied);
    aliased_ += bulk.weight;
    if (aliased_ > kMaxAliased || open_anchors_.size() + bulk.depth > document::kMaxDepth) {
      culprit.refuse(fmt::format("the aliases expand past the limit of {} values or {} levels", kMaxAliased,
                                 document::kMaxDepth),
                     "use fewer, or `defaults`");
    }
  }

  document::Builder builder_;
  std::map<std::string, Node, std::less<>> anchors_;
  std::vector<std::string> open_anchors_;
  std::size_t aliased_ = 0;
};

/// With LF line ends, and without what libyaml refuses although it means nothing: the byte-order marks that
/// joining files leaves at the start of a line, and any white space on a line that has no more than a
/// comment. The punctuation of Windows-1252 has been read as control characters, and becomes U+FFFD.
std::string tidied(std::string_view text) {
  std::string tidy;
  tidy.reserve(text.size() + 1);
  while (!text.empty()) {
    text = without_mark(text);
    std::string_view line = take_line(text);
    const std::size_t indent = std::min(line.find_first_not_of(" \t\f"), line.size());
    if (indent == line.size() || line[indent] == '#') {
      tidy.append(indent, ' ');
      line.remove_prefix(indent);
    }
    for (std::size_t at = 0; (at = line.find('\xC2')) < line.size() - 1 && at != std::string_view::npos;
         line.remove_prefix(at + 2)) {
      const bool is_control = static_cast<unsigned char>(line[at + 1]) < 0xA0;
      tidy.append(line.substr(0, at)).append(is_control ? "\uFFFD" : line.substr(at, 2));
    }
    tidy.append(line) += '\n';
  }
  return tidy;
}

}  // namespace

std::vector<Node> parse_yaml(std::string_view text, std::string_view origin) {
  // JSON allows characters and escapes that libyaml refuses.
  if (std::optional<Node> json =
          trim(text).starts_with('{') ? document::parse_if_json(text, origin) : std::nullopt) {
    std::vector<Node> documents;
    documents.push_back(std::move(*json));
    return documents;
  }
  const std::string tidy = tidied(text);
  check_limits(tidy, origin);
  TreeMaker maker(origin);
  YamlEvents events(tidy, origin);
  while (const yaml_event_t* event = events.next()) maker.take(*event);
  return maker.take_documents();
}

}  // namespace topicconf::manifest
