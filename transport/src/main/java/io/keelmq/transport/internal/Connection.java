package io.keelmq.transport.internal;

import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.core.internal.session.ResponseReservation;
import io.keelmq.message.internal.Host;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Manages the writing side of a client's connection, and its back-pressure. Each protocol extends it to handle frames. The
 * connection takes more requests only while the socket accepts what is written, and few enough requests are in flight.
 * Event loop only, unless a method says otherwise.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a failed write reaches the pipeline, which closes the channel
public abstract class Connection implements ClientConnection {
    private final Channel channel;
    private final NetworkLoop loop;
    private final Host peer;
    private final ConnectionLimiter limiter;
    private final Framing framing;
    private final Queue<Runnable> deferred = new ArrayDeque<>(0);
    private final List<Runnable> closeActions = new ArrayList<>();
    private int inFlightBytes;
    private long unsentBytes;
    private long activeNanos;
    private boolean unflushed;
    private boolean wakeScheduled;
    private boolean closing;
    private boolean closed;
    private boolean hasSlot;
    private boolean lacksRequiredTls;

    protected Connection(AcceptedSocket socket, Framing framing) {
        this.framing = framing;
        channel = socket.channel;
        limiter = socket.limiter;
        loop = socket.loop();
        peer = channel.remoteAddress() instanceof InetSocketAddress address ? Host.of(address) : Host.NONE;
        activeNanos = loop.nowNanos();
    }

    /**
     * Handles one frame, whose bytes are valid only during the call. Returns false to get the same frame again once the
     * connection is ready. Throws {@link FramingException} if the frame is malformed.
     */
    protected abstract boolean handleFrame(ByteBuffer bytes, int at, int frameBytes);

    /** Tells the client why the broker is closing the connection, if the protocol has a way to. */
    protected abstract void writeClosingNotice(String cause);

    protected abstract void afterClose();

    Framing framing() {
        return framing;
    }

    public Host peer() {
        return peer;
    }

    void markLacksRequiredTls() {
        lacksRequiredTls = true;
    }

    /** Whether this is a plain connection to a broker that takes only TLS. The protocol must refuse its first request. */
    protected final boolean lacksRequiredTls() {
        return lacksRequiredTls;
    }

    /** Counts the connection against the limits, once its user is known. Returns why there is no room, or null. */
    protected final @Nullable String claimSlot() {
        String refusal = hasSlot ? null : limiter.claimSlot(channel);
        hasSlot = refusal == null;
        return refusal;
    }

    /** Takes no more requests, and closes once the response to the current one has left. */
    protected final void closeAfterCurrentRequest(String cause) {
        explainClosing(cause);
        closing = true;
        loop.execute(this::closeAfterResponses);
    }

    /** Tells the log and, if it still reads, the client. */
    void explainClosing(String cause) {
        loop.logDisconnect(this, cause);
        if (channel.isWritable()) {
            writeClosingNotice(cause);
            flush();
        }
    }

    /** Whether the client still reads what is written, so that the broker may send it a request of its own. */
    protected final boolean isReading() {
        return channel.isWritable() || isReady();
    }

    /** The largest response for which there is memory now. */
    protected final int largestResponseBytes() {
        return loop.unsent().largestResponseBytes();
    }

    @Override
    public ResponseReservation newReservation() {
        return new UnsentReservation(loop.unsent());
    }

    /** A closed connection counts as ready, so that the tasks waiting for it can finish. */
    @Override
    public boolean isReady() {
        if (inFlightBytes >= RequestWeight.MAX_IN_FLIGHT_BYTES) {
            return false;
        }
        if (channel.isWritable()) {
            return true;
        }
        flush();
        return channel.isWritable() || !channel.isActive();
    }

    @Override
    public void whenReady(Runnable task) {
        if (isReady()) {
            task.run();
        } else {
            defer(task);
        }
    }

    /** Call this only after {@link #isReady} has returned false. */
    void defer(Runnable task) {
        deferred.add(task);
    }

    /** Deferred tasks run in a later task of the loop, because this may be called from within a handler's write. */
    void readinessChanged() {
        touch();
        if (!deferred.isEmpty() && !wakeScheduled) {
            wakeScheduled = true;
            loop.execute(() -> {
                wakeScheduled = false;
                while (!deferred.isEmpty() && isReady()) {
                    deferred.remove().run();
                }
            });
        }
    }

    @Override
    public void addInFlight(int bytes) {
        inFlightBytes += bytes;
    }

    @Override
    public void removeInFlight(int bytes) {
        inFlightBytes -= bytes;
        readinessChanged();
        closeIfDrained();
    }

    @Override
    public <T> void await(
            CompletableFuture<T> work,
            RequestWeight weight,
            Consumer<? super T> done,
            Consumer<Throwable> failed,
            Consumer<? super T> abandoned) {
        addInFlight(weight.bytes());
        work.whenComplete((value, failure) -> {
            boolean accepted = loop.execute(() -> {
                try {
                    if (failure == null) {
                        done.accept(value);
                    } else {
                        failed.accept(failure);
                    }
                } catch (RuntimeException e) {
                    failed.accept(e);
                } finally {
                    removeInFlight(weight.bytes());
                }
            });
            if (!accepted && failure == null) {
                abandoned.accept(value);
            }
        });
    }

    @Override
    public boolean isOpen() {
        return channel.isActive();
    }

    @Override
    public NetworkLoop loop() {
        return loop;
    }

    public ByteBuf allocate(int bytes) {
        return channel.alloc().directBuffer(bytes);
    }

    public void write(byte[] frames, int length) {
        if (length > SmallWrites.MAX_WRITE_BYTES) {
            write(allocate(length).writeBytes(frames, 0, length));
        } else if (length > 0) {
            loop.smallWrites().add(channel, frames, length);
            flushSoon(length);
        }
    }

    /** Takes ownership of the buffer. It is flushed to the socket when the loop's turn ends, at the latest. */
    public void write(ByteBuf bytes) {
        if (channel.isActive()) {
            int size = bytes.readableBytes();
            loop.smallWrites().passOn(channel);
            channel.write(bytes, channel.voidPromise());
            flushSoon(size);
        } else {
            bytes.release();
        }
    }

    /** Runs {@code finished} when these bytes and all before them have been sent, or never will be. */
    public void write(ByteBuf bytes, Runnable finished) {
        int size = bytes.readableBytes();
        loop.smallWrites().passOn(channel);
        channel.write(bytes).addListener(written -> {
            if (!written.isSuccess()) {
                channel.close(); // closing makes sure that no earlier bytes are still to be written
            }
            finished.run();
        });
        flushSoon(size);
    }

    private void flushSoon(int bytes) {
        if (!unflushed) {
            unflushed = true;
            loop.flushAtEndOfTurn(this);
        }
        loop.wrote(bytes);
    }

    void flush() {
        if (unflushed) {
            unflushed = false;
            loop.smallWrites().passOn(channel);
            channel.flush();
            countUnsent();
        }
    }

    void countUnsent() {
        unsentBytes = loop.unsent().recount(channel, unsentBytes);
    }

    @Override
    public void onClose(Runnable action) {
        if (closed) {
            loop.execute(action);
        } else {
            closeActions.add(action);
        }
    }

    /** Takes no more requests, and closes once the responses in flight have been sent. */
    public void closeAfterResponses() {
        closing = true;
        loop.shard().appendStagedSends();
        closeIfDrained();
    }

    private void closeIfDrained() {
        if (closing && inFlightBytes == 0) {
            loop.smallWrites().passOn(channel);
            channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        }
    }

    boolean isClosing() {
        return closing;
    }

    /** Drops the requests that have arrived, and waits for no response. */
    @Override
    public void disconnect(String cause) {
        explainClosing(cause);
        closing = true;
        closeNow();
    }

    void closeNow() {
        channel.close();
    }

    void closed() {
        closed = true;
        limiter.remove(channel);
        afterClose();
        countUnsent();
        closeActions.forEach(Runnable::run);
        closeActions.clear();
        readinessChanged();
    }

    void touch() {
        activeNanos = loop.nowNanos();
    }

    long activeNanos() {
        return activeNanos;
    }

    @Override
    public String toString() {
        return peer.toString();
    }
}
