package io.keelmq.message.internal;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds the fields, properties and body of a message that is about to be written as a record. The body is not copied.
 * Reusable, and not thread-safe.
 */
public final class MessageDraft {
    private static final ByteBuffer NO_BODY = ByteBuffer.allocate(0);

    private final PropertyBuffer properties = new PropertyBuffer();
    int flag;
    int sysFlag;
    long bornTimeMillis;
    Host bornHost = Host.NONE;
    int reconsumeTimes;
    long link;
    ByteBuffer body = NO_BODY;
    int bodyAt;
    int bodyBytes;

    /**
     * Copies a stored message, except its topic, queue, offsets and link. The body is valid as long as the record's
     * buffer.
     */
    public MessageDraft copyFrom(RecordView record) {
        flag(record.flag())
                .sysFlag(record.sysFlag())
                .born(record.bornTimeMillis(), record.bornHost())
                .reconsumeTimes(record.reconsumeTimes())
                .link(RecordLink.NONE)
                .body(record.buffer(), record.bodyAt(), record.bodyBytes());
        properties.clear().addAll(record.properties());
        return this;
    }

    /** A copy that shares nothing with this one. */
    public MessageDraft deepCopy() {
        MessageDraft copyFrom = new MessageDraft()
                .flag(flag)
                .sysFlag(sysFlag)
                .born(bornTimeMillis, bornHost)
                .reconsumeTimes(reconsumeTimes)
                .link(link)
                .body(copyBody());
        copyFrom.properties.addAll(properties);
        return copyFrom;
    }

    public byte[] copyBody() {
        byte[] bytes = new byte[bodyBytes];
        body.get(bodyAt, bytes);
        return bytes;
    }

    public int bodyBytes() {
        return bodyBytes;
    }

    /** See {@link RecordLink}. */
    public MessageDraft link(long value) {
        link = value;
        return this;
    }

    public long link() {
        return link;
    }

    public int reconsumeTimes() {
        return reconsumeTimes;
    }

    public MessageDraft flag(int value) {
        flag = value;
        return this;
    }

    /** Sets the system flags. The two IPv6 bits are ignored, because the hosts determine them. */
    public MessageDraft sysFlag(int value) {
        sysFlag = value & ~(SysFlag.BORN_HOST_V6 | SysFlag.STORE_HOST_V6);
        return this;
    }

    public int sysFlag() {
        return sysFlag;
    }

    public MessageDraft born(long timeMillis, Host host) {
        bornTimeMillis = timeMillis;
        bornHost = host;
        return this;
    }

    public MessageDraft reconsumeTimes(int value) {
        reconsumeTimes = value;
        return this;
    }

    /** Sets the body to {@code bytes} bytes at the absolute index {@code at}, without copying them. */
    public MessageDraft body(ByteBuffer source, int at, int bytes) {
        clear(PropertyName.NULL_BODY);
        body = source;
        bodyAt = at;
        bodyBytes = bytes;
        return this;
    }

    public MessageDraft body(byte[] bytes) {
        return body(ByteBuffer.wrap(bytes), 0, bytes.length);
    }

    /** Gives the message a null body, such as Kafka's tombstone. RocketMQ's clients see an empty body. */
    public MessageDraft nullBody() {
        body(NO_BODY, 0, 0).properties.put(PropertyName.NULL_BODY.text(), "1");
        return this;
    }

    /** Sets the binary key, or removes it if {@code key} is null. An empty key is a key. */
    public MessageDraft key(byte @Nullable [] key) {
        clear(PropertyName.BINARY_KEY);
        if (key != null) {
            properties.put(PropertyName.BINARY_KEY.text(), BinaryFields.encodeKey(key));
        }
        return this;
    }

    /** Replaces the binary headers. Their order and repeated names are kept. */
    public MessageDraft headers(List<Header> headers) {
        clear(PropertyName.BINARY_HEADERS);
        if (!headers.isEmpty()) {
            properties.put(PropertyName.BINARY_HEADERS.text(), BinaryFields.encodeHeaders(headers));
        }
        return this;
    }

    private void clear(PropertyName name) {
        if (properties.has(name)) {
            properties.remove(name.text());
        }
    }

    /** The binary key, the binary headers and the null body are among these, so clearing the properties removes them. */
    public PropertyBuffer properties() {
        return properties;
    }
}
