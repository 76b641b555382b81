package io.keelmq.store.internal.simulation;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Models the messages and consumer offsets that one queue should have. */
final class QueueModel {
    final TopicModel topic;
    final int id;
    /** The messages whose offset is known. */
    final NavigableMap<Long, MessageModel> messages = new TreeMap<>();
    /** By group. */
    final Map<String, PossibleValues<Long>> offsets = new TreeMap<>();
    /** By group, the offset of its reset fence. */
    final Map<String, PossibleValues<Long>> resetFences = new TreeMap<>();

    /** The offset that the next message must get. */
    long next;

    private long nextAtStart;

    QueueModel(TopicModel topic, int id) {
        this.topic = topic;
        this.id = id;
    }

    PossibleValues<Long> offsetOf(String group) {
        return offsets.computeIfAbsent(group, name -> new PossibleValues<>());
    }

    PossibleValues<Long> resetFenceOf(String group) {
        return resetFences.computeIfAbsent(group, name -> new PossibleValues<>());
    }

    /** Returns the offset below which none may be reused. */
    long certainEnd() {
        for (MessageModel message : messages.descendingMap().values()) {
            if (message.isCertain()) {
                return Math.max(nextAtStart, message.offset + 1);
            }
        }
        return nextAtStart;
    }

    /** Adopts the end of the queue after a recovery. */
    void restartAt(long end, long moment) {
        Violation.unless(end >= certainEnd(), "%s ends at %d, and had come to %d", this, end, certainEnd());
        messages.tailMap(end).values().forEach(message -> message.goneSince(moment));
        messages.tailMap(end).clear();
        next = end;
        nextAtStart = end;
    }

    @Override
    public String toString() {
        return topic.name + "#" + topic.incarnation + "/" + id;
    }
}
