#include "daemon/http.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "common/json.h"

namespace topicconf::daemon {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escaped = text.size() >= 3 && text.front() == '%' &&
                         std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    plain += escaped ? static_cast<char>(byte) : text.front();
    text.remove_prefix(escaped ? 3 : 1);
  }
  return plain;
}

/// Removes the text up to `separator`, and that too, from the front of `text`.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::string_view field(const Fields& fields, std::string_view name) {
  const auto found = fields.find(name);
  return found == fields.end() ? std::string_view() : found->second;
}

}  // namespace

void Request::set_target(std::string_view target) {
  path = percent_decoded(take_until(target, '?'));
  while (!target.empty()) {
    std::string_view pair = take_until(target, '&');
    const std::string_view name = take_until(pair, '=');
    if (!name.empty()) query.insert_or_assign(percent_decoded(name), percent_decoded(pair));
  }
}

std::string_view Request::header(std::string_view name) const { return field(headers, name); }

std::string_view Request::parameter(std::string_view name) const { return field(query, name); }

Result<std::uint64_t> Request::number(std::string_view name, std::uint64_t least, std::uint64_t most,
                                      std::uint64_t absent) const {
  const std::string_view text = parameter(name);
  if (text.empty()) return absent;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && end == text.end() && value >= least && value <= most) return value;
  return Error(ErrorCode::kInvalidArgument, fmt::format("{} is not valid", name),
               fmt::format("use a number from {} to {}", least, most));
}

Response error_response(unsigned status, std::string_view message) {
  return {.status = status, .body = common::to_line({{"error", message}}) + "\n"};
}

}  // namespace topicconf::daemon
