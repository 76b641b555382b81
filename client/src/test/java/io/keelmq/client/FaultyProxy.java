package io.keelmq.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameDecoder;
import io.keelmq.protocol.internal.frame.FrameEncoder;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Proxies a name service and its one broker, to record requests and to inject faults. */
@SuppressWarnings({"deprecation", "FutureReturnValueIgnored"})
final class FaultyProxy implements AutoCloseable {
    final Collection<Frame> requests = new ConcurrentLinkedQueue<>();

    /** For a matching request, the proxy closes the connection instead of forwarding the response. */
    volatile Predicate<Frame> dropResponse = request -> false;

    /** If this returns a response, the request does not reach the broker. */
    volatile Function<Frame, Frame> intercept = request -> null;

    private final EventLoopGroup thread = new NioEventLoopGroup(1);
    private final ChannelGroup clients = new DefaultChannelGroup(thread.next());
    private final Map<String, String> proxyAddresses = new ConcurrentHashMap<>();
    private final String nameService;

    FaultyProxy(String realNameService) {
        nameService = listenFor(realNameService);
        try (Admin admin = Admin.builder(realNameService).build()) {
            String broker = admin.brokers().get(0).address();
            proxyAddresses.put(broker, listenFor(broker));
        }
    }

    String nameService() {
        return nameService;
    }

    long count(int code) {
        return requests.stream().filter(request -> request.code() == code).count();
    }

    void closeConnections() {
        clients.close().syncUninterruptibly();
    }

    private String listenFor(String target) {
        Channel listener = new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.AUTO_READ, false)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel client) {
                        connect(client, Address.parse(target));
                    }
                })
                .bind("127.0.0.1", 0)
                .syncUninterruptibly()
                .channel();
        return "127.0.0.1:" + ((InetSocketAddress) listener.localAddress()).getPort();
    }

    private void connect(Channel client, Address target) {
        clients.add(client);
        Map<Integer, Frame> open = new HashMap<>();
        ChannelFuture connecting = new Bootstrap()
                .group(thread)
                .channel(NioSocketChannel.class)
                .handler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel server) {
                        onFrame(
                                server,
                                frame -> toClient(
                                        client, frame, frame.isResponse() ? open.remove(frame.opaque()) : null));
                    }
                })
                .connect(target.host(), target.port());
        Channel server = connecting.channel();
        onFrame(client, frame -> {
            Frame response = frame.isResponse() ? null : intercept.apply(frame);
            if (response != null) {
                client.writeAndFlush(response.opaque(frame.opaque()));
                return;
            }
            if (!frame.isResponse()) {
                requests.add(frame);
                open.put(frame.opaque(), frame);
            }
            server.writeAndFlush(frame);
        });
        connecting.addListener(done -> client.config().setAutoRead(done.isSuccess()));
        server.closeFuture().addListener(closed -> client.close());
        client.closeFuture().addListener(closed -> server.close());
    }

    private void toClient(Channel client, Frame frame, Frame request) {
        if (request != null && dropResponse.test(request)) {
            client.close();
            return;
        }
        if (request != null && (request.code() == RequestCode.ROUTE || request.code() == RequestCode.CLUSTER_INFO)) {
            proxyAddresses.forEach((real, ours) -> frame.body(
                    new String(frame.body(), UTF_8).replace(real, ours).getBytes(UTF_8)));
        }
        client.writeAndFlush(frame);
    }

    private static void onFrame(Channel channel, Consumer<Frame> action) {
        channel.pipeline()
                .addLast(new FrameDecoder(), new FrameEncoder(HeaderEncoding.JSON), new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelRead(ChannelHandlerContext context, Object frame) {
                        action.accept((Frame) frame);
                    }

                    @Override
                    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                        context.close();
                    }
                });
    }

    @Override
    public void close() {
        thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
    }
}
