package io.keelmq.client;

import io.keelmq.client.internal.consume.ConsumerSettings;
import io.keelmq.client.internal.push.HandlerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Hands messages to a handler, each at least once. Any thread.
 *
 * <p>The members of a group share its queues. Before a queue moves, its running handlers finish and its offset is
 * committed, so starting and closing members repeats nothing. A crash repeats what was done since the last commit, which
 * is made every second. The consumer's threads keep the JVM alive until it is closed.
 */
public interface PushConsumer extends AutoCloseable {
    /** Begins a member of a group. The name service is {@code host:port}, or several joined by {@code ;}. */
    static Builder builder(String nameService, String group) {
        return new Builder(nameService, group);
    }

    /** Starts no more handlers; those that run go on. The consumer keeps its queues. */
    void pause();

    /** Ends a pause. */
    void resume();

    /** The queues that this member has now. */
    Set<QueueId> assignment();

    /**
     * Waits for running handlers, for the drain timeout at most, commits, and leaves the group. From within a handler it
     * only begins that.
     */
    @Override
    void close();

    /** A push consumer's settings. */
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

        /** How many handlers may run at once. Default: 16. */
        public Builder concurrency(int threads) {
            concurrency = (int) Preconditions.range("the concurrency", threads, 1, 10_000);
            return this;
        }

        /**
         * Handles the messages of each queue one after another. One that fails holds up its queue until it succeeds or
         * is a dead letter. The queues of a member that crashes wait for up to 60 s.
         */
        public Builder ordered() {
            ordered = true;
            return this;
        }

        /** Gives this consumer every message, whatever other members do. Each start begins at the start position. */
        public Builder broadcast() {
            broadcast = true;
            offsetFile = null;
            return this;
        }

        /** As {@link #broadcast()}, but the offsets are kept in a file, which no other consumer may use. */
        public Builder broadcast(Path offsets) {
            broadcast = true;
            offsetFile = offsets.toAbsolutePath();
            return this;
        }

        /**
         * How often a message comes again before it goes to the topic {@code %DLQ%<group>}. The broker spaces the retries
         * by its delay levels, from 10 s to 2 h. An ordered or broadcasting consumer retries by itself, after 100 ms and
         * then twice as long each time, up to 30 s. Default: 16.
         */
        public Builder maxRetries(int value) {
            maxRetries = (int) Preconditions.range("the retries", value, 0, Integer.MAX_VALUE);
            return this;
        }

        /**
         * A handler that takes longer is logged with its message, and interrupted. That counts as a failure, and an
         * ordered consumer waits for the handler to end first. Default: 15 min.
         */
        public Builder handlerTimeout(Duration value) {
            handlerTimeout = Preconditions.positive("the handler timeout", value);
            return this;
        }

        /** Joins the group. Throws {@link KeelException} if no name service answers, or a broker refuses it. */
        public PushConsumer start(MessageHandler handler) {
            Objects.requireNonNull(handler);
            return startBatch(1, messages -> handler.handle(messages.get(0)));
        }

        /** As {@link #start}. A batch has what has been fetched, up to {@code maxMessages}; it never waits to fill up. */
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
