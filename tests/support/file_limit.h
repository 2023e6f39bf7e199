// A low limit on the open files of a running process.
#pragma once

#include <sys/resource.h>

#include <cerrno>
#include <system_error>

#include "support/process.h"

namespace topicconf::testing {

/// While it lives, the process may open `more` files than it had at first.
class FileLimit {
 public:
  FileLimit(pid_t process, rlim_t more) : process_(process) {
    prlimit(process, RLIMIT_NOFILE, nullptr, &before_);
    const rlimit low{static_cast<rlim_t>(count_open_files(process)) + more, before_.rlim_max};
    if (prlimit(process, RLIMIT_NOFILE, &low, nullptr) != 0)
      throw std::system_error(errno, std::generic_category(), "prlimit");
  }
  ~FileLimit() { prlimit(process_, RLIMIT_NOFILE, &before_, nullptr); }
  FileLimit(const FileLimit&) = delete;
  FileLimit& operator=(const FileLimit&) = delete;

 private:
  const pid_t process_;
  rlimit before_{};
};

}  // namespace topicconf::testing
