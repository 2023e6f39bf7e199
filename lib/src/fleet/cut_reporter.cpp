#include "fleet/cut_reporter.h"

#include <map>
#include <tuple>

#include "znode/codec/cuts.h"
#include "znode/paths.h"

namespace topicconf::fleet {

void CutReporter::on_watch(const std::string& path) {
  if (path != znode::kAcceptedCuts) return;
  is_watching_ = false;
  wake_.raise();
}

async::Task<> CutReporter::read_accepted() {
  is_watching_ = true;
  const auto watched = context_.client.send(zk::stat(znode::kAcceptedCuts, zk::Watch::kYes));
  const zk::Reply stored = co_await context_.client.send(zk::get(znode::kAcceptedCuts));
  const zk::Reply watch = co_await watched;
  if (!watch.answered() || !stored.answered()) is_watching_ = false;
  if (!stored.ok()) co_return;
  facts_.accept_cuts(znode::decode_accepted(stored.data));
  context_.duties.on_progress();
}

async::Task<> CutReporter::run() {
  constexpr async::Duration kReminder = std::chrono::hours(1);
  // A starting guard sees its trash only with its logs, so that is news too.
  std::map<std::tuple<std::string, std::chrono::system_clock::time_point, bool>, async::Instant> logged;
  for (is_watching_ = false;;) {
    co_await wake_.wait(follow::kPollInterval);
    if (!is_watching_ && facts_.recent_cuts().total > 0) co_await read_accepted();
    const async::Instant now = context_.loop().now();
    std::erase_if(logged, [&](const auto& line) { return now - line.second >= kReminder; });
    const RecentCuts cuts = facts_.recent_cuts();
    bool has_logged = false;
    for (const RecentCut& cut : cuts.listed) {
      // A guard takes a moment to see its own trash.
      const bool is_too_early =
          context_.options.in_guard && !cut.until &&
          std::chrono::abs(std::chrono::system_clock::now() - cut.time) < 2 * follow::kPollInterval;
      if (is_too_early || !logged.try_emplace({cut.topic, cut.time, cut.until.has_value()}, now).second)
        continue;
      const Problem problem = describe_cut(cut, facts_.command_flags());
      context_.log.warn("{}; {}; {}", problem.cause, problem.consequence, problem.remedy);
      has_logged = true;
    }
    if (has_logged && cuts.total > cuts.listed.size())
      context_.log.warn("{} cuts are open in all; `topicconf history --keeps-less` lists them", cuts.total);
  }
}

}  // namespace topicconf::fleet
