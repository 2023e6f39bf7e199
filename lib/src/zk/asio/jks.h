// Java's own format of key stores.
#pragma once

#include <string>
#include <string_view>

#include "zk/asio/stores.h"

namespace topicconf::zk {

inline bool is_jks(std::string_view bytes) { return bytes.starts_with("\xFE\xED\xFE\xED"); }

/// As in Java, a store is checked against its password only if one is given.
Result<Store> read_jks(std::string_view bytes, const std::string& password, StoreUse use);

}  // namespace topicconf::zk
