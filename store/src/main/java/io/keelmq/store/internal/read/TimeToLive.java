package io.keelmq.store.internal.read;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.Topic;

/**
 * Decides whether a message's time to live has passed. The time counts from when the message enters its queue.
 * Thread-safe.
 */
public record TimeToLive(BrokerState state, Time time) {
    private static final long NEVER = Long.MAX_VALUE;

    /** Flags a message that has its own time to live, so that readers need not parse the properties of all others. */
    public static void mark(MessageDraft message) {
        PropertyBuffer properties = message.properties();
        if (properties.has(PropertyName.TIME_TO_LIVE) || properties.value(MessageProperties.EXPIRES_AT) != null) {
            message.link(message.link() | RecordLink.EXPIRES);
        }
    }

    /** Returns the topic's time to live in milliseconds, or 0 for none. */
    long ofTopic(String name) {
        Topic topic = state.topic(name);
        return topic == null ? 0 : topic.timeToLiveMillis();
    }

    boolean hasExpired(RecordView record, long topicMillis) {
        long end = endOf(record, topicMillis);
        return end != NEVER && time.epochMillis() >= end;
    }

    /** Makes the copy of a message expire when the message would. */
    public void passOn(RecordView record, MessageDraft copy) {
        if (!RecordLink.has(record.link(), RecordLink.EXPIRES)) { // in a dead letter it is a leftover
            copy.properties().remove(PropertyName.TIME_TO_LIVE.text());
        }
        long end = endOf(record, ofTopic(record.topic()));
        if (end != NEVER) {
            copy.properties().put(MessageProperties.EXPIRES_AT, end);
        } else {
            copy.properties().remove(MessageProperties.EXPIRES_AT);
        }
    }

    private static long endOf(RecordView record, long topicMillis) {
        long end = topicMillis > 0 ? record.storeTimeMillis() + topicMillis : NEVER;
        if (RecordLink.has(record.link(), RecordLink.EXPIRES)) {
            PropertyBuffer properties = record.properties();
            long own = properties.number(PropertyName.TIME_TO_LIVE.text(), NEVER);
            end = own < NEVER - record.storeTimeMillis() ? Math.min(end, record.storeTimeMillis() + own) : end;
            if (record.topic().startsWith(Names.RETRY_PREFIX)) { // elsewhere it is a leftover in a forwarded message
                end = Math.min(end, properties.number(MessageProperties.EXPIRES_AT, NEVER));
            }
        }
        return end;
    }

    /** Returns whether an expired message becomes a dead letter. For a retry, its original topic decides. */
    boolean deadLetters(RecordView record) {
        String origin = record.topic().startsWith(Names.RETRY_PREFIX)
                ? record.properties().name(MessageProperties.RETRY_TOPIC)
                : null;
        Topic topic = state.topic(origin != null ? origin : record.topic());
        return topic != null && topic.config().deadLettersExpired();
    }
}
