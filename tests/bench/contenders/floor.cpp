// The floor: the bare C client. It reads every child of each PARENT in a pipeline and keeps nothing, then
// holds a data watch on ZNODE. Usage: bench-floor HOST:PORT ZNODE PARENT...
#include <atomic>
#include <charconv>
#include <latch>
#include <span>
#include <string>
#include <string_view>

#include <zookeeper/zookeeper.h>

#include "witness.h"

namespace topicconf::bench {
namespace {

/// Each completion sends the next request, so no second thread is woken.
class Pipeline {
 public:
  Pipeline(zhandle_t* handle, std::string parent, const String_vector& children)
      : handle_(handle), parent_(std::move(parent) + "/"), children_(children), unanswered_(children.count) {
    constexpr int kWindow = 256;
    for (int i = 0; i < kWindow; ++i) send_next();
    unanswered_.wait();
  }

 private:
  void send_next() {
    const int next = next_++;
    if (next >= children_.count) return;
    zoo_aget(handle_, (parent_ + children_.data[next]).c_str(), 0, on_data, this);
  }

  static void on_data(int code, const char* /*data*/, int /*size*/, const Stat* /*stat*/, const void* self) {
    if (code != ZOK) std::abort();
    auto* pipeline = static_cast<Pipeline*>(const_cast<void*>(self));
    pipeline->send_next();
    pipeline->unanswered_.count_down();
  }

  zhandle_t* handle_;
  std::string parent_;
  const String_vector& children_;
  std::atomic<int> next_ = 0;
  std::latch unanswered_;
};

void on_config(int code, const char* data, int size, const Stat* /*stat*/, const void* witness) {
  if (code != ZOK) return;
  constexpr std::string_view kKey = R"("retention.ms":")";
  const std::string_view text(data, static_cast<std::size_t>(size));
  std::int64_t value = 0;
  std::from_chars(text.begin() + text.find(kKey) + kKey.size(), text.end(), value);
  static_cast<Witness*>(const_cast<void*>(witness))->saw(value);
}

void on_watch(zhandle_t* handle, int type, int /*state*/, const char* path, void* witness) {
  if (type == ZOO_CHANGED_EVENT) zoo_awget(handle, path, on_watch, witness, on_config, witness);
}

int run(std::span<char*> arguments) {
  zoo_set_debug_level(ZOO_LOG_LEVEL_ERROR);
  zhandle_t* handle = zookeeper_init(arguments[0], nullptr, 18'000, nullptr, nullptr, 0);
  zoo_set_servers_resolution_delay(handle, -1);  // Or the client looks its address up again on every turn.
  for (const char* parent : arguments.subspan(2)) {
    String_vector children{};
    if (zoo_get_children(handle, parent, 0, &children) != ZOK) return 1;
    const Pipeline all_read(handle, parent, children);
    deallocate_String_vector(&children);
  }
  Witness witness;
  if (zoo_wexists(handle, arguments[1], on_watch, &witness, nullptr) != ZOK) return 1;
  witness.serve();
  return zookeeper_close(handle);
}

}  // namespace
}  // namespace topicconf::bench

int main(int argc, char** argv) { return argc < 3 ? 1 : topicconf::bench::run({argv + 1, argv + argc}); }
