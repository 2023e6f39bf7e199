#include "znode/codec/broker_record.h"

#include "znode/codec/record.h"
#include "znode/paths.h"

namespace topicconf::znode {
namespace {

/// Null stands for a value that is not known.
void traits_fields(Fields& f, BrokerTraits& traits) {
  f("partitions", traits.partitions);
  f("replication_factor", traits.replication_factor);
  f("tiered_storage", traits.tiered_storage);
  f("deletes_topics", traits.deletes_topics);
  f("constrains_placement", traits.constrains_placement);
  f("loads_plugin", traits.loads_plugin);
  f.added("judges_alters", traits.judges_alters);
  f.added("opens_without_acls", traits.opens_without_acls);
  f.added("cleans", traits.cleans);
  f.sparse("protocol", traits.protocol, AsRelease());
}

void broker_fields(Fields& f, BrokerRecord& record) {
  f("from_guard", record.from_guard);
  f.sparse("kafka_version", record.release, AsRelease());
  f.sparse("seen", record.seen, [](Fields& seen, ReleaseRange& range) {
    seen("first", range.first, AsRelease());
    seen("last", range.last, AsRelease());
  });
  f.sparse("defaults", record.defaults);
  f.sparse("traits", record.traits, traits_fields);
}

void stated_fields(Fields& f, KafkaRelease& release) { f("kafka_version", release, AsRelease()); }

}  // namespace

RecordName RecordName::parse(std::string_view name) {
  const std::size_t dot = name.find('.');
  return {to_integer<BrokerId>(name.substr(0, dot)), std::string(name.substr(dot + 1))};
}

std::string RecordName::path() const {
  return child_path(kBrokerRecords, (broker ? std::to_string(*broker) : "any") + "." + agent);
}

std::string encode_broker_record(const BrokerRecord& record) { return encode_own(record, broker_fields); }
std::optional<BrokerRecord> decode_broker_record(std::string_view data) {
  return decode_own(json::parse(data), broker_fields);
}

std::string encode_stated_release(KafkaRelease release) { return encode_own(release, stated_fields); }
std::optional<KafkaRelease> decode_stated_release(std::string_view data) {
  return decode_own(json::parse(data), stated_fields);
}

}  // namespace topicconf::znode
