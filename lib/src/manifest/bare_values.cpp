// Kubernetes and topicctl give a value with no quotes a type, by the rules of YAML 1.1, before Kafka sees it.
#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "manifest/forms.h"
#include "model/input.h"

namespace topicconf::manifest {
namespace {

/// For `1.2096e+09`, which is how Helm renders a large number; and for `1_000` and `0x400`.
std::optional<std::string> to_whole_number(std::string text) {
  const std::string sign = text.starts_with('-') ? "-" : "";
  if (text.starts_with('-') || text.starts_with('+')) text.erase(0, 1);
  if (text.empty() || !is_digit(text.front())) return std::nullopt;
  std::erase(text, '_');
  if (text.starts_with("0x")) {
    std::uint64_t number = 0;
    const auto [end, fault] = std::from_chars(text.data() + 2, text.data() + text.size(), number, 16);
    if (fault != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return sign + std::to_string(number);
  }
  const std::optional<std::string> digits = all_digits(text) ? text : model::whole_number_meant(text);
  return digits ? std::optional(sign + *digits) : std::nullopt;
}

std::optional<std::string> to_boolean(const std::string& text) {
  const std::string word = to_lower(text);
  if (std::ranges::count(std::array{"y", "yes", "on"}, word) > 0) return "true";
  if (std::ranges::count(std::array{"n", "no", "off"}, word) > 0) return "false";
  return std::nullopt;
}

}  // namespace

void Collection::type_bare_values(Node& node) {
  for (Node& child : node.children) type_bare_values(child);
  if (!node.is_plain) return;
  const KeySpec* key = find_key(node.key);
  const bool is_whole = key == nullptr ? node.key != "topicName"
                                       : key->type == ValueType::kInt || key->type == ValueType::kLong;
  const std::string written = node.text;
  if (is_whole) node.text = to_whole_number(written).value_or(written);
  if (key != nullptr && key->type == ValueType::kBoolean)
    node.text = to_boolean(node.text).value_or(node.text);
  if (node.text.size() < 2 || !node.text.starts_with('0') || !all_digits(node.text)) return;
  attempt([&] {
    node.refuse(
        quote(written) + " is ambiguous, as the tool that this file is for reads a leading zero as octal",
        "drop the zero, or put a name in quotes");
  });
}

}  // namespace topicconf::manifest
