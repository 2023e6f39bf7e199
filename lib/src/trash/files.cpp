#include "trash/files.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>
#include <ranges>
#include <system_error>

#include <fmt/core.h>

#include "base/read_file.h"
#include "base/text.h"
#include "trash/fronts.h"
#include "usage/segment_files.h"
#include "znode/codec/trash.h"

namespace topicconf::trash {
namespace {

namespace fs = std::filesystem;
using usage::kTrashPrefix;

constexpr const char* kIdentityFile = "topicconf.json";
constexpr std::size_t kIdDigits = 32;

bool is_log_id(std::string_view id) {
  return id.size() == kIdDigits && id.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

fs::path note_path(const fs::path& directory, const std::string& log_id) {
  return directory / fmt::format("{}{}.json", kTrashPrefix, log_id);
}

/// The reverse of Segment::stem, for a file that has an ending after it.
std::optional<Segment> parse_link(const fs::path& file) {
  const std::string name = file.filename();
  const std::vector<std::string_view> parts = split(name, '.');
  if (parts.size() != 8) return std::nullopt;
  const auto number = [&](std::size_t i) { return to_integer<std::int64_t>(parts[i]).value_or(-1); };
  for (const auto cause :
       {TrashEntry::Cause::kCut, TrashEntry::Cause::kCompaction, TrashEntry::Cause::kDeletion}) {
    Segment segment{
        file.parent_path(), std::string(parts[1]), number(2), number(3), number(4), number(5), cause};
    if (file.native().starts_with(segment.stem() + ".")) return segment;
  }
  return std::nullopt;
}

void identity_fields(json::Fields& f, LogIdentity& identity) {
  f("id", identity.id);
  f("source", identity.source);
  f("limits", identity.limits);
  f("erased_to", identity.erased_to);
}

std::vector<fs::path> list_trash(const std::vector<fs::path>& directories) {
  std::vector<fs::path> files;
  for (const fs::path& directory : directories) {
    std::error_code failure;  // Kafka too does without a directory that cannot be read.
    for (fs::directory_iterator entry(directory, failure); !failure && entry != end(entry);
         entry.increment(failure)) {
      if (entry->path().filename().native().starts_with(kTrashPrefix)) files.push_back(entry->path());
    }
  }
  return files;
}

}  // namespace

std::string Segment::stem() const {
  return fs::path(directory) / fmt::format("{}{}.{:020}.{}.{}.{}.{}", kTrashPrefix, log_id, base,
                                           whole_end.value_or(end), newest_ms, since_ms, to_string(cause));
}

std::map<std::string, Hold> load_holds(const std::vector<fs::path>& directories, const Logger& log) {
  std::map<std::string, Hold> holds;
  const std::vector<fs::path> files = list_trash(directories);
  std::error_code failure;
  for (const fs::path& file : files) {
    if (file.extension() != ".json") continue;
    const std::optional<model::TrashNote> note = znode::decode_note(read_bytes(file).value_or(""));
    if (note && is_log_id(note->log_id) &&
        holds.emplace(note->log_id, Hold{*note, file.parent_path()}).second)
      continue;
    if (!note)
      log.warn("the trash drops what {} was the note of, as it cannot read that file", file.string());
    fs::remove(file, failure);
  }
  for (const fs::path& file : files) {
    if (file.extension() == ".json") continue;
    std::optional<Segment> segment = parse_link(file);
    if (segment) segment->bytes = static_cast<std::int64_t>(fs::file_size(segment->stem() + ".log", failure));
    if (!segment || failure || !holds.contains(segment->log_id)) {
      fs::remove(file, failure);
    } else if (file.extension() == ".log" &&
               !holds.at(segment->log_id).segments.emplace(segment->base, *segment).second) {
      unlink_segment(segment->stem());
    }
  }
  return holds;
}

void write_note(const Hold& hold) {
  replace_file(note_path(hold.directory, hold.note.log_id), znode::encode_note(hold.note));
}

void remove_note(const Hold& hold) { unlink(note_path(hold.directory, hold.note.log_id).c_str()); }

std::string live_stem(const fs::path& folder, std::int64_t base) {
  return fmt::format("{}/{:020}", folder.native(), base);
}

void link_into_trash(const fs::path& folder, Segment& segment) {
  const std::string from = live_stem(folder, segment.base);
  const std::string to = segment.stem();
  segment.bytes = static_cast<std::int64_t>(fs::file_size(from + ".log"));
  for (const std::string ending : kEndings) {
    if (link((from + ending).c_str(), (to + ending).c_str()) == 0 || (errno == ENOENT && ending != ".log"))
      continue;
    const std::error_code failure(errno, std::generic_category());
    unlink_segment(to);
    throw fs::filesystem_error("cannot link", from + ending, failure);
  }
}

void link_into_log(const Segment& segment, const fs::path& folder, std::string_view suffix) {
  const std::string from = segment.stem();
  const std::string to = live_stem(folder, segment.base);
  // Renaming a file to another of its own names does nothing, so Kafka could not delete this one again.
  unlink_segment(to, ".deleted");
  unlink_segment(to, suffix);
  for (const std::string ending : kEndings) {
    const std::string source = from + ending;
    const std::string target = fmt::format("{}{}{}", to, ending, suffix);
    if (ending != ".log" && !fs::exists(source)) {
      if (ending != ".txnindex")
        std::ofstream(target).flush();  // Kafka would fill a missing index with zeros.
      continue;
    }
    if (!segment.whole_end) {
      if (link(source.c_str(), target.c_str()) == 0) continue;
      if (errno != EXDEV)
        throw fs::filesystem_error("cannot link", source, target,
                                   std::error_code(errno, std::generic_category()));
    }
    const std::string half = to + ending + ".deleted";
    segment.whole_end ? write_front(segment, ending, half) : void(fs::copy_file(source, half));
    fs::last_write_time(half, fs::last_write_time(source));
    fs::rename(half, target);
  }
}

void unlink_segment(const std::string& stem, std::string_view suffix) {
  for (const char* ending : kEndings | std::views::reverse)
    unlink(fmt::format("{}{}{}", stem, ending, suffix).c_str());
}

std::string make_log_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::optional<LogIdentity> read_identity(const fs::path& folder) {
  std::optional<LogIdentity> identity =
      znode::decode_own(json::parse(read_bytes(folder / kIdentityFile).value_or("")), identity_fields);
  return identity && is_log_id(identity->id) ? identity : std::nullopt;
}

void write_identity(const fs::path& folder, const LogIdentity& identity) {
  replace_file(folder / kIdentityFile, znode::encode_own(identity, identity_fields));
}

void replace_file(const fs::path& file, std::string_view bytes) {
  const fs::path half = file.native() + ".new";
  std::ofstream out(half, std::ios::binary);
  out << bytes;
  out.close();
  if (!out) throw fs::filesystem_error("cannot write", half, std::error_code(errno, std::generic_category()));
  fs::rename(half, file);
}

std::string find_link_fault(const fs::path& directory) {
  const fs::path probe = directory / fmt::format("{}probe", kTrashPrefix);
  const fs::path second = probe.native() + "2";
  std::error_code failure;
  std::error_code ignored;
  if (std::ofstream(probe)) fs::create_hard_link(probe, second, failure);
  fs::remove(probe, ignored);
  fs::remove(second, ignored);
  // A full disk is no lasting fault.
  return failure && failure != std::errc::no_space_on_device ? failure.message() : "";
}

}  // namespace topicconf::trash
