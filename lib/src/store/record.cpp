#include "store/record.h"

#include <algorithm>
#include <utility>

#include <boost/crc.hpp>

#include "base/text.h"

namespace topicconf::store {
namespace {

std::int64_t checksum(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

void image_fields(auto& record, auto& image) {
  auto& at = image.revision;
  record(image.name, at.topic_epoch, at.config_czxid, at.config_mzxid, at.assignment_zxid, at.version);
  record(image.version, image.state);
}

}  // namespace

void RecordWriter::put(std::string_view field) {
  bytes_.append(std::to_string(field.size())).append(":").append(field);
}

void RecordWriter::put(const Settings& fields) {
  length(fields);
  for (const auto& [key, value] : fields) (*this)(key, value);
}

void RecordWriter::put(const std::optional<Settings>& fields) {
  put(fields.has_value());
  if (fields) put(*fields);
}

void RecordWriter::put(std::chrono::system_clock::time_point field) {
  put(field.time_since_epoch() / std::chrono::milliseconds(1));
}

std::string RecordWriter::finish() {
  put(checksum(bytes_));
  return std::move(bytes_);
}

std::string_view RecordReader::text() {
  const std::size_t colon = rest_.find(':');
  const std::optional<std::size_t> size = to_integer<std::size_t>(rest_.substr(0, colon));
  broken_ = broken_ || colon == std::string_view::npos || !size || *size >= rest_.size() - colon;
  if (broken_) return {};
  const std::string_view field = rest_.substr(colon + 1, *size);
  rest_.remove_prefix(colon + 1 + *size);
  return field;
}

std::int64_t RecordReader::number() {
  const std::optional<std::int64_t> field = to_integer<std::int64_t>(text());
  broken_ = broken_ || !field;
  return field.value_or(0);
}

Settings RecordReader::settings() {
  Settings fields;
  for (std::int64_t left = number(); left > 0 && !broken_; --left) {
    const std::string_view key = text();
    fields.emplace_hint(fields.end(), key, text());
  }
  return fields;
}

std::chrono::system_clock::time_point RecordReader::time() {
  constexpr std::int64_t kLatestMs = 9'000'000'000'000;  // Beyond this the clock's own type overflows.
  return std::chrono::system_clock::time_point(
      std::chrono::milliseconds(std::clamp<std::int64_t>(number(), 0, kLatestMs)));
}

std::size_t RecordReader::count() {
  const std::int64_t field = number();
  return static_cast<std::size_t>(std::clamp<std::int64_t>(field, 0, std::ssize(rest_)));
}

void RecordWriter::put(const std::optional<Requester>& requester) {
  put(requester.has_value());
  if (requester) (*this)(requester->broker, requester->principal, requester->client_id, requester->address);
}

void RecordReader::take(std::optional<Requester>& requester) {
  if (!flag()) return;
  requester = Requester();
  (*this)(requester->broker, requester->principal, requester->client_id, requester->address);
}

bool RecordReader::has_more() const {
  RecordReader ahead = *this;
  ahead.text();
  return !ahead.rest_.empty();
}

bool RecordReader::sound() {
  const std::int64_t expected = checksum(record_.substr(0, record_.size() - rest_.size()));
  return number() == expected && !broken_ && rest_.empty();
}

std::string encode(const model::Image& image) {
  RecordWriter record;
  image_fields(record, image);
  record(image.overrides.stored(image.catalogue()), image.faults);
  if (image.properties_text || image.damage != model::Damage::kNone)
    record(image.properties_text, image.damage, image.nothing_skipped);
  return record.finish();
}

std::optional<model::Image> decode_image(std::string_view record,
                                         const std::shared_ptr<const model::Defaults>& defaults) {
  RecordReader in(record);
  model::Image image{.defaults = defaults, .exists = true};
  image_fields(in, image);
  image.overrides = model::Overrides::recall(*defaults->catalogue, in.settings(), image.faults);
  if (!image.faults.empty()) {  // A custom key has become stricter since.
    image.state = TopicState::kUntrusted;
    image.overrides = {};
  }
  for (std::size_t left = in.count(); left > 0; --left) image.faults.emplace_back(in.text());
  image.properties_text = in.has_more() && in.flag();
  if (in.has_more()) {
    in(image.damage);
    image.nothing_skipped = in.flag() && image.state == TopicState::kInvalid;
  }
  if (image.state != TopicState::kOk && image.damage == model::Damage::kNone)
    image.damage = model::Damage::kUnknown;
  if (!in.sound()) return std::nullopt;
  return image;
}

}  // namespace topicconf::store
