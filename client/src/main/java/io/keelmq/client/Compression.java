package io.keelmq.client;

/** How a producer packs bodies. Consumers unpack them unasked, and so do RocketMQ's. */
public enum Compression {
    /** Bodies are sent as they are. */
    NONE,
    /** Needs nothing but the JDK. */
    ZLIB,
    /** Producers and consumers need {@code at.yawk.lz4:lz4-java} on their class path. */
    LZ4,
    /** Producers and consumers need {@code com.github.luben:zstd-jni} on their class path. */
    ZSTD
}
