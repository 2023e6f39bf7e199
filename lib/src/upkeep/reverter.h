// Knows the temporary changes, and undoes each when the server's clock says that it is due. Any number of
// agents may try: the write also removes the record, so only one of them can pass.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "async/wait.h"
#include "tree/context.h"
#include "upkeep/duty.h"
#include "znode/reverts.h"

namespace topicconf::upkeep {

/// Asks the server whether this client may make all the writes that a revert of `topics` takes.
async::Task<Result<void>> rehearse_revert(zk::Client& client, const std::vector<std::string>& topics);

class Reverter : Duty {
 public:
  using Duty::Duty;

  async::Task<> run();
  void on_watch(const std::string& path);

 private:
  /// The server's clock showed at least `time` at `seen`.
  struct Clock {
    std::chrono::milliseconds time;
    async::Instant seen;
  };

  /// Until the server's clock has been read, it is this host's, by which nothing is ever carried out.
  [[nodiscard]] std::chrono::milliseconds now() const;
  [[nodiscard]] bool is_due(const znode::StoredRevert& stored) const;
  [[nodiscard]] async::Duration time_to_next_look() const;
  async::Task<Result<void>> read_clock();
  /// False if it is worth repeating at once.
  async::Task<bool> carry_out_due();
  async::Task<Result<void>> carry_out(const std::string& topic);
  /// Nothing is done if the record has gone, or is no longer due.
  async::Task<Result<void>> take_step(const tree::Context& writer, const std::string& topic,
                                      const judge::KnownBrokers* guess);
  void publish();
  /// Gives the journal the records, and for a while those that have gone by no write of ours.
  async::Task<> remember();

  znode::StoredReverts known_;
  std::map<std::string, std::string> obstacles_;  ///< By topic: why this agent has not carried it out.
  std::optional<Clock> clock_;
  struct Remembered {
    std::string record;
    std::optional<async::Instant> missed{};
  };
  std::map<std::string, Remembered> remembered_;
};

}  // namespace topicconf::upkeep
