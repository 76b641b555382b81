package io.keelmq.client.internal.connection;

import io.keelmq.common.internal.net.Address;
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

/**
 * Keeps one connection to each broker and name server, and reconnects with the first request after a failure.
 * Thread-safe.
 */
public final class ConnectionPool implements AutoCloseable {
    private static final int CONNECT_TIMEOUT_MILLIS = 3_000;
    private static final String CLOSED = "the client is closed";

    private final ConnectionSecurity security;

    private final EventLoopGroup thread;

    private final Bootstrap template;
    private final List<ServerListener> listeners = new CopyOnWriteArrayList<>();

    // Network thread only.
    private final Map<Address, Connection> byAddress = new HashMap<>();
    private boolean closed;

    @SuppressWarnings("deprecation") // the replacements are missing from Netty 4.1, which applications may use
    public ConnectionPool(SecuritySettings settings) {
        security = new ConnectionSecurity(settings); // may throw, so it comes before the thread is created
        thread = new NioEventLoopGroup(1, new DefaultThreadFactory("keelmq-client", true));
        template = new Bootstrap()
                .group(thread)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.TCP_NODELAY, true)
                .option(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
                .option(ChannelOption.RCVBUF_ALLOCATOR, new AdaptiveRecvByteBufAllocator(1 << 10, 16 << 10, 256 << 10))
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MILLIS);
    }

    public void listen(ServerListener listener) {
        listeners.add(listener);
    }

    public NetworkThread thread() {
        return new NetworkThread(thread);
    }

    /**
     * Sends a request, which the caller must not change afterwards. The future completes on the network thread with the
     * response, whatever its code, or fails with {@link NoResponseException}. A one-way request succeeds once it is
     * written. One thread's requests to a server are sent in order.
     */
    public CompletableFuture<Frame> call(Address server, Frame request, Duration timeout) {
        CompletableFuture<Frame> response = new CompletableFuture<>();
        try {
            thread.execute(() -> send(server, request, timeout, response));
        } catch (RejectedExecutionException e) {
            response.completeExceptionally(new NoResponseException(CLOSED, false));
        }
        return response;
    }

    private void send(Address server, Frame request, Duration timeout, CompletableFuture<Frame> response) {
        if (closed) {
            response.completeExceptionally(new NoResponseException(CLOSED, false));
            return;
        }
        Connection connection = byAddress.get(server);
        if (connection == null || connection.isClosed()) {
            connection = new Connection(template, server, security, listeners);
            byAddress.put(server, connection);
        }
        connection.send(security.sign(request), timeout, response);
    }

    /**
     * Returns whether a server has sent nothing since the previous call, although requests are in flight. Network
     * thread only.
     */
    public boolean hasStalledConnection() {
        boolean found = false;
        for (Connection connection : byAddress.values()) {
            found |= connection.checkStalled();
        }
        return found;
    }

    /** Fails the requests to a server that is no longer the leader, unless that server still responds. */
    public void closeIfStalled(Address server, String reason) {
        thread().execute(() ->
                Optional.ofNullable(byAddress.get(server)).ifPresent(connection -> connection.closeIfStalled(reason)));
    }

    /** Waits for the network thread to end, so it must not be called on that thread. */
    @Override
    public synchronized void close() {
        if (!thread.isShuttingDown()) {
            thread.execute(() -> {
                closed = true;
                byAddress.values().forEach(connection -> connection.close(CLOSED));
            });
            thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        }
    }
}
