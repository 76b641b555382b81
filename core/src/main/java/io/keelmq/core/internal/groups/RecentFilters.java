package io.keelmq.core.internal.groups;

import io.keelmq.common.internal.model.Subscription;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the filter with which each consumer group last read each topic. It is only a hint, so all entries are
 * dropped when there are too many.
 */
final class RecentFilters {
    private static final int MAX_EXPRESSION_LENGTH = 4096;
    private static final long MAX_BYTES = 8 << 20;

    private final Map<String, Map<String, Subscription>> byGroup = new ConcurrentHashMap<>();
    private final AtomicLong bytes = new AtomicLong();

    void note(String group, Subscription subscription) {
        if (subscription.equals(find(group, subscription.topic()))
                || subscription.expression().length() > MAX_EXPRESSION_LENGTH) {
            return;
        }
        if (bytes.get() > MAX_BYTES) {
            byGroup.clear();
            bytes.set(0);
        }
        Subscription old = byGroup.computeIfAbsent(group, first -> new ConcurrentHashMap<>())
                .put(subscription.topic(), subscription);
        bytes.addAndGet(bytesOf(subscription) - (old == null ? 0 : bytesOf(old)));
    }

    static long bytesOf(Subscription subscription) {
        return 192
                + 2L
                        * (subscription.topic().length()
                                + subscription.expression().length()
                                + subscription.expressionType().length());
    }

    @Nullable
    Subscription find(String group, String topic) {
        return byGroup.getOrDefault(group, Map.of()).get(topic);
    }

    void forget(String group) {
        byGroup.remove(group);
    }
}
