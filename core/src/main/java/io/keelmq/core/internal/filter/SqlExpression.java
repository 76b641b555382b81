package io.keelmq.core.internal.filter;

import io.keelmq.message.internal.PropertyBuffer;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Represents one node of a parsed SQL92 filter. It evaluates to text, a {@link SqlNumber}, a {@link Boolean}, or null
 * for unknown.
 */
interface SqlExpression {
    @Nullable
    Object evaluate(PropertyBuffer properties);

    /** An expression that is true, false or unknown. */
    interface Condition extends SqlExpression {}

    /** An expression that is a number or unknown. */
    interface Arithmetic extends SqlExpression {}

    record Literal(@Nullable Object value) implements SqlExpression {
        @Override
        public @Nullable Object evaluate(PropertyBuffer properties) {
            return value;
        }
    }

    record Property(String name) implements SqlExpression {
        @Override
        public @Nullable Object evaluate(PropertyBuffer properties) {
            return properties.value(name);
        }
    }

    /** AND if {@code decisive} is false, OR if it is true. A list, so that a long chain does not nest. */
    record Junction(boolean decisive, List<SqlExpression> parts) implements Condition {
        @Override
        public @Nullable Object evaluate(PropertyBuffer properties) {
            boolean unknown = false;
            for (SqlExpression part : parts) {
                Boolean value = SqlValues.truthOf(part.evaluate(properties));
                if (value != null && value == decisive) {
                    return decisive;
                }
                unknown |= value == null;
            }
            return unknown ? null : !decisive;
        }
    }

    interface Operator {
        @Nullable
        SqlNumber apply(SqlNumber left, SqlNumber right);
    }

    /** Operators of equal precedence, applied from left to right. */
    record Calculation(SqlExpression first, List<Step> steps) implements Arithmetic {
        record Step(Operator operator, SqlExpression operand) {}

        @Override
        public @Nullable Object evaluate(PropertyBuffer properties) {
            SqlNumber result = SqlValues.numberOf(first.evaluate(properties));
            for (Step step : steps) {
                SqlNumber operand = SqlValues.numberOf(step.operand().evaluate(properties));
                if (result == null || operand == null) {
                    return null;
                }
                result = step.operator().apply(result, operand);
            }
            return result;
        }
    }

    static Arithmetic signed(SqlExpression operand, boolean negative) {
        return properties -> {
            SqlNumber value = SqlValues.numberOf(operand.evaluate(properties));
            return value != null && negative ? value.negate() : value;
        };
    }

    static Condition not(SqlExpression operand) {
        return properties -> {
            Boolean value = SqlValues.truthOf(operand.evaluate(properties));
            return value == null ? null : !value;
        };
    }

    /**
     * Two properties have no declared type, so they are compared as numbers if both are numbers, and otherwise as text.
     */
    static Condition equal(SqlExpression left, SqlExpression right) {
        boolean untyped = left instanceof Property && right instanceof Property;
        return properties -> {
            Object one = left.evaluate(properties);
            Object other = right.evaluate(properties);
            Boolean asNumbers = untyped ? SqlValues.compare(one, other, sign -> sign == 0) : null;
            return asNumbers != null ? asNumbers : SqlValues.areEqual(one, other);
        };
    }

    static Condition order(SqlExpression left, SqlExpression right, IntPredicate outcome) {
        return properties -> SqlValues.compare(left.evaluate(properties), right.evaluate(properties), outcome);
    }

    static Condition between(SqlExpression operand, SqlExpression low, SqlExpression high) {
        return properties -> {
            SqlExpression value = new Literal(SqlValues.numberOf(operand.evaluate(properties)));
            return new Junction(
                            false, List.of(order(value, low, sign -> sign >= 0), order(value, high, sign -> sign <= 0)))
                    .evaluate(properties);
        };
    }

    static Condition in(SqlExpression operand, Set<String> texts, SortedSet<SqlNumber> numbers) {
        return properties -> {
            Object value = operand.evaluate(properties);
            if (value instanceof String text && (numbers.isEmpty() || texts.contains(text))) {
                return texts.contains(text);
            }
            SqlNumber number = SqlValues.numberOf(value);
            return number == null ? null : numbers.contains(number);
        };
    }

    static Condition textTest(SqlExpression operand, Predicate<String> test) {
        return properties -> operand.evaluate(properties) instanceof String text ? test.test(text) : null;
    }
}
