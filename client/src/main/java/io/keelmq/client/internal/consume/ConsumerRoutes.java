package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.client.internal.route.Route;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks up the routes of a consumer's topics, and stores the group's start position on the first lookup of each topic.
 * Not thread-safe.
 */
public final class ConsumerRoutes {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerRoutes.class);

    private final NameServiceClient nameService;
    private final StartOffsets starts;
    private final Set<String> seen = new HashSet<>();

    public ConsumerRoutes(NameServiceClient nameService, StartOffsets starts) {
        this.nameService = nameService;
        this.starts = starts;
    }

    /** Returns empty if the topic does not exist or its brokers are down. */
    public Optional<Route> lookUp(String topic) throws IOException {
        Optional<Route> route =
                nameService.route(topic).filter(found -> !found.brokers().isEmpty());
        if (!seen.contains(topic)) {
            if (route.isEmpty()) {
                var unused =
                        nameService.brokers(); // throws if no broker is up: the topic may then exist and have a backlog
                LOG.warn("Topic {} does not exist yet; its messages will be read from the beginning", topic);
            } else if (route.get().readable().isEmpty()) {
                throw new ClientException("topic " + topic + " is not readable; give it read permission");
            } else {
                starts.storeStartPosition(route.get().readable());
            }
            seen.add(topic);
        }
        return route;
    }
}
