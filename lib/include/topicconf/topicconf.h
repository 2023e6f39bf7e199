/* topicconf for C99, and for languages that call C. docs/c-api.md is the guide.
 *
 * Errors     A call that can fail returns a code, and puts the reason in `error` unless that is null. It then
 *            sets an object that it was to return to null. No exception leaves any call.
 * Null       A null pointer gives TOPICCONF_INVALID_ARGUMENT, null, or the most cautious answer. Releasing
 *            null does nothing.
 * Ownership  The library copies what it keeps. Release each object once, with the call that its type names,
 *            and not while another call uses it. Any of them may outlive its agent.
 * Threads    One at a time may use a topic, and any number any other object.
 * Text       UTF-8, ended by a zero byte. */
#ifndef TOPICCONF_TOPICCONF_H
#define TOPICCONF_TOPICCONF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): these are C's names */

typedef enum topicconf_code {
  TOPICCONF_OK = 0,
  TOPICCONF_INVALID_ARGUMENT = 1,  /* A pointer, name, value or setting is not acceptable. */
  TOPICCONF_NOT_FOUND = 2,         /* There is no such key, file or topic. */
  TOPICCONF_WRONG_TYPE = 3,        /* The key has another type than the getter. */
  TOPICCONF_SHORT_BUFFER = 4,      /* The value does not fit. */
  TOPICCONF_UNAVAILABLE = 5,       /* ZooKeeper did not answer in time, or has not been read yet. */
  TOPICCONF_PERMISSION_DENIED = 6, /* An ACL or a file mode forbids it. */
  TOPICCONF_WRONG_CLUSTER = 7,     /* The tree is missing, or belongs to another cluster. */
  TOPICCONF_BAD_DATA = 8,          /* What is stored cannot be read. */
  TOPICCONF_REFUSED = 9,           /* It cannot be done now; for example, the state directory is in use. */
  TOPICCONF_POLICY_VIOLATION = 10, /* The request breaks a rule of the cluster's policy. */
  TOPICCONF_INTERNAL = 11          /* The system denied a resource, such as memory or a thread. */
} topicconf_code;

/* Written only by a call that fails. A longer message is cut between two characters. */
typedef struct topicconf_error {
  char message[4096];
} topicconf_error;

typedef struct topicconf_property {
  const char* key;
  const char* value;
} topicconf_property;

typedef struct topicconf_agent topicconf_agent;               /* topicconf_close */
typedef struct topicconf_topic topicconf_topic;               /* topicconf_topic_close */
typedef struct topicconf_snapshot topicconf_snapshot;         /* topicconf_snapshot_free, unless const */
typedef struct topicconf_subscription topicconf_subscription; /* topicconf_unsubscribe */
typedef struct topicconf_list topicconf_list;                 /* topicconf_list_free */
typedef struct topicconf_verdict topicconf_verdict;           /* topicconf_verdict_free */
typedef struct topicconf_broker topicconf_broker;             /* topicconf_broker_leave */

/* Of the library that is loaded, such as "0.3.0". */
const char* topicconf_version(void);

/* ---- Agents ---- */

typedef enum topicconf_log_level {
  TOPICCONF_LOG_DEBUG = 0,
  TOPICCONF_LOG_INFO = 1,
  TOPICCONF_LOG_WARNING = 2,
  TOPICCONF_LOG_ERROR = 3
} topicconf_log_level;

/* Called from any thread, one line at a time, and never after topicconf_close or a failed topicconf_open. It
 * must not block, nor call the library. */
typedef void (*topicconf_log_callback)(void* context, topicconf_log_level level, const char* line);

/* Starts following a cluster. Give it the broker's own properties, whole. It reads these, and keeps no other:
 *
 *   zookeeper.connect             Required
 *   broker.id                     Selects the layer /config/brokers/<id>
 *   log.retention.hours, ...      Each property that gives a topic key its default
 *   zookeeper.ssl.*               TLS, as for Kafka. The stores are PEM or PKCS12
 *   zookeeper.session.timeout.ms  18000 by default
 *   topicconf.jaas.file           The broker's JAAS file, for a SASL login
 *   topicconf.kerberos.service    How the servers' principals begin; zookeeper by default
 *   topicconf.kerberos.config     Another krb5.conf than the system's
 *   topicconf.jaas.text           The text of a JAAS file, and of the two stores as PEM, for a host that has
 *   topicconf.keystore.text       read them already
 *   topicconf.truststore.text
 *   topicconf.zookeeper.client    auto, c or asio
 *   topicconf.digest.file         A file with user:password, for ZooKeeper's digest scheme
 *   topicconf.kafka.version       The broker's release, such as 2.8.2, if the cluster does not know it
 *   topicconf.keys.file           The host's own keys, as for `--keys`. A property that is named like one of
 *   topicconf.keys.text           them sets its default. The second takes the text of such a file
 *   topicconf.state.dir           Where to keep the last good configs
 *   topicconf.id                  Joins the roster under this name
 *   topicconf.ready.timeout.ms    How long this call waits for the first load; 10000 by default
 *   topicconf.sweep.interval.ms   The pause between sweeps; 300000 by default, and 0 for none
 *   topicconf.guard.mode          Only the guard reads it, like topicconf.trash.*
 *
 * Any other name that begins with "topicconf." is an error. The last of a repeated name wins, and a null
 * value unsets it. `log` may be null.
 *
 * An outage or a refused login does not fail it: when the time is up it logs why, and returns an agent that
 * keeps trying. To insist on ZooKeeper, follow it with topicconf_wait_until_in_sync. */
topicconf_code topicconf_open(const topicconf_property* properties, size_t count, topicconf_log_callback log,
                              void* log_context, topicconf_agent** agent, topicconf_error* error);
/* Waits for a running change callback, unless called from it. None runs afterwards. */
void topicconf_close(topicconf_agent* agent);

/* With a timeout of zero, it only asks. The error says what is in the way. */
topicconf_code topicconf_wait_until_in_sync(const topicconf_agent* agent, uint32_t timeout_ms,
                                            topicconf_error* error);
/* Reads the topic from the ensemble's leader now. Call it before creating a log: Kafka does not announce a
 * new topic. */
topicconf_code topicconf_refresh(topicconf_agent* agent, const char* name, uint32_t timeout_ms,
                                 topicconf_error* error);

/* Takes the defaults from these properties, in place of those that the agent had, and tells the subscribers.
 * Give it all of the properties again. Other settings change only in a new agent, and it refuses another
 * zookeeper.connect, broker.id or set of keys. If it fails, the old defaults stay. */
topicconf_code topicconf_reload(topicconf_agent* agent, const topicconf_property* properties, size_t count,
                                topicconf_error* error);

/* ---- Topics and snapshots. None of these calls waits for ZooKeeper. ---- */

/* Follows any legal name, through the topic's creation, deletion and re-creation. */
topicconf_code topicconf_topic_open(const topicconf_agent* agent, const char* name, topicconf_topic** topic,
                                    topicconf_error* error);
void topicconf_topic_close(topicconf_topic* topic);
/* The config in force, lent until the next call on `topic`. It allocates nothing. */
const topicconf_snapshot* topicconf_topic_current(topicconf_topic* topic);

/* Every topic as it is now, by name. It fails, rather than give an empty list, until the agent has loaded
 * them from ZooKeeper or from its cache file. */
topicconf_code topicconf_list_topics(const topicconf_agent* agent, topicconf_list** list,
                                     topicconf_error* error);
size_t topicconf_list_size(const topicconf_list* list);
/* Lent for as long as the list lives. Null from the last on. */
const topicconf_snapshot* topicconf_list_at(const topicconf_list* list, size_t index);
void topicconf_list_free(topicconf_list* list);

/* For keeping a lent snapshot. */
topicconf_code topicconf_snapshot_copy(const topicconf_snapshot* snapshot, topicconf_snapshot** copy,
                                       topicconf_error* error);
void topicconf_snapshot_free(topicconf_snapshot* snapshot);

/* Valid as long as the snapshot. */
const char* topicconf_snapshot_name(const topicconf_snapshot* snapshot);
/* If not, its values are the defaults. */
bool topicconf_snapshot_exists(const topicconf_snapshot* snapshot);
/* Whether a host may do something irreversible, such as deleting records, on these values: the topic exists,
 * a good config of it and the broker's defaults are known, and the agent was in sync when the snapshot was
 * taken. So ask it of a fresh one. */
bool topicconf_snapshot_trusted(const topicconf_snapshot* snapshot);

/* Whether the agent was out of sync when the snapshot was taken. */
bool topicconf_snapshot_stale(const topicconf_snapshot* snapshot);

typedef enum topicconf_state {
  TOPICCONF_STATE_OK = 0,
  TOPICCONF_STATE_INVALID =
      1, /* ZooKeeper holds something unusable, and the last good config stays in force. */
  TOPICCONF_STATE_UNTRUSTED = 2 /* The same, but no good config is known: the values are mere defaults. */
} topicconf_state;

topicconf_state topicconf_snapshot_state(const topicconf_snapshot* snapshot);
/* One on each line: why the state is not OK, then what is merely odd, such as an unknown key. The last four
 * arguments are as for topicconf_get_string. */
topicconf_code topicconf_snapshot_problems(const topicconf_snapshot* snapshot, char* buffer, size_t size,
                                           size_t* length, topicconf_error* error);

typedef enum topicconf_type {
  TOPICCONF_BOOL = 0,
  TOPICCONF_INT64 = 1, /* Kafka's int and long. A negative retention.ms or retention.bytes is unlimited. */
  TOPICCONF_DOUBLE = 2,
  TOPICCONF_STRING = 3 /* Kafka's string and list. */
} topicconf_type;

/* The name of one of Kafka's topic keys, valid for good, or null from the last on. `type` may be null. */
const char* topicconf_key_at(size_t index, topicconf_type* type);
/* The same, but the host's own keys follow Kafka's. The name is valid as long as the snapshot. */
const char* topicconf_snapshot_key_at(const topicconf_snapshot* snapshot, size_t index, topicconf_type* type);

/* These read Kafka's keys and the host's. On failure, they leave `value` as it was. */
topicconf_code topicconf_get_bool(const topicconf_snapshot* snapshot, const char* key, bool* value,
                                  topicconf_error* error);
topicconf_code topicconf_get_int64(const topicconf_snapshot* snapshot, const char* key, int64_t* value,
                                   topicconf_error* error);
topicconf_code topicconf_get_double(const topicconf_snapshot* snapshot, const char* key, double* value,
                                    topicconf_error* error);
/* A key of any type, as text. `length`, unless null, gets the length without the final zero, even with
 * TOPICCONF_SHORT_BUFFER; `buffer` then holds "", never part of a value. It may be null if `size` is zero. */
topicconf_code topicconf_get_string(const topicconf_snapshot* snapshot, const char* key, char* buffer,
                                    size_t size, size_t* length, topicconf_error* error);

/* Where a value comes from, highest layer first. */
typedef enum topicconf_source {
  TOPICCONF_SOURCE_TOPIC = 0,   /* /config/topics/<name> */
  TOPICCONF_SOURCE_BROKER = 1,  /* /config/brokers/<id> */
  TOPICCONF_SOURCE_CLUSTER = 2, /* /config/brokers/<default> */
  TOPICCONF_SOURCE_FILE = 3,    /* The properties that the host gave. */
  TOPICCONF_SOURCE_DEFAULT = 4, /* Built in. */
  TOPICCONF_SOURCE_UNKNOWN = 5  /* A layer that cannot be read may hold another value. */
} topicconf_source;

topicconf_code topicconf_get_source(const topicconf_snapshot* snapshot, const char* key,
                                    topicconf_source* source, topicconf_error* error);

/* ---- Subscriptions ---- */

typedef enum topicconf_change {
  TOPICCONF_CHANGE_INITIAL = 0, /* As it stood when the subscription began, or at the first load. */
  TOPICCONF_CHANGE_CREATED = 1,
  TOPICCONF_CHANGE_CHANGED = 2,
  TOPICCONF_CHANGE_DELETED = 3,
  TOPICCONF_CHANGE_INVALID = 4 /* What is stored became unusable; the last good config stays in force. */
} topicconf_change;

/* An agent's callbacks run one at a time, on a thread of their own, and may call the library. The snapshots
 * are lent for the call. A slow callback's backlog is merged to one change for each topic. */
typedef void (*topicconf_change_callback)(void* context, topicconf_change change,
                                          const topicconf_snapshot* before, const topicconf_snapshot* after);

/* Reports the current state of the topic `name`, or with null of every topic, then each change. The first
 * callback may come before this returns. */
topicconf_code topicconf_subscribe(topicconf_agent* agent, const char* name,
                                   topicconf_change_callback callback, void* context,
                                   topicconf_subscription** subscription, topicconf_error* error);
/* Waits for a running callback, unless called from one. None begins afterwards. */
void topicconf_unsubscribe(topicconf_subscription* subscription);

/* ---- Validating a request ----
 *
 * For a broker that takes requests itself. These two run the `topicconf` command's own checks, as `--dry-run`
 * does, and give its messages: names, values, what would harm a broker, the policy, and data loss. They write
 * nothing. They read ZooKeeper now, one call at a time, on a second session that the first call opens. In an
 * outage they give TOPICCONF_UNAVAILABLE after ten to twenty seconds.
 *
 * `flags` is 0, or some of these joined with `|`. The first three are the command's flags of those names. */
#define TOPICCONF_ALLOW_UNKNOWN 1U
#define TOPICCONF_ALLOW_DATA_LOSS 2U
#define TOPICCONF_FORCE 4U
#define TOPICCONF_REPLACE 8U /* For an alter: drop every override that `configs` does not set. */

/* A count of 0 is taken from the policy's defaults. `verdict` may be null, here and below. */
topicconf_code topicconf_validate_create(topicconf_agent* agent, const char* name, int32_t partitions,
                                         int32_t replication_factor, const topicconf_property* configs,
                                         size_t count, uint32_t flags, topicconf_verdict** verdict,
                                         topicconf_error* error);
/* `partitions` is the new total, or 0 to add none. Only a null value deletes a key. */
topicconf_code topicconf_validate_alter(topicconf_agent* agent, const char* name, int32_t partitions,
                                        const topicconf_property* configs, size_t count, uint32_t flags,
                                        topicconf_verdict** verdict, topicconf_error* error);

/* All of the topic's overrides as the command would store them; `count` gets their number. Store these, and
 * not the request's: `7d` passes, and Kafka reads only 604800000. Valid as long as the verdict, like the
 * warnings. */
const topicconf_property* topicconf_verdict_configs(const topicconf_verdict* verdict, size_t* count);
/* What the command would warn of. Null from the last on. */
const char* topicconf_verdict_warning_at(const topicconf_verdict* verdict, size_t index);
/* Whether the request deletes data, or may. A warning says how. */
bool topicconf_verdict_deletes_data(const topicconf_verdict* verdict);
void topicconf_verdict_free(topicconf_verdict* verdict);

/* ---- The policy alone ----
 *
 * For a request whose values have been validated already, as in Kafka's policy hooks. For any other, use the
 * two calls above. TOPICCONF_OK allows the request; TOPICCONF_POLICY_VIOLATION comes with the command's
 * message. Through an outage the last policy counts. If none has ever been read, the error says why, and the
 * request should be refused. An explicit cut passes, unless the topic is protected or holds state, or
 * `data-loss` is an error. Apart from that, Kafka's internal topics pass. */

/* `partitions` is the request's count, or the size of its assignment. `configs` are its overrides.
 * Under a policy that enforces a rule, both checks give TOPICCONF_UNAVAILABLE while the defaults under
 * /config/brokers cannot be read. */
topicconf_code topicconf_check_create(const topicconf_agent* agent, const char* name, int32_t partitions,
                                      const topicconf_property* configs, size_t count,
                                      topicconf_error* error);

/* A resource's type, as numbered in Kafka's protocol. Every other type passes. */
#define TOPICCONF_RESOURCE_TOPIC 2
/* Its name is this broker's id, or "" for the whole cluster's defaults. Only `protect` and `data-loss` judge
 * it, and it passes while no policy has been read. */
#define TOPICCONF_RESOURCE_BROKER 4

/* Judges the topic as it is against the topic with `configs` laid over it, so what is no worse passes. Call
 * it on a validated request: a value that is null, empty or unusable is taken for a deletion. While in sync,
 * it first reads the topic again, and waits up to two seconds for that. It gives TOPICCONF_BAD_DATA if the
 * stored config is damaged, or was a moment ago, as an edit on top of that would drop overrides. */
topicconf_code topicconf_check_alter(topicconf_agent* agent, int resource_type, const char* name,
                                     const topicconf_property* configs, size_t count, topicconf_error* error);

/* ---- A broker's duties, in a cluster with no Kafka. <topicconf/broker.h> has the rules. ---- */

/* Registers the agent's broker.id with this address, using the agent's ensemble and credentials, and from
 * then on completes the deletion of topics. `rack` may be null. It waits up to 30 seconds, like the last call
 * here. */
topicconf_code topicconf_broker_join(const topicconf_agent* agent, const char* host, uint16_t port,
                                     const char* rack, topicconf_broker** broker, topicconf_error* error);
/* Waits for a running callback, unless called from it. None runs afterwards. */
void topicconf_broker_leave(topicconf_broker* broker);
bool topicconf_broker_registered(const topicconf_broker* broker);

/* One partition's brokers. The first is the preferred leader. */
typedef struct topicconf_replicas {
  const int32_t* brokers;
  size_t count;
} topicconf_replicas;

/* With TOPICCONF_OK, `partitions` has `count` rows. With TOPICCONF_NOT_FOUND the topic has none, and with any
 * other code `message` says why they cannot be read. All is lent for the call, which may call the library. */
typedef void (*topicconf_assignment_callback)(void* context, topicconf_code code, const char* message,
                                              const topicconf_replicas* partitions, size_t count);

/* Reports a topic's replicas as they are, and again whenever they change, as when it gains partitions. */
topicconf_code topicconf_broker_subscribe(topicconf_broker* broker, const char* name,
                                          topicconf_assignment_callback callback, void* context,
                                          topicconf_subscription** subscription, topicconf_error* error);
/* Sets what `topics --describe` shows of a partition. A `leader` of -1 is none. */
topicconf_code topicconf_broker_publish_state(topicconf_broker* broker, const char* name, int32_t partition,
                                              int32_t leader, const int32_t* isr, size_t count,
                                              topicconf_error* error);

/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
