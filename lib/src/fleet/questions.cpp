#include "fleet/questions.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "async/wait.h"
#include "base/text.h"
#include "tree/failure.h"
#include "tree/upkeep.h"
#include "znode/paths.h"

namespace topicconf::fleet {
namespace {

using namespace std::chrono_literals;

class Asking {
 public:
  Asking(zk::Client& client, OnAnswer on_answer)
      : client_(client),
        on_answer_(std::move(on_answer)),
        id_(fmt::format("{:016x}", client.loop().random())) {}

  async::Task<Result<void>> run(const znode::Question& question, async::Duration patience,
                                async::Duration linger) {
    async::Loop& loop = client_.loop();
    const async::Instant deadline = loop.now() + patience;
    znode::Transaction asking;
    asking.create(znode::child_path(znode::kQuestions, id_), znode::encode_question(question),
                  zk::Mode::kEphemeral);
    Result<void> done = co_await tree::commit_upkeep(client_, asking);
    if (!done && done.error().code() == ErrorCode::kConflict)
      co_return Error(ErrorCode::kNotFound, "no agent that can answer has joined");
    if (!done && done.error().code() != ErrorCode::kUnavailable) co_return done;

    for (async::Duration pause = 4ms; done && !enough_ && loop.now() < deadline;
         pause = std::min<async::Duration>(pause * 3 / 2, 100ms)) {
      co_await async::sleep(loop, std::min(pause, deadline - loop.now()));
      done = co_await collect();
    }
    if (done && enough_ && linger > 0ms) {
      co_await async::sleep(loop, linger);
      done = co_await collect();
    }
    co_await clear_up();
    co_return done;
  }

 private:
  async::Task<Result<void>> collect() {
    zk::Reply listing = co_await client_.send(zk::list(znode::kAnswers));
    if (!listing.ok()) co_return tree::failure(client_, listing, "read", znode::kAnswers);
    std::erase_if(listing.names, [this](const std::string& name) { return !name.starts_with(id_); });
    std::ranges::sort(listing.names);
    pages_ = std::move(listing.names);

    // The pages of one answer are written in order, so its last shows that it is whole.
    std::vector<std::size_t> ends;
    for (std::size_t i = 0; i < pages_.size(); ++i) {
      const std::vector<std::string_view> parts = split(pages_[i], ',');
      if (parts.size() == 5 && parts[3] == parts[4] && taken_.insert(pages_[i]).second) ends.push_back(i);
    }
    const auto read = [&](std::size_t i) { return read_answer(ends[i]); };
    const bool answered = co_await async::pipeline(client_.loop(), ends.size(), read);
    co_return answered ? Result<void>() : client_.unreachable();
  }

  async::Task<bool> read_answer(std::size_t last) {
    const std::vector<std::string_view> parts = split(pages_[last], ',');
    const std::size_t count = to_integer<std::size_t>(parts[4]).value_or(0);
    if (count == 0 || count > std::min(last + 1, kMostPages)) co_return true;
    std::string answer;
    for (std::size_t i = last + 1 - count; i <= last; ++i) {
      const zk::Reply page = co_await client_.send(zk::get(znode::child_path(znode::kAnswers, pages_[i])));
      if (!page.ok()) co_return page.answered();
      answer += page.data;
    }
    const std::string agent(parts[1]);
    if (heard_.insert(agent).second) enough_ = on_answer_(agent, answer) || enough_;
    co_return true;
  }

  /// Whatever this misses, the agents or the end of a session remove.
  async::Task<> clear_up() {
    znode::Transaction all;
    for (const std::string& page : pages_) all.remove(znode::child_path(znode::kAnswers, page));
    const std::string question = znode::child_path(znode::kQuestions, id_);
    all.remove(question);
    const Result<void> cleared = co_await tree::commit_upkeep(client_, all);
    if (!cleared) std::ignore = co_await tree::remove_znode(client_, question);
  }

  zk::Client& client_;
  OnAnswer on_answer_;
  const std::string id_;
  std::vector<std::string> pages_;
  std::set<std::string> taken_;
  std::set<std::string> heard_;
  bool enough_ = false;
};

}  // namespace

std::string page_path(std::string_view question, std::string_view author, std::uint64_t token,
                      std::size_t page, std::size_t pages) {
  return fmt::format("{}/{},{},{:016x},{:02},{:02}", znode::kAnswers, question, author, token, page, pages);
}

async::Task<Result<void>> ask_agents(zk::Client& client, const znode::Question& question,
                                     async::Duration patience, OnAnswer on_answer, async::Duration linger) {
  Asking asking(client, std::move(on_answer));
  co_return co_await asking.run(question, patience, linger);
}

}  // namespace topicconf::fleet
