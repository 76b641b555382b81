package io.keelmq.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.client.internal.message.StoredMessage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Exposes a message that a broker has sent as a {@link ReceivedMessage}. */
record DefaultReceivedMessage(StoredMessage stored) implements ReceivedMessage {
    static List<ReceivedMessage> listOf(List<StoredMessage> messages) {
        ReceivedMessage[] wrapped = new ReceivedMessage[messages.size()];
        Arrays.setAll(wrapped, i -> new DefaultReceivedMessage(messages.get(i)));
        return List.of(wrapped);
    }

    @Override
    public byte[] body() {
        return stored.storedBody().isCompressed() ? plainBody() : plainBody().clone();
    }

    private byte[] plainBody() {
        try {
            return stored.plainBody();
        } catch (IOException e) {
            throw new KeelException(String.valueOf(e.getMessage()), false, e);
        }
    }

    @Override
    public ByteBuffer bodyBuffer() {
        return ByteBuffer.wrap(plainBody()).asReadOnlyBuffer();
    }

    @Override
    public String bodyText() {
        return new String(plainBody(), UTF_8);
    }

    @Override
    public byte[] storedBody() {
        return stored.storedBody().stored().clone();
    }

    @Override
    public Optional<String> compression() {
        return stored.storedBody().compression();
    }

    @Override
    public Optional<String> property(String name) {
        return stored.property(name);
    }

    @Override
    public QueueId queue() {
        return QueueId.of(stored.source().key());
    }

    @Override
    public long commitLogOffset() {
        return stored.position();
    }

    @Override
    public String id() {
        return stored.id();
    }

    @Override
    public String offsetId() {
        return stored.offsetId();
    }

    @Override
    public String topic() {
        return stored.topic();
    }

    @Override
    public Optional<String> tag() {
        return stored.tag();
    }

    @Override
    public List<String> keys() {
        return stored.keys();
    }

    @Override
    public Optional<String> orderingKey() {
        return stored.orderingKey();
    }

    @Override
    public Map<String, String> properties() {
        return stored.properties();
    }

    @Override
    public Map<String, String> allProperties() {
        return stored.allProperties();
    }

    @Override
    public int flag() {
        return stored.flag();
    }

    @Override
    public long offset() {
        return stored.offset();
    }

    @Override
    public Instant bornTime() {
        return stored.bornTime();
    }

    @Override
    public Instant storeTime() {
        return stored.storeTime();
    }

    @Override
    public int attempt() {
        return stored.attempt();
    }

    @Override
    public String toString() {
        return stored.toString();
    }
}
