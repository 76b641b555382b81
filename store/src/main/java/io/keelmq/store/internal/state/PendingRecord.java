package io.keelmq.store.internal.state;

import static java.util.Objects.requireNonNullElse;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.NameEscapes;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.config.FlushMode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the fields of a pending record: a delayed message, half message or POP lease that is stored in
 * {@link Names#PENDING_TOPIC} until it is due or decided. Each kind has its own queue, whose entries hold the due
 * times. Kind and queue offset form the <i>pending id</i>. The record is pending until a later record <i>settles</i>
 * that id.
 */
public final class PendingRecord {
    public static final int TIMERS = 0;
    public static final int TRANSACTIONS = 1;
    public static final int LEASES = 2;
    public static final int KINDS = 3;

    /**
     * The due time of a record that only a commit or rollback ends. {@link Long#MAX_VALUE} itself marks a lost queue
     * entry.
     */
    public static final long NEVER = Long.MAX_VALUE - 1;

    /**
     * Clients can neither read nor write it. Its records take effect at once, and are flushed as their destinations
     * require.
     */
    public static final TopicConfig TOPIC = new TopicConfig(
            Names.PENDING_TOPIC,
            KINDS,
            KINDS,
            0,
            "SINGLE_TAG",
            0,
            false,
            Map.of(TopicConfig.FLUSH_ATTRIBUTE, FlushMode.ASYNC_FLUSH.name()));

    private static final String DUE = "__KEEL_DUE";
    private static final String FIRST_POSITION = "__KEEL_FIRST";
    private static final String ADVANCE = "__KEEL_ADVANCE";
    private static final int KIND_SHIFT = 56;

    private PendingRecord() {}

    public static long id(int kind, long offset) {
        return (long) kind << KIND_SHIFT | offset;
    }

    public static long idOf(RecordView record) {
        return id(record.queueId(), record.queueOffset());
    }

    public static int kindOf(long id) {
        return (int) (id >>> KIND_SHIFT);
    }

    public static long offsetOf(long id) {
        return id & ((1L << KIND_SHIFT) - 1);
    }

    /**
     * Returns the due time of a delay. It adds 1 ms because the clock rounds down, and nothing may be delivered early.
     */
    public static long dueAfter(long nowMillis, long delayMillis) {
        return nowMillis + 1 + delayMillis;
    }

    /** Turns a message into a pending record for this destination. */
    public static void makePending(MessageDraft message, String topic, int queueId, long dueMillis) {
        clearPending(message);
        message.properties()
                .putName(MessageProperties.REAL_TOPIC, topic)
                .put(MessageProperties.REAL_QUEUE, queueId)
                .put(DUE, Math.min(dueMillis, NEVER));
    }

    /** Removes the properties that only a pending record has. */
    public static void clearPending(MessageDraft message) {
        message.properties().remove(DUE).remove(FIRST_POSITION).remove(ADVANCE);
    }

    /** Removes the properties that only a pending record has, and sets its due time. */
    public static void clearPendingExceptDueTime(MessageDraft message, long dueMillis) {
        clearPending(message);
        message.properties().put(DUE, dueMillis);
    }

    /** Makes a copy of a pending record replace the original, with this due time. */
    public static void supersede(MessageDraft copy, RecordView record, long dueMillis) {
        copy.properties().remove(ADVANCE).put(DUE, dueMillis).put(FIRST_POSITION, originalPositionOf(record));
        copy.link(RecordLink.settling(idOf(record)));
    }

    public static void setOriginalPosition(MessageDraft message, long position) {
        message.properties().put(FIRST_POSITION, position);
    }

    /** Returns the position that the record had before it was first copied. */
    public static long originalPositionOf(RecordView record) {
        return record.properties().number(FIRST_POSITION, record.position());
    }

    public static long dueOf(RecordView record) {
        return record.properties().number(DUE, 0);
    }

    public static String topicOf(RecordView record) {
        return requireNonNullElse(record.properties().name(MessageProperties.REAL_TOPIC), "");
    }

    public static int queueIdOf(RecordView record) {
        return (int) record.properties().number(MessageProperties.REAL_QUEUE, 0);
    }

    /** Makes a pending record advance a consumer offset atomically: either both take effect, or neither. */
    public static void advanceWith(MessageDraft message, StateChange.AdvanceOffset advance) {
        OffsetKey key = advance.key();
        message.link(message.link() | RecordLink.ADVANCES)
                .properties()
                .put(
                        ADVANCE,
                        NameEscapes.escape(key.group()) + " " + NameEscapes.escape(key.topic()) + " " + key.queueId()
                                + " " + advance.from() + " " + advance.to());
    }

    public static StateChange.@Nullable AdvanceOffset advanceOf(RecordView record) {
        String text = RecordLink.has(record.link(), RecordLink.ADVANCES)
                        && record.topic().equals(Names.PENDING_TOPIC)
                ? record.properties().value(ADVANCE)
                : null;
        if (text == null) {
            return null;
        }
        String[] words = text.split(" ", -1);
        return new StateChange.AdvanceOffset(
                new OffsetKey(
                        NameEscapes.unescape(words[0]), NameEscapes.unescape(words[1]), Integer.parseInt(words[2])),
                Long.parseLong(words[3]),
                Long.parseLong(words[4]));
    }
}
