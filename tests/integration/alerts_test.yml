# For `promtool test rules`: a healthy agent raises nothing, and a sick one raises every alert.
rule_files: [../../deploy/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="topicconf",instance="well"}', values: 1x30}
      - {series: 'topicconf_stale_seconds{instance="well"}', values: 0x10 60 120 0x18}
      - {series: 'topicconf_invalid_topics{instance="well",state="invalid"}', values: 0x30}
      - {series: 'topicconf_lag_entries{instance="well"}', values: 0x28 50 50}
      - {series: 'topicconf_backlog_entries{instance="well"}', values: 0x20 5000x9}
      - {series: 'topicconf_resyncs_total{instance="well",cause="start"}', values: 1x30}
      - {series: 'topicconf_cache_durable{instance="well"}', values: 1x30}
      - {series: 'up{job="topicconf",instance="sick"}', values: 0x30}
      - {series: 'topicconf_stale_seconds{instance="sick"}', values: 0+60x30}
      - {series: 'topicconf_invalid_topics{instance="sick",state="untrusted"}', values: 1x30}
      - {series: 'topicconf_lag_entries{instance="sick"}', values: 9x30}
      - {series: 'topicconf_backlog_entries{instance="sick"}', values: 5000x30}
      - {series: 'topicconf_resyncs_total{instance="sick",cause="gap"}', values: 0+2x30}
      - {series: 'topicconf_cache_durable{instance="sick"}', values: 0x30}
      - {series: 'topicconf_critical_topics{instance="well"}', values: 0x30}
      - {series: 'topicconf_broker_differing_topics{instance="well",broker="1"}', values: 0x29 1}
      - {series: 'topicconf_broker_guarded{instance="well",broker="1"}', values: 1x30}
      - {series: 'topicconf_broker_guarded{instance="well",broker="2"}', values: 0x30}
      - {series: 'topicconf_critical_topics{instance="sick"}', values: 0x29 1}
      - {series: 'topicconf_broker_differing_topics{instance="sick",broker="1"}', values: 2x30}
      - {series: 'topicconf_broker_guarded{instance="sick",broker="1"}', values: 1x10 0x19}
      - {series: 'topicconf_reverts_overdue{instance="well"}', values: 0x29 1}
      - {series: 'topicconf_reverts_overdue{instance="sick"}', values: 0x25 1x4}
      - {series: 'topicconf_reverts_damaged{instance="sick"}', values: 1x30}
      - {series: 'topicconf_output_failing{instance="well",output="on-change"}', values: 0x29 1}
      - {series: 'topicconf_output_failing{instance="sick",output="export-dir"}', values: 1x30}
      - {series: 'topicconf_vanished_topics{instance="well"}', values: 1x30}
      - {series: 'topicconf_vanished_topics{instance="sick"}', values: 0x29 40}
      - {series: 'topicconf_recent_cuts{instance="well"}', values: 0x10 1x5 0x14}
      - {series: 'topicconf_recent_cuts{instance="sick"}', values: 0x29 1}
      - {series: 'topicconf_trash_dropped_bytes{instance="well",broker="1"}', values: 0x30}
      - {series: 'topicconf_trash_dropped_bytes{instance="sick",broker="1"}', values: 0x29 5000}
      - {series: 'topicconf_policy_findings{instance="well",severity="warning"}', values: 3x30}
      - {series: 'topicconf_policy_findings{instance="sick",severity="error"}', values: 1x30}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{instance="sick"}', value: 17}
