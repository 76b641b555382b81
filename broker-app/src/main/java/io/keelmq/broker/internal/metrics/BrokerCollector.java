package io.keelmq.broker.internal.metrics;

import io.keelmq.broker.internal.doctor.DiskForecast;
import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.inspect.Place;
import io.keelmq.broker.internal.inspect.Places;
import io.keelmq.broker.internal.stats.History;
import io.keelmq.broker.internal.stats.Traffic;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.message.internal.Names;
import io.keelmq.replication.internal.ReplicaSet;
import io.keelmq.replication.internal.ReplicaSetStatus;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.StoreCounters;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads the broker's own metrics. It blocks. */
public record BrokerCollector(
        Traffic traffic,
        History history,
        StoreMonitor store,
        DiskForecast forecast,
        Topics topics,
        Members members,
        Places places,
        MessageReader reader,
        @Nullable ReplicaSet group) {
    MetricSnapshots collect() {
        Families families = new Families();
        history.refresh();
        families.counter("messages_in", "Messages that producers have stored.", traffic.messagesIn.sum());
        families.counter("messages_out", "Messages that were pulled or popped.", traffic.messagesOut.sum());
        families.counter("out_bytes", "The bytes of their records.", traffic.bytesOut.sum());
        families.histogram("send_seconds", "From reading a send until its answer is ready.", traffic.sendLatency);
        families.histogram(
                "force_seconds", "Forcing the log to disk.", store.flushTimes().latencies());
        addStore(families);
        addTopicsAndGroups(families);
        if (group != null) {
            addReplication(families, group.status());
        }
        return families.build();
    }

    private void addReplication(Families families, ReplicaSetStatus status) {
        families.gauge(
                "raft_leader", "1 if this node leads its group.", status.node().equals(status.leader()) ? 1 : 0);
        families.gauge("raft_has_leader", "0 while this node knows of no leader.", status.leader() == null ? 0 : 1);
        families.gauge("raft_term", "Grows with each election.", status.term());
        Map<Labels, Long> up = new HashMap<>();
        Map<Labels, Long> lag = new HashMap<>();
        for (ReplicaSetStatus.Node node : status.nodes()) {
            Labels labels = Labels.of("node", node.peer().id());
            boolean takesPart =
                    node.role() == ReplicaSetStatus.Role.LEADER || node.role() == ReplicaSetStatus.Role.FOLLOWER;
            up.put(labels, takesPart && node.problem() == null ? 1L : 0L);
            if (node.lagBytes() >= 0) {
                lag.put(labels, node.lagBytes());
            }
        }
        families.gauges("raft_node_up", "Whether a node answers this one, takes part and has no problem.", up);
        families.gauges("raft_lag_bytes", "What a node's CommitLog lacks.", lag);
        families.counter(
                "raft_mended_places",
                "Damaged places that were replaced with another node's bytes.",
                store.counters().repairedFromPeers());
    }

    private void addStore(Families families) {
        StoreMonitor.LogPositions log = store.log();
        families.counter("log_written_bytes", "The end of the log.", log.written());
        families.gauge("log_bytes", "How much of the log is kept.", log.written() - log.start());
        families.gauge("log_unflushed_bytes", "Written, and not yet on disk.", log.written() - log.flushed());
        families.gauge("dispatch_lag_bytes", "Written, and not yet in queues.", log.written() - log.dispatched());
        families.gauge(
                "dispatch_lag_seconds",
                "The age of the oldest of that.",
                history.dispatchLag().toSeconds());
        families.gauge("writable", "0 while sends are refused.", store.refusal() == null ? 1 : 0);
        try {
            Disk.Space space = store.space();
            families.gauge("disk_size_bytes", "The log's file system.", space.totalBytes());
            families.gauge("disk_free_bytes", "What is free of it.", space.freeBytes());
            families.gauge(
                    "disk_full_in_seconds",
                    "At the last day's rate; infinite if retention keeps up.",
                    forecast.timeLeft(space)
                            .map(left -> (double) left.toSeconds())
                            .orElse(Double.POSITIVE_INFINITY));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        families.gauges(
                "waiting_messages",
                "Timers and retries, undecided transactions, and unacknowledged pops.",
                Map.of(
                        Labels.of("kind", "timer"), store.pendingCount(PendingRecord.TIMERS),
                        Labels.of("kind", "transaction"), store.pendingCount(PendingRecord.TRANSACTIONS),
                        Labels.of("kind", "pop"), store.pendingCount(PendingRecord.LEASES)));
        StoreCounters counters = store.counters();
        families.counters(
                "repairs",
                "Views that were rebuilt from the log.",
                Map.of(
                        Labels.of("view", "queue"),
                        counters.repairedQueues(),
                        Labels.of("view", "index"),
                        counters.repairedIndexFiles()));
        families.counter("damaged_records", "Damaged places that were met in the log.", counters.damagedRanges());
        Map<Labels, Long> expired = new HashMap<>();
        places.topicsByGroup().keySet().forEach(group -> expired.put(Labels.of("group", group), 0L));
        counters.expiredUnread().forEach((group, count) -> expired.put(Labels.of("group", group), count));
        families.counters("expired_unread_messages", "Expired before the group had read them.", expired);
    }

    private void addTopicsAndGroups(Families families) {
        Map<Labels, Long> stored = new HashMap<>();
        Map<Labels, Long> dead = new HashMap<>();
        for (TopicConfig topic : topics.all()) {
            String name = topic.name();
            if (name.startsWith(Names.DEAD_LETTER_PREFIX)) {
                dead.put(
                        Labels.of("group", name.substring(Names.DEAD_LETTER_PREFIX.length())),
                        reader.totalMessages(name));
            } else if (!topics.isSystem(name)) {
                stored.put(Labels.of("topic", name), reader.totalMessages(name));
            }
        }
        families.counters("topic_messages", "Messages that have entered the topic's queues.", stored);
        families.counters("dead_letters", "Dead letters that the group has got.", dead);

        Map<Labels, List<Place>> all = new HashMap<>();
        Map<Labels, Integer> running = new HashMap<>();
        UnaryOperator<List<Place>> withPopped = places.withPopped();
        places.topicsByGroup().forEach((group, names) -> {
            if (!Places.isSystemGroup(group)) {
                running.put(Labels.of("group", group), members.countRunning(group));
                names.forEach(topic ->
                        all.put(Labels.of("group", group, "topic", topic), withPopped.apply(places.of(group, topic))));
            }
        });
        Map<OffsetKey, Duration> ages =
                places.agesOf(all.values().stream().flatMap(List::stream).toList());
        Map<Labels, Long> lags = new HashMap<>();
        Map<Labels, Double> lagSeconds = new HashMap<>();
        all.forEach((labels, ofTopic) -> {
            lags.put(labels, Places.lagOf(ofTopic));
            Optional.ofNullable(Places.lagMillisOf(ofTopic, ages))
                    .ifPresent(millis -> lagSeconds.put(labels, (double) millis / 1000));
        });
        families.gauges("group_members", "Running members.", running);
        families.gauges(
                "group_lag_messages",
                "Uncommitted and unacknowledged messages, those that a filter will drop included.",
                lags);
        families.gauges("group_lag_seconds", "The age of the oldest of them.", lagSeconds);
    }
}
