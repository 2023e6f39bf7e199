// The published images, by topic name. One thread writes; any number read.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "model/image.h"

namespace topicconf::cache {

/// Where the handles of one topic look for its current image.
class HandleCell {
 public:
  [[nodiscard]] const std::atomic<const model::Image*>& current() const noexcept { return *current_; }

 private:
  friend class Table;

  std::atomic<const model::Image*>* current_ = nullptr;
  model::ImagePtr image_;  ///< Guarded by the shard's lock, as is `users_`.
  std::size_t users_ = 0;
  std::size_t shard_ = 0;
};

/// Sharded, so that readers rarely meet and a rehash touches few topics.
class Table {
 public:
  explicit Table(std::shared_ptr<const model::Defaults> defaults);
  ~Table();
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  /// Null if the topic does not exist.
  [[nodiscard]] model::ImagePtr find(std::string_view name) const noexcept;
  /// One effective value, read in place.
  [[nodiscard]] std::optional<std::int64_t> bits(std::string_view name, std::size_t key) const noexcept;
  /// The image of a topic that does not exist.
  [[nodiscard]] model::ImagePtr absent(std::string_view name) const;
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  /// The topics that exist, in no order.
  [[nodiscard]] std::vector<model::ImagePtr> all() const;
  /// The same, with no list of them all. `visit` runs with no lock held, and gets the last hold that this
  /// call has on the image.
  void for_each(const std::function<void(model::ImagePtr)>& visit) const;
  [[nodiscard]] std::vector<TopicSnapshot> snapshots(bool stale) const;
  /// The topics that do not exist, but have a cell.
  [[nodiscard]] std::vector<model::ImagePtr> awaited() const;

  /// Replaces a topic's image, or removes the topic if the image says that it does not exist.
  void put(const model::ImagePtr& image);

  [[nodiscard]] std::shared_ptr<const model::Defaults> defaults() const;
  /// For absent images from now on. The caller renews the images that are already here.
  void set_defaults(std::shared_ptr<const model::Defaults> defaults);

  /// Each `attach` needs one `detach`.
  HandleCell& attach(std::string_view name);
  void detach(HandleCell& cell) noexcept;
  [[nodiscard]] model::ImagePtr read(const HandleCell& cell) const noexcept;

 private:
  struct Shard;
  struct State;

  template <class Item, class... Extra>
  [[nodiscard]] std::vector<Item> collect(Extra... extra) const;

  std::unique_ptr<State> state_;
  std::atomic<std::size_t> size_{0};
};

}  // namespace topicconf::cache
