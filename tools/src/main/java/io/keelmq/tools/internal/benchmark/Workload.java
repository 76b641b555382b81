package io.keelmq.tools.internal.benchmark;

import java.util.Locale;

/** Lists the benchmark's workloads, each with the default settings that options may override. */
enum Workload {
    SEND(1024, 1, 4, 64, 16, 0),
    BATCH(128, 32, 4, 4, 16, 0),
    QUEUES(1024, 1, 4, 64, 10_000, 0),
    DURABLE(1024, 1, 4, 64, 16, 0),
    DURABLE1(1024, 1, 1, 1, 16, 0),
    DEDUP(1024, 1, 4, 64, 16, 0),
    TRANSACTION(1024, 1, 4, 64, 16, 0),
    DELAYED(1024, 1, 4, 64, 16, 0),
    PULL(1024, 32, 1, 16, 16, 0),
    POP(1024, 32, 1, 16, 16, 0),
    TAIL(1024, 1, 1, 512, 16, 5_000),
    TIMER(1024, 1, 1, 512, 16, 1_000),
    PRODUCE(1024, 1, 1, 4096, 16, 0),
    CONSUME(1024, 1, 1, 1, 16, 0);

    final int bodyBytes;
    final int batch;
    final int connections;
    final int inFlight;
    final int queues;
    final int rate;

    Workload(int bodyBytes, int batch, int connections, int inFlight, int queues, int rate) {
        this.bodyBytes = bodyBytes;
        this.batch = batch;
        this.connections = connections;
        this.inFlight = inFlight;
        this.queues = queues;
        this.rate = rate;
    }

    /** Returns whether latency is measured until a consumer receives the message. */
    boolean isEndToEnd() {
        return this == TAIL || this == TIMER;
    }

    /** Returns whether the workload measures a client library instead of the broker alone. */
    boolean usesLibrary() {
        return this == PRODUCE || this == CONSUME;
    }

    /** Returns whether the workload reads stored messages. */
    boolean reads() {
        return fetches() || this == CONSUME;
    }

    /** Returns whether the generator itself reads, so that a batch is the size of a response. */
    boolean fetches() {
        return this == PULL || this == POP;
    }

    /** Returns whether a broker stores each message when it is sent, and again when it becomes readable. */
    boolean storesTwice() {
        return this == TRANSACTION || this == DELAYED;
    }

    boolean isDurable() {
        return this == DURABLE || this == DURABLE1;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
