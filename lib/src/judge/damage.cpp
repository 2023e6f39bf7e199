#include <algorithm>

#include <fmt/format.h>

#include <topicconf/damage.h>

#include "base/shell.h"
#include "model/image.h"

namespace topicconf {
namespace {

using model::Damage;

/// Completes "a broker with no guard".
std::string_view effect_of(Damage damage) {
  if (damage == Damage::kReadAsEmpty) {
    return "reads it as no overrides, and then DELETES RECORDS by the default retention. That begins with "
           "its "
           "next change entry, new replica or restart, and may have begun";
  }
  if (damage == Damage::kStopsBroker)
    return "keeps an older config while it runs, cannot create a replica of the topic, and FAILS AT ITS NEXT "
           "START";
  if (damage == Damage::kOnlyAgents) return "applies it as it stands, although this agent does not";
  return "may apply it, delete records by the default retention, or fail at its next start; this agent "
         "cannot tell which";
}

std::string say_who(const std::optional<GuardCoverage>& brokers) {
  if (!brokers) return "it is not known which Kafka brokers are guarded";
  const bool partly = brokers->unguarded.empty();
  const std::vector<BrokerId>& ids = partly ? brokers->partly_guarded : brokers->unguarded;
  if (ids.empty()) return "no Kafka broker is registered now";
  return fmt::format("Kafka {} {} {} {} guarded", ids.size() == 1 ? "broker" : "brokers",
                     fmt::join(ids, ", "), ids.size() == 1 ? "is" : "are", partly ? "only partly" : "not");
}

std::string say_how_to_mend(const TopicSnapshot& topic, std::string_view ensemble,
                            const std::vector<std::string>& more_flags) {
  constexpr std::size_t kLongestCommand = 1000;
  const auto here = [&](ShellCommand command) {
    return command.option("--zookeeper", ensemble).words(more_flags).cited();
  };
  ShellCommand alter =
      ShellCommand("topicconf configs --alter").option("--topic", topic.name()).word("--replace");
  if (topic.image()->damage == Damage::kDenied)
    return "give this agent credentials that the znode's ACL allows";
  if (topic.state() == TopicState::kUntrusted) {
    return "no good config is known here, so write all of its overrides again, with " +
           here(alter.option("--add-config", "KEY=VALUE"));
  }
  const Settings good = topic.overrides();
  const bool fits = add_config_flags(alter, differences({}, good)) && alter.text().size() <= kLongestCommand;
  if (std::ranges::any_of(good,
                          [](const auto& setting) { return find_builtin_key(setting.first) == nullptr; }))
    alter.word("--allow-unknown");
  if (std::ranges::any_of(good, [](const auto& setting) { return !vendor_of_key(setting.first).empty(); }))
    alter.word("--force");
  // The command cannot see that these are what the damage replaced.
  if (topic.image()->nothing_skipped) alter.word("--allow-data-loss");
  return fmt::format("{} {}",
                     topic.image()->nothing_skipped
                         ? "mend it with"
                         : "a write before the damage may have been missed, so "
                           "these last known overrides may keep too little, and need consent; "
                           "correct them, and then mend it with",
                     fits ? here(alter) : here(ShellCommand("topicconf rollback").words({topic.name()})));
}

}  // namespace

std::optional<Problem> describe_damage(const TopicSnapshot& topic,
                                       const std::optional<GuardCoverage>& brokers, std::string_view ensemble,
                                       const std::vector<std::string>& more_flags) {
  if (topic.state() == TopicState::kOk) return std::nullopt;
  const Damage damage = topic.image()->damage;
  Problem problem{.code = "damaged-config",
                  .level = Problem::Level::kSerious,
                  .subject = topic.name(),
                  .cause = fmt::format("the config of {} is unusable, and ", topic.name()),
                  .remedy = say_how_to_mend(topic, ensemble, more_flags)};
  if (brokers && brokers->all_guarded()) {
    problem.cause +=
        "every registered Kafka broker is guarded. Each holds the last good config, if it knows one";
    if (topic.state() == TopicState::kUntrusted)
      problem.cause += ", and then its broker's log has the command that writes that back";
    return problem;
  }
  problem.level = Problem::Level::kCritical;
  problem.cause += fmt::format("{}. A broker with no guard {}", say_who(brokers), effect_of(damage));
  problem.deletes_data = damage != Damage::kStopsBroker && damage != Damage::kOnlyAgents;
  return problem;
}

}  // namespace topicconf
