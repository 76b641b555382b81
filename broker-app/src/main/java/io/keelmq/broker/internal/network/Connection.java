package io.keelmq.broker.internal.network;

import io.keelmq.message.internal.Host;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The writing side of a client's connection, and its back-pressure: it is ready for more work while the socket takes
 * what is written and not too many answers are outstanding. Event loop only, but for {@link #push}.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a failed write reaches the pipeline, which closes the channel
public final class Connection {
    static final int MAX_OUTSTANDING_BYTES = 1 << 20;

    private final Channel channel;
    private final Loop loop;
    private final Host peer;
    private final Seats seats;
    private final @Nullable String advertisedAddress;
    private final Queue<Runnable> deferred = new ArrayDeque<>(0);
    private final List<Runnable> closeActions = new ArrayList<>();
    private final Calls calls;
    private int outstandingBytes;
    private long unsentBytes;
    private long activeNanos;
    private boolean unflushed;
    private boolean wakeScheduled;
    private boolean closing;
    private boolean closed;
    private boolean seated;
    private boolean needsTls;

    Connection(Channel channel, Loop loop, Host peer, Seats seats, @Nullable String advertisedAddress) {
        this.seats = seats;
        this.advertisedAddress = advertisedAddress;
        this.channel = channel;
        this.loop = loop;
        this.peer = peer;
        this.calls = new Calls(loop, this::write);
        touch();
    }

    public Host peer() {
        return peer;
    }

    /** Where the clients of this connection's listener reach the broker; null if that is its usual address. */
    public @Nullable String advertisedAddress() {
        return advertisedAddress;
    }

    void refuseAsPlain() {
        needsTls = true;
    }

    /** Throws the answer to a connection that may not stay. */
    void requireTransport() {
        if (needsTls) {
            throw turnAway(
                    ResponseCode.NO_PERMISSION, "this broker takes TLS connections only: tls.server.mode is enforcing");
        }
    }

    void requireSeat() {
        if (!seated) {
            String refusal = seats.take(channel);
            if (refusal != null) {
                throw turnAway(ResponseCode.SYSTEM_BUSY, refusal);
            }
            seated = true;
        }
    }

    /** Returns the answer to throw, after which the connection is closed. */
    public ProtocolException turnAway(int code, String cause) {
        explainClosing(cause);
        closing = true;
        loop.execute(this::closeWhenAnswered); // behind the answer
        return new ProtocolException(code, cause);
    }

    /** Tells the log and, if it is reading, the client. */
    void explainClosing(String cause) {
        loop.logClosure(this, cause);
        if (channel.isWritable()) {
            write(Frame.request(RequestCode.CLOSING).oneWay().remark(cause));
            flush();
        }
    }

    /** A closed connection becomes ready too, so that what waits for it can finish. */
    public boolean isReady() {
        if (outstandingBytes >= MAX_OUTSTANDING_BYTES) {
            return false;
        }
        if (channel.isWritable()) {
            return true;
        }
        flush();
        return channel.isWritable() || !channel.isActive();
    }

    /** Runs the task now if the connection is ready, otherwise when it is. */
    public void whenReady(Runnable task) {
        if (isReady()) {
            task.run();
        } else {
            defer(task);
        }
    }

    /** Only after {@link #isReady} said no. */
    void defer(Runnable task) {
        deferred.add(task);
    }

    /** Deferred tasks run as a task of their own, as the change may come from within a handler's write. */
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

    public void addOutstanding(int bytes) {
        outstandingBytes += bytes;
    }

    public void removeOutstanding(int bytes) {
        outstandingBytes -= bytes;
        readinessChanged();
        closeIfAnswered();
    }

    /** Hands the outcome of the work to the event loop, or the value to {@code abandoned} if the loop has ended. */
    public <T> void await(
            CompletableFuture<T> work,
            Weight weight,
            Consumer<? super T> done,
            Consumer<Throwable> failed,
            Consumer<? super T> abandoned) {
        addOutstanding(weight.bytes);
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
                    removeOutstanding(weight.bytes);
                }
            });
            if (!accepted && failure == null) {
                abandoned.accept(value);
            }
        });
    }

    /** Sends a one-way request, unless the client has stopped reading. Any thread. */
    public void push(Frame request) {
        loop.execute(() -> {
            if (channel.isWritable() || isReady()) {
                write(request.oneWay());
            }
        });
    }

    /** Sends a request and waits a few seconds for the client's answer. Any thread. */
    public CompletableFuture<Frame> call(Frame request) {
        CompletableFuture<Frame> answer = new CompletableFuture<>();
        boolean accepted = loop.execute(() -> {
            if (!closed && (channel.isWritable() || isReady())) {
                calls.start(request, answer);
            } else {
                answer.completeExceptionally(new IOException("the client is gone, or does not read"));
            }
        });
        return accepted ? answer : CompletableFuture.failedFuture(new IOException("the broker is stopping"));
    }

    void answered(FrameView response) {
        calls.answered(response);
    }

    /** Any thread. */
    public boolean isOpen() {
        return channel.isActive();
    }

    /** Any thread. */
    public Loop loop() {
        return loop;
    }

    void write(Frame frame) {
        if (frame.body().length > loop.unsent().largestAnswerBytes()) {
            write(Frame.response(ResponseCode.SYSTEM_BUSY)
                    .opaque(frame.opaque())
                    .remark("the broker has no memory to spare for so large an answer (maxUnsentBytes); try again"));
            return;
        }
        writeWhateverTheSize(frame);
    }

    void writeWhateverTheSize(Frame frame) {
        byte[] body = frame.body();
        ByteSink head = loop.scratch();
        FrameWriter.writeHeader(frame, HeaderEncoding.JSON, head);
        write(allocate(head.length() + body.length)
                .writeBytes(head.bytes(), 0, head.length())
                .writeBytes(body));
    }

    public ByteBuf allocate(int bytes) {
        return channel.alloc().directBuffer(bytes);
    }

    public void write(byte[] frames, int length) {
        if (length > 0) {
            write(allocate(length).writeBytes(frames, 0, length));
        }
    }

    /** Takes the buffer over. It leaves at the latest when the loop's turn ends. */
    public void write(ByteBuf bytes) {
        if (channel.isActive()) {
            int size = bytes.readableBytes();
            channel.write(bytes, channel.voidPromise());
            flushSoon(size);
        } else {
            bytes.release();
        }
    }

    /** Runs {@code finished} when these bytes and all before them have left, or never will. */
    public void write(ByteBuf bytes, Runnable finished) {
        int size = bytes.readableBytes();
        channel.write(bytes).addListener(written -> {
            if (!written.isSuccess()) {
                channel.close(); // so that nothing before them is still to be written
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
            channel.flush();
            countUnsent();
        }
    }

    void countUnsent() {
        unsentBytes = loop.unsent().recount(channel, unsentBytes);
    }

    /** Runs the action on the event loop once the connection has closed, even if it has already. */
    public void onClose(Runnable action) {
        if (closed) {
            loop.execute(action);
        } else {
            closeActions.add(action);
        }
    }

    /** Takes no more requests, and closes once the outstanding answers have left. */
    public void closeWhenAnswered() {
        closing = true;
        loop.routes().batching().finishBatch();
        closeIfAnswered();
    }

    private void closeIfAnswered() {
        if (closing && outstandingBytes == 0) {
            channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        }
    }

    boolean isClosing() {
        return closing;
    }

    /** Handles nothing more of what has arrived, and waits for no answer. */
    public void dismiss(String cause) {
        explainClosing(cause);
        closing = true;
        closeNow();
    }

    void closeNow() {
        channel.close();
    }

    void closed() {
        closed = true;
        seats.leave(channel);
        calls.failAll();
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
