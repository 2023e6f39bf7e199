// Knows the temporary changes, and undoes each when the server's clock says that it is due. Any number of
// agents may try: the write also removes the record, so only one of them can pass. To spare them the attempt,
// each waits for a random time, and longer while it sees another at work.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "async/wait.h"
#include "tree/context.h"
#include "tree/reverts.h"
#include "tree/server_clock.h"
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
  [[nodiscard]] bool is_due(const znode::StoredRevert& stored) const;
  [[nodiscard]] async::Duration time_to_next_look() const;
  /// Whether it is for this agent to carry out the `due` records now, rather than leave them to another.
  async::Task<bool> has_turn(std::size_t due);
  /// False if it is worth repeating at once.
  async::Task<bool> carry_out_due();
  /// False if the record has gone, or is no longer due, as when another agent is at work on them.
  async::Task<Result<bool>> carry_out(const std::string& topic);
  async::Task<Result<bool>> take_step(const tree::Context& writer, const std::string& topic,
                                      const judge::KnownBrokers* guess);
  void publish();
  /// Gives the journal the records, and for a while those that have gone by no write of ours.
  async::Task<> remember();

  znode::StoredReverts known_;
  std::map<std::string, std::string> obstacles_;  ///< By topic: why this agent has not carried it out.
  tree::RevertWatch watch_;
  /// Nothing is ever carried out by this host's own clock.
  tree::ServerClock clock_{context_.client};
  struct Turn {
    async::Instant begins;
    std::size_t due;  ///< The records at the last look.
  };
  std::optional<Turn> turn_;
  struct Remembered {
    std::string record;
    std::optional<async::Instant> missed{};
  };
  std::map<std::string, Remembered> remembered_;
};

}  // namespace topicconf::upkeep
