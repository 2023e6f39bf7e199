#include "cache/table.h"

#include <array>
#include <bit>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include <boost/unordered/unordered_flat_set.hpp>

namespace topicconf::cache {
namespace {

constexpr std::size_t kShards = 64;

/// A name with its hash, which picks the shard and is then used again within it.
struct Name {
  explicit Name(std::string_view name) : text(name), hash(std::hash<std::string_view>()(name)) {}
  [[nodiscard]] std::size_t shard() const { return (hash >> 8U) % kShards; }  // The map uses both ends.

  std::string_view text;
  std::size_t hash;
};

/// With its name's hash, so that a table grows without a look at any image.
struct Entry {
  std::size_t hash;
  mutable model::ImagePtr image;
};

struct ByName {
  using is_transparent = void;
  using is_avalanching = void;
  std::size_t operator()(const Name& name) const { return name.hash; }
  std::size_t operator()(const Entry& entry) const { return entry.hash; }
  bool operator()(const Name& name, const Entry& entry) const {
    return name.hash == entry.hash && name.text == entry.image->name;
  }
  bool operator()(const Entry& left, const Entry& right) const {
    return left.hash == right.hash && left.image->name == right.image->name;
  }
};

}  // namespace

struct alignas(64) Table::Shard {
  std::mutex mutex;
  boost::unordered_flat_set<Entry, ByName, ByName> images;
  std::map<std::string, HandleCell, std::less<>> cells;
  /// The cells' pointers lie side by side, so that a host which reads many handles touches few cache lines.
  std::deque<std::atomic<const model::Image*>> pointers;
  std::vector<std::atomic<const model::Image*>*> free_pointers;
};

struct Table::State {
  std::array<Shard, kShards> shards;
  std::mutex defaults_mutex;
  std::shared_ptr<const model::Defaults> defaults;
};

Table::Table(std::shared_ptr<const model::Defaults> defaults) : state_(std::make_unique<State>()) {
  set_defaults(std::move(defaults));
}

Table::~Table() = default;

model::ImagePtr Table::find(std::string_view name) const noexcept {
  const Name key(name);
  Shard& shard = state_->shards[key.shard()];
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.images.find(key);
  return found == shard.images.end() ? nullptr : found->image;
}

std::optional<std::int64_t> Table::bits(std::string_view name, std::size_t key) const noexcept {
  const Name topic(name);
  Shard& shard = state_->shards[topic.shard()];
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.images.find(topic);
  if (found == shard.images.end()) return std::nullopt;
  return found->image->look_up(key).value->bits;
}

model::ImagePtr Table::absent(std::string_view name) const {
  return std::make_shared<const model::Image>(
      model::Image{.name = std::string(name), .defaults = defaults()});
}

template <class Item, class... Extra>
std::vector<Item> Table::collect(Extra... extra) const {
  std::vector<Item> items;
  items.reserve(size());
  for (Shard& shard : state_->shards) {
    const std::lock_guard lock(shard.mutex);
    for (const Entry& entry : shard.images) items.emplace_back(entry.image, extra...);
  }
  return items;
}

std::vector<model::ImagePtr> Table::all() const { return collect<model::ImagePtr>(); }

void Table::for_each(const std::function<void(model::ImagePtr)>& visit) const {
  for (Shard& shard : state_->shards) {
    std::unique_lock lock(shard.mutex);
    std::vector<Entry> entries(shard.images.begin(), shard.images.end());
    lock.unlock();
    for (Entry& entry : entries) visit(std::move(entry.image));
  }
}

std::vector<TopicSnapshot> Table::snapshots(bool stale) const { return collect<TopicSnapshot>(stale); }

std::vector<model::ImagePtr> Table::awaited() const {
  std::vector<model::ImagePtr> images;
  for (Shard& shard : state_->shards) {
    const std::lock_guard lock(shard.mutex);
    for (const auto& [name, cell] : shard.cells) {
      if (!cell.image_->exists) images.push_back(cell.image_);
    }
  }
  return images;
}

void Table::put(const model::ImagePtr& image) {
  const Name key(image->name);
  Shard& shard = state_->shards[key.shard()];
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.images.find(key);
  if (found == shard.images.end()) {
    if (image->exists) {
      shard.images.insert(Entry{key.hash, image});
      ++size_;
    }
  } else if (image->exists) {
    found->image = image;
  } else {
    shard.images.erase(found);
    --size_;
  }
  if (const auto cell = shard.cells.find(key.text); cell != shard.cells.end()) {
    cell->second.image_ = image;
    *cell->second.current_ = image.get();
  }
}

std::shared_ptr<const model::Defaults> Table::defaults() const {
  const std::lock_guard lock(state_->defaults_mutex);
  return state_->defaults;
}

void Table::set_defaults(std::shared_ptr<const model::Defaults> defaults) {
  const std::lock_guard lock(state_->defaults_mutex);
  state_->defaults = std::move(defaults);
}

HandleCell& Table::attach(std::string_view name) {
  const Name key(name);
  Shard& shard = state_->shards[key.shard()];
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.images.find(key);
  model::ImagePtr image = found == shard.images.end() ? absent(name) : found->image;
  if (shard.free_pointers.empty()) {
    shard.free_pointers.reserve(
        std::bit_ceil(shard.pointers.size() + 1));  // So that `detach` never allocates.
    shard.free_pointers.push_back(&shard.pointers.emplace_back());
  }
  HandleCell& cell = shard.cells[std::string(name)];
  if (cell.users_++ == 0) {
    cell.shard_ = key.shard();
    cell.current_ = shard.free_pointers.back();
    shard.free_pointers.pop_back();
    *cell.current_ = image.get();
    cell.image_ = std::move(image);
  }
  return cell;
}

void Table::detach(HandleCell& cell) noexcept {
  Shard& shard = state_->shards[cell.shard_];
  const std::lock_guard lock(shard.mutex);
  if (--cell.users_ > 0) return;
  shard.free_pointers.push_back(cell.current_);
  shard.cells.erase(shard.cells.find(cell.image_->name));
}

model::ImagePtr Table::read(const HandleCell& cell) const noexcept {
  const std::lock_guard lock(state_->shards[cell.shard_].mutex);
  return cell.image_;
}

}  // namespace topicconf::cache
