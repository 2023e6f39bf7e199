// The native methods behind GuardedWrites.java; see guard/requests.h. Each gives null for nothing.
#include "c/objects.h"
#include "guard/requests.h"
#include "jvm.h"

namespace topicconf::jni {
namespace {

Agent& agent_at(jlong agent) { return from_java<topicconf_agent>(agent)->agent; }

jbyteArray or_null(JNIEnv* env, const std::optional<std::string>& text) {
  return text ? to_bytes(env, *text) : nullptr;
}

/// `client` is empty, or has the principal, the client id and the address.
Requester to_requester(JNIEnv* env, jlong agent, jobjectArray client) {
  constexpr std::size_t kLongest = 256;  // The brokers read every entry on each change.
  std::vector<std::string> texts = to_vector<jbyteArray>(env, client, to_text);
  texts.resize(3);
  return {from_java<topicconf_agent>(agent)->opened_with.broker_id.value_or(-1), texts[0].substr(0, kLongest),
          texts[1].substr(0, kLongest), texts[2]};
}

guard::Reading to_reading(JNIEnv* env, jbyteArray data, jlongArray stat) {
  return {data == nullptr ? std::nullopt : std::optional(to_text(env, data)), to_stamp(env, stat)};
}

jbyteArray refuse_alter(JNIEnv* env, jlong agent, jbyteArray topic, jobjectArray before, jobjectArray after,
                        jboolean replaces, jobjectArray defaults) {
  const guard::Alter alter{to_text(env, topic), to_settings(env, before), to_settings(env, after),
                           replaces != 0};
  return or_null(env, guard::refuse_alter(agent_at(agent), alter, to_settings(env, defaults)));
}

jbyteArray refuse_defaults(JNIEnv* env, jlong agent, jbyteArray broker, jobjectArray before,
                           jobjectArray after, jboolean replaces) {
  const guard::Alter alter{to_text(env, broker), to_settings(env, before), to_settings(env, after),
                           replaces != 0};
  return or_null(env, guard::refuse_defaults(agent_at(agent), alter));
}

jbyteArray refuse_deletion(JNIEnv* env, jlong agent, jbyteArray topic) {
  return or_null(env, guard::refuse_deletion(agent_at(agent), to_text(env, topic)));
}

jbyteArray sign_entry(JNIEnv* env, jlong agent, jbyteArray entry, jobjectArray client, jbyteArray before,
                      jlongArray before_stat, jbyteArray after, jlongArray after_stat) {
  return to_bytes(
      env, guard::sign_entry(to_text(env, entry), to_requester(env, agent, client),
                             to_reading(env, before, before_stat), to_reading(env, after, after_stat)));
}

jbyteArray deletion_entry(JNIEnv* env, jlong agent, jbyteArray topic, jobjectArray client, jbyteArray config,
                          jlongArray stat) {
  return or_null(env, guard::deletion_entry(agent_at(agent), to_text(env, topic),
                                            to_requester(env, agent, client), to_reading(env, config, stat)));
}

}  // namespace

std::vector<JNINativeMethod> request_methods() {
  return {
      method<refuse_alter>("refuseAlter", "(J[B[[B[[BZ[[B)[B"),
      method<refuse_defaults>("refuseDefaults", "(J[B[[B[[BZ)[B"),
      method<refuse_deletion>("refuseDeletion", "(J[B)[B"),
      method<sign_entry>("signEntry", "(J[B[[B[B[J[B[J)[B"),
      method<deletion_entry>("deletionEntry", "(J[B[[B[B[J)[B"),
  };
}

}  // namespace topicconf::jni
