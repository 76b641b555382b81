package io.keelmq.core.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.core.internal.inspect.MessageFinder;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.PendingAdmin;
import io.keelmq.store.internal.state.PendingRecord;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Implements the API's operations that list and cancel timer messages, and that list and resend dead letters. */
public record DeliveryOperations(DeliveryService delivery, MessageFinder finder, GroupRegistry groups) {
    public void addTo(AdminService admin) {
        admin.search("timers", RequiredPermission::readTopic, this::timers)
                .change("timers/cancel", RequiredPermission.change("id"), this::cancel)
                .search(
                        "dead-letters",
                        parameters ->
                                parameters.principal().requireRead(Names.deadLetterTopic(parameters.text("group"))),
                        this::letters)
                .change(
                        "dead-letters/resend",
                        RequiredPermission.change("group", "id", "from", "before", "toTopic"),
                        this::resend);
    }

    private JSONObject timers(OperationParameters parameters) {
        String topic = parameters.find("topic");
        PendingAdmin.Page<JSONObject> page = AdminExecutor.await(delivery.listPending(
                PendingRecord.TIMERS,
                parameters.from(),
                Math.min(parameters.limit(), 200),
                record ->
                        topic == null || topic.equals(PendingRecord.topicOf(record)) ? MessageJson.of(record) : null));
        return JSONObject.of("timers", page.items(), "next", page.next());
    }

    private JSONObject cancel(OperationParameters parameters) {
        int cancelled = AdminExecutor.await(delivery.cancelTimers(parameters.text("id")));
        if (cancelled == 0) {
            throw new BrokerException(Status.NOT_FOUND, "no timer with this id waits; it may have been delivered");
        }
        return JSONObject.of("cancelled", cancelled);
    }

    private String topicOf(String group) {
        String topic = Names.deadLetterTopic(group);
        if (finder.reader().maxOffset(topic, 0) == 0) {
            groups.requireExisting(group);
        }
        return topic;
    }

    private List<RecordView> pageOf(String topic, OperationParameters parameters) {
        return finder.from(topic, 0, parameters.from(), Math.min(parameters.limit(), 200));
    }

    private long nextAfter(String topic, List<RecordView> page) {
        long next = page.isEmpty() ? Long.MAX_VALUE : page.get(page.size() - 1).queueOffset() + 1;
        return next < finder.reader().maxOffset(topic, 0) ? next : -1;
    }

    private JSONObject letters(OperationParameters parameters) {
        String group = parameters.text("group");
        String topic = topicOf(group);
        List<RecordView> page = pageOf(topic, parameters);
        List<JSONObject> letters = page.stream()
                .map(letter -> MessageJson.of(letter)
                        .fluentPut("origin", letter.properties().name(MessageProperties.RETRY_TOPIC))
                        .fluentPut("reason", letter.properties().value(MessageProperties.DEAD_REASON))
                        .fluentPut("resent", AdminExecutor.await(delivery.wasResent(group, letter))))
                .toList();
        long start = finder.reader().minOffset(topic, 0);
        long end = finder.reader().maxOffset(topic, 0);
        return JSONObject.of("letters", letters, "total", end - start, "end", end, "next", nextAfter(topic, page));
    }

    /**
     * Resends one page. {@code before} keeps a caller from chasing messages that become dead letters again meanwhile.
     */
    private JSONObject resend(OperationParameters parameters) {
        String group = parameters.text("group");
        String topic = topicOf(group);
        String id = parameters.find("id");
        long before = parameters.number("before", Long.MIN_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);
        List<RecordView> page = id == null
                ? pageOf(topic, parameters)
                : finder.byId(topic, id).stream().limit(1).toList();
        if (id != null && page.isEmpty()) {
            throw new BrokerException(Status.NOT_FOUND, "the group " + group + " has no dead letter with this id");
        }
        List<CompletableFuture<Boolean>> sends = page.stream()
                .filter(letter -> letter.queueOffset() < before)
                .map(letter -> delivery.resend(group, letter.queueOffset(), parameters.bool("toTopic", false)))
                .toList();
        long resent = sends.stream().filter(AdminExecutor::await).count();
        long next = id == null ? nextAfter(topic, page) : -1;
        return JSONObject.of("resent", resent, "skipped", sends.size() - resent, "next", next < before ? next : -1);
    }
}
