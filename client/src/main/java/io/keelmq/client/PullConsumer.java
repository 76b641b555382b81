package io.keelmq.client;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * Gives messages to a caller that polls. One thread at a time, but any may close it.
 *
 * <p>With subscriptions it shares its group's queues. A queue moves to another member only once what was polled from it
 * is committed, or the drain timeout is over. Without them it reads what it is {@link #assign assigned}, and joins no
 * group. There are no retries and no dead letters.
 */
public interface PullConsumer extends AutoCloseable {
    /** Begins a consumer for a group. The name service is {@code host:port}, or several joined by {@code ;}. */
    static Builder builder(String nameService, String group) {
        return new Builder(nameService, group);
    }

    /**
     * Returns as soon as there are messages, those of each queue in order. Empty after the timeout, or if the consumer
     * is closed meanwhile. An absent broker is waited for; throws {@link KeelException} if one refuses to be read.
     *
     * <p>Unless commits are manual, it finishes the messages of the last poll. If a loop over those was left early, by
     * an exception or a {@code break}, it returns them again from the message that the loop was at.
     */
    List<ReceivedMessage> poll(Duration timeout);

    /** Returns once the brokers have the {@link #position} of every queue. */
    void commit();

    /** The queues of a topic that can be read. Throws {@link KeelException} if there is no such topic. */
    List<QueueId> queuesOf(String topic);

    /** Reads these queues in place of those before, from the group's offsets. Not for a consumer that subscribes. */
    void assign(Collection<QueueId> queues);

    /** As {@link #assign(Collection)}, with a filter for the queues that are new. */
    void assign(Collection<QueueId> queues, Filter filter);

    /** The queues that it reads now. The methods below take only these, and throw {@link KeelException} for others. */
    Set<QueueId> assignment();

    /** Goes on at this offset; if it lies outside the queue, at the nearer end. */
    void seek(QueueId queue, long offset);

    /** Goes on at the first message that was stored at or after this time. */
    void seek(QueueId queue, Instant time);

    /** The offset from which the next poll goes on. */
    long position(QueueId queue);

    /** Asks the broker how many messages lie at or behind the position, those that a filter will drop included. */
    long lag(QueueId queue);

    /**
     * Commits what is finished, unless commits are manual, and leaves the group. Of the last poll, that is the messages
     * which a loop over its list has read and moved past. After any other use of the list, call {@link #commit} first,
     * or the group gets those messages again.
     */
    @Override
    void close();

    /** A pull consumer's settings. */
    final class Builder extends ConsumerBuilder<Builder> {
        private boolean autoCommit = true;
        private int maxPollMessages = 500;

        private Builder(String nameService, String group) {
            super(nameService, group);
        }

        /**
         * Leaves commits to {@link PullConsumer#commit}. By default a message is committed within a second of being
         * finished, as {@link PullConsumer#poll} and {@link PullConsumer#close} describe.
         */
        public Builder manualCommit() {
            autoCommit = false;
            return this;
        }

        /** The most that a poll returns. Default: 500. */
        public Builder maxPollMessages(int value) {
            maxPollMessages = (int) Preconditions.range("a poll's messages", value, 1, Integer.MAX_VALUE);
            return this;
        }

        /** If it subscribes, joins the group; throws {@link KeelException} if no name service answers, or a broker refuses. */
        public PullConsumer start() {
            return factory().pullConsumer(settings(), autoCommit, maxPollMessages);
        }
    }
}
