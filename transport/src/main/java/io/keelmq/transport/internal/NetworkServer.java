package io.keelmq.transport.internal;

import io.keelmq.core.internal.Shard;
import io.keelmq.core.internal.session.EventLoop;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannel;
import io.netty.channel.ServerChannelRecvByteBufAllocator;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns the event loops and the listening ports of all protocols. Ports are bound first, and accept no client until
 * {@link #serve}.
 */
public final class NetworkServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NetworkServer.class);

    private static final int ACCEPT_BACKLOG = 4096;
    private static final int DRAIN_SECONDS = 5;
    private static final int DISCONNECT_SECONDS = 1;

    private final EventLoopGroup group;
    private final ServerBootstrap bootstrap;
    private final Map<InetSocketAddress, Channel> listeners = new HashMap<>();
    private final Map<EventExecutor, NetworkLoop> loops = new ConcurrentHashMap<>();
    private final int threads;
    private final NetworkLimits limits;
    private final TlsDetector tls;
    private final LongSupplier nanoClock;
    private final ConnectionLimiter limiter;

    @SuppressWarnings(
            "deprecation") // the replacements do not exist in Netty 4.1, which an embedding application may bring
    public NetworkServer(int threads, NetworkLimits limits, TlsDetector tls, LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        this.limits = limits;
        this.tls = tls;
        limiter = new ConnectionLimiter(limits.maxConnections(), limits.maxConnectionsPerAddress());
        this.threads = threads;
        ThreadFactory factory = new DefaultThreadFactory("keel-net");
        boolean epoll = Epoll.isAvailable();
        ChannelFactory<ServerChannel> channels = epoll ? EpollServerSocketChannel::new : NioServerSocketChannel::new;
        group = epoll ? new EpollEventLoopGroup(threads, factory) : new NioEventLoopGroup(threads, factory);
        bootstrap = new ServerBootstrap()
                .group(group)
                .channelFactory(channels)
                .option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.SO_BACKLOG, ACCEPT_BACKLOG)
                .option(ChannelOption.RCVBUF_ALLOCATOR, acceptBudget(limits.maxConnections()))
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT);
    }

    /**
     * Sets how many clients a turn accepts. With epoll Netty would accept one, and a turn over thousands of busy
     * connections is long. It is a small share of the limit, so that a flood cannot push out a client before its first
     * request is read.
     */
    private static RecvByteBufAllocator acceptBudget(int maxConnections) {
        ServerChannelRecvByteBufAllocator budget = new ServerChannelRecvByteBufAllocator();
        budget.respectMaybeMoreData(false);
        return budget.maxMessagesPerRead(Math.max(1, maxConnections / 32));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // a close cannot fail
    private void accept(Channel channel, Function<AcceptedSocket, Connection> protocol) {
        NetworkLoop loop = Objects.requireNonNull(loops.get(channel.eventLoop()));
        Connection connection = protocol.apply(new AcceptedSocket(channel, loop, limiter));
        FrameReader reader = new FrameReader(channel, loop, connection);
        channel.config()
                .setRecvByteBufAllocator(
                        loop.readBuffer().allocator(() -> loop.budget().hasRoomFor(reader)));
        channel.pipeline().addLast(reader);
        tls.install(channel, reader::tlsHandlers, connection::markLacksRequiredTls);
        Channel pushedOut = limiter.add(channel);
        if (pushedOut != null) {
            loop.logDisconnect(
                    pushedOut.remoteAddress(), "it has made no valid request, and maxConnections is reached");
            pushedOut.close();
        }
    }

    /** Opens a port for a protocol that works in frames, and returns its number. Clients wait until {@link #serve}. */
    public int bind(ListenPort port, Function<AcceptedSocket, Connection> protocol) throws IOException {
        return bind(port, false, channel -> accept(channel, protocol));
    }

    /** Opens a port for a protocol that builds its own Netty pipeline, and limits itself. It accepts clients at once. */
    public int bindChannels(ListenPort port, Consumer<Channel> protocol) throws IOException {
        return bind(port, true, protocol);
    }

    private int bind(ListenPort wanted, boolean atOnce, Consumer<Channel> protocol) throws IOException {
        InetSocketAddress address = wanted.address();
        ServerBootstrap listener = bootstrap
                .clone()
                .option(ChannelOption.AUTO_READ, atOnce)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        protocol.accept(channel);
                    }
                });
        ChannelFuture bound = listener.bind(address).awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw wanted.failure(bound.cause());
        }
        int port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
        listeners.put(new InetSocketAddress(address.getAddress(), port), bound.channel());
        return port;
    }

    public void unbind(InetSocketAddress address) {
        Objects.requireNonNull(listeners.remove(address)).close().awaitUninterruptibly();
    }

    /**
     * Gives each loop a new shard and starts to accept, also after {@link #disconnectClients}. Loops that have
     * connections run the housekeeping each second.
     */
    public void serve(Function<EventLoop, Shard> newShard, Runnable housekeeping) {
        for (EventExecutor executor : group) {
            NetworkLoop running = loops.get(executor);
            if (running == null) {
                NetworkLoop loop = new NetworkLoop(executor, nanoClock, limits, threads);
                loop.serve(newShard.apply(loop), housekeeping);
                loops.put(executor, loop);
            } else {
                Shard next = newShard.apply(running);
                executor.submit(() -> running.serve(next, housekeeping)).syncUninterruptibly();
            }
        }
        listeners.values().forEach(listener -> listener.config().setAutoRead(true));
    }

    /**
     * Waits for the thread on which Netty announces the end of its loops. It lingers for a second, or longer if other
     * code in this JVM uses it.
     */
    public static void awaitNettysOwnThread() {
        try {
            GlobalEventExecutor.INSTANCE.awaitInactivity(2, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Closes every connection, after its responses if those are sent soon, and each new connection at once. */
    public void disconnectClients() {
        if (!drain(DISCONNECT_SECONDS)) {
            loops.values().forEach(NetworkLoop::closeAll);
            drain(DRAIN_SECONDS);
        }
    }

    private boolean drain(int seconds) {
        CountDownLatch drained = new CountDownLatch(loops.size());
        loops.values().forEach(loop -> loop.drain(drained::countDown));
        try {
            return drained.await(seconds, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Stops accepting, gives the responses in flight a few seconds to be sent, and stops the threads. */
    @Override
    public void close() {
        if (group.isShuttingDown()) {
            return;
        }
        List.copyOf(listeners.keySet()).forEach(this::unbind);
        if (!drain(DRAIN_SECONDS)) {
            LOG.warn("Closing connections whose responses have not left after {} s", DRAIN_SECONDS);
        }
        group.shutdownGracefully(0, DRAIN_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
