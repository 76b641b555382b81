package io.keelmq.broker.internal.filter;

import io.keelmq.message.internal.PropertyBuffer;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A node of a SQL92 filter. Its value is text, a {@link Long}, a {@link Double}, a {@link Boolean}, or null for unknown. */
interface Expression {
    @Nullable
    Object evaluate(PropertyBuffer properties);

    record Literal(@Nullable Object value) implements Expression {
        @Override
        public @Nullable Object evaluate(PropertyBuffer properties) {
            return value;
        }
    }

    record Property(String name) implements Expression {
        @Override
        public @Nullable Object evaluate(PropertyBuffer properties) {
            return properties.value(name);
        }
    }

    /** AND if {@code decisive} is false, OR if it is true. A list, so that a long chain does not nest. */
    record Junction(boolean decisive, List<Expression> parts) implements Expression {
        @Override
        public @Nullable Object evaluate(PropertyBuffer properties) {
            boolean unknown = false;
            for (Expression part : parts) {
                Boolean value = SqlValues.truthOf(part.evaluate(properties));
                if (value != null && value == decisive) {
                    return decisive;
                }
                unknown |= value == null;
            }
            return unknown ? null : !decisive;
        }
    }

    static Expression not(Expression operand) {
        return properties -> {
            Boolean value = SqlValues.truthOf(operand.evaluate(properties));
            return value == null ? null : !value;
        };
    }

    /** RocketMQ's: two absent values are equal, and an absent one on the right alone is unequal. */
    static Expression equal(Expression left, Expression right) {
        return properties -> {
            Object one = left.evaluate(properties);
            Object other = right.evaluate(properties);
            if (one == null) {
                return other == null ? true : null;
            }
            return other != null && (one.equals(other) || SqlValues.areEqual(one, other));
        };
    }

    static Expression order(Expression left, Expression right, IntPredicate outcome) {
        return properties -> {
            Object one = left.evaluate(properties);
            Object other = one == null ? null : right.evaluate(properties);
            return (one == null || other == null) ? null : outcome.test(SqlValues.compare(one, other));
        };
    }
}
