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

/** Works on the queues of one broker after another, so that one that is away does not keep the others waiting for ever. */
final class PerBroker {
    interface Work<T> {
        void run(BrokerEndpoint broker, List<T> items) throws IOException;
    }

    private PerBroker() {}

    /** Throws the first failure after all have had their turn. */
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
