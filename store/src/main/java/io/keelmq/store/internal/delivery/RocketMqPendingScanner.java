package io.keelmq.store.internal.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.config.DeliveryPolicy;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.rocketmq.RocketMqProgress;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TagsCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the records in RocketMQ's system topics that are still pending: delayed messages, timers, half messages and
 * unacknowledged pops. Callers hold the delivery lock.
 */
public final class RocketMqPendingScanner {
    static final String TIMERS = "rmq_sys_wheel_timer";
    static final String HALVES = "RMQ_SYS_TRANS_HALF_TOPIC";
    static final String DECIDED_HALVES = "RMQ_SYS_TRANS_OP_HALF_TOPIC";
    static final String TRANSACTION_GROUP = "CID_RMQ_SYS_TRANS";
    /** Holds the original's offset in the copies that RocketMQ makes of a half message during its check immunity. */
    static final String FIRST_HALF = "TRAN_PREPARED_QUEUE_OFFSET";

    private static final String RECALLS = "TIMER_DEL_UNIQKEY";

    /** RocketMQ rounds a due time down, and an exact second to the one before. */
    static final long ROUNDING_MILLIS = 1000;

    record Pending(int kind, String topic, MessageDraft message) {}

    private final PendingReader pendingReader;
    private final QueueTable queues;
    private final MessageLookup lookups;
    private final RocketMqProgress progress;
    private final DeliveryPolicy policy;
    private final Time time;
    private RocketMqPopScanner pops = new RocketMqPopScanner();
    private Set<Long> decidedHalves = new HashSet<>();
    private Set<String> recalled = new HashSet<>();
    private RocketMqProgress.Wheel wheel = new RocketMqProgress.Wheel(0, 0);

    public RocketMqPendingScanner(
            PendingReader pendingReader,
            QueueTable queues,
            MessageLookup lookups,
            RocketMqProgress progress,
            DeliveryPolicy policy,
            Time time) {
        this.pendingReader = pendingReader;
        this.queues = queues;
        this.lookups = lookups;
        this.progress = progress;
        this.policy = policy;
        this.time = time;
    }

    static boolean mayBeIn(String topic) {
        return List.of(TagsCode.DELAY_TOPIC, TIMERS, HALVES).contains(topic) || RocketMqPopScanner.isReviveTopic(topic);
    }

    /** Returns the first offset of the queue that may still be pending. */
    long firstIn(ConsumeQueue queue) throws IOException {
        long first =
                switch (queue.topic()) {
                    case TagsCode.DELAY_TOPIC -> progress.nextDelayed(queue.queueId());
                    case TIMERS -> 0;
                    case HALVES, DECIDED_HALVES -> progress.offsetOf(TRANSACTION_GROUP, queue.topic(), queue.queueId());
                    default -> progress.offsetOf(RocketMqPopScanner.GROUP, queue.topic(), queue.queueId()) + 1;
                };
        return Math.max(queue.minOffset(), first);
    }

    /** Collects the records that cancel pending ones: transaction decisions, recalls and acknowledgements. */
    void collectCancellations(List<ConsumeQueue> sources) throws IOException {
        wheel = progress.wheel();
        List<ConsumeQueue> all = new ArrayList<>(queues.of(DECIDED_HALVES));
        sources.stream()
                .filter(queue -> queue.topic().equals(TIMERS) || RocketMqPopScanner.isReviveTopic(queue.topic()))
                .forEach(all::add);

        for (ConsumeQueue queue : all) {
            for (long offset = firstIn(queue); offset < queue.next(); offset++) {
                RecordView record = pendingReader.readMessage(queue.topic(), queue.queueId(), offset);
                if (record != null) {
                    note(record);
                }
            }
        }
    }

    private void note(RecordView record) {
        if (record.topic().equals(DECIDED_HALVES)) {
            Arrays.stream(new String(record.body(), UTF_8).split(",", -1))
                    .filter(word -> word.matches("[0-9]{1,18}"))
                    .map(Long::valueOf)
                    .forEach(decidedHalves::add);
        } else if (!record.topic().equals(TIMERS) || isInWheel(record)) {
            String recall = record.properties().value(RECALLS);
            if (recall != null) {
                recalled.add(recall);
            } else if (isAboutPops(record)) {
                pops.note(record);
            }
        }
    }

    private static boolean isAboutPops(RecordView record) {
        return RocketMqPopScanner.isReviveTopic(
                record.topic().equals(TIMERS) ? PendingRecord.topicOf(record) : record.topic());
    }

    private boolean isInWheel(RecordView record) {
        return record.queueOffset() >= wheel.takenBefore()
                || record.properties().number(MessageProperties.TIMER_OUT, 0) >= wheel.firedBeforeMillis();
    }

    void forget() {
        pops = new RocketMqPopScanner();
        decidedHalves = new HashSet<>();
        recalled = new HashSet<>();
    }

    /** Returns what is still pending in a record, which must be at or after {@link #firstIn}. */
    List<Pending> in(RecordView record) throws IOException {
        if (record.topic().equals(TIMERS)
                && (!isInWheel(record) || isRecalled(record) || wasStoredAgain(record, TIMERS))) {
            return List.of();
        }
        if (isAboutPops(record)) {
            boolean hasLeftTheWheel =
                    record.topic().equals(TIMERS) && wasStoredAgain(record, PendingRecord.topicOf(record));
            return hasLeftTheWheel ? List.of() : pops.leasesOf(record);
        }
        if (record.topic().equals(HALVES)) {
            boolean over = decidedHalves.contains(record.queueOffset())
                    || decidedHalves.contains(record.properties().number(FIRST_HALF, -1))
                    || wasStoredAgain(record, HALVES)
                    || wasStoredAgain(record, PendingRecord.topicOf(record));
            return over ? List.of() : asPending(record, PendingRecord.TRANSACTIONS, firstCheckOf(record));
        }
        long dueMillis = record.topic().equals(TIMERS)
                ? dueOfTimer(record)
                : TagsCode.dueOfDelayed(record, policy.delayMillis(record.queueId() + 1L));
        boolean delivered = dueMillis <= time.epochMillis() + ROUNDING_MILLIS
                && wasStoredAgain(record, PendingRecord.topicOf(record));
        return delivered ? List.of() : asPending(record, PendingRecord.TIMERS, dueMillis);
    }

    private long firstCheckOf(RecordView half) {
        long immunitySeconds = half.properties().number(MessageProperties.TRANSACTION_IMMUNITY_SECONDS, 0);
        return Math.max(
                time.epochMillis() + policy.transactionTimeout().toMillis(),
                half.bornTimeMillis() + Math.min(immunitySeconds, Integer.MAX_VALUE) * 1000);
    }

    /** RocketMQ has rounded the due time down, and the message must not be delivered early. */
    private static long dueOfTimer(RecordView record) {
        return record.properties().number(MessageProperties.TIMER_OUT, 0) + ROUNDING_MILLIS;
    }

    private boolean isRecalled(RecordView record) {
        String id = record.properties().value(PropertyName.UNIQ_KEY);
        return record.properties().value(RECALLS) != null
                || recalled.contains(id)
                || recalled.contains(PendingRecord.topicOf(record) + "+" + id);
    }

    /**
     * Looks for a later copy, because RocketMQ saves its progress some time after it delivers, checks or rolls a
     * message.
     */
    private boolean wasStoredAgain(RecordView record, String topic) throws IOException {
        String id = record.properties().value(PropertyName.UNIQ_KEY);
        String counter = topic.equals(TIMERS)
                ? "TIMER_ROLL_TIMES"
                : topic.equals(HALVES) ? MessageProperties.TRANSACTION_CHECKS : null;
        return id != null
                && lookups.anyWithId(
                        topic,
                        id,
                        0,
                        copy -> copy.position() > record.position()
                                && copy.reconsumeTimes() == record.reconsumeTimes()
                                && (counter == null
                                        || copy.properties().value(FIRST_HALF) != null
                                        || copy.properties().number(counter, 0)
                                                > record.properties().number(counter, 0)));
    }

    private static List<Pending> asPending(RecordView record, int kind, long dueMillis) {
        MessageDraft message = new MessageDraft().copyFrom(record);
        PendingRecord.makePending(message, PendingRecord.topicOf(record), PendingRecord.queueIdOf(record), dueMillis);
        PendingRecord.setOriginalPosition(message, record.position());
        return List.of(new Pending(kind, PendingRecord.topicOf(record), message));
    }
}
