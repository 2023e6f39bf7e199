// Reads config znodes, and hands each to the replica the moment that its reply arrives. Replies come in
// order, so an older read can never land on top of a newer one.
#pragma once

#include <cstdint>
#include <string>

#include "async/task.h"
#include "follow/context.h"
#include "follow/tree.h"

namespace topicconf::follow {

/// Why a znode is being read.
struct Hint {
  Origin origin;
  std::int64_t entry_zxid = 0;  ///< The czxid of the newest change entry that names it, if any does.
};

/// Each read returns false if it must be repeated later. Arguments must outlive the read.
class Reader {
 public:
  Reader(Context& context, Tree& tree) : context_(context), tree_(tree) {}

  async::Task<bool> read_topic(const std::string& topic, const Hint& hint);
  /// Reads /config/brokers/<entity> if it is one of our layers.
  async::Task<bool> read_layer(const std::string& entity, const Hint& hint);
  async::Task<bool> read_layers(const Hint& hint);

 private:
  async::Task<bool> read_with_assignment(const std::string& topic, const Hint& hint, zk::Reply config);
  void publish(const std::string& topic, const Hint& hint, const zk::Reply& config, std::int64_t born,
               std::int64_t gone_by);

  Context& context_;
  Tree& tree_;
};

}  // namespace topicconf::follow
