package io.keelmq.store.internal.simulation;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.ResetFence;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.state.ValueKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Records everything that the simulation asked of the store and what the store acknowledged, and checks the store
 * against that. It knows nothing of the store's implementation.
 */
final class StoreModel {
    static final List<String> TOPICS = List.of("orders", "../Clicks @+\\é\1" + ".".repeat(120));
    static final String LIVE_KEY = "brokerPermission";
    static final ValueKey VALUE_KEY = new ValueKey("ORDER_TOPIC_CONFIG", "orders");
    static final List<String> GROUPS = List.of("billing", "audit.eu@+ 审计");

    /** By id. */
    final List<MessageModel> messages = new ArrayList<>();
    /** By incarnation number. */
    final List<TopicModel> incarnations = new ArrayList<>();

    final Map<String, PossibleValues<TopicConfig>> topics = new TreeMap<>();
    final Map<String, PossibleValues<GroupConfig>> groups = new TreeMap<>();
    final PossibleValues<String> liveSetting = new PossibleValues<>();
    final PossibleValues<String> nameServiceValue = new PossibleValues<>();

    final JobModel jobs = new JobModel();

    /** Until the simulation damages a derived file, no repair may happen, because it would hide a missing flush. */
    boolean indexesMayBeDamaged;

    private long moment = ModelWrite.LONG_AGO;
    private long flushedAt = ModelWrite.LONG_AGO;

    StoreModel() {
        TOPICS.forEach(name -> topics.put(name, new PossibleValues<>()));
        GROUPS.forEach(name -> groups.put(name, new PossibleValues<>()));
    }

    /** A moment after all earlier ones. */
    long now() {
        return ++moment;
    }

    /** Notes that everything written by this moment is on disk. */
    void flushed(long writtenAt) {
        flushedAt = Math.max(flushedAt, writtenAt);
    }

    TopicModel incarnationOf(TopicConfig config) {
        String incarnation = config.attributes().get(TopicModel.INCARNATION_ATTRIBUTE);
        Violation.unless(incarnation != null, "nobody created %s", config);
        return incarnations.get(Integer.parseInt(incarnation));
    }

    void losePower() {
        jobs.losePower(flushedAt);
        messages.forEach(message -> message.losePower(flushedAt));
        for (TopicModel topic : incarnations) {
            topic.queues.forEach(queue -> queue.offsets.values().forEach(offset -> offset.losePower(flushedAt)));
            topic.queues.forEach(queue -> queue.resetFences.values().forEach(fence -> fence.losePower(flushedAt)));
        }
    }

    /** Checks a store that has just opened. Whatever it has kept, it must keep from now on. */
    void compareAtStart(MessageStore store) {
        flushed(now());
        groups.forEach((name, group) -> group.requireAndSettle(store.metadata().group(name), name));
        StateChange.PutSetting live = store.settings().all().get(LIVE_KEY);
        liveSetting.requireAndSettle(live == null ? null : live.value(), LIVE_KEY);
        nameServiceValue.requireAndSettle(store.metadata().values().get(VALUE_KEY), VALUE_KEY.toString());
        topics.forEach((name, setting) -> {
            Topic topic = store.metadata().topic(name);
            setting.requireAndSettle(topic == null ? null : topic.config(), name);
            TopicModel alive = topic == null ? null : incarnationOf(topic.config());
            incarnations.stream()
                    .filter(incarnation -> incarnation.name.equals(name) && !incarnation.equals(alive))
                    .forEach(incarnation -> incarnation.deletedSince(now()));
            if (alive == null) {
                requireNoTrace(store, name);
            } else {
                indexesMayBeDamaged |= alive.mayBeDeleted; // its files are deleted before the deletion is flushed
                alive.mayBeDeleted = false;
                alive.queues.forEach(queue -> compareAtStart(store, queue));
            }
        });
    }

    private void compareAtStart(MessageStore store, QueueModel queue) {
        long certainEnd = queue.certainEnd();
        queue.restartAt(store.reader().maxOffset(queue.topic.name, queue.id), now());
        for (String group : GROUPS) {
            OptionalLong committed = store.offsets().committed(group, queue.topic.name, queue.id);
            PossibleValues<Long> offset = queue.offsetOf(group);
            compareResetFence(store, queue, group);
            if (committed.isEmpty()) {
                offset.requireAndSettle(null, group + " in " + queue);
                continue;
            }
            long found = committed.getAsLong();
            Violation.unless(found <= queue.next, "%s is at %d, beyond the end of %s", group, found, queue);
            boolean clamped =
                    found >= certainEnd && offset.possible().stream().anyMatch(value -> value != null && value > found);
            if (clamped) {
                offset.settle(found);
            }
            offset.requireAndSettle(found, group + " in " + queue);
        }
    }

    /** Recovery may release a fence by moving an offset that is beyond the end of its queue. */
    private static void compareResetFence(MessageStore store, QueueModel queue, String group) {
        ResetFence fence = store.offsets().resetFence(new OffsetKey(group, queue.topic.name, queue.id));
        PossibleValues<Long> expected = queue.resetFenceOf(group);
        if (expected.possible().stream().anyMatch(offset -> offset != null && offset > queue.next)) {
            expected.propose(null);
        }
        expected.requireAndSettle(fence == null ? null : fence.offset(), "the reset of " + group + " in " + queue);
    }

    /** For a topic that is absent or new. */
    static void requireNoTrace(MessageStore store, String topic) {
        for (int id = 0; id < TopicModel.MAX_QUEUES; id++) {
            Violation.unless(store.reader().maxOffset(topic, id) == 0, "a queue of the deleted %s is left", topic);
            for (String group : GROUPS) {
                Violation.unless(
                        store.offsets().committed(group, topic, id).isEmpty(),
                        "an offset in the deleted %s is left",
                        topic);
            }
        }
    }

    /** Checks a record that a read has returned, and updates the model with it. */
    MessageModel served(RecordView record, long readStartedAt) {
        int id = record.flag();
        Violation.unless(id >= 0 && id < messages.size(), "nobody sent the record at %d", record.position());
        MessageModel message = messages.get(id);
        QueueModel queue = message.queue;
        Violation.unless(
                message.payload.matches(record)
                        && record.properties()
                                .text()
                                .equals(message.writeTo(new MessageDraft())
                                        .properties()
                                        .text())
                        && record.topic().equals(queue.topic.name)
                        && record.queueId() == queue.id,
                "%s has changed",
                message);
        Violation.unless(message.goneAt > readStartedAt, "%s was refused, purged or lost, and is back", message);
        Violation.unless(queue.topic.deletedAt > readStartedAt, "%s is of a deleted topic", message);
        if (message.offset == MessageModel.UNKNOWN) { // the process died in the send
            message.offset = record.queueOffset();
            message.position = record.position();
            MessageModel rival = queue.messages.put(message.offset, message);
            Violation.unless(rival == null, "%s has the offset of %s", message, rival);
        }
        Violation.unless(
                record.queueOffset() == message.offset && record.position() == message.position,
                "%s has moved to offset %d, position %d",
                message,
                record.queueOffset(),
                record.position());
        if (!message.isCertain()) { // it has survived a recovery
            message.writtenAt = ModelWrite.LONG_AGO;
        } else if (message.hiddenUntilFlushed) {
            flushed(message.writtenAt);
        }
        return message;
    }

    /** Checks a message that a read should have returned if it were there. */
    void missed(MessageModel message, String read) {
        Violation.unless(!message.mustBeThere(), "%s misses %s", read, message);
        if (!message.queue.topic.mayBeDeleted && !message.mayExpire) {
            message.goneSince(now());
        }
    }
}
