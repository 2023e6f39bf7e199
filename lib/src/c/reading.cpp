// The C API's topics, snapshots and getters.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "c/boundary.h"
#include "c/objects.h"

namespace topicconf::c {
namespace {

topicconf_type type_of(const KeySpec& key) {
  if (key.type == ValueType::kBoolean) return TOPICCONF_BOOL;
  if (key.type == ValueType::kInt || key.type == ValueType::kLong) return TOPICCONF_INT64;
  return key.type == ValueType::kDouble ? TOPICCONF_DOUBLE : TOPICCONF_STRING;
}

/// Every key can be read as TOPICCONF_STRING.
template <class T>
topicconf_code read_value(const topicconf_snapshot* snapshot, const char* name, topicconf_type type, T* value,
                          topicconf_error* error) noexcept {
  return contained(error, [&] {
    if (snapshot == nullptr) return refuse_null(error, "the snapshot");
    if (name == nullptr) return refuse_null(error, "the key");
    if (value == nullptr) return refuse_null(error, "the place for the value");
    const KeySpec* key = find_builtin_key(name);
    if (key == nullptr) {
      return conclude(error, Error(ErrorCode::kNotFound, quote(name) + " is not a known key",
                                   suggest_key(name).value_or("")));
    }
    if (type != TOPICCONF_STRING && type != type_of(*key)) {
      constexpr std::array kGetters = {"bool", "int64", "double", "string"};
      return fail(error, TOPICCONF_WRONG_TYPE,
                  fmt::format("{} has another type; read it with topicconf_get_{}", key->name,
                              kGetters.at(type_of(*key))));
    }
    *value = snapshot->snapshot.get(
        BuiltinKey<T>{static_cast<std::size_t>(key - builtin_keys().data()), key->name});
    return TOPICCONF_OK;
  });
}

}  // namespace

extern "C" {

topicconf_code topicconf_topic_open(const topicconf_agent* agent, const char* name, topicconf_topic** topic,
                                    topicconf_error* error) {
  return making(topic, error, [&] {
    if (agent == nullptr) return refuse_null(error, "the agent");
    if (name == nullptr) return refuse_null(error, "the topic's name");
    const Result<TopicHandle> handle = agent->agent.topic(name);
    if (!handle) return conclude(error, handle.error());
    *topic = new topicconf_topic{*handle, {handle->snapshot()}};
    return TOPICCONF_OK;
  });
}

void topicconf_topic_close(topicconf_topic* topic) { delete topic; }

const topicconf_snapshot* topicconf_topic_current(topicconf_topic* topic) {
  if (topic == nullptr) return nullptr;
  topic->lent.snapshot = topic->handle.snapshot();
  return &topic->lent;
}

topicconf_code topicconf_snapshot_copy(const topicconf_snapshot* snapshot, topicconf_snapshot** copy,
                                       topicconf_error* error) {
  return making(copy, error, [&] {
    if (snapshot == nullptr) return refuse_null(error, "the snapshot");
    *copy = new topicconf_snapshot(*snapshot);
    return TOPICCONF_OK;
  });
}

void topicconf_snapshot_free(topicconf_snapshot* snapshot) { delete snapshot; }

const char* topicconf_snapshot_name(const topicconf_snapshot* snapshot) {
  return snapshot == nullptr ? nullptr : snapshot->snapshot.name().c_str();
}

bool topicconf_snapshot_exists(const topicconf_snapshot* snapshot) {
  return snapshot != nullptr && snapshot->snapshot.exists();
}

bool topicconf_snapshot_trusted(const topicconf_snapshot* snapshot) {
  return snapshot != nullptr && snapshot->snapshot.trusted();
}

const char* topicconf_key_at(size_t index, topicconf_type* type) {
  const char* name = nullptr;
  contained(nullptr, [&] {  // The first use of the keys allocates them.
    if (index >= builtin_keys().size()) return TOPICCONF_NOT_FOUND;
    const KeySpec& key = builtin_keys()[index];
    name = key.name.c_str();
    if (type != nullptr) *type = type_of(key);
    return TOPICCONF_OK;
  });
  return name;
}

topicconf_code topicconf_get_bool(const topicconf_snapshot* snapshot, const char* key, bool* value,
                                  topicconf_error* error) {
  return read_value(snapshot, key, TOPICCONF_BOOL, value, error);
}

topicconf_code topicconf_get_int64(const topicconf_snapshot* snapshot, const char* key, int64_t* value,
                                   topicconf_error* error) {
  return read_value(snapshot, key, TOPICCONF_INT64, value, error);
}

topicconf_code topicconf_get_double(const topicconf_snapshot* snapshot, const char* key, double* value,
                                    topicconf_error* error) {
  return read_value(snapshot, key, TOPICCONF_DOUBLE, value, error);
}

topicconf_code topicconf_get_string(const topicconf_snapshot* snapshot, const char* key, char* buffer,
                                    size_t size, size_t* length, topicconf_error* error) {
  return contained(error, [&] {
    if (buffer == nullptr && size > 0) return refuse_null(error, "the buffer");
    if (size > 0) *buffer = '\0';
    std::string text;
    if (const topicconf_code code = read_value(snapshot, key, TOPICCONF_STRING, &text, error);
        code != TOPICCONF_OK)
      return code;
    if (length != nullptr) *length = text.size();
    if (text.size() >= size) {
      return fail(
          error, TOPICCONF_SHORT_BUFFER,
          fmt::format("{} needs a buffer of {} bytes, and this one has {}", key, text.size() + 1, size));
    }
    std::copy_n(text.c_str(), text.size() + 1, buffer);
    return TOPICCONF_OK;
  });
}

}  // extern "C"
}  // namespace topicconf::c
