// What one subscriber has yet to hear: at most one change for each topic, oldest first.
#pragma once

#include <deque>
#include <list>
#include <memory>
#include <string_view>

#include <boost/unordered/unordered_flat_set.hpp>

#include <topicconf/subscription.h>

#include "model/image.h"

namespace topicconf::cache {

struct Step {
  model::ImagePtr before;
  model::ImagePtr after;
  Origin origin;
  bool initial = false;
};

class PendingChanges {
 public:
  /// With `one_topic`, the subscriber also hears of the defaults of a topic that does not exist.
  explicit PendingChanges(bool one_topic) : one_topic_(one_topic) {}

  /// Merges `step` into the topic's waiting one. A change that is undone before it is heard disappears.
  void add(const Step& step);
  [[nodiscard]] bool empty() const { return steps_.empty() && renewed_.empty(); }
  Change take(bool stale);

 private:
  /// A Step in half the room, as a load queues one for every topic.
  struct Waiting {
    model::ImagePtr before;
    model::ImagePtr after;
    std::unique_ptr<Origin> signature;  ///< Null if it names nobody, and has no reason.
    Cause cause;
    bool initial;
  };
  using Place = std::list<Waiting>::iterator;
  struct ByTopic {
    using is_transparent = void;
    static std::string_view name(std::string_view topic) { return topic; }
    static std::string_view name(const Place& place) { return place->after->name; }
    std::size_t operator()(const auto& key) const { return std::hash<std::string_view>()(name(key)); }
    bool operator()(const auto& left, const auto& right) const { return name(left) == name(right); }
  };

  static Waiting pack(const Step& step);
  static Step unpack(const Waiting& waiting);
  [[nodiscard]] bool is_news(const Step& step) const;

  /// Whether it can wait in `renewed_`.
  [[nodiscard]] bool is_renewal(const Step& step) const;
  Step take_renewal();
  void merge_into_later();
  void put(const Step& step);

  bool one_topic_;
  /// A change of a default renews every image. These wait with no copy of the old ones, which differ only in
  /// `old_defaults_`, and they are older than any of `steps_`.
  std::deque<model::ImagePtr> renewed_;
  std::shared_ptr<const model::Defaults> old_defaults_;
  std::list<Waiting> steps_;
  boost::unordered_flat_set<Place, ByTopic, ByTopic> by_topic_;
};

}  // namespace topicconf::cache
