#include "zk/asio/kerberos_library.h"

#include <dlfcn.h>

#include <mutex>
#include <optional>

#include <fmt/core.h>

#include "zk/handle.h"

namespace topicconf::zk {

Result<const KerberosLibrary*> KerberosLibrary::load() {
  constexpr const char* kFile = "libgssapi_krb5.so.2";  // It brings libkrb5 with it.
  constexpr const char* kRemedy =
      "install MIT Kerberos: krb5-libs on RHEL, or libgssapi-krb5-2 on Debian and Ubuntu";
  static std::mutex mutex;
  static std::optional<KerberosLibrary> loaded;
  const std::lock_guard lock(mutex);
  if (loaded) return &*loaded;

  void* handle = dlopen(kFile, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (handle == nullptr) {
    const char* cause = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps one for each thread
    return refusal(fmt::format("a Kerberos login needs the system's library: {}", cause), kRemedy);
  }
  const KerberosLibrary library(handle);
  if (library.missing_ == nullptr) return &loaded.emplace(library);
  dlclose(handle);
  return refusal(fmt::format("the system's {} lacks {}", kFile, library.missing_), kRemedy);
}

void* KerberosLibrary::find(const char* name) {
  void* symbol = dlsym(handle_, name);
  if (symbol == nullptr) missing_ = name;
  return symbol;
}

}  // namespace topicconf::zk
