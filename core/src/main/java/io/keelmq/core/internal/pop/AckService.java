package io.keelmq.core.internal.pop;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.session.Session;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Acknowledges popped messages, and changes how long they stay invisible. Thread-safe. */
public final class AckService {
    private static final int MAX_BATCH = 8192;
    private static final long MAX_INVISIBLE_MILLIS = TimeUnit.DAYS.toMillis(365);

    /** A lease after a change. Later acknowledgements must give this pop time. */
    public record ChangedLease(long popTimeMillis, long invisibleMillis) {}

    private final TopicRegistry topics;
    private final MessageReader reader;
    private final DeliveryService delivery;
    private final HeldPops held;

    public AckService(TopicRegistry topics, MessageReader reader, DeliveryService delivery, HeldPops held) {
        this.topics = topics;
        this.reader = reader;
        this.delivery = delivery;
        this.held = held;
    }

    /** Succeeds also if the lease has ended. Throws {@link BrokerException} if it cannot ever have existed. */
    public CompletableFuture<Void> acknowledge(Session session, LeaseId id) {
        return acknowledge(session, List.of(checked(session.principal(), id)), id.ordered());
    }

    /** Skips leases that cannot exist. The stream is read no further than the limit of a batch. */
    public CompletableFuture<Void> acknowledgeAll(Session session, Stream<LeaseId> leases) {
        List<LeaseId> ids = new ArrayList<>();
        leases.limit(MAX_BATCH + 1).forEach(ids::add);
        if (ids.size() > MAX_BATCH) {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT, "a batch may acknowledge at most " + MAX_BATCH + " messages");
        }
        List<Lease> ordered = new ArrayList<>();
        List<Lease> unordered = new ArrayList<>();
        LeaseId checked = null;
        boolean mayExist = false;
        for (LeaseId id : ids) {
            // Thousands of leases can share names of a megabyte, which must not be checked again for each.
            if (checked == null
                    || !checked.group().equals(id.group())
                    || !checked.topic().equals(id.topic())) {
                authorize(session.principal(), id);
                mayExist = topics.find(id.topic()) != null
                        && Names.storedGroupProblem(id.group()).isEmpty();
            }
            checked = id;
            if (mayExist) {
                (id.ordered() ? ordered : unordered).add(leaseOf(id));
            }
        }
        return CompletableFuture.allOf(acknowledge(session, ordered, true), acknowledge(session, unordered, false));
    }

    private CompletableFuture<Void> acknowledge(Session session, List<Lease> leases, boolean ordered) {
        if (leases.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Void> done =
                delivery.acknowledge(leases, ordered, session.connection().loop()::afterWaitingRequests);
        return ordered ? done.thenRun(() -> leases.forEach(this::wakePops)) : done;
    }

    /**
     * Keeps the message invisible for this long from now.
     *
     * @param countsAsAttempt whether the expiry of the changed lease uses up one of the message's attempts
     */
    public CompletableFuture<ChangedLease> changeInvisibleTime(
            Principal principal, LeaseId id, long invisibleMillis, boolean countsAsAttempt) {
        Lease lease = checked(principal, id);
        return delivery.extend(lease, checkInvisibleMillis(invisibleMillis), id.ordered(), countsAsAttempt)
                .thenApply(result -> {
                    DeliveryService.Extended changed = result.orElseThrow(() -> new BrokerException(
                            Status.NO_SUCH_LEASE, "the message was acknowledged, or its invisible time has run out"));
                    if (id.ordered()) {
                        wakePops(lease);
                    }
                    return new ChangedLease(changed.popTimeMillis(), changed.untilMillis() - changed.popTimeMillis());
                });
    }

    /** An ordered queue may be free again. */
    private void wakePops(Lease lease) {
        held.onVisible(lease.topic(), lease.queueId());
    }

    private static void authorize(Principal principal, LeaseId id) {
        if (principal.isRestricted()) {
            principal.requireGroup(id.group());
            // A lease from store format 1 may name a retry topic whose name alone would point to another group.
            principal.requireRead(
                    Names.parseLegacyPopRetryTopic(id.group(), id.topic()).orElse(id.topic()));
        }
    }

    private Lease checked(Principal principal, LeaseId id) {
        authorize(principal, id);
        TopicConfig topic = topics.require(id.topic());
        if (id.queueId() < 0 || id.queueId() >= topic.queues()) {
            throw TopicRegistry.noSuchQueue(topic.name(), id.queueId(), topic.queues());
        }
        // The start of the queue is no bound, because a leased message outlives its log file.
        if (id.queueOffset() < 0 || id.queueOffset() > reader.maxOffset(topic.name(), id.queueId())) {
            throw new BrokerException(Status.NO_SUCH_LEASE, "the offset lies outside the queue");
        }
        Names.storedGroupProblem(id.group()).ifPresent(problem -> {
            throw new BrokerException(Status.NO_SUCH_GROUP, problem);
        });
        return leaseOf(id);
    }

    private static Lease leaseOf(LeaseId id) {
        return new Lease(id.group(), id.topic(), id.queueId(), id.queueOffset(), id.popTimeMillis());
    }

    static long checkInvisibleMillis(long millis) {
        if (millis < 0 || millis > MAX_INVISIBLE_MILLIS) {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT, "invisibleTime must be from 0 to a year, in milliseconds");
        }
        return millis;
    }
}
