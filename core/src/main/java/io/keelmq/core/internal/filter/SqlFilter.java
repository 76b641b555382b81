package io.keelmq.core.internal.filter;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.RecordView;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tests a message's properties against a parsed SQL92 subscription. Immutable. */
final class SqlFilter implements Predicate<RecordView> {
    private final String text;
    private final SqlExpression root;

    private SqlFilter(String text, SqlExpression root) {
        this.text = text;
        this.root = root;
    }

    /** Throws {@link BrokerException}, with the position of the mistake. */
    static SqlFilter parse(String text) {
        return new SqlFilter(text, new SqlParser(new SqlTokenizer(text)).filter());
    }

    @Override
    public boolean test(RecordView record) {
        return matches(record.properties());
    }

    boolean matches(PropertyBuffer properties) {
        return Boolean.TRUE.equals(SqlValues.truthOf(root.evaluate(properties)));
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
