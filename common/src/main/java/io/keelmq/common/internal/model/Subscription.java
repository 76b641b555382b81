package io.keelmq.common.internal.model;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Describes which messages of a topic a consumer wants, by tags or by a SQL92 condition.
 *
 * @param version of two subscriptions to a topic, the one with the higher version is newer
 */
public record Subscription(String topic, String expression, String expressionType, long version) {
    public static final String TAG = "TAG";
    public static final String SQL = "SQL92";
    public static final String ALL = "*";

    /** Whether both select the same messages, whatever their versions. */
    public boolean hasSameFilterAs(Subscription other) {
        boolean sql = expressionType.equals(SQL);
        return sql == other.expressionType.equals(SQL)
                && (expression.equals(other.expression)
                        || (!sql && tagsOf(expression).equals(tagsOf(other.expression))));
    }

    /** The tags of an expression such as {@code paid || refunded}; none if it matches every message. */
    public static Set<String> tagsOf(String expression) {
        Set<String> tags = new LinkedHashSet<>();
        if (expression.trim().equals(ALL)) {
            return tags;
        }
        for (int from = 0; from < expression.length(); ) {
            int bars = expression.indexOf("||", from);
            int to = bars < 0 ? expression.length() : bars;
            tags.add(expression.substring(from, to).trim());
            from = to + 2;
        }
        tags.remove("");
        return tags;
    }
}
