// The native methods behind the guard. Its Java classes keep the pointers valid.
#include <array>
#include <memory>
#include <optional>

#include "c/inside_kafka.h"
#include "c/objects.h"
#include "guard/guard.h"
#include "java_broker.h"
#include "jvm.h"

namespace topicconf::jni {
namespace {

Logger logger_of(const topicconf_agent& host) {
  return Logger([line = host.log](LogLevel level, std::string_view text) { line->write(level, text); });
}

struct Attached {
  Attached(topicconf_agent& host, std::unique_ptr<guard::LiveBroker> live,
           std::unique_ptr<trash::LiveLogs> live_logs, GuardRecord facts)
      : broker(std::move(live)),
        logs(std::move(live_logs)),
        guard(host.agent, host.opened_with.guard, *broker, *logs, host.found_at_start, std::move(facts),
              logger_of(host)) {}

  std::unique_ptr<guard::LiveBroker> broker;
  std::unique_ptr<trash::LiveLogs> logs;
  guard::Guard guard;
};

jlong open_guarded(JNIEnv* env, jobjectArray pairs, jobject judge) {
  Arguments arguments(env);
  const c::Properties properties = arguments.by_name(pairs);
  Settings settings;
  for (const auto& [name, value] : properties) {
    if (value) settings.emplace(name, *value);
  }
  guard::StartFindings findings;
  const auto open = [&](AgentOptions& options) {
    return guard::open_agent(options, settings, wrap_judge(env, judge), findings);
  };
  const Result<topicconf_agent*> agent = c::open_agent(properties, forward_log, nullptr, open);
  if (!agent) check(env, agent.error());
  (*agent)->found_at_start = std::move(findings);
  return to_java(*agent);
}

/// With a comma after each.
jbyteArray topics_on_disk(JNIEnv* env, jlong agent) {
  std::string names;
  for (const std::string& topic : from_java<topicconf_agent>(agent)->found_at_start.topics)
    names += topic + ",";
  return to_bytes(env, names);
}

/// In the order that GuardFigures.java reads them.
jlongArray figures(JNIEnv* env, jlong agent) {
  const topicconf_agent& host = *from_java<topicconf_agent>(agent);
  const AgentStatus status = host.agent.status();
  const std::optional<GuardRecord> found = host.opened_with.guard->latest();
  const std::array<jlong, 9> all = {host.opened_with.guard->enforces ? 1 : 0,
                                    found ? 1 : 0,
                                    status.in_sync ? 1 : 0,
                                    found ? static_cast<jlong>(found->differing_total) : -1,
                                    std::ssize(status.invalid_topics),
                                    static_cast<jlong>(status.damage_restored),
                                    status.broker_id.value_or(-1),
                                    static_cast<jlong>(status.recent_cuts.total),
                                    found ? found->trash_dropped_bytes : 0};
  jlongArray array = made(env->NewLongArray(all.size()));
  env->SetLongArrayRegion(array, 0, all.size(), all.data());
  return array;
}

jlong attach(JNIEnv* env, jlong agent, jobject broker, jobject logs, jbyteArray version, jboolean early) {
  return to_java(new Attached(*from_java<topicconf_agent>(agent), wrap_broker(env, broker),
                              wrap_logs(env, logs),
                              {.starts_early = early == JNI_TRUE, .kafka_version = to_text(env, version)}));
}

void detach(JNIEnv* /*env*/, jlong guard) { delete from_java<Attached>(guard); }

void watch(JNIEnv* /*env*/, jlong guard) { from_java<Attached>(guard)->guard.watch(); }

void note_unrest(JNIEnv* /*env*/, jlong guard) { from_java<Attached>(guard)->guard.note_unrest(); }

void check_loaded_logs(JNIEnv* env, jlong guard) {
  check(env, from_java<Attached>(guard)->guard.check_loaded_logs());
}

void feed(JNIEnv* env, jlong guard, jbyteArray topic) {
  from_java<Attached>(guard)->guard.feeder().feed_once(to_text(env, topic));
}

/// `data` is null if the broker may not read the znode.
jbyteArray vet(JNIEnv* env, jlong guard, jbyteArray path, jbyteArray data, jlongArray stat) {
  using Found = follow::ConfigRead::Found;
  const model::Stamp stamp = to_stamp(env, stat);
  const std::string bytes = data == nullptr ? "" : to_text(env, data);
  const Found found = stamp.czxid == 0 ? Found::kMissing : Found::kData;
  const std::optional<std::string> better = from_java<Attached>(guard)->guard.feeder().vet(
      to_text(env, path), {.found = data == nullptr ? Found::kDenied : found, .data = bytes, .stamp = stamp});
  return better ? to_bytes(env, *better) : nullptr;
}

trash::Trash& trash_of(jlong guard) { return from_java<Attached>(guard)->guard.trash(); }

jboolean keeps_trash(JNIEnv* /*env*/, jlong guard) {
  return trash_of(guard).terms().keep.count() > 0 ? JNI_TRUE : JNI_FALSE;
}

jlong trash_bytes(JNIEnv* /*env*/, jlong guard) { return trash_of(guard).bytes(); }

void log_seen(JNIEnv* env, jlong guard, jobjectArray facts) { trash_of(guard).see(to_log_facts(env, facts)); }

void log_removed(JNIEnv* env, jlong guard, jobjectArray facts) {
  trash_of(guard).remove(to_log_facts(env, facts));
}

void segment_leaves(JNIEnv* env, jlong guard, jbyteArray topic, jint partition, jlong base, jlong end,
                    jlong newest, jlong written, jboolean by_cleaner, jboolean transactional) {
  const trash::LogKey key(to_text(env, topic), partition);
  const trash::LeavingSegment segment{base,   end, newest, by_cleaner == JNI_TRUE, transactional == JNI_TRUE,
                                      written};
  trash_of(guard).keep(key, segment);
  from_java<Attached>(guard)->guard.live_usage().note_leaving(key, segment);
}

void records_erased(JNIEnv* env, jlong guard, jbyteArray topic, jint partition, jlong offset) {
  trash_of(guard).erase_before({to_text(env, topic), partition}, offset);
}

void hook_failed(JNIEnv* env, jlong guard, jbyteArray cause) {
  trash_of(guard).distrust(to_text(env, cause));
}

}  // namespace

std::vector<JNINativeMethod> guard_methods() {
  return {
      method<open_guarded>("openGuarded", "([[BLjava/lang/Object;)J"),
      method<topics_on_disk>("topicsOnDisk", "(J)[B"),

      method<figures>("figures", "(J)[J"),
      method<attach>("attach", "(JLjava/lang/Object;Ljava/lang/Object;[BZ)J"),
      method<detach>("detach", "(J)V"),
      method<watch>("watch", "(J)V"),
      method<note_unrest>("noteUnrest", "(J)V"),
      method<check_loaded_logs>("checkLoadedLogs", "(J)V"),
      method<feed>("feed", "(J[B)V"),
      method<vet>("vet", "(J[B[B[J)[B"),
      method<keeps_trash>("keepsTrash", "(J)Z"),
      method<trash_bytes>("trashBytes", "(J)J"),
      method<log_seen>("logSeen", "(J[[[B)V"),
      method<log_removed>("logRemoved", "(J[[[B)V"),
      method<segment_leaves>("segmentLeaves", "(J[BIJJJJZZ)V"),
      method<records_erased>("recordsErased", "(J[BIJ)V"),
      method<hook_failed>("hookFailed", "(J[B)V"),
  };
}

}  // namespace topicconf::jni
