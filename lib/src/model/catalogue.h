// The keys that one agent or admin knows: Kafka's, then the host's. A key's index is its place here.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <topicconf/key.h>
#include <topicconf/result.h>
#include <topicconf/settings.h>

#include "model/value.h"

namespace topicconf::model {

/// How an agent tells a usable config from damage.
struct Strictness {
  /// Whatever Kafka would pass over, or fail on, is damage too.
  bool for_kafka = false;
  /// If set, this judges the values in place of the keys' own checks. It gives its reason, or "" to accept.
  std::function<std::string(const Settings&)> broker_refusal{};
};

class Catalogue {
 public:
  /// Refuses a custom key whose name is malformed or taken, or whose default fails its own check.
  static Result<std::shared_ptr<const Catalogue>> make(const std::vector<CustomKey>& custom_keys = {},
                                                       Strictness strictness = {});

  /// The same keys at the same indexes, with the defaults and the rules of those releases.
  [[nodiscard]] std::shared_ptr<const Catalogue> for_releases(
      const std::optional<ClusterReleases>& releases) const;

  [[nodiscard]] const Strictness& strictness() const noexcept { return strictness_; }
  /// Absent where there is no sign of Kafka. The rules are then those of 3.9.
  [[nodiscard]] const std::optional<ClusterReleases>& releases() const noexcept { return releases_; }
  /// False for a key that every broker is too old for.
  [[nodiscard]] bool is_in_use(std::size_t index) const noexcept { return entries_[index].in_use; }
  /// A stored value, unless some broker is sure to fail on it. The error does not name the key.
  [[nodiscard]] Result<Value> parse(std::size_t index, std::string_view text) const;

  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] const KeySpec& key(std::size_t index) const noexcept { return *entries_[index].key; }
  [[nodiscard]] const Value& default_value(std::size_t index) const noexcept {
    return entries_[index].default_value;
  }
  /// See KeySpec::falls_back_to.
  [[nodiscard]] std::optional<std::size_t> stand_in(std::size_t index) const noexcept {
    return entries_[index].stand_in;
  }

  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const noexcept;
  /// The custom key that is `spec`, or that has its name and type.
  [[nodiscard]] std::optional<std::size_t> find_custom(const KeySpec& spec) const noexcept;
  /// The key that a broker property gives a default to.
  [[nodiscard]] std::optional<std::size_t> find_synonym(std::string_view broker_name) const noexcept;

  /// For a name that `find` does not know: what was probably meant, as a remedy.
  [[nodiscard]] std::optional<std::string> suggestion(std::string_view name) const;

 private:
  struct Entry {
    const KeySpec* key;
    Value default_value;
    std::optional<std::size_t> stand_in;
    bool in_use = true;
  };

  Result<void> add(const KeySpec& key);

  Strictness strictness_;
  std::optional<ClusterReleases> releases_;
  std::vector<CustomKey> custom_keys_;
  std::vector<Entry> entries_;
  std::unordered_map<std::string_view, std::size_t> by_name_;
  std::unordered_map<std::string_view, std::size_t> by_synonym_;
};

}  // namespace topicconf::model
