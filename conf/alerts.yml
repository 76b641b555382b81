# Example alert rules for Prometheus, for a job named keelmq that scrapes /metrics on httpListenPort.
# On any of them, bin/admin.sh doctor gives the cause and the fix.
groups:
  - name: keelmq
    rules:
      - alert: KeelMQDown
        expr: up{job="keelmq"} == 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} does not respond" }
      - alert: KeelMQRefusesSends
        expr: keelmq_writable == 0
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} refuses sends: its disk is full, or an fsync has failed" }
      - alert: KeelMQDiskFilling
        expr: keelmq_disk_full_in_seconds < 24 * 3600
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "The disk of {{ $labels.instance }} is full in {{ $value | humanizeDuration }}" }
      - alert: KeelMQDamagedRecords
        expr: keelmq_damaged_records_total > 0
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} has skipped damaged messages" }
      - alert: KeelMQViewsRepaired
        expr: increase(keelmq_repairs_total[1h]) > 0
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} has rebuilt a {{ $labels.view }} from its log" }
      - alert: KeelMQSlowForces
        expr: histogram_quantile(0.99, rate(keelmq_force_seconds_bucket[5m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "The disk of {{ $labels.instance }} takes {{ $value | humanizeDuration }} for an fsync" }
      - alert: KeelMQDispatcherBehind
        expr: keelmq_dispatch_lag_seconds > 3
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "New messages on {{ $labels.instance }} do not reach their queues" }
      - alert: KeelMQNoLeader
        expr: keelmq_raft_has_leader == 0
        for: 30s
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} knows of no leader" }
      - alert: KeelMQNodeAway
        expr: (keelmq_raft_node_up == 0 or keelmq_raft_lag_bytes > 64 * 1024 * 1024) and on (instance) keelmq_raft_leader == 1
        for: 2m
        labels: { severity: warning }
        annotations: { summary: "Node {{ $labels.node }} does not keep up with {{ $labels.instance }}" }
      - alert: KeelMQGroupBehind
        expr: keelmq_group_lag_seconds > 600 unless on (instance) keelmq_raft_leader == 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Group {{ $labels.group }} is {{ $value | humanizeDuration }} behind in {{ $labels.topic }}" }
      - alert: KeelMQDeadLetters
        expr: >-
          increase(keelmq_dead_letters_total[15m]) > 0
          or (keelmq_dead_letters_total > 0 unless keelmq_dead_letters_total offset 15m)
        labels: { severity: warning }
        annotations: { summary: "Group {{ $labels.group }} has new dead letters" }
      - alert: KeelMQExpiredUnread
        expr: keelmq_expired_unread_messages_total > 0
        labels: { severity: critical }
        annotations: { summary: "Messages have expired before group {{ $labels.group }} read them" }
