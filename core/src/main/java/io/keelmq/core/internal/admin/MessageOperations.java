package io.keelmq.core.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.core.internal.inspect.MessageFinder;
import io.keelmq.core.internal.send.ConsoleSender;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.store.internal.read.TimeSearch;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;

/** Implements the API's operations that search a topic's messages, and that send a test message. */
public record MessageOperations(TopicRegistry topics, MessageFinder finder, ConsoleSender sender, Time time) {
    /** A search by time merges at most this many queues. */
    private static final int MAX_QUEUES = 1024;

    private static final int MAX_TEXT_LENGTH = 1024;

    private record Head(int queueId, long from, long offset, long timeMillis) {}

    public void addTo(AdminService admin) {
        admin.search("messages", RequiredPermission::readTopic, this::find)
                .change(
                        "send",
                        parameters -> sender.authorize(parameters.principal(), parameters.text("topic")),
                        this::send);
    }

    private JSONObject find(OperationParameters parameters) {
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
            found = finder
                    .from(
                            topic.name(),
                            (int) parameters.number("queue", Integer.MIN_VALUE, Integer.MAX_VALUE),
                            parameters.number("offset", Long.MIN_VALUE, Long.MAX_VALUE),
                            limit)
                    .stream()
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
            throw new BrokerException(
                    Status.INVALID_ARGUMENT,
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

    private JSONObject send(OperationParameters parameters) {
        String topic = parameters.text("topic");
        MessageDraft message = new MessageDraft()
                .born(time.epochMillis(), Host.NONE)
                .body(parameters.text("body").getBytes(UTF_8));
        Map.of("tag", PropertyName.TAGS, "key", PropertyName.KEYS).forEach((parameter, property) -> {
            String text = parameters.text(parameter, "").strip();
            if (text.length() > MAX_TEXT_LENGTH || text.chars().anyMatch(Character::isISOControl)) {
                throw new BrokerException(
                        Status.INVALID_ARGUMENT,
                        "a " + parameter + " has at most " + MAX_TEXT_LENGTH
                                + " characters, and no control characters");
            }
            message.properties().put(property.text(), text);
        });
        int queueId = (int) parameters.number("queue", Integer.MIN_VALUE, Integer.MAX_VALUE, -1);
        ConsoleSender.Sent sent = AdminExecutor.await(sender.send(topic, queueId, message));
        return JSONObject.of("id", sent.id(), "topic", topic, "queue", sent.queueId(), "offset", sent.queueOffset());
    }
}
