#include "follow/layer_watch.h"

#include "znode/paths.h"

namespace topicconf::follow {

async::Task<> LayerWatch::run() {
  const ReadContext why{.origin = {.cause = Cause::kRefresh}};
  for (bool read = true;;) {
    co_await wake_.wait(read ? async::kForever : kPollInterval);
    co_await async::sleep(context_.loop(), kEntryGrace);  // The entry says who it was.
    read = co_await reader_.read_layers(why);
  }
}

void LayerWatch::on_watch(const std::string& path) {
  if (znode::parent_of(path) == znode::kConfigBrokers) wake_.raise();
}

}  // namespace topicconf::follow
