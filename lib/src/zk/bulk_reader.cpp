#include "zk/bulk_reader.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "async/wait.h"

namespace topicconf::zk {
namespace {

constexpr std::size_t kLargestBatch = 500;
constexpr std::size_t kBatchBytes = std::size_t{2} << 20U;
constexpr std::size_t kBatchesInFlight = 4;

/// Cuts the indexes into stretches, and takes from each in turn, the stretches in random order. The first
/// rounds take one, which is as fair a sample as a shuffle. Later ones take a few, as the caller's data for
/// neighbours lies side by side in memory.
void scatter(std::vector<std::size_t>& order, std::mt19937_64 random) {
  const std::size_t length = order.size() / (kLargestBatch + random() % kLargestBatch) + 1;
  std::vector<std::size_t> starts;
  for (std::size_t start = 0; start < order.size(); start += length) starts.push_back(start);
  std::ranges::shuffle(starts, random);
  auto next = order.begin();
  for (std::size_t done = 0, width = 1; done < length; done += width) {
    width = std::min(std::clamp<std::size_t>(done / 2, 1, kBlindBatch), length - done);
    for (const std::size_t start : starts) {
      for (std::size_t i = start + done; i < std::min(start + done + width, order.size()); ++i) *next++ = i;
    }
  }
}

}  // namespace

async::Task<bool> BulkReader::read(std::size_t count, PathOf path_of, Take take) {
  if (client_.restarts_to_read(count)) co_return false;
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  if (count <= 1 || !client_.has_bulk()) co_return co_await read_singly(order, path_of, take);
  if (count > kBlindBatch) scatter(order, std::mt19937_64(client_.loop().random()));

  std::span<const std::size_t> rest = order;
  bool answered = true;
  const auto work = [&](std::size_t /*worker*/) -> async::Task<bool> {
    while (answered && !rest.empty()) {
      const std::span<const std::size_t> batch = rest.first(std::min(batch_size(), rest.size()));
      rest = rest.subspan(batch.size());
      const bool read = co_await read_batch(batch, path_of, take);
      answered = answered && read;
    }
    co_return answered;
  };
  const std::size_t workers = count > kBlindBatch ? kBatchesInFlight : 1;
  co_return co_await async::pipeline(client_.loop(), workers, work);
}

std::size_t BulkReader::batch_size() const {
  if (znodes_seen_ == 0) return kBlindBatch;
  const std::size_t fitting = kBatchBytes / (bytes_seen_ / znodes_seen_ + 1);
  return std::clamp<std::size_t>(std::min(fitting, std::max(znodes_seen_, kBlindBatch)), 1, kLargestBatch);
}

async::Task<bool> BulkReader::read_batch(std::span<const std::size_t> indexes, const PathOf& path_of,
                                         const Take& take) {
  std::vector<std::string> paths(indexes.size());
  std::ranges::transform(indexes, paths.begin(), std::cref(path_of));
  const async::Future<Reply> pending = client_.send(multi_get(std::move(paths)));
  Reply reply = co_await pending;
  if (!reply.answered()) co_return false;
  if (!reply.ok()) co_return co_await read_singly(indexes, path_of, take);  // One bad path spoils them all.
  if (!std::ranges::all_of(reply.parts, &Reply::answered)) co_return false;

  for (std::size_t i = 0; i < indexes.size(); ++i) {
    ++znodes_seen_;
    bytes_seen_ += reply.parts[i].data.size();
    take(indexes[i], std::move(reply.parts[i]));
  }
  co_return true;
}

async::Task<bool> BulkReader::read_singly(std::span<const std::size_t> indexes, const PathOf& path_of,
                                          const Take& take) {
  const auto read_one = [&](std::size_t i) -> async::Task<bool> {
    Reply reply = co_await client_.send(get(path_of(indexes[i])));
    if (!reply.answered()) co_return false;
    take(indexes[i], std::move(reply));
    co_return true;
  };
  co_return co_await async::pipeline(client_.loop(), indexes.size(), read_one);
}

}  // namespace topicconf::zk
