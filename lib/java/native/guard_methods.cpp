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
  Attached(topicconf_agent& host, std::unique_ptr<guard::LiveBroker> live, GuardRecord facts)
      : broker(std::move(live)),
        guard(host.agent, host.opened_with.guard, *broker, std::move(facts), logger_of(host)) {}

  std::unique_ptr<guard::LiveBroker> broker;
  guard::Guard guard;
};

jlong open_guarded(JNIEnv* env, jclass /*native*/, jobjectArray pairs, jobject judge) {
  return at_edge(env, [&] {
    Arguments arguments(env);
    const c::Properties properties = arguments.by_name(pairs);
    Settings settings;
    for (const auto& [name, value] : properties) {
      if (value) settings.emplace(name, *value);
    }
    const auto prepare = [&](AgentOptions& options) {
      return guard::prepare(options, settings, wrap_judge(env, judge));
    };
    const Result<topicconf_agent*> agent = c::open_agent(properties, forward_log, nullptr, prepare);
    if (!agent) check(env, agent.error());
    return to_java(*agent);
  });
}

void await_restores(JNIEnv* env, jclass /*native*/, jlong agent) {
  at_edge(env, [&] {
    const topicconf_agent& host = *from_java<topicconf_agent>(agent);
    if (host.opened_with.guard->enforces) guard::await_restores(host.agent, logger_of(host));
  });
}

void check_undamaged(JNIEnv* env, jclass /*native*/, jlong agent, jbyteArray topic) {
  at_edge(env, [&] {
    check(env, c::check_undamaged(from_java<topicconf_agent>(agent)->agent, to_text(env, topic)));
  });
}

/// In the order that GuardFigures.java reads them.
jlongArray figures(JNIEnv* env, jclass /*native*/, jlong agent) {
  return at_edge(env, [&] {
    const topicconf_agent& host = *from_java<topicconf_agent>(agent);
    const AgentStatus status = host.agent.status();
    const std::optional<GuardRecord> found = host.opened_with.guard->latest();
    const std::array<jlong, 7> all = {host.opened_with.guard->enforces ? 1 : 0,
                                      found ? 1 : 0,
                                      status.in_sync ? 1 : 0,
                                      found ? static_cast<jlong>(found->differing_total) : -1,
                                      std::ssize(status.invalid_topics),
                                      static_cast<jlong>(status.damage_restored),
                                      status.broker_id.value_or(-1)};
    jlongArray array = made(env->NewLongArray(all.size()));
    env->SetLongArrayRegion(array, 0, all.size(), all.data());
    return array;
  });
}

jlong attach(JNIEnv* env, jclass /*native*/, jlong agent, jobject broker, jbyteArray version,
             jboolean early) {
  return at_edge(env, [&] {
    return to_java(new Attached(*from_java<topicconf_agent>(agent), wrap_broker(env, broker),
                                {.starts_early = early == JNI_TRUE, .kafka_version = to_text(env, version)}));
  });
}

void detach(JNIEnv* /*env*/, jclass /*native*/, jlong guard) { delete from_java<Attached>(guard); }

void watch(JNIEnv* env, jclass /*native*/, jlong guard) {
  at_edge(env, [&] { from_java<Attached>(guard)->guard.watch(); });
}

void hear(JNIEnv* env, jclass /*native*/, jlong guard, jbyteArray topic, jobjectArray read) {
  at_edge(env, [&] {
    from_java<Attached>(guard)->guard.feeder().hear_from_kafka(to_text(env, topic), to_settings(env, read));
  });
}

jobjectArray vet_new_log(JNIEnv* env, jclass /*native*/, jlong guard, jbyteArray topic, jobjectArray read) {
  return at_edge(env, [&] {
    const std::optional<Settings> better = from_java<Attached>(guard)->guard.feeder().vet_new_log(
        to_text(env, topic), read == nullptr ? std::nullopt : std::optional(to_settings(env, read)));
    return better ? to_pairs(env, *better) : nullptr;
  });
}

}  // namespace

std::vector<JNINativeMethod> guard_methods() {
  return {
      method("openGuarded", "([[BLjava/lang/Object;)J", open_guarded),
      method("awaitRestores", "(J)V", await_restores),
      method("checkUndamaged", "(J[B)V", check_undamaged),
      method("figures", "(J)[J", figures),
      method("attach", "(JLjava/lang/Object;[BZ)J", attach),
      method("detach", "(J)V", detach),
      method("watch", "(J)V", watch),
      method("hear", "(J[B[[B)V", hear),
      method("vetNewLog", "(J[B[[B)[[B", vet_new_log),
  };
}

}  // namespace topicconf::jni
