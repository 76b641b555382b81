package io.keelmq.core.internal.send;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.store.internal.config.DeliveryPolicy;
import io.keelmq.store.internal.state.PendingRecord;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Works out from a message's properties whether it is a delayed, timer or half message, and when it is due.
 * Thread-safe.
 */
public record DeferralRules(DeliveryPolicy policy, boolean timers, Duration maxDelay, boolean transactions, Time time) {

    /** {@code timerOutMillis} is -1 unless the message can be recalled. */
    record Deferral(int kind, long dueMillis, long timerOutMillis) {}

    /**
     * Null if the message is to be delivered at once. Throws {@link BrokerException}.
     *
     * @param isRetry a retry of a committed transactional message still has the properties of a half message
     */
    @Nullable
    Deferral deferralOf(PropertyBuffer properties, boolean isRetry) {
        long nowMillis = time.epochMillis();
        long level = DeliveryProperties.delayLevel(properties);
        boolean timed = DeliveryProperties.isTimer(properties);
        if (!isRetry && DeliveryProperties.isHalf(properties)) {
            if (level > 0 || timed) {
                throw invalid("a transactional message cannot be delayed");
            }
            return half(properties, nowMillis);
        }
        if (level > 0) {
            return new Deferral(PendingRecord.TIMERS, PendingRecord.dueAfter(nowMillis, policy.delayMillis(level)), -1);
        }
        return timed ? timer(properties, nowMillis) : null;
    }

    private Deferral half(PropertyBuffer properties, long nowMillis) {
        if (!transactions) {
            throw new BrokerException(Status.FORBIDDEN, "rejectTransactionMessage is true");
        }
        if (properties.value(MessageProperties.PRODUCER_GROUP) == null) {
            throw invalid("a half message needs its producer group in the property PGROUP");
        }
        long immunitySeconds = properties.number(MessageProperties.TRANSACTION_IMMUNITY_SECONDS, -1);
        long ageMillis = immunitySeconds < 0
                ? policy.transactionTimeout().toMillis()
                : Math.min(immunitySeconds, maxDelay.toSeconds()) * 1000;
        return new Deferral(PendingRecord.TRANSACTIONS, nowMillis + ageMillis, -1);
    }

    private @Nullable Deferral timer(PropertyBuffer properties, long nowMillis) {
        if (!timers) {
            throw new BrokerException(Status.BAD_REQUEST, "timer messages are refused: timerWheelEnable is false");
        }
        long delayMillis;
        if (properties.has(PropertyName.TIMER_DELAY_SEC)) {
            delayMillis =
                    TimeUnit.SECONDS.toMillis(DeliveryProperties.number(properties, PropertyName.TIMER_DELAY_SEC));
        } else if (properties.has(PropertyName.TIMER_DELAY_MS)) {
            delayMillis = DeliveryProperties.number(properties, PropertyName.TIMER_DELAY_MS);
        } else {
            delayMillis = Math.max(0, DeliveryProperties.number(properties, PropertyName.TIMER_DELIVER_MS)) - nowMillis;
        }
        if (delayMillis > maxDelay.toMillis()) {
            throw invalid("the message is due in %d s, and timerMaxDelaySec is %d"
                    .formatted(delayMillis / 1000, maxDelay.toSeconds()));
        }
        boolean absolute =
                !properties.has(PropertyName.TIMER_DELAY_SEC) && !properties.has(PropertyName.TIMER_DELAY_MS);
        long dueMillis = absolute ? nowMillis + delayMillis : PendingRecord.dueAfter(nowMillis, delayMillis);
        return delayMillis <= 0 ? null : new Deferral(PendingRecord.TIMERS, dueMillis, (dueMillis - 1) / 1000 * 1000);
    }

    void defer(MessageDraft message, Deferral deferral, String topic, int queueId) {
        PropertyBuffer properties = message.link(RecordLink.NONE).properties();
        PendingRecord.makePending(message, topic, queueId, deferral.dueMillis());
        if (deferral.timerOutMillis() >= 0) {
            properties
                    .put(MessageProperties.TIMER_OUT, deferral.timerOutMillis())
                    .put(MessageProperties.TIMER_ENQUEUE, time.epochMillis());
        } else if (deferral.kind() == PendingRecord.TRANSACTIONS) {
            properties.remove(MessageProperties.TRANSACTION_CHECKS);
        } else {
            properties.put(PropertyName.DELAY.text(), policy.level(DeliveryProperties.delayLevel(properties)));
        }
    }

    private static BrokerException invalid(String cause) {
        return new BrokerException(Status.INVALID_MESSAGE, cause);
    }
}
