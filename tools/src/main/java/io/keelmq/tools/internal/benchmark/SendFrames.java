package io.keelmq.tools.internal.benchmark;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keelmq.protocol.internal.body.BatchBody;
import io.keelmq.protocol.internal.request.SendRequest;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Random;

/**
 * Encodes the benchmark's send requests once and patches them for each use. Every message has a tag, a unique key and a
 * unique id, so the broker's indexing does its full work. Bodies are random bytes.
 */
final class SendFrames {
    /** A stamped body starts with the run's id and the time at which the message was due. */
    static final int STAMP_BYTES = 2 * Long.BYTES;
    /** The largest size of a batch entry apart from its body. */
    static final int ENTRY_OVERHEAD_BYTES = 128;

    static final String PRODUCER_GROUP = "keelmq-benchmark";

    private static final int SERIAL_DIGITS = 12;
    private static final int ENTRY_BODY_AT = 20;
    private static final String KEY_PREFIX = "order-";

    /** Holds the header for queue ids with one number of digits. A batch has its keys and ids in the body instead. */
    private record Header(PreparedRequest frame, int queueAt, int keyAt, int idAt) {}

    private final RequestPattern pattern;
    private final long runId;
    private final int sysFlag;
    private final String idPrefix;
    private final String properties;
    private final byte[] serial = "0".repeat(SERIAL_DIGITS).getBytes(US_ASCII);
    private final byte[] body;
    private final Header[][] headersByOrderAndDigits;
    private final int entryBytes;
    private final int entryKeyAt;
    private final int entryIdAt;

    SendFrames(String topic, int queues, RequestPattern pattern, long runId) {
        this(topic, queues, pattern, runId, 0, pattern.delay().property());
    }

    /** Gives every message these system flags and, besides the usual ones, these encoded properties. */
    SendFrames(String topic, int queues, RequestPattern pattern, long runId, int sysFlag, String moreProperties) {
        this.pattern = pattern;
        this.sysFlag = sysFlag;
        this.runId = runId;
        idPrefix = "7F00" + HexFormat.of().withUpperCase().toHexDigits(runId);
        String zeros = new String(serial, US_ASCII);
        properties = "KEYS\1" + KEY_PREFIX + zeros + "\2UNIQ_KEY\1" + idPrefix + zeros + "\2WAIT\1true\2TAGS\1paid\2"
                + moreProperties;
        int propertiesAt = ENTRY_BODY_AT + pattern.bodyBytes() + Short.BYTES;
        entryBytes = propertiesAt + properties.length();
        entryKeyAt = propertiesAt + properties.indexOf(KEY_PREFIX) + KEY_PREFIX.length();
        entryIdAt = propertiesAt + properties.indexOf(idPrefix) + idPrefix.length();
        byte[] payload = new byte[pattern.bodyBytes()];
        new Random(runId).nextBytes(payload);
        body = isBatch() ? batchOf(payload) : payload;
        headersByOrderAndDigits = new Header[pattern.header().orders()][PreparedRequest.digitsOf(queues - 1)];
        for (int order = 0; order < headersByOrderAndDigits.length; order++) {
            for (int digits = 1; digits <= headersByOrderAndDigits[order].length; digits++) {
                headersByOrderAndDigits[order][digits - 1] = header(topic, digits, order);
            }
        }
    }

    private boolean isBatch() {
        return pattern.batch() > 1;
    }

    private byte[] batchOf(byte[] payload) {
        ByteBuffer batch = ByteBuffer.allocate(entryBytes * pattern.batch());
        while (batch.hasRemaining()) {
            BatchBody.write(batch, 0, ByteBuffer.wrap(payload), US_ASCII.encode(properties));
        }
        return batch.array();
    }

    private Header header(String topic, int queueDigits, int order) {
        int queueOfThatLength = (int) Math.pow(10, queueDigits - 1);
        var request = new SendRequest(
                PRODUCER_GROUP,
                topic,
                1,
                queueOfThatLength,
                sysFlag,
                System.currentTimeMillis(),
                0,
                isBatch() ? "WAIT\1true\2" : properties,
                0,
                isBatch());
        var frame = new PreparedRequest(request.encode(body), body.length, pattern.header(), order);
        return isBatch()
                ? new Header(frame, frame.valueAt("e"), -1, -1)
                : new Header(
                        frame, frame.valueAt("e"), frame.indexAfter("i", KEY_PREFIX), frame.indexAfter("i", idPrefix));
    }

    /** Appends the next request. A body with room for it is stamped with {@code dueNanos}. */
    void write(ByteBuffer out, int connection, int id, int queue, long dueNanos) {
        int digits = PreparedRequest.digitsOf(queue);
        Header header = headersByOrderAndDigits[connection % headersByOrderAndDigits.length][digits - 1];
        PreparedRequest frame = header.frame();
        frame.setId(id);
        frame.setDigits(header.queueAt(), digits, queue);
        if (isBatch()) {
            for (int entry = 0; entry < body.length; entry += entryBytes) {
                putNextSerial(body, entry + entryKeyAt, entry + entryIdAt);
            }
        } else {
            putNextSerial(frame.bytes(), header.keyAt(), header.idAt());
        }
        int bodyAt = out.put(frame.bytes()).position() + (isBatch() ? ENTRY_BODY_AT : 0);
        out.put(body);
        if (pattern.bodyBytes() >= STAMP_BYTES) {
            for (int i = 0; i < pattern.batch(); i++, bodyAt += entryBytes) {
                out.putLong(bodyAt, runId).putLong(bodyAt + Long.BYTES, dueNanos);
            }
        }
    }

    private void putNextSerial(byte[] target, int keyAt, int idAt) {
        for (int i = SERIAL_DIGITS - 1; ++serial[i] > '9'; i--) {
            serial[i] = '0';
        }
        System.arraycopy(serial, 0, target, keyAt, SERIAL_DIGITS);
        System.arraycopy(serial, 0, target, idAt, SERIAL_DIGITS);
    }
}
