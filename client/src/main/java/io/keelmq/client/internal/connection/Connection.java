package io.keelmq.client.internal.connection;

import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameDecoder;
import io.keelmq.protocol.internal.frame.FrameEncoder;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.frame.MalformedFrameException;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests over one TCP connection and matches the responses to them. A closed connection is never reopened.
 * Network thread only.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a failed write or close ends in exceptionCaught or channelInactive
final class Connection extends SimpleChannelInboundHandler<Frame> {
    private static final String CLOSED = "the connection was closed";

    private record Pending(CompletableFuture<Frame> response, Future<?> timer) {}

    private final Map<Integer, Pending> pending = new HashMap<>();
    private final List<Frame> unsent = new ArrayList<>();
    private final Bootstrap bootstrap;
    private final Address address;
    private final ConnectionSecurity security;
    private final List<ServerListener> listeners;
    private @Nullable Channel channel;
    private boolean connecting;
    private boolean closed;
    private @Nullable Channel opening;
    private @Nullable String brokerCloseReason;
    private int nextOpaque;
    private long framesRead;
    private long framesReadWhileWaiting = -1;
    private boolean stalled;
    private @Nullable String abandonReason;

    Connection(Bootstrap template, Address address, ConnectionSecurity security, List<ServerListener> listeners) {
        super(Frame.class);
        this.security = security;
        this.address = address;
        this.listeners = listeners;
        bootstrap = template.clone().remoteAddress(address.host(), address.port());
    }

    /** Returns whether requests have been in flight since the previous call without any frame arriving. */
    boolean checkStalled() {
        stalled = framesRead == framesReadWhileWaiting && !pending.isEmpty();
        framesReadWhileWaiting = pending.isEmpty() ? -1 : framesRead;
        if (stalled && abandonReason != null) {
            close(abandonReason);
        }
        return stalled;
    }

    /** Closes the connection now if it is stalled, or else when it stalls. A new request cancels that. */
    void closeIfStalled(String reason) {
        if (stalled && framesRead == framesReadWhileWaiting) {
            close(reason);
        } else {
            abandonReason = reason;
        }
    }

    boolean isClosed() {
        return closed;
    }

    /** The first request opens the connection. */
    void send(Frame request, Duration timeout, CompletableFuture<Frame> response) {
        abandonReason = null;
        int opaque = nextOpaque++;
        long framesReadBefore = framesRead;
        Runnable expire = () -> expire(opaque, timeout, framesReadBefore);
        pending.put(
                opaque,
                new Pending(
                        response,
                        bootstrap.config().group().schedule(expire, timeout.toNanos(), TimeUnit.NANOSECONDS)));
        request.opaque(opaque);
        if (channel != null) {
            write(channel, request);
            channel.flush();
            return;
        }
        unsent.add(request);
        if (!connecting) {
            connecting = true;
            connect();
        }
    }

    private void write(Channel open, Frame request) {
        if (request.isOneWay()) {
            open.write(request).addListener(written -> {
                if (written.isSuccess()) {
                    complete(request.opaque(), Frame.success());
                } else {
                    close(describe(written.cause()));
                }
            });
        } else {
            open.write(request, open.voidPromise());
        }
    }

    private void complete(int opaque, Frame response) {
        Pending request = pending.remove(opaque);
        if (request != null) {
            request.timer().cancel(false);
            request.response().complete(response);
        }
    }

    private void connect() {
        bootstrap.handler(new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel opened) {
                SslHandler engine = security.newSslHandler(opened.alloc(), address);
                if (engine != null) {
                    opened.pipeline().addLast(engine);
                }
                opened.pipeline().addLast(new FrameDecoder(), new FrameEncoder(HeaderEncoding.JSON), Connection.this);
            }
        });
        ChannelFuture connected = bootstrap.connect();
        Channel opened = connected.channel();
        opening = opened;
        onSuccess(connected, () -> {
            SslHandler engine = opened.pipeline().get(SslHandler.class);
            onSuccess(engine == null ? connected : engine.handshakeFuture(), () -> open(opened));
        });
    }

    private void onSuccess(io.netty.util.concurrent.Future<?> step, Runnable next) {
        step.addListener(outcome -> {
            if (!outcome.isSuccess()) {
                close(describe(outcome.cause()));
            } else if (!closed) {
                next.run();
            }
        });
    }

    private void open(Channel opened) {
        channel = opened;
        List.copyOf(unsent).forEach(request -> write(opened, request));
        unsent.clear();
        opened.flush();
    }

    /** Times out a request. A connection that received nothing meanwhile may be half open, so it is closed. */
    private void expire(int opaque, Duration timeout, long framesReadBefore) {
        String reason = "no response within " + timeout.toMillis() + " ms";
        if (framesRead == framesReadBefore) {
            close(reason);
            return;
        }
        Pending late = pending.remove(opaque);
        if (late != null) {
            late.response().completeExceptionally(new NoResponseException(reason, true));
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Frame frame) {
        framesRead++;
        if (frame.isResponse()) {
            complete(frame.opaque(), frame);
            return;
        }
        if (frame.code() == RequestCode.CLOSING) {
            brokerCloseReason = frame.remark();
            return;
        }
        Frame response = respondTo(frame);
        if (!frame.isOneWay()) {
            context.writeAndFlush(response.opaque(frame.opaque()), context.voidPromise());
        }
    }

    private Frame respondTo(Frame request) {
        try {
            for (ServerListener listener : listeners) {
                Frame response = listener.onRequest(address, request);
                if (response != null) {
                    return response;
                }
            }
            return Frame.response(ResponseCode.NOT_SUPPORTED).remark("KeelMQ's SDK does not serve this request");
        } catch (ProtocolException e) {
            return Frame.response(e.code()).remark(e.remark());
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        close(CLOSED);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        close(describe(cause));
    }

    void close(String reason) {
        if (!closed && channel != null) {
            listeners.forEach(listener -> listener.onDisconnect(address));
        }
        closed = true;
        List<Pending> failed = List.copyOf(pending.values());
        pending.clear();
        unsent.clear();
        if (opening != null && opening.isRegistered()) {
            opening.close();
        }
        for (Pending request : failed) {
            request.timer().cancel(false);
            request.response()
                    .completeExceptionally(new NoResponseException(
                            brokerCloseReason == null ? reason : CLOSED + ": " + brokerCloseReason, channel != null));
        }
    }

    private static String describe(Throwable cause) {
        if (cause instanceof UnknownHostException) {
            return "unknown host";
        }
        if (cause instanceof ConnectTimeoutException) {
            return "connecting timed out";
        }
        if (cause instanceof ConnectException) {
            return "connection refused";
        }
        if (cause instanceof DecoderException && cause.getCause() instanceof SSLException failure) {
            return describe(failure);
        }
        if (cause instanceof NotSslRecordException) {
            return "it does not speak TLS";
        }
        if (cause instanceof SSLException) {
            String message = String.valueOf(cause.getMessage());
            return "TLS failed: "
                    + (message.contains("PKIX path building")
                            ? "its certificate is not from a trusted authority"
                            : message);
        }
        if (cause instanceof ClosedChannelException) {
            return CLOSED;
        }
        if (cause.getCause() instanceof MalformedFrameException) {
            return "what it sends is not RocketMQ's protocol";
        }
        return Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
    }
}
