package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.read.LegacyRetries;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Moves unread POP retries from the shared {@code %RETRY%<group>_<topic>} topics of RocketMQ and store format 1 to each
 * consumer group's own POP retry topic, after each start. The group's offset in the old topic tracks the progress, so
 * RocketMQ would not deliver them again either. Not thread-safe.
 */
public final class LegacyRetryMigration {
    /** One way to split a legacy topic's name into an existing group and topic. */
    private record Owner(String group, String topic) {}

    private record Source(Owner owner, List<Owner> allOwners, OffsetKey key, long next) {}

    private final DeliveryWriter deliveryWriter;
    private final RetryTopicMover retryMover;
    private final BrokerState state;
    private final QueueTable queues;
    private final MessageLookup lookups;
    private @Nullable Deque<Source> sources;

    public LegacyRetryMigration(
            DeliveryWriter deliveryWriter,
            RetryTopicMover retryMover,
            BrokerState state,
            QueueTable queues,
            MessageLookup lookups) {
        this.deliveryWriter = deliveryWriter;
        this.retryMover = retryMover;
        this.state = state;
        this.queues = queues;
        this.lookups = lookups;
    }

    /** Does one step, and returns whether there is more. */
    public boolean migrateSome() throws IOException {
        return (sources == null || !sources.isEmpty()) && deliveryWriter.runLocked(this::step);
    }

    private boolean step() throws IOException {
        Deque<Source> rest = sources != null ? sources : findSources();
        sources = rest;
        Source source = rest.peekFirst();
        if (source == null) {
            return false;
        }
        OffsetKey key = source.key();
        Topic topic = state.topic(key.topic());
        long from = Math.max(source.next(), retryMover.firstUnread(key));
        long next = topic == null ? from : retryMover.moveSome(topic, key, from, retry -> targetOf(source, retry));
        rest.removeFirst();
        if (next > from) {
            rest.addLast(new Source(source.owner(), source.allOwners(), key, next));
        }
        return true; // the timer has yet to deliver what was moved
    }

    private Deque<Source> findSources() {
        Deque<Source> found = new ArrayDeque<>();
        for (TopicConfig topic : state.topics()) {
            List<Owner> owners = LegacyRetries.mayBeIn(topic.name()) ? ownersOf(topic.name()) : List.of();
            for (Owner owner : owners) {
                queues.of(topic.name())
                        .forEach(queue -> found.add(new Source(
                                owner, owners, new OffsetKey(owner.group(), topic.name(), queue.queueId()), 0)));
            }
        }
        return found;
    }

    private List<Owner> ownersOf(String legacyTopic) {
        String name = legacyTopic.substring(Names.RETRY_PREFIX.length());
        return IntStream.range(0, name.length())
                .filter(at -> name.charAt(at) == '_')
                .mapToObj(at -> new Owner(name.substring(0, at), name.substring(at + 1)))
                .filter(owner -> state.group(owner.group()) != null && state.topic(owner.topic()) != null)
                .toList();
    }

    private RetryTopicMover.@Nullable Target targetOf(Source source, RecordView retry) throws IOException {
        Owner owner = source.owner();
        if (!LegacyRetries.mayBelongTo(retry, owner.group(), owner.topic())
                || state.delivery().wasDeletedSince(owner.topic(), retry.position())
                || state.delivery().wasGroupDeletedSince(owner.group(), retry.position())) {
            return null;
        }
        for (Owner other : source.allOwners()) { // if the retry names neither, the topic that has its original decides
            if (!other.equals(owner)
                    && LegacyRetries.mayBelongTo(retry, other.group(), other.topic())
                    && hasOriginal(other, retry)
                    && !hasOriginal(owner, retry)) {
                return null;
            }
        }
        return new RetryTopicMover.Target(Names.popRetryTopic(owner.group(), owner.topic()), owner.topic());
    }

    private boolean hasOriginal(Owner owner, RecordView retry) throws IOException {
        String id = retry.properties().value(PropertyName.UNIQ_KEY);
        return id != null && lookups.anyWithId(owner.topic(), id, 0, original -> true);
    }
}
