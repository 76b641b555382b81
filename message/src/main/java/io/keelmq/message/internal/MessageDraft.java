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
    ByteBuffer body = NO_BODY;
    int bodyAt;
    int bodyBytes;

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
