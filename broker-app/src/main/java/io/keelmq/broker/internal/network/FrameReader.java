package io.keelmq.broker.internal.network;

import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.MalformedFrameException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The reading side of a connection. Frames are handled where the read put them; only a last partial frame, or what
 * arrived while the connection was not ready, is copied. Whole frames are handled even after the peer has gone, so a
 * producer may close right after a one-way send.
 */
final class FrameReader extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(FrameReader.class);

    private static final int LARGE_FRAME_BYTES = 2 * ReadBuffer.SMALL_READ_BYTES;

    private final Channel channel;
    private final Loop loop;
    private final Connection connection;
    private final Request request;
    /** Less than one frame, unless {@link #paused}. */
    private final Backlog backlog;

    private final Patience patience;
    private @Nullable TlsRecords tls;
    private boolean paused;
    private int bytesToSkip;
    private boolean readingLargeFrame;

    FrameReader(Channel channel, Loop loop, Connection connection) {
        this.channel = channel;
        this.loop = loop;
        this.connection = connection;
        patience = new Patience(loop);
        request = new Request(connection, loop.frame());
        backlog = new Backlog(loop.budget());
    }

    Connection connection() {
        return connection;
    }

    /** What goes before this reader if the peer speaks TLS. */
    List<ChannelHandler> behind(SslHandler engine) {
        tls = new TlsRecords(engine, loop.budget(), this::beforeRead, loop::shedIfOverrun);
        patience.unfinishedSinceNanos = loop.nowNanos();
        return Stream.concat(tls.handlers().stream(), Stream.of(new TlsPacer(channel, loop)))
                .toList();
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        loop.add(this);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) {
        ByteBuf buffer = (ByteBuf) read;
        try {
            if (connection.isClosing()) {
                return;
            }
            connection.touch();
            if (tls == null) {
                beforeRead();
                take(loop.readBuffer().bytes(), buffer.readableBytes());
                loop.shedIfOverrun();
            } else {
                take(buffer.nioBuffer(), buffer.readableBytes());
            }
        } finally {
            buffer.release();
        }
    }

    private void beforeRead() {
        if (!isUnfinished()) {
            patience.unfinishedSinceNanos = loop.nowNanos();
        }
    }

    private boolean isUnfinished() {
        return backlog.size() > 0 || bytesToSkip > 0 || (tls != null && tls.isUnfinished());
    }

    private void take(ByteBuffer bytes, int end) {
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
        return needed(backlog.bytes(), backlog.from(), loop.limits().frameBytes(backlog.bytes(), backlog.from()));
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
            int frameBytes = loop.limits().frameBytes(bytes, at);
            if (frameBytes > to - at && needed(bytes, at, frameBytes) > to - at) {
                return at;
            }
            if (!connection.isReady() || !handle(frame.wrap(bytes, at, frameBytes), routes)) {
                paused = true;
                connection.defer(this::resume);
                return at;
            }
            patience.unfinishedSinceNanos = connection.activeNanos();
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
        connection.explainClosing(String.valueOf(cause.getMessage()));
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
                patience.largeFrameSinceNanos = loop.nowNanos();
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
        String verdict = patience.verdict(nowNanos, !paused && isUnfinished(), readingLargeFrame, channel.isWritable());
        if (nowNanos - connection.activeNanos() >= loop.limits().idleTimeout().toNanos()) {
            LOG.debug("Closing the idle connection from {}", connection);
            connection.closeNow();
        } else if (verdict != null) {
            dismiss(verdict);
        }
    }

    /** Whether it holds memory through its own fault, and not because the broker is behind. */
    boolean isHoldingBack() {
        return isUnfinished() && (!paused || !channel.isWritable());
    }

    long unfinishedSinceNanos() {
        return patience.unfinishedSinceNanos;
    }

    /** Frees its memory at once. */
    void dismiss(String cause) {
        connection.dismiss(cause);
        backlog.dropUpTo(backlog.to());
        if (tls != null) {
            tls.drop();
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) {
            connection.readinessChanged();
        } else {
            patience.unwritableSinceNanos = loop.nowNanos();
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
        if ((cause instanceof DecoderException ? cause.getCause() : cause) instanceof SSLException refusal) {
            // Netty's own message would show the bytes, which may be anybody's.
            loop.logClosure(
                    connection,
                    "TLS failed: "
                            + (refusal instanceof NotSslRecordException ? "this is no record" : refusal.getMessage()));
        } else if (cause instanceof IOException) {
            LOG.debug("The connection from {} broke: {}", connection, cause.toString());
        } else {
            LOG.error("Closing the connection from {}", connection, cause);
        }
        connection.closeNow();
    }
}
