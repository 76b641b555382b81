package io.keelmq.client;

import io.keelmq.client.internal.consume.MessageFilter;
import io.keelmq.common.internal.model.Subscription;
import java.util.Arrays;
import java.util.stream.Collectors;

/**
 * Selects the messages of a topic that a consumer receives, by tag or by SQL92 condition. The group's offset moves past
 * the other messages. Immutable.
 */
public final class Filter {
    private static final Filter ALL = new Filter(Subscription.ALL, false);

    private final String expression;
    private final boolean sql;

    private Filter(String expression, boolean sql) {
        this.expression = expression;
        this.sql = sql;
    }

    /** Matches every message. */
    public static Filter all() {
        return ALL;
    }

    /** Matches messages that have one of these tags. */
    public static Filter tags(String... tags) {
        if (tags.length == 0) {
            throw new IllegalArgumentException("give at least one tag, or use Filter.all()");
        }
        return new Filter(Arrays.stream(tags).map(Preconditions::tag).collect(Collectors.joining("||")), false);
    }

    /**
     * Matches messages whose properties satisfy a SQL92 condition, such as {@code amount > 100 AND TAGS = 'paid'}. The
     * broker validates the condition when the consumer starts. RocketMQ needs {@code enablePropertyFilter=true}.
     */
    public static Filter sql(String condition) {
        return new Filter(Preconditions.text("a condition", condition), true);
    }

    /** Returns the SQL92 condition, the tags joined by {@code ||}, or {@code *}. */
    public String expression() {
        return expression;
    }

    /** Returns whether the expression is SQL92. */
    public boolean isSql() {
        return sql;
    }

    @Override
    public String toString() {
        return expression;
    }

    MessageFilter toInternal() {
        return new MessageFilter(expression, sql);
    }
}
