package io.keelmq.client;

/** Selects how a producer compresses message bodies. Consumers, including RocketMQ's, decompress them automatically. */
public enum Compression {
    /** Bodies are not compressed. */
    NONE,
    /** Needs no library beyond the JDK. */
    ZLIB,
    /** Producers and consumers need {@code at.yawk.lz4:lz4-java} on their class path. */
    LZ4,
    /** Producers and consumers need {@code com.github.luben:zstd-jni} on their class path. */
    ZSTD
}
