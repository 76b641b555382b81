package io.keelmq.broker.internal.network;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Host;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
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
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The event loops and their listeners. Ports are bound first, and accept nobody until {@link #serve}. */
public final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    private static final int ACCEPT_BACKLOG = 4096;
    private static final int DRAIN_SECONDS = 5;
    private static final int DISMISS_SECONDS = 1;

    private final EventLoopGroup group;
    private final ServerBootstrap bootstrap;
    private final Map<InetSocketAddress, Channel> listeners = new HashMap<>();
    private final Map<EventExecutor, Loop> loops = new ConcurrentHashMap<>();
    private final int threads;
    private final NetworkLimits limits;
    private final Tls tls;
    private final Seats seats;

    @SuppressWarnings("deprecation") // their successors are not in Netty 4.1, which an embedding application may bring
    public Server(int threads, NetworkLimits limits, Tls tls) {
        this.limits = limits;
        this.tls = tls;
        seats = new Seats(limits.maxConnections(), limits.maxConnectionsPerAddress());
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
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // a close cannot fail
    private void accept(Channel channel, @Nullable String advertisedAddress) {
        Loop loop = Objects.requireNonNull(loops.get(channel.eventLoop()));
        Host peer = channel.remoteAddress() instanceof InetSocketAddress address ? Host.of(address) : Host.NONE;
        Connection connection = new Connection(channel, loop, peer, seats, advertisedAddress);
        FrameReader reader = new FrameReader(channel, loop, connection);
        channel.config()
                .setRecvByteBufAllocator(
                        loop.readBuffer().allocator(() -> loop.budget().hasRoomFor(reader)));
        channel.pipeline().addLast(reader);
        tls.offer(channel, reader::behind, connection::refuseAsPlain);
        Channel pushedOut = seats.arrive(channel);
        if (pushedOut != null) {
            loop.logClosure(pushedOut.remoteAddress(), "it has made no valid request, and maxConnections is reached");
            pushedOut.close();
        }
    }

    /** Returns the port that was bound. With no {@code advertisedAddress}, routes give the broker's usual one. */
    int bind(InetSocketAddress address, @Nullable String advertisedAddress) throws IOException {
        return bind(address, false, channel -> accept(channel, advertisedAddress));
    }

    /** For another protocol, which is served at once, on the same loops. */
    int bindOther(InetSocketAddress address, Consumer<Channel> protocol) throws IOException {
        return bind(address, true, protocol);
    }

    private int bind(InetSocketAddress address, boolean atOnce, Consumer<Channel> protocol) throws IOException {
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
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        int port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
        listeners.put(new InetSocketAddress(address.getAddress(), port), bound.channel());
        return port;
    }

    void unbind(InetSocketAddress address) {
        Objects.requireNonNull(listeners.remove(address)).close().awaitUninterruptibly();
    }

    /** Gives each loop its routes and starts to accept, also after {@link #dismissClients}. Loops that have connections run the housekeeping each second. */
    public void serve(Time time, Function<Loop, Routes> routes, Runnable housekeeping) {
        for (EventExecutor executor : group) {
            Loop running = loops.get(executor);
            if (running == null) {
                Loop loop = new Loop(executor, time, limits, threads);
                loop.serve(routes.apply(loop), housekeeping);
                loops.put(executor, loop);
            } else {
                Routes next = routes.apply(running);
                executor.submit(() -> running.serve(next, housekeeping)).syncUninterruptibly();
            }
        }
        listeners.values().forEach(listener -> listener.config().setAutoRead(true));
    }

    /** Netty announces the end of its loops on a thread that lingers for a second. Others in this JVM may keep it busy. */
    public static void awaitNettysOwnThread() {
        try {
            GlobalEventExecutor.INSTANCE.awaitInactivity(2, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Closes every connection, after its answers if those leave soon, and each new one at once. */
    public void dismissClients() {
        if (!drain(DISMISS_SECONDS)) {
            loops.values().forEach(Loop::closeAll);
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

    /** Stops accepting, gives outstanding answers a few seconds to leave, and ends the threads. */
    @Override
    public void close() {
        if (group.isShuttingDown()) {
            return;
        }
        List.copyOf(listeners.keySet()).forEach(this::unbind);
        if (!drain(DRAIN_SECONDS)) {
            LOG.warn("Closing connections whose answers have not left after {} s", DRAIN_SECONDS);
        }
        group.shutdownGracefully(0, DRAIN_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
