package io.keelmq.core.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.filter.MessageFilters;
import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.core.internal.inspect.LagCalculator;
import io.keelmq.core.internal.inspect.MessageFinder;
import io.keelmq.core.internal.inspect.QueueProgress;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Works out for a trace what has become of a message in one consumer group: pending, consumed, retrying, dead and so
 * on. The newest copy of the message that the group was given decides.
 */
public record DeliveryStatusResolver(
        MessageFinder finder, LagCalculator lag, GroupMembers members, StoreMonitor store, DeliveryService delivery) {

    /** One status for each running group that consumes the message's topic in broadcast mode. */
    Stream<JSONObject> ofBroadcasts(RecordView message) {
        return members.groups().stream()
                .sorted()
                .filter(group -> members.of(group).values().stream()
                        .anyMatch(member ->
                                member.broadcasting() && member.subscriptions().containsKey(message.topic())))
                .map(group -> status(group, "unknown", "it broadcasts, and its members keep their own offsets"));
    }

    /** Use one for all messages of a trace, because it reads the leases only once. */
    OpenLeases leases() {
        return new OpenLeases(store.leases(), delivery);
    }

    JSONObject of(String group, RecordView message, OpenLeases leases) {
        String id = MessageJson.idOf(message);
        String dead = Names.deadLetterTopic(group);
        List<String> retries = List.of(Names.retryTopic(group), Names.popRetryTopic(group, message.topic()));
        RecordView latest = Stream.of(dead, retries.get(0), retries.get(1), Names.PENDING_TOPIC)
                .flatMap(topic -> finder.byId(topic, id).stream())
                .filter(copy -> copy.position() > message.position())
                .filter(copy -> message.topic().equals(copy.properties().name(MessageProperties.RETRY_TOPIC)))
                .filter(copy ->
                        !copy.topic().equals(Names.PENDING_TOPIC) || retries.contains(PendingRecord.topicOf(copy)))
                .max(Comparator.comparingLong(RecordView::position))
                .orElse(message);
        if (latest.topic().equals(dead)) {
            return status(
                    group,
                    "dead",
                    "at offset " + latest.queueOffset() + " of " + dead + ": "
                            + Objects.requireNonNullElse(
                                            latest.properties().value(MessageProperties.DEAD_REASON),
                                            "RETRIES_EXHAUSTED")
                                    .toLowerCase(Locale.ROOT)
                                    .replace('_', ' '));
        }
        String attempt = "attempt " + (latest.reconsumeTimes() + 1);
        if (latest.topic().equals(Names.PENDING_TOPIC)) {
            return store.isPending(latest)
                    ? status(
                            group,
                            "retrying",
                            attempt + " is due at " + Instant.ofEpochMilli(PendingRecord.dueOf(latest)))
                    : status(group, "cancelled", attempt + " was cancelled, or purged");
        }
        return inQueue(group, latest, latest.position() == message.position(), attempt, leases);
    }

    private JSONObject inQueue(String group, RecordView record, boolean first, String attempt, OpenLeases leases) {
        QueueProgress progress = lag.of(new OffsetKey(group, record.topic(), record.queueId()));
        Subscription filter = members.lastReadWith(group, record.topic());
        if (first && filter != null && !new MessageFilters(true).wants(filter, record)) {
            return status(group, "filtered out", "the group reads with " + filter.expression());
        }
        boolean expired = hasExpired(record);
        if (record.queueOffset() >= progress.next()) {
            String ahead = (record.queueOffset() - progress.next()) + " uncommitted message(s) lie before it";
            return expired
                    ? status(group, "expired", "its time to live ran out first")
                    : first
                            ? status(group, "pending", ahead)
                            : status(group, "retrying", attempt + " is ready; " + ahead);
        }
        if (leases.contains(progress.key(), record.queueOffset())) {
            return status(group, first ? "in flight" : "retrying", attempt + " is popped, and not acknowledged");
        }
        List<String> doubts = new ArrayList<>();
        if (first) {
            doubts.add("the group was started or reset past it");
        }
        if (first && filter == null) {
            doubts.add("it was filtered out before the broker's start");
        }
        if (expired) {
            doubts.add("its time to live had run out");
        }
        if (finder.reader().minOffset(Names.deadLetterTopic(group), 0) > 0) {
            doubts.add("it is among the dead letters that were dropped");
        }
        return status(
                group,
                "consumed",
                (first ? "committed" : "at " + attempt)
                        + (doubts.isEmpty() ? "" : "; so it was handled, unless " + String.join(", or ", doubts)));
    }

    private boolean hasExpired(RecordView record) {
        PullQuery query = new PullQuery(record.topic(), record.queueId(), record.queueOffset(), 1, 1, ReadFilter.ALL);
        return AdminExecutor.await(finder.reader().pull(query).thenApply(result -> {
            try (result) {
                return result.messages() == 0 || result.nextOffset() != record.queueOffset() + 1;
            }
        }));
    }

    private static JSONObject status(String group, String state, String detail) {
        return JSONObject.of("group", group, "state", state, "detail", detail);
    }
}
