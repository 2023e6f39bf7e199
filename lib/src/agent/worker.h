// All of an agent that talks to ZooKeeper: the follower, which reads, and the duties, which write.
#pragma once

#include <vector>

#include "agent/publisher.h"
#include "fleet/answerer.h"
#include "fleet/broker_reporter.h"
#include "fleet/cut_reporter.h"
#include "fleet/roster_reporter.h"
#include "fleet/shared_summary.h"
#include "upkeep/announcer.h"
#include "upkeep/collector.h"
#include "upkeep/restorer.h"
#include "upkeep/reverter.h"

namespace topicconf::agent {

struct WorkerOptions {
  follow::Options follow;
  upkeep::Options upkeep;
  fleet::Options fleet;
};

class Worker final : private follow::Duties {
 public:
  /// Starts when `client` connects. The three references must outlive it.
  Worker(zk::Client& client, Publisher& publisher, follow::StatusTracker& tracker, WorkerOptions options,
         Logger log);
  ~Worker() override { follower_.cancel(); }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  [[nodiscard]] follow::Follower& follower() { return follower_; }
  /// Stops following, and tells the roster so.
  async::Task<> leave();
  async::Task<Result<RosterSummary>> summarize_roster() override { return summary_.read(); }

 private:
  std::vector<async::Task<>> in_own_cluster() override;
  std::vector<async::Task<>> while_following() override;
  async::Task<> on_refusal() override { return reporter_.withdraw_position(); }
  void on_watch(const std::string& path) override;
  void on_topic(const std::string& topic, const zk::Reply& config, std::int64_t entry_zxid,
                bool drifted) override;
  void on_layer(const std::string& path) override { restorer_.consider_layer(path); }
  void on_progress() override {
    reporter_.wake();
    collector_.begin();
  }
  void add_own_word(tree::Evidence& evidence) override { broker_reporter_.speak(evidence); }
  async::Task<Result<void>> store_own_word() override { return broker_reporter_.publish(); }

  const WorkerOptions options_;
  Publisher& publisher_;
  fleet::SharedSummary summary_;
  follow::Follower follower_;
  upkeep::Announcer announcer_{follower_, publisher_, options_.upkeep};
  upkeep::Restorer restorer_{follower_, publisher_, options_.upkeep};
  upkeep::Reverter reverter_{follower_, publisher_, options_.upkeep};
  upkeep::Collector collector_{follower_, publisher_, options_.upkeep};
  fleet::Answerer answerer_{follower_.context(), options_.fleet};
  fleet::BrokerReporter broker_reporter_{follower_.context(), publisher_};
  fleet::CutReporter cut_reporter_{follower_.context(), publisher_};
  fleet::RosterReporter reporter_{follower_.context(), publisher_, options_.fleet,
                                  [this](AgentRecord& record) { return follower_.fill_progress(record); }};
};

}  // namespace topicconf::agent
