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
 * The grammar of SQL92 filters, by recursive descent. From the loosest binding to the tightest: OR, AND, NOT, equality, the other
 * comparisons, sums, products, signs. It refuses what could never match for its types, such as {@code 1 < a < 5}.
 */
final class SqlParser {
    private static final int MAX_DEPTH = 64;
    private static final Map<String, IntPredicate> ORDERS =
            Map.of(">", sign -> sign > 0, ">=", sign -> sign >= 0, "<", sign -> sign < 0, "<=", sign -> sign <= 0);
    private static final Map<String, BiPredicate<String, String>> SUBSTRINGS =
            Map.of("CONTAINS", String::contains, "STARTSWITH", String::startsWith, "ENDSWITH", String::endsWith);
    private static final Map<String, Expression.Operator> SUMS = Map.of("+", SqlNumber::plus, "-", SqlNumber::minus);
    private static final Map<String, Expression.Operator> PRODUCTS =
            Map.of("*", SqlNumber::times, "/", SqlNumber::dividedBy, "%", SqlNumber::remainder);

    private final SqlTokens tokens;
    private int depth;

    SqlParser(SqlTokens tokens) {
        this.tokens = tokens;
    }

    /** Reads the whole text. */
    Expression filter() {
        int start = position();
        Expression root = or();
        if (tokens.peek().kind() != SqlTokens.Kind.END) {
            throw SqlTokens.error(position(), "text is left over; AND, OR, another operator or the end is expected");
        }
        return asCondition(root, start);
    }

    private int position() {
        return tokens.peek().position();
    }

    private Expression or() {
        return junction("OR", () -> junction("AND", this::not));
    }

    private Expression junction(String keyword, Supplier<Expression> operand) {
        int position = position();
        List<Expression> parts = new ArrayList<>(List.of(operand.get()));
        while (tokens.takeIf(keyword)) {
            var unused = asCondition(parts.get(0), position);
            int partPosition = position();
            parts.add(asCondition(operand.get(), partPosition));
        }
        return parts.size() == 1 ? parts.get(0) : new Expression.Junction(keyword.equals("OR"), parts);
    }

    private Expression not() {
        if (!tokens.takeIf("NOT")) {
            return equality();
        }
        int position = position();
        return Expression.not(asCondition(nested(this::not), position));
    }

    private Expression equality() {
        int outerDepth = depth;
        Expression left = comparison();
        for (int position = position(); ; position = position()) {
            boolean equal = tokens.takeIf("=");
            if (equal || tokens.takeIf("<>")) {
                Expression right = comparison();
                requireComparable(left, right, position);
                requireComparable(right, left, position);
                left = equal ? Expression.equal(left, right) : Expression.not(Expression.equal(left, right));
            } else if (tokens.takeIf("IS")) {
                boolean negated = tokens.takeIf("NOT");
                tokens.expect("NULL");
                Expression operand = left;
                left = (Expression.Condition) properties -> (operand.evaluate(properties) == null) != negated;
            } else {
                depth = outerDepth;
                return left;
            }
            deepen();
        }
    }

    private Expression comparison() {
        Expression left = sum();
        for (Expression test = testOn(left); test != null; test = testOn(left)) {
            left = test; // no test takes a condition, so a second one is refused
        }
        return left;
    }

    /** Null if none follows. */
    private @Nullable Expression testOn(Expression left) {
        int position = position();
        IntPredicate order = takeOneOf(ORDERS);
        if (order != null) {
            return Expression.order(numeric(left, position), numeric(sum(), position), order);
        }
        boolean negated = tokens.takeIf("NOT");
        Expression test = negatableTestOn(left, position);
        if (test == null && negated) {
            throw SqlTokens.error(position(), "BETWEEN, IN, LIKE, CONTAINS, STARTSWITH or ENDSWITH is expected");
        }
        return test != null && negated ? Expression.not(test) : test;
    }

    private @Nullable Expression negatableTestOn(Expression left, int position) {
        if (tokens.takeIf("BETWEEN")) {
            return between(left, position);
        }
        if (tokens.takeIf("IN")) {
            return in(left, position);
        }
        if (tokens.takeWordIf("LIKE")) {
            return Expression.textTest(textual(left, position), likePattern()::matches);
        }
        BiPredicate<String, String> substring = takeOneOf(SUBSTRINGS);
        if (substring == null) {
            return null;
        }
        String part = text();
        return Expression.textTest(textual(left, position), text -> substring.test(text, part));
    }

    private Expression between(Expression operand, int position) {
        Expression low = numeric(sum(), position);
        tokens.expect("AND");
        Expression high = numeric(sum(), position);
        if (constantOf(low) instanceof SqlNumber from
                && constantOf(high) instanceof SqlNumber to
                && from.compareTo(to) > 0) {
            throw SqlTokens.error(position, "the lower bound lies above the upper");
        }
        return Expression.between(numeric(operand, position), low, high);
    }

    private Expression in(Expression operand, int position) {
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
                throw SqlTokens.error(itemPosition, "a number or text in single quotes is expected");
            }
        } while (tokens.takeIf(","));
        tokens.expect(")");
        return Expression.in(texts.isEmpty() ? numeric(operand, position) : textual(operand, position), texts, numbers);
    }

    private LikePattern likePattern() {
        int position = position();
        String pattern = text();
        int escape = LikePattern.NO_ESCAPE;
        if (tokens.takeWordIf("ESCAPE")) {
            int escapePosition = position();
            int[] given = text().codePoints().toArray();
            if (given.length != 1) {
                throw SqlTokens.error(escapePosition, "ESCAPE takes one character");
            }
            escape = given[0];
        }
        try {
            return new LikePattern(pattern, escape);
        } catch (IllegalArgumentException e) {
            throw SqlTokens.error(position, String.valueOf(e.getMessage()));
        }
    }

    private String text() {
        if (tokens.peek().kind() != SqlTokens.Kind.TEXT) {
            throw SqlTokens.error(position(), "text in single quotes is expected");
        }
        return tokens.take().text();
    }

    private Expression sum() {
        return calculation(SUMS, () -> calculation(PRODUCTS, this::signed));
    }

    private Expression calculation(Map<String, Expression.Operator> operators, Supplier<Expression> operand) {
        Expression first = operand.get();
        List<Expression.Calculation.Step> steps = new ArrayList<>();
        while (true) {
            int position = position();
            Expression.Operator operator = takeOneOf(operators);
            if (operator == null) {
                return steps.isEmpty() ? first : new Expression.Calculation(first, steps);
            }
            var unused = numeric(first, position);
            steps.add(new Expression.Calculation.Step(operator, numeric(operand.get(), position)));
        }
    }

    private Expression signed() {
        int position = position();
        boolean negative = tokens.takeIf("-");
        if (!negative && !tokens.takeIf("+")) {
            return operand();
        }
        Expression operand = numeric(nested(this::signed), position);
        return constantOf(operand) instanceof SqlNumber number
                ? new Expression.Literal(negative ? number.negate() : number)
                : Expression.signed(operand, negative);
    }

    private Expression operand() {
        if (tokens.takeIf("(")) {
            Expression inner = nested(this::or);
            tokens.expect(")");
            return inner;
        }
        boolean isTrue = tokens.takeIf("TRUE");
        if (isTrue || tokens.takeIf("FALSE")) {
            return new Expression.Literal(isTrue);
        }
        if (tokens.takeIf("NULL")) {
            return new Expression.Literal(null);
        }
        return switch (tokens.peek().kind()) {
            case NAME -> new Expression.Property(tokens.take().text());
            case TEXT -> new Expression.Literal(tokens.take().text());
            case NUMBER -> new Expression.Literal(number(tokens.take()));
            default -> throw SqlTokens.error(position(), "a property or a value is expected");
        };
    }

    private static SqlNumber number(SqlTokens.Token token) {
        SqlNumber number = SqlNumber.parse(token.text().replaceFirst("^([0-9]+)[lL]$", "$1"));
        if (number == null) {
            throw SqlTokens.error(token.position(), "this number is malformed or too large");
        }
        return number;
    }

    private <T> @Nullable T takeOneOf(Map<String, T> bySymbol) {
        SqlTokens.Token next = tokens.peek();
        return next.kind() == SqlTokens.Kind.SYMBOL && bySymbol.containsKey(next.text())
                ? bySymbol.get(tokens.take().text())
                : null;
    }

    private Expression nested(Supplier<Expression> inner) {
        deepen();
        Expression result = inner.get();
        depth--;
        return result;
    }

    private void deepen() {
        if (++depth > MAX_DEPTH) {
            throw SqlTokens.error(position(), "a filter nests at most " + MAX_DEPTH + " deep");
        }
    }

    private static @Nullable Object constantOf(Expression expression) {
        return expression instanceof Expression.Literal literal ? literal.value() : null;
    }

    private static boolean isCondition(Expression expression) {
        return expression instanceof Expression.Condition || constantOf(expression) instanceof Boolean;
    }

    private static boolean isNumber(Expression expression) {
        return expression instanceof Expression.Arithmetic || constantOf(expression) instanceof SqlNumber;
    }

    private static void requireComparable(Expression one, Expression other, int position) {
        if (one instanceof Expression.Literal literal && literal.value() == null) {
            throw SqlTokens.error(position, "nothing equals NULL; write IS NULL");
        }
        if (isCondition(one) && (isNumber(other) || constantOf(other) instanceof String)) {
            throw SqlTokens.error(position, "a condition can only be compared with TRUE or FALSE");
        }
    }

    private static Expression asCondition(Expression expression, int position) {
        return require(expression, isCondition(expression), position, "a condition is expected");
    }

    private static Expression numeric(Expression expression, int position) {
        return require(expression, isNumber(expression), position, "this operator takes numbers");
    }

    private static Expression textual(Expression expression, int position) {
        return require(expression, constantOf(expression) instanceof String, position, "this operator takes text");
    }

    /** A property fits everywhere. */
    private static Expression require(Expression expression, boolean fits, int position, String problem) {
        if (!fits && !(expression instanceof Expression.Property)) {
            throw SqlTokens.error(position, problem);
        }
        return expression;
    }
}
