package io.keelmq.client;

import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * Takes messages from any queue of a topic, and acknowledges them one by one. A group may have any number of these,
 * and none holds up another. Order is not kept. Any thread.
 */
public interface PopConsumer extends AutoCloseable {
    /** Begins a consumer for a group. The name service is {@code host:port}, or several joined by {@code ;}. */
    static Builder builder(String nameService, String group, String topic) {
        return new Builder(nameService, group, topic);
    }

    /**
     * Returns as soon as there are messages, at most 32; empty after {@code wait}, or if the consumer is closed meanwhile.
     * One that is not acknowledged within {@code invisible} comes again; on KeelMQ, after the group's last retry, it is a
     * dead letter. Throws {@link KeelException} if a broker refuses, or none has answered by the end of the wait.
     */
    List<PoppedMessage> receive(int maxMessages, Duration invisible, Duration wait);

    /** Does not wait for messages that are in progress. They come again when their time is over. */
    @Override
    void close();

    /** A POP consumer's settings. */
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

        /** The members of a group must filter alike: what one passes over is gone for all. Default: every message. */
        public Builder filter(Filter value) {
            filter = Objects.requireNonNull(value);
            return this;
        }

        /** As {@link ConsumerBuilder#startFrom}. */
        public Builder startFrom(StartPosition value) {
            start = Objects.requireNonNull(value);
            return this;
        }

        /** Throws {@link KeelException} if no name service answers, or a broker refuses. The topic need not exist yet. */
        public PopConsumer start() {
            return factory().popConsumer(group, topic, filter.toInternal(), start.time());
        }
    }
}
