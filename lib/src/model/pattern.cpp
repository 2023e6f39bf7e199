#include "model/pattern.h"

#include <fmt/core.h>
#include <re2/re2.h>

namespace topicconf::model {
namespace {

/// A plain character takes one.
constexpr std::size_t kMostSteps = 100'000;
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

PatternCompiler PatternCompiler::with_no_limit() {
  PatternCompiler compiler;
  compiler.is_limited_ = false;
  return compiler;
}

Result<std::shared_ptr<const RE2>> PatternCompiler::compile(const std::string& text) {
  if (is_limited_ && count_expansions(text) > kMostExpansions) {
    return Error(
        ErrorCode::kInvalidArgument,
        fmt::format("a pattern passes the limit of {} counted repeats and Unicode classes", kMostExpansions),
        "simplify it");
  }
  RE2::Options options(RE2::Quiet);
  // A topic's name is ASCII, and so a class such as \pL takes a few steps in place of a thousand.
  options.set_encoding(RE2::Options::EncodingLatin1);
  auto pattern = std::make_shared<const RE2>(text, options);
  // Only UTF-8 makes sense of a range of other letters.
  if (!is_limited_ && !pattern->ok()) pattern = std::make_shared<const RE2>(text, RE2::Quiet);
  const bool is_huge = pattern->error_code() == RE2::ErrorPatternTooLarge;
  if (!pattern->ok() && !is_huge) return Error(ErrorCode::kBadData, pattern->error());
  if (!is_huge) steps_ += static_cast<std::size_t>(pattern->ProgramSize());
  if (is_huge || (is_limited_ && steps_ > kMostSteps)) {
    return Error(
        ErrorCode::kInvalidArgument,
        fmt::format("the patterns pass the limit of {} steps, with their repeats written out", kMostSteps),
        "use * or + in place of a count such as {200}");
  }
  return pattern;
}

}  // namespace topicconf::model
