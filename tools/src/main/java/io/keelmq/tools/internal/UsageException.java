package io.keelmq.tools.internal;

import java.util.Optional;

/**
 * Reports an invalid command line that a command detects itself. The tool prints the message as one line and exits with
 * 2.
 */
public final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public UsageException(String message) {
        super(message);
    }

    /** Throws the problem, if there is one. */
    public static void check(Optional<String> problem) {
        if (problem.isPresent()) {
            throw new UsageException(problem.get());
        }
    }

    /** Returns the option's value if it is in the range. */
    public static long checkRange(String option, long value, long min, long max) {
        if (value < min || value > max) {
            String range = max == Long.MAX_VALUE
                    ? "at least " + Units.count(min)
                    : "from " + Units.count(min) + " to " + Units.count(max);
            throw new UsageException(option + " must be " + range + ", not " + Units.count(value));
        }
        return value;
    }
}
