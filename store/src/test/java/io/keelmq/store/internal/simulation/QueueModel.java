package io.keelmq.store.internal.simulation;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What a queue should hold. */
final class QueueModel {
    final TopicModel topic;
    final int id;
    /** Those whose offset is known. */
    final NavigableMap<Long, Message> messages = new TreeMap<>();
    /** By group. */
    final Map<String, Setting<Long>> offsets = new TreeMap<>();
    /** By group, the offset at which a reset holds it. */
    final Map<String, Setting<Long>> resetFences = new TreeMap<>();

    /** The offset that the next message must get. */
    long next;

    private long nextAtStart;

    QueueModel(TopicModel topic, int id) {
        this.topic = topic;
        this.id = id;
    }

    Setting<Long> offsetOf(String group) {
        return offsets.computeIfAbsent(group, name -> new Setting<>());
    }

    Setting<Long> resetFenceOf(String group) {
        return resetFences.computeIfAbsent(group, name -> new Setting<>());
    }

    /** No offset before this one may be given out again. */
    long certainEnd() {
        for (Message message : messages.descendingMap().values()) {
            if (message.isCertain()) {
                return Math.max(nextAtStart, message.offset + 1);
            }
        }
        return nextAtStart;
    }

    /** Takes the end that a recovery came to. */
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
