package io.keelmq.client.internal.poll;

import io.keelmq.client.Filter;
import io.keelmq.client.QueueId;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.consume.Allocation;
import io.keelmq.client.internal.consume.Routes;
import io.keelmq.client.internal.consume.Source;
import io.keelmq.client.internal.route.TopicQueue;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** The queues that the application has chosen, at the addresses that their brokers have now. */
final class Assigned implements Allocation {
    private final Routes routes;
    private volatile Map<QueueId, Source> sources = Map.of();

    Assigned(Routes routes) {
        this.routes = routes;
    }

    /** Changes nothing unless all the queues exist. */
    synchronized void set(Collection<QueueId> queues, Filter filter) throws IOException {
        Map<QueueId, TopicQueue> found = locate(queues);
        Map<QueueId, Source> chosen = new LinkedHashMap<>();
        for (QueueId id : queues) {
            TopicQueue queue = found.get(id);
            if (queue == null) {
                throw new ClientException("there is no readable " + id);
            }
            chosen.put(
                    id,
                    new Source(queue, sources.containsKey(id) ? sources.get(id).filter() : filter, false));
        }
        sources = chosen;
    }

    @Override
    public synchronized Map<QueueId, Source> decide() throws IOException {
        Map<QueueId, TopicQueue> found = locate(sources.keySet());
        Map<QueueId, Source> current = new LinkedHashMap<>();
        sources.forEach((id, old) ->
                current.put(id, new Source(found.getOrDefault(id, old.queue()), old.filter(), false)));
        sources = current;
        return current;
    }

    private Map<QueueId, TopicQueue> locate(Collection<QueueId> queues) throws IOException {
        Map<QueueId, TopicQueue> found = new HashMap<>();
        for (String topic : queues.stream().map(QueueId::topic).distinct().toList()) {
            routes.look(topic).ifPresent(route -> route.readable().forEach(queue -> found.put(queue.queueId(), queue)));
        }
        return found;
    }

    @Override
    public boolean isSettled() {
        return true;
    }

    @Override
    public void leave() {}
}
