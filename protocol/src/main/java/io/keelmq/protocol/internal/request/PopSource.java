package io.keelmq.protocol.internal.request;

import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;

/** Which topic a popped message lies in. Handles and acknowledgements give it as a marker. */
public enum PopSource {
    TOPIC("0"),
    /** Only in handles that RocketMQ, or a release with store format 1, gave out. */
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

    /** The topic that holds the message, given the one that was popped. */
    public String topicFor(String group, String popped) {
        return switch (this) {
            case TOPIC -> popped;
            case LEGACY_RETRIES -> Names.legacyPopRetryTopic(group, popped);
            case RETRIES -> Names.popRetryTopic(group, popped);
        };
    }
}
