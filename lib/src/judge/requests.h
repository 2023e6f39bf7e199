// Which of a client's requests a broker refuses, to keep records. A client cannot give consent, so each
// refusal says what else will work.
#pragma once

#include <optional>
#include <string>

#include <topicconf/policy.h>

namespace topicconf::judge {

/// The effective configs of one topic around a request.
struct Request {
  TopicSnapshot before;
  TopicSnapshot after;
  /// For a request that replaces a whole config: what it would give if it kept the keys that it leaves out.
  std::optional<TopicSnapshot> with_omitted{};
  bool alters_defaults = false;  ///< If not, it alters the topic.
};

/// Each fails with kPolicyViolation.
Result<void> judge_alter(const Policy& policy, const Request& request);
Result<void> judge_deletion(const Policy& policy, const std::string& topic);

}  // namespace topicconf::judge
