// Reads what Java's DataOutput writes, as ZooKeeper's packets and JKS stores both are.
#pragma once

#include <cstddef>
#include <string_view>

#include <boost/endian/conversion.hpp>

namespace topicconf::zk {

/// After the first read past the end, every read gives nothing or zeros, and it is no longer sound.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::size_t size) {
    require(size <= rest_.size());
    const std::string_view taken = rest_.substr(0, sound_ ? size : 0);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <class T>
  T get() {
    T value = 0;
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return boost::endian::big_to_native(value);
  }

  void require(bool holds) { sound_ = sound_ && holds; }
  [[nodiscard]] bool sound() const { return sound_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  bool sound_ = true;
};

}  // namespace topicconf::zk
