#include "znode/codec/memory.h"

namespace topicconf::znode {
namespace {

void deleted_fields(Fields& f, DeletedTopic& gone) {
  f("topic", gone.topic);
  f("time", gone.time, AsTime());
  f("deletion", gone.deletion, kDeletionNames);
  f("author", gone.author);
  f("reason", gone.reason);
  f("overrides", gone.overrides);
  f("may_be_outdated", gone.may_be_outdated);
  f("assignment", gone.assignment);
  f("replaced", gone.replaced);
  f("earlier", gone.earlier);
  f.sparse("requester", gone.requester, requester_fields);
}

void layout_fields(Fields& f, TopicLayout& layout) {
  f("czxid", layout.czxid);
  f("topic_id", layout.topic_id);
  f("partitions", layout.partitions, [](Fields& each, TopicLayout::Partition& partition) {
    each("replicas", partition.replicas);
    each("leader", partition.leader);
    each("leader_epoch", partition.leader_epoch);
    each("version", partition.version);
  });
}

void handover_fields(Fields& f, Handover& handover) {
  f("lost", handover, [](Fields& tree, Handover& same) { identity_fields(tree, same.lost); });
  f("rebuilt", handover, [](Fields& tree, Handover& same) { identity_fields(tree, same.rebuilt); });
}

}  // namespace

void memory_fields(Fields& f, AgentMemory& remains) {
  f("topics", remains.topics, deleted_fields);
  f("kept_for_ms", remains.kept_for);
  f("cluster_defaults", remains.cluster_defaults);
  f("broker_defaults", remains.broker_defaults);
  f("broker_id", remains.broker);
  f("brokers_seen", remains.brokers_seen);
  f.sparse("guarded_brokers", remains.guarded_brokers);
  f.sparse("policy", remains.policy);
  f.sparse("reverts", remains.reverts);
  f.sparse("is_closed", remains.is_closed);
  if (f.has("counts", !remains.counts.empty())) {
    f.keyed("counts", "path", remains.counts, [](Fields& each, ZnodeCount& count) {
      each("czxid", count.czxid);
      each("value", count.value);
    });
  }
  std::multimap<std::string, TopicLayout> layouts;
  for (const auto& [topic, all] : remains.layouts) {
    for (const TopicLayout& layout : all) layouts.emplace(topic, layout);
  }
  if (f.has("layouts", !layouts.empty())) f.keyed("layouts", "topic", layouts, layout_fields);
  for (auto& [topic, layout] : layouts) {
    if (f.reading()) remains.layouts[topic].push_back(std::move(layout));
  }
}

void identity_fields(Fields& f, std::optional<ClusterIdentity>& cluster) {
  std::string id = cluster.value_or(ClusterIdentity()).cluster_id;
  f("cluster_id", id, json::NullIfEmpty());
  f("tree", cluster, [](Fields& tree, ClusterIdentity& identity) {
    tree("czxid", identity.czxid, json::Quoted());
    tree("ctime", identity.ctime);
    tree("assignments_czxid", identity.assignments_czxid, json::Quoted());
  });
  if (f.reading() && cluster) cluster->cluster_id = id;
}

std::string encode_handover(const Handover& handover) { return encode_own(handover, handover_fields); }
std::optional<Handover> decode_handover(std::string_view data) {
  return decode_own(json::parse(data), handover_fields);
}

}  // namespace topicconf::znode
