package io.keelmq.client;

import io.keelmq.client.internal.consume.MessageFilter;
import io.keelmq.common.internal.model.Subscription;
import java.util.Arrays;
import java.util.stream.Collectors;

/** Which messages of a topic a consumer wants. Its group moves past the others. Immutable. */
public final class Filter {
    private static final Filter ALL = new Filter(Subscription.ALL, false);

    private final String expression;
    private final boolean sql;

    private Filter(String expression, boolean sql) {
        this.expression = expression;
        this.sql = sql;
    }

    /** Every message. */
    public static Filter all() {
        return ALL;
    }

    /** Those that have one of these tags. */
    public static Filter tags(String... tags) {
        if (tags.length == 0) {
            throw new IllegalArgumentException("name a tag at least, or use Filter.all()");
        }
        return new Filter(Arrays.stream(tags).map(Preconditions::tag).collect(Collectors.joining("||")), false);
    }

    /**
     * Those whose properties satisfy an SQL92 condition, such as {@code amount > 100 AND TAGS = 'paid'}. The broker
     * judges it when the consumer starts. RocketMQ needs {@code enablePropertyFilter=true}.
     */
    public static Filter sql(String condition) {
        return new Filter(Preconditions.text("a condition", condition), true);
    }

    /** The condition, the tags joined by {@code ||}, or {@code *}. */
    public String expression() {
        return expression;
    }

    /** Whether the expression is SQL92. */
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
