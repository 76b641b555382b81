package io.keelmq.broker.internal.offsets;

import io.keelmq.broker.internal.network.Connection;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.Topic;
import java.util.Collections;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes a reset hold against running consumers, whose next commit would undo it. The queue's commits are ignored, and its
 * pulls are sent to the new offset, until one comes from a connection that has been told. Any thread.
 */
public final class Resets {
    private static final class Mark {
        final Topic topic;
        final long offset;
        final Set<Connection> told = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

        Mark(Topic topic, long offset) {
            this.topic = topic;
            this.offset = offset;
        }
    }

    private final Map<OffsetKey, Mark> marks = new ConcurrentHashMap<>();

    void mark(OffsetKey key, Topic topic, long offset) {
        marks.put(key, new Mark(topic, offset));
    }

    public void forget(String group) {
        marks.keySet().removeIf(key -> key.group().equals(group));
    }

    public boolean isPending(String group, String topic, int queueId) {
        return find(group, topic, queueId) != null;
    }

    /** For a pull that has just arrived. */
    public void endIfTold(String group, String topic, int queueId, Connection connection) {
        Mark mark = find(group, topic, queueId);
        if (mark != null && mark.told.contains(connection)) {
            marks.remove(new OffsetKey(group, topic, queueId), mark);
        }
    }

    /** Where a pull must be sent; empty if it may be served. */
    public OptionalLong tell(String group, String topic, int queueId, Connection connection) {
        Mark mark = find(group, topic, queueId);
        if (mark == null) {
            return OptionalLong.empty();
        }
        mark.told.add(connection);
        return OptionalLong.of(mark.offset);
    }

    private @Nullable Mark find(String group, String topic, int queueId) {
        return marks.isEmpty()
                ? null
                : marks.computeIfPresent(
                        new OffsetKey(group, topic, queueId), (key, mark) -> mark.topic.isDeleted() ? null : mark);
    }
}
