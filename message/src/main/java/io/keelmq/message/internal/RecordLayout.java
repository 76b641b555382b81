package io.keelmq.message.internal;

/**
 * Defines the byte offsets of the fields of a CommitLog record. Numbers are big-endian. An IPv6 host moves all later
 * fields by 12 bytes.
 *
 * <pre>
 *  0      4       8         12        16     20            28         36        40
 *  | size | magic | bodyCrc | queueId | flag | queueOffset | position | sysFlag |
 *  40         48         56          64          72               76             84
 *  | bornTime | bornHost | storeTime | storeHost | reconsumeTimes | halfPosition |
 *  84        88
 *  | length 4 | body | length 1 or 2 | topic | length 2 | properties, ending in the checksum |
 * </pre>
 */
public final class RecordLayout {
    public static final int MAGIC = 0xDAA320A7;
    /**
     * Marks a record whose topic length takes two bytes. Used only for topics over 127 bytes, as 4.x clients cannot
     * read it.
     */
    public static final int MAGIC_LONG_TOPIC = 0xDAA320AB;
    /** Ends a log file: the distance to the end of the file, then this number. */
    public static final int MAGIC_BLANK = 0xCBD43194;

    public static final int BLANK_BYTES = 8;
    public static final int MAGIC_AT = 4;
    public static final int BODY_CRC_AT = 8;
    public static final int QUEUE_ID_AT = 12;
    public static final int FLAG_AT = 16;
    public static final int QUEUE_OFFSET_AT = 20;
    public static final int POSITION_AT = 28;
    public static final int SYS_FLAG_AT = 36;
    public static final int BORN_TIME_AT = 40;
    public static final int BORN_HOST_AT = 48;
    /** From the end of the store host to the body: reconsume times, half position, body length. */
    static final int AFTER_HOSTS_BYTES = 16;

    /** A record with IPv4 hosts and no body, topic or properties. */
    public static final int MIN_BYTES = 91;

    public static final int MAX_PROPERTIES_BYTES = Short.MAX_VALUE;
    static final int MAX_SHORT_TOPIC_BYTES = Byte.MAX_VALUE;

    private RecordLayout() {}

    public static boolean isRecordMagic(int magic) {
        return magic == MAGIC || magic == MAGIC_LONG_TOPIC;
    }

    static int storeTimeAt(int sysFlag) {
        return BORN_HOST_AT + ((sysFlag & SysFlag.BORN_HOST_V6) == 0 ? Host.V4_BYTES : Host.V6_BYTES);
    }

    static int storeHostAt(int sysFlag) {
        return storeTimeAt(sysFlag) + Long.BYTES;
    }

    public static int bodyAt(int sysFlag) {
        int storeHostBytes = (sysFlag & SysFlag.STORE_HOST_V6) == 0 ? Host.V4_BYTES : Host.V6_BYTES;
        return storeHostAt(sysFlag) + storeHostBytes + AFTER_HOSTS_BYTES;
    }
}
