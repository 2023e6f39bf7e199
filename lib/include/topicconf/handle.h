// The fast way to read one topic's config.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>

#include <topicconf/key.h>
#include <topicconf/keys.h>
#include <topicconf/snapshot.h>
#include <topicconf/subscription.h>

namespace topicconf {

namespace detail {
class Slot;
}

/// Follows a topic by name, through its creation, deletion and re-creation.
///
/// While nothing has changed, `get` takes no lock and allocates nothing, except to return a string: for one
/// of Kafka's keys it is an atomic load, a comparison and an array index.
///
/// One thread at a time may use a handle; copy it for another. It may outlive its agent, and then keeps the
/// last values, marked stale.
class TopicHandle {
 public:
  /// For the library's use. Hosts call Agent::topic.
  explicit TopicHandle(std::shared_ptr<detail::Slot> slot) noexcept;

  /// The value in force. Two calls may see two versions; take a snapshot for values that must agree, and
  /// before deleting anything.
  template <class T>
  [[nodiscard]] T get(BuiltinKey<T> key) const noexcept(!std::is_same_v<T, std::string>) {
    keep_up();
    if constexpr (std::is_same_v<T, std::string>) {
      return seen_.get(key);
    } else {
      return detail::from_bits<T>(bits_[key.index]);
    }
  }
  template <class T>
  [[nodiscard]] T get(const Key<T>& key) const noexcept(!std::is_same_v<T, std::string>) {
    keep_up();
    return seen_.get(key);
  }

  [[nodiscard]] TopicSnapshot snapshot() const noexcept;

  /// Calls `callback` with the current config, then with each change to this topic.
  Subscription subscribe(ChangeCallback callback) const;

 private:
  void keep_up() const noexcept {
    // `seen_` keeps its image alive, so an equal address is the same image.
    if (current_->load(std::memory_order_relaxed) != seen_.image_.get()) [[unlikely]] {
      reload();
    }
  }
  void reload() const noexcept;

  const std::atomic<const detail::TopicImage*>* current_;
  mutable TopicSnapshot seen_;
  mutable std::array<std::int64_t, keys::kCount> bits_{};
  std::shared_ptr<detail::Slot> slot_;
};

}  // namespace topicconf
