package io.keelmq.core.internal.filter;

import static java.util.Objects.requireNonNullElse;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.read.GroupFilterPolicy;
import io.keelmq.store.internal.read.ReadFilter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Compiles consumers' tag and SQL92 subscriptions to the filters that the store applies, and caches the recent ones.
 * Confined to one thread.
 */
public final class MessageFilters {

    /**
     * A longer tag expression is not applied here, which bounds the memory of a held pull. Clients filter by tag again.
     */
    private static final int MAX_TAGS_LENGTH = 4096;

    private static final int MAX_REMEMBERED = 256;

    /** Two are equal if they have the same tags, so that pops with the same filter can share a wait queue. */
    private static final class Tags implements LongPredicate {
        private final Set<String> names;
        private final int[] hashes;

        Tags(Set<String> names) {
            this.names = names;
            this.hashes = names.stream().mapToInt(String::hashCode).sorted().toArray();
        }

        @Override
        public boolean test(long hash) {
            return Arrays.binarySearch(hashes, (int) hash) >= 0;
        }

        boolean matches(RecordView record) {
            return names.contains(record.properties().value(PropertyName.TAGS));
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Tags tags && names.equals(tags.names);
        }

        @Override
        public int hashCode() {
            return names.hashCode();
        }
    }

    private final boolean sqlEnabled;
    private final Map<List<String>, ReadFilter> recent = new HashMap<>();

    public MessageFilters(boolean sqlEnabled) {
        this.sqlEnabled = sqlEnabled;
    }

    /** How many plain pulls take as much heap as one that is held with this filter. */
    public static int weightOf(Subscription subscription) {
        return 1 + Math.min(subscription.expression().length(), 4 * MAX_TAGS_LENGTH) / 32;
    }

    /** Throws {@link BrokerException} if the subscription cannot be served. */
    public void check(Subscription subscription) {
        var unused = filterOf(subscription);
    }

    /** Throws {@link BrokerException} if it is a SQL92 filter with a mistake. Callable from any thread. */
    public static void checkSyntax(Subscription subscription) {
        String expression = subscription.expression();
        if (subscription.expressionType().equals(Subscription.SQL)
                && !expression.isEmpty()
                && !expression.equals(Subscription.ALL)) {
            var unused = SqlFilter.parse(expression);
        }
    }

    public ReadFilter readFilter(Subscription subscription, @Nullable GroupFilterPolicy policy) {
        ReadFilter own = filterOf(subscription);
        return new ReadFilter(own.tagHashes(), own.predicate(), policy);
    }

    /** Exactly the messages that a subscriber handles; none if the subscription is invalid. Callable from any thread. */
    public static Predicate<RecordView> matcherOf(Subscription subscription) {
        try {
            MessageFilters filters = new MessageFilters(true);
            return testOf(
                    filters.isSql(subscription.expressionType())
                            ? filters.filterOf(subscription)
                            : byTags(subscription.expression()));
        } catch (BrokerException invalid) { // the subscriber's pulls are refused, and report the cause
            return record -> false;
        }
    }

    public boolean wants(Subscription subscription, RecordView record) {
        return testOf(filterOf(subscription)).test(record);
    }

    private static Predicate<RecordView> testOf(ReadFilter readFilter) {
        return readFilter.tagHashes() instanceof Tags tags
                ? tags::matches
                : requireNonNullElse(readFilter.predicate(), record -> true);
    }

    private ReadFilter filterOf(Subscription subscription) {
        String expression = subscription.expression();
        boolean sql = isSql(subscription.expressionType());
        if (expression.isEmpty()
                || expression.equals(Subscription.ALL)
                || (!sql && expression.length() > MAX_TAGS_LENGTH)) {
            return ReadFilter.ALL;
        }
        if (recent.size() == MAX_REMEMBERED) {
            recent.clear();
        }
        return recent.computeIfAbsent(
                List.of(subscription.expressionType(), expression),
                key -> sql ? new ReadFilter(null, SqlFilter.parse(expression), null) : byTags(expression));
    }

    private static ReadFilter byTags(String expression) {
        Set<String> tags = Subscription.tagsOf(expression);
        return tags.isEmpty() ? ReadFilter.ALL : new ReadFilter(new Tags(tags), null, null);
    }

    private boolean isSql(String type) {
        if (type.isEmpty() || type.equals(Subscription.TAG)) {
            return false;
        }
        if (!type.equals(Subscription.SQL)) {
            throw new BrokerException(Status.INVALID_FILTER, "the expression type must be TAG or SQL92");
        }
        if (!sqlEnabled) {
            throw new BrokerException(Status.BAD_REQUEST, "SQL92 filters are refused: enablePropertyFilter is false");
        }
        return true;
    }
}
