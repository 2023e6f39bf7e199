#include <fmt/format.h>

#include <topicconf/cuts.h>
#include <topicconf/report.h>
#include <topicconf/text.h>
#include <topicconf/units.h>

#include "base/shell.h"
#include "base/text.h"

namespace topicconf {
namespace {

std::string say_what_happened(const RecentCut& cut) {
  if (!cut.topic.empty())
    return fmt::format("topic {} was {}", cut.topic, cut.is_deletion ? "deleted" : "cut");
  std::string place = "the cluster's defaults";
  if (cut.broker) {
    place = fmt::format("the {} of broker {}",
                        cut.subject == HistorySubject::kServerProperties ? "server.properties" : "defaults",
                        *cut.broker);
  }
  return fmt::format("a change to {} cut {} {}", place, cut.cut.topics,
                     cut.cut.topics == 1 ? "topic" : "topics");
}

std::string say_by_whom(const Origin& origin) {
  if (origin.requester) return " by " + to_text(*origin.requester);
  return origin.author.empty() ? "" : " by " + quote(origin.author);
}

std::string say_time_left(const RecentCut& cut) {
  using std::chrono::milliseconds;
  if (!cut.until)
    return "no guard's trash is known to hold the records, so what Kafka has deleted may be gone for good";
  const milliseconds left = std::chrono::floor<milliseconds>(*cut.until - std::chrono::system_clock::now());
  const char* state =
      cut.is_deletion ? "the name is in use again; " : "the config is back, but not the records; ";
  // Not that it holds all: a replica's broker may have no guard, and a full disk drops the oldest.
  return fmt::format("{}a trash holds records of it for another {}, while the disk has room",
                     cut.in_force ? "" : state, approximate_duration(std::max(left, milliseconds())));
}

std::string say_how_to_undo(const RecentCut& cut, const std::vector<std::string>& command_flags,
                            const std::vector<BrokerInfo>& brokers) {
  if (!cut.topic.empty() || !cut.in_force)
    return "run " + ShellCommand("topicconf").words(cut.undo).words(command_flags).cited();
  const std::string server =
      brokers.empty() ? "HOST:PORT" : fmt::format("{}:{}", brokers.front().host, brokers.front().port);
  return fmt::format(
      "run {}{}",
      ShellCommand("kafka-configs.sh").option("--bootstrap-server", server).words(cut.undo).cited(),
      cut.subject == HistorySubject::kServerProperties ? ", and mend the file" : "");
}

}  // namespace

Problem describe_cut(const RecentCut& cut, const std::vector<std::string>& command_flags,
                     const std::vector<BrokerInfo>& brokers) {
  ShellCommand accept("topicconf accept");
  cut.topic.empty() ? accept.word("--defaults") : accept.option("--topic", cut.topic);
  const std::string accepting = accept.words(command_flags).cited();
  return {
      .code = "recent-cut",
      .level = Problem::Level::kSerious,
      .subject = cut.topic,
      .cause = printable(fmt::format(
          "{} at {}{} ({}), and nobody is known to have consented through topicconf", say_what_happened(cut),
          format_time(cut.time), say_by_whom(cut.origin), to_text(cut.cut))),
      .remedy = cut.undo.empty()
                    ? fmt::format("its name is in use again, so see its old config with {}, and then run {}",
                                  ShellCommand("topicconf history")
                                      .option("--topic", cut.topic)
                                      .words(command_flags)
                                      .cited(),
                                  accepting)
                    : fmt::format("to undo it, {}; if it was meant, run {}",
                                  say_how_to_undo(cut, command_flags, brokers), accepting),
      .consequence = say_time_left(cut),
      .deletes_data = true};
}

}  // namespace topicconf
