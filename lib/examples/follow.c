/* Follows one topic from C: prints its retention now and after each change, until standard input ends.
 *
 *     example-follow ENSEMBLE TOPIC */
#include <inttypes.h>
#include <stdio.h>

#include <topicconf/topicconf.h>

static void on_log(void* context, topicconf_log_level level, const char* line) {
  if (level >= TOPICCONF_LOG_WARNING) fprintf(context, "%s\n", line);
}

static void on_change(void* context, topicconf_change change, const topicconf_snapshot* before,
                      const topicconf_snapshot* after) {
  const char* name = topicconf_snapshot_name(after);
  int64_t retention = 0;
  (void)change;
  (void)before;
  if (!topicconf_snapshot_exists(after)) {
    fprintf(context, "%s does not exist\n", name);
  } else if (topicconf_get_int64(after, "retention.ms", &retention, NULL) == TOPICCONF_OK) {
    fprintf(context, "%s: retention.ms=%" PRId64 "\n", name, retention);
  }
  fflush(context);
}

static topicconf_code follow(topicconf_agent* agent, const char* topic, topicconf_error* error) {
  topicconf_subscription* subscription = NULL;
  topicconf_code code = topicconf_wait_until_in_sync(agent, 30000, error);
  if (code == TOPICCONF_OK) code = topicconf_subscribe(agent, topic, on_change, stdout, &subscription, error);
  while (code == TOPICCONF_OK && getchar() != EOF) continue;
  topicconf_unsubscribe(subscription);
  return code;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("Usage: example-follow ENSEMBLE TOPIC\n", stderr);
    return 1;
  }
  const topicconf_property properties[] = {{"zookeeper.connect", argv[1]},
                                           {"topicconf.ready.timeout.ms", "0"}};
  topicconf_agent* agent = NULL;
  topicconf_error error;
  topicconf_code code = topicconf_open(properties, 2, on_log, stderr, &agent, &error);
  if (code == TOPICCONF_OK) code = follow(agent, argv[2], &error);
  topicconf_close(agent);
  if (code != TOPICCONF_OK) fprintf(stderr, "error: %s\n", error.message);
  return code == TOPICCONF_OK ? 0 : 1;
}
