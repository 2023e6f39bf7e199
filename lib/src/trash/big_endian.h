// Numbers as Kafka's files have them.
#pragma once

#include <string>

#include <boost/endian/conversion.hpp>

namespace topicconf::trash {

template <class... Numbers>
std::string big_endian(Numbers... numbers) {
  std::string bytes;
  const auto append = [&](auto number) {
    boost::endian::native_to_big_inplace(number);
    bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
  };
  (append(numbers), ...);
  return bytes;
}

}  // namespace topicconf::trash
