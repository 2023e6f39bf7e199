// A YAML or JSON document as a tree that remembers where each part stood. Scalars stay text, so no integer
// passes through a double, and `4` reads like `"4"`.
//
// Readers of a tree stop at the first fault by throwing a Refusal, which `catching` turns into an Error.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/result.h>

namespace topicconf::document {

inline constexpr std::size_t kMaxDepth = 32;
inline constexpr std::size_t kMaxNodes = 5'000'000;

struct Refusal {
  Error error;
};

template <class Read>
auto catching(Read read) -> Result<decltype(read())> {
  try {
    if constexpr (std::is_void_v<decltype(read())>) {
      read();
      return {};
    } else {
      return read();
    }
  } catch (const Refusal& refusal) {
    return refusal.error;
  }
}

struct Node {
  enum class Kind { kNull, kText, kList, kMap };

  static Node of(std::string_view text) { return {.kind = Kind::kText, .text = std::string(text)}; }
  static Node of(std::int64_t number) { return literal(std::to_string(number)); }
  /// A number or a boolean, which is written without quotes.
  static Node literal(std::string text) {
    return {.kind = Kind::kText, .is_literal = true, .text = std::move(text)};
  }
  static Node list() { return {.kind = Kind::kList}; }
  static Node map() { return {.kind = Kind::kMap}; }
  template <class Range>
  static Node list_of(const Range& values) {
    Node node = list();
    for (const auto& value : values) node.children.push_back(of(value));
    return node;
  }
  template <class T>
  static Node of(const std::vector<T>& values) {
    return list_of(values);
  }
  /// The reference lasts until the next `add`.
  Node& add(std::string_view name, Node value);

  /// `file:line`
  [[nodiscard]] std::string place() const;
  [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const;
  /// The value of `result`, whose error is this node's fault.
  template <class T>
  T take(Result<T> result) const {
    if (!result) refuse(result.error().cause(), result.error().remedy());
    if constexpr (!std::is_void_v<T>) return std::move(*result);
  }

  // Each refuses a node of another kind. Null is an empty map or list, and one scalar a list of one.
  [[nodiscard]] const std::string& as_text() const;
  [[nodiscard]] std::int64_t as_integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] double as_real() const;
  [[nodiscard]] bool as_boolean() const;
  [[nodiscard]] std::span<const Node> items() const;
  [[nodiscard]] std::span<const Node> members() const;

  /// Null if this is no map, or has no such member. A member that is null counts as absent.
  [[nodiscard]] const Node* find(std::string_view name) const;
  /// Refuses a map that lacks it.
  [[nodiscard]] const Node& at(std::string_view name) const;
  /// Refuses any other member. `what` is the word for one, such as "rule".
  void allow_only(std::string_view what, const std::vector<std::string_view>& names) const;
  /// The same, for one member.
  void check_key(std::string_view what, const std::vector<std::string_view>& names) const;
  /// Refuses a key that is given twice, at any depth.
  void check_unique() const;
  /// Refuses a `version` member other than 1.
  void check_version(std::string_view newest = "1") const;

  Kind kind = Kind::kNull;
  bool is_literal = false;  ///< For a null: whether it was spelled out, rather than left blank.
  bool is_plain =
      false;  ///< For text: whether YAML had it without quotes, so that other readers may type it.
  int line = 0;
  int first_line = 0;  ///< Of an earlier member with the same key; 0 if there is none.
  std::string key{};   ///< If it is a member of a map.
  std::string text{};
  std::vector<Node> children{};
  std::shared_ptr<const std::string> origin{};
};

/// Refuses input past the limits. A tree takes far more memory than its text, so a reader first goes over all
/// of that with this alone.
class Tally {
 public:
  explicit Tally(std::string_view origin) : origin_(origin) {}

  void value(int line);
  void open(int line);
  void close() { --depth_; }

 private:
  [[noreturn]] void refuse(int line, const std::string& cause, const std::string& remedy) const;

  std::string_view origin_;
  std::size_t values_ = 0;
  std::size_t depth_ = 0;
};

/// Makes trees from a parser's events, which have passed a Tally. It marks repeated keys.
class Builder {
 public:
  explicit Builder(std::string_view origin) : origin_(std::make_shared<const std::string>(origin)) {}

  /// An empty node at `line`, for the calls below or to refuse with.
  [[nodiscard]] Node at(int line, Node::Kind kind = Node::Kind::kNull) const {
    return {.kind = kind, .line = line, .origin = origin_};
  }

  /// A finished node. Within a map, keys and values alternate.
  void put(Node node);
  void open(Node container);
  /// Returns the innermost container, which the caller then puts.
  Node close();

  std::vector<Node> take_roots() { return std::move(roots_); }

 private:
  struct Open {
    Node container;
    std::optional<Node> key{};
  };

  std::shared_ptr<const std::string> origin_;
  std::vector<Open> open_;
  std::vector<Node> roots_;
};

/// Refuses what `parse_json` would for its size, or as no JSON at all, and keeps none of it.
void check_json(std::istream& text, std::string_view origin);
Node parse_json(std::string_view text, std::string_view origin);
/// Nothing if it is no JSON. It leaves a repeated key for Node::check_unique.
std::optional<Node> parse_if_json(std::string_view text, std::string_view origin);
/// On one line.
std::string to_json(const Node& node);

}  // namespace topicconf::document
