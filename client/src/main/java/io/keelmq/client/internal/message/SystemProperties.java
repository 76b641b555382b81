package io.keelmq.client.internal.message;

import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.PropertyName;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names the message properties that the protocol reserves, and parses the encoded form of properties. */
public final class SystemProperties {
    public static final String ORDERING_KEY = "__SHARDINGKEY";
    public static final String CORRELATION_ID = "CORRELATION_ID";
    public static final String REPLY_TO = "REPLY_TO_CLIENT";
    public static final String REQUEST_MILLIS = "TTL";
    public static final String TYPE = "MSG_TYPE";

    private static final Set<String> RESERVED = Stream.concat(
                    Arrays.stream(PropertyName.values()).map(PropertyName::text),
                    Stream.of(
                            CORRELATION_ID,
                            REPLY_TO,
                            REQUEST_MILLIS,
                            TYPE,
                            MessageProperties.REAL_TOPIC,
                            MessageProperties.REAL_QUEUE,
                            MessageProperties.RETRY_TOPIC,
                            MessageProperties.ORIGIN_MESSAGE_ID,
                            MessageProperties.ORIGIN_GROUP,
                            MessageProperties.FIRST_POP_TIME,
                            MessageProperties.PRODUCER_GROUP,
                            MessageProperties.TRANSACTION_CHECKS,
                            "WAIT",
                            "MIN_OFFSET",
                            "MAX_OFFSET",
                            "CONSUME_START_TIME",
                            "RECONSUME_TIME",
                            "MAX_RECONSUME_TIMES",
                            "PUSH_REPLY_TIME",
                            "TRAN_PREPARED_QUEUE_OFFSET"))
            .collect(Collectors.toUnmodifiableSet());

    private SystemProperties() {}

    public static boolean isReserved(String name) {
        return RESERVED.contains(name)
                || name.startsWith("__")
                || name.startsWith("KEEL_")
                || name.startsWith("TIMER_");
    }

    /** Parses encoded properties. Unlike the broker's parser, it keeps the receipt handle of a popped message. */
    static Map<String, String> decode(String text) {
        Map<String, String> all = new LinkedHashMap<>();
        for (int pair = 0; pair < text.length(); ) {
            int end = text.indexOf(2, pair);
            end = end < 0 ? text.length() : end;
            int nameEnd = pair;
            while (nameEnd < end && text.charAt(nameEnd) != 1) {
                nameEnd++;
            }
            if (nameEnd > pair && nameEnd + 1 < end) {
                all.put(text.substring(pair, nameEnd), text.substring(nameEnd + 1, end));
            }
            pair = end + 1;
        }
        all.remove(PropertyName.CHECKSUM.text());
        return Collections.unmodifiableMap(all);
    }
}
