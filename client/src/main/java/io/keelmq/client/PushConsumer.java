package io.keelmq.client;

import io.keelmq.client.internal.consume.ConsumerSettings;
import io.keelmq.client.internal.push.HandlerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Delivers messages to a handler, each at least once. Thread-safe.
 *
 * <p>The members of a group share the queues. Before a queue moves, its running handlers finish and its offset is
 * committed, so starting and closing members delivers nothing twice. A crash redelivers the messages since the last
 * commit, which happens every second. The consumer's threads keep the JVM alive until it is closed.
 */
public interface PushConsumer extends AutoCloseable {
    /**
     * Returns a builder for a member of this consumer group. The name service is {@code host:port}, or several
     * addresses joined by {@code ;}.
     */
    static Builder builder(String nameService, String group) {
        return new Builder(nameService, group);
    }

    /** Stops calling the handler. Running calls finish, and the consumer keeps its queues. */
    void pause();

    /** Resumes calling the handler after {@link #pause}. */
    void resume();

    /** Returns the queues that are currently assigned to this member. */
    Set<QueueId> assignment();

    /**
     * Waits up to the drain timeout for running handlers, commits, and leaves the group. Called from a handler, it
     * starts this and returns at once.
     */
    @Override
    void close();

    /** Configures and starts a push consumer. */
    final class Builder extends ConsumerBuilder<Builder> {
        private int concurrency = 16;
        private boolean ordered;
        private boolean broadcast;
        private @Nullable Path offsetFile;
        private int maxRetries = 16;
        private Duration handlerTimeout = Duration.ofMinutes(15);

        private Builder(String nameService, String group) {
            super(nameService, group);
        }

        /** Sets how many handler calls may run at once. Default: 16. */
        public Builder concurrency(int threads) {
            concurrency = (int) Preconditions.range("the concurrency", threads, 1, 10_000);
            return this;
        }

        /**
         * Handles the messages of each queue one at a time, in order. A failing message blocks its queue until it
         * succeeds or becomes a dead letter. After a member crashes, its queues stay locked for up to 60 s.
         */
        public Builder ordered() {
            ordered = true;
            return this;
        }

        /**
         * Delivers every message to this consumer, regardless of other members. Offsets are kept in memory, so each
         * start begins at the start position.
         */
        public Builder broadcast() {
            broadcast = true;
            offsetFile = null;
            return this;
        }

        /** Broadcasts like {@link #broadcast()}, but keeps the offsets in a file, which no other consumer may use. */
        public Builder broadcast(Path offsets) {
            broadcast = true;
            offsetFile = offsets.toAbsolutePath();
            return this;
        }

        /**
         * Sets how often a failed message is retried before it goes to the topic {@code %DLQ%<group>}. The broker
         * delays the retries by its delay levels, from 10 s to 2 h. An ordered or broadcasting consumer retries
         * locally, with a backoff that doubles from 100 ms to 30 s. Default: 16.
         */
        public Builder maxRetries(int value) {
            maxRetries = (int) Preconditions.range("the retries", value, 0, Integer.MAX_VALUE);
            return this;
        }

        /**
         * Sets how long a handler call may take before it is logged, interrupted and counted as failed. An ordered
         * consumer waits for the call to end before it retries. Default: 15 min.
         */
        public Builder handlerTimeout(Duration value) {
            handlerTimeout = Preconditions.positive("the handler timeout", value);
            return this;
        }

        /**
         * Joins the group and starts calling the handler. Throws {@link KeelException} if no name service responds, or
         * a broker rejects the consumer.
         */
        public PushConsumer start(MessageHandler handler) {
            Objects.requireNonNull(handler);
            return startBatch(1, messages -> handler.handle(messages.get(0)));
        }

        /**
         * Starts like {@link #start}, with batches of up to {@code maxMessages}. A batch holds what is already
         * prefetched, and never waits to fill up.
         */
        public PushConsumer startBatch(int maxMessages, BatchHandler handler) {
            ConsumerSettings settings = settings();
            if (settings.filters().isEmpty()) {
                throw new IllegalStateException("subscribe to a topic first");
            }
            Objects.requireNonNull(handler);
            HandlerSettings handlerSettings = new HandlerSettings(
                    messages -> handler.handle(DefaultReceivedMessage.listOf(messages)),
                    (int) Preconditions.range("a batch's messages", maxMessages, 1, Integer.MAX_VALUE),
                    concurrency,
                    ordered,
                    broadcast,
                    maxRetries,
                    handlerTimeout);
            return factory().pushConsumer(settings, handlerSettings, offsetFile);
        }
    }
}
