package io.keelmq.tools.internal.benchmark;

import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.FrameView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes one non-blocking connection of the load generator. It uses the selector loop's shared buffers and
 * keeps only partial frames and unsent bytes, so thousands of connections need little memory.
 */
final class BenchmarkConnection {
    interface Handler {
        void onResponse(FrameView response, long nowNanos) throws IOException;

        /**
         * Called after each batch of responses and when a full socket has drained, so that the handler can write more.
         */
        void onReady() throws IOException;
    }

    private final SocketChannel channel;
    private final SelectionKey key;
    private final Handler handler;
    private @Nullable ByteBuffer partialFrame;
    private @Nullable ByteBuffer unsent;

    BenchmarkConnection(SocketChannel channel, SelectionKey key, Handler handler) {
        this.channel = channel;
        this.key = key;
        this.handler = handler;
    }

    boolean isWritable() {
        return unsent == null;
    }

    /** Writes {@code out} up to its position. Call it only if {@link #isWritable}. */
    void write(ByteBuffer out) throws IOException {
        channel.write(out.flip());
        if (out.hasRemaining()) {
            unsent = ByteBuffer.allocate(out.remaining()).put(out).flip();
            key.interestOps(SelectionKey.OP_READ | SelectionKey.OP_WRITE);
        }
    }

    void onSelected(ByteBuffer sharedIn, FrameView response) throws IOException {
        if (unsent != null && key.isWritable()) {
            channel.write(unsent);
            if (!unsent.hasRemaining()) {
                unsent = null;
                key.interestOps(SelectionKey.OP_READ);
            }
        }
        if (key.isReadable()) {
            read(partialFrame == null ? sharedIn.clear() : partialFrame, response);
        }
        handler.onReady();
    }

    private void read(ByteBuffer in, FrameView response) throws IOException {
        if (channel.read(in) < 0) {
            throw new IOException("the broker closed a connection");
        }
        long nowNanos = System.nanoTime();
        int at = 0;
        int frameBytes;
        while ((frameBytes = frameBytesAt(in, at)) <= in.position() - at) {
            if (response.wrap(in, at, frameBytes).isResponse()) {
                handler.onResponse(response, nowNanos);
            }
            at += frameBytes;
        }
        if (at == in.position()) {
            partialFrame = null;
        } else if (at > 0 || in.capacity() != frameBytes || in.isDirect()) {
            partialFrame = ByteBuffer.allocate(frameBytes).put(in.flip().position(at));
        }
    }

    /** Returns the frame's size, or the prefix size while the prefix is incomplete. */
    private static int frameBytesAt(ByteBuffer in, int at) {
        return in.position() - at < FrameLayout.PREFIX_BYTES
                ? FrameLayout.PREFIX_BYTES
                : FrameLayout.frameBytes(in, at);
    }
}
