package io.keelmq.transport.internal;

import io.keelmq.core.internal.Shard;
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
 * Splits the bytes that one connection receives into frames, and passes each to the connection's protocol. Frames are
 * handled in the read buffer. Only a partial frame is copied, or what arrives while the connection is not ready. Whole
 * frames are handled even after the peer has closed, so a producer may close right after a one-way send.
 */
final class FrameReader extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(FrameReader.class);

    private static final int LARGE_FRAME_BYTES = 2 * ReadBuffer.SMALL_READ_BYTES;

    private final Channel channel;
    private final NetworkLoop loop;
    private final Connection connection;
    private final Framing framing;
    /** Holds less than one frame, unless the reader is {@link #paused}. */
    private final InputBuffer input;

    private final ConnectionTimeouts timeouts;
    private @Nullable TlsRecordSplitter tls;
    private boolean paused;
    private int bytesToSkip;
    private boolean readingLargeFrame;

    FrameReader(Channel channel, NetworkLoop loop, Connection connection) {
        this.channel = channel;
        this.loop = loop;
        this.connection = connection;
        timeouts = new ConnectionTimeouts(loop);
        framing = connection.framing();
        input = new InputBuffer(loop.budget());
    }

    Connection connection() {
        return connection;
    }

    /** The handlers that go in front of this reader if the peer speaks TLS. */
    List<ChannelHandler> tlsHandlers(SslHandler engine) {
        tls = new TlsRecordSplitter(engine, loop.budget(), this::beforeRead, loop::disconnectIfOverBudget);
        timeouts.unfinishedSinceNanos = loop.nowNanos();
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
                loop.disconnectIfOverBudget();
            } else {
                take(buffer.nioBuffer(), buffer.readableBytes());
            }
        } finally {
            buffer.release();
        }
    }

    private void beforeRead() {
        if (!isUnfinished()) {
            timeouts.unfinishedSinceNanos = loop.nowNanos();
        }
    }

    private boolean isUnfinished() {
        return input.size() > 0 || bytesToSkip > 0 || (tls != null && tls.isUnfinished());
    }

    private void take(ByteBuffer bytes, int end) {
        try {
            int at = paused || input.size() == 0 ? 0 : completeFrame(bytes, end);
            if (!paused && input.size() == 0) {
                at = handleFrames(bytes, skip(at, end), end);
            }
            input.append(bytes, at, end - at, Integer.MAX_VALUE);
        } catch (FramingException e) {
            closeOnError(e);
        }
        afterHandling();
    }

    /** Takes from a read only what the partial frame lacks, and returns the number of bytes taken. */
    private int completeFrame(ByteBuffer bytes, int end) {
        int at = Math.min(end, Math.max(0, framing.prefixBytes() - input.size()));
        input.append(bytes, 0, at, framing.prefixBytes());
        if (input.size() >= framing.prefixBytes()) {
            int needed = neededOfPartialFrame();
            int count = Math.min(end - at, needed - input.size());
            input.append(bytes, at, count, needed);
            at += count;
        }
        handleBuffered();
        return at;
    }

    private int neededOfPartialFrame() {
        return framing.neededBytes(input.bytes(), input.from(), framing.frameBytes(input.bytes(), input.from()));
    }

    private int skip(int at, int end) {
        int count = Math.min(bytesToSkip, end - at);
        bytesToSkip -= count;
        return at + count;
    }

    private void handleBuffered() {
        int handledTo = handleFrames(input.bytes(), input.from(), input.to());
        if (handledTo > input.from()) {
            input.dropUpTo(handledTo);
            leaveQueue();
        }
    }

    /** Returns where the first frame that was not handled starts. */
    private int handleFrames(ByteBuffer bytes, int from, int to) {
        int at = from;
        while (to - at >= framing.prefixBytes() && !connection.isClosing()) {
            int frameBytes = framing.frameBytes(bytes, at);
            if (frameBytes > to - at && framing.neededBytes(bytes, at, frameBytes) > to - at) {
                return at;
            }
            if (!connection.isReady() || !connection.handleFrame(bytes, at, frameBytes)) {
                paused = true;
                connection.defer(this::resume);
                return at;
            }
            timeouts.unfinishedSinceNanos = connection.activeNanos();
            bytesToSkip = frameBytes;
            at = skip(at, to);
        }
        if (to > at) {
            framing.checkPartialPrefix(bytes, at, to - at);
        }
        return at;
    }

    private void resume() {
        paused = false;
        try {
            handleBuffered();
        } catch (FramingException e) {
            closeOnError(e);
        }
        afterHandling();
    }

    private void closeOnError(FramingException cause) {
        connection.explainClosing(String.valueOf(cause.getMessage()));
        connection.closeAfterResponses();
    }

    private void afterHandling() {
        Shard shard = loop.shard();
        if (shard.hasLargeBatch()) {
            shard.appendStagedSends();
            connection.flush(); // the client can send more while other connections are served
        }
        loop.endTurnSoon();
        updateReading();
    }

    void updateReading() {
        if (connection.isClosing() || (!paused && !channel.isActive())) {
            input.dropUpTo(input.to());
        }
        boolean reads = !paused;
        if (paused || input.size() <= LARGE_FRAME_BYTES) {
            leaveQueue();
        } else {
            reads = loop.budget().admit(this, neededOfPartialFrame());
            if (reads && !readingLargeFrame) {
                timeouts.largeFrameSinceNanos = loop.nowNanos();
            }
            readingLargeFrame = reads;
        }
        if (channel.config().isAutoRead() != reads) {
            channel.config().setAutoRead(reads);
        }
    }

    private void leaveQueue() {
        readingLargeFrame = false;
        loop.budget().leave(this);
    }

    void closeIfStuck(long nowNanos) {
        String cause =
                timeouts.causeToClose(nowNanos, !paused && isUnfinished(), readingLargeFrame, channel.isWritable());
        if (nowNanos - connection.activeNanos() >= loop.limits().idleTimeout().toNanos()) {
            LOG.debug("Closing the idle connection from {}", connection);
            connection.closeNow();
        } else if (cause != null) {
            disconnect(cause);
        }
    }

    /** Whether the connection holds memory because its client is slow, and not because the broker is behind. */
    boolean holdsMemoryByOwnFault() {
        return isUnfinished() && (!paused || !channel.isWritable());
    }

    long unfinishedSinceNanos() {
        return timeouts.unfinishedSinceNanos;
    }

    /** Closes the connection, and frees its memory at once. */
    void disconnect(String cause) {
        connection.disconnect(cause);
        input.dropUpTo(input.to());
        if (tls != null) {
            tls.drop();
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) {
            connection.readinessChanged();
        } else {
            timeouts.unwritableSinceNanos = loop.nowNanos();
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
            // Netty's own message would show the bytes received, which may hold anything.
            loop.logDisconnect(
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
