// Writes the change entry that somebody forgot, so that Kafka's own brokers apply an edit too.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <topicconf/result.h>

#include "async/task.h"
#include "async/wait.h"
#include "follow/context.h"

namespace topicconf::follow {

class Announcer {
 public:
  explicit Announcer(Context& context) : context_(context), wake_(context.loop()) {}

  async::Task<> run();
  /// This config of `topic` is valid, and no entry that we read announced it.
  void add(const std::string& topic, const zk::Reply& config);
  /// An entry for `topic` has been made at `zxid`, by anybody.
  void announced(const std::string& topic, std::int64_t zxid);

 private:
  struct Drift {
    std::int64_t mzxid;
    std::string data;
    async::Instant due;
  };

  async::Task<Result<void>> announce(std::string topic);

  Context& context_;
  async::Signal wake_;
  std::map<std::string, Drift> waiting_;
};

}  // namespace topicconf::follow
