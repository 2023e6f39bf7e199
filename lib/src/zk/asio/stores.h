// Certificates and keys, from PEM, PKCS12 or JKS.
#pragma once

#include <openssl/types.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <topicconf/result.h>

namespace topicconf::zk {

struct Store {
  std::vector<std::shared_ptr<X509>> certificates;  ///< In a key store, the key's own comes first.
  std::shared_ptr<EVP_PKEY> key;
};

enum class StoreUse { kTrust, kIdentity };

Error wrong_password();

/// From `text` if that is not empty, and otherwise from `file`. The error names the file.
Result<Store> read_store(const std::filesystem::path& file, const std::string& text,
                         const std::string& password, StoreUse use);

}  // namespace topicconf::zk
