package io.keelmq.core.internal.topics;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Holds what a send needs to know about its topic, such as its queues and flush mode. It may be cached while {@link
 * #isCurrent} is true.
 */
public final class SendTarget {
    private final Topic topic;
    private final TopicConfig stored;
    private final TopicConfig config;
    private final boolean syncFlush;
    private final boolean deduplicates;
    private final @Nullable String retryGroup;

    SendTarget(Topic topic, @Nullable TopicConfig builtIn) {
        this.topic = topic;
        stored = topic.config();
        config = builtIn == null ? stored : builtIn;
        syncFlush = topic.isSync();
        deduplicates = !stored.dedupWindow().isZero();
        retryGroup = stored.name().startsWith(Names.RETRY_PREFIX) ? Names.groupOfRetryTopic(stored.name()) : null;
    }

    public boolean deduplicates() {
        return deduplicates;
    }

    /** The group whose retry topic this is; null for any other topic. */
    public @Nullable String retryGroup() {
        return retryGroup;
    }

    @SuppressWarnings("ReferenceEquality") // every change replaces the config object
    public boolean isCurrent() {
        return !topic.isDeleted() && topic.config() == stored;
    }

    public Topic topic() {
        return topic;
    }

    /** Whether sends to the topic wait for a flush. */
    public boolean isSyncFlush() {
        return syncFlush;
    }

    /** Returns the queue that a send goes to, or throws. A negative id leaves the choice to the broker. */
    public int queueFor(int requested) {
        if ((config.perm() & TopicConfig.PERM_WRITE) == 0 || config.writeQueues() == 0) {
            throw new BrokerException(
                    Status.FORBIDDEN,
                    "the topic %s is read-only: its perm is %d and it has %d write queues"
                            .formatted(config.name(), config.perm(), config.writeQueues()));
        }
        if (requested >= config.queues()) {
            throw TopicRegistry.noSuchQueue(config.name(), requested, config.queues());
        }
        return requested >= 0 ? requested : ThreadLocalRandom.current().nextInt(config.writeQueues());
    }
}
