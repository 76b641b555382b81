package io.keelmq.client;

import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * Leases messages from any queue of a topic, to be acknowledged one by one, like a work queue. A group may have any
 * number of members, and a slow member does not block the others. Order is not preserved. Thread-safe.
 */
public interface PopConsumer extends AutoCloseable {
    /**
     * Returns a builder for a member of this consumer group. The name service is {@code host:port}, or several
     * addresses joined by {@code ;}.
     */
    static Builder builder(String nameService, String group, String topic) {
        return new Builder(nameService, group, topic);
    }

    /**
     * Returns up to 32 messages as soon as any are available; empty after {@code wait}, or if the consumer is closed
     * meanwhile. A message that is not acknowledged within {@code invisible} is delivered again; on KeelMQ it becomes a
     * dead letter after the group's last retry. Throws {@link KeelException} if a broker rejects the request, or if no
     * broker has responded by the end of the wait.
     */
    List<PoppedMessage> receive(int maxMessages, Duration invisible, Duration wait);

    /**
     * Waits for the acknowledgements already made, and closes the connections. It does not wait for messages in
     * progress, which are delivered again when their leases expire.
     */
    @Override
    void close();

    /** Configures and starts a POP consumer. */
    final class Builder extends ClientBuilder<Builder> {
        private final String group;
        private final String topic;
        private Filter filter = Filter.all();
        private StartPosition start = StartPosition.earliest();

        private Builder(String nameService, String group, String topic) {
            super(nameService);
            this.group = Preconditions.group(group);
            this.topic = Preconditions.topic(topic);
        }

        /**
         * Sets the filter. A group's members should use the same one, because a message that one member filters out may
         * be skipped for all. Default: every message.
         */
        public Builder filter(Filter value) {
            filter = Objects.requireNonNull(value);
            return this;
        }

        /** Sets where a new group starts, like {@link ConsumerBuilder#startFrom}. */
        public Builder startFrom(StartPosition value) {
            start = Objects.requireNonNull(value);
            return this;
        }

        /**
         * Starts the consumer. The topic need not exist yet. Throws {@link KeelException} if no name service responds,
         * or a broker rejects the consumer.
         */
        public PopConsumer start() {
            return factory().popConsumer(group, topic, filter.toInternal(), start.time());
        }
    }
}
