#include "common/connection.h"

#include <cstdlib>

#include <topicconf/ensemble.h>
#include <topicconf/properties.h>

namespace topicconf::common {

void Connection::declare(Flags& flags) {
  const auto set_zookeeper = [this](const std::string& text) -> Result<void> {
    if (const Result<Ensemble> ensemble = Ensemble::parse(text); !ensemble) return ensemble.error();
    zookeeper = text;
    return {};
  };
  flags.value("--zookeeper", "HOSTS[/chroot]", set_zookeeper,
              "The ensemble (default: $TOPICCONF_ZOOKEEPER, then zookeeper.connect)");
  flags.text("--server-properties", "FILE", server_properties,
             "The broker's file, for its defaults, id and ensemble");
  flags.text("--digest-file", "FILE", digest_file,
             "A file with user:password, for ZooKeeper's digest scheme");
}

Result<void> Connection::complete() {
  const char* variable =
      std::getenv("TOPICCONF_ZOOKEEPER");  // NOLINT(concurrency-mt-unsafe): before any thread
  if (zookeeper.empty() && variable != nullptr && *variable != '\0') {
    if (const Result<Ensemble> ensemble = Ensemble::parse(variable); !ensemble)
      return ensemble.error().at("TOPICCONF_ZOOKEEPER");
    zookeeper = variable;
  }
  if (zookeeper.empty() && server_properties.empty()) {
    return Error(ErrorCode::kInvalidArgument, "no ZooKeeper is named",
                 "give --zookeeper HOST:PORT or --server-properties FILE, or set TOPICCONF_ZOOKEEPER");
  }
  if (digest_file.empty()) return {};
  Result<std::string> secret = read_secret(digest_file);
  if (!secret) return secret.error().at("--digest-file");
  if (secret->find(':') == std::string::npos || secret->starts_with(':')) {
    return Error(ErrorCode::kInvalidArgument, "--digest-file: " + digest_file + " holds no credentials",
                 "write user:password on its first line");
  }
  digest = std::move(*secret);
  return {};
}

Result<std::string> read_secret(const std::string& file) {
  const Result<std::string> text = read_text_file(file);
  if (!text) return text.error();
  constexpr std::string_view kBlanks = " \t\r\n";
  const std::size_t start = text->find_first_not_of(kBlanks);
  if (start == std::string::npos)
    return Error(ErrorCode::kInvalidArgument, file + " is empty", "put the secret on its first line");
  std::string line = text->substr(start, text->find_first_of("\r\n", start) - start);
  line.erase(line.find_last_not_of(kBlanks) + 1);
  return line;
}

}  // namespace topicconf::common
