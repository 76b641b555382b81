package io.keelmq.remoting.internal.connection;

import io.keelmq.core.internal.send.MessageSizeLimit;
import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.MalformedFrameException;
import io.keelmq.transport.internal.Framing;
import io.keelmq.transport.internal.FramingException;
import java.nio.ByteBuffer;

/** Finds the ends of the remoting protocol's frames for the transport, and refuses those that are too large. */
public final class RemotingFraming implements Framing {
    private final FrameLimits limits;
    private final int maxBodyBytes;

    public RemotingFraming(FrameLimits limits, MessageSizeLimit sizeLimit) {
        this.limits = limits;
        maxBodyBytes = Math.max(sizeLimit.maxBytes(), Request.MAX_JSON_BODY_BYTES);
    }

    /** No handler takes a larger body, so it is skipped as it arrives. */
    int maxBodyBytes() {
        return maxBodyBytes;
    }

    @Override
    public int prefixBytes() {
        return FrameLayout.PREFIX_BYTES;
    }

    @Override
    public void checkPartialPrefix(ByteBuffer bytes, int at, int available) {
        try {
            if (available >= Integer.BYTES) {
                FrameLayout.checkedLength(bytes, at);
            }
        } catch (MalformedFrameException e) {
            throw framingError(e);
        }
    }

    @Override
    public int frameBytes(ByteBuffer bytes, int at) {
        int frameBytes;
        try {
            frameBytes = FrameLayout.frameBytes(bytes, at);
        } catch (MalformedFrameException e) {
            throw framingError(e);
        }
        if (frameBytes > limits.maxFrameBytes()) {
            throw new FramingException(
                    "a frame has " + frameBytes + " bytes, and maxFrameSize is " + limits.maxFrameBytes());
        }
        int headerBytes = FrameLayout.headerBytes(bytes, at);
        if (headerBytes > limits.maxHeaderBytes()) {
            throw new FramingException(
                    "a header has " + headerBytes + " bytes, and maxHeaderSize is " + limits.maxHeaderBytes());
        }
        return frameBytes;
    }

    @Override
    public int neededBytes(ByteBuffer bytes, int at, int frameBytes) {
        int bodyAt = FrameLayout.PREFIX_BYTES + FrameLayout.headerBytes(bytes, at);
        return frameBytes - bodyAt > maxBodyBytes ? bodyAt : frameBytes;
    }

    @Override
    public int maxNeededBytes() {
        return maxBodyBytes + 2 * FrameLayout.MAX_HEADER_BYTES;
    }

    static FramingException framingError(MalformedFrameException cause) {
        return new FramingException(String.valueOf(cause.getMessage()));
    }
}
