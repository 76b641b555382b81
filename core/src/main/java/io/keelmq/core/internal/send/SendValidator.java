package io.keelmq.core.internal.send;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.message.internal.SysFlag;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds the checks that every send passes, whichever way it came in: permission, rate, sizes and flags. Each throws
 * {@link BrokerException}. Thread-safe.
 */
public final class SendValidator {
    static final int MAX_PROPERTIES_BYTES = RecordWriter.MAX_PROPERTIES_BYTES - MessageProperties.RESERVED_BYTES;

    /** A consumer that sends a message to its retry topic has added properties, which are dropped again if need be. */
    private static final int MAX_RETRY_PROPERTIES_BYTES = 2 * RecordWriter.MAX_PROPERTIES_BYTES;

    private static final byte[] HEX_DIGITS = "0123456789ABCDEF".getBytes(US_ASCII);
    private static final int ID_DIGITS = 32;
    /** The encoded property of a new message id, whose digits are overwritten each time. */
    private static final ThreadLocal<byte[]> ID_PROPERTY = ThreadLocal.withInitial(
            () -> (PropertyName.UNIQ_KEY.text() + '\1' + "0".repeat(ID_DIGITS)).getBytes(US_ASCII));

    private final TopicRegistry topics;
    private final MessageSizeLimit sizeLimit;

    public SendValidator(TopicRegistry topics, MessageSizeLimit sizeLimit) {
        this.topics = topics;
        this.sizeLimit = sizeLimit;
    }

    /** The count is null for a repeated send, which has been counted against the user's rate already. */
    void authorize(Principal principal, String topic, @Nullable IntSupplier messages) {
        principal.requirePublish(topic);
        if (messages != null) {
            principal.requireSendRate(messages);
        }
        topics.requireWritable();
    }

    /** Checks a single message, and gives it an id if it has none. */
    void prepare(MessageDraft message, boolean isRetry) {
        if (!message.properties().has(PropertyName.UNIQ_KEY)) {
            addId(message.properties());
        }
        prepare(message, isRetry ? MAX_RETRY_PROPERTIES_BYTES : MAX_PROPERTIES_BYTES);
    }

    MessageDraft prepareBatchEntry(MessageDraft message) {
        PropertyBuffer properties = message.properties();
        // In a batch such a message would be delivered at once, which its sender does not want.
        if (DeliveryProperties.mayDefer(properties)
                && (DeliveryProperties.isHalf(properties)
                        || DeliveryProperties.isTimer(properties)
                        || DeliveryProperties.delayLevel(properties) > 0)) {
            throw invalid("a batch cannot hold delayed, timer or transactional messages");
        }
        prepare(message, MAX_PROPERTIES_BYTES);
        return message;
    }

    private void prepare(MessageDraft message, int maxPropertiesBytes) {
        PropertyBuffer properties = message.properties();
        sizeLimit.check(message.bodyBytes());
        if (properties.length() > maxPropertiesBytes) {
            throw propertiesTooLarge(properties);
        }
        if (!SysFlag.isQueued(message.sysFlag()) && !DeliveryProperties.isHalf(properties)) {
            throw invalid("the flags of a half message need the property TRAN_MSG=true");
        }
        // A producer may not ask consumers to unpack a body as a batch, nor set the state of a transaction.
        message.sysFlag(message.sysFlag() & ~(SysFlag.INNER_BATCH_MASK | SysFlag.TRANSACTION_MASK));
        message.link(DeliveryProperties.hasTimeToLive(properties) ? RecordLink.EXPIRES : RecordLink.NONE);
    }

    private static void addId(PropertyBuffer properties) {
        byte[] property = ID_PROPERTY.get();
        long bits = 0;
        for (int digit = 0; digit < ID_DIGITS; digit++, bits >>>= 4) {
            bits = digit % 16 == 0 ? ThreadLocalRandom.current().nextLong() : bits;
            property[property.length - 1 - digit] = HEX_DIGITS[(int) bits & 0xF];
        }
        properties.addAll(property, 0, property.length);
    }

    static BrokerException propertiesTooLarge(PropertyBuffer properties) {
        return new BrokerException(
                Status.MESSAGE_TOO_LARGE,
                "the properties have %d bytes, and the limit, with those that the broker adds, is %d"
                        .formatted(properties.length(), MAX_PROPERTIES_BYTES));
    }

    private static BrokerException invalid(String cause) {
        return new BrokerException(Status.INVALID_MESSAGE, cause);
    }
}
