package io.keelmq.message.internal;

/** Defines the bits of a record's system flags, as RocketMQ uses them. */
public final class SysFlag {
    public static final int COMPRESSED = 0x1;
    public static final int TRANSACTION_MASK = 0xC;
    public static final int TRANSACTION_PREPARED = 0x4;
    public static final int TRANSACTION_COMMITTED = 0x8;
    public static final int TRANSACTION_ROLLED_BACK = 0xC;
    public static final int BORN_HOST_V6 = 0x10;
    public static final int STORE_HOST_V6 = 0x20;
    /** Tells a client to unpack the body as a batch. */
    public static final int INNER_BATCH_MASK = 0xC0;

    public static final int COMPRESSION_MASK = 0x700;
    public static final int COMPRESSION_LZ4 = 0x100;
    public static final int COMPRESSION_ZSTD = 0x200;
    public static final int COMPRESSION_ZLIB = 0x300;

    private SysFlag() {}

    /** Returns whether a record with these flags gets a ConsumeQueue entry. Prepared and rolled-back records do not. */
    public static boolean isQueued(int sysFlag) {
        return (sysFlag & TRANSACTION_PREPARED) == 0;
    }
}
