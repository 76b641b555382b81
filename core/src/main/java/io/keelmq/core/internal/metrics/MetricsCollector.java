package io.keelmq.core.internal.metrics;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.core.internal.cluster.ReplicaSet;
import io.keelmq.core.internal.cluster.ReplicaSetStatus;
import io.keelmq.core.internal.doctor.DiskForecast;
import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.inspect.LagCalculator;
import io.keelmq.core.internal.inspect.QueueProgress;
import io.keelmq.core.internal.stats.TrafficCounters;
import io.keelmq.core.internal.stats.TrafficHistory;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.LatencyHistogram;
import io.keelmq.store.internal.support.StoreCounters;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads the broker's metrics from the store, the groups and the replica set, and passes them to a {@link MetricSink}.
 * It blocks.
 */
public record MetricsCollector(
        TrafficCounters traffic,
        TrafficHistory history,
        StoreMonitor store,
        DiskForecast forecast,
        TopicRegistry topics,
        GroupMembers members,
        LagCalculator lag,
        MessageReader reader,
        @Nullable ReplicaSet replicaSet) {
    void collect(MetricSink sink) {
        history.refresh();
        sink.counter("messages_in", "Messages that producers have stored.", traffic.messagesIn.sum());
        sink.counter("messages_out", "Messages that were pulled or popped.", traffic.messagesOut.sum());
        sink.counter("out_bytes", "The bytes of their records.", traffic.bytesOut.sum());
        addHistogram(sink, "send_seconds", "From reading a send until its response is ready.", traffic.sendLatency);
        addHistogram(
                sink,
                "force_seconds",
                "Flushing the log to disk.",
                store.flushTimes().latencies());
        addStore(sink);
        addTopicsAndGroups(sink);
        if (replicaSet != null) {
            addReplication(sink, replicaSet.status());
        }
    }

    private static void addHistogram(MetricSink sink, String name, String help, LatencyHistogram latencies) {
        sink.histogram(name, help, latencies.upperBoundsSeconds(), latencies.counts(), latencies.sumSeconds());
    }

    private void addReplication(MetricSink sink, ReplicaSetStatus status) {
        sink.gauge(
                "raft_leader",
                "1 if this node leads its replica set.",
                status.node().equals(status.leader()) ? 1 : 0);
        sink.gauge("raft_has_leader", "0 while this node knows of no leader.", status.leader() == null ? 0 : 1);
        sink.gauge("raft_term", "Grows with each election.", status.term());
        Map<List<String>, Long> up = new HashMap<>();
        Map<List<String>, Long> lagBytes = new HashMap<>();
        for (ReplicaSetStatus.Node node : status.nodes()) {
            List<String> labels = List.of("node", node.peer().id());
            boolean takesPart =
                    node.role() == ReplicaSetStatus.Role.LEADER || node.role() == ReplicaSetStatus.Role.FOLLOWER;
            up.put(labels, takesPart && node.problem() == null ? 1L : 0L);
            if (node.lagBytes() >= 0) {
                lagBytes.put(labels, node.lagBytes());
            }
        }
        sink.gauges(
                "raft_node_up",
                "Whether a node responds to this one, is a leader or follower, and has no problem.",
                up);
        sink.gauges("raft_lag_bytes", "What a node's CommitLog lacks.", lagBytes);
        sink.counter(
                "raft_mended_places",
                "Damaged ranges that were replaced with another node's bytes.",
                store.counters().repairedFromPeers());
    }

    private void addStore(MetricSink sink) {
        StoreMonitor.LogPositions log = store.log();
        sink.counter("log_written_bytes", "The end of the log.", log.written());
        sink.gauge("log_bytes", "How much of the log is kept.", log.written() - log.start());
        sink.gauge("log_unflushed_bytes", "Written, and not yet on disk.", log.written() - log.flushed());
        sink.gauge("dispatch_lag_bytes", "Written, and not yet in queues.", log.written() - log.dispatched());
        sink.gauge(
                "dispatch_lag_seconds",
                "The age of the oldest of that.",
                history.dispatchLag().toSeconds());
        sink.gauge("writable", "0 while sends are refused.", store.refusal() == null ? 1 : 0);
        try {
            Disk.Space space = store.space();
            sink.gauge("disk_size_bytes", "The log's file system.", space.totalBytes());
            sink.gauge("disk_free_bytes", "What is free of it.", space.freeBytes());
            sink.gauge(
                    "disk_full_in_seconds",
                    "At the last day's rate; infinite if retention keeps up.",
                    forecast.timeLeft(space)
                            .map(left -> (double) left.toSeconds())
                            .orElse(Double.POSITIVE_INFINITY));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        sink.gauges(
                "waiting_messages",
                "Timers and retries, undecided transactions, and unacknowledged pops.",
                Map.of(
                        List.of("kind", "timer"), store.pendingCount(PendingRecord.TIMERS),
                        List.of("kind", "transaction"), store.pendingCount(PendingRecord.TRANSACTIONS),
                        List.of("kind", "pop"), store.pendingCount(PendingRecord.LEASES)));
        StoreCounters counters = store.counters();
        sink.counters(
                "repairs",
                "Derived indexes that were rebuilt from the log.",
                Map.of(
                        List.of("view", "queue"),
                        counters.repairedQueues(),
                        List.of("view", "index"),
                        counters.repairedIndexFiles()));
        sink.counter("damaged_records", "Damaged ranges that were found in the log.", counters.damagedRanges());
    }

    private void addTopicsAndGroups(MetricSink sink) {
        Map<List<String>, Long> stored = new HashMap<>();
        Map<List<String>, Long> dead = new HashMap<>();
        for (TopicConfig topic : topics.all()) {
            String name = topic.name();
            if (name.startsWith(Names.DEAD_LETTER_PREFIX)) {
                String group = name.substring(Names.DEAD_LETTER_PREFIX.length());
                if (lag.isMonitored(group)) {
                    dead.put(List.of("group", group), reader.totalMessages(name));
                }
            } else if (!topics.isSystem(name)) {
                stored.put(List.of("topic", name), reader.totalMessages(name));
            }
        }
        sink.counters("topic_messages", "Messages that have entered the topic's queues.", stored);
        sink.counters("dead_letters", "Dead letters that the group has got.", dead);

        Map<List<String>, List<QueueProgress>> all = new HashMap<>();
        Map<List<String>, Integer> running = new HashMap<>();
        Map<List<String>, Long> expired = new HashMap<>();
        UnaryOperator<List<QueueProgress>> withPopped = lag.withPopped();
        lag.topicsByGroup().forEach((group, names) -> {
            if (lag.isMonitored(group)) {
                expired.put(List.of("group", group), 0L);
                running.put(List.of("group", group), members.countRunning(group));
                names.forEach(topic ->
                        all.put(List.of("group", group, "topic", topic), withPopped.apply(lag.of(group, topic))));
            }
        });
        store.counters().expiredUnread().forEach((group, count) -> {
            if (lag.isMonitored(group)) {
                expired.put(List.of("group", group), count);
            }
        });
        sink.counters("expired_unread_messages", "Expired before the group had read them.", expired);
        Map<OffsetKey, Duration> ages =
                lag.agesOf(all.values().stream().flatMap(List::stream).toList());
        Map<List<String>, Long> lags = new HashMap<>();
        Map<List<String>, Double> lagSeconds = new HashMap<>();
        all.forEach((labels, ofTopic) -> {
            lags.put(labels, LagCalculator.lagOf(ofTopic));
            Optional.ofNullable(LagCalculator.lagMillisOf(ofTopic, ages))
                    .ifPresent(millis -> lagSeconds.put(labels, (double) millis / 1000));
        });
        sink.gauges("group_members", "Running members.", running);
        sink.gauges(
                "group_lag_messages",
                "Uncommitted and unacknowledged messages, those that a filter will drop included.",
                lags);
        sink.gauges("group_lag_seconds", "The age of the oldest of them.", lagSeconds);
    }
}
