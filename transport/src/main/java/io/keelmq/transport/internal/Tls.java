package io.keelmq.transport.internal;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;

/** What the listeners do about TLS. {@code context} gives the one with the newest certificate. */
public record Tls(Mode mode, Supplier<SslContext> context) {
    public static final Tls OFF = new Tls(Mode.DISABLED, () -> {
        throw new IllegalStateException("TLS is disabled");
    });

    /** The first byte of every TLS connection. */
    private static final byte HANDSHAKE_RECORD = 0x16;

    public enum Mode {
        DISABLED,
        PERMISSIVE,
        ENFORCING;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * Lets the connection's first byte decide. For TLS, the handlers that {@code around} gives go to the front of its
     * pipeline; a plain connection that is not allowed runs {@code unwelcome}, and stays open to be told so.
     */
    void install(Channel channel, Function<SslHandler, List<ChannelHandler>> around, Runnable plainRefused) {
        if (mode != Mode.DISABLED) {
            channel.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
                @Override
                public void channelRead(ChannelHandlerContext self, Object read) {
                    ByteBuf bytes = (ByteBuf) read;
                    self.pipeline().remove(this);
                    if (bytes.getByte(bytes.readerIndex()) == HANDSHAKE_RECORD) {
                        List<ChannelHandler> handlers = around.apply(newHandler(channel));
                        for (int i = handlers.size() - 1; i >= 0; i--) {
                            self.pipeline().addFirst(handlers.get(i));
                        }
                    } else if (mode == Mode.ENFORCING) {
                        plainRefused.run();
                    }
                    self.pipeline().fireChannelRead(read);
                }
            });
        }
    }

    /** For a protocol that has so few connections that their memory need not be counted. */
    public void install(Channel channel, Runnable plainRefused) {
        install(
                channel,
                engine -> new TlsRecordSplitter(
                                engine, new MemoryBudget(Long.MAX_VALUE, Runnable::run), () -> {}, () -> {})
                        .handlers(),
                plainRefused);
    }

    private SslHandler newHandler(Channel channel) {
        SslHandler handler = context.get().newHandler(channel.alloc());
        handler.setHandshakeTimeoutMillis(0); // each listener times its connections
        handler.setCloseNotifyFlushTimeoutMillis(500);
        return handler;
    }
}
