package io.keelmq.broker.internal.nameservice;

import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.broker.internal.topics.KeyQueueReduction;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.common.internal.model.KeyQueues;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.request.KeyQueuesRequest;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Fixes the queues of a topic's ordering keys when a producer first proposes them. Every broker of the topic keeps the
 * whole list, so a producer that starts while one is away still knows which keys must wait for it.
 */
public record KeyQueuesHandler(
        Topics topics, MetadataStore metadata, MetadataWriter writer, Registry registry, String brokerName) {
    /** After so long, a broker that has left no longer keeps a topic from getting its first keys. */
    private static final Duration MAX_ABSENCE = Duration.ofMinutes(10);

    public void handle(Request request) {
        KeyQueuesRequest ask = KeyQueuesRequest.decode(request.frame());
        if (topics.isSystem(ask.topic())) {
            throw new ProtocolException(ResponseCode.NOT_SUPPORTED, "the keys of a system topic follow its route");
        }
        KeyQueues proposal = ask.proposal();
        // Always through the writer, as the state shows a change before it is durable.
        request.answerWhen(
                writer.submit(() -> {
                            if (proposal != null && stored(ask.topic()).isEmpty()) {
                                store(ask, proposal);
                            }
                        })
                        .thenApply(done -> stored(ask.topic())),
                Weight.HEAVY,
                KeyQueuesRequest::response);
    }

    private Optional<KeyQueues> stored(String topic) {
        return Optional.ofNullable(topics.find(topic)).flatMap(KeyQueueReduction::keyQueuesOf);
    }

    private void store(KeyQueuesRequest ask, KeyQueues proposal) throws IOException {
        TopicConfig present = topics.find(ask.topic());
        registry.absentFrom(ask.topic())
                .filter(absence -> proposal.forBroker(absence.broker()).isEmpty())
                .filter(absence -> present == null || absence.duration().compareTo(MAX_ABSENCE) < 0)
                .ifPresent(absence -> {
                    throw new ProtocolException(
                            ResponseCode.SYSTEM_BUSY,
                            absence.broker() + " is away, and may have earlier messages with these ordering keys");
                });
        TopicConfig topic = present != null ? present : topics.configToCreate(ask.topic(), ask.newTopicQueues());
        Map<String, String> attributes = new HashMap<>(topic.attributes());
        attributes.put(
                KeyQueues.ATTRIBUTE,
                proposal.reducedTo(brokerName, topic.readQueues()).toString());
        metadata.putTopic(topic.withAttributes(attributes));
    }
}
