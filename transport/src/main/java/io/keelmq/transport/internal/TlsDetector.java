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

/**
 * Detects from a connection's first byte whether it speaks TLS, and sets up or refuses it as {@code tls.server.mode}
 * says. {@code context} supplies the context with the newest certificate.
 */
public record TlsDetector(Mode mode, Supplier<SslContext> context) {
    public static final TlsDetector OFF = new TlsDetector(Mode.DISABLED, () -> {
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
     * For TLS, the handlers that {@code around} returns go to the front of the pipeline. A plain connection that is not
     * allowed runs {@code plainRefused}, and stays open so that it can be told why.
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
        handler.setHandshakeTimeoutMillis(0); // each protocol applies its own timeout
        handler.setCloseNotifyFlushTimeoutMillis(500);
        return handler;
    }
}
