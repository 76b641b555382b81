package io.keelmq.tools.internal.benchmark;

import io.keelmq.protocol.internal.frame.FrameView;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Counts the errors of a workload, including its warm-up, and keeps the first message. */
final class ErrorCounter {
    private long count;
    private @Nullable String first;

    void add(long errors, String what) {
        count += errors;
        if (first == null) {
            first = what;
        }
    }

    /** The message reads "could not ACTION". */
    void addErrorResponse(String action, FrameView response) {
        add(1, first == null ? response.toFrame().describeError(action) : first);
    }

    long count() {
        return count;
    }

    Optional<String> first() {
        return Optional.ofNullable(first);
    }
}
