package io.keelmq.core.internal.topics;

import io.keelmq.common.internal.model.KeyQueues;
import io.keelmq.core.internal.cluster.ClusterDirectory;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.metadata.MetadataWriter;
import io.keelmq.core.internal.session.NameRule;
import io.keelmq.core.internal.session.Session;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Fixes the queues over which a topic's ordering keys are hashed, when a producer first proposes them. Every broker of the
 * topic keeps the whole list, so a producer that starts while one broker is down still knows which keys must wait for it.
 */
public final class KeyQueueService {
    /** After this long, a broker that has left no longer keeps a topic from getting its first list. */
    private static final Duration MAX_ABSENCE = Duration.ofMinutes(10);

    private final TopicRegistry topics;
    private final MetadataStore metadata;
    private final MetadataWriter writer;
    private final ClusterDirectory cluster;

    public KeyQueueService(
            TopicRegistry topics, MetadataStore metadata, MetadataWriter writer, ClusterDirectory cluster) {
        this.topics = topics;
        this.metadata = metadata;
        this.writer = writer;
        this.cluster = cluster;
    }

    /**
     * Returns the topic's list, after storing the proposal if there is none yet.
     *
     * @param newTopicQueues the size of the topic, if the proposal creates it
     */
    public CompletableFuture<Optional<KeyQueues>> getOrPropose(
            Session session, String topic, @Nullable KeyQueues proposal, int newTopicQueues) {
        session.principal().requirePublish(topic);
        if (topics.isSystem(topic)) {
            throw new BrokerException(Status.NOT_SUPPORTED, "the keys of a system topic follow its route");
        }
        // A read also queues behind the writer, because the metadata shows a change before it is flushed.
        return writer.submit(() -> {
                    if (proposal != null && stored(topic).isEmpty()) {
                        store(topic, proposal, newTopicQueues, session.nameRule());
                    }
                })
                .thenApply(done -> stored(topic));
    }

    private Optional<KeyQueues> stored(String topic) {
        return Optional.ofNullable(topics.find(topic)).flatMap(KeyQueueReduction::keyQueuesOf);
    }

    private void store(String name, KeyQueues proposal, int newTopicQueues, NameRule rule) throws IOException {
        TopicConfig existing = topics.find(name);
        cluster.absentFrom(name)
                .filter(absence -> proposal.forBroker(absence.broker()).isEmpty())
                .filter(absence -> existing == null || absence.duration().compareTo(MAX_ABSENCE) < 0)
                .ifPresent(absence -> {
                    throw new BrokerException(
                            Status.BUSY,
                            absence.broker() + " is away, and may have earlier messages with these ordering keys");
                });
        TopicConfig topic = existing != null ? existing : topics.configToCreate(name, newTopicQueues, rule);
        Map<String, String> attributes = new HashMap<>(topic.attributes());
        attributes.put(
                KeyQueues.ATTRIBUTE,
                proposal.reducedTo(cluster.ownName(), topic.readQueues()).toString());
        metadata.putTopic(topic.withAttributes(attributes));
    }
}
