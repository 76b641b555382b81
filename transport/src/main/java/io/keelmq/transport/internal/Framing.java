package io.keelmq.transport.internal;

import java.nio.ByteBuffer;

/** Tells the {@link FrameReader} where a protocol's frames end. Methods throw {@link FramingException} at bad input. */
public interface Framing {
    /** How many bytes of a frame must have arrived before its size is known. */
    int prefixBytes();

    /** Lets the protocol refuse a prefix that has arrived only in part, so that a foreign client need not wait. */
    void checkPartialPrefix(ByteBuffer bytes, int at, int available);

    /** The size of the frame whose prefix starts at this index. */
    int frameBytes(ByteBuffer bytes, int at);

    /** How much of the frame must arrive before it is handled. The rest is skipped, as for a body that is too large. */
    int neededBytes(ByteBuffer bytes, int at, int frameBytes);

    /** The most that {@link #neededBytes} can return. */
    int maxNeededBytes();
}
