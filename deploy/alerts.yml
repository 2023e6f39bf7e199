# Prometheus alerts for topicconfd. They expect a scrape job named topicconf.
groups:
  - name: topicconf
    rules:
      - alert: TopicconfDown
        expr: up{job="topicconf"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The agent does not answer, so writers that wait for it will time out.
      - alert: TopicconfStale
        expr: topicconf_stale_seconds > 300
        labels: {severity: critical}
        annotations:
          summary: The agent has been out of sync for five minutes. `topicconf status` says why.
      - alert: TopicconfDamageReachesBrokers
        expr: topicconf_critical_topics > 0
        labels: {severity: critical}
        annotations:
          summary: >-
            A stored config is unusable, and a Kafka broker with no guard may be deleting the topic's records, or
            fail at its next start. `topicconf status` gives the command that mends it.
      - alert: TopicconfInvalidTopics
        expr: sum without (state) (topicconf_invalid_topics) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A stored config is unusable, and nothing has mended it. `topicconf status` gives the command.
      - alert: TopicconfLogsDiffer
        expr: topicconf_broker_differing_topics > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A broker's logs run another config than ZooKeeper's. `topicconf doctor` names the topics.
      - alert: TopicconfGuardLost
        expr: topicconf_broker_guarded == 0 and max_over_time(topicconf_broker_guarded[1d]) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A broker that was guarded within the last day is now unguarded, or partly so. Its log says why.
      - alert: TopicconfLagging
        expr: min_over_time(topicconf_lag_entries[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The agent is not keeping up with the change log.
      - alert: TopicconfBacklog
        expr: topicconf_backlog_entries > 1000
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: The change log is long enough to slow Kafka's brokers. Look for a writer in a loop.
      - alert: TopicconfResyncing
        expr: sum without (cause) (increase(topicconf_resyncs_total[15m])) > 10
        labels: {severity: warning}
        annotations:
          summary: The agent keeps reading every topic again.
      - alert: TopicconfCacheInMemory
        expr: topicconf_cache_durable == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The cache is not being written, so a restart during an outage would serve old configs or none.
      - alert: TopicconfOutputFailing
        expr: topicconf_output_failing > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The cache file, the exported files, the hook or the audit log is failing. `topicconf status` says why.
      - alert: TopicconfTopicsVanished
        expr: topicconf_vanished_topics >= 3
        labels: {severity: critical}
        annotations:
          summary: >-
            Topics have left ZooKeeper with no deletion marker. Restart no broker, and follow the runbook "Znodes were
            damaged or deleted".
      - alert: TopicconfPolicyBroken
        expr: topicconf_policy_findings{severity="error"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A topic breaks a rule that the policy enforces. Run topicconf lint.
      - alert: TopicconfRevertOverdue
        expr: topicconf_reverts_overdue > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A temporary value is in force past its time, and may be deleting data. `topicconf status` says why.
      - alert: TopicconfRevertDamaged
        expr: topicconf_reverts_damaged > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A temporary value will never be undone, as its record is damaged. Run `topicconf reverts`.
      - alert: TopicconfRecordsAtRisk
        expr: topicconf_recent_cuts > 0
        labels: {severity: critical}
        annotations:
          summary: >-
            Another tool has cut or deleted a topic. `topicconf status` gives the time that is left, and the commands
            that undo or accept it.
      - alert: TopicconfTrashDropped
        expr: topicconf_trash_dropped_bytes > 0
        labels: {severity: warning}
        annotations:
          summary: A broker's trash has run out of room, so some records cannot come back. Run `topicconf trash`.
