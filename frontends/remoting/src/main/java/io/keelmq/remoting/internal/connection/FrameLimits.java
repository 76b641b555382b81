package io.keelmq.remoting.internal.connection;

import io.keelmq.protocol.internal.frame.FrameLayout;

/** Limits the size and nesting of one frame of the remoting protocol. */
public record FrameLimits(int maxFrameBytes, int maxHeaderBytes, int maxJsonDepth) {
    /** The most that the protocol allows. Settings can only lower them. */
    public static final FrameLimits DEFAULT =
            new FrameLimits(FrameLayout.MAX_FRAME_BYTES, FrameLayout.MAX_HEADER_BYTES, FrameLayout.MAX_JSON_DEPTH);
}
