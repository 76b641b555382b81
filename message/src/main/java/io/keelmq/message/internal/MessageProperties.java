package io.keelmq.message.internal;

import java.util.List;

/**
 * Names the message properties that the broker uses outside the hot path, and drops optional ones from a message that
 * has grown too large.
 */
public final class MessageProperties {
    public static final String REAL_TOPIC = "REAL_TOPIC";
    public static final String REAL_QUEUE = "REAL_QID";
    public static final String RETRY_TOPIC = "RETRY_TOPIC";
    public static final String ORIGIN_MESSAGE_ID = "ORIGIN_MESSAGE_ID";
    public static final String ORIGIN_GROUP = "ORIGIN_GROUP";
    public static final String FIRST_POP_TIME = "1ST_POP_TIME";
    public static final String PRODUCER_GROUP = "PGROUP";
    public static final String TRANSACTION_ID = "__transactionId__";
    public static final String TRANSACTION_CHECKS = "TRANSACTION_CHECK_TIMES";
    public static final String TRANSACTION_IMMUNITY_SECONDS = "CHECK_IMMUNITY_TIME_IN_SECONDS";
    public static final String TIMER_OUT = "TIMER_OUT_MS";
    public static final String TIMER_ENQUEUE = "TIMER_ENQUEUE_MS";
    public static final String TIMER_DEQUEUE = "TIMER_DEQUEUE_MS";

    /** Why a message is a dead letter. */
    public static final String DEAD_REASON = "KEEL_DEAD_REASON";

    /** When a retry expires: at the same time as its original. */
    public static final String EXPIRES_AT = "KEEL_EXPIRES_AT";

    /**
     * The property bytes that a producer must leave free, so that the message can be delayed, retried and
     * dead-lettered.
     */
    public static final int RESERVED_BYTES = 448;

    /** The part of that reserve that must still be free in a pending record. */
    public static final int PENDING_RESERVED_BYTES = 96;

    /** The properties that nothing depends on, least useful first. */
    private static final List<String> DISPENSABLE = List.of(
            "MIN_OFFSET",
            "MAX_OFFSET",
            "CONSUME_START_TIME",
            "WAIT",
            PropertyName.MSG_REGION.text(),
            PropertyName.TRACE_ON.text(),
            TIMER_ENQUEUE,
            TIMER_DEQUEUE,
            FIRST_POP_TIME,
            TRANSACTION_ID,
            "RECONSUME_TIME",
            "MAX_RECONSUME_TIMES",
            DEAD_REASON,
            ORIGIN_MESSAGE_ID,
            ORIGIN_GROUP,
            PropertyName.CLUSTER.text());

    private MessageProperties() {}

    /** Drops optional properties until the rest fits in {@code maxBytes}, and returns whether it does. */
    public static boolean dropOptionalToFit(PropertyBuffer properties, int maxBytes) {
        for (int i = 0; i < DISPENSABLE.size() && properties.length() > maxBytes; i++) {
            properties.remove(DISPENSABLE.get(i));
        }
        return properties.length() <= maxBytes;
    }
}
