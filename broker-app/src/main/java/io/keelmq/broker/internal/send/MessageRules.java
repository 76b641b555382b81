package io.keelmq.broker.internal.send;

import io.keelmq.broker.internal.network.Routes;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;

/** What a message must be like to be stored. Each check throws {@link ProtocolException}. */
public final class MessageRules {
    static final int MAX_PROPERTIES_BYTES = RecordWriter.MAX_PROPERTIES_BYTES - MessageProperties.RESERVED_BYTES;

    /** A consumer that sends a message back has added properties of its own, which are shed. */
    static final int MAX_RESENT_PROPERTIES_BYTES = 2 * RecordWriter.MAX_PROPERTIES_BYTES;

    private MessageRules() {}

    public static void checkBody(int bytes, int maxBytes) {
        if (bytes == 0) {
            throw ProtocolException.invalidFormat("the message has no body");
        }
        if (bytes > maxBytes) {
            throw Routes.messageTooLarge(bytes, maxBytes);
        }
    }

    /** The flags to store. A producer cannot ask consumers to unpack a body as a batch, nor set a transaction's state. */
    static int storedSysFlag(int sysFlag) {
        return sysFlag & ~(SysFlag.INNER_BATCH_MASK | SysFlag.TRANSACTION_MASK);
    }

    /** Whether the properties may ask for more than being stored. */
    static boolean mayAskToWait(PropertyBuffer properties) {
        return properties.has(PropertyName.TRAN_MSG) || properties.has(PropertyName.DELAY) || hasTimer(properties);
    }

    private static boolean hasTimer(PropertyBuffer properties) {
        return properties.has(PropertyName.TIMER_DELAY_SEC)
                || properties.has(PropertyName.TIMER_DELAY_MS)
                || properties.has(PropertyName.TIMER_DELIVER_MS);
    }

    static boolean isHalf(PropertyBuffer properties) {
        return Boolean.parseBoolean(properties.value(PropertyName.TRAN_MSG));
    }

    /** One that has been through a timer, as a retry of it has, is not timed again. */
    static boolean isTimed(PropertyBuffer properties) {
        return hasTimer(properties) && properties.value(MessageProperties.TIMER_OUT) == null;
    }

    /** A message that is meant to wait must never be delivered as an ordinary one. */
    static void checkPartOfBatch(PropertyBuffer properties) {
        if (mayAskToWait(properties) && (isHalf(properties) || isTimed(properties) || delayLevel(properties) > 0)) {
            throw illegal("a batch cannot hold delayed, timer or transactional messages");
        }
    }

    /** Returns the link that the message's record gets. */
    static long checkTimeToLive(PropertyBuffer properties) {
        if (!properties.has(PropertyName.TIME_TO_LIVE)) {
            return RecordLink.NONE;
        }
        if (number(properties, PropertyName.TIME_TO_LIVE) <= 0) {
            throw illegal("the property " + PropertyName.TIME_TO_LIVE.text() + " must be above 0");
        }
        return RecordLink.EXPIRES;
    }

    static void checkPropertiesSize(int bytes, int maxBytes) {
        if (bytes > maxBytes) {
            throw illegal("the properties have %d bytes, and the limit, with those that the broker adds, is %d"
                    .formatted(bytes, MAX_PROPERTIES_BYTES));
        }
    }

    static long delayLevel(PropertyBuffer properties) {
        return properties.has(PropertyName.DELAY) ? number(properties, PropertyName.DELAY) : 0;
    }

    static long number(PropertyBuffer properties, PropertyName name) {
        try {
            return Long.parseLong(String.valueOf(properties.value(name)));
        } catch (NumberFormatException e) {
            throw illegal("the property " + name.text() + " is not a whole number");
        }
    }

    static ProtocolException illegal(String remark) {
        return new ProtocolException(ResponseCode.MESSAGE_ILLEGAL, remark);
    }
}
