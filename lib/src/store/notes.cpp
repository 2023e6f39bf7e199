#include "store/notes.h"

#include "store/record.h"

namespace topicconf::store {
namespace {

void source_fields(auto& record, auto& source) {
  record(source.values);
  stamp_fields(record, source.stamp);
}

void marker_counts(auto& record, auto& seen) { record(seen.parent_czxid, seen.creates, seen.unseen); }
void request_fields(auto& record, auto& request) { record(request.zxid, request.author, request.reason); }

}  // namespace

SourceNote to_note(const std::optional<ClusterReleases>& releases) {
  SourceNote note;
  if (!releases) return note;
  for (const auto& [end, known] : {std::pair(std::string("oldest."), releases->oldest),
                                   std::pair(std::string("newest."), releases->newest)}) {
    note.values.insert({{end + "first", known.range.first.to_string()},
                        {end + "last", known.range.last.to_string()},
                        {end + "holder", known.holder},
                        {end + "source", known.source},
                        {end + "stated", known.stated ? "true" : ""}});
  }
  return note;
}

std::optional<ClusterReleases> to_releases(Settings values) {
  ClusterReleases releases;
  for (const auto& [end, known] : {std::pair(std::string("oldest."), &releases.oldest),
                                   std::pair(std::string("newest."), &releases.newest)}) {
    const Result<KafkaRelease> first = KafkaRelease::parse(values[end + "first"]);
    const Result<KafkaRelease> last = KafkaRelease::parse(values[end + "last"]);
    if (!first || !last) return std::nullopt;
    *known = {
        {*first, *last}, values[end + "holder"], values[end + "source"], !values[end + "stated"].empty()};
  }
  return releases;
}

bool Notes::read(std::string_view record) {
  RecordReader in(record);
  const std::string name(in.text());
  if (name != kMarkersNote) {
    source_fields(in, sources[name]);
    return in.sound();
  }
  model::Markers seen;
  marker_counts(in, seen);
  for (std::size_t left = in.count(); left > 0; --left)
    request_fields(in, seen.requests[std::string(in.text())]);
  for (auto& [topic, request] : seen.requests) {
    if (in.has_more()) in(request.requester);
  }
  for (auto& [topic, request] : seen.requests) {
    if (in.has_more()) in(request.consented);
  }
  markers = std::make_shared<const model::Markers>(std::move(seen));
  return in.sound();
}

std::string encode(const std::string& name, const SourceNote& source) {
  RecordWriter record;
  record(name);
  source_fields(record, source);
  return record.finish();
}

std::string encode(const model::Markers& markers) {
  RecordWriter record;
  record(kMarkersNote);
  marker_counts(record, markers);
  record.length(markers.requests);
  for (const auto& [topic, request] : markers.requests) {
    record(topic);
    request_fields(record, request);
  }
  for (const auto& [topic, request] : markers.requests) record(request.requester);
  for (const auto& [topic, request] : markers.requests) record(request.consented);
  return record.finish();
}

}  // namespace topicconf::store
