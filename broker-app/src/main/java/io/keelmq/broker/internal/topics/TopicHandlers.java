package io.keelmq.broker.internal.topics;

import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.broker.internal.metadata.Quota;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.ConfigTable;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.TopicRequest;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.retention.RetentionControl;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Creating, listing, purging and deleting topics. */
public final class TopicHandlers {
    private static final Set<String> FILTER_TYPES = Set.of("SINGLE_TAG", "MULTI_TAG");

    private final Topics topics;
    private final MetadataStore metadata;
    private final MetadataWriter writer;
    private final Quota quota;
    private final KeyQueueReduction keys;
    private final RetentionControl retention;
    private final long startMillis;

    public TopicHandlers(
            Topics topics,
            MetadataStore metadata,
            MetadataWriter writer,
            Quota quota,
            KeyQueueReduction keys,
            RetentionControl retention,
            long startMillis) {
        this.retention = retention;
        this.quota = quota;
        this.keys = keys;
        this.topics = topics;
        this.metadata = metadata;
        this.writer = writer;
        this.startMillis = startMillis;
    }

    public void put(Request request) {
        PutTopicRequest put = PutTopicRequest.decode(request.frame());
        topics.checkChangeable(put.topic());
        TopicConfig plain = withoutAttributes(put);
        change(request, () -> {
            TopicConfig old = topics.find(put.topic());
            TopicConfig changed;
            try {
                changed = plain.withAttributes(
                        TopicAttributes.apply(old == null ? Map.of() : old.attributes(), put.attributeChanges()));
            } catch (IllegalArgumentException e) {
                throw new ProtocolException(ResponseCode.SYSTEM_ERROR, String.valueOf(e.getMessage()));
            }
            if (old == null || !old.retention().equals(changed.retention())) {
                TopicRetention.requireWithin(retention.policy().maxAge(), changed);
            }
            quota.requireRoomFor(changed);
            metadata.putTopic(keys.apply(changed));
        });
    }

    private static TopicConfig withoutAttributes(PutTopicRequest put) {
        if (!FILTER_TYPES.contains(put.filterType())) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER, "topicFilterType must be SINGLE_TAG or MULTI_TAG");
        }
        try {
            return new TopicConfig(
                    put.topic(),
                    put.readQueues(),
                    put.writeQueues(),
                    put.perm(),
                    put.filterType(),
                    put.sysFlag(),
                    put.ordered(),
                    Map.of());
        } catch (IllegalArgumentException e) {
            throw new ProtocolException(ResponseCode.INVALID_PARAMETER, String.valueOf(e.getMessage()));
        }
    }

    public void delete(Request request) {
        String topic = TopicRequest.decode(request.frame()).topic();
        topics.checkChangeable(topic);
        change(request, () -> metadata.deleteTopic(topic));
    }

    public void purge(Request request) {
        String topic = TopicRequest.decode(request.frame()).topic();
        if (Names.isInternalTopic(topic)) {
            topics.checkChangeable(topic);
        }
        change(request, () -> {
            topics.require(topic);
            if (metadata.topic(topic) != null) { // a built-in topic is not stored until it has a message
                metadata.purgeTopic(topic);
            }
        });
    }

    private void change(Request request, MetadataWriter.Change change) {
        request.answerWhen(writer.submit(change), Weight.EXCLUSIVE, done -> Frame.success());
    }

    public void config(Request request) {
        TopicConfig topic = topics.require(TopicRequest.decode(request.frame()).topic());
        request.answer(Frame.success().body(JsonBody.encode(topic.toJson())));
    }

    public void all(Request request) {
        long version = metadata.version();
        Map<String, Map<String, Object>> table = new LinkedHashMap<>();
        topics.all().forEach(topic -> table.put(topic.name(), topic.toJson()));
        request.answer(Frame.success().body(ConfigTable.TOPICS.encode(table, version, startMillis)));
    }
}
