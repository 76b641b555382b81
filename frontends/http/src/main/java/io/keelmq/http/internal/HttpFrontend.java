package io.keelmq.http.internal;

import io.keelmq.core.internal.security.Authenticator;
import io.keelmq.message.internal.Host;
import io.keelmq.transport.internal.TlsDetector;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Accepts HTTP connections, and serves one request on each within a time limit, so that nothing queues up behind a
 * client that does not read.
 */
@SuppressWarnings("FutureReturnValueIgnored") // every outcome ends with the channel closed
public final class HttpFrontend implements Consumer<Channel> {
    private static final int MAX_CONNECTIONS = 64;
    private static final int MAX_BODY_BYTES = 256 << 10;
    private static final long MAX_SECONDS = 30;
    private static final String POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private final Readiness readiness;
    private final Set<String> allowedHosts;
    private final Authenticator users;
    private final TlsDetector tls;
    /** Oldest first, and whether each has sent its request. */
    private final Map<Channel, Boolean> open = new LinkedHashMap<>();

    public HttpFrontend(Readiness readiness, Set<String> allowedHosts, Authenticator users, TlsDetector tls) {
        this.users = users;
        this.tls = tls;
        this.readiness = readiness;
        this.allowedHosts = allowedHosts;
    }

    @Override
    public void accept(Channel channel) {
        if (!admit(channel)) {
            channel.close();
            return;
        }
        Future<?> limit = channel.eventLoop().schedule(() -> channel.close(), MAX_SECONDS, TimeUnit.SECONDS);
        channel.closeFuture().addListener(closed -> {
            limit.cancel(false);
            leave(channel);
        });
        Exchange exchange = new Exchange();
        channel.pipeline().addLast(new HttpServerCodec(), new HttpObjectAggregator(MAX_BODY_BYTES), exchange);
        tls.install(channel, () -> exchange.needsTls = true);
    }

    /** The oldest silent connection makes room, so that such connections cannot shut out a health check. */
    private synchronized boolean admit(Channel channel) {
        if (open.size() == MAX_CONNECTIONS) {
            Channel silent = open.entrySet().stream()
                    .filter(each -> !each.getValue())
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElse(null);
            if (silent == null) {
                return false;
            }
            open.remove(silent);
            silent.close();
        }
        open.put(channel, false);
        return true;
    }

    private synchronized void markRequestReceived(Channel channel) {
        open.replace(channel, true);
    }

    private synchronized void leave(Channel channel) {
        open.remove(channel);
    }

    private final class Exchange extends SimpleChannelInboundHandler<FullHttpRequest> {
        private boolean responding;
        private boolean needsTls;

        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
            if (!responding) {
                responding = true;
                markRequestReceived(context.channel());
                context.channel().config().setAutoRead(false);
                resultOf(request, context.channel())
                        .thenAccept(result ->
                                context.writeAndFlush(encode(result)).addListener(ChannelFutureListener.CLOSE));
            }
        }

        private CompletableFuture<HttpResult> resultOf(FullHttpRequest request, Channel channel) {
            if (needsTls) {
                return CompletableFuture.completedFuture(HttpResult.error(
                        HttpResponseStatus.BAD_REQUEST, "use https://, as tls.server.mode is enforcing"));
            }
            Host peer = channel.remoteAddress() instanceof InetSocketAddress address ? Host.of(address) : Host.NONE;
            return new HttpRoutes(readiness, new OriginGuard(allowedHosts), new BasicAuthentication(users, peer))
                    .handle(request);
        }

        private FullHttpResponse encode(HttpResult result) {
            FullHttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1, result.status(), Unpooled.wrappedBuffer(result.body()));
            response.headers()
                    .set(HttpHeaderNames.CONTENT_TYPE, result.contentType())
                    .set(HttpHeaderNames.CONTENT_LENGTH, result.body().length)
                    .set(HttpHeaderNames.CONNECTION, "close")
                    .set(HttpHeaderNames.CACHE_CONTROL, "no-store")
                    .set(HttpHeaderNames.CONTENT_SECURITY_POLICY, POLICY)
                    .set("X-Content-Type-Options", "nosniff")
                    .set("Cross-Origin-Resource-Policy", "same-origin");
            if (result.status().equals(HttpResponseStatus.UNAUTHORIZED)) {
                response.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, BasicAuthentication.CHALLENGE);
            }
            return response;
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }
    }
}
