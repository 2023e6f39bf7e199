// The watches of a session. A server forgets them with the connection, so the client sets the ordinary ones
// again.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "zk/asio/packets.h"

namespace topicconf::zk {

class WatchTable {
 public:
  /// After the reply to a request that asked for a watch.
  void add(Op op, const std::string& path, Status status) {
    if (needs_bulk(op)) {
      if (status == Status::kOk) (op == Op::kWatchSubtree ? subtrees_ : lasting_).insert(path);
      return;
    }
    if (status == Status::kOk) (op == Op::kList ? children_ : data_).insert(path);
    if (status == Status::kNoNode && op == Op::kStat) absent_.insert(path);
  }

  /// Whether there was one.
  bool remove_data_watch(const std::string& path) { return data_.erase(path) + absent_.erase(path) > 0; }

  /// Uses up the watches that `event` fires. False if there are none.
  bool fire(const packets::Event& event) {
    using Type = packets::Event::Type;
    const bool on_data = event.type != Type::kChildren && remove_data_watch(event.path);
    const bool on_children =
        (event.type == Type::kChildren || event.type == Type::kDeleted) && children_.erase(event.path) > 0;
    return on_data || on_children || lasting_.contains(event.path);
  }

  [[nodiscard]] bool is_in_subtree(const packets::Event& event) const {
    return event.type != packets::Event::Type::kChildren &&
           std::ranges::any_of(subtrees_, [&](const std::string& root) {
             return event.path.starts_with(root) &&
                    (event.path.size() == root.size() || event.path[root.size()] == '/');
           });
  }

  std::set<std::string> take_ordinary() {
    data_.merge(std::exchange(absent_, {}));
    data_.merge(std::exchange(children_, {}));
    return std::exchange(data_, {});
  }

  /// When the connection ends.
  void drop_lasting() {
    lasting_.clear();
    subtrees_.clear();
  }

  /// In parts that are far below a server's limit on a packet.
  [[nodiscard]] std::vector<packets::Watches> parts() const {
    constexpr std::size_t kPartBytes = 128 << 10;
    std::vector<packets::Watches> parts;
    std::size_t bytes = kPartBytes;
    for (const auto& [paths, kind] :
         {std::pair(&data_, &packets::Watches::data), std::pair(&absent_, &packets::Watches::absent),
          std::pair(&children_, &packets::Watches::children)}) {
      for (const std::string& path : *paths) {
        if (bytes >= kPartBytes) {
          parts.emplace_back();
          bytes = 0;
        }
        (parts.back().*kind).push_back(path);
        bytes += path.size() + 4;
      }
    }
    return parts;
  }

 private:
  std::set<std::string> data_;
  std::set<std::string> absent_;
  std::set<std::string> children_;
  std::set<std::string> lasting_;
  std::set<std::string> subtrees_;
};

}  // namespace topicconf::zk
