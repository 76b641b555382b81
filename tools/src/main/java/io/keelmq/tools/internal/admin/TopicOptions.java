package io.keelmq.tools.internal.admin;

import io.keelmq.client.internal.admin.TopicSettings;
import io.keelmq.client.internal.send.Sender;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings that {@code topic create} and {@code topic update} take. */
final class TopicOptions {
    private static final String DEFAULT = "default";
    private static final int MAX_QUEUES = 1 << 17;

    enum Flush {
        SYNC_FLUSH,
        ASYNC_FLUSH,
        DEFAULT
    }

    @Option(
            names = "--queues",
            paramLabel = "N",
            description = "How many queues, on each broker. A new topic gets " + Sender.NEW_TOPIC_QUEUES + ".")
    @Nullable
    Integer queues;

    @Option(
            names = "--flush",
            paramLabel = "MODE",
            description = "SYNC_FLUSH, ASYNC_FLUSH, or default for the broker's flushDiskType.")
    @Nullable
    Flush flush;

    @Option(
            names = "--retention-hours",
            paramLabel = "HOURS",
            description = "Expire messages sooner than the log does, or default for with the log.")
    @Nullable
    String retentionHours;

    @Option(
            names = "--dedup-window",
            paramLabel = "TIME",
            description = "Store a resend with the same message id only once within this time, such as 10m; 0 for off.")
    @Nullable
    String dedupWindow;

    @Option(names = "--ttl", paramLabel = "TIME", description = "Do not deliver messages older than this; 0 for off.")
    @Nullable
    String timeToLive;

    @Option(
            names = "--ttl-dead-letter",
            arity = "1",
            paramLabel = "true|false",
            description = "Whether a group gets expired messages among its dead letters.")
    @Nullable
    Boolean deadLettersExpired;

    /** Null for none. */
    private static @Nullable String seconds(String option, String text) {
        Duration time = Units.parseDuration(option, text);
        if (time.toMillisPart() != 0) {
            throw new UsageException(option + " takes whole seconds, not '" + text + "'");
        }
        return time.isZero() ? null : Long.toString(time.toSeconds());
    }

    void check() {
        var unused = applyDeliveryTo(TopicSettings.of("", 1));
        if (queues != null) {
            UsageException.checkRange("--queues", queues, 1, MAX_QUEUES);
        }
        if (retentionHours != null && !retentionHours.matches("(?i)[1-9][0-9]{0,8}|" + DEFAULT)) {
            throw new UsageException(
                    "--retention-hours takes a whole number from 1, or default, not '" + retentionHours + "'");
        }
    }

    boolean isEmpty() {
        return queues == null
                && flush == null
                && retentionHours == null
                && dedupWindow == null
                && timeToLive == null
                && deadLettersExpired == null;
    }

    /** Changes what was named, and nothing else. */
    TopicSettings applyTo(TopicSettings topic) {
        TopicSettings changed = queues == null ? topic : topic.withQueues(queues);
        if (flush != null) {
            changed = changed.withAttribute(TopicSettings.FLUSH, flush == Flush.DEFAULT ? null : flush.name());
        }
        if (retentionHours != null) {
            changed = changed.withAttribute(
                    TopicSettings.RETENTION_HOURS, retentionHours.equalsIgnoreCase(DEFAULT) ? null : retentionHours);
        }
        return applyDeliveryTo(changed);
    }

    private TopicSettings applyDeliveryTo(TopicSettings topic) {
        TopicSettings changed = topic;
        if (dedupWindow != null) {
            changed = changed.withAttribute(TopicSettings.DEDUP_SECONDS, seconds("--dedup-window", dedupWindow));
        }
        if (timeToLive != null) {
            changed = changed.withAttribute(TopicSettings.TTL_SECONDS, seconds("--ttl", timeToLive));
        }
        if (deadLettersExpired != null) {
            changed = changed.withAttribute(TopicSettings.TTL_DEAD_LETTER, deadLettersExpired ? "true" : null);
        }
        return changed;
    }
}
