package io.keelmq.broker.internal.send;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.request.RecallHandle;
import io.keelmq.store.internal.config.DeliveryPolicy;
import io.keelmq.store.internal.state.PendingRecord;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tells from a message's properties whether it waits, and until when. Any thread. */
public record WaitingRules(
        DeliveryPolicy policy, boolean timers, Duration maxDelay, boolean transactions, String brokerName, Time time) {

    /** @param timerOutMillis for a message that can be recalled; else -1 */
    record Wait(int kind, long dueMillis, long timerOutMillis) {}

    /**
     * Null if it does not wait. Throws {@link ProtocolException}.
     *
     * @param isRetry a retry of a committed message has the properties of a half message
     */
    @Nullable
    Wait of(PropertyBuffer properties, boolean isRetry) {
        long nowMillis = time.epochMillis();
        long level = MessageRules.delayLevel(properties);
        boolean timed = MessageRules.isTimed(properties);
        if (!isRetry && MessageRules.isHalf(properties)) {
            if (level > 0 || timed) {
                throw MessageRules.illegal("a transactional message cannot be delayed");
            }
            return half(properties, nowMillis);
        }
        if (level > 0) {
            return new Wait(PendingRecord.TIMERS, PendingRecord.dueAfter(nowMillis, policy.delayMillis(level)), -1);
        }
        return timed ? timer(properties, nowMillis) : null;
    }

    private Wait half(PropertyBuffer properties, long nowMillis) {
        if (!transactions) {
            throw new ProtocolException(ResponseCode.NO_PERMISSION, "rejectTransactionMessage is true");
        }
        if (properties.value(MessageProperties.PRODUCER_GROUP) == null) {
            throw MessageRules.illegal("a half message needs its producer group in the property PGROUP");
        }
        long immunitySeconds = properties.number(MessageProperties.TRANSACTION_IMMUNITY_SECONDS, -1);
        long ageMillis = immunitySeconds < 0
                ? policy.transactionTimeout().toMillis()
                : Math.min(immunitySeconds, maxDelay.toSeconds()) * 1000;
        return new Wait(PendingRecord.TRANSACTIONS, nowMillis + ageMillis, -1);
    }

    private @Nullable Wait timer(PropertyBuffer properties, long nowMillis) {
        if (!timers) {
            throw new ProtocolException(
                    ResponseCode.SYSTEM_ERROR, "timer messages are refused: timerWheelEnable is false");
        }
        long delayMillis;
        if (properties.has(PropertyName.TIMER_DELAY_SEC)) {
            delayMillis = TimeUnit.SECONDS.toMillis(MessageRules.number(properties, PropertyName.TIMER_DELAY_SEC));
        } else if (properties.has(PropertyName.TIMER_DELAY_MS)) {
            delayMillis = MessageRules.number(properties, PropertyName.TIMER_DELAY_MS);
        } else {
            delayMillis = Math.max(0, MessageRules.number(properties, PropertyName.TIMER_DELIVER_MS)) - nowMillis;
        }
        if (delayMillis > maxDelay.toMillis()) {
            throw MessageRules.illegal("the message is due in %d s, and timerMaxDelaySec is %d"
                    .formatted(delayMillis / 1000, maxDelay.toSeconds()));
        }
        boolean absolute =
                !properties.has(PropertyName.TIMER_DELAY_SEC) && !properties.has(PropertyName.TIMER_DELAY_MS);
        long dueMillis = absolute ? nowMillis + delayMillis : PendingRecord.dueAfter(nowMillis, delayMillis);
        return delayMillis <= 0 ? null : new Wait(PendingRecord.TIMERS, dueMillis, (dueMillis - 1) / 1000 * 1000);
    }

    void park(MessageDraft message, Wait wait, String topic, int queueId) {
        PropertyBuffer properties = message.link(RecordLink.NONE).properties();
        PendingRecord.makePending(message, topic, queueId, wait.dueMillis());
        if (wait.timerOutMillis() >= 0) {
            properties
                    .put(MessageProperties.TIMER_OUT, wait.timerOutMillis())
                    .put(MessageProperties.TIMER_ENQUEUE, time.epochMillis());
        } else if (wait.kind() == PendingRecord.TRANSACTIONS) {
            properties.remove(MessageProperties.TRANSACTION_CHECKS);
        } else {
            properties.put(PropertyName.DELAY.text(), policy.level(MessageRules.delayLevel(properties)));
        }
    }

    @Nullable
    String recallHandle(String topic, @Nullable String id, long timerOutMillis) {
        return timerOutMillis < 0 || id == null
                ? null
                : new RecallHandle(topic, brokerName, timerOutMillis, id).encode();
    }
}
