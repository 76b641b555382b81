package io.keelmq.client.internal.route;

/** Identifies a queue by topic, broker name and index. Unlike a {@code TopicQueue}, it stays equal when the broker moves. */
public record QueueKey(String topic, String broker, int index) {
    @Override
    public String toString() {
        return "queue " + index + " of " + topic + " on " + broker;
    }
}
