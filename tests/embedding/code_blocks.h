// The docs' examples, so that tests can build them.
#pragma once

#include <stdexcept>
#include <string>

#include "support/process.h"

namespace topicconf::testing {

/// The fenced blocks of one language in a page under docs/. Throws if there are none.
inline Words code_blocks(const std::string& page, const std::string& language) {
  Words blocks;
  bool inside = false;
  for (const std::string& line : lines_of(read_file(source_file("docs/" + page)))) {
    if (line.starts_with("```")) {
      inside = line == "```" + language;
      if (inside) blocks.emplace_back();
    } else if (inside) {
      blocks.back() += line + "\n";
    }
  }
  if (blocks.empty()) throw std::runtime_error(page + " has no code in " + language);
  return blocks;
}

}  // namespace topicconf::testing
