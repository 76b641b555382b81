package io.keelmq.client.internal;

import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameDecoder;
import io.keelmq.protocol.internal.frame.FrameEncoder;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * Acts as a name server and broker on one loopback port, with responses that the test scripts. It holds requests that
 * have no script.
 */
@SuppressWarnings({"deprecation", "FutureReturnValueIgnored"})
public final class ScriptedServer implements AutoCloseable {
    record Held(Frame request, Channel channel) {
        void respond(Frame respond) {
            channel.writeAndFlush(respond.opaque(request.opaque()));
        }
    }

    final List<Held> held = new CopyOnWriteArrayList<>();
    final AtomicInteger connections = new AtomicInteger();

    private final Map<Integer, Function<Frame, Frame>> scripts = new ConcurrentHashMap<>();
    private final EventLoopGroup thread = new NioEventLoopGroup(1);
    private final Address address;

    public ScriptedServer() {
        Channel listener = new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        connections.incrementAndGet();
                        channel.pipeline()
                                .addLast(new FrameDecoder(), new FrameEncoder(HeaderEncoding.BINARY), new Responder());
                    }
                })
                .bind("127.0.0.1", 0)
                .syncUninterruptibly()
                .channel();
        address = new Address("127.0.0.1", ((InetSocketAddress) listener.localAddress()).getPort());
    }

    public void on(int code, Function<Frame, Frame> script) {
        scripts.put(code, script);
    }

    public Address address() {
        return address;
    }

    @Override
    public void close() {
        thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
    }

    private final class Responder extends SimpleChannelInboundHandler<Frame> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, Frame request) {
            Held exchange = new Held(request, context.channel());
            Function<Frame, Frame> script = scripts.get(request.code());
            if (script == null) {
                held.add(exchange);
            } else {
                exchange.respond(script.apply(request));
            }
        }
    }
}
