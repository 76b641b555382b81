package io.keelmq.replication.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Finds the root cause of a failure, which Ratis and gRPC wrap in many layers. */
final class Throwables {
    private static final int MAX_DEPTH = 32;

    private Throwables() {}

    static boolean include(Throwable failure, Class<? extends Throwable> kind) {
        return of(failure).stream().anyMatch(kind::isInstance);
    }

    /** The first line of the root cause's message. */
    static String describe(Throwable failure) {
        Throwable cause = deepest(failure);
        return Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName())
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst("^\\w+\\(\\.\\.\\) failed.*?: ", ""); // Netty's prefix with the system call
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
