package io.keelmq.message.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Serializes messages as CommitLog records, in two steps. {@link #write} needs no lock on the log, and {@link #seal}
 * then adds the offsets, the store time and the whole-record checksum. Not thread-safe.
 */
public final class RecordWriter {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    /** The longest that a message's properties can be, leaving room for the checksum. */
    public static final int MAX_PROPERTIES_BYTES = RecordLayout.MAX_PROPERTIES_BYTES - RecordChecksum.TRAILER_BYTES;

    private final RecordChecksum checksum = new RecordChecksum();
    private final byte[] header = new byte[RecordLayout.bodyAt(SysFlag.BORN_HOST_V6 | SysFlag.STORE_HOST_V6)];
    private final Host storeHost;

    public RecordWriter(Host storeHost) {
        this.storeHost = storeHost;
    }

    public int sizeOf(byte[] topic, MessageDraft message) {
        return RecordLayout.bodyAt(sysFlagOf(message))
                + message.bodyBytes
                + topicLengthBytes(topic)
                + topic.length
                + Short.BYTES
                + message.properties().length()
                + RecordChecksum.TRAILER_BYTES;
    }

    /** Writes an unsealed record at the absolute index {@code at} and returns its size. */
    public int write(ByteBuffer target, int at, byte[] topic, int queueId, MessageDraft message) {
        PropertyBuffer properties = message.properties();
        if (properties.length() > MAX_PROPERTIES_BYTES) {
            throw new IllegalArgumentException("properties of " + properties.length() + " bytes do not fit a record");
        }
        int size = sizeOf(topic, message);
        int sysFlag = sysFlagOf(message);
        int headerBytes = RecordLayout.bodyAt(sysFlag);
        boolean longTopic = topicLengthBytes(topic) == Short.BYTES;
        target.put(at + headerBytes, message.body, message.bodyAt, message.bodyBytes);

        INTS.set(header, 0, size);
        INTS.set(header, RecordLayout.MAGIC_AT, longTopic ? RecordLayout.MAGIC_LONG_TOPIC : RecordLayout.MAGIC);
        INTS.set(header, RecordLayout.BODY_CRC_AT, checksum.crc31(target, at + headerBytes, message.bodyBytes));
        INTS.set(header, RecordLayout.QUEUE_ID_AT, queueId);
        INTS.set(header, RecordLayout.FLAG_AT, message.flag);
        INTS.set(header, RecordLayout.SYS_FLAG_AT, sysFlag);
        LONGS.set(header, RecordLayout.BORN_TIME_AT, message.bornTimeMillis);
        message.bornHost.writeTo(header, RecordLayout.BORN_HOST_AT);
        storeHost.writeTo(header, RecordLayout.storeHostAt(sysFlag));
        int afterHosts = RecordLayout.storeHostAt(sysFlag) + storeHost.bytes();
        INTS.set(header, afterHosts, message.reconsumeTimes);
        LONGS.set(header, afterHosts + Integer.BYTES, message.link);
        INTS.set(header, headerBytes - Integer.BYTES, message.bodyBytes);
        target.put(at, header, 0, headerBytes);

        int next = at + headerBytes + message.bodyBytes;
        if (longTopic) {
            target.put(next++, (byte) (topic.length >>> Byte.SIZE));
        }
        target.put(next++, (byte) topic.length).put(next, topic);
        next += topic.length;
        target.putShort(next, (short) (properties.length() + RecordChecksum.TRAILER_BYTES));
        target.put(next + Short.BYTES, properties.bytes(), 0, properties.length());
        return size;
    }

    /**
     * Sets the offsets, store time and checksum of the record at {@code at}, and returns its size. It may be sealed
     * again.
     */
    public int seal(ByteBuffer target, int at, long queueOffset, long position, long storeTimeMillis) {
        int size = target.getInt(at);
        target.putLong(at + RecordLayout.QUEUE_OFFSET_AT, queueOffset);
        target.putLong(at + RecordLayout.POSITION_AT, position);
        target.putLong(at + RecordLayout.storeTimeAt(target.getInt(at + RecordLayout.SYS_FLAG_AT)), storeTimeMillis);
        checksum.seal(target, at, size);
        return size;
    }

    /**
     * Builds a record to send to a client: this message under this topic, with the offsets and store time of a stored
     * record.
     */
    public static byte[] rewriteForClient(RecordView stored, String topic, int queueId, MessageDraft message) {
        RecordWriter writer = new RecordWriter(stored.storeHost());
        byte[] name = topic.getBytes(UTF_8);
        ByteBuffer record = ByteBuffer.allocate(writer.sizeOf(name, message));
        writer.write(record, 0, name, queueId, message);
        writer.seal(record, 0, stored.queueOffset(), stored.position(), stored.storeTimeMillis());
        return record.array();
    }

    private int sysFlagOf(MessageDraft message) {
        return message.sysFlag
                | (message.bornHost.isV6() ? SysFlag.BORN_HOST_V6 : 0)
                | (storeHost.isV6() ? SysFlag.STORE_HOST_V6 : 0);
    }

    private static int topicLengthBytes(byte[] topic) {
        return topic.length > RecordLayout.MAX_SHORT_TOPIC_BYTES ? Short.BYTES : Byte.BYTES;
    }
}
