package io.keelmq.protocol.internal.request;

import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;

/**
 * Says whether a popped message is stored in the popped topic or in the group's retry topic. Receipt handles carry this
 * as a one-digit marker.
 */
public enum PopSource {
    TOPIC("0"),
    /** Occurs only in handles issued by RocketMQ, or by a release with store format 1. */
    LEGACY_RETRIES("1"),
    RETRIES("2");

    private final String marker;

    PopSource(String marker) {
        this.marker = marker;
    }

    public static PopSource of(String marker) {
        return switch (marker) {
            case "0" -> TOPIC;
            case "1" -> LEGACY_RETRIES;
            case "2" -> RETRIES;
            default -> throw ProtocolException.invalidFormat("the retry marker of a popped message must be 0, 1 or 2");
        };
    }

    public String marker() {
        return marker;
    }

    /** Returns the topic that holds the message, given the topic that was popped. */
    public String topicFor(String group, String popped) {
        return switch (this) {
            case TOPIC -> popped;
            case LEGACY_RETRIES -> Names.legacyPopRetryTopic(group, popped);
            case RETRIES -> Names.popRetryTopic(group, popped);
        };
    }
}
