package io.keelmq.broker.internal.send;

import io.keelmq.broker.internal.network.Routes;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;

/** What a message must be like to be stored. Each check throws {@link ProtocolException}. */
final class MessageRules {
    private MessageRules() {}

    static void checkBody(int bytes, int maxBytes) {
        if (bytes == 0) {
            throw ProtocolException.unreadable("the message has no body");
        }
        if (bytes > maxBytes) {
            throw illegal("the body has %d bytes, and maxMessageSize is %d".formatted(bytes, maxBytes));
        }
    }

    /** The flags to store. A producer cannot ask consumers to unpack a body as a batch. */
    static int storedSysFlag(int sysFlag) {
        if (!SysFlag.isQueued(sysFlag)) {
            throw Routes.unsupported("transactional messages");
        }
        return sysFlag & ~SysFlag.INNER_BATCH_MASK;
    }

    /** A message that is meant to wait must never be delivered as an ordinary one. */
    static void checkProperties(PropertyBuffer properties) {
        checkPropertiesSize(properties.length());
        if (properties.has(PropertyName.TRAN_MSG) && Boolean.parseBoolean(properties.value(PropertyName.TRAN_MSG))) {
            throw Routes.unsupported("transactional messages");
        }
        if (properties.has(PropertyName.DELAY) && delayLevel(properties) > 0) {
            throw Routes.unsupported("delayed messages");
        }
        if (properties.has(PropertyName.TIMER_DELAY_SEC)
                || properties.has(PropertyName.TIMER_DELAY_MS)
                || properties.has(PropertyName.TIMER_DELIVER_MS)) {
            throw Routes.unsupported("timer messages");
        }
    }

    static void checkPropertiesSize(int bytes) {
        if (bytes > RecordWriter.MAX_PROPERTIES_BYTES) {
            throw illegal("the properties have %d bytes, and the limit, with those that the broker adds, is %d"
                    .formatted(bytes, RecordWriter.MAX_PROPERTIES_BYTES));
        }
    }

    private static long delayLevel(PropertyBuffer properties) {
        try {
            return Long.parseLong(String.valueOf(properties.value(PropertyName.DELAY)));
        } catch (NumberFormatException e) {
            throw illegal("the property DELAY is not a whole number");
        }
    }

    static ProtocolException illegal(String remark) {
        return new ProtocolException(ResponseCode.MESSAGE_ILLEGAL, remark);
    }
}
