package io.keelmq.core.internal.filter;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Parses SQL92 filters by recursive descent. From the loosest binding to the tightest: OR, AND, NOT, equality, the
 * other comparisons, sums, products, signs. It refuses an expression whose types could never match, such as {@code 1 <
 * a < 5}.
 */
final class SqlParser {
    private static final int MAX_DEPTH = 64;
    private static final Map<String, IntPredicate> ORDERS =
            Map.of(">", sign -> sign > 0, ">=", sign -> sign >= 0, "<", sign -> sign < 0, "<=", sign -> sign <= 0);
    private static final Map<String, BiPredicate<String, String>> SUBSTRINGS =
            Map.of("CONTAINS", String::contains, "STARTSWITH", String::startsWith, "ENDSWITH", String::endsWith);
    private static final Map<String, SqlExpression.Operator> SUMS = Map.of("+", SqlNumber::plus, "-", SqlNumber::minus);
    private static final Map<String, SqlExpression.Operator> PRODUCTS =
            Map.of("*", SqlNumber::times, "/", SqlNumber::dividedBy, "%", SqlNumber::remainder);

    private final SqlTokenizer tokens;
    private int depth;

    SqlParser(SqlTokenizer tokens) {
        this.tokens = tokens;
    }

    /** Reads the whole text. */
    SqlExpression filter() {
        int start = position();
        SqlExpression root = or();
        if (tokens.peek().kind() != SqlTokenizer.Kind.END) {
            throw SqlTokenizer.error(position(), "text is left over; AND, OR, another operator or the end is expected");
        }
        return asCondition(root, start);
    }

    private int position() {
        return tokens.peek().position();
    }

    private SqlExpression or() {
        return junction("OR", () -> junction("AND", this::not));
    }

    private SqlExpression junction(String keyword, Supplier<SqlExpression> operand) {
        int position = position();
        List<SqlExpression> parts = new ArrayList<>(List.of(operand.get()));
        while (tokens.takeIf(keyword)) {
            var unused = asCondition(parts.get(0), position);
            int partPosition = position();
            parts.add(asCondition(operand.get(), partPosition));
        }
        return parts.size() == 1 ? parts.get(0) : new SqlExpression.Junction(keyword.equals("OR"), parts);
    }

    private SqlExpression not() {
        if (!tokens.takeIf("NOT")) {
            return equality();
        }
        int position = position();
        return SqlExpression.not(asCondition(nested(this::not), position));
    }

    private SqlExpression equality() {
        int outerDepth = depth;
        SqlExpression left = comparison();
        for (int position = position(); ; position = position()) {
            boolean equal = tokens.takeIf("=");
            if (equal || tokens.takeIf("<>")) {
                SqlExpression right = comparison();
                requireComparable(left, right, position);
                requireComparable(right, left, position);
                left = equal ? SqlExpression.equal(left, right) : SqlExpression.not(SqlExpression.equal(left, right));
            } else if (tokens.takeIf("IS")) {
                boolean negated = tokens.takeIf("NOT");
                tokens.expect("NULL");
                SqlExpression operand = left;
                left = (SqlExpression.Condition) properties -> (operand.evaluate(properties) == null) != negated;
            } else {
                depth = outerDepth;
                return left;
            }
            deepen();
        }
    }

    private SqlExpression comparison() {
        SqlExpression left = sum();
        for (SqlExpression test = testOn(left); test != null; test = testOn(left)) {
            left = test; // no comparison takes a condition as its operand, so a second comparison is refused
        }
        return left;
    }

    /** Null if no comparison follows. */
    private @Nullable SqlExpression testOn(SqlExpression left) {
        int position = position();
        IntPredicate order = takeOneOf(ORDERS);
        if (order != null) {
            return SqlExpression.order(numeric(left, position), numeric(sum(), position), order);
        }
        boolean negated = tokens.takeIf("NOT");
        SqlExpression test = negatableTestOn(left, position);
        if (test == null && negated) {
            throw SqlTokenizer.error(position(), "BETWEEN, IN, LIKE, CONTAINS, STARTSWITH or ENDSWITH is expected");
        }
        return test != null && negated ? SqlExpression.not(test) : test;
    }

    private @Nullable SqlExpression negatableTestOn(SqlExpression left, int position) {
        if (tokens.takeIf("BETWEEN")) {
            return between(left, position);
        }
        if (tokens.takeIf("IN")) {
            return in(left, position);
        }
        if (tokens.takeWordIf("LIKE")) {
            return SqlExpression.textTest(textual(left, position), likePattern()::matches);
        }
        BiPredicate<String, String> substring = takeOneOf(SUBSTRINGS);
        if (substring == null) {
            return null;
        }
        String part = text();
        return SqlExpression.textTest(textual(left, position), text -> substring.test(text, part));
    }

    private SqlExpression between(SqlExpression operand, int position) {
        SqlExpression low = numeric(sum(), position);
        tokens.expect("AND");
        SqlExpression high = numeric(sum(), position);
        if (constantOf(low) instanceof SqlNumber from
                && constantOf(high) instanceof SqlNumber to
                && from.compareTo(to) > 0) {
            throw SqlTokenizer.error(position, "the lower bound lies above the upper");
        }
        return SqlExpression.between(numeric(operand, position), low, high);
    }

    private SqlExpression in(SqlExpression operand, int position) {
        Set<String> texts = new HashSet<>();
        SortedSet<SqlNumber> numbers = new TreeSet<>();
        tokens.expect("(");
        do {
            int itemPosition = position();
            Object item = constantOf(signed());
            if (item instanceof String text) {
                texts.add(text);
            } else if (item instanceof SqlNumber number) {
                numbers.add(number);
            } else {
                throw SqlTokenizer.error(itemPosition, "a number or text in single quotes is expected");
            }
        } while (tokens.takeIf(","));
        tokens.expect(")");
        return SqlExpression.in(
                texts.isEmpty() ? numeric(operand, position) : textual(operand, position), texts, numbers);
    }

    private LikePattern likePattern() {
        int position = position();
        String pattern = text();
        int escape = LikePattern.NO_ESCAPE;
        if (tokens.takeWordIf("ESCAPE")) {
            int escapePosition = position();
            int[] given = text().codePoints().toArray();
            if (given.length != 1) {
                throw SqlTokenizer.error(escapePosition, "ESCAPE takes one character");
            }
            escape = given[0];
        }
        try {
            return new LikePattern(pattern, escape);
        } catch (IllegalArgumentException e) {
            throw SqlTokenizer.error(position, String.valueOf(e.getMessage()));
        }
    }

    private String text() {
        if (tokens.peek().kind() != SqlTokenizer.Kind.TEXT) {
            throw SqlTokenizer.error(position(), "text in single quotes is expected");
        }
        return tokens.take().text();
    }

    private SqlExpression sum() {
        return calculation(SUMS, () -> calculation(PRODUCTS, this::signed));
    }

    private SqlExpression calculation(Map<String, SqlExpression.Operator> operators, Supplier<SqlExpression> operand) {
        SqlExpression first = operand.get();
        List<SqlExpression.Calculation.Step> steps = new ArrayList<>();
        while (true) {
            int position = position();
            SqlExpression.Operator operator = takeOneOf(operators);
            if (operator == null) {
                return steps.isEmpty() ? first : new SqlExpression.Calculation(first, steps);
            }
            var unused = numeric(first, position);
            steps.add(new SqlExpression.Calculation.Step(operator, numeric(operand.get(), position)));
        }
    }

    private SqlExpression signed() {
        int position = position();
        boolean negative = tokens.takeIf("-");
        if (!negative && !tokens.takeIf("+")) {
            return operand();
        }
        SqlExpression operand = numeric(nested(this::signed), position);
        return constantOf(operand) instanceof SqlNumber number
                ? new SqlExpression.Literal(negative ? number.negate() : number)
                : SqlExpression.signed(operand, negative);
    }

    private SqlExpression operand() {
        if (tokens.takeIf("(")) {
            SqlExpression inner = nested(this::or);
            tokens.expect(")");
            return inner;
        }
        boolean isTrue = tokens.takeIf("TRUE");
        if (isTrue || tokens.takeIf("FALSE")) {
            return new SqlExpression.Literal(isTrue);
        }
        if (tokens.takeIf("NULL")) {
            return new SqlExpression.Literal(null);
        }
        return switch (tokens.peek().kind()) {
            case NAME -> new SqlExpression.Property(tokens.take().text());
            case TEXT -> new SqlExpression.Literal(tokens.take().text());
            case NUMBER -> new SqlExpression.Literal(number(tokens.take()));
            default -> throw SqlTokenizer.error(position(), "a property or a value is expected");
        };
    }

    private static SqlNumber number(SqlTokenizer.Token token) {
        SqlNumber number = SqlNumber.parse(token.text().replaceFirst("^([0-9]+)[lL]$", "$1"));
        if (number == null) {
            throw SqlTokenizer.error(token.position(), "this number is malformed or too large");
        }
        return number;
    }

    private <T> @Nullable T takeOneOf(Map<String, T> bySymbol) {
        SqlTokenizer.Token next = tokens.peek();
        return next.kind() == SqlTokenizer.Kind.SYMBOL && bySymbol.containsKey(next.text())
                ? bySymbol.get(tokens.take().text())
                : null;
    }

    private SqlExpression nested(Supplier<SqlExpression> inner) {
        deepen();
        SqlExpression result = inner.get();
        depth--;
        return result;
    }

    private void deepen() {
        if (++depth > MAX_DEPTH) {
            throw SqlTokenizer.error(position(), "a filter nests at most " + MAX_DEPTH + " deep");
        }
    }

    private static @Nullable Object constantOf(SqlExpression expression) {
        return expression instanceof SqlExpression.Literal literal ? literal.value() : null;
    }

    private static boolean isCondition(SqlExpression expression) {
        return expression instanceof SqlExpression.Condition || constantOf(expression) instanceof Boolean;
    }

    private static boolean isNumber(SqlExpression expression) {
        return expression instanceof SqlExpression.Arithmetic || constantOf(expression) instanceof SqlNumber;
    }

    private static void requireComparable(SqlExpression one, SqlExpression other, int position) {
        if (one instanceof SqlExpression.Literal literal && literal.value() == null) {
            throw SqlTokenizer.error(position, "nothing equals NULL; write IS NULL");
        }
        if (isCondition(one) && (isNumber(other) || constantOf(other) instanceof String)) {
            throw SqlTokenizer.error(position, "a condition can only be compared with TRUE or FALSE");
        }
    }

    private static SqlExpression asCondition(SqlExpression expression, int position) {
        return require(expression, isCondition(expression), position, "a condition is expected");
    }

    private static SqlExpression numeric(SqlExpression expression, int position) {
        return require(expression, isNumber(expression), position, "this operator takes numbers");
    }

    private static SqlExpression textual(SqlExpression expression, int position) {
        return require(expression, constantOf(expression) instanceof String, position, "this operator takes text");
    }

    /** A property is accepted wherever any type is required. */
    private static SqlExpression require(SqlExpression expression, boolean fits, int position, String problem) {
        if (!fits && !(expression instanceof SqlExpression.Property)) {
            throw SqlTokenizer.error(position, problem);
        }
        return expression;
    }
}
