// The shapes of measured data and of forecasts.
#include <algorithm>

#include "api/programs/command_json.h"
#include "znode/codec/question.h"

namespace topicconf::api {
namespace {

Json share_json(const BrokerUsage& broker, const TopicLogs& logs) {
  return {{"broker_id", broker.broker},
          {"agent", broker.agent},
          {"bytes", logs.bytes()},
          {"replicas", logs.partitions.size()},
          {"disk_free_bytes", broker.least_free(logs)},
          {"oldest_ms", logs.oldest()},
          {"growth_bytes", logs.growth}};
}

Json measured_broker_json(const BrokerUsage& broker) {
  return {{"broker_id", broker.broker},
          {"agent", broker.agent},
          {"retention_check_ms", broker.retention_check},
          {"directories", json::write(broker.directories, znode::directory_fields)}};
}

}  // namespace

Json forecast_json(const DeletionForecast& forecast) {
  const auto part_json = [](const DeletionForecast::Broker& part) {
    return Json{{"broker_id", part.broker},
                {"agent", part.agent},
                {"bytes", part.bytes},
                {"held_bytes", part.held_bytes},
                {"within_ms", part.within},
                {"why", or_null(part.why)},
                {"trash_keeps_ms", part.held_for},
                {"moving_bytes", part.moving_bytes}};
  };
  const auto reader_json = [](const DeletionForecast::Reader& reader) {
    return Json{
        {"group", reader.group}, {"unread_records", reader.records}, {"abandoned", reader.is_abandoned}};
  };
  const bool complete =
      forecast.unmeasured.empty() &&
      std::ranges::all_of(forecast.brokers, [](const auto& part) { return part.bytes.has_value(); });
  return {{"bytes", complete || forecast.bytes() > 0 ? std::optional(forecast.bytes()) : std::nullopt},
          {"complete", complete},
          {"brokers", array_of(forecast.brokers, part_json)},
          {"unmeasured", json_of(forecast.unmeasured)},
          {"readers", array_of(forecast.readers, reader_json)},
          {"unknown_groups", json_of(forecast.unknown_groups)},
          {"sentences", forecast.sentences}};
}

Json usage_json(const ClusterUsage& usage, std::size_t top) {
  std::vector<TopicUsage> topics = usage.topics();
  const std::size_t measured = topics.size();
  topics.resize(std::min(measured, top));
  const auto topic_json = [&](const TopicUsage& topic) {
    boost::json::array shares;
    for (const BrokerUsage& broker : usage.brokers) {
      if (broker.topics.contains(topic.topic))
        shares.push_back(share_json(broker, broker.topics.at(topic.topic)));
    }
    return Json{{"topic", topic.topic},
                {"bytes", topic.bytes},
                {"bytes_of_one_copy", topic.bytes_of_one_copy},
                {"largest_partition_bytes", topic.largest_partition},
                {"oldest_ms", topic.oldest},
                {"growth_bytes", topic.growth},
                {"growth_window_ms", topic.growth_window.count()},
                {"brokers", shares}};
  };
  return {{"topics", array_of(topics, topic_json)},
          {"topics_measured", measured},
          {"brokers", array_of(usage.brokers, measured_broker_json)},
          {"complete", usage.unmeasured.empty()},
          {"unmeasured", json_of(usage.unmeasured)}};
}

Json freeing_json(const FreeingAdvice& advice,
                  const std::function<std::string(const FreeingAdvice::Cut&)>& command) {
  const auto cut_json = [&](const FreeingAdvice::Cut& cut) {
    return Json{{"key", cut.key},
                {"value", std::to_string(cut.value)},
                {"forecast", forecast_json(cut.forecast)},
                {"cautions", cut.cautions},
                {"command", command(cut)}};
  };
  return {{"cuts", array_of(advice.cuts, cut_json)}, {"why_none", or_null(advice.why_none)}};
}

}  // namespace topicconf::api
