package io.keelmq.core.internal.admin;

import io.keelmq.core.internal.cluster.ReplicaSet;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.support.Refusal;
import org.jspecify.annotations.Nullable;

/** Tells a readiness probe whether the broker takes sends. It needs no user, because probes have none. */
public final class HealthCheck {
    private final StoreMonitor store;
    private final @Nullable ReplicaSet replicaSet;

    public HealthCheck(StoreMonitor store, @Nullable ReplicaSet replicaSet) {
        this.store = store;
        this.replicaSet = replicaSet;
    }

    /** Why sends are refused, or null if they are accepted here or by a known leader. */
    public @Nullable String readOnlyCause() {
        Refusal refusal = store.refusal();
        if (refusal != null) {
            return refusal.message();
        }
        return replicaSet != null && replicaSet.status().leader() == null ? replicaSet.unavailableReason() : null;
    }

    /** What is wrong although sends are accepted, or null. */
    public @Nullable String degradedCause() {
        return store.derivedFilesProblem();
    }
}
