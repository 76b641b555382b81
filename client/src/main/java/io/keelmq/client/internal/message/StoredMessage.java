package io.keelmq.client.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.common.internal.compression.MessageBody;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.frame.Frame;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decodes and holds a message record that a broker has sent. Its properties are parsed on first use. Thread-safe. */
public final class StoredMessage {
    /** Holds the fields that stay the same when a consumer retries a message locally. */
    private record Header(
            long offset, long position, Host storeHost, long bornTimeMillis, long storeTimeMillis, int flag) {}

    private final TopicQueue source;
    private final Header header;
    private final int attempt;
    private final MessageBody body;
    private final byte[] encodedProperties;
    private final int bytes;
    private volatile @Nullable Map<String, String> parsed;

    /** Not exact if several threads read at once. */
    private int reads;

    private StoredMessage(TopicQueue source, Header header, int attempt, MessageBody body, byte[] encodedProperties) {
        this.source = source;
        this.header = header;
        this.attempt = attempt;
        this.body = body;
        this.encodedProperties = encodedProperties;
        bytes = body.stored().length + encodedProperties.length;
    }

    /** Decodes the records in a response's body. */
    public static List<StoredMessage> decode(BrokerEndpoint broker, byte[] records, int maxInflatedBytes)
            throws ClientException {
        List<StoredMessage> messages = new ArrayList<>();
        ByteBuffer buffer = ByteBuffer.wrap(records);
        RecordView record = new RecordView();
        TopicQueue queue = null;
        for (int at = 0; at < records.length; at = record.end()) {
            if (!record.wrap(buffer, at, records.length)) {
                throw new ClientException(broker + " sent a malformed record");
            }
            if (queue == null
                    || queue.id() != record.queueId()
                    || !queue.topic().equals(record.topic())) {
                queue = new TopicQueue(broker, record.topic(), record.queueId());
            }
            messages.add(new StoredMessage(
                    queue,
                    new Header(
                            record.queueOffset(),
                            record.position(),
                            record.storeHost(),
                            record.bornTimeMillis(),
                            record.storeTimeMillis(),
                            record.flag()),
                    record.reconsumeTimes() + 1,
                    new MessageBody(record.body(), record.sysFlag(), maxInflatedBytes),
                    Arrays.copyOfRange(records, record.propertiesAt(), record.end())));
        }
        return messages;
    }

    /** Decodes a reply, which the broker pushes to the requester before storing it, so it has no offsets. */
    public static StoredMessage ofReply(BrokerEndpoint broker, Frame push, int maxInflatedBytes) {
        return new StoredMessage(
                new TopicQueue(broker, push.text("topic"), push.int32("queueId")),
                new Header(
                        -1,
                        -1,
                        Host.NONE,
                        push.int64("bornTimestamp"),
                        push.int64("storeTimestamp"),
                        push.int32("flag")),
                1,
                new MessageBody(push.body(), push.int32("sysFlag"), maxInflatedBytes),
                push.text("properties").getBytes(UTF_8));
    }

    public StoredMessage nextAttempt() {
        return new StoredMessage(source, header, attempt + 1, body, encodedProperties);
    }

    public TopicQueue source() {
        return source;
    }

    /** Returns the CommitLog offset. */
    public long position() {
        return header.position();
    }

    /** Returns the broker's address and the CommitLog offset, in hex. */
    public String offsetId() {
        return header.storeHost().offsetId(header.position());
    }

    /** Returns the integer flag that RocketMQ's producers can attach. */
    public int flag() {
        return header.flag();
    }

    public MessageBody storedBody() {
        return body;
    }

    /**
     * Counts reads of the body, properties and offset. Automatic commits use it to see whether the application has
     * processed the message.
     */
    public int reads() {
        return reads;
    }

    /** Returns the approximate heap size. */
    public int bytes() {
        return bytes;
    }

    /** Returns the user and system properties. */
    public Map<String, String> allProperties() {
        reads++;
        Map<String, String> all = parsed;
        if (all == null) {
            all = SystemProperties.decode(new String(encodedProperties, UTF_8));
            parsed = all;
        }
        return all;
    }

    public String id() {
        return property(PropertyName.UNIQ_KEY.text()).orElseGet(this::offsetId);
    }

    public String topic() {
        return source.topic().startsWith(Names.RETRY_PREFIX)
                ? property(MessageProperties.RETRY_TOPIC).orElse(source.topic())
                : source.topic();
    }

    /** Returns the decompressed body. The array is shared unless the body is stored compressed. */
    public byte[] plainBody() throws IOException {
        reads++;
        return body.decompressed();
    }

    public Optional<String> tag() {
        return property(PropertyName.TAGS.text());
    }

    public List<String> keys() {
        return property(PropertyName.KEYS.text()).stream()
                .flatMap(keys -> Arrays.stream(keys.split(" ", -1)))
                .filter(key -> !key.isEmpty())
                .toList();
    }

    public Optional<String> orderingKey() {
        return property(SystemProperties.ORDERING_KEY);
    }

    public Map<String, String> properties() {
        Map<String, String> own = new LinkedHashMap<>(allProperties());
        own.keySet().removeIf(SystemProperties::isReserved);
        return Collections.unmodifiableMap(own);
    }

    public Optional<String> property(String name) {
        return Optional.ofNullable(allProperties().get(name));
    }

    public long offset() {
        reads++;
        return header.offset();
    }

    public Instant bornTime() {
        return Instant.ofEpochMilli(header.bornTimeMillis());
    }

    public Instant storeTime() {
        return Instant.ofEpochMilli(header.storeTimeMillis());
    }

    public int attempt() {
        return attempt;
    }

    /** Replaces control characters, because the id comes from a producer and the text goes into logs. */
    @Override
    public String toString() {
        return "message " + id().replaceAll("\\p{Cc}", "?") + " at offset " + offset() + " of " + source.key();
    }
}
