package io.keelmq.core.internal.filter;

import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * Represents a number in a SQL92 filter exactly, as a fraction, so that no operation rounds. An operation returns null,
 * for unknown, if it divides by zero or its result is too large.
 *
 * @param denominator positive
 */
record SqlNumber(BigDecimal numerator, BigDecimal denominator) implements Comparable<SqlNumber> {
    /** Bounds digits and exponents, and with them the time of each operation. Every {@code double} fits. */
    static final int MAX_DIGITS = 400;

    /** Null if the text is no number, or too large. */
    static @Nullable SqlNumber parse(String text) {
        String number = text.strip();
        try {
            return number.length() > MAX_DIGITS ? null : of(new BigDecimal(number), BigDecimal.ONE);
        } catch (NumberFormatException e) {
            return null;
        }
    }

    private static @Nullable SqlNumber of(BigDecimal numerator, BigDecimal denominator) {
        if (denominator.signum() == 0 || !fits(numerator) || !fits(denominator)) {
            return null;
        }
        return denominator.signum() > 0
                ? new SqlNumber(numerator, denominator)
                : new SqlNumber(numerator.negate(), denominator.negate());
    }

    private static boolean fits(BigDecimal value) {
        return value.precision() <= MAX_DIGITS && Math.abs((long) value.scale()) <= MAX_DIGITS;
    }

    SqlNumber negate() {
        return new SqlNumber(numerator.negate(), denominator);
    }

    @Nullable
    SqlNumber plus(SqlNumber other) {
        return of(
                numerator.multiply(other.denominator).add(other.numerator.multiply(denominator)),
                denominator.multiply(other.denominator));
    }

    @Nullable
    SqlNumber minus(SqlNumber other) {
        return plus(other.negate());
    }

    @Nullable
    SqlNumber times(SqlNumber other) {
        return of(numerator.multiply(other.numerator), denominator.multiply(other.denominator));
    }

    @Nullable
    SqlNumber dividedBy(SqlNumber other) {
        return of(numerator.multiply(other.denominator), denominator.multiply(other.numerator));
    }

    /** It has the sign of this number, as in SQL and Java. */
    @Nullable
    SqlNumber remainder(SqlNumber other) {
        BigDecimal dividend = numerator.multiply(other.denominator);
        BigDecimal divisor = other.numerator.multiply(denominator);
        if (divisor.signum() == 0) {
            return null;
        }
        // BigDecimal's own remainder strips the quotient's zeros one division at a time.
        BigDecimal quotient = dividend.divide(divisor, 0, RoundingMode.DOWN);
        return of(dividend.subtract(quotient.multiply(divisor)), denominator.multiply(other.denominator));
    }

    @Override
    public int compareTo(SqlNumber other) {
        return numerator.multiply(other.denominator).compareTo(other.numerator.multiply(denominator));
    }
}
