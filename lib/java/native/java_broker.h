// The broker as the guard's C++ sees it: calls into LiveBroker.java and BrokerJudge.java.
#pragma once

#include <jni.h>

#include <functional>
#include <memory>
#include <string>

#include "guard/live_broker.h"
#include "trash/live_logs.h"

namespace topicconf::jni {

/// Each keeps its Java object alive, and may be used from any thread.
std::unique_ptr<guard::LiveBroker> wrap_broker(JNIEnv* env, jobject broker);
std::function<std::string(const Settings&)> wrap_judge(JNIEnv* env, jobject judge);

/// `logs` is a LiveLogs.
std::unique_ptr<trash::LiveLogs> wrap_logs(JNIEnv* env, jobject logs);
/// From what KafkaLog.facts gives.
trash::LogFacts to_log_facts(JNIEnv* env, jobjectArray facts);

}  // namespace topicconf::jni
