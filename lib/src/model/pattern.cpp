#include "model/pattern.h"

#include <fmt/core.h>
#include <re2/re2.h>

namespace topicconf::model {
namespace {

/// RE2 spells out each counted repeat and each Unicode class before it knows how large the whole is.
constexpr std::size_t kMostExpansions = 100;

std::size_t count_expansions(std::string_view text) {
  std::size_t found = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_class = i > 0 && text[i - 1] == '\\' && (text[i] == 'p' || text[i] == 'P');
    if (text[i] == '{' || is_class) ++found;
  }
  return found;
}

}  // namespace

Result<void> check_pattern_steps(std::size_t steps) {
  if (steps <= kMostPatternSteps) return {};
  return Error(ErrorCode::kInvalidArgument,
               fmt::format("the patterns pass the limit of {} steps, with their repeats written out",
                           kMostPatternSteps),
               "use * or + in place of a count such as {200}");
}

Result<std::shared_ptr<const RE2>> compile_pattern(const std::string& text, std::size_t& steps) {
  if (count_expansions(text) > kMostExpansions) {
    return Error(
        ErrorCode::kInvalidArgument,
        fmt::format("a pattern passes the limit of {} counted repeats and Unicode classes", kMostExpansions),
        "simplify it");
  }
  RE2::Options options(RE2::Quiet);
  // A topic's name is ASCII, and so a class such as \pL takes a few steps in place of a thousand.
  options.set_encoding(RE2::Options::EncodingLatin1);
  auto pattern = std::make_shared<const RE2>(text, options);
  const bool is_huge = pattern->error_code() == RE2::ErrorPatternTooLarge;
  if (!pattern->ok() && !is_huge) return Error(ErrorCode::kBadData, pattern->error());
  steps += is_huge ? kMostPatternSteps + 1 : static_cast<std::size_t>(pattern->ProgramSize());
  if (const Result<void> few = check_pattern_steps(steps); !few) return few.error();
  return pattern;
}

}  // namespace topicconf::model
