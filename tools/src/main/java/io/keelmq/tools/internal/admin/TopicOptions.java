package io.keelmq.tools.internal.admin;

import io.keelmq.client.TopicSpec;
import io.keelmq.message.internal.Names;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Defines the options of {@code topic create} and {@code topic update}, and converts them to a topic spec. */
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
            description = "How many queues, on each broker. A new topic gets " + TopicSpec.DEFAULT_QUEUES + ".")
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
            description = "Expire messages sooner than the log does, or default for the broker's retention.")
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

    @Option(
            names = "--rehash-keys",
            description =
                    "Spread ordering keys over the current queues. First stop their producers and wait until there is no lag.")
    boolean rehashKeys;

    /** Returns a spec with only the settings that were given. */
    TopicSpec specOf(String topic) {
        UsageException.check(Names.topicProblem(topic));
        TopicSpec spec = TopicSpec.of(topic);
        if (queues != null) {
            spec = spec.queues((int) UsageException.checkRange("--queues", queues, 1, MAX_QUEUES));
        }
        if (flush != null) {
            spec = spec.attribute(TopicSpec.FLUSH_MODE, flush == Flush.DEFAULT ? "" : flush.name());
        }
        if (retentionHours != null) {
            spec = spec.attribute(TopicSpec.RETENTION_HOURS, hours(retentionHours));
        }
        if (dedupWindow != null) {
            spec = spec.attribute(TopicSpec.DEDUP_WINDOW_SECONDS, seconds("--dedup-window", dedupWindow));
        }
        if (timeToLive != null) {
            spec = spec.attribute(TopicSpec.TTL_SECONDS, seconds("--ttl", timeToLive));
        }
        if (deadLettersExpired != null) {
            spec = spec.attribute(TopicSpec.TTL_DEAD_LETTER, deadLettersExpired ? "true" : "");
        }
        return rehashKeys ? spec.attribute(TopicSpec.ORDERING_QUEUES, "") : spec;
    }

    private static String hours(String text) {
        if (!text.matches("(?i)[1-9][0-9]{0,8}|" + DEFAULT)) {
            throw new UsageException("--retention-hours takes a whole number from 1, or default, not '" + text + "'");
        }
        return text.equalsIgnoreCase(DEFAULT) ? "" : text;
    }

    private static String seconds(String option, String text) {
        Duration time = Units.parseDuration(option, text);
        if (time.toMillisPart() != 0) {
            throw new UsageException(option + " takes whole seconds, not '" + text + "'");
        }
        return time.isZero() ? "" : Long.toString(time.toSeconds());
    }
}
