#include "base/document.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include <fmt/format.h>

#include <topicconf/text.h>

#include "base/text.h"

namespace topicconf::document {

Node& Node::add(std::string_view name, Node value) {
  value.key = name;
  return children.emplace_back(std::move(value));
}

std::string Node::place() const { return fmt::format("{}:{}", origin ? *origin : "", line); }

void Node::refuse(const std::string& cause, const std::string& remedy) const {
  const Error error(ErrorCode::kInvalidArgument, cause, remedy);
  constexpr std::size_t kLongestShown = 255;
  throw Refusal{(key.empty() ? error : error.at(printable(key.substr(0, kLongestShown)))).at(place())};
}

const std::string& Node::as_text() const {
  if (kind == Kind::kNull) refuse("it has no value", "give one, or leave it out");
  if (kind != Kind::kText) refuse("a list or a map stands where one value should", "check the indentation");
  return text;
}

std::int64_t Node::as_integer(std::int64_t least, std::int64_t most) const {
  const std::optional<std::int64_t> number = to_integer<std::int64_t>(trim(as_text()));
  if (!number || *number < least || *number > most)
    refuse(quote(text) + " is not valid",
           fmt::format("use a whole number from {} to {}, in plain digits", least, most));
  return *number;
}

double Node::as_real() const {
  double number = 0;
  const std::string_view digits = trim(as_text());
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end() || !std::isfinite(number))
    refuse(quote(text) + " is not valid", "use a number such as 1.5");
  return number;
}

bool Node::as_boolean() const {
  const std::string word = to_lower(as_text());
  if (word != "true" && word != "false") refuse(quote(text) + " is not valid", "use true or false");
  return word == "true";
}

std::span<const Node> Node::items() const {
  if (kind == Kind::kMap) refuse("a map stands where a list should", "begin each item with '- '");
  return kind == Kind::kText ? std::span(this, 1) : std::span<const Node>(children);
}

std::span<const Node> Node::members() const {
  if (kind == Kind::kText || kind == Kind::kList)
    refuse("a map is expected here", "write 'name: value' lines, indented alike");
  return children;
}

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Node::key);
  return kind != Kind::kMap || found == children.end() || found->kind == Kind::kNull ? nullptr : &*found;
}

const Node& Node::at(std::string_view name) const {
  std::ignore = members();
  const Node* member = find(name);
  if (member == nullptr) refuse(fmt::format("'{}' is missing", name), "add it");
  return *member;
}

void Node::allow_only(std::string_view what, const std::vector<std::string_view>& names) const {
  for (const Node& member : members()) member.check_key(what, names);
}

void Node::check_key(std::string_view what, const std::vector<std::string_view>& names) const {
  if (std::ranges::find(names, key) == names.end())
    refuse(fmt::format("there is no such {}", what), fmt::format("use one of {}", fmt::join(names, ", ")));
}

void Node::check_unique() const {
  if (first_line != 0) refuse(fmt::format("it is given twice, first on line {}", first_line), "keep one");
  for (const Node& child : children) child.check_unique();
}

void Node::check_version(std::string_view newest) const {
  if (const Node* version = find("version");
      version != nullptr && (version->as_text().size() != 1 || version->text < "1" || version->text > newest))
    version->refuse(quote(version->text) + " is not a version that this topicconf knows",
                    fmt::format("use {}, or upgrade topicconf", newest));
}

void Tally::value(int line) {
  if (++values_ > kMaxNodes)
    refuse(line, fmt::format("the file passes the limit of {} values", kMaxNodes), "split it");
}

void Tally::open(int line) {
  value(line);
  if (++depth_ > kMaxDepth)
    refuse(line, fmt::format("the nesting passes the limit of {} levels", kMaxDepth),
           "check that it is the right file");
}

void Tally::refuse(int line, const std::string& cause, const std::string& remedy) const {
  Builder(origin_).at(line).refuse(cause, remedy);
}

void Builder::put(Node node) {
  if (open_.empty()) return roots_.push_back(std::move(node));
  auto& [container, key] = open_.back();
  if (container.kind == Node::Kind::kMap) {
    if (!key) {
      if (node.kind != Node::Kind::kText)
        node.refuse("a key is not plain text",
                    "put it in quotes; or, if this is a template, render it first");
      key = std::move(node);
      return;
    }
    node.key = std::move(key->text);
    node.line = key->line;
    key.reset();
  }
  container.children.push_back(std::move(node));
}

void Builder::open(Node container) { open_.push_back({std::move(container)}); }

Node Builder::close() {
  Node container = std::move(open_.back().container);
  open_.pop_back();
  if (container.kind != Node::Kind::kMap) return container;
  std::unordered_map<std::string_view, int> lines;
  for (Node& member : container.children) {
    if (const auto [first, fresh] = lines.emplace(member.key, member.line); !fresh)
      member.first_line = first->second;
  }
  return container;
}

}  // namespace topicconf::document
