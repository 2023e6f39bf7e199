// The files of `./dev dist` and `./dev package`, and a host that has glibc 2.28 and no other library.
#pragma once

#include <filesystem>

#include "support/process.h"

namespace topicconf::testing {

/// The one file in a folder of build/ whose name begins and ends so.
inline std::string shipped(const std::string& folder, std::string_view start, std::string_view end) {
  Words found;
  std::error_code absent;
  for (const auto& file : std::filesystem::directory_iterator(source_file("build/" + folder), absent)) {
    const std::string name = file.path().filename();
    if (name.starts_with(start) && name.ends_with(end)) found.push_back(file.path());
  }
  if (found.size() != 1)
    throw std::runtime_error("build/" + folder + " is not as ./dev test --shipped leaves it");
  return found.front();
}

/// The output of a shell script, which must succeed.
inline std::string output_of(const std::string& script, const Words& environment = {}) {
  const Outcome outcome = run({"bash", "-eo", "pipefail", "-c", script}, environment);
  if (outcome.exit != 0) throw std::runtime_error(script + "\n" + outcome.out + outcome.err);
  return outcome.out;
}

/// The tarball, unpacked outside the checkout.
inline const TempDir& unpacked() {
  static const TempDir root;
  static const std::string said = output_of("tar -xf " + shipped("dist", "topicconf-", ".tar.gz") +
                                            " --strip-components 1 -C " + root.path());
  return root;
}

/// Begins a command that sees glibc 2.28, the temporary files, and the folders that are `visible`.
inline Words on_old_glibc(const Words& visible = {}) {
  const std::string temporary = std::filesystem::temp_directory_path();
  Words command = {"bwrap",
                   "--die-with-parent",
                   "--proc",
                   "/proc",
                   "--dev",
                   "/dev",
                   "--tmpfs",
                   "/tmp",
                   "--bind",
                   temporary,
                   temporary,
                   "--ro-bind",
                   source_file("build/portable/toolchain/x86_64-conda-linux-gnu/sysroot/lib64"),
                   "/lib64",
                   "--chdir",
                   "/"};
  for (const std::string& path : visible + Words{"/etc/hosts"})
    command = command + Words{"--ro-bind", path, path};
  return command;
}

}  // namespace topicconf::testing
