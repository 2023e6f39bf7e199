#pragma once

namespace topicconf::testing {

inline constexpr const char* kPolicyZnode = "/topicconf/policy";
/// At most 7 days, and 96 partitions.
inline constexpr const char* kEnforcingPolicy =
    R"({"version":1,"rules":{"retention":{"severity":"error"},"partitions":{"severity":"error"}}})";
inline constexpr const char* kLenientPolicy = R"({"version":1})";
inline constexpr const char* kThirtyDays = "2592000000";

}  // namespace topicconf::testing
