// Choosing topics by name or by pattern, as `--topic` does.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/result.h>

namespace topicconf {

namespace model {
class PatternCompiler;
}

class TopicSelector {
 public:
  /// Selects every topic.
  TopicSelector() = default;

  /// A legal topic name, or a list of them with commas, is taken literally: `pay.eu` never reaches `pay-eu`.
  /// Other text is an RE2 pattern for the whole name, in which a comma means "or", as in Kafka. With no terms
  /// it selects every topic.
  static Result<TopicSelector> parse(const std::vector<std::string>& terms);
  /// For the library's own use.
  static Result<TopicSelector> parse(const std::vector<std::string>& terms, model::PatternCompiler& compiler);

  [[nodiscard]] bool matches(std::string_view topic) const;
  /// The terms that select none of `topics`.
  [[nodiscard]] std::vector<std::string> unmatched(const std::vector<std::string>& topics) const;
  /// Every name that can match, if no term is a pattern; otherwise empty.
  [[nodiscard]] std::set<std::string> literals() const;

 private:
  class Term;
  std::vector<std::shared_ptr<const Term>> terms_;
};

}  // namespace topicconf
