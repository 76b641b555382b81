package io.keelmq.client;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * Returns messages to an application that polls, like Kafka's consumer. Use it from one thread at a time; any thread
 * may close it.
 *
 * <p>With subscriptions, it shares the queues with the other members of its group. A queue moves to another member only
 * after its polled messages are committed, or after the drain timeout. Without subscriptions, it reads the queues that
 * it is {@link #assign assigned} and joins no group. It has no retries and no dead letters.
 */
public interface PullConsumer extends AutoCloseable {
    /**
     * Returns a builder for a member of this consumer group. The name service is {@code host:port}, or several
     * addresses joined by {@code ;}.
     */
    static Builder builder(String nameService, String group) {
        return new Builder(nameService, group);
    }

    /**
     * Returns messages as soon as any are available, in offset order for each queue; empty after the timeout, or if the
     * consumer is closed meanwhile. Waits for a broker that is down, and throws {@link KeelException} if a broker
     * rejects the pull.
     *
     * <p>With automatic commits, this call finishes the messages of the previous poll. If a loop over them was left
     * early, by an exception or a {@code break}, they are returned again, starting with the message that the loop was
     * at.
     */
    List<ReceivedMessage> poll(Duration timeout);

    /** Commits the {@link #position} of every queue, and waits for the brokers' responses. */
    void commit();

    /** Returns the readable queues of a topic. Throws {@link KeelException} if the topic does not exist. */
    List<QueueId> queuesOf(String topic);

    /**
     * Replaces the assigned queues. New queues start at the group's offsets. A consumer with subscriptions cannot use
     * this.
     */
    void assign(Collection<QueueId> queues);

    /** Assigns like {@link #assign(Collection)}, with a filter for the newly assigned queues. */
    void assign(Collection<QueueId> queues, Filter filter);

    /**
     * Returns the currently assigned queues. {@code seek}, {@code position} and {@code lag} throw {@link KeelException}
     * for any other queue.
     */
    Set<QueueId> assignment();

    /** Continues at this offset, or at the nearer end of the queue if the offset is out of range. */
    void seek(QueueId queue, long offset);

    /** Continues at the first message that was stored at or after this time. */
    void seek(QueueId queue, Instant time);

    /** Returns the offset at which the next poll continues. */
    long position(QueueId queue);

    /** Asks the broker how many messages follow from the position on, including those that the filter will drop. */
    long lag(QueueId queue);

    /**
     * Commits the finished messages, unless commits are manual, and leaves the group. A message of the last poll is
     * finished if a loop over the list has read it and moved on. After any other use of the list, call {@link #commit}
     * first, or the group receives those messages again.
     */
    @Override
    void close();

    /** Configures and starts a pull consumer. */
    final class Builder extends ConsumerBuilder<Builder> {
        private boolean autoCommit = true;
        private int maxPollMessages = 500;

        private Builder(String nameService, String group) {
            super(nameService, group);
        }

        /**
         * Commits only when {@link PullConsumer#commit} is called. By default a message is committed within a second of
         * being finished, as {@link PullConsumer#poll} and {@link PullConsumer#close} describe.
         */
        public Builder manualCommit() {
            autoCommit = false;
            return this;
        }

        /** Sets the most messages that one poll returns. Default: 500. */
        public Builder maxPollMessages(int value) {
            maxPollMessages = (int) Preconditions.range("a poll's messages", value, 1, Integer.MAX_VALUE);
            return this;
        }

        /**
         * Starts the consumer, and joins the group if it has subscriptions. Throws {@link KeelException} if no name
         * service responds, or a broker rejects the consumer.
         */
        public PullConsumer start() {
            return factory().pullConsumer(settings(), autoCommit, maxPollMessages);
        }
    }
}
