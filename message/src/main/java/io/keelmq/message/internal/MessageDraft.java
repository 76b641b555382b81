package io.keelmq.message.internal;

import java.nio.ByteBuffer;

/** What a producer says of a message, on its way into a record. Reusable; one thread. The body is not copied. */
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

    /** Takes on all of a stored message but its place and link. The body is valid as long as the record's buffer. */
    public MessageDraft copyFrom(RecordView record) {
        properties.clear().addAll(record.properties());
        return flag(record.flag())
                .sysFlag(record.sysFlag())
                .born(record.bornTimeMillis(), record.bornHost())
                .reconsumeTimes(record.reconsumeTimes())
                .link(RecordLink.NONE)
                .body(record.buffer(), record.bodyAt(), record.bodyBytes());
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

    /** The two IPv6 bits follow the hosts, whatever is given here. */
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

    /** Refers to {@code bytes} bytes at the absolute index {@code at}. */
    public MessageDraft body(ByteBuffer source, int at, int bytes) {
        body = source;
        bodyAt = at;
        bodyBytes = bytes;
        return this;
    }

    public MessageDraft body(byte[] bytes) {
        return body(ByteBuffer.wrap(bytes), 0, bytes.length);
    }

    public PropertyBuffer properties() {
        return properties;
    }
}
