package io.keelmq.tools.internal.admin;

import io.keelmq.client.internal.admin.TopicSettings;
import io.keelmq.client.internal.send.Sender;
import io.keelmq.tools.internal.UsageException;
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

    void check() {
        if (queues != null) {
            UsageException.checkRange("--queues", queues, 1, MAX_QUEUES);
        }
        if (retentionHours != null && !retentionHours.matches("(?i)[1-9][0-9]{0,8}|" + DEFAULT)) {
            throw new UsageException(
                    "--retention-hours takes a whole number from 1, or default, not '" + retentionHours + "'");
        }
    }

    boolean isEmpty() {
        return queues == null && flush == null && retentionHours == null;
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
        return changed;
    }
}
