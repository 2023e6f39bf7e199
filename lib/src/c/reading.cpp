// The C API's topics, snapshots and getters.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <topicconf/text.h>

#include "base/text.h"
#include "c/boundary.h"
#include "c/objects.h"
#include "model/image.h"

namespace topicconf::c {
namespace {

topicconf_type type_of(const KeySpec& key) {
  if (key.type == ValueType::kBoolean) return TOPICCONF_BOOL;
  if (key.type == ValueType::kInt || key.type == ValueType::kLong) return TOPICCONF_INT64;
  return key.type == ValueType::kDouble ? TOPICCONF_DOUBLE : TOPICCONF_STRING;
}

/// Kafka's key, or the host's.
Result<std::size_t> find_key(const TopicSnapshot& snapshot, const char* name) {
  const model::Catalogue& catalogue = snapshot.image()->catalogue();
  if (const std::optional<std::size_t> index = catalogue.find(name)) return *index;
  return Error(ErrorCode::kNotFound, quote(name) + " is not a known key",
               catalogue.suggestion(name).value_or(""));
}

/// Calls `read` with the key's index, once the arguments are known to be sound.
template <class Read>
topicconf_code read_key(const topicconf_snapshot* snapshot, const char* name, const void* place,
                        topicconf_error* error, Read read) noexcept {
  return contained(error, [&] {
    if (snapshot == nullptr) return refuse_null(error, "the snapshot");
    if (name == nullptr) return refuse_null(error, "the key");
    if (place == nullptr) return refuse_null(error, "the place for the value");
    const Result<std::size_t> index = find_key(snapshot->snapshot, name);
    return index ? read(*index) : conclude(error, index.error());
  });
}

/// Every key can be read as TOPICCONF_STRING.
template <class T>
topicconf_code read_value(const topicconf_snapshot* snapshot, const char* name, topicconf_type type, T* value,
                          topicconf_error* error) noexcept {
  return read_key(snapshot, name, value, error, [&](std::size_t index) {
    const KeySpec& key = snapshot->snapshot.image()->catalogue().key(index);
    if (type != TOPICCONF_STRING && type != type_of(key)) {
      constexpr std::array kGetters = {"bool", "int64", "double", "string"};
      return fail(error, TOPICCONF_WRONG_TYPE,
                  fmt::format("{} has another type; read it with topicconf_get_{}", key.name,
                              kGetters.at(type_of(key))));
    }
    *value = snapshot->snapshot.get(BuiltinKey<T>{index, key.name});
    return TOPICCONF_OK;
  });
}

/// Copies the text that `make` gives into the host's buffer, whole or not at all.
template <class Make>
topicconf_code give_text(const char* what, char* buffer, size_t size, size_t* length, topicconf_error* error,
                         Make make) noexcept {
  return contained(error, [&] {
    if (buffer == nullptr && size > 0) return refuse_null(error, "the buffer");
    if (size > 0) *buffer = '\0';
    std::string text;
    if (const topicconf_code code = make(text); code != TOPICCONF_OK) return code;
    if (length != nullptr) *length = text.size();
    if (text.size() >= size) {
      return fail(
          error, TOPICCONF_SHORT_BUFFER,
          fmt::format("{} needs a buffer of {} bytes, and this one has {}", what, text.size() + 1, size));
    }
    std::copy_n(text.c_str(), text.size() + 1, buffer);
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

topicconf_code topicconf_list_topics(const topicconf_agent* agent, topicconf_list** list,
                                     topicconf_error* error) {
  return making(list, error, [&] {
    if (agent == nullptr) return refuse_null(error, "the agent");
    if (!agent->agent.in_sync() && !agent->agent.status().loaded) {
      if (const Result<void> ready = agent->agent.wait_until_in_sync({}); !ready)
        return conclude(error, ready.error().at("the topics are not known yet"));
    }
    topicconf_list all;
    for (TopicSnapshot& topic : agent->agent.topics()) all.topics.push_back({std::move(topic)});
    *list = new topicconf_list(std::move(all));
    return TOPICCONF_OK;
  });
}

size_t topicconf_list_size(const topicconf_list* list) { return list == nullptr ? 0 : list->topics.size(); }

const topicconf_snapshot* topicconf_list_at(const topicconf_list* list, size_t index) {
  return index < topicconf_list_size(list) ? &list->topics[index] : nullptr;
}

void topicconf_list_free(topicconf_list* list) { delete list; }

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

bool topicconf_snapshot_stale(const topicconf_snapshot* snapshot) {
  return snapshot == nullptr || snapshot->snapshot.stale();
}

topicconf_state topicconf_snapshot_state(const topicconf_snapshot* snapshot) {
  static_assert(static_cast<int>(TopicState::kUntrusted) == TOPICCONF_STATE_UNTRUSTED);
  return snapshot == nullptr ? TOPICCONF_STATE_UNTRUSTED
                             : static_cast<topicconf_state>(snapshot->snapshot.state());
}

topicconf_code topicconf_snapshot_problems(const topicconf_snapshot* snapshot, char* buffer, size_t size,
                                           size_t* length, topicconf_error* error) {
  return give_text("the list of problems", buffer, size, length, error, [&](std::string& text) {
    if (snapshot == nullptr) return refuse_null(error, "the snapshot");
    for (const std::string& problem : snapshot->snapshot.problems()) text += printable(problem) + '\n';
    return TOPICCONF_OK;
  });
}

const char* topicconf_snapshot_key_at(const topicconf_snapshot* snapshot, size_t index,
                                      topicconf_type* type) {
  if (snapshot == nullptr || index >= snapshot->snapshot.image()->catalogue().size()) return nullptr;
  const KeySpec& key = snapshot->snapshot.image()->catalogue().key(index);
  if (type != nullptr) *type = type_of(key);
  return key.name.c_str();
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
  return give_text(key, buffer, size, length, error, [&](std::string& text) {
    return read_value(snapshot, key, TOPICCONF_STRING, &text, error);
  });
}

topicconf_code topicconf_get_source(const topicconf_snapshot* snapshot, const char* key,
                                    topicconf_source* source, topicconf_error* error) {
  static_assert(static_cast<int>(Source::kDefault) == TOPICCONF_SOURCE_DEFAULT);
  return read_key(snapshot, key, source, error, [&](std::size_t index) {
    const Source layer = snapshot->snapshot.image()->look_up(index).source;
    const bool is_known = snapshot->snapshot.state() != TopicState::kUntrusted &&
                          (layer == Source::kTopic || snapshot->snapshot.defaults_known());
    *source = is_known ? static_cast<topicconf_source>(layer) : TOPICCONF_SOURCE_UNKNOWN;
    return TOPICCONF_OK;
  });
}

}  // extern "C"
}  // namespace topicconf::c
