// The fixture of the C API's tests.
#pragma once

#include <memory>
#include <vector>

#include <topicconf/topicconf.h>

#include "support/cluster_test.h"

namespace topicconf::testing {

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;
using CProperties = std::vector<topicconf_property>;

class CAgentTest : public ClusterTest {
 protected:
  /// Through `proxy`, unless `more` names an ensemble.
  topicconf_code try_open(const CProperties& more = {}) {
    CProperties properties = {{"zookeeper.connect", proxied.c_str()},
                              {"topicconf.ready.timeout.ms", "60000"}};
    properties.insert(properties.end(), more.begin(), more.end());
    const auto sink = [](void* recorder, topicconf_log_level /*level*/, const char* line) {
      static_cast<Recorder*>(recorder)->add(line);
    };
    agent.reset();
    topicconf_agent* opened = nullptr;
    const topicconf_code code =
        topicconf_open(properties.data(), properties.size(), sink, &log, &opened, &error);
    agent.reset(opened);
    return code;
  }
  void open(const CProperties& more = {}) {
    if (try_open(more) != TOPICCONF_OK) throw std::runtime_error(error.message);
  }
  bool in_sync() { return topicconf_wait_until_in_sync(agent.get(), 0, nullptr) == TOPICCONF_OK; }

  ::testing::AssertionResult failed(topicconf_code code, topicconf_code expected,
                                    std::string_view part) const {
    if (code != expected) return ::testing::AssertionFailure() << "code " << code << ": " << error.message;
    return has(error.message, part);
  }

  topicconf_error error{};
  Owned<topicconf_agent> agent{nullptr, topicconf_close};
};

}  // namespace topicconf::testing
