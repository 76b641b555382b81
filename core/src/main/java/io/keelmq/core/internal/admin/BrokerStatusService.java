package io.keelmq.core.internal.admin;

import io.keelmq.common.internal.users.Role;
import io.keelmq.core.internal.config.RuntimeSettings;
import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.stats.TopicRates;
import io.keelmq.core.internal.stats.TrafficHistory;
import io.keelmq.core.internal.stats.WindowedCounter;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TopicConfig;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Reports the broker's totals, rates and settings as typed values, for front ends that serve other brokers' admin tools. */
public final class BrokerStatusService {
    private static final Duration EARLIEST_SEARCH_TIME = Duration.ofSeconds(1);

    /** A total since the broker's start, with its growth over the last minute, hour and day. */
    public record Total(long value, WindowedCounter recent) {}

    /** The figures of the whole broker. */
    public record Figures(
            Total messagesIn,
            Total messagesOut,
            long minCommitLogOffset,
            long maxCommitLogOffset,
            long undispatchedBytes,
            double diskUsedPercent,
            long earliestStoreTimeMillis,
            long pendingTimers) {}

    private final StoreMonitor store;
    private final TopicRegistry topics;
    private final MessageReader reader;
    private final TrafficHistory history;
    private final TopicRates rates;
    private final RuntimeSettings settings;
    private final AdminExecutor executor;

    public BrokerStatusService(
            StoreMonitor store,
            TopicRegistry topics,
            MessageReader reader,
            TrafficHistory history,
            TopicRates rates,
            RuntimeSettings settings,
            AdminExecutor executor) {
        this.store = store;
        this.topics = topics;
        this.reader = reader;
        this.history = history;
        this.rates = rates;
        this.settings = settings;
        this.executor = executor;
    }

    public CompletableFuture<Figures> figures(Principal principal) {
        principal.requireRole(Role.MONITOR);
        return executor.submit(() -> {
            TrafficHistory.Sample now = history.refresh();
            StoreMonitor.LogPositions log = store.log();
            return new Figures(
                    new Total(now.messagesIn(), history.messagesIn),
                    new Total(now.messagesOut(), history.messagesOut),
                    log.start(),
                    log.written(),
                    log.written() - log.dispatched(),
                    store.space().usedPercent(),
                    earliestStoreTimeMillis(now.epochMillis()),
                    store.pendingCount(PendingRecord.TIMERS));
        });
    }

    /** Looks at as many queues as it can within a second. */
    private long earliestStoreTimeMillis(long nowMillis) {
        long earliest = nowMillis;
        long endNanos = System.nanoTime() + EARLIEST_SEARCH_TIME.toNanos();
        for (TopicConfig topic : topics.all()) {
            for (int id = 0; id < topic.queues() && endNanos - System.nanoTime() > 0; id++) {
                long millis = AdminExecutor.within(EARLIEST_SEARCH_TIME, reader.storeTimeAt(topic.name(), id, 0))
                        .orElse(-1L);
                earliest = millis < 0 ? earliest : Math.min(earliest, millis);
            }
        }
        return earliest;
    }

    /** How many messages the topic has received lately, or empty if it is unknown. */
    public CompletableFuture<Optional<WindowedCounter>> writtenTo(Principal principal, String topic) {
        principal.requireRole(Role.MONITOR);
        return executor.submit(() -> rates.ofTopic(topic));
    }

    /** How many messages of the topic the group has consumed lately, or empty if it has no offsets there. */
    public CompletableFuture<Optional<WindowedCounter>> consumedBy(Principal principal, String group, String topic) {
        principal.requireRole(Role.MONITOR);
        return executor.submit(() -> rates.ofGroup(topic, group));
    }

    /** Sizes are plain numbers of bytes. */
    public Map<String, String> settings(Principal principal) {
        principal.requireRole(Role.MONITOR);
        return settings.allInBytes();
    }

    /** Makes all the changes, or none. */
    public CompletableFuture<Map<String, String>> changeSettings(Principal principal, Map<String, String> changes) {
        // Only the start of each key is audited, because a value, or a mistyped line, may hold a secret.
        String keys =
                changes.keySet().stream().map(key -> key.split("[^\\w.]", 2)[0]).collect(Collectors.joining(" "));
        principal.requireAdminAndAudit(Map.of("keys", keys));
        return executor.submit(() -> settings.set(changes));
    }

    /** Lets the next run of retention delete expired log files, whatever the hour. */
    public void deleteExpiredFiles(Principal principal) {
        principal.requireAdminAndAudit(Map.of());
        store.retention().ignoreHourOnce();
    }

    /** Has nothing to do but to check the caller, because queue files are deleted together with the log's. */
    public void deleteExpiredQueueFiles(Principal principal) {
        principal.requireAdminAndAudit(Map.of());
    }
}
