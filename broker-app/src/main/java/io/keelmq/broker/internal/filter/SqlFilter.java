package io.keelmq.broker.internal.filter;

import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.RecordView;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A parsed SQL92 subscription. Immutable. */
final class SqlFilter implements Predicate<RecordView> {
    private final String text;
    private final Expression root;
    private final int ignoredFrom;

    private SqlFilter(String text, Expression root, int ignoredFrom) {
        this.text = text;
        this.root = root;
        this.ignoredFrom = ignoredFrom;
    }

    /** Throws {@link ProtocolException}, with the place of the mistake. */
    static SqlFilter parse(String text) {
        SqlTokens tokens = new SqlTokens(text);
        Expression root = new SqlParser(tokens).condition();
        return new SqlFilter(
                text,
                root,
                tokens.peek().kind() == SqlTokens.Kind.END ? 0 : tokens.peek().position());
    }

    /** The place, counted from 1, of text behind the expression; 0 if there is none. */
    int ignoredFrom() {
        return ignoredFrom;
    }

    @Override
    public boolean test(RecordView record) {
        return matches(record.properties());
    }

    boolean matches(PropertyBuffer properties) {
        try {
            return Boolean.TRUE.equals(root.evaluate(properties));
        } catch (SqlValues.Mismatch e) {
            return false;
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SqlFilter filter && text.equals(filter.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }
}
