package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.TopicQueue;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Runs an action on each broker's queues in turn, so that the failure of one broker does not prevent the work on the
 * others.
 */
final class PerBroker {
    interface Work<T> {
        void run(BrokerEndpoint broker, List<T> items) throws IOException;
    }

    private PerBroker() {}

    /** Throws the first failure, after the action has run for every broker. */
    static <T> void forEach(Collection<T> items, Function<T, TopicQueue> queue, Work<T> work) throws IOException {
        Map<BrokerEndpoint, List<T>> byBroker = items.stream()
                .collect(Collectors.groupingBy(
                        item -> queue.apply(item).broker(), LinkedHashMap::new, Collectors.toList()));
        IOException first = null;
        for (Map.Entry<BrokerEndpoint, List<T>> entry : byBroker.entrySet()) {
            try {
                work.run(entry.getKey(), entry.getValue());
            } catch (IOException e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
