package io.keelmq.store.internal.offline;

import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.rocketmq.ConfigFiles;
import io.keelmq.store.internal.rocketmq.ConfigKind;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Describes how complete a store's derived indexes should be, for the verifier. That depends on which broker ran last,
 * and on whether it stopped cleanly.
 *
 * @param trustedCheckpoint the checkpoint whose checksums the indexes must match; null if there is none, or RocketMQ
 *     ran since
 * @param rocketMqRan whether RocketMQ has run on the store since KeelMQ last did
 * @param completeUpTo the indexes must cover all records before this position
 * @param expiredBelow the indexes may have dropped the records before this position
 */
record ExpectedState(
        @Nullable Checkpoint trustedCheckpoint,
        boolean rocketMqRan,
        long logEnd,
        long completeUpTo,
        long expiredBelow) {

    static ExpectedState of(StoreFiles files, ConfigFiles config) throws IOException {
        boolean rocketMqRan = false;
        for (ConfigKind kind : ConfigKind.values()) {
            rocketMqRan |= config.find(kind).origin() == ConfigFiles.Origin.EXTERNAL;
        }
        long logEnd = files.log().dataEnd();
        Checkpoint saved = files.checkpoint();
        long expiredBelow = Math.max(files.log().firstPosition(), saved == null ? 0 : saved.logStart());
        if (saved == null || rocketMqRan) {
            return new ExpectedState(null, rocketMqRan, logEnd, Long.MAX_VALUE, expiredBelow);
        }
        DispatchPosition dispatchPosition = saved.dispatchPosition();
        boolean stopped = !dispatchPosition.insideRun()
                && logEnd <= dispatchPosition.position()
                && !files.disk().exists(files.paths().abort());
        return new ExpectedState(
                saved, false, logEnd, stopped ? Long.MAX_VALUE : dispatchPosition.position(), expiredBelow);
    }

    /** Returns whether the indexes must cover the whole log, and nothing beyond it. */
    boolean isComplete() {
        return completeUpTo == Long.MAX_VALUE;
    }

    /**
     * Returns the remedy for an index that disagrees with the log. The broker itself notices only checksum failures.
     */
    Problem.Remedy remedy(boolean failsChecksum) {
        return trustedCheckpoint == null || failsChecksum ? Problem.Remedy.BROKER : Problem.Remedy.REBUILD;
    }
}
