package io.keelmq.broker.internal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.inspect.Finder;
import io.keelmq.broker.internal.send.MessageRules;
import io.keelmq.broker.internal.stats.Traffic;
import io.keelmq.broker.internal.topics.SendTarget;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.read.TimeSearch;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.UUID;

/** Finds messages, and sends one for a test. */
public record MessageOperations(
        Topics topics, Finder finder, DeliveryService delivery, Traffic traffic, int maxMessageBytes, Time time) {
    /** A time range is merged over so many queues at most. */
    private static final int MAX_QUEUES = 1024;

    private static final int MAX_TEXT_LENGTH = 1024;

    private record Head(int queueId, long from, long offset, long timeMillis) {}

    public void addTo(Operations operations) {
        operations
                .read("messages", Need::readTopic, this::find)
                .change("send", MessageOperations::mayPublish, this::send);
    }

    private static void mayPublish(Parameters parameters) {
        parameters.caller().requirePublish(parameters.text("topic"));
        parameters.caller().requireRate(() -> 1);
    }

    private JSONObject find(Parameters parameters) {
        TopicConfig topic = topics.require(parameters.text("topic"));
        int limit = Math.min(parameters.limit(), 200);
        String key = parameters.find("key");
        long sinceMillis = parameters.timeMillis("since", 0);
        long untilMillis = parameters.timeMillis("until", Long.MAX_VALUE);
        List<JSONObject> found;
        if (key != null) {
            found = finder.byKey(topic.name(), key, sinceMillis, untilMillis).stream()
                    .limit(limit)
                    .map(MessageJson::of)
                    .toList();
        } else if (parameters.find("offset") != null) {
            found = finder.from(topic.name(), parameters.int32("queue"), parameters.int64("offset"), limit).stream()
                    .map(MessageJson::of)
                    .toList();
        } else {
            found = newestBetween(topic, sinceMillis, untilMillis, limit);
        }
        return JSONObject.of("messages", found);
    }

    private List<JSONObject> newestBetween(TopicConfig topic, long sinceMillis, long untilMillis, int limit) {
        int queueCount = topics.queueCount(topic);
        if (queueCount > MAX_QUEUES) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    "a topic with over " + MAX_QUEUES + " queues is searched by key, or by queue and offset");
        }
        PriorityQueue<Head> heads =
                new PriorityQueue<>(Comparator.comparingLong(Head::timeMillis).reversed());
        for (int id = 0; id < queueCount; id++) {
            for (TimeSearch.SortedRange range : finder.offsetsBetween(topic.name(), id, sinceMillis, untilMillis)) {
                headOf(topic.name(), id, range.from(), range.to()).ifPresent(heads::add);
            }
        }
        List<JSONObject> found = new ArrayList<>();
        while (found.size() < limit && !heads.isEmpty()) {
            Head head = heads.remove();
            finder.from(topic.name(), head.queueId(), head.offset(), 1).stream()
                    .filter(record -> record.queueOffset() == head.offset())
                    .forEach(record -> found.add(MessageJson.of(record)));
            headOf(topic.name(), head.queueId(), head.from(), head.offset()).ifPresent(heads::add);
        }
        return found;
    }

    /** The newest message of a range of offsets; empty if it has none. */
    private Optional<Head> headOf(String topic, int queueId, long from, long to) {
        return to > from
                ? Optional.of(new Head(queueId, from, to - 1, finder.storeTimeAt(topic, queueId, to - 1)))
                : Optional.empty();
    }

    private JSONObject send(Parameters parameters) {
        String name = topics.require(parameters.text("topic")).name();
        topics.requireWritable();
        SendTarget target = topics.isSystem(name) ? null : topics.sendTarget(name);
        if (target == null) {
            throw new ProtocolException(ResponseCode.NO_PERMISSION, "a test message cannot go to a system topic");
        }
        byte[] body = parameters.text("body").getBytes(UTF_8);
        MessageRules.checkBody(body.length, maxMessageBytes);
        String id = UUID.randomUUID().toString().replace("-", "").toUpperCase(Locale.ROOT);
        MessageDraft message =
                new MessageDraft().born(time.epochMillis(), Host.NONE).body(body);
        message.properties().put(PropertyName.UNIQ_KEY.text(), id);
        Map.of("tag", PropertyName.TAGS, "key", PropertyName.KEYS).forEach((parameter, property) -> {
            String text = parameters.text(parameter, "").strip();
            if (text.length() > MAX_TEXT_LENGTH || text.chars().anyMatch(Character::isISOControl)) {
                throw new ProtocolException(
                        ResponseCode.INVALID_PARAMETER,
                        "a " + parameter + " has at most " + MAX_TEXT_LENGTH
                                + " characters, and no control characters");
            }
            message.properties().put(property.text(), text);
        });
        DeduplicatedSend sending = new DeduplicatedSend(
                target.topic(),
                target.queueFor(parameters.int32("queue", -1)),
                DeduplicatedSend.NOT_PENDING,
                List.of(message));
        DeduplicatedSend.Location place =
                Desk.await(delivery.storeDeduplicated(sending)).locations().get(0);
        traffic.messagesIn.increment();
        return JSONObject.of("id", id, "topic", name, "queue", place.queueId(), "offset", place.offset());
    }
}
