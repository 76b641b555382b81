package io.keelmq.broker.internal.pull;

import io.keelmq.protocol.internal.body.Subscription;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Turns tag expressions into tests of a queue entry's tag hash, and remembers the recent ones. One thread. */
final class TagFilters {
    /** A longer expression filters nothing here, which bounds what a held pull keeps. Clients compare tags again. */
    private static final int MAX_EXPRESSION_LENGTH = 4096;

    private static final int MAX_REMEMBERED = 256;

    private final Map<String, Optional<LongPredicate>> recent = new HashMap<>();

    /** Null if every message passes. */
    @Nullable
    LongPredicate of(String expression) {
        if (expression.length() > MAX_EXPRESSION_LENGTH) {
            return null;
        }
        if (recent.size() == MAX_REMEMBERED) {
            recent.clear();
        }
        return recent.computeIfAbsent(expression, TagFilters::parse).orElse(null);
    }

    private static Optional<LongPredicate> parse(String expression) {
        int[] hashes = Subscription.tagsOf(expression).stream()
                .mapToInt(String::hashCode)
                .sorted()
                .toArray();
        return hashes.length == 0
                ? Optional.empty()
                : Optional.of(hash -> Arrays.binarySearch(hashes, (int) hash) >= 0);
    }
}
