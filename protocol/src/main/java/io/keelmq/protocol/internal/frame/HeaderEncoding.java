package io.keelmq.protocol.internal.frame;

/** How a frame's header is written. Every peer reads both. */
public enum HeaderEncoding {
    JSON,
    BINARY
}
