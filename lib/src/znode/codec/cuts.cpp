#include "znode/codec/cuts.h"

#include "znode/codec/record.h"

namespace topicconf::znode {
namespace {

void accepted_fields(Fields& f, model::AcceptedCuts& accepted) { f("until", accepted.until, AsTime()); }

}  // namespace

void cut_fields(Fields& f, Cut& cut) {
  f("before", cut.before);
  f("after", cut.after);
  f("topics", cut.topics);
  f.sparse("assumed", cut.is_assumed);
  f("shares", cut.shares, [](Fields& each, Cut::Share& share) {
    each("broker_id", share.broker);
    each("bytes", share.bytes);
  });
}

void recent_cut_fields(Fields& f, RecentCut& cut) {
  f("topic", cut.topic, json::NullIfEmpty());
  f("subject", cut.subject, json::Named<HistorySubject>{HistorySubject::kAssignment, HistorySubject::kGap});
  f.sparse("broker_id", cut.broker);
  f("is_deletion", cut.is_deletion);
  f("time", cut.time, AsTime());
  f.sparse("author", cut.origin.author);
  f.sparse("requester", cut.origin.requester, requester_fields);
  f("cut", cut.cut, cut_fields);
  f("in_force", cut.in_force);
  f("undo", cut.undo);
  f("until", cut.until, AsTime());
}

void recent_cuts_fields(Fields& f, RecentCuts& cuts) {
  f("total", cuts.total);
  f("listed", cuts.listed, recent_cut_fields);
}

std::string encode_accepted(const model::AcceptedCuts& accepted) {
  return encode_own(accepted, accepted_fields);
}

model::AcceptedCuts decode_accepted(std::string_view data) {
  return decode_own(json::parse(data), accepted_fields).value_or(model::AcceptedCuts());
}

}  // namespace topicconf::znode
