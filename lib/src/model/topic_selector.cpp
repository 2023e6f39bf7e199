#include <algorithm>

#include <fmt/core.h>
#include <re2/re2.h>

#include <topicconf/topic_name.h>
#include <topicconf/topic_selector.h>

#include "base/text.h"
#include "model/pattern.h"

namespace topicconf {

namespace {

/// Splits on the commas outside brackets. Within a group a comma means "or" too.
std::vector<std::string> split_alternatives(std::string_view text) {
  std::vector<std::string> parts(1);
  std::string open;
  for (const char c : text) {
    if (c == '(' || c == '[' || c == '{') open += c;
    if ((c == ')' || c == ']' || c == '}') && !open.empty()) open.pop_back();
    if (c == ',' && open.empty()) {
      parts.emplace_back();
    } else {
      parts.back() += c == ',' && open.back() == '(' ? '|' : c;
    }
  }
  return parts;
}

}  // namespace

class TopicSelector::Term {
 public:
  explicit Term(std::string typed) : text(std::move(typed)) {
    // Kafka drops outer quotes, and all spaces. Here only a pattern loses them: "my topic" must not reach
    // "mytopic".
    std::string clean(trim(text));
    clean.erase(0, clean.find_first_not_of("\"'"));
    clean.erase(clean.find_last_not_of("\"'") + 1);

    for (std::string& part : split_alternatives(clean)) {
      if (is_topic_name(trim(part))) {
        names.emplace(trim(part));
        continue;
      }
      if (part.find_first_of("|([*+?") != std::string::npos) std::erase(part, ' ');
      if (!part.empty()) rest += fmt::format("{}{}", rest.empty() ? "" : "|", part);
    }
  }

  [[nodiscard]] bool matches(std::string_view topic) const {
    return names.contains(topic) || (pattern && RE2::FullMatch({topic.data(), topic.size()}, *pattern));
  }

  std::string text;
  std::set<std::string, std::less<>> names;
  std::string rest;  ///< What is no name.
  std::shared_ptr<const RE2> pattern;
};

Result<TopicSelector> TopicSelector::parse(const std::vector<std::string>& terms) {
  model::PatternCompiler compiler;
  return parse(terms, compiler);
}

Result<TopicSelector> TopicSelector::parse(const std::vector<std::string>& terms,
                                           model::PatternCompiler& compiler) {
  TopicSelector selector;
  for (const std::string& text : terms) {
    const auto term = std::make_shared<Term>(text);
    selector.terms_.push_back(term);
    if (term->rest.empty()) continue;
    Result<std::shared_ptr<const RE2>> pattern = compiler.compile(term->rest);
    if (!pattern && pattern.error().code() != ErrorCode::kBadData) return pattern.error();
    if (!pattern) {
      return Error(
          ErrorCode::kInvalidArgument,
          fmt::format("{} is neither a topic name nor a valid pattern ({})", quote(text),
                      pattern.error().cause()),
          "a pattern is a regular expression for the whole name, such as 'orders-.*', without look-around");
    }
    term->pattern = std::move(*pattern);
  }
  return selector;
}

bool TopicSelector::matches(std::string_view topic) const {
  return terms_.empty() ||
         std::ranges::any_of(terms_, [&](const auto& term) { return term->matches(topic); });
}

std::vector<std::string> TopicSelector::unmatched(const std::vector<std::string>& topics) const {
  std::vector<std::string> idle;
  for (const auto& term : terms_) {
    if (std::ranges::none_of(topics, [&](const std::string& topic) { return term->matches(topic); })) {
      idle.push_back(term->text);
    }
  }
  return idle;
}

std::set<std::string> TopicSelector::literals() const {
  std::set<std::string> names;
  for (const auto& term : terms_) {
    if (term->pattern) return {};
    names.insert(term->names.begin(), term->names.end());
  }
  return names;
}

}  // namespace topicconf
