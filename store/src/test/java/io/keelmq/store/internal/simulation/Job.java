package io.keelmq.store.internal.simulation;

import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.state.Lease;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Models one message that exercises delivery (a plain, timer or half message), with its delivery attempts and what the
 * store has acknowledged about it.
 */
final class Job {
    static final String TOPIC = "jobs.é/@ \2";
    static final int QUEUES = 2;

    enum Kind {
        PLAIN,
        TIMER,
        HALF
    }

    /** One delivery to the group that pops. */
    static final class Attempt {
        /** Its CommitLog offset, or {@link Message#UNKNOWN} until it has been seen in the log. */
        long position = MessageModel.UNKNOWN;

        /**
         * The position of its newest copy, if it has moved between retry topics. The next three fields describe that
         * copy.
         */
        long newestPosition = MessageModel.UNKNOWN;

        String topic;
        int queueId;
        long offset;

        /** Null until a pop has returned it. */
        Lease lease;

        ModelWrite leased = new ModelWrite();

        /** The earliest time at which its lease may expire. */
        long untilMillis;

        /** How often an acknowledgement or an extension was asked for. */
        int requests;

        boolean mayBeAcknowledged;
        ModelWrite acknowledgedInTime = new ModelWrite();
    }

    final int number;
    final Kind kind;
    final int queueId;
    final long dueMillis;
    final Payload payload;
    final Map<Integer, Attempt> attempts = new TreeMap<>();
    final ModelWrite stored = new ModelWrite();
    final ModelWrite committed = new ModelWrite();

    /** Set by a rollback or a recall. */
    final ModelWrite withdrawn = new ModelWrite();

    boolean mayBeCommitted;
    boolean mayBeWithdrawn;

    /** Null until a send has been acknowledged. */
    DeduplicatedSend.Receipt receipt;

    Job(int number, Kind kind, int queueId, long dueMillis, Payload payload) {
        this.number = number;
        this.kind = kind;
        this.queueId = queueId;
        this.dueMillis = dueMillis;
        this.payload = payload;
    }

    String id() {
        return "job-" + number;
    }

    Attempt attempt(int count) {
        return attempts.computeIfAbsent(count, same -> new Attempt());
    }

    boolean isDelivered() {
        return attempt(0).position != MessageModel.UNKNOWN;
    }

    void losePower(long flushedAt) {
        List.of(stored, committed, withdrawn).forEach(fact -> fact.losePower(flushedAt));
        for (Attempt attempt : attempts.values()) {
            attempt.leased.losePower(flushedAt);
            attempt.acknowledgedInTime.losePower(flushedAt);
        }
    }

    @Override
    public String toString() {
        return kind + " " + id();
    }
}
