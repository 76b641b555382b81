package io.keelmq.broker.internal.filter;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The grammar of RocketMQ's SQL92 filters, by recursive descent. */
final class SqlParser {
    private static final int MAX_DEPTH = 64;

    private static final Map<String, IntPredicate> ORDERS =
            Map.of(">", sign -> sign > 0, ">=", sign -> sign >= 0, "<", sign -> sign < 0, "<=", sign -> sign <= 0);
    private static final Map<String, BiPredicate<String, String>> SUBSTRINGS =
            Map.of("CONTAINS", String::contains, "STARTSWITH", String::startsWith, "ENDSWITH", String::endsWith);

    private final SqlTokens tokens;
    private int depth;

    SqlParser(SqlTokens tokens) {
        this.tokens = tokens;
    }

    Expression condition() {
        int position = tokens.peek().position();
        return asCondition(or(), position);
    }

    private Expression or() {
        return junction("OR", () -> junction("AND", this::equality));
    }

    private Expression junction(String keyword, Supplier<Expression> operand) {
        int position = tokens.peek().position();
        List<Expression> parts = new ArrayList<>(List.of(operand.get()));
        while (tokens.takeIf(keyword)) {
            var unused = asCondition(parts.get(0), position);
            int partPosition = tokens.peek().position();
            parts.add(asCondition(operand.get(), partPosition));
        }
        return parts.size() == 1 ? parts.get(0) : new Expression.Junction(keyword.equals("OR"), parts);
    }

    private Expression equality() {
        int outerDepth = depth;
        Expression left = comparison();
        for (int position = tokens.peek().position(); ; position = tokens.peek().position()) {
            boolean equal = tokens.takeIf("=");
            if (equal || tokens.takeIf("<>")) {
                Expression test = Expression.equal(notNull(left, position), notNull(comparison(), position));
                left = equal ? test : Expression.not(test);
            } else if (tokens.takeIf("IS")) {
                boolean negated = tokens.takeIf("NOT");
                tokens.expect("NULL");
                Expression operand = left;
                left = properties -> (operand.evaluate(properties) == null) != negated;
            } else {
                depth = outerDepth;
                return left;
            }
            deepen();
        }
    }

    private Expression comparison() {
        int outerDepth = depth;
        Expression left = unary();
        for (Expression test = testOn(left); test != null; test = testOn(left)) {
            left = test;
            deepen();
        }
        depth = outerDepth;
        return left;
    }

    /** Null if none follows. */
    private @Nullable Expression testOn(Expression left) {
        int position = tokens.peek().position();
        for (Map.Entry<String, IntPredicate> order : ORDERS.entrySet()) {
            if (tokens.takeIf(order.getKey())) {
                return Expression.order(numeric(left, position), numeric(unary(), position), order.getValue());
            }
        }
        boolean negated = tokens.takeIf("NOT");
        if (tokens.takeIf("BETWEEN")) {
            Expression test = between(left, position);
            return negated ? Expression.not(test) : test;
        }
        if (tokens.takeIf("IN")) {
            Set<String> texts = texts();
            return properties ->
                    left.evaluate(properties) instanceof String text ? texts.contains(text) != negated : null;
        }
        for (Map.Entry<String, BiPredicate<String, String>> substring : SUBSTRINGS.entrySet()) {
            if (tokens.takeIf(substring.getKey())) {
                String part = text();
                return properties -> left.evaluate(properties) instanceof String text
                        && substring.getValue().test(text, part) != negated;
            }
        }
        if (negated) {
            throw SqlTokens.error(
                    tokens.peek().position(), "BETWEEN, IN, CONTAINS, STARTSWITH or ENDSWITH is expected");
        }
        return null;
    }

    /** The value is worked out once, or a chain of these would take exponential time. */
    private Expression between(Expression operand, int position) {
        var unused = numeric(operand, position);
        Expression low = numeric(unary(), position);
        tokens.expect("AND");
        Expression high = numeric(unary(), position);
        if (low instanceof Expression.Literal from
                && high instanceof Expression.Literal to
                && SqlValues.compare(requireNonNull(from.value()), requireNonNull(to.value())) > 0) {
            throw SqlTokens.error(position, "the lower bound lies above the upper");
        }
        return properties -> {
            Expression value = new Expression.Literal(operand.evaluate(properties));
            return new Expression.Junction(
                            false,
                            List.of(
                                    Expression.order(value, low, sign -> sign >= 0),
                                    Expression.order(value, high, sign -> sign <= 0)))
                    .evaluate(properties);
        };
    }

    private Set<String> texts() {
        Set<String> texts = new HashSet<>();
        tokens.expect("(");
        do {
            texts.add(text());
        } while (tokens.takeIf(","));
        tokens.expect(")");
        return texts;
    }

    private String text() {
        if (tokens.peek().kind() != SqlTokens.Kind.TEXT) {
            throw SqlTokens.error(tokens.peek().position(), "text in single quotes is expected");
        }
        return tokens.take().text();
    }

    private Expression unary() {
        deepen();
        Expression result = operand();
        depth--;
        return result;
    }

    private Expression operand() {
        if (tokens.takeIf("+")) {
            return unary();
        }
        if (tokens.takeIf("-")) {
            Expression operand = unary();
            return operand instanceof Expression.Literal literal
                    ? new Expression.Literal(SqlValues.negate(literal.value()))
                    : properties -> SqlValues.negate(operand.evaluate(properties));
        }
        if (tokens.takeIf("NOT")) {
            int position = tokens.peek().position();
            return Expression.not(asCondition(unary(), position));
        }
        if (tokens.takeIf("(")) {
            Expression inner = or();
            tokens.expect(")");
            return inner;
        }
        return value(tokens.peek());
    }

    private Expression value(SqlTokens.Token token) {
        boolean isTrue = tokens.takeIf("TRUE");
        if (isTrue || tokens.takeIf("FALSE")) {
            return new Expression.Literal(isTrue);
        }
        if (tokens.takeIf("NULL")) {
            return new Expression.Literal(null);
        }
        return switch (token.kind()) {
            case NAME -> new Expression.Property(tokens.take().text());
            case TEXT -> new Expression.Literal(tokens.take().text());
            case NUMBER -> new Expression.Literal(number(tokens.take()));
            default -> throw SqlTokens.error(token.position(), "a property or a value is expected");
        };
    }

    private static Object number(SqlTokens.Token token) {
        try {
            if (token.text().matches("[0-9]+[lL]?")) {
                return Long.valueOf(token.text().replaceAll("[lL]", ""));
            }
            return Double.valueOf(token.text());
        } catch (NumberFormatException e) {
            throw SqlTokens.error(token.position(), "this number is malformed or too large");
        }
    }

    private void deepen() {
        if (++depth > MAX_DEPTH) {
            throw SqlTokens.error(tokens.peek().position(), "a filter nests at most " + MAX_DEPTH + " deep");
        }
    }

    private static Expression asCondition(Expression expression, int position) {
        if (expression instanceof Expression.Literal literal && !(literal.value() instanceof Boolean)) {
            throw SqlTokens.error(position, "a condition is expected");
        }
        return expression;
    }

    private static Expression notNull(Expression expression, int position) {
        if (expression instanceof Expression.Literal literal && literal.value() == null) {
            throw SqlTokens.error(position, "nothing equals NULL; write IS NULL");
        }
        return expression;
    }

    private static Expression numeric(Expression expression, int position) {
        if (expression instanceof Expression.Literal literal && !(literal.value() instanceof Number)) {
            throw SqlTokens.error(position, "only numbers have an order");
        }
        return expression;
    }
}
