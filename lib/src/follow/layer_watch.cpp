#include "follow/layer_watch.h"

#include "znode/paths.h"

namespace topicconf::follow {

async::Task<> LayerWatch::run() {
  constexpr int kMostWaits = 10;
  const ReadContext why{.origin = {.cause = Cause::kRefresh}};
  for (bool read = true;;) {
    co_await wake_.wait(read ? async::kForever : kPollInterval);
    // Each write's entry says who it was, so it gets the time to come first.
    for (int waits = 0; waits < kMostWaits; ++waits) {
      const bool written_again = co_await wake_.wait(kEntryGrace);
      if (!written_again) break;
    }
    read = co_await reader_.read_layers(why);
  }
}

void LayerWatch::on_watch(const std::string& path) {
  if (znode::parent_of(path) == znode::kConfigBrokers) wake_.raise();
}

}  // namespace topicconf::follow
