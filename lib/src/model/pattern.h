// Regular expressions for topic names, within limits.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <topicconf/result.h>

namespace re2 {
class RE2;
}

namespace topicconf::model {

/// Compiles all the patterns of one policy, or of one choice of topics, and limits their size together.
class PatternCompiler {
 public:
  /// For patterns that are stored already, which must open whatever their size.
  static PatternCompiler with_no_limit();

  /// The error of a malformed one is kBadData, with only RE2's words.
  Result<std::shared_ptr<const re2::RE2>> compile(const std::string& text);

 private:
  bool is_limited_ = true;
  std::size_t steps_ = 0;
};

}  // namespace topicconf::model
