package io.keelmq.core.internal.filter;

import java.util.Objects;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Converts and compares the values in a SQL92 filter. Properties are text, and take the type of what they are compared
 * with. Null means unknown.
 */
final class SqlValues {
    private SqlValues() {}

    /** As in RocketMQ, any text but {@code true} is false. */
    static @Nullable Boolean truthOf(@Nullable Object value) {
        if (value instanceof String text) {
            return Boolean.parseBoolean(text);
        }
        return value instanceof Boolean truth ? truth : null;
    }

    static @Nullable SqlNumber numberOf(@Nullable Object value) {
        if (value instanceof String text) {
            return SqlNumber.parse(text);
        }
        return value instanceof SqlNumber number ? number : null;
    }

    static @Nullable Boolean areEqual(@Nullable Object one, @Nullable Object other) {
        if (one == null || other == null) {
            return null;
        }
        if (one instanceof SqlNumber || other instanceof SqlNumber) {
            return compare(one, other, sign -> sign == 0);
        }
        return (one instanceof Boolean || other instanceof Boolean)
                ? Objects.equals(truthOf(one), truthOf(other))
                : one.equals(other);
    }

    /** Unknown unless both are numbers. */
    static @Nullable Boolean compare(@Nullable Object one, @Nullable Object other, IntPredicate outcome) {
        SqlNumber left = numberOf(one);
        SqlNumber right = numberOf(other);
        return (left == null || right == null) ? null : outcome.test(left.compareTo(right));
    }
}
