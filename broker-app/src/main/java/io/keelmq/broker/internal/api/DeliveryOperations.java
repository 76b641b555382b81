package io.keelmq.broker.internal.api;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.inspect.Finder;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.PendingAdmin;
import io.keelmq.store.internal.state.PendingRecord;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Timers and dead letters. */
public record DeliveryOperations(DeliveryService delivery, Finder finder, Groups groups) {
    public void addTo(Operations operations) {
        operations
                .read("timers", Need::readTopic, this::timers)
                .change("timers/cancel", Need.change("id"), this::cancel)
                .read(
                        "dead-letters",
                        parameters ->
                                parameters.caller().requireRead(Names.DEAD_LETTER_PREFIX + parameters.text("group")),
                        this::letters)
                .change("dead-letters/resend", Need.change("group", "id", "from", "before", "toTopic"), this::resend);
    }

    private JSONObject timers(Parameters parameters) {
        String topic = parameters.find("topic");
        PendingAdmin.Page<JSONObject> page = Desk.await(delivery.listPending(
                PendingRecord.TIMERS,
                parameters.from(),
                Math.min(parameters.limit(), 200),
                record ->
                        topic == null || topic.equals(PendingRecord.topicOf(record)) ? MessageJson.of(record) : null));
        return JSONObject.of("timers", page.items(), "next", page.next());
    }

    private JSONObject cancel(Parameters parameters) {
        int cancelled = Desk.await(delivery.cancelTimers(parameters.text("id")));
        if (cancelled == 0) {
            throw new ProtocolException(
                    ResponseCode.NOT_FOUND, "no timer with this id waits; it may have been delivered");
        }
        return JSONObject.of("cancelled", cancelled);
    }

    private String topicOf(String group) {
        String topic = Names.DEAD_LETTER_PREFIX + group;
        if (finder.reader().maxOffset(topic, 0) == 0) {
            groups.requireExisting(group);
        }
        return topic;
    }

    private List<RecordView> pageOf(String topic, Parameters parameters) {
        return finder.from(topic, 0, parameters.from(), Math.min(parameters.limit(), 200));
    }

    private long nextAfter(String topic, List<RecordView> page) {
        long next = page.isEmpty() ? Long.MAX_VALUE : page.get(page.size() - 1).queueOffset() + 1;
        return next < finder.reader().maxOffset(topic, 0) ? next : -1;
    }

    private JSONObject letters(Parameters parameters) {
        String group = parameters.text("group");
        String topic = topicOf(group);
        List<RecordView> page = pageOf(topic, parameters);
        List<JSONObject> letters = page.stream()
                .map(letter -> MessageJson.of(letter)
                        .fluentPut("origin", letter.properties().value(MessageProperties.RETRY_TOPIC))
                        .fluentPut("reason", letter.properties().value(MessageProperties.DEAD_REASON))
                        .fluentPut("resent", Desk.await(delivery.wasResent(group, letter))))
                .toList();
        long start = finder.reader().minOffset(topic, 0);
        long end = finder.reader().maxOffset(topic, 0);
        return JSONObject.of("letters", letters, "total", end - start, "end", end, "next", nextAfter(topic, page));
    }

    /** A page at a time. {@code before} keeps a caller from chasing letters that die again meanwhile. */
    private JSONObject resend(Parameters parameters) {
        String group = parameters.text("group");
        String topic = topicOf(group);
        String id = parameters.find("id");
        long before = parameters.int64("before", Long.MAX_VALUE);
        List<RecordView> page = id == null
                ? pageOf(topic, parameters)
                : finder.byId(topic, id).stream().limit(1).toList();
        if (id != null && page.isEmpty()) {
            throw new ProtocolException(
                    ResponseCode.NOT_FOUND, "the group " + group + " has no dead letter with this id");
        }
        List<CompletableFuture<Boolean>> sends = page.stream()
                .filter(letter -> letter.queueOffset() < before)
                .map(letter -> delivery.resend(group, letter.queueOffset(), parameters.bool("toTopic", false)))
                .toList();
        long resent = sends.stream().filter(Desk::await).count();
        long next = id == null ? nextAfter(topic, page) : -1;
        return JSONObject.of("resent", resent, "skipped", sends.size() - resent, "next", next < before ? next : -1);
    }
}
