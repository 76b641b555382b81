package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.FrameView;

/**
 * Names and reads the header fields of a send, which have one-letter names in requests 310 and 320 and long names in
 * request 10.
 */
public enum SendField {
    PRODUCER_GROUP('a', "producerGroup"),
    TOPIC('b', "topic"),
    TEMPLATE_TOPIC('c', "defaultTopic"),
    NEW_TOPIC_QUEUES('d', "defaultTopicQueueNums"),
    QUEUE_ID('e', "queueId"),
    SYS_FLAG('f', "sysFlag"),
    BORN_TIME('g', "bornTimestamp"),
    FLAG('h', "flag"),
    PROPERTIES('i', "properties"),
    RECONSUME_TIMES('j', "reconsumeTimes"),
    MAX_RECONSUME_TIMES('l', "maxReconsumeTimes"),
    BATCH('m', "batch");

    private final char letter;
    private final String longName;

    SendField(char letter, String longName) {
        this.letter = letter;
        this.longName = longName;
    }

    String nameIn(int requestCode) {
        return hasLongNames(requestCode) ? longName : String.valueOf(letter);
    }

    private static boolean hasLongNames(int requestCode) {
        return requestCode == RequestCode.SEND_LONG_NAMES || requestCode == RequestCode.SEND_REPLY_LONG_NAMES;
    }

    /** Returns this field's index in the send, or {@link FrameView#ABSENT}. */
    public int indexIn(FrameView send) {
        return hasLongNames(send.code()) ? send.field(longName) : send.field(letter);
    }

    public int requiredIndexIn(FrameView send) {
        int field = indexIn(send);
        if (field == FrameView.ABSENT) {
            throw ProtocolException.invalidFormat("the field " + longName + " is missing");
        }
        return field;
    }

    public String text(FrameView send) {
        return send.value(requiredIndexIn(send));
    }

    public long int64(FrameView send) {
        return send.number(requiredIndexIn(send), longName, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    public int int32(FrameView send) {
        return (int) send.number(requiredIndexIn(send), longName, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    public int int32(FrameView send, int fallback) {
        int field = indexIn(send);
        return field == FrameView.ABSENT || send.valueFrom(field) == send.valueTo(field)
                ? fallback
                : (int) send.number(field, longName, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    public boolean isTrue(FrameView send) {
        int field = indexIn(send);
        return field != FrameView.ABSENT
                && send.valueTo(field) - send.valueFrom(field) == "true".length()
                && Boolean.parseBoolean(send.value(field));
    }
}
