#include <algorithm>

#include <boost/interprocess/streams/bufferstream.hpp>

#include "base/document.h"
#include "base/fields.h"

namespace topicconf::document {

namespace {

using json::Token;

/// Gives the line at which the text stops being JSON, if it does.
std::optional<int> tally_json(std::istream& text, std::string_view origin) {
  Tally tally(origin);
  return json::skim(text, [&](Token token, int line) {
    if (token == Token::kEnd) return tally.close();
    token == Token::kObject || token == Token::kArray ? tally.open(line) : tally.value(line);
  });
}

Node build_tree(std::string_view text, std::string_view origin) {
  Builder builder(origin);
  json::scan(text, [&](Token token, std::string spelled, int line) {
    if (token == Token::kEnd) return builder.put(builder.close());
    if (token == Token::kObject || token == Token::kArray)
      return builder.open(builder.at(line, token == Token::kObject ? Node::Kind::kMap : Node::Kind::kList));
    Node node = builder.at(line, token == Token::kNull ? Node::Kind::kNull : Node::Kind::kText);
    node.is_literal = token == Token::kNull;
    node.text = std::move(spelled);
    builder.put(std::move(node));
  });
  return std::move(builder.take_roots().front());
}

}  // namespace

void check_json(std::istream& text, std::string_view origin) {
  if (const std::optional<int> broken = tally_json(text, origin))
    Builder(origin).at(*broken).refuse("this is not valid JSON",
                                       "check that it is the right file, and whole");
}

Node parse_json(std::string_view text, std::string_view origin) {
  boost::interprocess::ibufferstream stream(text.data(), text.size());
  check_json(stream, origin);
  Node root = build_tree(text, origin);
  root.check_unique();
  return root;
}

std::optional<Node> parse_if_json(std::string_view text, std::string_view origin) {
  boost::interprocess::ibufferstream stream(text.data(), text.size());
  if (tally_json(stream, origin)) return std::nullopt;
  return build_tree(text, origin);
}

std::string to_json(const Node& node) {
  if (node.kind == Node::Kind::kNull) return "null";
  if (node.kind == Node::Kind::kText) return node.is_literal ? node.text : json::to_text(node.text);
  const bool is_map = node.kind == Node::Kind::kMap;
  std::string text = is_map ? "{" : "[";
  for (const Node& child : node.children) {
    if (text.size() > 1) text += ',';
    if (is_map) text += json::to_text(child.key) + ':';
    text += to_json(child);
  }
  return text + (is_map ? '}' : ']');
}

}  // namespace topicconf::document
