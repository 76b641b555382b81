package io.keelmq.core.internal.send;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;

/** Reads the properties with which a producer asks for a delay, a timer, a transaction or a time to live. */
final class DeliveryProperties {
    private DeliveryProperties() {}

    /** A quick test that is false for nearly every message that is to be delivered at once. */
    static boolean mayDefer(PropertyBuffer properties) {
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

    /** False for a message whose timer has fired before, such as a retry of a timer message. */
    static boolean isTimer(PropertyBuffer properties) {
        return hasTimer(properties) && properties.value(MessageProperties.TIMER_OUT) == null;
    }

    static long delayLevel(PropertyBuffer properties) {
        return properties.has(PropertyName.DELAY) ? number(properties, PropertyName.DELAY) : 0;
    }

    /** Throws {@link BrokerException} if the value is not a positive number. */
    static boolean hasTimeToLive(PropertyBuffer properties) {
        if (!properties.has(PropertyName.TIME_TO_LIVE)) {
            return false;
        }
        if (number(properties, PropertyName.TIME_TO_LIVE) <= 0) {
            throw invalid(PropertyName.TIME_TO_LIVE, "must be above 0");
        }
        return true;
    }

    static long number(PropertyBuffer properties, PropertyName name) {
        try {
            return Long.parseLong(String.valueOf(properties.value(name)));
        } catch (NumberFormatException e) {
            throw invalid(name, "is not a whole number");
        }
    }

    private static BrokerException invalid(PropertyName name, String problem) {
        return new BrokerException(Status.INVALID_MESSAGE, "the property " + name.text() + " " + problem);
    }
}
