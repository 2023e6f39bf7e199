// Asking every agent, through ZooKeeper. A question is an ephemeral child of /topicconf/questions. Each agent
// on the roster watches those, and answers with ephemeral pages under /topicconf/answers, which last as long
// as the question does.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "zk/client.h"
#include "znode/codec/question.h"

namespace topicconf::fleet {

inline constexpr std::size_t kPageBytes = 500'000;
inline constexpr std::size_t kMostPages = 32;

/// `author` is an agent's id, and `token` tells two processes with that id apart.
std::string page_path(std::string_view question, std::string_view author, std::uint64_t token,
                      std::size_t page, std::size_t pages);

/// Is given each whole answer as it comes. True if no more are needed.
using OnAnswer = std::function<bool(const std::string& agent, const std::string& answer)>;

/// Waits for answers until `patience` has passed, or for `linger` once there are enough. It fails with
/// kNotFound if no agent that can answer has ever joined, and with kPermissionDenied if this client may not
/// ask.
async::Task<Result<void>> ask_agents(zk::Client& client, const znode::Question& question,
                                     async::Duration patience, OnAnswer on_answer,
                                     async::Duration linger = {});

}  // namespace topicconf::fleet
