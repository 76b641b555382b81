package io.keelmq.remoting.internal.admin;

import io.keelmq.core.internal.metadata.SettingsSnapshot;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.core.internal.topics.KeyQueueService;
import io.keelmq.core.internal.topics.TopicService;
import io.keelmq.core.internal.topics.TopicSpec;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.ConfigTable;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.KeyQueuesRequest;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.TopicRequest;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.Request;

/** Serves the requests that create, describe, list, purge and delete topics, and that fix the queues of their ordering keys. */
public record TopicHandlers(TopicService topics, KeyQueueService keyQueues, long startMillis) {
    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.PUT_TOPIC, this::put)
                .add(
                        RequestCode.DELETE_TOPIC,
                        request -> request.respondAfterChange(topics.delete(request.session(), topicIn(request))))
                .add(
                        RequestCode.PURGE_TOPIC,
                        request -> request.respondAfterChange(topics.purge(request.principal(), topicIn(request))))
                .add(RequestCode.TOPIC_CONFIG, this::describe)
                .add(RequestCode.ALL_TOPICS, this::list)
                .add(RequestCode.KEY_QUEUES, this::keyQueuesOf);
    }

    private static String topicIn(Request request) {
        return TopicRequest.decode(request.frame()).topic();
    }

    private void put(Request request) {
        PutTopicRequest put = PutTopicRequest.decode(request.frame());
        TopicSpec spec = new TopicSpec(
                put.topic(),
                put.readQueues(),
                put.writeQueues(),
                put.perm(),
                put.filterType(),
                put.sysFlag(),
                put.ordered(),
                put.attributeChanges());
        request.respondAfterChange(topics.put(request.session(), spec));
    }

    private void describe(Request request) {
        request.respond(JsonResponses.of(topics.settingsOf(request.principal(), topicIn(request))));
    }

    private void list(Request request) {
        SettingsSnapshot all = topics.all(request.principal());
        request.respond(Frame.success().body(ConfigTable.TOPICS.encode(all.byName(), all.version(), startMillis)));
    }

    private void keyQueuesOf(Request request) {
        KeyQueuesRequest ask = KeyQueuesRequest.decode(request.frame());
        request.respondWhen(
                keyQueues.getOrPropose(request.session(), ask.topic(), ask.proposal(), ask.newTopicQueues()),
                RequestWeight.HEAVY,
                KeyQueuesRequest::response);
    }
}
