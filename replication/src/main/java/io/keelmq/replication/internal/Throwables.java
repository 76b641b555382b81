package io.keelmq.replication.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Ratis and gRPC wrap their failures many times. */
final class Throwables {
    private static final int MAX_DEPTH = 32;

    private Throwables() {}

    static boolean include(Throwable failure, Class<? extends Throwable> kind) {
        return of(failure).stream().anyMatch(kind::isInstance);
    }

    /** The first line of what the deepest says. */
    static String describe(Throwable failure) {
        Throwable cause = deepest(failure);
        return Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName())
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst("^\\w+\\(\\.\\.\\) failed.*?: ", ""); // the system call that Netty names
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
