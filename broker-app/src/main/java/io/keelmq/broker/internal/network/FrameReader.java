package io.keelmq.broker.internal.network;

import io.keelmq.message.internal.Host;
import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.MalformedFrameException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The reading side of a connection. Frames are handled where the read put them; only a last partial frame, or what
 * arrived while the connection was not ready, is copied. Whole frames are handled even after the peer has gone, so a
 * producer may close right after a one-way send.
 */
final class FrameReader extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(FrameReader.class);
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(120);
    /** How long a large frame may take to arrive while others wait for its memory. */
    private static final long LARGE_FRAME_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final int LARGE_FRAME_BYTES = 2 * ReadBuffer.SMALL_READ_BYTES;

    private final Channel channel;
    private final Loop loop;
    private final Connection connection;
    private final Request request;
    /** Less than one frame, unless {@link #paused}. */
    private final Backlog backlog;

    private boolean paused;
    private int bytesToSkip;
    private boolean readingLargeFrame;
    private long largeFrameSinceNanos;

    FrameReader(Channel channel, Loop loop, Host peer) {
        this.channel = channel;
        this.loop = loop;
        connection = new Connection(channel, loop, peer);
        request = new Request(connection, loop.frame());
        backlog = new Backlog(loop.budget());
    }

    Connection connection() {
        return connection;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        loop.add(this);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) {
        if (connection.isClosing()) {
            return;
        }
        connection.touch();
        ByteBuffer bytes = loop.readBuffer().bytes();
        int end = ((ByteBuf) read).readableBytes();
        try {
            int at = paused || backlog.size() == 0 ? 0 : completeFrame(bytes, end);
            if (!paused && backlog.size() == 0) {
                at = handleFrames(bytes, skip(at, end), end);
            }
            backlog.append(bytes, at, end - at, Integer.MAX_VALUE);
        } catch (MalformedFrameException e) {
            giveUp(e);
        }
        afterHandling();
    }

    /** Takes from a read only what the partial frame lacks, and returns how much that was. */
    private int completeFrame(ByteBuffer bytes, int end) {
        int at = Math.min(end, Math.max(0, FrameLayout.PREFIX_BYTES - backlog.size()));
        backlog.append(bytes, 0, at, FrameLayout.PREFIX_BYTES);
        if (backlog.size() >= FrameLayout.PREFIX_BYTES) {
            int needed = neededOfPartialFrame();
            int count = Math.min(end - at, needed - backlog.size());
            backlog.append(bytes, at, count, needed);
            at += count;
        }
        handleBacklog();
        return at;
    }

    private int neededOfPartialFrame() {
        return needed(backlog.bytes(), backlog.from(), FrameLayout.frameBytes(backlog.bytes(), backlog.from()));
    }

    /** How much of a frame must be here to handle it. A body that every handler would refuse is not waited for. */
    private int needed(ByteBuffer bytes, int at, int frameBytes) {
        int headBytes = FrameLayout.PREFIX_BYTES + FrameLayout.headerBytes(bytes, at);
        return frameBytes - headBytes > loop.routes().maxBodyBytes() ? headBytes : frameBytes;
    }

    private int skip(int at, int end) {
        int count = Math.min(bytesToSkip, end - at);
        bytesToSkip -= count;
        return at + count;
    }

    private void handleBacklog() {
        int handledTo = handleFrames(backlog.bytes(), backlog.from(), backlog.to());
        if (handledTo > backlog.from()) {
            backlog.dropUpTo(handledTo);
            leaveLine();
        }
    }

    /** Returns where the first frame that was not handled starts. */
    private int handleFrames(ByteBuffer bytes, int from, int to) {
        FrameView frame = loop.frame();
        Routes routes = loop.routes();
        int at = from;
        while (to - at >= FrameLayout.PREFIX_BYTES && !connection.isClosing()) {
            int frameBytes = FrameLayout.frameBytes(bytes, at);
            if (frameBytes > to - at && needed(bytes, at, frameBytes) > to - at) {
                return at;
            }
            if (!connection.isReady() || !handle(frame.wrap(bytes, at, frameBytes), routes)) {
                paused = true;
                connection.defer(this::resume);
                return at;
            }
            bytesToSkip = frameBytes;
            at = skip(at, to);
        }
        if (to - at >= Integer.BYTES) {
            FrameLayout.checkedLength(bytes, at);
        }
        return at;
    }

    private boolean handle(FrameView frame, Routes routes) {
        if (!frame.isResponse()) {
            return request.handle(routes);
        }
        connection.answered(frame);
        return true;
    }

    private void resume() {
        paused = false;
        try {
            handleBacklog();
        } catch (MalformedFrameException e) {
            giveUp(e);
        }
        afterHandling();
    }

    private void giveUp(MalformedFrameException cause) {
        loop.logClosure(connection, String.valueOf(cause.getMessage()));
        connection.closeWhenAnswered();
    }

    private void afterHandling() {
        BatchingHandler batching = loop.routes().batching();
        if (batching.batchIsLarge()) {
            batching.finishBatch();
            connection.flush(); // the client can refill while other connections are served
        }
        loop.endTurnSoon();
        updateReading();
    }

    void updateReading() {
        if (connection.isClosing() || (!paused && !channel.isActive())) {
            backlog.dropUpTo(backlog.to());
        }
        boolean reads = !paused;
        if (paused || backlog.size() <= LARGE_FRAME_BYTES) {
            leaveLine();
        } else {
            reads = loop.budget().admit(this, neededOfPartialFrame());
            if (reads && !readingLargeFrame) {
                largeFrameSinceNanos = loop.nowNanos();
            }
            readingLargeFrame = reads;
        }
        if (channel.config().isAutoRead() != reads) {
            channel.config().setAutoRead(reads);
        }
    }

    private void leaveLine() {
        readingLargeFrame = false;
        loop.budget().leave(this);
    }

    void closeIfStuck(long nowNanos) {
        if (nowNanos - connection.activeNanos() >= IDLE_NANOS) {
            LOG.debug("Closing the idle connection from {}", connection);
            connection.closeNow();
        } else if (readingLargeFrame
                && loop.budget().isExhausted()
                && nowNanos - largeFrameSinceNanos >= LARGE_FRAME_NANOS) {
            loop.logClosure(connection, "it is slow to finish a large frame, and memory is short");
            connection.closeNow();
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) {
            connection.readinessChanged();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        updateReading();
        connection.closed();
        loop.remove(this);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException) {
            LOG.debug("The connection from {} broke: {}", connection, cause.toString());
        } else {
            LOG.error("Closing the connection from {}", connection, cause);
        }
        connection.closeNow();
    }
}
