package io.keelmq.store.internal.read;

import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.PendingRecord;

/**
 * Recognizes the POP retries that RocketMQ and store format 1 keep in {@code %RETRY%<group>_<topic>}. That is also the
 * pull retry topic of a group named {@code <group>_<topic>}, so readers are not shown them there, and they are moved to
 * their own group's topic.
 */
public final class LegacyRetries {
    private LegacyRetries() {}

    /** Returns whether a topic of this name can hold legacy POP retries. */
    public static boolean mayBeIn(String topic) {
        return topic.startsWith(Names.RETRY_PREFIX)
                && topic.contains("_")
                && Names.parsePopRetryTopic(topic).isEmpty();
    }

    public static boolean isPopRetry(RecordView record) {
        String topic = record.topic();
        // A pull retry was delayed first, which leaves its destination in REAL_TOPIC.
        if (!mayBeIn(topic) || topic.equals(record.properties().name(MessageProperties.REAL_TOPIC))) {
            return false;
        }
        String group = record.properties().name(MessageProperties.ORIGIN_GROUP);
        if (group != null) {
            return Names.parseLegacyPopRetryTopic(group, topic).isPresent();
        }
        // The group is missing under older versions of RocketMQ, and in a message without room for that property.
        String origin = record.properties().name(MessageProperties.RETRY_TOPIC);
        boolean endedLease = PendingRecord.kindOf(RecordLink.settledIdOf(record.link())) == PendingRecord.LEASES;
        return (endedLease || record.properties().value(MessageProperties.FIRST_POP_TIME) != null)
                && (origin == null || topic.endsWith("_" + origin));
    }

    /** Returns whether the record is a POP retry that names no other group or topic than these. */
    public static boolean mayBelongTo(RecordView record, String group, String topic) {
        String named = record.properties().name(MessageProperties.ORIGIN_GROUP);
        String origin = record.properties().name(MessageProperties.RETRY_TOPIC);
        return isPopRetry(record) && (named != null ? named.equals(group) : origin == null || origin.equals(topic));
    }
}
