package io.keelmq.store.internal.support;

import java.nio.file.Path;

/** Gives the paths of the files and folders in a store. Those that RocketMQ does not have are under {@code keel/}. */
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

    /** The folder in which damaged bytes are backed up before they are overwritten. */
    public Path damaged() {
        return keel().resolve("damaged");
    }

    public Path headroom() {
        return keel().resolve("headroom");
    }

    /** Exists while ConsumeQueues or IndexFiles are being rebuilt. */
    public Path repairing() {
        return keel().resolve("repairing");
    }

    /** The folder of a replica set's Raft log and membership files. */
    public Path raft() {
        return keel().resolve("raft");
    }

    /** Exists while a replica has damage in its log that it has yet to repair from other nodes. */
    public Path unrepaired() {
        return keel().resolve("unmended");
    }

    /**
     * On a node of a replica set, holds the settings file's value at the time that the node learned of each live
     * setting.
     */
    public Path settingBaselines() {
        return keel().resolve("setting-baselines");
    }

    /** Exists after an fsync has failed. */
    public Path flushFailed() {
        return keel().resolve("force-failed");
    }
}
