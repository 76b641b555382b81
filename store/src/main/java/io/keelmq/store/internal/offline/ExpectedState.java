package io.keelmq.store.internal.offline;

import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.rocketmq.ConfigFiles;
import io.keelmq.store.internal.rocketmq.ConfigKind;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * What can be expected of a store's views, which depends on who ran on it last and how that ended.
 *
 * @param trustedCheckpoint the checkpoint whose checksums the views must match; null if there is none, or RocketMQ ran since
 * @param rocketMqRan whether RocketMQ has run on the store since KeelMQ last did
 * @param completeUpTo the views must hold all records before this position
 * @param expiredBelow the views may have let go of the records before this position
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

    /** Whether the views must be whole to the end of the log, and hold nothing beyond it. */
    boolean isComplete() {
        return completeUpTo == Long.MAX_VALUE;
    }

    /** For a view that disagrees with the log. The broker notices only what its checksums show. */
    Problem.Remedy remedy(boolean failsChecksum) {
        return trustedCheckpoint == null || failsChecksum ? Problem.Remedy.BROKER : Problem.Remedy.REBUILD;
    }
}
