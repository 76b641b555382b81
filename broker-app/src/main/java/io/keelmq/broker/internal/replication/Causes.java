package io.keelmq.broker.internal.replication;

import java.util.ArrayList;
import java.util.List;

/** Ratis and gRPC wrap their failures many times. */
final class Causes {
    private static final int MAX_DEPTH = 32;

    private Causes() {}

    static boolean include(Throwable failure, Class<? extends Throwable> kind) {
        return of(failure).stream().anyMatch(kind::isInstance);
    }

    static Throwable deepest(Throwable failure) {
        List<Throwable> causes = of(failure);
        return causes.get(causes.size() - 1);
    }

    private static List<Throwable> of(Throwable failure) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable cause = failure; cause != null && causes.size() < MAX_DEPTH; cause = cause.getCause()) {
            causes.add(cause);
        }
        return causes;
    }
}
