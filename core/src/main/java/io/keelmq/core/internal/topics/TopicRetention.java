package io.keelmq.core.internal.topics;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.store.internal.state.TopicConfig;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks that no topic is promised a longer retention than the CommitLog has, because all topics share that log. */
public final class TopicRetention {
    private static final Logger LOG = LoggerFactory.getLogger(TopicRetention.class);

    private TopicRetention() {}

    /** Call this before a topic gets a retention of its own. */
    static void requireWithin(Duration logRetention, TopicConfig topic) {
        if (exceeds(topic, logRetention)) {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT,
                    "the topic %s cannot keep messages for %d hours, because fileReservedTime keeps the log for %d; raise that first"
                            .formatted(topic.name(), hoursOf(topic), logRetention.toHours()));
        }
    }

    /** Call this before the log's retention is changed. */
    public static void requireNoneLongerThan(Duration logRetention, Collection<TopicConfig> topics) {
        longestBeyond(logRetention, topics).ifPresent(topic -> {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT,
                    "fileReservedTime cannot be %d, because the topic %s keeps messages for %d hours; shorten that first"
                            .formatted(logRetention.toHours(), topic.name(), hoursOf(topic)));
        });
    }

    /**
     * At the start, the settings file or the store may already hold such a topic. The store then keeps the whole log
     * longer.
     */
    public static void warnOfLonger(Duration logRetention, Collection<TopicConfig> topics) {
        longestBeyond(logRetention, topics)
                .ifPresent(topic -> LOG.warn(
                        "fileReservedTime is {}, but the whole log is kept for {} hours, because that is the retention of the topic {}",
                        logRetention.toHours(),
                        hoursOf(topic),
                        topic.name()));
    }

    private static Optional<TopicConfig> longestBeyond(Duration logRetention, Collection<TopicConfig> topics) {
        return topics.stream()
                .filter(topic -> exceeds(topic, logRetention))
                .max(Comparator.comparingLong(TopicRetention::hoursOf));
    }

    private static boolean exceeds(TopicConfig topic, Duration logRetention) {
        return hoursOf(topic) > logRetention.toHours();
    }

    private static long hoursOf(TopicConfig topic) {
        return topic.retention().orElse(Duration.ZERO).toHours();
    }
}
