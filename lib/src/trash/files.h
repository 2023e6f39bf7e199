// The trash on disk; see docs/formats.md. Its links are plain files directly in a log directory, as Kafka
// passes over those but fails on a strange folder. These functions throw if the file system fails them.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/logger.h"
#include "model/trash.h"

namespace topicconf::trash {

/// The `.log` comes last, so that whoever finds it has the rest.
inline constexpr std::array kEndings = {".index", ".timeindex", ".txnindex", ".log"};

struct Segment {
  std::string directory{};
  std::string log_id{};
  std::int64_t base = 0;
  std::int64_t end = 0;
  std::int64_t newest_ms = 0;
  std::int64_t since_ms = 0;  ///< The time of the cut or the deletion.
  TrashEntry::Cause cause = TrashEntry::Cause::kCut;
  std::int64_t bytes = 0;  ///< All that stands above is in its name.
  /// Set if this stands for only the front of its files, which end there.
  std::optional<std::int64_t> whole_end{};

  /// The path of its links, without their endings.
  [[nodiscard]] std::string stem() const;
};
using Segments = std::map<std::int64_t, Segment>;  ///< By base.

/// All that is held of one log.
struct Hold {
  model::TrashNote note{};
  std::filesystem::path directory{};  ///< Of the note.
  Segments segments{};
  /// Those from this offset on may have left by ordinary retention, which the next trim finds out.
  std::optional<std::int64_t> doubtful_from{};
};

/// By log id. It removes what a crash has left half made, and links that no note explains.
std::map<std::string, Hold> load_holds(const std::vector<std::filesystem::path>& directories,
                                       const Logger& log);
void write_note(const Hold& hold);
/// It does not throw.
void remove_note(const Hold& hold);

/// That of a segment in a log's own folder.
std::string live_stem(const std::filesystem::path& folder, std::int64_t base);
/// Links a segment of the log in `folder` into the trash, and finds its `bytes`.
void link_into_trash(const std::filesystem::path& folder, Segment& segment);
/// Gives a held segment its old names in `folder`, with `suffix` after them. It copies a front, and from
/// another disk.
void link_into_log(const Segment& segment, const std::filesystem::path& folder, std::string_view suffix);
/// It does not throw.
void unlink_segment(const std::string& stem, std::string_view suffix = {});

/// Lies in a log's own folder, and so goes when the log does.
struct LogIdentity {
  std::string id{};
  std::string source{};        ///< As in GuardedLog.
  Settings limits{};           ///< As the log last ran them; empty if it has not run.
  std::int64_t erased_to = 0;  ///< As in TrashNote.
  bool operator==(const LogIdentity&) const = default;
};
std::string make_log_id();
std::optional<LogIdentity> read_identity(const std::filesystem::path& folder);
void write_identity(const std::filesystem::path& folder, const LogIdentity& identity);

/// Whole or not at all, whenever the process is killed.
void replace_file(const std::filesystem::path& file, std::string_view bytes);
/// Why no hard link can be made there; empty if one can.
std::string find_link_fault(const std::filesystem::path& directory);

}  // namespace topicconf::trash
