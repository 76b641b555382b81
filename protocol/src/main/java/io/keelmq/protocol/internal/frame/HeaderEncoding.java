package io.keelmq.protocol.internal.frame;

/** Names the two encodings of a frame's header. Every broker and client reads both. */
public enum HeaderEncoding {
    JSON,
    BINARY
}
