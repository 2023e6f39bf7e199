// Where `doctor --repair` keeps the znodes that it touches.
#pragma once

#include <string>

#include <topicconf/doctor.h>

namespace topicconf::cli {

/// In the working directory, named after the time.
std::string default_backup_file();
/// Returns once it is on disk. It never replaces a file.
Result<void> save_backup(const std::string& file, const Repairs& repairs);
Result<Repairs> read_backup(const std::string& file);

}  // namespace topicconf::cli
