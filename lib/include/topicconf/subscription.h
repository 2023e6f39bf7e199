// Being told of changes.
//
// An agent calls its subscribers one at a time, on a thread of their own, with no lock held, and only after
// the change is visible to readers. A subscriber that falls behind delays other subscribers, but never the
// agent: its backlog is merged to one change for each topic, from the last config that it saw to the newest.
// An exception from a callback is logged, counted and dropped.
//
// What an agent finds while it catches up arrives marked stale, and is not sent again. So a callback takes
// every change; ask `trusted()` of a fresh snapshot at the moment of doing something irreversible.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/settings.h>
#include <topicconf/snapshot.h>

namespace topicconf {

enum class ChangeKind {
  kInitial,  ///< The config as it stood when the subscription began, or when the agent first loaded it.
  kCreated,
  kChanged,  ///< An override or a broker default changed, or the topic became valid again.
  kDeleted,  ///< A re-created topic is reported as deleted, then as created.
  kInvalid,  ///< What is stored became unusable; see `after().problems()`.
};

/// How the agent came to read a change.
enum class Cause {
  kLoad,
  kEntry,     ///< A change entry announced it.
  kListing,   ///< The topic appeared in, or left, a listing.
  kResync,    ///< The agent had missed something, and read everything again.
  kSweep,     ///< Nobody announced it.
  kRefresh,   ///< The host asked.
  kDefaults,  ///< A broker default changed.
  /// A watch named the topic before any entry did. Kafka writes its entry a moment later, so this is no sign
  /// of drift; the history waits for that, and then says kEntry or kSweep.
  kWatch,
};

std::string_view to_string(ChangeKind kind) noexcept;
std::string_view to_string(Cause cause) noexcept;

/// Who asked a guarded broker for a change, in that broker's word. Before Kafka 3.6 only `broker` is known.
struct Requester {
  BrokerId broker = 0;
  std::string principal{};  ///< Such as `User:ana`.
  std::string client_id{};  ///< The client's own choice.
  std::string address{};
  bool operator==(const Requester&) const = default;
};
/// One printable line: `User:ana from 10.0.0.7 with client 'terraform', through broker 1`.
std::string to_text(const Requester& requester);

struct Origin {
  /// Whether the two name the same person, or both name nobody.
  [[nodiscard]] bool is_by_same(const Origin& other) const {
    return author == other.author && requester == other.requester;
  }
  [[nodiscard]] bool names_anybody() const { return !author.empty() || requester; }

  Cause cause = Cause::kLoad;
  std::string author{};  ///< As the writer stated it; empty if it did not.
  std::string reason{};
  std::optional<Requester> requester{};  ///< Of a change through Kafka's Admin API, which has no author.
  /// From a newer agent, through RemoteAgent: the name of a cause that this version lacks. `cause` is then
  /// kResync.
  std::string unknown_cause{};
  bool operator==(const Origin&) const = default;
};

class Change {
 public:
  Change(ChangeKind kind, TopicSnapshot before, TopicSnapshot after, Origin origin)
      : kind_(kind), before_(std::move(before)), after_(std::move(after)), origin_(std::move(origin)) {}

  [[nodiscard]] ChangeKind kind() const noexcept { return kind_; }
  [[nodiscard]] const std::string& topic() const noexcept { return after_.name(); }
  /// Where the topic does not exist, a snapshot holds the defaults.
  [[nodiscard]] const TopicSnapshot& before() const noexcept { return before_; }
  [[nodiscard]] const TopicSnapshot& after() const noexcept { return after_; }
  /// Of the newest change, if several were merged. It names an author only if all of them are theirs.
  [[nodiscard]] const Origin& origin() const noexcept { return origin_; }

  /// Whether the key's effective value changed. Always true for a topic's first config, and for its first
  /// good one, so that one callback can both set a thing up and keep it current.
  template <class AnyKey>
  [[nodiscard]] bool touches(const AnyKey& key) const {
    return !before_.exists() || before_.state() == TopicState::kUntrusted ||
           before_.get(key) != after_.get(key);
  }
  /// Each key whose override or effective value changed, with its effective values, by name.
  [[nodiscard]] std::vector<Difference> differences() const;

 private:
  ChangeKind kind_;
  TopicSnapshot before_;
  TopicSnapshot after_;
  Origin origin_;
};

using ChangeCallback = std::function<void(const Change&)>;

enum class Replay {
  kCurrentState,  ///< Begin with a kInitial change for each topic.
  kNothing,
};

/// Ends its subscription when it is destroyed or reset. From then on the callback is not running and will
/// not run, so this blocks while it does; except inside a callback, where it returns at once. It may outlive
/// the agent.
class [[nodiscard]] Subscription {
 public:
  Subscription() = default;
  /// For the library's use.
  explicit Subscription(std::shared_ptr<void> token) noexcept : token_(std::move(token)) {}
  Subscription(Subscription&&) noexcept = default;
  Subscription& operator=(Subscription&&) noexcept = default;

  void reset() noexcept { token_.reset(); }

 private:
  std::shared_ptr<void> token_;
};

}  // namespace topicconf
