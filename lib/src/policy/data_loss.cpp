// The rules that judge a step and not a state: `protect` and `data-loss`.
#include <algorithm>

#include "planning/consequences.h"
#include "policy/policy_rules.h"

namespace topicconf {

bool Policy::protects(std::string_view topic) const { return rules_->protect.contains(topic); }

bool Policy::guards_data(std::string_view topic) const {
  const policy::Rule& rule = rules_->data_loss;
  if (topic.empty()) return !rules_->protect.terms.empty() || rule.severity == Severity::kError;
  return protects(topic) || (rule.severity == Severity::kError && rule.covers(topic));
}

std::vector<Finding> Policy::judge_loss(const std::string& topic, const std::string& loss,
                                        bool allowed) const {
  if (protects(topic)) {
    return {{std::string(kProtectRule), Severity::kError, topic, "it is protected, and " + loss,
             "leave it as it is, or take it off the policy's protect list"}};
  }
  if (allowed || !guards_data(topic)) return {};
  return {{std::string(kDataLossRule), Severity::kError, topic, loss,
           "if that is meant, make the change with topicconf and --allow-data-loss"}};
}

std::vector<Finding> Policy::judge_loss(const TopicSnapshot& before, const TopicSnapshot& after) const {
  if (!guards_data(after.name())) return {};
  const std::vector<Problem> consequences = planning::find_consequences(before, after, 0);
  const auto loss = std::ranges::find_if(consequences, &Problem::deletes_data);
  return loss == consequences.end() ? std::vector<Finding>() : judge_loss(after.name(), loss->cause);
}

}  // namespace topicconf
