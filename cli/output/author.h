// The two cells of a table that say who made a change, and on whose word.
#pragma once

#include <string>

#include <topicconf/subscription.h>

namespace topicconf::cli {

inline std::string author_cell(const Origin& origin) {
  const std::string& name = origin.requester ? origin.requester->principal : origin.author;
  if (!name.empty()) return name;
  return origin.requester ? "a client" : "-";
}

inline std::string witness_cell(const Origin& origin) {
  if (origin.requester) return "broker " + std::to_string(origin.requester->broker);
  return origin.author.empty() ? "-" : "writer";
}

}  // namespace topicconf::cli
