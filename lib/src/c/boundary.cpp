#include "c/boundary.h"

#include <algorithm>
#include <span>

namespace topicconf::c {
namespace {

topicconf_code to_code(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalidArgument:
      return TOPICCONF_INVALID_ARGUMENT;
    case ErrorCode::kNotFound:
      return TOPICCONF_NOT_FOUND;
    case ErrorCode::kUnavailable:
    case ErrorCode::kOutcomeUnknown:
      return TOPICCONF_UNAVAILABLE;
    case ErrorCode::kPermissionDenied:
      return TOPICCONF_PERMISSION_DENIED;
    case ErrorCode::kWrongCluster:
      return TOPICCONF_WRONG_CLUSTER;
    case ErrorCode::kBadData:
      return TOPICCONF_BAD_DATA;
    case ErrorCode::kAlreadyExists:
    case ErrorCode::kRefused:
    case ErrorCode::kMigrated:
    case ErrorCode::kConflict:
      return TOPICCONF_REFUSED;
    case ErrorCode::kPolicyViolation:
      return TOPICCONF_POLICY_VIOLATION;
    case ErrorCode::kInternal:
      break;
  }
  return TOPICCONF_INTERNAL;
}

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

}  // namespace

Result<Properties> to_properties(const topicconf_property* properties, std::size_t count) {
  if (properties == nullptr && count > 0)
    return Error(ErrorCode::kInvalidArgument, "the array of properties is null, but its count is not zero");
  Properties result;
  for (const auto& [key, value] : std::span(properties, count)) {
    if (key == nullptr) return Error(ErrorCode::kInvalidArgument, "the key of a property is null");
    result[key] = value == nullptr ? std::nullopt : std::optional<std::string_view>(value);
  }
  return result;
}

topicconf_code fail(topicconf_error* error, topicconf_code code, std::string_view message) noexcept {
  if (error == nullptr) return code;
  std::size_t length = std::min(message.size(), sizeof error->message - 1);
  while (length > 0 && length < message.size() && continues_character(message[length])) --length;
  *std::copy_n(message.begin(), length, error->message) = '\0';
  return code;
}

topicconf_code conclude(topicconf_error* error, const Result<void>& result) {
  return result ? TOPICCONF_OK : fail(error, to_code(result.error().code()), result.error().message());
}

topicconf_code refuse_null(topicconf_error* error, std::string_view argument) {
  return fail(error, TOPICCONF_INVALID_ARGUMENT, std::string(argument) + " is null");
}

}  // namespace topicconf::c
