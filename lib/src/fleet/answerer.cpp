#include "fleet/answerer.h"

#include <algorithm>

#include <fmt/core.h>

#include "fleet/questions.h"
#include "tree/failure.h"
#include "tree/retry.h"
#include "tree/upkeep.h"
#include "znode/paths.h"

namespace topicconf::fleet {
namespace {

constexpr std::ptrdiff_t kMostAtOnce = 8;
constexpr async::Duration kAnswerPatience = std::chrono::seconds(5);

}  // namespace

void Answerer::on_watch(const std::string& path) {
  if (path == znode::kQuestions) wake_.raise();
}

async::Task<> Answerer::run() {
  std::map<std::string, Open> open;
  for (;;) {
    wake_.clear();
    const Result<void> done = co_await look(open);
    async::Duration pause = async::kForever;
    // An agent that may not write says so as it fails to join the roster.
    if (!done)
      pause = tree::is_passing(done.error()) || done.error().code() == ErrorCode::kWrongCluster
                  ? follow::kPollInterval
                  : 60 * follow::kPollInterval;
    co_await wake_.wait(pause);
  }
}

async::Task<Result<void>> Answerer::look(std::map<std::string, Open>& open) {
  zk::Client& client = context_.client;
  zk::Reply listing = co_await client.send(zk::list(znode::kQuestions, zk::Watch::kYes));
  if (listing.missing()) {
    const Result<void> made = co_await tree::ensure_shared_parents(client);
    if (!made) co_return made;
    listing = co_await client.send(zk::list(znode::kQuestions, zk::Watch::kYes));
  }
  if (listing.missing()) co_return Error(ErrorCode::kConflict, "the parent of the questions has gone again");
  if (!listing.ok()) co_return tree::failure(client, listing, "read", znode::kQuestions);

  std::ranges::sort(listing.names);
  for (auto question = open.begin(); question != open.end();) {
    if (std::ranges::binary_search(listing.names, question->first)) {
      ++question;
      continue;
    }
    question->second.job = {};
    for (const std::string& page : question->second.pages) {
      const Result<void> removed = co_await tree::remove_znode(client, page);
      if (!removed && removed.error().code() == ErrorCode::kUnavailable) co_return removed;
    }
    question = open.erase(question);
  }

  auto busy = std::ranges::count_if(open, [](const auto& question) { return !question.second.job.done(); });
  for (const std::string& name : listing.names) {
    if (open.contains(name) || busy++ >= kMostAtOnce) continue;
    Open& question = open[name];
    question.job = async::Job(answer(name, question.pages), [this](const std::exception_ptr& /*failure*/) {
      wake_.raise();  // Another may have had to wait.
    });
  }
  co_return Result<void>();
}

async::Task<> Answerer::answer(std::string name, std::vector<std::string>& pages) {
  zk::Client& client = context_.client;
  const zk::Reply asked = co_await client.send(zk::get(znode::child_path(znode::kQuestions, name)));
  if (!asked.ok()) co_return;
  const znode::Question question = znode::decode_question(asked.data).value_or(znode::Question());
  if (!question.agent.empty() && question.agent != context_.options.id) co_return;
  const bool is_news = question.kind == znode::Question::kTrashNews;
  if ((is_news || question.kind == znode::Question::kTrash) && !options_.guard) co_return;
  std::string text = co_await work_out(question);
  if (is_news) co_return;
  if (text.size() > kPageBytes * kMostPages)
    text = znode::encode_refusal(
        fmt::format("its answer would pass the limit of {} bytes; ask for less", kPageBytes * kMostPages));

  const std::size_t count = (text.size() + kPageBytes - 1) / kPageBytes;
  const std::uint64_t token = context_.loop().random();
  for (std::size_t i = 0; i < count; ++i) {
    pages.push_back(page_path(name, context_.options.id, token, i + 1, count));
    const auto write = [&]() -> async::Task<Result<void>> {
      const Result<void> parent = co_await tree::ensure_znode(client, znode::kAnswers, znode::kOwnRootData);
      if (!parent) co_return parent;
      co_return co_await tree::ensure_znode(client, pages.back(), text.substr(i * kPageBytes, kPageBytes),
                                            zk::Mode::kEphemeral);
    };
    const Result<void> written = co_await tree::retry(client, kAnswerPatience, write);
    if (!written) co_return;
  }
}

async::Task<std::string> Answerer::work_out(const znode::Question& question) {
  const bool is_for_host =
      question.kind == znode::Question::kUsage || question.kind == znode::Question::kReplicas ||
      question.kind == znode::Question::kTrash || question.kind == znode::Question::kTrashNews ||
      question.kind == znode::Question::kHistory || question.kind == znode::Question::kMemory;
  if (is_for_host && options_.answer) {
    if (question.kind == znode::Question::kHistory)
      co_await follow::wait_until_recorded(context_, context_.loop().now() + follow::kPollInterval);
    // A cut that reached the logs after the emptying would begin a new hold.
    if (options_.guard &&
        std::ranges::count(question.orders, model::TrashOrder::Kind::kEmpty, &model::TrashOrder::kind) > 0)
      co_await options_.guard->ask(context_.loop());
    const async::Future<std::string> worked_out = options_.answer(question);
    co_return co_await worked_out;
  }
  if (question.kind != znode::Question::kCanRevert)
    co_return znode::encode_refusal("its agent does not know this question; upgrade it");

  znode::RevertOffer offer{.obstacle = "it only observes"};
  if (options_.retention_check) offer.retention_check = options_.retention_check();
  if (options_.rehearse_revert) {
    const auto rehearse = [&] { return options_.rehearse_revert(question.topics); };
    const Result<void> able = co_await tree::retry(context_.client, kAnswerPatience, rehearse);
    offer.obstacle = able ? "" : able.error().cause();
  }
  co_return znode::encode_offer(offer);
}

}  // namespace topicconf::fleet
