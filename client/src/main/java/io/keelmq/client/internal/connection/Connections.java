package io.keelmq.client.internal.connection;

import io.keelmq.protocol.internal.Address;
import io.keelmq.protocol.internal.frame.Frame;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** One connection to each peer, opened by the first request and again by the first after a failure. Any thread. */
public final class Connections implements AutoCloseable {
    private static final int CONNECT_TIMEOUT_MILLIS = 3_000;
    private static final String CLOSED = "the client is closed";

    private final Guard guard;

    private final EventLoopGroup thread;

    private final Bootstrap template;
    private final List<PeerListener> listeners = new CopyOnWriteArrayList<>();

    // Network thread only.
    private final Map<Address, Connection> byAddress = new HashMap<>();
    private boolean closed;

    @SuppressWarnings("deprecation") // their successors are not in Netty 4.1, which applications may bring
    public Connections(Protection protection) {
        guard = new Guard(protection); // first, as it may throw
        thread = new NioEventLoopGroup(1, new DefaultThreadFactory("keelmq-client", true));
        template = new Bootstrap()
                .group(thread)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.TCP_NODELAY, true)
                .option(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
                .option(ChannelOption.RCVBUF_ALLOCATOR, new AdaptiveRecvByteBufAllocator(1 << 10, 16 << 10, 256 << 10))
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MILLIS);
    }

    public void listen(PeerListener listener) {
        listeners.add(listener);
    }

    public NetworkThread thread() {
        return new NetworkThread(thread);
    }

    /**
     * Takes over the request. A one-way request succeeds once it is written. Completes on the network thread with the answer, whatever its code, or with a
     * {@link NoAnswerException} that holds the bare reason. One thread's requests to a peer leave in order.
     */
    public CompletableFuture<Frame> call(Address peer, Frame request, Duration timeout) {
        CompletableFuture<Frame> answer = new CompletableFuture<>();
        try {
            thread.execute(() -> send(peer, request, timeout, answer));
        } catch (RejectedExecutionException e) {
            answer.completeExceptionally(new NoAnswerException(CLOSED, false));
        }
        return answer;
    }

    private void send(Address peer, Frame request, Duration timeout, CompletableFuture<Frame> answer) {
        if (closed) {
            answer.completeExceptionally(new NoAnswerException(CLOSED, false));
            return;
        }
        Connection connection = byAddress.get(peer);
        if (connection == null || connection.hasEnded()) {
            connection = new Connection(template, peer, guard, listeners);
            byAddress.put(peer, connection);
        }
        connection.send(guard.sign(request), timeout, answer);
    }

    /** Whether a peer has owed answers since the last call, and sent nothing. Network thread only. */
    public boolean findSilence() {
        boolean found = false;
        for (Connection connection : byAddress.values()) {
            found |= connection.checkSilence();
        }
        return found;
    }

    /** Fails what waits for a peer that is no longer wanted, unless it still answers. */
    public void endIfSilent(Address peer, String reason) {
        thread().execute(() ->
                Optional.ofNullable(byAddress.get(peer)).ifPresent(connection -> connection.endIfSilent(reason)));
    }

    /** Waits for the network thread to end, so it must not be called on it. */
    @Override
    public synchronized void close() {
        if (!thread.isShuttingDown()) {
            thread.execute(() -> {
                closed = true;
                byAddress.values().forEach(connection -> connection.end(CLOSED));
            });
            thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        }
    }
}
