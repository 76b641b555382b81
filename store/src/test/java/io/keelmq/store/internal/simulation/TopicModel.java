package io.keelmq.store.internal.simulation;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Models one incarnation of a topic, from its creation to its deletion. An attribute distinguishes it from others of
 * the same name.
 */
final class TopicModel {
    static final String INCARNATION_ATTRIBUTE = "life";
    static final int MAX_QUEUES = 3;

    final String name;
    final int incarnation;
    final List<QueueModel> queues = IntStream.range(0, MAX_QUEUES)
            .mapToObj(id -> new QueueModel(this, id))
            .toList();

    /** The shortest retention that it was ever given. */
    long retentionMillis = Long.MAX_VALUE;

    boolean isChanging;
    boolean isBeingPurged;
    boolean mayBeDeleted;
    long deletedAt = ModelWrite.NEVER;

    TopicModel(String name, int incarnation) {
        this.name = name;
        this.incarnation = incarnation;
    }

    List<MessageModel> messages() {
        return queues.stream()
                .flatMap(queue -> queue.messages.values().stream())
                .toList();
    }

    void deletedSince(long moment) {
        mayBeDeleted = true;
        deletedAt = Math.min(deletedAt, moment);
    }
}
