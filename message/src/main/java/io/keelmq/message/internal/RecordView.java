package io.keelmq.message.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields of one CommitLog record in place; see {@link RecordLayout}. It is valid until the next {@link
 * #wrap}, and not thread-safe. It reads by absolute index only, so many views can share a buffer.
 */
public final class RecordView {
    private static final ByteBuffer NO_BUFFER = ByteBuffer.allocate(0);
    private static final byte[] NO_BYTES = {};

    /** Created on first use, because most views of popped messages never need it. */
    private @Nullable PropertyBuffer properties;

    private ByteBuffer buffer = NO_BUFFER;
    private int start;
    private int size;
    private int sysFlag;
    private int bodyAt;
    private int bodyBytes;
    private int topicAt;
    private int topicBytes;
    private boolean propertiesParsed;
    private boolean topicRead;
    private byte[] topicScratch = NO_BYTES;
    private byte[] lastTopicBytes = NO_BYTES;
    private String lastTopic = "";

    /**
     * Points the view at {@code at}. Returns false unless a record with consistent lengths starts there and ends by
     * {@code limit}.
     */
    public boolean wrap(ByteBuffer source, int at, int limit) {
        if (limit - at < RecordLayout.MIN_BYTES) {
            return false;
        }
        int magic = source.getInt(at + RecordLayout.MAGIC_AT);
        size = source.getInt(at);
        if (!RecordLayout.isRecordMagic(magic) || size < RecordLayout.MIN_BYTES || size > limit - at) {
            return false;
        }
        int end = at + size;
        int lengthBytes = magic == RecordLayout.MAGIC ? Byte.BYTES : Short.BYTES;
        sysFlag = source.getInt(at + RecordLayout.SYS_FLAG_AT);
        bodyAt = at + RecordLayout.bodyAt(sysFlag);
        int room = end - bodyAt - lengthBytes - Short.BYTES;
        bodyBytes = room < 0 ? -1 : source.getInt(bodyAt - Integer.BYTES);
        if (bodyBytes < 0 || bodyBytes > room) {
            return false;
        }
        int lengthAt = bodyAt + bodyBytes;
        topicAt = lengthAt + lengthBytes;
        topicBytes = lengthBytes == Byte.BYTES ? source.get(lengthAt) & 0xFF : source.getShort(lengthAt) & 0xFFFF;
        int propertiesBytes = room - bodyBytes - topicBytes;
        if (propertiesBytes < 0 || source.getShort(topicAt + topicBytes) != propertiesBytes) {
            return false;
        }
        buffer = source;
        start = at;
        propertiesParsed = false;
        topicRead = false;
        return true;
    }

    public ByteBuffer buffer() {
        return buffer;
    }

    /** The record's first index in {@link #buffer}. */
    public int start() {
        return start;
    }

    /** Returns the index in {@link #buffer} just after the record. */
    public int end() {
        return start + size;
    }

    public int size() {
        return size;
    }

    public int bodyCrc() {
        return buffer.getInt(start + RecordLayout.BODY_CRC_AT);
    }

    public int queueId() {
        return buffer.getInt(start + RecordLayout.QUEUE_ID_AT);
    }

    public int flag() {
        return buffer.getInt(start + RecordLayout.FLAG_AT);
    }

    public long queueOffset() {
        return buffer.getLong(start + RecordLayout.QUEUE_OFFSET_AT);
    }

    /** Returns the CommitLog offset that the record states for itself. */
    public long position() {
        return buffer.getLong(start + RecordLayout.POSITION_AT);
    }

    public int sysFlag() {
        return sysFlag;
    }

    public long bornTimeMillis() {
        return buffer.getLong(start + RecordLayout.BORN_TIME_AT);
    }

    public Host bornHost() {
        return Host.read(buffer, start + RecordLayout.BORN_HOST_AT, (sysFlag & SysFlag.BORN_HOST_V6) != 0);
    }

    public long storeTimeMillis() {
        return buffer.getLong(start + RecordLayout.storeTimeAt(sysFlag));
    }

    public Host storeHost() {
        return Host.read(buffer, start + RecordLayout.storeHostAt(sysFlag), (sysFlag & SysFlag.STORE_HOST_V6) != 0);
    }

    public int reconsumeTimes() {
        return buffer.getInt(bodyAt - RecordLayout.AFTER_HOSTS_BYTES);
    }

    /** See {@link RecordLink}. */
    public long link() {
        return buffer.getLong(bodyAt - Integer.BYTES - Long.BYTES);
    }

    /** A copy of the whole record. */
    public byte[] copy() {
        byte[] bytes = new byte[size];
        buffer.get(start, bytes);
        return bytes;
    }

    /** Returns another view of the same bytes, which outlives the next {@link #wrap} of this one. */
    public RecordView duplicate() {
        RecordView view = new RecordView();
        var unused = view.wrap(buffer, start, end());
        return view;
    }

    /** Creates a view of an array that holds one record. */
    public static RecordView of(byte[] record) {
        RecordView view = new RecordView();
        if (!view.wrap(ByteBuffer.wrap(record), 0, record.length)) {
            throw new IllegalArgumentException("these bytes are not a record");
        }
        return view;
    }

    int bodyAt() {
        return bodyAt;
    }

    public int bodyBytes() {
        return bodyBytes;
    }

    /** A copy of the body as stored. */
    public byte[] body() {
        byte[] body = new byte[bodyBytes];
        buffer.get(bodyAt, body);
        return body;
    }

    /** Whether the body is null, such as Kafka's tombstone, and not merely empty. {@link #body} is empty for both. */
    public boolean hasNullBody() {
        return bodyBytes == 0 && properties().has(PropertyName.NULL_BODY);
    }

    /** Returns the binary key, or null if the message has none. */
    public byte @Nullable [] key() {
        return BinaryFields.decodeKey(properties().value(PropertyName.BINARY_KEY));
    }

    /** Returns the binary headers in their original order. */
    public List<Header> headers() {
        return BinaryFields.decodeHeaders(properties().value(PropertyName.BINARY_HEADERS));
    }

    /** Returns the topic. Successive records of one topic give the same instance, so reading it allocates nothing. */
    public String topic() {
        return topicRead ? lastTopic : readTopic();
    }

    private String readTopic() {
        topicRead = true;
        if (topicScratch.length < topicBytes) {
            topicScratch = new byte[topicBytes];
        }
        buffer.get(topicAt, topicScratch, 0, topicBytes);
        if (!Arrays.equals(topicScratch, 0, topicBytes, lastTopicBytes, 0, lastTopicBytes.length)) {
            lastTopicBytes = Arrays.copyOf(topicScratch, topicBytes);
            lastTopic = new String(lastTopicBytes, UTF_8);
        }
        return lastTopic;
    }

    public int propertiesAt() {
        return topicAt + topicBytes + Short.BYTES;
    }

    public int propertiesBytes() {
        return end() - propertiesAt();
    }

    /** Parsed on first use; valid until the next {@link #wrap}. */
    public PropertyBuffer properties() {
        if (properties == null) {
            properties = new PropertyBuffer();
        }
        if (!propertiesParsed) {
            properties.clear().addAll(buffer, propertiesAt(), propertiesBytes());
            propertiesParsed = true;
        }
        return properties;
    }
}
