package io.keelmq.store.internal.support;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tracks whether the store accepts writes, and why not: a failure, a full disk, a shutdown, or not being the leader.
 * Thread-safe.
 */
public final class StoreHealth {
    private static final Logger LOG = LoggerFactory.getLogger(StoreHealth.class);

    private final Disk disk;
    private final StorePaths paths;
    private volatile @Nullable Refusal failed;
    private volatile @Nullable Refusal closing;
    private volatile @Nullable Refusal diskFull;
    private volatile @Nullable Refusal following;

    private volatile @Nullable Refusal indexBacklog;
    private final DerivedFilesMonitor derivedFiles;

    public StoreHealth(Disk disk, StorePaths paths) {
        derivedFiles = new DerivedFilesMonitor(disk, paths);
        this.disk = disk;
        this.paths = paths;
    }

    /** Returns why sends are refused, or null if they are not. */
    public @Nullable Refusal refusal() {
        Refusal stopped = stopReason();
        return stopped != null ? stopped : diskFull != null ? diskFull : indexBacklog;
    }

    public DerivedFilesMonitor derivedFiles() {
        return derivedFiles;
    }

    /**
     * While the key index cannot be written, its entries pile up on the heap. Sends are refused before the heap is
     * full.
     */
    public void setIndexBacklogFull(boolean full) {
        if (full == (indexBacklog != null)) {
            return;
        }
        Refusal refusal = new Refusal(
                Refusal.Reason.STOPPED,
                "the index in " + paths.index() + " cannot be written; sends resume once it can");
        if (full) {
            LOG.warn("Refusing sends: {}", refusal.message());
        }
        indexBacklog = full ? refusal : null;
    }

    /** Like {@link #refusal}, but ignores a full disk and an unwritable index. */
    public @Nullable Refusal stopReason() {
        return failed != null ? failed : closing != null ? closing : following;
    }

    /** Like {@link #refusal}, but ignores that the node is not the leader. */
    public @Nullable Refusal localProblem() {
        Refusal refusal = refusal();
        return refusal != null && refusal.reason() == Refusal.Reason.NOT_LEADER ? diskFull : refusal;
    }

    public void follow() {
        following = new Refusal(Refusal.Reason.NOT_LEADER, "this node is not the leader of its replica set");
    }

    public void lead() {
        following = null;
    }

    public boolean isFollowing() {
        return following != null;
    }

    /** Stops all writes for the rest of this run, like {@link #fail}, but without an error. */
    public synchronized void stepDown(String cause) {
        if (failed == null) {
            failed = new Refusal(Refusal.Reason.NOT_LEADER, cause);
        }
    }

    public boolean hasSteppedDown() {
        Refusal refusal = failed;
        return refusal != null && refusal.reason() == Refusal.Reason.NOT_LEADER;
    }

    public boolean hasFailed() {
        return failed != null;
    }

    /**
     * Throws unless control records may be written. They are tried even on a full disk, since freeing space needs them.
     */
    public void requireNotFailed() throws IOException {
        Refusal refusal = failed != null ? failed : following;
        if (refusal != null) {
            throw new IOException(refusal.message());
        }
    }

    /** Stops all writes for the rest of this run. */
    public synchronized void fail(Throwable cause) {
        if (failed == null) {
            failed = new Refusal(
                    Refusal.Reason.STOPPED,
                    "the broker has stopped writing, because %s. Check the disk, then restart the broker."
                            .formatted(cause instanceof IOException ? cause.getMessage() : "of " + cause));
            LOG.error("Writes are stopped until a restart; reads continue", cause);
            createFailureMarker();
        } else if (cause instanceof FlushFailedException && hasSteppedDown()) {
            createFailureMarker();
        }
    }

    /** The marker need not be durable: it describes the page cache, which a power loss also clears. */
    private void createFailureMarker() {
        try {
            DiskOperations.openSized(disk, paths.flushFailed(), 0).close();
        } catch (IOException e) {
            LOG.error("Cannot create {}; reboot before the next start: {}", paths.flushFailed(), e.toString());
        }
    }

    public void beginClosing() {
        closing = new Refusal(Refusal.Reason.STOPPED, "the broker is stopping");
    }

    public boolean isDiskFull() {
        return diskFull != null;
    }

    public synchronized Refusal markDiskFull(String message) {
        if (diskFull == null) {
            LOG.warn("Refusing sends: {}", message);
        }
        Refusal refusal = new Refusal(Refusal.Reason.DISK_FULL, message);
        diskFull = refusal;
        return refusal;
    }

    public synchronized void markDiskFree() {
        if (diskFull != null) {
            LOG.info("The disk has space again; accepting sends");
            diskFull = null;
        }
    }
}
