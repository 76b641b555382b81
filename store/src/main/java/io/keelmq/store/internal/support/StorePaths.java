package io.keelmq.store.internal.support;

import java.nio.file.Path;

/** Where things lie in a store. All that RocketMQ does not know is under {@code keel/}. */
public record StorePaths(Path root) {
    public Path queues() {
        return root.resolve("consumequeue");
    }

    public Path index() {
        return root.resolve("index");
    }

    public Path config() {
        return root.resolve("config");
    }

    public Path lock() {
        return root.resolve("lock");
    }

    public Path abort() {
        return root.resolve("abort");
    }

    public Path rocketMqCheckpoint() {
        return root.resolve("checkpoint");
    }

    public Path keel() {
        return root.resolve("keel");
    }

    public Path checkpoint() {
        return keel().resolve("checkpoint");
    }

    public Path queueSums() {
        return keel().resolve("queue-sums");
    }

    public Path indexSums() {
        return keel().resolve("index-sums");
    }

    /** Damaged bytes are saved here before anything takes their place. */
    public Path damaged() {
        return keel().resolve("damaged");
    }

    public Path headroom() {
        return keel().resolve("headroom");
    }

    /** There while queues are being rebuilt. */
    public Path repairing() {
        return keel().resolve("repairing");
    }

    /** What a member of a replicated group keeps beside its store. */
    public Path raft() {
        return keel().resolve("raft");
    }

    /** There while a member has damage in its log that it has yet to ask the others for. */
    public Path unrepaired() {
        return keel().resolve("unmended");
    }

    /** On a node of a replica set, what its settings file said when it learnt of each live setting. */
    public Path settingBaselines() {
        return keel().resolve("setting-baselines");
    }

    /** There after a force has failed. */
    public Path flushFailed() {
        return keel().resolve("force-failed");
    }
}
