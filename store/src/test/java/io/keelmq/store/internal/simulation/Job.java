package io.keelmq.store.internal.simulation;

import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.Lease;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A message of the topic on which delivery is tried out, and all that was asked and promised about it. */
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
        /** Where it lies in the log; {@link Message#UNKNOWN} until it has been seen there. */
        long position = Message.UNKNOWN;

        /** That of its newest copy, if it has moved between retry topics. The next three fields are of that copy. */
        long newestPosition = Message.UNKNOWN;

        String topic;
        int queueId;
        long offset;

        /** Null until a pop has been answered with it. */
        Lease lease;

        Fact leased = new Fact();

        /** The earliest time at which its lease may run out. */
        long untilMillis;

        /** How often an acknowledgement or an extension was asked for. */
        int requests;

        boolean mayBeAcknowledged;
        Fact acknowledgedInTime = new Fact();
    }

    final int number;
    final Kind kind;
    final int queueId;
    final long dueMillis;
    final Payload payload;
    final Map<Integer, Attempt> attempts = new TreeMap<>();
    final Fact stored = new Fact();
    final Fact committed = new Fact();

    /** By a rollback or a recall. */
    final Fact withdrawn = new Fact();

    boolean mayBeCommitted;
    boolean mayBeWithdrawn;

    /** Null until a send has been answered. */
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
        return attempt(0).position != Message.UNKNOWN;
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
