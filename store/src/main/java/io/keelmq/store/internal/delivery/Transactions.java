package io.keelmq.store.internal.delivery;

import static java.util.Objects.requireNonNullElse;

import io.keelmq.message.internal.Link;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.Properties;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.store.internal.config.DeliveryPolicy;
import io.keelmq.store.internal.read.TimeToLive;
import io.keelmq.store.internal.state.Change;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.Waiting;
import io.keelmq.store.internal.tickets.Tickets;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides half messages, and asks producers about those that stay undecided. Only within a decision. */
public final class Transactions {
    private static final Logger LOG = LoggerFactory.getLogger(Transactions.class);
    private static final long MAX_OFFLINE_PAUSE_MILLIS = TimeUnit.MINUTES.toMillis(10);

    /** Knows who is connected. Any thread. */
    public interface Producers {
        /** What asks a producer of the group, given the half message under its real topic; null if there is none. */
        @Nullable
        Consumer<byte[]> find(String group, String topic);
    }

    /**
     * A producer's word on a half message.
     *
     * @param position where it was first stored
     * @param offset in its queue; it changes with each check, and then the id finds it
     * @param mayDecide whether the producer may do so in the message's topic
     */
    public record End(
            String group, long position, long offset, String id, boolean commit, Predicate<String> mayDecide) {}

    /** It is given up once its checks are used up. */
    public record Open(
            long offset, String id, String topic, String group, long bornTimeMillis, int checks, boolean givenUp) {}

    private final Decisions decisions;
    private final WaitingRecords waiting;
    private final Tickets tickets;
    private final DeliveryPolicy policy;
    private final MessageDraft message = new MessageDraft();
    private volatile Producers producers = (group, topic) -> null;

    public Transactions(Decisions decisions, WaitingRecords waiting, Tickets tickets, DeliveryPolicy policy) {
        this.decisions = decisions;
        this.waiting = waiting;
        this.tickets = tickets;
        this.policy = policy;
    }

    void askThrough(Producers value) {
        producers = value;
    }

    /** The future tells whether this was the decision that counts. */
    CompletableFuture<Boolean> end(End end) throws IOException {
        Predicate<RecordView> meant = half -> Waiting.identityOf(half) == end.position()
                && end.group().equals(half.properties().value(Properties.PRODUCER_GROUP))
                && (end.id().isEmpty() || end.id().equals(half.properties().value(PropertyName.UNIQ_KEY)))
                && end.mayDecide().test(Waiting.topicOf(half));
        long ticket = Waiting.ticket(Waiting.TRANSACTIONS, Waiting.offsetOf(end.offset()));
        RecordView half = waiting.isOpen(ticket) ? waiting.read(ticket) : null;
        return decide(
                half != null && meant.test(half) ? ticket : waiting.findOpen(Waiting.TRANSACTIONS, end.id(), meant),
                end.commit());
    }

    /** An operator's word. */
    CompletableFuture<Boolean> decide(String id, boolean commit) throws IOException {
        return decide(waiting.findOpen(Waiting.TRANSACTIONS, id, half -> true), commit);
    }

    private CompletableFuture<Boolean> decide(long ticket, boolean commit) throws IOException {
        RecordView half = ticket == Link.NO_TICKET ? null : waiting.read(ticket);
        if (half == null) {
            return CompletableFuture.completedFuture(false);
        }
        Topic destination = waiting.destinationOf(half);
        if (commit && destination != null) {
            Waiting.release(message.copy(half).link(Link.settling(ticket)));
            message.sysFlag(message.sysFlag() | SysFlag.TRANSACTION_COMMITTED)
                    .properties()
                    .put(Properties.TRANSACTION_ID, idOf(half));
            TimeToLive.mark(message);
            if (!decisions.add(destination, WaitingRecords.queueIdIn(destination, half), message)) {
                throw new IOException("the half message is too large to be stored again");
            }
        } else {
            decisions.add(new Change.Settle(ticket));
            decisions.asDurableAs(destination);
        }
        return decisions.write().durable().thenApply(done -> true);
    }

    private static String idOf(RecordView half) {
        return requireNonNullElse(half.properties().value(PropertyName.UNIQ_KEY), "");
    }

    private static String groupOf(RecordView half) {
        return requireNonNullElse(half.properties().value(Properties.PRODUCER_GROUP), "");
    }

    private static int checksOf(RecordView half) {
        return (int) half.properties().number(Properties.TRANSACTION_CHECKS, 0);
    }

    /** Stores the half message again with its next due time, and adds what is to be done once that is written. */
    boolean checkBack(RecordView half, Topic destination, long nowMillis, List<Runnable> then) throws IOException {
        message.copy(half);
        long pauseMillis = policy.checkInterval().toMillis();
        Consumer<byte[]> producer = producers.find(groupOf(half), destination.name());
        long dueMillis = nowMillis + pauseMillis;
        if (checksOf(half) >= policy.maxChecks()) {
            dueMillis = Waiting.NEVER;
            long position = Waiting.identityOf(half);
            then.add(() -> LOG.warn(
                    "The transaction at position {} in topic {} is undecided after all checks. It is kept; see bin/admin.sh transaction list",
                    position,
                    destination.name()));
        } else if (producer == null) { // it does not count, so the pause grows with the age in place of a limit
            long ageMillis = nowMillis - half.bornTimeMillis();
            dueMillis = nowMillis + Math.max(pauseMillis, Math.min(ageMillis / 10, MAX_OFFLINE_PAUSE_MILLIS));

        } else {
            message.properties().put(Properties.TRANSACTION_CHECKS, checksOf(half) + 1L);
            Waiting.keepIdentity(message, Waiting.identityOf(half));
            if (!Properties.shedToFit(message.properties(), RecordWriter.MAX_PROPERTIES_BYTES)) {
                return false;
            }
            byte[] question = RecordWriter.inPlaceOf(half, destination.name(), Waiting.queueIdOf(half), message);
            then.add(() -> producer.accept(question));
        }
        Waiting.succeed(message, half, dueMillis);
        return decisions.addWaiting(Waiting.TRANSACTIONS, destination, message);
    }

    /** From this offset on. One that is checked meanwhile moves to the end, and may be listed again. */
    List<Open> list(long fromOffset, int max) throws IOException {
        List<Open> found = new ArrayList<>();
        for (long ticket = tickets.nextOpen(Waiting.ticket(Waiting.TRANSACTIONS, Waiting.offsetOf(fromOffset)));
                ticket != Link.NO_TICKET && found.size() < max;
                ticket = tickets.nextOpen(ticket + 1)) {
            RecordView half = waiting.read(ticket);
            if (half != null && waiting.destinationOf(half) != null) {
                found.add(new Open(
                        half.queueOffset(),
                        idOf(half),
                        Waiting.topicOf(half),
                        groupOf(half),
                        half.bornTimeMillis(),
                        checksOf(half),
                        Waiting.dueOf(half) == Waiting.NEVER));
            }
        }
        return found;
    }
}
