package io.keelmq.broker.internal.filter;

import org.jspecify.annotations.Nullable;

/** How values of different types compare: a property takes the type of what it is compared with. */
final class SqlValues {
    /** A property does not have the form that a comparison needs. That turns the message down, whatever surrounds it. */
    static final class Mismatch extends RuntimeException {
        private static final long serialVersionUID = 1;

        Mismatch() {
            super(null, null, false, false);
        }
    }

    private SqlValues() {}

    /** A bare property is no truth, whatever it says. */
    static @Nullable Boolean truthOf(@Nullable Object value) {
        return value == null ? null : Boolean.TRUE.equals(value);
    }

    static boolean areEqual(Object one, Object other) {
        return !(one instanceof String && other instanceof String) && compare(one, other) == 0;
    }

    static int compare(Object one, Object other) {
        Object left = one instanceof String text ? convert(text, other) : one;
        Object right = other instanceof String text ? convert(text, one) : other;
        if (left instanceof Long a && right instanceof Long b) {
            return Long.compare(a, b);
        }
        if (left instanceof Number a && right instanceof Number b) {
            return Double.compare(a.doubleValue(), b.doubleValue());
        }
        if (left instanceof Boolean a && right instanceof Boolean b) {
            return Boolean.compare(a, b);
        }
        throw new Mismatch();
    }

    private static Object convert(String text, Object like) {
        try {
            if (like instanceof Boolean) {
                return Boolean.valueOf(text);
            }
            if (like instanceof Long) {
                return Long.valueOf(text);
            }
            return Double.valueOf(text);
        } catch (NumberFormatException e) {
            throw new Mismatch();
        }
    }

    static @Nullable Object negate(@Nullable Object value) {
        if (value instanceof Long whole) {
            return -whole;
        }
        return value instanceof Double fraction ? (Object) (-fraction) : null;
    }
}
