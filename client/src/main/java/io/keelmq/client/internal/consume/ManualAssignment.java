package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.route.QueueKey;
import io.keelmq.client.internal.route.TopicQueue;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Holds the queues that the application has assigned to a pull consumer, and keeps their broker addresses current. */
public final class ManualAssignment implements AssignmentSource {
    private final ConsumerRoutes routes;
    private volatile Map<QueueKey, AssignedQueue> sources = Map.of();

    public ManualAssignment(ConsumerRoutes routes) {
        this.routes = routes;
    }

    /** Changes nothing unless all the queues exist. */
    public synchronized void set(Collection<QueueKey> queues, MessageFilter filter) throws IOException {
        Map<QueueKey, TopicQueue> found = locate(queues);
        Map<QueueKey, AssignedQueue> chosen = new LinkedHashMap<>();
        for (QueueKey id : queues) {
            TopicQueue queue = found.get(id);
            if (queue == null) {
                throw new ClientException("there is no readable " + id);
            }
            chosen.put(
                    id,
                    new AssignedQueue(
                            queue, sources.containsKey(id) ? sources.get(id).filter() : filter, false));
        }
        sources = chosen;
    }

    @Override
    public synchronized Map<QueueKey, AssignedQueue> computeAssignment() throws IOException {
        Map<QueueKey, TopicQueue> found = locate(sources.keySet());
        Map<QueueKey, AssignedQueue> current = new LinkedHashMap<>();
        sources.forEach((id, old) ->
                current.put(id, new AssignedQueue(found.getOrDefault(id, old.queue()), old.filter(), false)));
        sources = current;
        return current;
    }

    private Map<QueueKey, TopicQueue> locate(Collection<QueueKey> queues) throws IOException {
        Map<QueueKey, TopicQueue> found = new HashMap<>();
        for (String topic : queues.stream().map(QueueKey::topic).distinct().toList()) {
            routes.lookUp(topic).ifPresent(route -> route.readable().forEach(queue -> found.put(queue.key(), queue)));
        }
        return found;
    }

    @Override
    public boolean isStable() {
        return true;
    }

    @Override
    public void leave() {}
}
